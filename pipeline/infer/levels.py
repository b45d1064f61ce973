"""A level while it is being worked out: its sample pages, and the selectors that fit them."""

from __future__ import annotations

from collections.abc import Sequence

from pipeline.extract import text
from pipeline.infer import chains, links, targeting
from pipeline.infer.entries import Entry, cards_on, pages_as_entries
from pipeline.infer.links import Link
from pipeline.infer.plan import Setting
from pipeline.infer.routes import Step
from pipeline.infer.sample import Sample, Source

_ORDER = ("renderer", "item_selector", "link_selector", "recurse", "pagination")


class Level:
    def __init__(self, step: Step) -> None:
        self.pages, self.way, self.cards = list(step.pages), step.way, step.cards
        self.is_rendered = step.pages[0].is_rendered
        self.settings: dict[str, Setting] = {}
        if self.is_rendered:
            self.settings["renderer"] = Setting("browser", "Scripts build these pages")

    @property
    def is_list(self) -> bool:
        return bool(self.way or self.cards)

    def ordered_settings(self) -> dict[str, Setting]:
        return {key: self.settings[key] for key in _ORDER if key in self.settings}

    def add(self, pages: Sequence[Sample]) -> None:
        known = {page.key for page in self.pages}
        self.pages += [page for page in pages if page.key not in known]

    def links(self, pages: Sequence[Sample] = ()) -> list[Link]:
        selector = self.settings["link_selector"].value
        found = (k for page in pages or self.pages for k in targeting.links_found(page, selector))
        return [link for link in found if link.page.scope.allows(link.url)]

    def listed(self, page: Sample) -> set[str]:
        """What the level's selector finds on a page, which may be of another level."""
        if self.way:
            return {link.key for link in self.links([page])}
        return set(
            map(text.text, targeting.items_found(page, self.settings["item_selector"].value))
        )

    def entries(self) -> list[Entry]:
        if self.way:
            cards = (pair for page in self.pages for pair in links.cards_of(self.links([page])))
            return [Entry(link.page, card) for link, card in cards]
        if self.cards:
            selector = self.settings["item_selector"].value
            return [
                Entry.item(p, n) for p in self.pages for n in targeting.items_found(p, selector)
            ]
        return pages_as_entries(self.pages)

    def aim(self) -> None:
        """Derives the selector from all of the pages that the level now has."""
        if self.way:
            seen = self.way.keys
            way = max(links.ways(self.pages), key=lambda w: len(w.keys & seen), default=self.way)
            self.way = way if len(way.keys & seen) >= 0.9 * len(seen) else self.way
            self.settings["link_selector"] = targeting.for_links(self.way, self.pages)
        elif self.cards:
            first = self.cards.entries[0].root.mem_id
            same = (c for c in cards_on(self.pages) if first in (e.root.mem_id for e in c.entries))
            self.cards = next(same, self.cards)
            self.settings["item_selector"] = targeting.for_cards(self.cards)

    def paginate(self, heads: set[str], source: Source) -> None:
        """`heads` are the first pages of the level's chains, as far as they are known."""
        spec = {key: self.settings[key].value for key in _ORDER[1:3] if key in self.settings}
        if chain := chains.pagination(self.pages, spec, self.listed, heads, source):
            self.settings["pagination"] = chain.setting
            self.add(chain.later)
            if chain.needs_browser:
                self.settings["renderer"] = Setting("browser", "The next button needs a script")


def listing_of(levels: Sequence[Level]) -> int:
    """The position of the level that lists the records."""
    return len(levels) - (1 if levels[-1].cards else 2)
