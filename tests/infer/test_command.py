"""What `init` writes, says and requests."""

import pytest

from pipeline.errors import TiercrawlError
from tests.infer.layouts import furnish, listed, page, serve_details
from tests.support.site import Reply, redirect


@pytest.fixture
def pairs(site):
    made = serve_details(site)
    site["/"] = page("Everyone", listed(made))
    return made


@pytest.mark.usefixtures("pairs")
def test_it_ends_with_the_preview_table_and_asks_for_no_page_twice(site, inits, capsys):
    config = inits(site.host)
    shown = capsys.readouterr().out
    assert "Level 1: details (9 pages read)" in shown
    assert "9 of 9" in shown
    assert "held back as a check" in config
    assert "no contacts" not in config
    assert set(site.hits.values()) == {1}


@pytest.mark.usefixtures("pairs")
def test_a_file_is_overwritten_only_when_asked(site, inits):
    inits.file.write_text("mine")
    with pytest.raises(TiercrawlError, match="--force"):
        inits()
    assert (inits.file.read_text(), site.requests) == ("mine", [])
    assert "levels:" in inits(force=True)


def test_a_site_with_no_directory_gets_no_file(site, inits):
    furnish(site)
    perks = "".join(f"<div><h3>Perk {n}</h3><p>Why we are good, part {n}.</p></div>" for n in "abc")
    site["/"] = page("Welcome", f"<p>We bake bread.</p><div>{perks}</div>")
    with pytest.raises(TiercrawlError, match="Found no directory"):
        inits()
    assert not inits.file.exists()


@pytest.mark.parametrize(("url", "says"), [("/gone", "404"), ("ftp://x", "not a web address")])
def test_a_start_page_that_cannot_be_read_is_an_error(inits, url, says):
    with pytest.raises(TiercrawlError, match=says):
        inits(url)


@pytest.mark.usefixtures("pairs")
def test_robots_txt_is_obeyed(site, inits):
    site["/robots.txt"] = "User-agent: *\nDisallow: /company/3\nCrawl-delay: 0.05"
    inits()
    assert not [path for path in inits.requests if path.startswith("/company/3")]
    assert site.kept_gaps(0.05, last=8)
    site["/robots.txt"] = "User-agent: *\nDisallow: /"
    with pytest.raises(TiercrawlError, match="forbids"):
        inits(force=True)


@pytest.mark.usefixtures("pairs")
def test_the_delay_is_kept_and_written(site, inits):
    assert "request_delay: {min: 0.05, max: 0.06}" in inits(delay_min=0.05, delay_max=0.06)
    assert site.kept_gaps(0.05)


def test_a_private_address_that_was_not_named_is_never_requested(site, other_site, inits, pairs):
    site[pairs[0][0]] = redirect(f"{other_site.url}/secret")
    assert "label: Phone" in inits()
    assert site.hits[pairs[0][0]] == 1
    assert not other_site.requests


@pytest.mark.usefixtures("pairs")
def test_a_redirect_and_a_passing_fault_are_got_over(site, inits):
    site["/old"] = lambda request: (
        Reply("", 429, {"Retry-After": 0}) if request.count == 1 else redirect("/")
    )
    assert f"base_url: '{site.url}/'" in inits("/old")


def test_an_endless_site_ends_at_the_budget(site, inits):
    site["*"] = lambda r: page(
        f"At {r.path}", listed([(f"{r.path}{n}/", f"Part {n}") for n in range(9)])
    )
    site["/robots.txt"] = ""
    inits()
    assert len(site.requests) <= 40
