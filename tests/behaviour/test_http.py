"""Servers that misbehave."""

import asyncio
import gzip
import socket
import ssl
import struct
import time
import zlib
from contextlib import closing
from email.utils import formatdate

import trustme

from tests.support.crawling import DETAILS, LIST, NAME
from tests.support.site import Reply, Site, links, redirect


def listed(site, pages):
    site.update(pages)
    site["/"] = links(*pages)


def typed(body, content_type):
    return Reply(body, headers={"Content-Type": content_type})


def gzipped(body):
    return Reply(body, headers={"Content-Encoding": "gzip"})


def test_bytes_become_the_text_that_a_browser_shows(crawl, site):
    raw = zlib.compressobj(wbits=-15)
    listed(site, {
        "/meta": typed("<meta charset=windows-1251><h1>Аптека</h1>".encode("cp1251"), "text/html"),
        "/bom": typed("\ufeff<h1>Café</h1>".encode(), "text/html; charset=iso-8859-1"),
        "/latin": typed(b"<h1>Jo\x92s</h1>", "text/html; charset=iso-8859-1"),
        "/label": typed("<h1>Señor</h1>".encode(), "text/html; charset=utf-9"),
        "/nul": "<h1>A\0B</h1>",
        "/members": gzipped(gzip.compress(b"<h1>Two ") + gzip.compress(b"members</h1>")),
        "/deflate": Reply(raw.compress(b"<h1>Raw</h1>") + raw.flush(), headers={"Content-Encoding": "deflate"}),
        "/header": Reply("<h1>Odd</h1>", headers={"X-Name": "caf\xe9", "Set-Cookie": "n=caf\xe9"}),
        "/unsized": b"HTTP/1.1 200 OK\r\n" + b"Set-Cookie: a=b\r\n" * 200 + b"\r\n<h1>Unsized</h1>",
        "/moved": redirect("/caf\xe9"),
    })  # fmt: skip
    site["/caf%E9"] = "<h1>Moved</h1>"
    got = crawl(site={"concurrency": 1})
    assert got.names == [
        "Аптека",
        "Café",
        "Jo’s",
        "Señor",
        "AB",
        "Two members",
        "Raw",
        "Odd",
        "Unsized",
        "Moved",
    ]
    assert got.status == 0


def test_odd_cookies_do_not_spoil_later_requests(embedded, site):
    site["/"] = Reply(
        links("/a"), headers={"Set-Cookie": "bad=a\x01b", "set-cookie": "n=caf\xc3\xa9"}
    )
    site["/a"] = "<h1>A</h1>"
    assert embedded().names == ["A"]
    assert site.requests[-1].headers["cookie"].encode("latin-1").decode() == "n=café"


def test_a_nul_that_reaches_a_field_is_dropped(crawl, site):
    site["/"] = Reply(r'{"name": "A\u0000B"}')
    fields = [{"name": "name", "selector": "name"}]
    assert crawl({"name": "api", "format": "json", "fields": fields}).names == ["AB"]


def test_a_wrong_encoding_is_named_and_can_be_overridden(embedded, site):
    listed(site, {"/a": typed(b"<h1>Caf\xe9</h1>", "text/html; charset=utf-8")})
    assert "site.encoding" in embedded().report["warnings"][0]
    assert embedded(site={"encoding": "windows-1252"}).names == ["Café"]


