"""Sites whose records, or some of them, have no page of their own."""

from html import escape

import pytest

from tests.infer.layouts import (
    BUSINESSES,
    chunks,
    expected,
    found,
    furnish,
    listed,
    page,
    serve_details,
    serve_sitemap,
    when,
)

PLACED = ("name", "address")


def cards(part):
    return "".join(
        f"<article><h3>{escape(b.name)}</h3><address>{b.address}</address></article>" for b in part
    )


@pytest.mark.parametrize("has_sitemap", [True, False])
def test_cards_on_two_kinds_of_listing(site, inits, has_sitemap):
    furnish(site)
    topics = {f"/topic/{n}": part for n, part in enumerate(chunks(BUSINESSES[:42], 7))}
    towns = {f"/in/town{n}": part for n, part in enumerate(chunks(BUSINESSES[38:], 2))}
    site.update({path: page(path, cards(part)) for path, part in (topics | towns).items()})
    side = f"<aside>{listed((path, path) for path in towns)}</aside>"
    site["/"] = page("Topics", listed((path, path) for path in topics), side)
    if has_sitemap:
        serve_sitemap(site, [*topics, *towns])
    inits()
    assert found(inits.crawl(), PLACED) == expected(PLACED)


def test_rows_that_link_to_a_picture_are_kept(site, inits):
    def row(b):
        href = f"/company/{b.id}.{'html' if b.id % 5 else 'jpg'}"
        return f'<tr><td>{escape(b.name)}<td>{b.address}<td><a href="{href}">Profile</a>'

    serve_details(site, url="/company/{}.html")
    rows = "".join(map(row, BUSINESSES))
    site["/"] = page("Members", f"<table><tr><th>Name<th>Address<th>More{rows}</table>")
    inits()
    assert found(inits.crawl(), PLACED) == expected(PLACED)


def test_an_address_between_a_phone_and_a_remark(site, inits):
    entries = (
        f"<p><b>{escape(b.name)}</b><br>{when(b.phone, 'Tel.: {}<br>')}{b.address}"
        f"<br><i>We have been here for {b.id} long years</i></p>"
        for b in BUSINESSES
    )
    site["/"] = page("Members", "".join(entries))
    inits()
    assert found(inits.crawl(), (*PLACED, "phone")) == expected((*PLACED, "phone"))


def test_a_phone_in_brackets_after_the_name_in_the_country_that_the_page_links_to(site, inits):
    entries = (
        f"<p>- <b>{escape(b.name)}</b> (01736 3633{b.id:02})<br>{b.id} Madron Road, Penzance</p>"
        for b in BUSINESSES
    )
    site["/"] = page(
        "Members", "".join(entries), '<aside><a href="https://example.co.uk/">Us</a></aside>'
    )
    inits()
    assert found(inits.crawl(), (*PLACED, "phone")) == sorted(
        (b.name, f"{b.id} Madron Road, Penzance", f"+4417363633{b.id:02}") for b in BUSINESSES
    )


def test_phones_on_a_page_whose_language_names_a_script(site, inits):
    entries = (f"<li><h3>Firm {n}</h3><p>電話: 02-2618-12{n:02}</p></li>" for n in range(20))
    site["/"] = page("Members", f"<ul>{''.join(entries)}</ul>").replace('"en"', '"zh-Hant"')
    inits()
    assert sorted(row["phone"] for row in inits.crawl()) == [
        f"+8862261812{n:02}" for n in range(20)
    ]


@pytest.mark.parametrize(
    ("address", "shown", "phone"),
    [
        ("{} Mill Road, Leeds LS1 4AB", "0113 496 00{:02}", "+4411349600{:02}"),
        ("{} Mill Road, Orlando, FL 32819", "(407) 363-80{:02}", "+140736380{:02}"),
    ],
)
def test_the_country_suits_the_phones_that_have_no_prefix(site, inits, address, shown, phone):
    own = [f"<p>{address.format(n + 1)}</p><p>{shown.format(n)}</p>" for n in range(16)]
    abroad = [f"<p>Parkweg {n + 1}, 50321 Brühl</p><p>+49 2232 362{n:02}</p>" for n in range(6)]
    entries = (f"<li><h3>Firm {n}</h3>{body}</li>" for n, body in enumerate(own + abroad))
    site["/"] = page("Members", f"<ul>{''.join(entries)}</ul>")
    inits()
    assert [row["phone"] for row in inits.crawl()[:16]] == list(map(phone.format, range(16)))


@pytest.mark.parametrize(
    "frame", ["<div>{}</div>", "<p>These are all of our members, as of this spring.</p>{}"]
)
def test_entries_that_are_each_a_paragraph_of_prose(site, inits, frame):
    def entry(b):
        link = f'<a href="https://firm{b.id}.example.com/">Website</a>'
        return f"<p><b>{escape(b.name)}</b> is known far and wide. {b.description}. {link}</p>"

    site["/"] = page("Members", frame.format("".join(map(entry, BUSINESSES))))
    inits()
    assert found(inits.crawl(), ("name",)) == expected(("name",))
