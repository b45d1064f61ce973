"""`init`, then a crawl, on sites that are laid out in different ways."""

import json
from html import escape

from tests.infer.layouts import (
    BUSINESSES,
    chunks,
    details,
    expected,
    found,
    furnish,
    listed,
    page,
    serve_details,
    when,
)


def test_labels_are_read_and_related_boxes_and_breadcrumbs_are_not(site, inits):
    def body(business):
        near = [BUSINESSES[(business.id + step) % 48] for step in (1, 2, 3)]
        boxes = "".join(
            f'<div><h3><a href="/company/{b.id}">{escape(b.name)}</a></h3><p>{b.address}</p>'
            f"{when(b.phone, '<a href=tel:{}>Call</a>')}</div>"
            for b in near
        )
        trail = f'<p><a href="/">All</a> / <a href="/trade/{business.id // 16}">Trade</a></p>'
        return f"{trail}{details(business)}<h2>Close by</h2><div>{boxes}</div>"

    pairs = serve_details(site, body)
    for number, part in enumerate(chunks(pairs, 16)):
        site[f"/trade/{number}"] = page(f"Trade {number}", listed(part))
    trades = [(f"/trade/{number}", f"Trade {number}") for number in range(3)]
    site["/"] = page("Trades", f"<div>{listed(pairs[:5], 'picks')}</div>{listed(trades)}")
    inits()
    rows = inits.crawl()
    assert found(rows) == expected()
    assert {row["licence_no"] for row in rows} == {f"L-{b.id}" for b in BUSINESSES}


def test_table_rows_behind_a_pager_that_skips_pages(site, inits):
    parts = chunks(BUSINESSES, 4)

    def listing(request):
        number = int(request.query.get("pg", 1))
        rows = "".join(
            f"<tr><td>{escape(b.name)}<td>{b.address}<td>{b.phone or ''}"
            f"<td>{when(b.website, '<a href={}>open</a>')}"
            for b in (parts[number - 1] if number <= len(parts) else [])
        )
        pager = " ".join(
            f"<b>{n}</b>" if n == number else f'<a href="?pg={n}">{n}</a>' for n in (1, 2, 3, 12)
        )
        head = "<tr><th>Company<th>Address<th>Tel.<th>Homepage"
        return page("Members", f"<table>{head}{rows}</table><p>{pager}</p>")

    furnish(site)
    site["/members"] = listing
    assert "{type: page_number, param: pg}" in inits("/members")
    assert found(inits.crawl()) == expected()


def test_cards_in_the_rows_of_a_grid(site, inits):
    def card(b):
        return (
            f'<div class="col-md-4"><div class="p-3"><h3>{escape(b.name)}'
            f"{'<span> Geprüft</span>' * (b.id % 3 == 0)}</h3>"
            f'<p><i class="fa fa-map-marker"></i> {b.address}</p>'
            + when(b.phone, '<p><i class="fa fa-phone"></i> {}</p>')
            + when(b.website, '<a href="{}">Zur Firma</a>')
            + f'<a href="https://maps.google.com/?q={b.id}">Karte</a></div></div>'
        )

    furnish(site)
    for number, part in enumerate(chunks(BUSINESSES, 12), 1):
        grid = "".join(f'<div class="row">{"".join(map(card, r))}</div>' for r in chunks(part, 3))
        back = f'<a class="knopf" href="/liste/{number - 1}">Zurück</a>' * (number > 1)
        on = f'<a class="knopf" href="/liste/{number + 1}">Weiter</a>' * (number < 4)
        site[f"/liste/{number}"] = page("Firmen", f"{grid}<div>{back}{on}</div>")
    config = inits("/liste/1")
    assert "nth-" not in config
    assert found(inits.crawl()) == expected()


def test_structured_data_comes_first_and_a_home_page_leads_to_the_directory(site, inits):
    def body(b):
        data = {"@type": "Store", "name": b.name, "address": b.address, "telephone": b.phone}
        script = json.dumps(data | {"url": b.website})
        return f'<script type="application/ld+json">{script}</script><p>{b.description}</p>'

    pairs = serve_details(site, body, "/all/{}")
    site["/all/"] = page("Everyone", listed(pairs))
    site["/"] = page("Welcome", f'{listed(pairs[:4])}<a href="/all/">Kaikki</a>')
    assert "{name: phone, structured: telephone}" in inits()
    assert found(inits.crawl()) == expected()


def test_a_tree_of_uneven_depth(site, inits):
    parts = chunks(serve_details(site), 8)
    site["/"] = page("Trades", listed([(f"/t/{n}", f"Trade {n}") for n in "abcd"]))
    for name, part in zip(("a/x", "a/y", "b", "c/x", "c/y", "d"), parts, strict=True):
        site[f"/t/{name}"] = page(f"Trade {name}", listed(part, "companies"))
    for name in "ac":
        below = [(f"/t/{name}/{n}", f"Branch {name}{n}") for n in "xy"]
        site[f"/t/{name}"] = page(f"Trade {name}", listed(below, "branches"))
    assert "recurse" in inits()
    assert found(inits.crawl()) == expected()


def test_an_alphabet_whose_first_letter_is_the_start_page(site, inits):
    parts = dict(zip("abcdefghijkl", chunks(serve_details(site), 4), strict=True))
    for letter, part in parts.items():
        index = listed([(f"/az?l={n}", n.upper()) for n in parts if n != "a"], "pagination")
        site["/az" if letter == "a" else f"/az?l={letter}"] = page("A to Z", index + listed(part))
    inits("/az")
    assert found(inits.crawl()) == expected()


