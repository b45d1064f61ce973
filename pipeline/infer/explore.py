"""Follows a few links from the start page until they reach records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pipeline.extract import text
from pipeline.infer import links, pagers, subjects
from pipeline.infer.doors import doors, is_home
from pipeline.infer.entries import Cards, Entry, cards_on
from pipeline.infer.examples import Example
from pipeline.infer.furniture import Zone
from pipeline.infer.links import Link, Way
from pipeline.infer.routes import ARTICLES, PLAIN, SURE, Route, Step, better
from pipeline.infer.sample import Sample, Source, key_of, overlap, repeated, spread

_PROBES = 2  # pages of a level: the fewest that show what varies
_RESERVE = 13  # requests kept for the route that wins
_DEEPEST = 5
_LONG_LIST = 20  # entries; a page that serves this many is not waiting for a script
_SAME_TEMPLATE = 0.7


class Explorer:
    def __init__(self, source: Source, examples: Sequence[Example]) -> None:
        self._source = source
        self._examples = examples
        self._served_whole: set[str] = set()  # the forms of URL to which the browser added nothing

    def explore(self, start: Sample) -> Route | None:
        # A home page has news and much else, so a link that says "Directory" is tried first.
        named = doors(start, None)[:1] if is_home(start) else []
        behind = self._through(named[0]) if named else None
        route = self._with_browser([start], [])
        is_settled = route is not None and route.is_paged and route.quality == SURE
        for door in [] if is_settled else doors(start, route.steps[0].way if route else None):
            is_inside = key_of(door).startswith(f"{links.folder(start.key)}/")
            if door not in named and (is_inside or not route) and self._source.left > _RESERVE:
                behind = better(behind, self._through(door))
        return better(route, behind)

    def _through(self, door: str) -> Route | None:
        page = self._source.get(door)
        return self._with_browser([page], []) if page else None

    def follow(self, found: Sequence[Link], count: int, *, rendered: bool = False) -> list[Sample]:
        """Up to `count` of the links' pages; those that an example points to come first."""
        distinct = spread(list({link.key: link for link in reversed(found)}.values())[::-1])
        pages: dict[str, Sample] = {}
        for link in sorted(distinct, key=lambda link: -self._pull(link))[: count + 2]:
            if len(pages) < count and (page := self._source.get(link.url, rendered=rendered)):
                page.via = page.via or link.text
                pages[page.key] = page
        return list(pages.values())

    def _pull(self, link: Link) -> int:
        return sum(
            example.equals(link.text) + example.is_in(link.text) for example in self._examples
        )

    def _from(self, pages: list[Sample], above: list[Step]) -> Route | None:
        ways = self._ways(pages, above)
        cards = next(iter(cards_on(pages)), None)
        lists = [way for way in ways[:2] if way.most > 1 or way.is_titled]
        listed = [(link.page, card) for way in lists for link, card in way.cards]
        listed += cards.parts if cards and cards.has_facts else []
        is_named = bool(above) and self._is_headed_by_example(pages)
        is_record = is_named or (bool(above) and subjects.are_records(pages, listed))
        if is_record:  # only a page that is nearly all list can overturn that
            ways = [
                w for w in ways[:1] if not w.is_beside and w.most > 3 and _share(pages, w) > 0.7
            ]
        elif above and subjects.are_articles(pages):  # one of them may happen to hold a list
            ways = [w for w in ways if len(w.pages) == len(pages) and _share(pages, w) > 0.3]
            cards = cards if cards and len({p for p, _ in cards.parts}) == len(pages) else None
        best = None
        for tried, way in enumerate([] if is_named else ways[:3]):
            if self._source.left <= (_RESERVE if tried else _PROBES):
                break
            if best is None or self._may_beat(way, best):
                best = better(best, self._down(pages, way, above))
        if cards and not is_named and not (best and _leads_on(cards, best)):
            best = better(best, self._at_cards(pages, cards, above, is_record=is_record))
        if is_record and (best is None or best.quality < SURE):
            best = Route([Step(pages)], 1, SURE)
        return best or (_at_plain_pages(pages) if above else None)

    def _ways(self, pages: list[Sample], above: list[Step]) -> list[Way]:
        known = {key for step in above if step.way for key in step.way.keys}
        known |= {page.key for step in above for page in step.pages}
        found = [
            way
            for way in links.ways(pages)
            if len(way.keys - known) > len(way.keys) / 2
            and (way.most > 1 or (above and (way.is_beneath or len(way.pages) > 1)))
        ]
        if above:  # a list may stand in what is only named like a side bar
            central = [way for way in found if way.zone == Zone.CONTENT or way.is_beneath]
            found = central or [way for way in found if not way.is_beside and way.most > 3][:1]
        found.sort(key=lambda way: -way.weight * (1 + 3 * any(map(self._pull, way.links))))
        return found if len(above) < _DEEPEST else []

    def _may_beat(self, way: Way, best: Route) -> bool:
        if best.worth < 1 or (not best.examples and any(map(self._pull, way.links))):
            return True
        first = best.steps[0].way
        if first is not None and first.path == way.path:
            return True
        is_more_of_same = first is not None and len(way.keys & first.keys) > len(way.keys) / 2
        # Someone who starts below the home page means that page's list, not the site's menu.
        is_aside = way.zone != Zone.CONTENT and not way.is_beneath and not is_home(way.pages[0])
        return not (best.is_paged or is_more_of_same or is_aside) and way.most > 1

    def _down(self, pages: list[Sample], way: Way, above: list[Step]) -> Route | None:
        below = self.follow(way.links, _PROBES)
        if not below or (above and _is_detour(pages, way, below, above[-1])):
            return None
        if way.zone != Zone.CONTENT and overlap(below[0].outline, below[-1].outline) < 0.2:
            return None  # a menu of unlike pages
        rest = self._with_browser(below, [*above, Step(pages, way)])
        if rest is None:
            return None
        quality = rest.quality
        if len(rest.steps) == 1 and not rest.listing.cards:
            if Cards([Entry(link.page, card) for link, card in way.cards]).has_facts:
                quality = SURE
        if quality < SURE:
            # Any menu leads to pages, and any page links to a few others.
            if above and not way.is_beneath and _share(pages, way) < 0.35:
                return None
            if len(rest.steps) == 1 and (way.zone != Zone.CONTENT or way.most < 3):
                if not any(map(self._pull, way.links)):
                    return None
        length = _chain_length(pages)
        size = len(way.cards) / len(pages) * length * rest.size
        return self._route([Step(pages, way), *rest.steps], size, quality, length > 1)

    def _at_cards(
        self, pages: list[Sample], cards: Cards, above: list[Step], *, is_record: bool
    ) -> Route | None:
        is_sure = cards.has_facts or any(
            example.is_in(text.text(entry.root))
            for example in self._examples
            for entry in (cards.entries if not is_record else [])
        )
        count, length = len(cards.entries) / len(pages), _chain_length(pages)
        needed = 0.75 if is_record else 0.2 if is_sure else 0.4 if length > 1 else 0.7
        if links.share(pages, cards.parts) < needed or count < (1.5 if is_sure and above else 3):
            return None
        if count * length < (0 if is_sure and above else 4 if is_sure else 6):
            return None
        step = Step(pages, cards=cards)
        return self._route([step], count * length, SURE if is_sure else PLAIN, length > 1)

    def _route(self, steps: list[Step], size: float, quality: float, is_paged: bool) -> Route:
        route = Route(steps, size, quality, is_paged)
        listing = route.listing
        parts = [card for _, card in (listing.way.cards if listing.way else [])]
        parts += [node for _, node in (listing.cards.parts if listing.cards else [])]
        shown = " ".join(map(text.text, parts)) if self._examples else ""
        records = [] if listing.cards else steps[-1].pages
        count = sum(e.is_in(shown) or any(map(e.is_on, records)) for e in self._examples)
        return replace(route, examples=count)

    def _with_browser(self, pages: list[Sample], above: list[Step]) -> Route | None:
        """The route from the pages as they are served, unless scripts make for a better one."""
        route, kind = self._from(pages, above), links.form(pages[0].key)
        is_sure = route is not None and route.quality == SURE
        is_long = route is not None and route.size >= _LONG_LIST
        if is_sure or is_long or kind in self._served_whole or not _has_script(pages[0]):
            return route
        shown: list[Sample] = []
        for page in pages:
            if rendered := self._source.get(page.url, rendered=True):
                rendered.via = page.via
                shown.append(rendered)
            if not shown or len(shown[0].content) <= len(pages[0].content) + 1:
                self._served_whole.add(kind)
                return route
        built = self._from(shown, above)
        if route is None or built is None:
            return route or built
        is_fuller = sum(_own_sizes(shown)) > 1.5 * sum(_own_sizes(pages))
        return built if is_fuller or built.worth > 1.2 * route.worth else route

    def _is_headed_by_example(self, pages: list[Sample]) -> bool:
        return any(
            example.field == "name" and example.equals(text.text(title))
            for example in self._examples
            for page in pages
            for title in page.document.tree.css("h1")
        )


