"""Selectors for a level's links and cards, derived on some pages and checked on the others."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import chain, islice

from selectolax.lexbor import LexborNode

from pipeline.extract import anchors
from pipeline.extract.htmldoc import is_heading_row
from pipeline.infer import selectors
from pipeline.infer.cards import Cards
from pipeline.infer.links import Link
from pipeline.infer.plan import Setting
from pipeline.infer.sample import Sample, elements, key_of, remembered, spread
from pipeline.infer.selectors import Candidate
from pipeline.infer.ways import Way
from pipeline.phrases import count

Wanted = Mapping[Sample, set[Hashable]]
Finder = Callable[[Sample, str], set[Hashable]]
_HREF_START = re.compile(r"^(?:[A-Za-z_-]{2,}/|[\w.-]+\?\w+=)")
_OUTWARD = 'a[href^="http"]'
_MOST_PARTS, _LONG_LIST = 3, 30
# A stray link costs a request or a bad row; a missed one costs all that lies behind it.
_STRAY, _STRAY_IN_EXACT = 0.6, 20


@remembered
def links_found(page: Sample, selector: str) -> list[Link]:
    """The links that a crawl would follow."""
    found = []
    for anchor in anchors.find(page.document, selector):
        target = anchors.target(page.document, anchor)
        if target and anchor.node is not None and (key := key_of(target.url)) != page.key:
            found.append(Link(page, anchor.node, target.url, key, anchor.text))
    return found


def items_found(page: Sample, selector: str) -> list[LexborNode]:
    return [node for node in page.document.select(selector) if not is_heading_row(node)]


def for_links(way: Way, pages: Sequence[Sample]) -> Setting:
    """`pages` are all of the level's, also those that have no such link."""
    wanted: dict[Sample, set[Hashable]] = {page: set() for page in pages if not way.on(page)}
    wanted |= {page: {link.key for link in way.on(page)} for page in way.pages}

    is_few = len({link.form for link in way.links}) <= _MOST_PARTS and len(way.keys) > _LONG_LIST

    def find(page: Sample, selector: str) -> set[Hashable]:
        # A page with other markup may have links of the same kind, and those do no harm.
        found = links_found(page, selector)
        return {link.key for link in found if wanted[page] or not way.could_hold(link)}

    def options(pages: Sequence[Sample], missing: set[Hashable]) -> Iterator[Candidate]:
        own = [link for link in way.links if link.page in pages and link.key in missing]
        common = _by_href([link.node for link in way.links])
        for link in spread(own)[:3]:
            # Links into a few folders take a selector each.
            apart = [Candidate(c.cost + 3, c.selector) for c in _by_href([link.node])]
            extra = (common or apart * is_few) + _by_script(way.links[0].node)
            bare = [*extra, Candidate(2.5, link.node.tag or "a")]
            wrapping = [found for step in bare for found in _by_child(step, link.node)]
            yield from selectors.candidates(link.page, link.node, extra=extra + wrapping)

    return _checked(wanted, options, find, "link")


def for_cards(cards: Cards, bare: Sequence[Sample] = ()) -> Setting:
    """`bare` are pages on which it should find nothing."""
    wanted: dict[Sample, set[Hashable]] = {page: set() for page in bare}
    items = [(entry.page, entry.root) for entry in cards.entries]
    for page, node in items:
        wanted.setdefault(page, set()).add(node.mem_id)

    def options(pages: Sequence[Sample], missing: set[Hashable]) -> Iterator[Candidate]:
        own = [pair for pair in items if pair[0] in pages and pair[1].mem_id in missing]
        for page, node in spread(own)[:3]:
            extra = _by_child(Candidate(2.5, node.tag or "*"), node)
            kinds = page.naming.meaningful(node)[:3]  # a card may be a link, or only look like one
            extra += [Candidate(2.4, f".{kind}") for kind in kinds]
            inner = (selectors.steps(page, own)[1:2] for own in islice(elements(node), 1, 8))
            extra += [
                Candidate(5, f"{node.tag}.{kind}:has({step.selector})")
                for step in chain(*inner)
                for kind in kinds[:1]
            ]
            if node.css_first(_OUTWARD) is not None:
                extra.append(Candidate(3.5, f"{node.tag}:has({_OUTWARD})"))
            yield from selectors.candidates(page, node, extra=extra)

    return _checked(wanted, options, lambda p, s: {n.mem_id for n in items_found(p, s)}, "item")


