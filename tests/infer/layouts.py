"""Parts for made-up sites, each laid out in another way, that list the same businesses."""

from html import escape

from orchestrator.demo import directory

BUSINESSES = directory.build(48, seed=7).businesses
COLUMNS = ("name", "address", "phone", "website")
_MENU = "".join(f'<li><a href="/{n}">{n.title()}</a></li>' for n in ("about", "terms", "contact"))


def page(title, body, side=""):
    """With the site's own contacts and menus, which belong to no record."""
    return (
        f'<html lang="en"><title>{escape(title)}</title><body><div class="site-header">'
        f'<a href="/">Home</a> <a href="tel:+12025550100">202-555-0100</a><ul class="menu">{_MENU}'
        f'</ul></div><div id="content"><h1>{escape(title)}</h1>{body}</div>{side}<footer>'
        '<address>1 Harbor St, Boston, MA 02108</address><a href="mailto:us@example.org">Write</a>'
        f'<a href="https://agency.example.net/">Design</a><ul>{_MENU}</ul></footer>'
    )


def furnish(site):
    for name in ("about", "terms", "contact"):
        site[f"/{name}"] = page(name.title(), f"<p>All there is to say on the {name} page.</p>")


def listed(pairs, cls=""):
    entries = "".join(f'<li><a href="{href}">{escape(text)}</a></li>' for href, text in pairs)
    return f'<ul class="{cls}">{entries}</ul>'


def when(value, template):
    return template.format(escape(value)) if value else ""


def chunks(things, size):
    return [things[at : at + size] for at in range(0, len(things), size)]


def details(business):
    return (
        f"<p>{business.description}</p><dl><dt>Address</dt><dd>{business.street}<br>"
        f"{business.town}</dd>{when(business.phone, '<dt>Phone</dt><dd>{}</dd>')}"
        + when(business.website, '<dt>Web</dt><dd><a href="{}">Visit</a></dd>')
        + f"<dt>Licence no.</dt><dd>L-{business.id}</dd></dl>"
    )


def serve_details(site, body=details, url="/company/{}"):
    """Returns the link to each business."""
    furnish(site)
    for business in BUSINESSES:
        site[url.format(business.id)] = page(business.name, body(business))
    return [(url.format(business.id), business.name) for business in BUSINESSES]


def serve_trades(site, pairs, size):
    parts = chunks(pairs, size)
    for number, part in enumerate(parts):
        site[f"/trade/{number}"] = page(f"Trade {number}", listed(part))
    site["/"] = page("Trades", listed([(f"/trade/{n}", f"Trade {n}") for n in range(len(parts))]))


def serve_pages(site, bodies):
    for number, body in enumerate(bodies, 1):
        more = f'<a href="/p/{number + 1}">Next</a>' * (number < len(bodies))
        site[f"/p/{number}"] = page("Members", f"<div>{body}</div>{more}")


def serve_sitemap(site, paths):
    entries = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths)
    site["/robots.txt"] = f"Sitemap: {site.url}/map.xml"
    site["/map.xml"] = f"<urlset>{entries}</urlset>"


def found(rows, columns=COLUMNS):
    return sorted(tuple(row.get(column) for column in columns) for row in rows)


def expected(columns=COLUMNS):
    return sorted(tuple(getattr(b, column) or "" for column in columns) for b in BUSINESSES)


def crawl_details(site, inits, body):
    """The rows, by their businesses' numbers."""
    serve_trades(site, serve_details(site, body), 12)
    inits()
    return {int(row["source_url"].rpartition("/")[2]): row for row in inits.crawl()}


def column(rows, name):
    return [rows[b.id][name] for b in BUSINESSES]
