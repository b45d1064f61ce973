"""Follows a few links from the start page until they reach records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pipeline.extract import text
from pipeline.infer import lines, links, signs, subjects, vocabulary
from pipeline.infer.entries import Cards, cards_on
from pipeline.infer.examples import Example
from pipeline.infer.families import Family
from pipeline.infer.furniture import Zone
from pipeline.infer.links import Link, Way
from pipeline.infer.routes import ARTICLES, PLAIN, SURE, Route, Step, better
from pipeline.infer.sample import Sample, Source, overlap, repeated, spread

_PROBES = 2  # pages of a level: the fewest that show what varies
RESERVE = 13  # requests kept for the route that wins
_DEEPEST = 5


class Explorer:
    def __init__(self, source: Source, examples: Sequence[Example], kin: Family | None) -> None:
        """`kin` are the pages like the one that an example heads, if that is known."""
        self._kin = kin
        self._attributes: set[tuple[str, str]] = set()  # kinds of link that several cards share
        self._is_from_home = source.seen[0].is_home  # else the user may have meant the news
        self._source = source
        self._examples = examples
        self._served_whole: set[str] = set()  # the forms of URL to which the browser added nothing

    def explore(self, start: Sample) -> Route | None:
        """The best route that begins on this page."""
        return self._with_browser([start], [])

    def at_records(self, pages: list[Sample], count: int) -> Route | None:
        """The route that begins on the records' own pages, of which there are `count`."""
        if subjects.are_records(pages, []) or self._is_headed_by_example(pages):
            return self._route([Step(pages)], count, SURE, False)
        found = _at_plain_pages(pages)
        return found and self._route(found.steps, count, found.quality, False)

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
        is_kin = self._kin is not None and self._kin.holds(link.key)
        return is_kin + sum(
            example.equals(link.text) + example.is_in(link.text) for example in self._examples
        )

    def _from(self, pages: list[Sample], above: list[Step]) -> Route | None:
        ways = self._ways(pages, above)
        cards = self._cards(pages, is_start=not above)
        lists = [way for way in ways[:2] if way.most > 1 or way.is_titled]
        listed = [(link.page, card) for way in lists for link, card in way.cards]
        listed += cards.parts if cards and cards.has_facts else []
        is_named = bool(above) and (self._is_headed_by_example(pages) or self._are_kin(pages))
        is_record = is_named or (bool(above) and subjects.are_records(pages, listed))
        if is_record:  # only a page that is nearly all list can overturn that
            ways = [
                w
                for w in ways[:1]
                if not w.is_beside and w.most > 3 and signs.share(pages, w) > 0.7
            ]
        elif above and subjects.are_articles(pages):  # one of them may happen to hold a list
            ways = [w for w in ways if len(w.pages) == len(pages) and signs.share(pages, w) > 0.3]
            cards = cards if cards and len({p for p, _ in cards.parts}) == len(pages) else None
        if (
            above and not is_record and signs.lists_things(above[-1])
        ):  # their tables and link boxes are no lists
            ways = [way for way in ways if way.is_beneath or signs.is_main_list(pages, way)]
            cards = cards if cards and (cards.has_facts or self._shows(cards)) else None
        self._attributes |= {
            (w.path, w.form) for w in ways if cards and signs.is_attribute(w, cards)
        }
        ways = [way for way in ways if (way.path, way.form) not in self._attributes]
        best = None
        for tried, way in enumerate([] if is_named else ways[:3]):
            if self._source.left <= (RESERVE if tried else _PROBES):
                break
            if best is None or self._may_beat(way, best):
                found = self._down(pages, way, above)
                if best and found and signs.is_aspect(best, found):
                    best = found
                elif not (best and found and signs.is_aspect(found, best)):
                    best = better(best, found)
        if cards and not is_named and not (best and signs.leads_on(cards, best)):
            best = better(best, self._at_cards(pages, cards, above, is_record=is_record))
        if is_record and (best is None or best.quality < SURE):
            best = Route([Step(pages)], 1, SURE)
        return best or (_at_plain_pages(pages, above[-1]) if above else None)

    def _cards(self, pages: list[Sample], *, is_start: bool) -> Cards | None:
        found = next(iter(cards_on(pages)), None)
        names = [example for example in self._examples if example.field == "name"]
        plain = lines.pinned(pages, names)
        # Further down, a list of short lines is as likely to be one record's ingredients.
        if plain is None and is_start and not (found and found.has_facts):
            plain = lines.bare(pages)
        # What looks like a card may be a section of the list.
        if found and plain and self._shows(found) == self._shows(plain):
            is_finer = len(plain.entries) > 1.5 * len(found.entries)
            return plain if is_finer and (self._shows(plain) or not found.has_facts) else found
        return plain or found

    def _shows(self, cards: Cards) -> bool:
        return any(e.is_of(node) for e in self._examples for _, node in cards.parts)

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
        return not (best.is_paged or is_more_of_same or way.is_aside) and way.most > 1

    def _down(self, pages: list[Sample], way: Way, above: list[Step]) -> Route | None:
        route, kind = self.along(pages, way, above), way.largest_kind()
        # One style of link may serve for everything, as in a side bar that lists the whole site.
        is_mixed = not above and 0.9 * len(way.keys) > len(kind.keys) > max(4, len(way.keys) / 4)
        is_direct = route is None or (len(route.steps) == 2 and route.listing.cards is None)
        if is_mixed and is_direct and not (route and route.quality == SURE):
            return self.along(pages, kind, above) or route
        return route

    def along(self, pages: list[Sample], way: Way, above: list[Step]) -> Route | None:
        if self._leads_away(way):
            return None
        below = self.follow(way.links, _PROBES)
        if not below or (above and signs.is_detour(pages, way, below, above[-1])):
            return None
        likeness = overlap(below[0].outline, below[-1].outline)
        if way.zone != Zone.CONTENT and likeness < 0.2:
            return None  # a menu of unlike pages
        rest = self._with_browser(below, [*above, Step(pages, way)])
        if rest is None:
            return None
        quality = rest.quality
        if len(rest.steps) == 1 and not rest.listing.cards:
            if Cards.of(way).has_facts:
                quality = SURE
            if way.is_news and self._is_from_home and not any(map(self._pull, way.links)):
                quality = ARTICLES
        if above and len(rest.steps) == 1 and signs.was_mentioned(way, above[-1], quality):
            return None
        if quality < SURE:
            # Any menu leads to pages, and any page links to a few others.
            if above and not way.is_beneath and signs.share(pages, way) < 0.35:
                return None
            if (
                len(rest.steps) == 1
                and not signs.is_bare_list(pages, way)
                and (
                    way.is_aside or (way.zone != Zone.CONTENT and pages[0].is_home) or way.most < 3
                )
            ):
                if not any(map(self._pull, way.links)):
                    return None
        length = signs.pages_of(way, pages)
        size = len(way.cards) / len(pages) * length * rest.size
        return self._route([Step(pages, way), *rest.steps], size, quality, length > 1)

    def _leads_away(self, way: Way) -> bool:
        """Whether the card that an example names links to a page about something else."""
        for example in (example for example in self._examples if example.field == "name"):
            for link, card in way.cards:
                if example.is_of(card) and not example.is_in(text.text(link.node)):
                    page = self._source.get(link.url)
                    return bool(page and not _has_script(page) and not example.is_on(page))
        return False

    def _at_cards(
        self, pages: list[Sample], cards: Cards, above: list[Step], *, is_record: bool
    ) -> Route | None:
        is_shown = not (is_record or (above and cards.are_neighbours)) and self._shows(cards)
        is_sure = cards.has_facts or is_shown
        if not is_sure and (cards.are_groups or (above and cards.are_properties)):
            return None
        count, length = len(cards.entries) / len(pages), signs.chain_length(pages)
        needed = 0.75 if is_record else 0.2 if is_sure else 0.4 if length > 1 else 0.7
        if (links.share(pages, cards.parts) < needed and not is_shown) or count < (
            1.5 if is_sure and above else 3
        ):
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
        records = [] if listing.cards else steps[-1].pages
        count = sum(
            any(map(example.is_of, parts)) or any(map(example.is_about, records))
            for example in self._examples
        )
        return replace(route, examples=count or self._are_kin(records))

    def _are_kin(self, pages: list[Sample]) -> bool:
        return bool(pages) and all(self._kin and self._kin.holds(page.key) for page in pages)

    def _with_browser(self, pages: list[Sample], above: list[Step]) -> Route | None:
        """The route from the pages as they are served, unless scripts make for a better one."""
        route, kind = self._from(pages, above), pages[0].form(pages[0].key)
        is_sure = route is not None and route.quality == SURE
        # A page that serves this many is not waiting for a script.
        is_long = route is not None and route.size >= signs.LONG_LIST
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
        return any(e.field == "name" and e.heads(page) for e in self._examples for page in pages)


