"""Sites with two things that could pass for the records."""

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
    serve_sitemap,
)

NAMED = ("name",)


def test_a_firms_openings_on_a_job_board_are_parts_of_its_page(site, inits):
    def body(b):
        rows = (
            f'<tr><td><a href="https://jobs.example.net/ad/{b.id}-{n}">Role {b.id}.{n}</a></td>'
            f"<td>Floor {n}</td></tr>"
            for n in range(25)
        )
        return f"<table>{''.join(rows)}</table>"

    site["/company"] = page("Firms", listed(serve_details(site, body)))
    inits("/company")
    assert found(inits.crawl(), NAMED) == expected(NAMED)


def test_a_listing_with_an_email_in_each_entry_is_no_record(site, inits):
    def rows(b):
        return (
            f'<tr><td class="head"><a href="/company/{b.id}">{escape(b.name)}</a></td>'
            f"<td>{b.id % 28 + 1} May</td></tr>"
            f'<tr><td>{b.description}<div><a href="/company/{b.id}">More</a></div></td>'
            f"<td>{b.id} kB</td></tr>"
            f'<tr><td><a href="mailto:{b.id}@example.org">Owner {b.id}</a></td><td></td></tr>'
        )

    serve_details(site, lambda b: f"<p>{b.description}</p>")
    parts = chunks(BUSINESSES, 8)
    for n, part in enumerate(parts):
        site[f"/trade/{n}"] = page(f"Trade {n}", f"<table>{''.join(map(rows, part))}</table>")
    site["/"] = page("Trades", listed([(f"/trade/{n}", f"Trade {n}") for n in range(len(parts))]))
    inits()
    assert found(inits.crawl(), NAMED) == expected(NAMED)


def test_pages_at_the_root_that_only_the_sitemap_has(site, inits):
    pairs = serve_details(site, url="/{}")
    site["/"] = page("Welcome", "<p>Scan the code at each stand.</p>")
    serve_sitemap(site, [path for path, _ in pairs])
    inits()
    assert found(inits.crawl()) == expected()


def test_rich_cards_above_plain_rows(site, inits):
    def card(b):
        return (
            f'<div class="gold"><img src="/{b.id}.jpg"><h3>{escape(b.name)}</h3>'
            f"<p>{b.description}</p><p>{b.address}</p></div>"
        )

    def row(b):
        return f"<tr><td>{escape(b.name)}</td><td>{b.address}</td></tr>"

    furnish(site)
    parts = chunks(BUSINESSES, 12)
    for n, part in enumerate(parts):
        lists = (
            f"<div>{''.join(map(card, part[:4]))}</div><table>{''.join(map(row, part[4:]))}</table>"
        )
        site[f"/town/{n}"] = page(f"Town {n}", lists)
    site["/"] = page("Towns", listed([(f"/town/{n}", f"Town {n}") for n in range(len(parts))]))
    inits()
    assert found(inits.crawl(), ("name", "address")) == expected(("name", "address"))


def test_a_heading_in_a_rare_style_still_names_its_card(site, inits):
    def card(b):
        name = f'<h3 class="{"linked" if b.id % 5 else "plain"}">{escape(b.name)}</h3>'
        return f'<div class="member">{name}<p>{b.address}</p><h3 class="more">Hours</h3></div>'

    furnish(site)
    site["/"] = page("Members", f"<div>{''.join(map(card, BUSINESSES))}</div>")
    inits()
    assert found(inits.crawl(), NAMED) == expected(NAMED)


def test_an_example_that_only_starts_other_names_cuts_none(site, inits):
    names = [f"Ash{b.id} '{b.name}'" for b in BUSINESSES]
    furnish(site)
    for b, name in zip(BUSINESSES, names, strict=True):
        site[f"/tree/{b.id}"] = page(name, details(b))
    site["/"] = page("Trees", listed([(f"/tree/{n}", name) for n, name in enumerate(names)]))
    inits("/", "name=Ash7")
    assert sorted(row["name"] for row in inits.crawl()) == sorted(names)


def test_pages_named_after_domains_are_no_files(site, inits):
    site["/"] = page("Tools", listed(serve_details(site, url="/tool/firm{}.ai")))
    inits()
    assert found(inits.crawl()) == expected()


def test_one_region_is_linked_and_the_sitemap_has_the_rest(site, inits):
    furnish(site)
    regions = ("avon", "brent", "corby", "derby", "essex", "fife")
    pairs = [(f"/{regions[b.id % 6]}/firm-{b.id}", b.name) for b in BUSINESSES]
    site.update(
        {url: page(b.name, details(b)) for b, (url, _) in zip(BUSINESSES, pairs, strict=True)}
    )
    cards = (
        f'<div><a href="{url}"><img src="{url}.jpg">{escape(n)}</a><p>{len(n)} Main St, Avon</p></div>'
        for url, n in pairs[::6]
    )
    site["/avon"] = page("Avon", f"<div>{''.join(cards)}</div>")
    site["/"] = page("Welcome", '<p><a href="/avon">Browse</a></p>')
    towns = [f"/{regions[n % 6]}/town-{n}" for n in range(40)]
    site.update({url: f"<h2>Firms in {url}</h2><div><i>None yet</i></div>" for url in towns})
    serve_sitemap(site, [*towns[:30], *(url for url, _ in pairs), *towns[30:]])
    inits()
    assert found(inits.crawl()) == expected()


