"""The names of regions and categories: where links show them, and which links name places."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pipeline.config.levels import LinkText
from pipeline.extract import text
from pipeline.infer import facts, links, places, titles, vocabulary
from pipeline.infer.entries import Entry, pages_as_entries
from pipeline.infer.furniture import Zone
from pipeline.infer.levels import Level, listing_of
from pipeline.infer.links import Link
from pipeline.infer.plan import Setting
from pipeline.infer.proposals import Proposal, Spec, pointing_at
from pipeline.infer.sample import HEADINGS, Sample, overlap, plain, spread
from pipeline.infer.sitemap import slug
from pipeline.infer.ways import Way

_JUDGED, _LONGEST = 40, 60
# This is written into configs. It leaves out a leading picture, and a count or an arrow at the end.
_BARE = r"^[^\w.#(]*(.+?)\s*(?:[(\[]\s*\d[^)\]]*[)\]])?[\s→›»>]*$"


def name_groups(levels: Sequence[Level], addresses: list[str], categories: list[str]) -> None:
    """`addresses` and `categories` are what the sample records themselves show."""
    count, are_places, named = max(0, listing_of(levels)), {}, {}
    steps = [(level, level.links(), below) for level, below in pairwise(levels[: count + 1])]
    if branches := levels[count].branches():
        steps.append((levels[count], branches, levels[count]))
    for level, found, below in steps:
        names = named[level] = _name(level, found, below)
        if count and level is below:
            break  # its branches are the same grouping as the links that lead to it
        if _are_signposts(found, names, below):
            _tell(level, "none")
        else:
            are_places[level] = places.are_named(found, names, addresses)
    if len(are_places) == 1:
        [(level, is_place)] = are_places.items()
        shown = map(plain, filter(None, named[level]))
        if count == 1 and (is_place or set(map(plain, categories)).isdisjoint(shown)):
            level.is_of_places = is_place  # the level's name then says which column it fills
        else:
            _tell(level, "region" if is_place else "category")
    elif len(set(order := [*are_places.values()])) == 2 and order[:2] != [True, False]:
        for column, is_place in (("region", True), ("category", False)):
            _tell([*are_places][order.index(is_place)], column)
        for level, is_place in are_places.items():
            level.is_of_places = is_place


def _tell(level: Level, column: str) -> None:
    said = "no region or category" if column == "none" else f"the {column}"
    own = level.settings.get("link_text", Setting({}, f"These links name {said}"))
    level.settings["link_text"] = replace(own, value=own.value | {"column": column})


def _are_signposts(found: Sequence[Link], names: Sequence[str], below: Level) -> bool:
    """Whether they are an alphabet, or all say no more than "Browse" or "Cities"."""
    if "context_selector" in below.settings:
        return False
    if Way(list(found), Zone.CONTENT).is_alphabet:
        return True
    listings = {page.key for page in below.pages if below.listed(page)}
    used = [name for link, name in zip(found, names, strict=True) if link.key in listings]
    is_vague = (
        vocabulary.SIGNPOST.fullmatch(plain(name)) or vocabulary.PLACES.fullmatch(name)
        for name in used
    )
    return bool(used) and all(is_vague) and not below.branches()


def _name(level: Level, found: Sequence[Link], below: Level) -> list[str]:
    """Has the crawl read the links' names alone. Returns the names."""
    if not found:
        return []
    judged = spread(found)[:_JUDGED]
    pages = {page.key: page for page in below.pages}
    judged += [link for link in found if link.key in pages and link not in judged]
    reading = _reading(judged, pages)
    names = [_read(reading, link) for link in found]
    if reading:
        changed = next((n, k.text) for n, k in zip(names, found, strict=True) if n != k.text)
        note = "A link says {1!r}, and the name is {0!r}".format(
            *(own[:_LONGEST] for own in changed)
        )
        level.settings["link_text"] = Setting(reading, note)
    if heading := _heading(found, names, below.pages):
        below.settings["context_selector"] = heading
    return names


def _read(reading: Spec, link: Link) -> str:
    return link.page.reader.link_name(LinkText(**reading), link.node, link.text)


def _reading(found: Sequence[Link], pages: dict[str, Sample]) -> Spec:
    """Empty if the first block of each link's text is its name."""
    entries, reading = [Entry(link.page, link.node) for link in found], {}
    slots: dict[str, dict[Link, LexborNode]] = defaultdict(dict)
    for link, entry in zip(found, entries, strict=True):
        for node, own in entry.parts:
            if re.search(r"[^\W\d]", own):
                slots[entry.place(node)].setdefault(link, node)
    best = max(slots.values(), key=lambda slot: _fitness(slot, pages), default={})
    if sum(text.own_text(node) != link.text for link, node in best.items()) > len(best) / 4:
        has_more = any(text.own_text(node) != text.text(node) for node in best.values())
        part = pointing_at("name", entries, [best.get(k) for k in found], own_text=has_more)
        reading = {"selector": part.spec["selector"]} if part and _tells_apart(part, found) else {}
    names = [_read(reading, link) for link in found]
    bare = [_read(reading | {"regex": _BARE}, link) for link in found]
    is_dressed = [one != two and two in one for one, two in zip(names, bare, strict=True)]
    reading |= {"regex": _BARE} if sum(is_dressed) > len(found) / 5 else {}
    return reading if any(_read(reading, link) != link.text for link in found) else {}


def _tells_apart(names: Proposal, found: Sequence[Link]) -> bool:
    served = [link for link, name in zip(found, names.values, strict=True) if name]
    return names.variety >= 0.8 * min(len({k.key for k in served}), len({k.text for k in served}))


def _fitness(slot: dict[Link, LexborNode], pages: dict[str, Sample]) -> float:
    """How much speaks for these parts of the links being their names."""
    total = 0.0
    for link, node in slot.items():
        own, page = text.own_text(node), pages.get(link.key)
        spelt = slug(unquote(links.last_part(link.key))).split("-")
        total += 1 + overlap(set(slug(own).split("-")), set(spelt)) * (len(own) > 3)
        total += node.tag in (*HEADINGS, "b", "strong") or facts.is_named("name", node)
        total += page is not None and plain(own) in plain(f"{page.heading} {page.title}")
        total -= own[0].isdigit() + (len(own) > _LONGEST) + 0.5 * (len(own) < 3)
    variety = len({text.own_text(node) for node in slot.values()}) / len({k.key for k in slot})
    return total * min(1, variety)


def _heading(
    found: Sequence[Link], names: Sequence[str], pages: Sequence[Sample]
) -> Setting | None:
    """For the pages' own names, if links say "See all" in place of them or beside them."""
    said: dict[str, set[str]] = defaultdict(set)
    keys: dict[str, set[str]] = defaultdict(set)
    for link, name in zip(found, names, strict=True):
        said[link.key].add(name)
        keys[name].add(link.key)
    vague = {name for name, own in keys.items() if len(own) > max(2, len(said) / 3)}
    is_wanted = [own <= {""} or bool(own & vague - {""}) for own in said.values()]
    own = [page for page in pages if page.key in said]
    if sum(is_wanted) <= len(said) / 3 or len(own) < 2:
        return None
    title = titles.name_of(pages_as_entries(own))
    if title is None or title.variety < len(own) or "selector" not in title.spec:
        return None
    spec = {key: value for key, value in title.spec.items() if key != "name"}
    return Setting(
        spec, f"The links do not name these pages, and this does: {title.values[0][:_LONGEST]}"
    )
