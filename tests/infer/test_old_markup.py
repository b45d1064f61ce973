"""Sites that were written by hand, or by the tools of their day."""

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
    when,
)

PARTS = chunks(BUSINESSES, 12)
CONTACTS = ("name", "address", "phone")


def cards(part):
    return "".join(f"<div><h3>{escape(b.name)}</h3><p>{b.address}</p></div>" for b in part)


def test_frames_with_entries_that_only_line_breaks_set_apart(site, inits):
    site["/"] = '<frameset><frame src="menu.htm"><frame src="list0.htm"></frameset>'
    site["/menu.htm"] = "<br>".join(f'<a href="list{n}.htm">Part {n}</a>' for n in range(4))
    for number, part in enumerate(PARTS):
        entries = (
            f"<b>{escape(b.name)}</b><br>{b.street}<br>{b.town}{when(b.phone, '<br>Phone: {}')}"
            for b in part
        )
        site[f"/list{number}.htm"] = f"<h2>Part {number}</h2>{'<br><br>'.join(entries)}"
    assert "repair:" in inits()
    assert found(inits.crawl(), CONTACTS) == expected(CONTACTS)


def test_regions_in_a_menu_to_choose_from(site, inits):
    furnish(site)
    options = "".join(f'<option value="/?region={n}">Region {n}' for n in range(4))
    menu = f'<select onchange="location=this.value"><option value="">Choose{options}</select>'
    site["/"] = page("Dealers", menu)
    for number, part in enumerate(PARTS):
        site[f"/?region={number}"] = page(f"Region {number}", cards(part))
    inits()
    assert found(inits.crawl(), ("name", "address")) == expected(("name", "address"))


def test_rows_that_a_script_opens(site, inits):
    rows = (
        f"""<tr onclick="location.href='{href}'"><td>{escape(name)}<td>Open"""
        for href, name in serve_details(site)
    )
    site["/"] = page("Members", f"<table>{''.join(rows)}</table>")
    inits()
    assert found(inits.crawl()) == expected()


def test_a_record_in_two_rows_whose_first_cell_is_its_number(site, inits):
    furnish(site)
    rows = (
        f"<tr><td>LC-{4000 + b.id}<th>{escape(b.name)}<td>{b.phone or ''}"
        f'<tr><td colspan="3">{b.address}'
        for b in BUSINESSES
    )
    site["/"] = page("Register", f"<table>{''.join(rows)}</table>")
    inits()
    assert found(inits.crawl(), CONTACTS) == expected(CONTACTS)


def test_terms_behind_a_next_link_that_has_a_number(site, inits):
    furnish(site)
    for number, part in enumerate(PARTS):
        terms = (
            f"<dt>{escape(b.name)}<dd>{b.address}" + when(b.website, '<dd><a href="{0}">{0}</a>')
            for b in part
        )
        more = f'<a href="/all?start={12 * number + 12}">Next 12 items</a>' * (number < 3)
        path = f"/all?start={12 * number}" if number else "/all"
        site[path] = page("Suppliers", f"<dl>{''.join(terms)}</dl><a href='/about'>Help</a>{more}")
    inits("/all")
    assert found(inits.crawl(), ("name", "address")) == expected(("name", "address"))


def test_entries_in_running_text(site, inits):
    furnish(site)
    entries = (
        f"<p><strong>{escape(b.name)}</strong> - {b.address}. Phone (206) 555-01{b.id:02}.</p>"
        for b in BUSINESSES
    )
    site["/"] = page("Services", f"<p>Please call ahead.</p>{''.join(entries)}")
    inits()
    assert found(inits.crawl(), ("name", "address")) == expected(("name", "address"))


def test_a_menu_of_which_only_some_pages_have_entries(site, inits):
    names = ["bakers", "history", "builders", "grocers", "views", "tailors"]
    menu = f"<nav>{listed([(f'/{name}.html', name) for name in ['index', *names]])}</nav>"
    parts = iter(PARTS)
    for name in names:
        body = f"<p>On our {name}.</p>" if name in ("history", "views") else cards(next(parts))
        site[f"/{name}.html"] = f"{menu}<main><h1>{name}</h1>{body}</main>"
    site["/"] = site["/index.html"] = f"{menu}<main><h1>Our town</h1></main>"
    inits()
    assert found(inits.crawl(), ("name", "address")) == expected(("name", "address"))


def test_a_name_that_only_the_pages_title_has(site, inits):
    pairs = serve_details(site)
    for b in BUSINESSES:
        body = f"<p>{b.description}</p><address>{b.address}</address>"
        site[f"/company/{b.id}"] = f"<title>{escape(b.name)} | Our town</title>{body}"
    site["/"] = page("Members", listed([(href, f"No. {href[9:]}") for href, _ in pairs]))
    inits()
    assert found(inits.crawl(), ("name",)) == expected(("name",))
