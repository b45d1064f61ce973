"""From markup to a clean value."""

import pytest

from pipeline.config.site import country_of
from pipeline.errors import PageError
from tests.support.reading import links, records, value

DEEP = "<div>" * 3000 + "<p>Found</p>" + "</div>" * 3000


@pytest.mark.parametrize(
    ("html", "selector", "expected"),
    [
        ("<p>1 Elm St<br>Leeds</p>", "p", "1 Elm St Leeds"),
        ("<p><b>Ac</b>me</p>", "p", "Acme"),
        ("<div><p>One</p><p>Two</p>Three</div>", "div", "One Two Three"),
        (
            "<p>A<script>x()</script><style>p{}</style><!-- c --> &amp;\n\xa0B\u200b</p>",
            "p",
            "A & B",
        ),
        ('<p>555<span style="display: none">999</span>-0143</p>', "p", "555-0143"),
        ("<table><tr><td>A</table>", "table > tbody > tr", "A"),
        ("<html><body></body></html><p>After</p>", "p", "After"),
        pytest.param(DEEP, "p", "Found", id="deep"),
        pytest.param(DEEP, "div", "Found", id="deep text"),
        ("<h2>Second</h2><h1>First</h1>", "h1, h2", "First"),
        ("<h2>Second</h2><h1> </h1>", "h1, h2", "Second"),
        ("<h2>Second</h2><h1>First</h1>", ":is(h1, h2)", "Second"),
        ('<p title="a">No<p title="a, b">Yes', '[title="a, b"]', "Yes"),
        ("<p>No</p><p><b>Tel</b>, fax: 1</p>", 'p:contains("Tel, fax")', "Tel, fax: 1"),
        ("<dl><dt>Fax<dd>1<dt>Tel<dd>2</dl>", "dt:contains(Tel) + dd", "2"),
        ("<p><b>Phone:</b> 555</p>", "p::text", "555"),
        ('<p data-id=" 7 ">x</p>', "p::attr(data-id)", "7"),
        ("<ul><li>a<li>b</ul><ul><li>c<li>d</ul>", "ul:last li:eq(1)", "d"),
        ('<meta name="d" content="About us">', "meta[name=d]", "About us"),
    ],
)
def test_text(html, selector, expected):
    assert value(html, selector=selector) == expected


def test_a_missing_cell_is_empty_and_never_a_neighbours():
    fields = [{"name": f"c{n}", "selector": f":scope > td:nth-child({n})"} for n in (1, 2, 3)]
    html = "<table><tr><th>x<th>y<th>z<tr><td>A<td><td>Leeds<tr><td>B<td>b<td>York</table>"
    found, _ = records(html, {"item_selector": "tr", "fields": fields})
    assert found == [{"c1": "A", "c3": "Leeds"}, {"c1": "B", "c2": "b", "c3": "York"}]


def card(n, phone=True):
    return (
        f'<div><a href="/{n}"><img></a><h3><a href="/{n}">{n}</a></h3>'
        + f"<i>tel {n}</i>" * phone
        + "</div>"
    )


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (card(1) + card(2, False) + card(3), ["tel 1", None, "tel 3"]),
        ("<header><i>ours</i></header>" + card(1, False) + card(2), [None, "tel 2"]),
        ("<header><i>ours</i></header>" + card(1, False) + card(2, False), [None, None]),
        ("<header><i>ours</i></header>" + card(1, False), [None]),
        ("<i>ours</i><main>" + card(1), ["tel 1"]),
    ],
)
def test_a_link_takes_the_values_of_its_own_card(html, expected):
    found = links(html, link_selector="h3", fields=[{"name": "phone", "selector": "i"}])
    assert [link.values.get("phone") for link in found] == expected


@pytest.mark.parametrize(
    "html",
    [
        "<h2>A</h2><a href=/1></a><a href=/2></a><h2>B</h2><a href=/3></a>",
        "<section><h2>A</h2><a href=/1></a><a href=/2></a></section><section><h2>B</h2><a href=/3></a></section>",
    ],
)
def test_or_else_the_heading_above_it(html):
    found = links(html, fields=[{"name": "group", "selector": "h2"}])
    assert [link.values["group"] for link in found] == ["A", "A", "B"]