def _at_plain_pages(pages: list[Sample], parent: Step | None = None) -> Route | None:
    """Pages of one template with a text of their own are records, if of no known kind."""
    if len(pages) < 2 or not all(_own_sizes(pages)):
        return None
    if any(links.lies_in(vocabulary.GROUPS, page.key, page.root) for page in pages):
        if any(
            way.zone == Zone.CONTENT and signs.share(pages, way) > 0.5 for way in links.ways(pages)
        ):
            return None  # the page of a tag, however few entries it has
    # Free text makes pages unlike each other, but a page that is little but their list vouches.
    way = parent.way if parent else None
    is_vouched = way is not None and way.most > 4 and signs.share(way.pages, way) > 0.5
    if overlap(pages[0].outline, pages[1].outline) < 0.25 and not is_vouched:
        return None
    return Route([Step(pages)], 1, ARTICLES if subjects.are_articles(pages) else PLAIN)


def _own_sizes(pages: list[Sample]) -> list[int]:
    template = repeated([[own for _, own in page.texts] for page in pages])
    return [sum(len(own) for _, own in page.content if own not in template) for page in pages]


def _has_script(page: Sample) -> bool:
    return (
        not page.is_rendered
        and page.document.tree.css_first("script:not([type*=json])") is not None
    )
