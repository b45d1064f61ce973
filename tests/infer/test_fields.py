"""The columns that `init` gives to what records' pages show, beyond their contacts."""

import json
from html import escape

from tests.infer.layouts import (
    BUSINESSES,
    chunks,
    column,
    crawl_details,
    details,
    expected,
    found,
    listed,
    page,
    serve_details,
)

TRADES = ("roofs", "walls", "floors", "doors", "gardens")


def test_profiles_and_pictures_are_the_records_own(site, inits):
    def profile(b):
        return f"https://www.facebook.com/firm{b.id}" * bool(b.id % 3)

    def body(b):
        own = f'<p class="social"><a href="{profile(b)}">Follow</a></p>' * bool(profile(b))
        return (
            f'<img class="logo" src="/ours.png"><img class="photo" src="/photo/{b.id}.jpg">'
            f'{details(b)}{own}<a href="https://shop.example.net/{b.id}">Book a visit</a>'
            f'<a href="https://twitter.com/intent/tweet?text={b.id}">Tweet</a>'
            '<a href="https://www.facebook.com/directory">Like us</a>'
        )

    rows = crawl_details(site, inits, body)
    assert column(rows, "facebook") == list(map(profile, BUSINESSES))
    assert column(rows, "image") == [f"{site.url}/photo/{b.id}.jpg" for b in BUSINESSES]
    assert column(rows, "book_a_visit_url") == [
        f"https://shop.example.net/{b.id}" for b in BUSINESSES
    ]
    assert "twitter" not in rows[BUSINESSES[0].id]


def test_tags_captions_and_sections_but_not_the_template(site, inits):
    def tags(b):
        return TRADES[b.id % 2 : 2 + b.id % 3]

    def body(b):
        return (
            f'{details(b)}<ul class="services">{"".join(f"<li>{t}</li>" for t in tags(b))}</ul>'
            f"<div><p>Founded by <i>Founder {b.id}</i></p><p>Insured by <i>Fund {b.id}</i></p></div>"
            f"<h2>Parking</h2><p>{b.id + 2} spaces.</p><h2>Rules</h2><p>Be kind.</p>"
            f'<p class="cta">Write to {escape(b.name)}</p>'
            f'<div class="next-entry">On to entry {b.id + 1}.</div>'
        )

    rows = crawl_details(site, inits, body)
    assert column(rows, "services") == ["; ".join(tags(b)) for b in BUSINESSES]
    assert column(rows, "founded_by") == [f"Founder {b.id}" for b in BUSINESSES]
    assert column(rows, "insured_by") == [f"Fund {b.id}" for b in BUSINESSES]
    assert column(rows, "parking") == [f"{b.id + 2} spaces." for b in BUSINESSES]
    cells = " ".join(rows[BUSINESSES[0].id].values())
    assert not any(words in cells for words in ("Be kind", "Write to", "On to"))


def test_labels_whose_values_agree_on_the_samples(site, inits):
    odd = BUSINESSES[29]

    def body(b):
        hours = "".join(f"<dt>{day}</dt><dd>9 to {b.id}</dd>" for day in ("Monday", "Tuesday"))
        country = f"<dt>Country</dt><dd>{'Canada' if b is odd else 'USA'}</dd>"
        return details(b).replace("</dl>", f"{hours}{country}</dl>")

    rows = crawl_details(site, inits, body)
    assert f"/company/{odd.id}" not in inits.requests
    assert column(rows, "country") == ["Canada" if b is odd else "USA" for b in BUSINESSES]
    assert column(rows, "tuesday") == [f"9 to {b.id}" for b in BUSINESSES]


def test_the_publisher_does_not_name_a_page_that_lacks_its_entity(site, inits):
    odd = BUSINESSES[29]

    def body(b):
        own = [{"@type": "Product", "name": b.name, "description": f"Find {b.id} here."}]
        graph = [{"@type": "Organization", "name": "The Directory"}, *own * (b is not odd)]
        return (
            f'<script type="application/ld+json">{json.dumps(graph)}</script>'
            f"<p>{b.id} is the number of years that they have served this town and the next.</p>"
        )

    rows = crawl_details(site, inits, body)
    assert f"/company/{odd.id}" not in inits.requests
    assert column(rows, "name") == [b.name for b in BUSINESSES]
    assert all(rows[b.id]["details"].startswith(f"{b.id} is the number") for b in BUSINESSES)


def test_a_button_to_a_review_site_is_no_website(site, inits):
    def body(b):
        own = f'<a href="{b.website}">官方網站</a>' * bool(b.website and b.id % 3)
        return (
            f'<p>{b.address}</p><div>{own}<a href="https://rate.example.net/{b.id}">Rate</a></div>'
        )

    rows = crawl_details(site, inits, body)
    assert column(rows, "website") == [(b.website or "") * bool(b.id % 3) for b in BUSINESSES]


def test_words_before_and_after_every_name(site, inits):
    serve_details(site)
    for b in BUSINESSES:
        crumb = f'<div class="breadcrumb"><span>{escape(b.name)}</span></div>'
        site[f"/company/{b.id}"] = page(f"All about {b.name} today", crumb + details(b))
    site["/"] = page("Members", listed([(f"/company/{b.id}", f"No. {b.id}") for b in BUSINESSES]))
    inits()
    assert found(inits.crawl()) == expected()


