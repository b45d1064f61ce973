"""Fields from an entry's links and pictures: profiles, other sites, and the breadcrumb."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pipeline import urls
from pipeline.extract import text
from pipeline.infer import facts, labels
from pipeline.infer.entries import Entry
from pipeline.infer.furniture import Zone, is_incidental
from pipeline.infer.proposals import Proposal, first_match, pointing_at, pointing_at_all, values_of
from pipeline.infer.sample import repeated

_NETWORK = re.compile(
    r"(?:^|\.)(facebook|instagram|twitter|x|linkedin|youtube|tiktok|github)\.com$"
    r"|(?:^|\.)(bsky|threads|wikipedia)\.\w+$"
)
_SHARES = re.compile(r"(?i)/(?:share\w*|intent|dialog|search)\b|[?&]\w+=https?:")
_SOURCES = ("data-src", "data-lazy-src", "src")  # a lazy picture's `src` is a placeholder
_TRAIL = (
    ":not(html, body):is([class*=crumb], [id*=crumb], [aria-label*=readcrumb]):has(a):not(:has(h1))"
)
_STEPS = re.compile(r"(?:[^>›»→]{2,}[>›»→]{1,2}){2}")
_MOST_LINKS = 8


def fields(entries: Sequence[Entry], known: Sequence[Proposal]) -> Iterator[Proposal]:
    websites = values_of("website", known, entries)
    kinds: dict[str, list[list[LexborNode]]] = defaultdict(lambda: [[] for _ in entries])
    for index, entry in enumerate(entries):
        for node in _within(entry, "a"):
            if not is_incidental(node) and (name := _column(entry, node)):
                kinds[name][index].append(node)
    usual = [
        (name, own)
        for name, own in kinds.items()
        if sum(map(bool, own)) >= max(2, name.endswith("_url") * len(entries) / 3)
    ]
    for name, found in usual[:_MOST_LINKS]:
        own = _reading(name, entries, found, "href")
        if own and not own.repeats(Proposal({}, websites)):
            yield own
    if picture := _picture(entries):
        yield picture


def _column(entry: Entry, link: LexborNode) -> str | None:
    """By the network that it leads to, or else by its words."""
    url = facts.outward_url(entry.page, link)
    if url is None or _SHARES.search(unquote(url)):
        return None
    if network := _NETWORK.search(urls.hostname(url)):
        return {"x": "twitter", "bsky": "bluesky"}.get(name := network[1] or network[2], name)
    if facts.is_profile(url):
        return None
    shown = text.text(link)
    is_title = entry.scope is not None and shown in entry.title
    is_worded = labels.is_wording(shown) and not is_title
    return labels.column_name(f"{shown} url") if is_worded else "external_url"


def _picture(entries: Sequence[Entry]) -> Proposal | None:
    if entries[0].scope is None:
        spec = {"name": "image", "selector": 'meta[property="og:image"]', "attribute": "content"}
        declared = Proposal.tried(spec | {"type": "url"}, entries)
        if declared.variety > max(1, len(entries) / 2):
            return declared
    for source in _SOURCES:
        found = [
            [node for node in _within(entry, "img") if _is_file(node.attributes.get(source))]
            for entry in entries
        ]
        own = _reading("image", entries, found, source) if any(found) else None
        if own and own.variety > len(entries) / 2:
            return Proposal(own.spec | {"type": "url"} if source != "src" else own.spec, own.values)
    return None


def trail(entries: Sequence[Entry]) -> Proposal | None:
    """A page's breadcrumb says where it belongs, however the crawl came to it."""
    found = [[link for link in _steps(entry) if text.text(link)] for entry in entries]
    shown = {
        tuple(text.text(link) for link in own if text.text(link) != entry.page.heading)
        for entry, own in zip(entries, found, strict=True)
    }
    is_telling = all(found) and len(shown) > 1 and max(map(len, found)) <= _MOST_LINKS
    return pointing_at_all("breadcrumb", entries, found) if is_telling else None


def _steps(entry: Entry) -> list[LexborNode]:
    """Of a breadcrumb that is named so, or else of a line with arrows between its links."""
    if (box := entry.root.css_first(_TRAIL)) is not None:
        return box.css("a")
    holders = (link.parent for link in entry.root.css("a ~ a:nth-of-type(2)") if link.parent)
    lines = (own for own in holders if len(shown := text.text(own)) < 300 and _STEPS.match(shown))
    return next((own.css("a") for own in lines), [])


def _is_file(source: str | None) -> bool:
    return source is not None and not source.startswith("data:")


def _within(entry: Entry, tag: str) -> Iterator[LexborNode]:
    for node, _ in entry.parts:
        if node.tag == tag and (entry.scope is not None or entry.page.zones.of(node) <= Zone.ASIDE):
            yield node


def _reading(
    name: str, entries: Sequence[Entry], found: list[list[LexborNode]], attribute: str
) -> Proposal | None:
    """Of each entry's first that is not the site's own. None unless it reads just those."""
    shared = repeated([[node.attributes[attribute] or "" for node in own] for own in found])
    targets = [
        next((n for n in own if n.attributes[attribute] not in shared), None) for own in found
    ]
    own = pointing_at(name, entries, targets, attribute=attribute)
    if own is None or ":nth-" in (selector := own.spec["selector"]):
        return None
    for entry, target in zip(entries, targets, strict=True):
        first = first_match(entry, selector.split(", "))
        if (first and first.attributes.get(attribute)) != (target and target.attributes[attribute]):
            return None
    return own
