"""Values that `init` could take for a phone, a price or a website, and that are none."""

from tests.infer.layouts import BUSINESSES, column, crawl_details


def test_codes_figures_sums_and_shop_links(site, inits):
    def body(b):
        return (
            f"<p>In the year that has just gone by, they paid their people <b>${b.id + 50},000</b>"
            " on average, which is more than most firms do.</p>"
            f"<table><tr><td>Product SKU</td><td>955531390{b.id:04}</td></tr>"
            f"<tr><td>Scores</td><td>150 / 160 / {b.id + 170}</td></tr></table>"
            f'<div><a href="https://shop.example.net/s?k={b.id}">Buy now</a></div>'
        )

    rows = crawl_details(site, inits, body)
    assert rows[0].keys().isdisjoint({"phone", "price", "website"})
    assert column(rows, "product_sku") == [f"955531390{b.id:04}" for b in BUSINESSES]
    assert column(rows, "buy_now_url") == [
        f"https://shop.example.net/s?k={b.id}" for b in BUSINESSES
    ]


def test_a_price_in_words_and_a_forges_icon(site, inits):
    def price(b):
        return f"From ${b.id + 5} a head" if b.id % 2 else "On request"

    def body(b):
        icon = f'<a href="https://github.com/firm{b.id}"><i class="fa fa-github"></i></a>'
        return f"<table><tr><th>Price</th><td>{price(b)}</td></tr></table><div>{icon}</div>"

    rows = crawl_details(site, inits, body)
    assert column(rows, "price") == list(map(price, BUSINESSES))
    assert column(rows, "github") == [f"https://github.com/firm{b.id}" for b in BUSINESSES]
    assert "website" not in rows[0]


def test_a_link_to_a_map_and_a_review_are_parts_of_no_field(site, inits):
    def body(b):
        link = f'<a href="https://maps.example.net/{b.id}">Open in Maps</a>'
        review = f"<p>Customer {b.id} says that the work was done on time, and well done too.</p>"
        return (
            f"<dl><dt>📍 Address</dt><dd>{b.address} · {link}</dd></dl>"
            f'<section id="reviews"><div><div><div>{review}</div></div></div></section>'
        )

    rows = crawl_details(site, inits, body)
    assert column(rows, "address") == [b.address for b in BUSINESSES]
    assert "description" not in rows[0]


def test_a_source_a_prefixed_code_and_a_byline(site, inits):
    def body(b):
        return (
            f'<p class="summary">Posted on May {b.id % 28 + 1}, 2020 | {b.id} minutes read</p>'
            f"<ul><li><i>REG:3002518{b.id:02}</i></li></ul>"
            f'<div><a href="https://data{b.id}.example.net/">View source</a></div>'
            f'<span><a href="https://en.wikipedia.org/wiki/F{b.id}">More</a></span>'
        )

    rows = crawl_details(site, inits, body)
    assert rows[0].keys().isdisjoint({"phone", "website", "description"})
    assert column(rows, "wikipedia") == [
        f"https://en.wikipedia.org/wiki/F{b.id}" for b in BUSINESSES
    ]


def test_a_labelled_line_is_no_description_and_a_remark_no_value(site, inits):
    def hours(b):
        return f"Monday to Friday from {b.id} past eight until late"

    def body(b):
        fact = f"<div>Beds</div><div>Up to {b.id + 2}</div><div>as told by warden {b.id}</div>"
        return f"<p>Hours: {hours(b)}</p><section>{fact}</section>"

    rows = crawl_details(site, inits, body)
    assert column(rows, "hours") == list(map(hours, BUSINESSES)) and "description" not in rows[0]
    assert column(rows, "beds") == [f"Up to {b.id + 2}" for b in BUSINESSES]
