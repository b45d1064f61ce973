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