def test_numbers_above_their_captions_and_a_link_named_like_our_own_column(site, inits):
    def body(b):
        figures = ((b.id + 10, "Rooms"), (b.id + 100, "Beds"))
        stats = "".join(f'<div class="stat"><b>{n}</b><span>{w}</span></div>' for n, w in figures)
        return f'{details(b)}<div>{stats}</div><a href="https://news.example.net/{b.id}">Source</a>'

    rows = crawl_details(site, inits, body)
    assert column(rows, "beds") == [str(b.id + 100) for b in BUSINESSES]
    assert column(rows, "listed_source_url") == [
        f"https://news.example.net/{b.id}" for b in BUSINESSES
    ]


def test_an_address_that_only_an_icon_announces(site, inits):
    def body(b):
        return f'<ul><li><i class="fa fa-map-marker"></i> Los Arrieros {b.id}, Osorno</li></ul>'

    rows = crawl_details(site, inits, body)
    assert column(rows, "address") == [f"Los Arrieros {b.id}, Osorno" for b in BUSINESSES]


def test_passages_and_lists_are_read_whole(site, inits):
    def story(b):
        return [
            f"Part {n} of the long story of firm {b.id} is told here." for n in range(1 + b.id % 3)
        ]

    def tools(b):
        return [f"{b.id + n} saws" for n in range(2 + b.id % 2)]

    def body(b):
        items = "".join(
            f"<li><i>{n}</i> <i>{what}</i></li>" for n, what in map(str.split, tools(b))
        )
        return (
            f"<div>{''.join(f'<p>{part}</p>' for part in story(b))}</div>"
            f'<div class="bio"><ul><li>Master of the guild since {1950 + b.id}</li></ul></div>'
            f"<section><h2>Tools</h2><p>All in stock</p><ul>{items}</ul></section>"
        )

    rows = crawl_details(site, inits, body)
    assert column(rows, "description") == [
        f"Master of the guild since {1950 + b.id}" for b in BUSINESSES
    ]
    assert column(rows, "details") == [" ".join(story(b)) for b in BUSINESSES]
    assert column(rows, "tools") == ["; ".join(tools(b)) for b in BUSINESSES]


def test_breadcrumbs_side_bars_icons_and_stock(site, inits):
    odd = BUSINESSES[29]

    def body(b):
        trade = TRADES[b.id % 5]
        return (
            f'<div><a href="/">Home</a> » <a href="/trade/0">{trade}</a> » Here</div>'
            f"<p><span>Availability:</span> <span>{'Booked' if b is odd else 'Free'}</span></p>"
            f'<ul><li><i class="fa fa-truck"></i> {b.id + 2} vans</li>'
            f'<li><i class="fa fa-users"></i> Team {b.id}</li></ul>'
            f'<aside><div class="hours">{b.id + 1} a week</div></aside>'
            f'<aside class="related"><div class="rival">Rival {b.id}</div></aside>'
        )

    rows = crawl_details(site, inits, body)
    assert f"/company/{odd.id}" not in inits.requests
    assert column(rows, "availability") == ["Booked" if b is odd else "Free" for b in BUSINESSES]
    assert column(rows, "breadcrumb") == [f"Home; {TRADES[b.id % 5]}" for b in BUSINESSES]
    assert column(rows, "truck") == [f"{b.id + 2} vans" for b in BUSINESSES]
    assert column(rows, "hours") == [f"{b.id + 1} a week" for b in BUSINESSES]
    assert "rival" not in rows[0]


def test_a_field_that_only_the_end_of_a_long_list_has(site, inits):
    def body(b):
        return details(b).replace("</dl>", f"<dt>Closed</dt><dd>{1950 + b.id}</dd>" * (b.id >= 40))

    parts = chunks(serve_details(site, body), 8)
    pager = listed([(f"/all/{n + 1}", str(n + 1)) for n in range(len(parts))], "pagination")
    for n, part in enumerate(parts):
        site[f"/all/{n + 1}"] = page("Members", listed(part) + pager)
    inits("/all/1")
    assert {row["closed"] for row in inits.crawl()} == {"", *map(str, range(1990, 1998))}


def test_a_heading_with_a_code_and_a_remark(site, inits):
    pairs = serve_details(site)
    for b, (path, _) in zip(BUSINESSES, pairs, strict=True):
        name = escape(b.name)
        heading = f"<h1><span>{b.id + 100}</span><span>{name}</span><i>Est. {1950 + b.id}</i></h1>"
        site[path] = site[path].replace(f"<h1>{name}</h1>", heading)
    site["/"] = page("Members", listed([(path, f"No. {path[9:]}") for path, _ in pairs]))
    inits()
    assert found(inits.crawl(), ("name",)) == expected(("name",))


def test_a_name_that_a_line_break_parts_is_whole(site, inits):
    pairs = [(path, f"{name} and Sons") for path, name in serve_details(site)]
    for b, (path, name) in zip(BUSINESSES, pairs, strict=True):
        parted = f"{escape(b.name)}<br><em>and Sons of {1950 + b.id}</em></h1>"
        site[path] = page(name, details(b)).replace(f"{escape(name)}</h1>", parted)
    site["/"] = page("Members", listed(pairs))
    inits()
    assert [row["name"] for row in inits.crawl()] == [
        f"{b.name} and Sons of {1950 + b.id}" for b in BUSINESSES
    ]
