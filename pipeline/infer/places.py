"""Whether a group of links names places, or kinds of thing."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice

from babel import Locale, UnknownLocaleError

from pipeline.extract.htmldoc import ancestors
from pipeline.infer import links, vocabulary
from pipeline.infer.furniture import names, words
from pipeline.infer.links import Link
from pipeline.infer.sample import plain


def are_named(found: Sequence[Link], shown: Sequence[str], addresses: Sequence[str]) -> bool:
    """`shown` are the links' names, and `addresses` those of some records."""
    if not found:
        return False
    own = {plain(re.split(r"[,(]", name)[0]) for name in shown} - {""}
    known = own & _countries(found[0].page.language[:2]) | set(
        filter(vocabulary.STATES.fullmatch, own)
    )
    spaced = [f" {plain(address)} " for address in addresses if address]
    addressed = [a for a in spaced if any(_is_in(name, a) for name in own)]
    return (
        len(known) > len(own) / 2
        or len(addressed) > max(1, 0.4 * len(spaced))
        or sum(map(_is_called_so, found)) > len(found) / 2
    )


def _is_in(name: str, address: str) -> bool:
    return f" {name} " in address if name.isascii() else len(name) > 1 and name in address


def _is_called_so(link: Link) -> bool:
    """By its folder, its parameter or its class names."""
    called = " ".join(names(node) for node in (link.node, *islice(ancestors(link.node), 2)))
    folder = links.folder(link.key.removeprefix(link.page.root)).split("/")[-2:-1]
    parameters = re.findall(r"[?&](\w+)=", link.key)
    is_spelt = any(map(vocabulary.PLACES.fullmatch, words(" ".join(folder + parameters[-1:]))))
    return is_spelt or any(map(vocabulary.PLACES.fullmatch, set(words(called)) - {"area"}))


@cache
def _countries(language: str) -> frozenset[str]:
    try:
        return frozenset(map(plain, Locale.parse(language or "en").territories.values()))
    except ValueError, UnknownLocaleError:
        return frozenset()