@pytest.mark.parametrize(
    ("selector", "html"),
    [
        (
            ".c",
            '<div class=c><a href="tel:1">t</a><a href="https://maps.example.org">m</a><a href="/b/1">Acme</a></div>',
        ),
        (".c", '<div class=c><a href="/tag/1">tag</a><h3><a href="/b/1">Acme</a></h3></div>'),
        ("h3", '<a href="/b/1"><h3>Acme</h3></a>'),
        ("tr::attr(data-to)", '<table><tr data-to="/b/1"><td>Acme</table>'),
    ],
)
def test_a_selector_may_match_what_wraps_the_link(selector, html):
    assert [link.target.url for link in links(html, link_selector=selector)] == [
        "https://directory.example.com/b/1"
    ]


def test_scope_ignore_and_repair():
    html = """<a href="https://www.example.com/1">a</a><a href="https://example.org/2">b</a><a href="/ad/3">c</a>
        <a href="/4">Sponsored</a><nav><a href="/5">e</a></nav><!-- <a href="/6">f</a> -->"""
    level = {
        "ignore": {"links": ["/ad/", {"text": "^Spons"}], "elements": "nav"},
        "repair": {"regex": "<!--|-->"},
    }
    assert [link.target.url[-1] for link in links(html, **level)] == ["1", "6"]


@pytest.mark.parametrize(
    ("shown", "country", "expected"),
    [
        ("Tel: (202) 555-0143", "US", "+12025550143"),
        ("202-555-0143 x12", "US", "+12025550143 x12"),
        ("202-555-0143, ext. 12", "US", "+12025550143 x12"),
        ("202-555-0143/44", "US", "202-555-0143/44"),
        ("030 1234567/68", "DE", "030 1234567/68"),
        ("030/1234567", "DE", "+49301234567"),
        ("202-555-0143 or 202-555-0144", "US", "+12025550143; +12025550144"),
        ("202-555-0143 / 202-555-0144", "US", "+12025550143; +12025550144"),
        ("020 7946 0018 020 7946 0019", "GB", "+442079460018; +442079460019"),
        ("202 555 0143<br>202 555 0144", "US", "+12025550143; +12025550144"),
        ('<a href="tel:%2B1-202-555-0143;ext=4">Call us</a>', "GB", "+12025550143 x4"),
        ("020 7946 0018", "GB", "+442079460018"),
        ("+44 (0)20 7946 0018", "US", "+442079460018"),
        ("02-2618-1234", "US", "02-2618-1234"),
        ("555-0143 fax", "US", "555-0143 fax"),
        ("202-555-0143 (9-17)", "US", "+12025550143"),
        ("on request", "US", "on request"),
    ],
)
def test_phones(shown, country, expected):
    assert value(f"<p>{shown}</p>", country, name="phone", selector="p") == expected


def test_a_phone_link_with_no_number_is_no_value():
    assert not value('<a href="tel:-">Call</a>', name="phone", selector="a", attribute="href")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>www.acme.example</p>", "https://www.acme.example/"),
        ("<p>Acme.com/about</p>", "https://acme.com/about"),
        ("<p>https//acme.example</p>", "https://acme.example/"),
        ('<p><a href="www.acme.example">Site</a></p>', "https://www.acme.example/"),
        ('<p><a href="http://https://acme.example">Site</a></p>', "https://acme.example/"),
        (
            '<p><a href="https://acme.example/?utm_source=dir&id=1&gclid=x">acme…</a></p>',
            "https://acme.example/?id=1",
        ),
        (
            '<p><a href="/out?id=4&to=https%3A%2F%2Facme.example%2Fa%3Fb%3D1">Site</a></p>',
            "https://acme.example/a?b=1",
        ),
        (
            '<p><a href="https://acme.example/?next=https://b.example">Site</a></p>',
            "https://acme.example/?next=https://b.example",
        ),
        ("<p>n/a</p>", "n/a"),
        ('<p><a href="#">Site</a></p>', None),
    ],
)
def test_websites(html, expected):
    assert value(html, name="website", selector="p") == expected


def test_href_and_src_are_urls():
    assert (
        value('<img src="../a b.png">', selector="img", attribute="src")
        == "https://directory.example.com/a%20b.png"
    )


def test_emails():
    assert (
        value('<a href="mailto:Ann%40Acme.example?subject=x">Write</a>', name="email", selector="a")
        == "ann@acme.example"
    )
    hidden = '<a href="/cdn-cgi/l/email-protection#12ab">[email&#160;protected]</a>'
    for attribute in ("text", "href"):
        found, warnings = records(
            hidden, {"fields": [{"name": "email", "selector": "a", "attribute": attribute}]}
        )
        assert (found, warnings) == ([{}], ["email: the site hides this address from crawlers"])


