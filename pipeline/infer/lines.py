"""Records with too little markup to pass for cards: names, one to a line or to a heading."""

import re
from collections import Counter
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.infer import links
from pipeline.infer.cards import Cards
from pipeline.infer.examples import Example
from pipeline.infer.furniture import Zone
from pipeline.infer.sample import Sample, elements, is_within
from pipeline.infer.ways import share

_FEWEST_PINNED, _FEWEST = 3, 6  # on one page
_LONGEST = 70
_MOST_OF_PAGE = 0.7


def pinned(pages: Sequence[Sample], examples: Sequence[Example]) -> Cards | None:
    """The list in which an example stands, whatever its entries look like."""
    for page, example in ((p, e) for e in examples for p in pages if e.is_on(p)):
        holders = example.holders(elements(page.document.root))
        for holder in [node for node in holders if page.zones.of(node) < Zone.MENU][:3]:
            # A name that links to a page of its own is not all there is of its record.
            is_link = is_within(holder, {link.node.mem_id for link in links.links_on(page)})
            if not is_link and (found := _widest(page, holder)) is not None:
                return Cards.like(page, found, pages)
    return None


def bare(pages: Sequence[Sample]) -> Cards | None:
    """Short lines, if the pages have little else."""
    lines = [(page, node) for page in pages for node, _ in page.content if _is_line(node)]
    counts = Counter(page.path(node) for page, node in lines).most_common(1)
    if not counts or counts[0][1] < _FEWEST * len(pages):
        return None
    page, node = next(pair for pair in lines if pair[0].path(pair[1]) == counts[0][0])
    found = Cards.like(page, node, pages)
    are_lines = sum(_is_line(entry.root) for entry in found.entries) > 0.8 * len(found.entries)
    return found if are_lines and share(pages, found.parts) > _MOST_OF_PAGE else None


def _widest(page: Sample, holder: LexborNode) -> LexborNode | None:
    """The largest element around the holder that has none of its likes in it."""
    if holder.tag in ("a", "b", "strong", "span") and len(_twins(page, holder)) < _FEWEST_PINNED:
        holder = holder.parent or holder  # only this name is a link, or in bold
    twins = _twins(page, holder)
    if len(twins) < _FEWEST_PINNED:
        return None
    while holder.parent is not None:
        parents = [twin.parent for twin in twins if twin.parent is not None]
        if len({parent.mem_id for parent in parents}) < 0.9 * len(twins):
            break
        holder, twins = holder.parent, parents
    return holder


def _twins(page: Sample, node: LexborNode) -> list[LexborNode]:
    return [entry.root for entry in Cards.like(page, node, [page]).entries]


def _is_line(node: LexborNode) -> bool:
    shown = text.text(node) if node.tag in ("li", "p", "div", "dd") else ""
    return len(shown) <= _LONGEST and re.fullmatch(r"[^\W\d].*[^.!?:。]", shown) is not None
