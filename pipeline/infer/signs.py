"""Signs of what a group of links is: the way down, a detour, or a mere mention."""

from __future__ import annotations

from pipeline.extract.htmldoc import ancestors
from pipeline.infer import links, pagers, subjects
from pipeline.infer.entries import Cards
from pipeline.infer.furniture import Zone
from pipeline.infer.links import Way
from pipeline.infer.routes import SURE, Route, Step
from pipeline.infer.sample import Sample, is_within, overlap

LONG_LIST = 20  # entries
_SAME_TEMPLATE = 0.7


def is_main_list(pages: list[Sample], way: Way) -> bool:
    """A thin page may be little more than the link or two that it has."""
    return share(pages, way) > 0.5 and (
        way.most > 2 or Cards.of(way).has_facts or is_bare_list(pages, way)
    )


def lists_things(step: Step) -> bool:
    """Categories seldom run over several pages, and seldom come by the dozen with pictures."""
    assert step.way is not None
    pictures = sum(card.css_first("img") is not None for _, card in step.way.cards)
    is_gallery = step.way.most >= LONG_LIST and pictures > len(step.way.cards) / 2
    return is_gallery or pages_of(step.way, step.pages) > 1


def is_detour(pages: list[Sample], way: Way, below: list[Sample], parent: Step) -> bool:
    """Whether the links lead to the pages' own siblings, or back up to lists of them."""
    if way.is_beside and any(
        overlap(page.outline, other.outline) > _SAME_TEMPLATE for page in pages for other in below
    ):
        return True
    assert parent.way is not None
    main = next((w for w in links.ways(below) if w.zone == Zone.CONTENT), None)
    if main is None or way.is_beneath or subjects.are_records(below, []):
        return False
    is_back = not way.is_beside and main.links[0].form == pages[0].form(pages[0].key)
    return share(below, main) > 0.3 and (is_back or bool(main.keys & parent.way.keys))


def is_aspect(route: Route, main: Route) -> bool:
    """Whether it ends at pages that the main list's cards only mention, such as their authors."""
    way, cards = route.steps[0].way, main.steps[0].way
    if (
        way is None
        or cards is None
        or route.listing is not route.steps[0]
        or way.form == cards.form
    ):
        return False
    ids = {card.mem_id for _, card in cards.cards}
    is_inside = sum(is_within(link.node, ids) for link in way.links) > 0.8 * len(way.links)
    is_surer = route.quality > main.quality and not way.is_shared
    return is_inside and route.examples <= main.examples and not is_surer


def was_mentioned(way: Way, parent: Step, quality: float) -> bool:
    """Whether a long list already had these links, so that they are about its entries."""
    assert parent.way is not None
    if parent.way.most < LONG_LIST or way.is_beneath:
        return False
    known = [other for other in links.ways(parent.pages) if way.keys <= other.keys]
    return any(quality < SURE or other.is_shared for other in known)


def is_bare_list(pages: list[Sample], way: Way) -> bool:
    """Whether the pages have little but these links, however few."""
    shown = links.share(pages, [(link.page, link.node) for link in way.links])
    return len(pages) > 1 and len(way.pages) == len(pages) and shown > 0.7


def is_attribute(way: Way, cards: Cards) -> bool:
    """Whether several cards of a page link to one place, such as their author or their town."""
    roots = {entry.root.mem_id for entry in cards.entries}
    held = {
        (node.mem_id, link.page, link.key)
        for link in way.links
        for node in ancestors(link.node)
        if node.mem_id in roots
    }
    is_each = len({card for card, *_ in held}) > 0.7 * len(roots)
    return is_each and not way.is_titled and len({own[1:] for own in held}) < 0.85 * len(held)


def leads_on(cards: Cards, route: Route) -> bool:
    """Whether the cards are only what the route's links look like."""
    way = route.steps[0].way
    if way is None or len(way.cards) <= 0.7 * len(cards.entries):
        return False
    roots = {node.mem_id for _, node in cards.parts}
    return len({k.key for k in way.links if is_within(k.node, roots)}) > 0.7 * len(
        cards.entries
    ) or (
        links.share(way.pages, cards.parts + [(k.page, card) for k, card in way.cards])
        < share(way.pages, way) + links.share(way.pages, cards.parts) / 2
    )


def share(pages: list[Sample], way: Way) -> float:
    return links.share(pages, [(link.page, card) for link, card in way.cards])


def pages_of(way: Way, pages: list[Sample]) -> float:
    """A pager belongs to the page's main list, not to the tags or the menu beside it."""
    length = chain_length(pages)
    others = [other for other in links.ways(pages)[:3] if other.most > 2] if length > 1 else []
    main = max(others, key=lambda other: share(pages, other), default=way)
    cards = {card.mem_id for _, card in main.cards}
    is_main = way.keys & main.keys or any(card.mem_id in cards for _, card in way.cards[:5])
    return length if is_main else 1


def chain_length(pages: list[Sample]) -> float:
    return sum(pagers.length(page.document) for page in pages) / len(pages)