def test_tables_for_layout_and_labels_in_running_text(site, inits):
    def old(body):
        menu = '<a href="/index.php">Home</a><br><a href="/about">About</a>'
        return f"<table><tr><td>{menu}</td><td><font>{body}</font></td></tr></table>"

    furnish(site)
    for b in BUSINESSES:
        site[f"/show.php?id={b.id}"] = old(
            f"<big><b>{escape(b.name)}</b></big><br><b>Address:</b> {b.address}<br>"
            + when(b.phone, "<b>Telephone:</b> {}<br>")
            + when(b.website, '<b>Website:</b> <a href="{0}">{0}</a><br>')
        )
    for number, part in enumerate(chunks(BUSINESSES, 12)):
        entries = (f'<a href="show.php?id={b.id}">{escape(b.name)}</a><br>' for b in part)
        site[f"/list.php?cat={number}"] = old("".join(entries))
    site["/index.php"] = old("".join(f'<a href="list.php?cat={n}">Kind {n}</a>' for n in range(4)))
    inits("/index.php")
    assert found(inits.crawl()) == expected()


def test_towns_with_one_or_two_cards_that_alone_have_the_phone(site, inits):
    serve_details(site, lambda b: f"<address>{b.address}</address><p>{b.description}</p>")
    towns = [part for three in chunks(BUSINESSES, 3) for part in (three[:1], three[1:])]
    for number, part in enumerate(towns):
        cards = "".join(
            f'<article><h2><a href="/company/{b.id}">{escape(b.name)}</a></h2>'
            f"{when(b.phone, '<span>{}</span>')}</article>"
            for b in part
        )
        site[f"/town/{number}"] = page(f"Town {number}", cards)
    site["/"] = page("Towns", listed([(f"/town/{n}", f"Town {n}") for n in range(len(towns))]))
    inits()
    columns = ("name", "address", "phone")
    assert found(inits.crawl(), columns) == expected(columns)


def test_the_lists_on_a_records_page_are_not_a_further_level(site, inits):
    def body(b):
        tags = listed([(f"/tag/{(b.id + n) % 6}", f"Tag {(b.id + n) % 6}") for n in range(3)])
        return f"<p>{b.description}</p>{tags}"

    pairs = serve_details(site, body)
    for tag in range(6):
        site[f"/tag/{tag}"] = page(f"Tag {tag}", listed(pairs[tag::6]))
    site["/"] = page("Everyone", listed(pairs))
    assert "UNSURE: the last level has no contacts" in inits()
    columns = ("name", "description")
    assert found(inits.crawl(), columns) == expected(columns)


def test_entries_with_no_element_around_them(site, inits):
    furnish(site)
    entries = (
        f"<h3>{escape(b.name)}</h3><p>{b.address}</p>{when(b.phone, '<p>Tel: {}</p>')}"
        + when(b.website, '<p><a href="{0}">{0}</a></p>')
        for b in BUSINESSES
    )
    site["/"] = page("Members", "".join(entries))
    inits()
    assert found(inits.crawl()) == expected()


def test_entries_that_are_the_lines_of_a_paragraph(site, inits):
    furnish(site)
    entries = (
        f"<p><b>{escape(b.name)}</b><br>{b.street}<br>{b.town}{when(b.phone_as_shown, '<br>{}')}"
        + when(b.website, '<br><a href="{0}">www</a>')
        for b in BUSINESSES
    )
    site["/"] = page("Members", "".join(entries))
    inits()
    assert found(inits.crawl()) == expected()


def test_entries_that_are_styled_to_stand_out_are_not_lost(site, inits):
    for number, part in enumerate(chunks(serve_details(site), 12), 1):
        rows = "".join(
            f'<div class="{"partner" if at < 2 else "entry"}">'
            f'<a href="{href}">{escape(name)}</a></div>'
            for at, (href, name) in enumerate(part)
        )
        more = f'<a href="/p/{number + 1}">›</a>' * (number < 4)
        site[f"/p/{number}"] = page("Members", f"<div>{rows}</div>{more}")
    inits("/p/1")
    assert found(inits.crawl()) == expected()


def test_a_list_is_not_taken_for_the_pager_or_the_side_bar_that_it_is_named_after(site, inits):
    for number, part in enumerate(chunks(serve_details(site), 24), 1):
        rows = listed(part).replace("<li>", '<li class="featured">', 2)
        more = f'<a href="/p/{number + 1}">Next</a>' * (number < 2)
        site[f"/p/{number}"] = page(
            "Shop", f'<div class="grid-pagination-on-top">{rows}</div>{more}'
        )
    inits("/p/1")
    assert found(inits.crawl()) == expected()


def test_a_street_that_is_the_whole_address_is_not_given_its_town_twice(site, inits):
    def body(b):
        address = {"streetAddress": b.address, "postalCode": b.town[-5:], "addressCountry": "US"}
        script = json.dumps({"@type": "Store", "name": b.name, "address": address})
        return f'<script type="application/ld+json">{script}</script>'

    site["/"] = page("Everyone", listed(serve_details(site, body)))
    inits()
    assert found(inits.crawl(), ("name", "address")) == expected(("name", "address"))


def test_a_card_with_no_address_under_two_categories_is_one_record(site, inits):
    furnish(site)
    for n in range(3):
        cards = (
            f'<li><h3><a href="https://b{b.id}.example.com/">{escape(b.name)}</a></h3>'
            f"<p>{b.description}</p></li>"
            for b in BUSINESSES[12 * n : 12 * n + 24]
        )
        site[f"/kind/{n}"] = page(f"Kind {n}", f"<ul>{''.join(cards)}</ul>")
    site["/"] = page("Kinds", listed([(f"/kind/{n}", f"Kind {n}") for n in range(3)]))
    inits()
    assert found(inits.crawl(), ("name",)) == expected(("name",))
