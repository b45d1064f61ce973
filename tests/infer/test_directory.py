"""`init`, then a crawl, on the editions of the made-up directory."""

import random
import re
import string

import pytest

from tests.support.answers import faults

_CLASS_IN_SCRIPT = r"(?<=className = ')[\w-]+|(?<=add\('a', ')\w+|(?<=add\('(?:h1)', ')[\w-]+"
_CLASS_IN_SCRIPT += r"|(?<=add\('span', ')\w+|(?<=add\('div', ')\w+"


def scramble(site, seed=3):
    """Replaces every class name, in the HTML and in its scripts, with a random one."""
    answer, made = site["*"], []

    def name(match):
        letters = random.Random(f"{seed}{match[0]}").choices(string.ascii_lowercase, k=7)
        made.append("".join(letters))
        return made[-1]

    def scrambled(request):
        reply = answer(request)
        body = re.sub(r'(?<=class=")[^"]*', lambda m: re.sub(r"\S+", name, m[0]), reply.body)
        reply.body = re.sub(_CLASS_IN_SCRIPT, name, body)
        return reply

    site["*"] = scrambled
    return made


def check(inits, edition, size, *, is_scrambled):
    known = inits.site.serve_directory(size)
    made = scramble(inits.site) if is_scrambled else []
    config = inits(f"/{edition}/")
    assert len([path for path in inits.requests if not path.startswith("/assets/")]) <= 40
    assert not [name for name in made if name in config]
    inits.crawl()
    assert faults(known, inits.data) == []
    return config


@pytest.mark.parametrize("is_scrambled", [False, True])
def test_plain_html_needs_no_browser(inits, is_scrambled):
    assert "browser" not in check(inits, "static", 100, is_scrambled=is_scrambled)


@pytest.mark.usefixtures("chromium")
def test_only_the_level_that_scripts_build_gets_the_browser(inits):
    config = check(inits, "js", 16, is_scrambled=True)
    above, _, details = config.partition("name: details")
    assert "renderer" not in above
    assert "renderer: browser" in details


@pytest.mark.usefixtures("chromium")
def test_a_load_more_button_is_found(inits):
    assert "load_more" in check(inits, "more", 100, is_scrambled=True)


@pytest.mark.usefixtures("chromium")
def test_a_list_that_grows_on_scrolling_is_found(inits):
    inits.site.serve_directory(120)
    assert "infinite_scroll" in inits("/scroll/")