def test_https_needs_a_trusted_certificate(embedded, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with closing(Site(ssl=context)) as secure:
        listed(secure, {"/a": b"HTTP/1.1 200 OK\r\n\r\n<h1>A</h1>"})
        got = embedded(site={"base_url": secure.url})
        assert got.status == 1 and "certificate of 127.0.0.1 is not trusted" in got.because
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert embedded(site={"base_url": secure.url, "request_delay": 0.01}).names == ["A"]


def test_half_a_page_is_never_a_record(crawl, site):
    body = b"<h1>Whole</h1>" + bytes(range(32, 127)) * 50
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"

    async def reset(request):
        request.writer.write(head + b"\r\n<h1>Who")
        await asyncio.sleep(0.1 * (request.count - 1))
        own = request.writer.get_extra_info("socket")
        own.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        request.writer.transport.abort()

    cut = {
        "/reset": reset,
        "/gzip": gzipped(gzip.compress(body)[:-12]),
        "/chunked": head + b"Transfer-Encoding: chunked\r\n\r\ne\r\n<h1>Whole</h1>\r\n",
        "/length": head + b"Content-Length: 500\r\n\r\n<h1>Whole</h1>",
        "/garbage": b"this is not HTTP\r\n\r\n",
    }
    listed(
        site, cut | {"/recovers": lambda r: cut["/gzip"] if r.count == 1 else "<h1>Second try</h1>"}
    )
    got = crawl()
    assert got.names == ["Second try"]
    assert got.problems.keys() == cut.keys()
    assert all(site.hits[path] == 3 for path in cut.keys() - {"/reset"})
    assert got.status == 3


def test_endless_replies_are_ended(embedded, site):
    def stream(chunk, pause, head=b"HTTP/1.1 200 OK\r\n\r\n"):
        async def send(request):
            request.writer.write(head)
            while True:
                request.writer.write(chunk)
                await request.writer.drain()
                await asyncio.sleep(pause)

        return send

    listed(site, {
        "/drip": stream(b"x", 0.2),
        "/header-drip": stream(b"x", 0.2, b"HTTP/1.1 200 OK\r\nX: "),
        "/flood": stream(b"x" * 2**22, 0),
        "/bomb": gzipped(gzip.compress(bytes(2**24)) * 8),
        "/fine": "<h1>Fine</h1>",
    })  # fmt: skip
    got = embedded(timeouts={"read": 3, "connect": 1}, retry={"server_error": {"max_attempts": 1}})
    assert got.names == ["Fine"]
    assert "timeouts.read" in got.problems["/drip"]
    assert "timeouts.read" in got.problems["/header-drip"]
    assert "64 MiB" in got.problems["/flood"]
    assert "64 MiB" in got.problems["/bomb"]


def test_retry_after_holds_the_whole_host(crawl, site):
    def dated(_):
        skewed = time.time() - 3600  # the server's clock is an hour behind
        return {
            "Date": formatdate(skewed, usegmt=True),
            "Retry-After": formatdate(skewed + 1, usegmt=True),
        }

    def limited(headers):
        return lambda r: Reply("", 429, headers(r)) if r.count == 1 else f"<h1>{r.path}</h1>"

    pages = {
        "/a": limited(lambda _: {"Retry-After": 1}),
        "/b": "<h1>/b</h1>",
        "/c": limited(dated),
        "/d": "<h1>/d</h1>",
    }
    listed(site, pages)
    assert crawl(site={"concurrency": 1}).names == list(pages)
    for index, request in enumerate(site.requests):
        if request.path in ("/a", "/c") and request.count == 1:
            assert site.gaps()[index] >= 0.95


def test_a_very_long_retry_after_pauses_the_run(embedded, site):
    listed(site, {"/a": "<h1>A</h1>", "/b": Reply("", 429, {"Retry-After": 7200})})
    got = embedded(site={"concurrency": 1})
    assert (got.status, got.names) == (3, ["A"])
    assert "120 minutes" in got.because


def test_error_and_block_pages_are_problems_not_records(crawl, site):
    bad = {f"/{status}": Reply("<h1>Sorry</h1>", status) for status in (403, 404, 410, 500)} | {
        "/captcha": '<title>Just a moment...</title><h1>Verify you are human</h1><div class="g-recaptcha">',
        "/branded": "<h1>The directory</h1><p>To go on, please verify that you are human.</p>",
        "/soft": "<title>Directory</title><h1>Page not found</h1>",
        "/empty": "<p>Nothing here</p>",
        "/pdf": typed(b"%PDF-1.4", "application/pdf"),
        "/home": redirect("/"),
    }
    good = '<h1>Access Denied Locksmiths</h1><form><div class="g-recaptcha"></div></form>'
    listed(site, bad | {"/good": good})
    site["/"] += "<h1>The directory</h1>"
    got = crawl()
    assert got.names == ["Access Denied Locksmiths"]
    assert got.problems.keys() == bad.keys()
    assert "CAPTCHA" in got.problems["/captcha"]
    assert {row["parent_url"] for row in got.csv("problems")} == {f"{site.url}/"}
    assert got.status == 3


def test_a_streak_of_blocks_pauses_the_run_and_start_resumes_it(crawl, site):
    blocked = True

    def page(request):
        return (
            "<h1>Are you a robot?</h1>"
            if blocked and int(request.path[1:]) >= 5
            else f"<h1>{request.path}</h1>"
        )

    listed(site, {f"/{n}": page for n in range(600)})
    site.latency = 0.005
    got = crawl(site={"concurrency": 2})
    assert (got.status, len(got.names)) == (3, 5)
    assert "in a row" in got.because and "CAPTCHA" in got.because
    assert len(site.requests) < 300
    blocked, site.latency = False, 0
    got = crawl(site={"concurrency": 8})
    assert (got.status, len(got.names), site.hits["/0"]) == (0, 600, 1)


def test_redirects(crawl, site, other_site):
    def gate(request):
        return (
            "<h1>Behind a cookie</h1>"
            if "ok=1" in request.headers.get("cookie", "")
            else redirect("/gate", Set_Cookie="ok=1")
        )

    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site["/dir/target"] = "<h1>Refreshed</h1>"
    listed(site, {
        "/gate": gate,
        "/old": redirect("/new", 301),
        "/new": "<h1>One page</h1>",
        "/refresh": '<meta http-equiv="refresh" content="0; url=dir/target">',
        "/loop": redirect("/loop"),
        "/away": redirect(f"http://localhost:{other_site.host.split(':')[1]}/"),
        "/sneak": redirect("/private/1"),
    })  # fmt: skip
    got = crawl(dedup=False)
    assert got.names == ["Behind a cookie", "One page", "Refreshed"]
    assert got.column("source_url")[1] == f"{site.url}/new"
    assert "loop" in got.problems["/loop"]
    assert "off the site" in got.problems["/away"]
    assert "robots.txt" in got.problems["/sneak"]
    assert not other_site.requests and not site.hits["/private/1"]


def test_robots_txt_is_obeyed(crawl, site):
    site["/robots.txt"] = "\ufeffUser-agent: *\nDisallow: /*.php$\nCrawl-delay: 0.3\n"
    listed(site, {"/a": "<h1>A</h1>", "/b.php": "<h1>B</h1>", "/c": "<h1>C</h1>"})
    got = crawl()
    assert got.names == ["A", "C"]
    assert got.report["pages"]["details"]["skipped"] == 1
    assert [r.path for r in site.requests] == ["/robots.txt", "/", "/a", "/c"]
    assert site.kept_gaps(0.3)
    assert site.gaps()[0] > 0.29  # counted from the reply, so a busy machine cannot shorten it
    assert site.requests[1].headers["user-agent"].startswith("Tiercrawl/")
    assert crawl(site={"respect_robots": False}).names == ["A", "B", "C"]


def test_a_host_whose_robots_txt_fails_is_held(crawl, site):
    site["/robots.txt"] = Reply("", 503)
    listed(site, {"/a": "<h1>A</h1>"})
    got = crawl()
    assert got.status == 1
    assert "robots.txt could not be read (HTTP 503" in got.because
    assert set(site.hits) == {"/robots.txt"}
    del site["/robots.txt"]
    assert crawl.command("retry").names == ["A"]


def test_a_private_address_must_be_named(crawl, site, other_site):
    other_site["*"] = "<h1>Inside</h1>"
    site.update({"/": links("/a", f"{other_site.url}/direct", "/via"), "/a": "<h1>A</h1>"})
    site["/via"] = redirect(f"{other_site.url}/redirected")
    got = crawl()
    assert got.names == ["A"]
    assert "private address" in got.problems["/direct"]
    assert "private address" in got.problems["/via"]
    # A domain that is allowed, but without its port, and that resolves to loopback.
    site["/"] = links("/a", f"http://localhost:{other_site.host.split(':')[1]}/named")
    assert "private address" in crawl(site={"allowed_domains": ["localhost"]}).problems["/named"]
    assert not other_site.requests
    site["/"] = links("/a", f"{other_site.url}/direct")
    assert crawl(site={"allowed_domains": [other_site.host]}).names == ["A", "Inside"]


def test_the_delay_and_the_cap_hold_at_the_server(crawl, site):
    listed(site, {f"/{n}": f"<h1>{n}</h1>" for n in range(12)})
    site["/3"] = lambda request: None if request.count == 1 else "<h1>3</h1>"
    assert len(crawl(site={"request_delay": 0.2}).names) == 12
    assert site.kept_gaps(0.2)
    site.latency = 0.1
    crawl(site={"concurrency": 3})
    assert site.most_in_flight == 3


def test_a_slow_host_or_page_holds_up_no_other(embedded, site, other_site):
    async def last(request):
        while len(other_site.requests) < 62:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        return "<h1>Slow</h1>"

    listed(site, {"/slow": last})
    listed(other_site, {f"/{n}": f"<h1>{n}</h1>" for n in range(60)})
    got = embedded(
        LIST, DETAILS, site={"start_urls": [f"{site.url}/", f"{other_site.url}/"], "concurrency": 2}
    )
    assert len(got.names) == 61 and site.hits["/slow"] == 1


def test_the_pace_falls_under_429s_and_recovers(embedded, site):
    seen = []

    async def page(request):
        seen.append(site.in_flight)
        await asyncio.sleep(0.03)
        return (
            Reply("", 429, {"Retry-After": 0})
            if 16 < len(seen) <= 70 and site.in_flight > 2
            else f"<h1>{request.path}</h1>"
        )

    listed(site, {f"/{n}": page for n in range(400)})
    got = embedded(
        {"name": "list", "link_selector": "a"},
        {"name": "details", "fields": [NAME]},
        retry={"rate_limit": {"max_attempts": 30}},
    )
    assert len(got.names) == 400
    assert min(max(seen[at : at + 6]) for at in range(16, 120)) <= 4
    assert max(seen[-150:]) == max(seen) == 8
