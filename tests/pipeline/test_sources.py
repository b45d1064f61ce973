"""XPath, labels, structured data and embedded JSON."""

import json

import pytest

from pipeline.errors import PageError
from tests.support.reading import records, value


def test_xpath_sees_the_browsers_tree():
    html = '<table><tr><td>A<br>B<td><a href="x">C</a></table></html><p a:b=1 hidden2 {x}y=1><o:p></o:p>After\x0b</p>'
    assert value(html, xpath="//table/tbody/tr/td") == "A B"
    assert value(html, xpath="//a/@href") == "https://directory.example.com/list/x"
    assert value(html, xpath="count(//td)", type="number") == 2
    assert value(html, xpath="//p/text()") == "After"
    assert value(html, xpath="count(//p)", type="number") == 1


def test_xpath_within_an_item_stays_within_it():
    level = {
        "item_selector": "li",
        "fields": [{"name": "a", "xpath": "//b"}, {"name": "b", "xpath": "./i"}],
    }
    assert records("<li><b>1</b><i>x</i><li><i>y</i>", level)[0] == [
        {"a": "1", "b": "x"},
        {"b": "y"},
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<table><tr><th>Licence no.<td>9<tr><th>LICENCE:<td>A 1</table>", "A 1"),
        ("<table><tr><td><b>Licence</b><td>:<td>A 1<td>Town<td>Leeds</table>", "A 1"),
        ("<table><thead><tr><th>Town<th>Licence<tbody><tr><td>Leeds<td>A 1</table>", "A 1"),
        ("<dl><dt>Town<dd>Leeds<dt>Licence<dd>A 1</dl>", "A 1"),
        ("<p><b>Licence:</b> A 1<br><b>Town:</b> Leeds</p>", "A 1"),
        ("<ul><li>Licence: A 1<li>Town: Leeds</ul>", "A 1"),
        ("<div><span class=k>Licence</span><span class=v>A 1</span></div>", "A 1"),
        ("<div><div style=color:grey>Licence</div><div style=color:red>A 1</div></div>", "A 1"),
        ("<p><span class=k>Licence</span><span class=value>A 1</span><span>Valid</span>", "A 1"),
        (
            "<p><b>Licence:</b> A 1</p><table><tr><th>Rival<th>Licence<tr><td>B<td>2<tr><td>C<td>3",
            "A 1",
        ),
        ("<table><tr><th>Rival<th>Licence<tr><td>B<td>2<tr><td>C<td>3</table>", None),
        ("<table><tr><th>Licence<td><tr><th>Town<td>Leeds</table>", None),
        ("<dl><dt>Licence<dt>Town<dd>Leeds</dl>", None),
        ("<p><b>Licence:</b><br><b>Town:</b> Leeds</p>", None),
        ("<p><b>Licence:</b> </p><p><b>Town:</b> Leeds</p>", None),
        ("<p>Owner: Ann</p><p>Licence:</p><p>Town: Leeds</p>", None),
        ("<p><b>Licence:</b></p><p>Class A: yes</p>", "Class A: yes"),
    ],
)
def test_labels(html, expected):
    assert value(html, label="Licence") == expected


def test_a_label_names_a_column_for_rows():
    html = "<table><tr><th>Name<th>Web<tr><td>Acme<td><a href='https://acme.example'>go</a><tr><td>Bolt<td></table>"
    fields = [{"name": "name", "label": "Name"}, {"name": "website", "label": "Web"}]
    assert records(html, {"item_selector": "tr", "fields": fields})[0] == [
        {"name": "Acme", "website": "https://acme.example/"},
        {"name": "Bolt"},
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [("<del>$20</del> <ins>$15</ins>", 15), ("<s>$20</s><ins>$15</ins>", 15), ("$20", 20)],
)
def test_a_reduced_price_is_the_one_that_is_not_struck_out(html, expected):
    assert value(f"<p>{html}</p>", selector="p", type="price") == expected


def json_ld(*entities):
    return f'<script type="application/ld+json">{json.dumps({"@graph": entities})}</script>'