def _at_plain_pages(pages: list[Sample]) -> Route | None:
    """Pages of one template with a text of their own are records, if of no known kind."""
    if len(pages) < 2 or not all(_own_sizes(pages)):
        return None
    if overlap(pages[0].outline, pages[1].outline) < 0.25:
        return None
    return Route([Step(pages)], 1, ARTICLES if subjects.are_articles(pages) else PLAIN)


def _is_detour(pages: list[Sample], way: Way, below: list[Sample], parent: Step) -> bool:
    """Whether the links lead to the pages' own siblings, or back up to lists of them."""
    if way.is_beside and any(
        overlap(page.outline, other.outline) > _SAME_TEMPLATE for page in pages for other in below
    ):
        return True
    assert parent.way is not None
    main = next((w for w in links.ways(below) if w.zone == Zone.CONTENT), None)
    if main is None or way.is_beneath or subjects.are_records(below, []):
        return False
    is_back = not way.is_beside and links.form(main.links[0].key) == links.form(pages[0].key)
    return _share(below, main) > 0.3 and (is_back or bool(main.keys & parent.way.keys))


def _leads_on(cards: Cards, route: Route) -> bool:
    """Whether the cards are only what the route's links look like."""
    way = route.steps[0].way
    return way is not None and (
        len(way.cards) > 0.7 * len(cards.entries)
        and links.share(way.pages, cards.parts + [(k.page, card) for k, card in way.cards])
        < _share(way.pages, way) + links.share(way.pages, cards.parts) / 2
    )


def _share(pages: list[Sample], way: Way) -> float:
    return links.share(pages, [(link.page, card) for link, card in way.cards])


def _chain_length(pages: list[Sample]) -> float:
    lengths = []
    for page in pages:
        row, following = pagers.numbered(page.document), pagers.next_link(page.document)
        is_paged = following is not None and key_of(following.url) != page.key
        lengths.append(max(row.links) if row and is_paged else 4 if is_paged else 1)
    return sum(lengths) / len(lengths)


def _own_sizes(pages: list[Sample]) -> list[int]:
    template = repeated([[own for _, own in page.texts] for page in pages])
    return [sum(len(own) for _, own in page.content if own not in template) for page in pages]


def _has_script(page: Sample) -> bool:
    return (
        not page.is_rendered
        and page.document.tree.css_first("script:not([type*=json])") is not None
    )
