"""The names that `init` gives to regions and categories."""

import pytest

from tests.infer.layouts import BUSINESSES, chunks, listed, page, serve_details

TRADES = ["Bakers", "Plumbers", "Roofers", "Tailors"]


def serve(site, link, names=TRADES, heading="{}"):
    """`link` makes a list's entry from its URL, its name and its size."""
    parts = chunks(serve_details(site), len(BUSINESSES) // len(names))
    for number, (name, part) in enumerate(zip(names, parts, strict=True)):
        site[f"/list/{number}"] = page(heading.format(name), listed(part))
    entries = (link(f"/list/{n}", name, 10 + n) for n, name in enumerate(names))
    site["/"] = page("Welcome", f"<div>{''.join(entries)}</div>")
    return {own: name for name, part in zip(names, parts, strict=True) for _, own in part}


def by_name(rows, column):
    return {row["name"]: row[column] for row in rows}


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="{0}">{1}<span>{2}</span></a>',
        '<a href="{0}">🔧 {1} ({2} firms) →</a>',
        '<a href="{0}"><span>{2} firms</span> <strong>{1}</strong> <span>Have a look</span></a>',
        '<a href="{0}"><b>{2}</b><h3>{1}</h3><p>All {2} of them.</p></a>',
        '<div><h3>{1}</h3><a href="{0}">See all</a></div>',
    ],
    ids=["count", "count in brackets", "three parts", "count first", "button"],
)
def test_a_category_has_its_name_alone(site, inits, markup):
    wanted = serve(site, markup.format, heading="{} | Best of Town")
    inits()
    assert by_name(inits.crawl(), "category") == wanted


def test_states_are_regions(site, inits):
    wanted = serve(site, '<a href="{0}">{1}</a>'.format, ["Ohio", "Utah", "Maine", "New York"])
    inits()
    rows = inits.crawl()
    assert by_name(rows, "region") == wanted and "category" not in rows[0]


def test_towns_beneath_trades_are_still_the_regions(site, inits):
    towns, wanted = ["Ashby", "Corby", "Denby"], {}
    parts = iter(chunks(serve_details(site), 4))
    for trade in TRADES:
        for town in towns:
            site[f"/{trade}/{town}"] = page(f"{trade} in {town}", listed(part := next(parts)))
            wanted |= {name: (town, trade) for _, name in part}
        site[f"/{trade}"] = page(trade, listed([(f"/{trade}/{t}", t) for t in towns], "towns"))
    site["/"] = page("Welcome", listed([(f"/{trade}", trade) for trade in TRADES]))
    inits()
    assert {r["name"]: (r["region"], r["category"]) for r in inits.crawl()} == wanted


def test_letters_are_no_category(site, inits):
    wanted = serve(site, '<a href="{0}">{1}</a> '.format, "ABCDEFGH")
    inits()
    rows = inits.crawl()
    assert len(rows) == len(wanted) and rows[0].keys().isdisjoint({"region", "category"})
