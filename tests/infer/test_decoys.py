"""Lists and pages that look like the records, and are not."""

from html import escape

from tests.infer.layouts import (
    BUSINESSES,
    chunks,
    expected,
    found,
    furnish,
    listed,
    page,
    serve_details,
    serve_pages,
    serve_trades,
)

NAME = ("name",)


def test_a_products_table_of_sizes_is_not_the_list(site, inits):
    def body(b):
        rows = (f"<tr><td>Size {b.id}{n}<td>{b.id * n} mm<td>steel {n}" for n in range(9))
        return f"<table>{''.join(rows)}</table>"

    serve_pages(site, [listed(part) for part in chunks(serve_details(site, body), 16)])
    inits("/p/1")
    assert found(inits.crawl(), NAME) == expected(NAME)


def test_a_link_that_several_cards_share_is_not_their_page(site, inits):
    def card(b):
        by = f'<small>by maker {b.id % 5}</small> <a href="/maker/{b.id % 5}">(about)</a>'
        return f"<div><h3>{escape(b.name)}</h3><p>{b.description}</p>{by}</div>"

    furnish(site)
    for n in range(5):
        site[f"/maker/{n}"] = page(
            f"Maker {n}", f"<address>{n}1 Elm St, Boston, MA 02108</address>"
        )
    serve_pages(site, ["".join(map(card, part)) for part in chunks(BUSINESSES, 16)])
    inits("/p/1")
    assert found(inits.crawl(), NAME) == expected(NAME)


def test_the_pages_of_small_tags_are_not_records(site, inits):
    pairs = serve_details(site, lambda b: f"<p>{b.description}</p>")
    for n in range(90):
        site[f"/tags/{n}"] = page(f"Tag {n}", listed([pairs[n % 48]]))
    tags = listed([(f"/tags/{n}", f"Tag {n}") for n in range(90)], "cloud")
    site["/"] = page("Everyone", listed(pairs) + tags)
    inits()
    assert found(inits.crawl(), NAME) == expected(NAME)


def test_a_name_is_not_cut_out_of_a_longer_one(site, inits):
    site["/"] = page("Everyone", listed(serve_details(site)))
    inits("/", f"name={BUSINESSES[0].name.split(maxsplit=1)[1]}")
    assert found(inits.crawl(), NAME) == expected(NAME)


def test_the_authors_on_the_cards_are_not_the_records(site, inits):
    def authors(b):
        return listed([(f"/by/{b.id * 3 + n}", f"Writer {b.id * 3 + n}") for n in range(3)])

    site["*"] = lambda request: page(request.path, f"<p>The life of {request.path}</p>")
    site["/robots.txt"] = ""
    pairs = serve_details(site, authors)
    cards = (
        f'<div><h3><a href="{href}">{escape(name)}</a></h3>{authors(b)}</div>'
        for (href, name), b in zip(pairs, BUSINESSES, strict=True)
    )
    site["/papers"] = page("Papers", "".join(cards))
    inits("/papers")
    assert found(inits.crawl(), NAME) == expected(NAME)


def test_a_page_that_is_nothing_but_a_link_or_two_is_a_listing(site, inits):
    serve_trades(site, serve_details(site, lambda b: f"<p>{b.description}</p>"), 2)
    inits()
    assert found(inits.crawl(), NAME) == expected(NAME)