def test_cards_whose_buttons_all_lead_to_one_exit_page(site, inits):
    def card(b):
        site[f"/go/{b.id}"] = page("Leaving", "<p>We are taking you to their own site.</p>")
        return (
            f'<article><h3><span class="no">{b.id + 1}</span>{escape(b.name)}</h3>'
            f'<p><b>Dirección:</b> Los Arrieros {b.id}</p><a href="/go/{b.id}">Web</a></article>'
        )

    furnish(site)
    parts = chunks(BUSINESSES, 6)
    for n, part in enumerate(parts):
        site[f"/town/{n}"] = page(f"Town {n}", f"<div>{''.join(map(card, part))}</div>")
    site["/"] = page("Towns", listed([(f"/town/{n}", f"Town {n}") for n in range(len(parts))]))
    inits()
    wanted = sorted((b.name, f"Los Arrieros {b.id}") for b in BUSINESSES)
    assert found(inits.crawl(), ("name", "address")) == wanted


def test_a_cards_picture_names_it_before_the_heading_of_its_talk(site, inits):
    def card(b):
        return (
            f'<div class="speaker"><img src="/{b.id}.jpg" alt="{escape(b.name)}">'
            f'<div class="name">{escape(b.name)}</div><p>{b.address}</p><h4>Talk {b.id}</h4></div>'
        )

    furnish(site)
    site["/"] = page("Speakers", f"<div>{''.join(map(card, BUSINESSES))}</div>")
    inits()
    assert found(inits.crawl(), NAMED) == expected(NAMED)


def test_an_entry_with_no_page_has_its_name_in_another_element(site, inits):
    def entry(b):
        name = f'<a class="n" href="/company/{b.id}">{escape(b.name)}</a>'
        name = name if b.id % 3 else f'<b class="n">{escape(b.name)}</b>'
        return f'<li>{name}<br><span class="s">{b.address}</span></li>'

    serve_details(site)
    site["/"] = page("Members", f"<ul>{''.join(map(entry, BUSINESSES))}</ul>")
    inits()
    assert found(inits.crawl(), NAMED) == expected(NAMED)


def test_cards_lead_to_their_own_pages_though_they_also_link_their_events(site, inits):
    def events(b):
        return listed([(f"/firms/{b.id}/fair/{n}", f"Fair {b.id}.{n}") for n in range(2)])

    def card(b):
        title = f'<h3><a href="/firms/{b.id}">{escape(b.name)} and its many friends</a></h3>'
        link = f'<a href="https://firm{b.id}.example.com/">Website</a>'
        return f"<article>{title}<p>{b.address}</p>{link}{events(b)}</article>"

    furnish(site)
    for b in BUSINESSES:
        story = f'<script type="application/ld+json">{{"@type": "Article"}}</script><p>{b.description}</p>'
        site[f"/firms/{b.id}"] = page(f"{b.name} and its many friends", story)
        for n in range(2):
            more = f'<h3><a href="/firms/{b.id}/fair/{1 - n}">Also on</a></h3>'
            site[f"/firms/{b.id}/fair/{n}"] = page("Fair", more)
    site["/firms"] = page("Firms", f"<div>{''.join(map(card, BUSINESSES))}</div>")
    inits("/firms")
    assert found(inits.crawl(), ("address", "description")) == expected(("address", "description"))


def test_towns_rankings_whose_cards_link_only_to_a_form(site, inits):
    def card(b):
        claim = f'<p><a href="/claim/?firm={b.id}">Claim this listing</a></p>'
        return f"<li><h3>{escape(b.name)}</h3><p>Since {1950 + b.id}</p>{claim}</li>"

    furnish(site)
    parts = chunks(BUSINESSES, 2)
    for n, part in enumerate(parts):
        advice = "".join(f"<p>Advice {k} for town {n}: {'ask twice. ' * 12}</p>" for k in range(3))
        site[f"/town/{n}"] = page(
            f"Top roofers in Town {n}", f"<ol>{''.join(map(card, part))}</ol>{advice}"
        )
    site["/"] = page("Towns", listed([(f"/town/{n}", f"Town {n}") for n in range(len(parts))]))
    inits()
    assert not any(path.startswith("/claim") for path in inits.requests)
    assert found(inits.crawl(), NAMED) == expected(NAMED)


def test_cards_of_which_some_lack_a_picture_and_names_with_a_line_beneath(site, inits):
    def card(b):
        picture = f'<div><a href="/{b.id}"><img src="/{b.id}.jpg"><h5>No. {b.id}</h5></a></div>'
        title = f'<h4><a href="/{b.id}">{escape(b.name)} Co</a></h4>'
        return f"<div>{picture * bool(b.id % 12)}{title}</div>"

    furnish(site)
    for b in BUSINESSES:
        site[f"/{b.id}"] = page(f"{b.name} Co", details(b)).replace(
            "</h1>", f'<span class="trade">Trade {b.id}</span></h1>'
        )
    rows = (
        f"<section>{''.join(map(card, pair))}<p>{'Both come highly praised. ' * 8}</p></section>"
        for pair in chunks(BUSINESSES, 2)
    )
    site["/"] = page("Firms", f"<div>{''.join(rows)}</div>")
    inits()
    rows = inits.crawl()
    assert found(rows, ("name", "address")) == sorted(
        (f"{b.name} Co", b.address) for b in BUSINESSES
    )
