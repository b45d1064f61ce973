"""The routes that a survey has noted, each weighed by what the others have shown."""

from collections.abc import Iterable
from dataclasses import replace

from pipeline.infer import evidence
from pipeline.infer.cards import Cards
from pipeline.infer.clues import Clues
from pipeline.infer.kinds import Kind
from pipeline.infer.routes import Route
from pipeline.infer.sitemap import Sitemap

_MANY_BENEATH = 4  # pages


class Candidates:
    def __init__(self, clues: Clues, sitemap: Sitemap) -> None:
        self._clues, self._sitemap = clues, sitemap
        self.routes: list[Route] = []
        self.dead: set[str] = set()  # the forms of URL of which no page could be had

    def weighed(self) -> list[Route]:
        """The routes, with what has come to light since each was noted."""
        # A card is its own record if its link leads to something else, or to nothing.
        found = []
        for route in self.routes:
            signs, cards = route.signs | self._clues.signs(route), route.cards
            if cards and self._only_mention(cards, route.kind):
                signs["cards: link to a page each"] = 0
            if cards and self._lead_nowhere(cards, route.kind):
                signs["cards: link to a page each"] = signs["cards: labels or groups"] = 0
            elif not cards and self._lists_dead_links(route.kind):
                signs["pages: cards with contacts"] = 1
            elif not cards and (share := self._listing_share(route.kind)):
                signs |= {"pages: contact or price": 0, "pages: cards with contacts": share}
            size = route.size if cards else self._capped(route.kind)
            signs["pages: many beneath"] = not cards and self._has_many_beneath(route.kind)
            signs |= evidence.of_size(
                size if cards else max(size, self._listed(route.kind)), len(route.seen)
            )
            found.append(replace(route, size=size, signs=signs))
        return found

    def _only_mention(self, cards: Cards, kind: Kind) -> bool:
        """Whether the pages that they link to are about other things, and none is their own."""
        below = [r for r in self.routes if not r.cards and r.kind.parent is kind]

        def hold_any(routes: Iterable[Route]) -> bool:
            return any(route.kind.way and cards.hold(route.kind.way) for route in routes)

        return hold_any(filter(_is_a_mention, below)) and not hold_any(filter(_is_their_own, below))

    def _listing_share(self, kind: Kind) -> float:
        """A town with one card looks like a record, unless other samples of its kind have more."""
        shares = (
            route.signs["cards: share of their page"]
            for route in self.routes
            if route.cards and route.cards.has_contacts and route.signs["cards: headed"] > 0.8
            if route.kind.way and not route.kind.are_records
            if len(route.kind.keys & kind.keys) > len(kind.keys) / 2
        )
        return max((own for own in shares if own > 0.5), default=0) if kind.are_records else 0

    def _lead_nowhere(self, cards: Cards, kind: Kind) -> bool:
        return any(way.form in self.dead and cards.hold(way) for way in kind.ways)

    def _lists_dead_links(self, kind: Kind) -> bool:
        """Whether its pages are mostly cards that are all there is of their records."""
        dead = (cards for cards in kind.cards if self._lead_nowhere(cards, kind))
        is_list = any(cards.is_structured and cards.share_of(kind.pages) > 0.4 for cards in dead)
        return is_list and not kind.are_records

    def _capped(self, kind: Kind) -> float:
        """The guess at how many pages there are, which the sitemap may show to be too high."""
        listed = self._sitemap.known(kind.likely_family)
        is_full = len(kind.keys & listed.keys()) >= 0.8 * len(kind.keys)
        return max(min(kind.count, len(listed)), len(kind.keys)) if is_full else kind.count

    def _has_many_beneath(self, kind: Kind) -> bool:
        """Whether the sitemap has several pages beneath each, as a chain has its branches."""
        return sum(map(self._sitemap.beneath, kind.keys)) > _MANY_BENEATH * len(kind.keys)

    def _listed(self, kind: Kind) -> int:
        """How many pages of the kind the sitemap is known to have."""
        family = kind.likely_family
        return len(self._sitemap.known(family)) if family.is_named(kind.pages[0].root) else 0


def _is_a_mention(route: Route) -> bool:
    signs = route.signs
    is_other = signs["pages: about something else"] or signs["pages: all the same"]
    return bool(is_other) or signs["pages: empty"] > 0.9


def _is_their_own(route: Route) -> bool:
    """Whether the cards' titles lead to pages that they head."""
    is_titled = route.kind.way is not None and route.kind.way.is_titled
    return is_titled and route.signs["pages: headed as linked"] == 1 and not _is_a_mention(route)