def test_json_ld_puts_the_business_first_and_lends_it_nothing_of_the_publishers():
    html = json_ld(
        {"@type": "WebSite", "name": "Directory", "url": "https://directory.example.com"},
        {"@type": "Organization", "name": "Directory Inc", "telephone": "202-555-0100"},
        {
            "@type": "Dentist",
            "name": "Smith &amp; Co",
            "address": {"@id": "#a"},
            "geo": [{"latitude": 1.234}],
        },
        {
            "@type": "PostalAddress",
            "@id": "#a",
            "postalCode": "02134",
            "streetAddress": "1 Elm St",
            "addressLocality": "Boston",
        },
    )
    assert value(html, structured="name") == "Smith & Co"
    assert value(html, structured="@type") == "Dentist"
    assert value(html, name="address", structured="address") == "1 Elm St, Boston, 02134"
    assert value(html, "DE", structured="geo.latitude", type="number") == 1.234
    assert value(html, name="phone", structured="telephone") is None
    assert value(html, name="website", structured="url") is None


@pytest.mark.parametrize(
    ("street", "expected"),
    [
        ("1 Elm St, Boston, MA 02134", "1 Elm St, Boston, MA 02134"),
        ("1 Boston Rd", "1 Boston Rd, Boston, MA, 02134"),
    ],
)
def test_a_structured_address_has_each_part_once(street, expected):
    address = {
        "streetAddress": street,
        "addressLocality": "Boston",
        "addressRegion": "MA",
        "postalCode": "02134",
    }
    assert (
        value(json_ld({"@type": "Store", "address": address}), name="address", structured="address")
        == expected
    )


def test_sloppy_json_ld_and_microdata():
    sloppy = '<script type="application/ld+json">// note\n{"@type": "Store", "url": "http://a.example/", "name": "A\nB", // last\n}</script>'
    assert value(sloppy, structured="name") == "A B"
    html = """<div itemscope itemtype="https://schema.org/Store" itemref="t"><a itemprop="name" href="/s">Acme</a>
        <div itemprop="review" itemscope><span itemprop="name">Great</span></div><meta itemprop="tag" content="a">
        <time itemprop="tag" datetime="b">x</time></div><p id="t" itemprop="telephone">202 555 0143</p>"""
    assert value(html, structured="name") == "Acme"
    assert value(html, structured="review.name") == "Great"
    assert value(html, structured="tag", multiple=True) == ["a", "b"]
    assert value(html, name="phone", structured="telephone") == "+12025550143"


def test_jmespath_into_a_script_or_an_attribute():
    html = """<script id=s>if (a) { b() }; window.state = {"shop": {"tags": ["x", "y"], "open": true}};</script><p data-j='{"id": 7}'>"""
    assert value(html, selector="#s", jmespath="shop.tags", multiple=True) == ["x", "y"]
    assert value(html, selector="#s", jmespath="shop.open") == "true"
    assert value(html, selector="p", attribute="data-j", jmespath="id") == "7"


def test_json_text_is_cleaned_like_any_other():
    level = {
        "format": "json",
        "fields": [{"name": "a", "selector": "a"}, {"name": "n", "selector": "n"}],
    }
    assert records('{"a": "x\\u0000y\\ud800 ", "n": 123456789012345678901234}', level)[0] == [
        {"a": "xy", "n": "123456789012345678901234"}
    ]
    with pytest.raises(PageError, match="not JSON"):
        records("<h1>Oops</h1>", level)


@pytest.mark.parametrize(
    ("html", "field", "message"),
    [
        pytest.param("<div>" * 200_000, {}, "nests more than", id="nesting"),
        pytest.param(
            "<p>" + "a" * 60 + "!", {"regex": "^(a|aa|a?)+(?<!b)\\1$"}, "ran for over", id="regex"
        ),
    ],
)
def test_a_page_past_a_limit_is_refused(html, field, message):
    with pytest.raises(PageError, match=message):
        value(html, selector="p", **field)