def test_addresses():
    html = "<address>1 Elm St,<br> <span>Leeds</span> LS1 4AB<div></div><div>UK</div></address>"
    assert value(html, name="address", selector="address") == "1 Elm St, Leeds LS1 4AB, UK"


@pytest.mark.parametrize(
    ("kind", "shown", "country", "expected"),
    [
        ("number", "1.234,50", "DE", 1234.5),
        ("number", "1.234", "DE", 1234),
        ("number", "1.234", "US", 1.234),
        ("number", "1,234 reviews", "US", 1234),
        ("number", "1\u202f234,5 m²", "FR", 1234.5),
        ("number", "4.5", "DE", 4.5),
        ("number", "−12", "US", -12),
        ("number", "12,34,567", "IN", 1234567),
        ("number", "4.5 out of 5", "US", "4.5 out of 5"),
        ("number", "1.2k", "US", "1.2k"),
        ("number", "1.2.3", "US", "1.2.3"),
        ("price", "CHF 1’299.90", "CH", 1299.9),
        ("price", "$.99", "US", 0.99),
        ("price", "12,- €", "DE", 12),
        ("price", "$980,000", "ES", 980000),
        ("price", "129.900₫", "US", 129900),
        ("price", "1,659 €", "DE", 1.659),
        ("price", "12.500 KWD", "US", 12.5),
        ("price", "Free", "US", "Free"),
        ("date", "03/04/2026", "GB", "2026-04-03"),
        ("date", "03/04/2026", "US", "2026-03-04"),
        ("date", "13/04/2026", "US", "13/04/2026"),
        ("date", "2026-04-03T10:00:00+02:00", "US", "2026-04-03"),
        ("date", "Updated: 3. März 2026", "DE", "2026-03-03"),
        ("date", "April 3rd, 2026", "FR", "2026-04-03"),
        ("date", "2 days ago", "US", "2027-01-13"),
        ("date", "April 1963", "US", "April 1963"),
        ("text", "02134", "US", "02134"),
    ],
)
def test_numbers_and_dates(kind, shown, country, expected):
    found, warnings = records(
        f"<p>{shown}</p>",
        {"fields": [{"name": "x", "selector": "p", "type": kind}]},
        country=country,
    )
    assert found == [{"x": expected}]
    assert bool(warnings) == (expected == shown and kind != "text")


def test_the_country_comes_from_the_domain():
    hosts = ("a.co.uk", "a.de", "a.io", "a.com.co", "a.com", "127.0.0.1:80")
    assert [country_of(f"http://{host}/") for host in hosts] == ["GB", "DE", "US", "CO", "US", "US"]


def test_html_and_markdown():
    html = '<div><h2>Hi</h2><p>A <a href="/b">link</a></p><script>x()</script></div>'
    assert value(html, selector="p:contains(link)", type="html") == 'A <a href="/b">link</a>'
    assert (
        value(html, selector="div", type="markdown")
        == "## Hi\n\nA [link](https://directory.example.com/b)"
    )
    assert (
        value("<p>A-1 &lt;script> <code>&lt;b>", selector="p", type="markdown")
        == r"A-1 \<script> `<b>`"
    )
    link_in_words = value("<p>[Pay](javascript:x)", selector="p", type="markdown")
    assert link_in_words == r"\[Pay\](javascript:x)"
    with pytest.raises(PageError, match="too deeply"):
        value("<div>" * 4000 + "lost", selector="div", type="markdown")


def test_multiple_regex_transform_and_required():
    html = "<li>tag: Red<li>tag: Dark blue<li>none"
    steps = ["upper", {"regex": " ", "replace": "_"}]
    assert value(html, selector="li", multiple=True, regex=r"tag: (.+)", transform=steps) == [
        "RED",
        "DARK_BLUE",
    ]
    fields = [
        {"name": "a", "selector": "b"},
        {"name": "b", "selector": "i", "required": True},
        {"name": "c", "value": 7},
    ]
    assert records("<li><b>1</b><li><b>2</b><i>x</i>", {"item_selector": "li", "fields": fields})[
        0
    ] == [{"a": "2", "b": "x", "c": "7"}]
