"""Headers, cookies, proxies, logins and their secrets."""

import base64
import os
from contextlib import closing
from urllib.parse import quote_plus

import pytest
from sqlalchemy import select

from tests.support.crawling import DETAILS, LIST, SECRETS
from tests.support.site import Reply, as_json, links, redirect
from workers.store import tables
from workers.store.bodies import Body
from workers.store.database import Database

TOKEN, PASSWORD = SECRETS.values()
RENDERERS = ["static", "browser"]
FORM = """<form method="post" action="/login"><input type="hidden" name="csrf" value="c1">
<input name="user"><input type="password" name="password"><button>Log in</button></form>"""


@pytest.fixture(params=RENDERERS)
def renderer(request):
    if request.param == "browser":
        request.getfixturevalue("chromium")
    return request.param


def everything_stored(crawl):
    """Every file, every row and every body, unpacked."""
    found = [path.read_bytes() for path in crawl.folder.rglob("*") if path.is_file()]
    location = os.environ.get("TIERCRAWL_DATABASE_URL") or crawl.folder / ".tiercrawl" / "state.db"
    with closing(Database(location)) as database, database.read() as connection:
        found += [Body(*row).content for row in connection.execute(select(tables.bodies))]
        for table in set(tables.metadata.sorted_tables) - {tables.bodies}:
            found.append(repr(connection.execute(select(table)).all()).encode())
    return b"".join(found)


def test_credentials_reach_one_origin_and_are_stored_nowhere(crawl, site, other_site, renderer):
    def page(request):
        if (
            request.headers.get("x-api-key") != TOKEN
            or f"pass={TOKEN}" not in request.headers["cookie"]
        ):
            return Reply("", 403)
        outside = f'<script src="{other_site.url}/script.js"></script>'
        return Reply(
            f"<h1>Inside</h1><p>Your key is {TOKEN}</p>{outside}", headers={"X-Echo": TOKEN}
        )

    site.update({"/": links("/a", "/away"), "/a": page, "/away": redirect(f"{other_site.url}/b")})
    other_site["*"] = "<h1>Outside</h1>"
    own = {
        "headers": {"X-API-Key": "${secret:TOKEN}", "Accept-Language": "de"},
        "cookies": {"pass": "${secret:TOKEN}"},
        "allowed_domains": [other_site.host],
        "log_level": "debug",
    }
    got = crawl(LIST, DETAILS | {"renderer": renderer}, site=own)
    assert got.names == ["Inside", "Outside"]
    assert all(TOKEN not in str(request.headers) for request in other_site.requests)
    assert other_site.requests[0].headers["accept-language"] == "de"
    stored = everything_stored(crawl)
    assert b"Your key is" in stored and TOKEN.encode() not in stored


def test_a_missing_secret_is_named_before_any_request(crawl, site):
    crawl.config(site={"headers": {"Authorization": "${secret:ABSENT}"}})
    got = crawl.command("start")
    assert got.status == 1 and "TIERCRAWL_SECRET_ABSENT" in got.output
    assert not site.requests


def members_only(site, pages, lifetime):
    """Each session ends after `lifetime` pages."""
    sessions = {}

    def login(request):
        if request.form != {"csrf": "c1", "user": "ann", "password": PASSWORD}:
            return FORM
        sessions[name := f"session-{len(sessions)}-x"] = lifetime
        return redirect("/account", Set_Cookie=f"id={name}; Path=/; HttpOnly")

    def page(request):
        name = request.headers.get("cookie", "").removeprefix("id=")
        if not sessions.get(name):
            return redirect(f"/login?next={request.path}")
        sessions[name] -= 1
        return (
            links(*(f"/{n}" for n in range(pages)))
            if request.path == "/"
            else f"<h1>{request.path}</h1>"
        )

    site.update(
        {
            "/login": login,
            "/account": "<p>Welcome</p>",
            "/robots.txt": "",
            "/favicon.ico": "",
            "*": page,
        }
    )
    return sessions


def test_a_login_serves_both_pools_and_is_renewed(crawl, site, renderer):
    sessions = members_only(site, 12, lifetime=6)
    login = {
        "url": f"{site.url}/login",
        "form": {"user": "ann", "password": "${secret:PASSWORD}"},
        "renderer": renderer,
    }
    got = crawl(LIST, DETAILS | {"renderer": renderer}, site={"login": login})
    assert (got.status, got.names) == (0, [f"/{n}" for n in range(12)])
    assert len(sessions) == 3
    stored = everything_stored(crawl)
    assert all(text.encode() not in stored for text in (PASSWORD, quote_plus(PASSWORD), *sessions))


def test_a_failed_login_stops_the_run_and_says_why(crawl, site):
    members_only(site, 3, lifetime=9)
    got = crawl(
        site={"login": {"url": f"{site.url}/login", "form": {"user": "ann", "password": "wrong"}}}
    )
    assert got.status == 1 and "check the name and the password" in got.because
    assert not site.hits["/"]


@pytest.mark.usefixtures("chromium")
def test_a_browser_login_that_keeps_its_token_in_local_storage(crawl, site):
    site["/login"] = (
        """<input id="p"><button onclick="localStorage.token = p.value; this.id = 'in'">Go</button>"""
    )
    site[
        "/"
    ] = """<h1></h1><script>fetch('/api', {headers: {token: encodeURIComponent(localStorage.token)}})
        .then(r => r.json()).then(data => document.querySelector('h1').append(data.name))</script>"""
    site["/api"] = lambda r: (
        as_json({"name": "Acme"}) if r.headers["token"] == TOKEN else Reply("", 401)
    )
    steps = [{"fill": "#p", "value": "${secret:TOKEN}"}, {"click": "button"}]
    login = {"url": f"{site.url}/login", "interactions": steps, "success_selector": "#in"}
    assert crawl(DETAILS | {"renderer": "browser"}, site={"login": login}).names == ["Acme"]
    assert TOKEN.encode() not in everything_stored(crawl)


def test_every_request_goes_through_the_proxy(crawl, site, other_site, renderer):
    def proxy(request):
        if (
            request.headers.get("proxy-authorization")
            != "Basic " + base64.b64encode(f"ann:{TOKEN}".encode()).decode()
        ):
            return Reply("", 407)
        pages = {
            "/": links("/a"),
            "/a": '<h1>Via </h1><script src="/s.js"></script>',
            "/s.js": "document.querySelector('h1').append('script')",
        }
        return pages.get(request.target.removeprefix(site.url), "")

    other_site["*"] = proxy
    own = {"proxy": f"http://ann:${{secret:TOKEN}}@{other_site.host}"}
    got = crawl(LIST, DETAILS | {"renderer": renderer}, site=own)
    assert got.names == ["Via script" if renderer == "browser" else "Via"]
    assert not site.requests