def _checked(
    wanted: Wanted,
    options: Callable[[Sequence[Sample], set[Hashable]], Iterator[Candidate]],
    find: Finder,
    noun: str,
) -> Setting:
    pages = list(wanted)
    used = pages[:-1] if any(wanted[page] for page in pages[:-1]) else pages
    selector = _covering({page: wanted[page] for page in used}, options, find)
    has_held = all(find(page, selector) == wanted[page] for page in pages[len(used) :])
    if not has_held:
        selector = _covering(wanted, options, find)
    found = {page: find(page, selector) for page in pages}
    note = f"{count(sum(map(len, found.values())), noun)} on {count(len(pages), 'page')}"
    note += ", one of them held back as a check" if has_held and used != pages else ""
    missed = sum(len(wanted[page] - found[page]) for page in pages)
    strays = sum(len(found[page] - wanted[page]) for page in pages)
    doubts = [
        f"it misses {missed} that look like the rest" if missed else "",
        f"it also matches {strays} that look different" if strays else "",
        "it depends on an element's position" if ":nth-" in selector else "",
    ]
    return Setting(selector, note, "; ".join(filter(None, doubts)))


def _covering(
    wanted: Wanted,
    options: Callable[[Sequence[Sample], set[Hashable]], Iterator[Candidate]],
    find: Finder,
) -> str:
    """Several exact selectors are better than one that also matches other things."""
    selector = _joined(wanted, options, find, _STRAY)
    if any(find(page, selector) - own for page, own in wanted.items()):
        exact = _joined(wanted, options, find, _STRAY_IN_EXACT)
        if ":nth-" not in exact and all(find(page, exact) == own for page, own in wanted.items()):
            return exact
    return selector


def _joined(
    wanted: Wanted,
    options: Callable[[Sequence[Sample], set[Hashable]], Iterator[Candidate]],
    find: Finder,
    stray: float,
) -> str:
    missing = {page: set(own) for page, own in wanted.items()}

    def faults(selector: str) -> float:
        found = {page: find(page, selector) for page in wanted}
        wrong = sum(len(missing[p] - found[p]) + stray * len(found[p] - wanted[p]) for p in wanted)
        # A position that fits the samples better by a hair will fit other pages worse.
        return wrong + (0.5 + 0.05 * sum(map(len, wanted.values()))) * (":nth-" in selector)

    parts: list[str] = []
    while len(parts) < _MOST_PARTS and (left := sum(map(len, missing.values()))):
        best, wrong = selectors.best(options(list(wanted), set().union(*missing.values())), faults)
        if parts and wrong >= left:
            break
        parts.append(best.selector)
        for page in wanted:
            missing[page] -= find(page, best.selector)
    return ", ".join(parts)


def _by_child(step: Candidate, node: LexborNode) -> list[Candidate]:
    tags = [
        child.tag for child in node.iter() if child.is_element_node and str(child.tag).isalnum()
    ]
    return [Candidate(step.cost + 0.6, f"{step.selector}:has(> {tag})") for tag in tags[:2]]


def _by_script(node: LexborNode) -> list[Candidate]:
    held = [name for name in ("onclick", "data-href") if name in node.attributes]
    return [Candidate(2.5, f"{node.tag}[{name}]") for name in held]


def _by_href(nodes: Sequence[LexborNode]) -> list[Candidate]:
    """By the first folder or the script that all of the links name."""
    hrefs = [
        re.sub(r"^(?:https?:)?//[^/]+", "", node.attributes.get("href") or "") for node in nodes
    ]
    starts = {"".join(_HREF_START.findall(href.lstrip("./"))) for href in hrefs}
    if len(starts) != 1 or not (part := starts.pop()):
        return []
    slash = "/" * all(href.startswith(("/", "./", "../")) for href in hrefs)
    return [Candidate(2.5, f"{nodes[0].tag}[href*={selectors.quoted(slash + part)}]")]
