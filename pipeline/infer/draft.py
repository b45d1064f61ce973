"""From a start page to a plan: picks a route, then settles each of its levels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pipeline import urls
from pipeline.extract import text
from pipeline.infer import chains, links, pagers, targeting
from pipeline.infer.columns import columns
from pipeline.infer.country import other_country
from pipeline.infer.entries import Cards, Entry, cards_on, pages_as_entries
from pipeline.infer.examples import Example
from pipeline.infer.explore import Explorer
from pipeline.infer.links import Link, Way
from pipeline.infer.plan import LevelPlan, Plan, Setting
from pipeline.infer.routes import SURE, Route, Step
from pipeline.infer.sample import Sample, Source
from pipeline.infer.targeting import links_found

# Enough record pages to meet a field that one record in four has, nine times in ten.
_RECORD_PAGES, _FEWEST_RECORD_PAGES = 9, 4
_LISTING_PAGES, _MOST_LISTING_PAGES = 3, 6


@dataclass(slots=True)
class _Level:
    pages: list[Sample]
    way: Way | None
    cards: Cards | None
    settings: dict[str, Setting] = field(default_factory=dict)

    @property
    def is_rendered(self) -> bool:
        return self.pages[0].is_rendered

    def add(self, pages: Sequence[Sample]) -> None:
        known = {page.key for page in self.pages}
        self.pages += [page for page in pages if page.key not in known]

    def links(self, pages: Sequence[Sample] = ()) -> list[Link]:
        selector = self.settings["link_selector"].value
        found = (link for page in pages or self.pages for link in links_found(page, selector))
        return [link for link in found if link.page.scope.allows(link.url)]

    def listed(self, page: Sample) -> set[str]:
        if self.way:
            return {link.key for link in self.links([page])}
        return set(map(text.text, page.document.select(self.settings["item_selector"].value)))

    def entries(self) -> list[Entry]:
        if self.way:
            cards = (pair for page in self.pages for pair in links.cards_of(self.links([page])))
            return [Entry(link.page, card) for link, card in cards]
        if self.cards:
            selector = self.settings["item_selector"].value
            found = ((p, node) for p in self.pages for node in p.document.select(selector))
            return [Entry(p, n) for p, n in found if n.tag != "tr" or n.css_first("td") is not None]
        return pages_as_entries(self.pages)

    def aim(self) -> None:
        """Derives the selector again, from all of the pages that the level now has."""
        if self.way:
            seen = self.way.keys
            way = max(links.ways(self.pages), key=lambda w: len(w.keys & seen), default=self.way)
            self.way = way if len(way.keys & seen) >= 0.9 * len(seen) else self.way
            self.settings["link_selector"] = targeting.for_links(self.way, self.pages)
        elif self.cards:
            first = self.cards.entries[0].root.mem_id
            same = (c for c in cards_on(self.pages) if any(n.mem_id == first for _, n in c.parts))
            self.cards = next(same, self.cards)
            self.settings["item_selector"] = targeting.for_cards(self.cards)


def draft(start: Sample, source: Source, examples: Sequence[Example] = ()) -> Plan | None:
    """None if the page leads to no directory."""
    explorer = Explorer(source, examples)
    route = explorer.explore(start)
    return _Drafter(route, explorer, source, examples).plan() if route else None


class _Drafter:
    def __init__(
        self, route: Route, explorer: Explorer, source: Source, examples: Sequence[Example]
    ) -> None:
        self._route, self._explorer, self._source = route, explorer, source
        self._examples = examples
        self._levels = [_level(step) for step in route.steps]

    def plan(self) -> Plan | None:
        levels = self._levels
        for index, level in enumerate(levels):
            if level.way or level.cards:
                self._settle(index)
        self._fold_tree()
        self._look_for_examples()
        if len(levels) > 1 and not levels[-1].cards:
            self._sample_records()
        entries = [level.entries() for level in levels]
        found, unseen = columns(entries, self._examples)
        if not found[-1]:
            return None
        doubts = [f"no sample page shows {e.text!r}, so it did not pin {e.field}" for e in unseen]
        if self._route.quality < SURE:
            doubts.append(
                "the last level has no contacts or prices, so these may not be the records"
            )
        plans = [
            LevelPlan(name, level.pages, _ordered(level), fields)
            for name, level, fields in zip(_names(levels), levels, found, strict=True)
        ]
        phone = next((f.value for f in found[-1] if f.value["name"] == "phone"), None)
        phones = [entry.read(phone) for entry in entries[-1][:30]] if phone else []
        return Plan(_site(levels[0].pages[0], phones), plans, doubts)

    def _spare(self) -> int:
        return self._source.left - _FEWEST_RECORD_PAGES

    def _settle(self, index: int) -> None:
        level = self._levels[index]
        level.aim()
        if index:
            # Only a full listing has a pager, so a few more are worth a look if none has shown one.
            is_listing = level.cards or not (
                self._levels[index + 1].way or self._levels[index + 1].cards
            )
            for count in range(
                _LISTING_PAGES, (_MOST_LISTING_PAGES if is_listing else _LISTING_PAGES) + 1
            ):
                is_paged = any(pagers.next_link(page.document) for page in level.pages)
                is_extra = count > _LISTING_PAGES
                if self._spare() <= 3 + 4 * is_extra or (
                    is_extra and (is_paged or level.is_rendered)
                ):
                    break
                self._sample(index, count, fullest=is_extra)
        spec = {key: setting.value for key, setting in level.settings.items()}
        siblings = {link.key for link in self._levels[index - 1].links()} if index else set()
        chain = chains.pagination(level.pages, spec, level.listed, siblings, self._source)
        if chain:
            level.settings["pagination"] = chain.setting
            level.add(chain.later)
            if chain.needs_browser:
                level.settings["renderer"] = Setting("browser", "The next button needs a script")
        level.aim()

    def _sample(self, index: int, count: int, *, fullest: bool = False) -> None:
        level = self._levels[index]
        known = {page.key for page in level.pages}
        fresh = [link for link in self._levels[index - 1].links() if link.key not in known]
        if fullest:  # a link often says how many entries lie behind it
            counted = [link for link in fresh if _stated_count(link)]
            fresh = sorted(counted, key=_stated_count)[-1:] or fresh
        if count > len(level.pages):
            more = count - len(level.pages)
            level.add(self._explorer.follow(fresh, more, rendered=level.is_rendered))

    def _sample_records(self) -> None:
        listing, records = self._levels[-2:]
        named = [k for k in listing.links() if any(e.is_in(k.text) for e in self._examples)]
        records.add(self._explorer.follow(named, 1, rendered=records.is_rendered))
        self._sample(len(self._levels) - 1, _RECORD_PAGES)

    def _fold_tree(self) -> None:
        """Where a listing leads to more listings, they are one level, of any depth."""
        levels = self._levels
        at = len(levels) - (1 if levels[-1].cards else 2)
        listing = levels[at]
        while at and (upper := levels[at - 1]).way and self._is_mixed(upper, listing):
            listing.settings["recurse"] = _recursion(upper.settings["link_selector"])
            listing.pages = upper.pages + listing.pages
            del levels[(at := at - 1)]
        if "recurse" in listing.settings:
            return
        own = {key for page in listing.pages for key in listing.listed(page)}
        for way in links.ways(listing.pages)[:6]:
            is_branch = way.is_alphabet if not at else way.is_beneath
            if is_branch and not way.keys & own and self._spare() > 2:
                below = self._explorer.follow(way.links, 1, rendered=listing.is_rendered)
                is_listing = below and not way.is_kin(listing.way or way) or not listing.way
                if below and is_listing and listing.listed(below[0]) - own:
                    listing.settings["recurse"] = _recursion(targeting.for_links(way, listing.pages))
                    listing.add(below)
                return

    def _is_mixed(self, upper: _Level, listing: _Level) -> bool:
        """Whether some pages of the upper level list records, and have no level in between."""
        forms = {links.form(key) for key in listing.way.keys} if listing.way else None
        # The start page may itself be the first letter of an alphabet, or the first of its tabs.
        is_first = upper.way is not None and (upper.way.is_alphabet or upper.way.is_beside)
        for page in upper.pages:
            found, branches = listing.listed(page), upper.listed(page)
            is_leaf = not branches or (is_first and upper is self._levels[0])
            if found and is_leaf and (not forms or {links.form(k) for k in found} & forms):
                return not any(listing.listed(p) & upper.listed(p) for p in upper.pages)
        return False

    def _look_for_examples(self) -> None:
        """Spends spare requests on the listings that may show what the user saw."""
        levels = self._levels
        at = len(levels) - (1 if levels[-1].cards else 2)
        tried: set[str] = set()
        while self._spare() > 1:
            pages = [page for level in levels for page in level.pages]
            missing = [e for e in self._examples if not any(map(e.is_on, pages))]
            if not missing or len(missing) < len(self._examples):
                return
            tried |= {page.url for page in pages}
            leads = [lead for lead in self._leads(at, missing) if lead[2] not in tried]
            if not leads:
                return
            _, index, url = max(leads, key=lambda lead: lead[0])
            tried.add(url)
            if page := self._source.get(url, rendered=levels[index].is_rendered):
                levels[index].add([page])

    def _leads(self, at: int, missing: Sequence[Example]) -> list[tuple[float, int, str]]:
        """Unread pages, each with its promise and its level."""
        levels = self._levels
        # Only a name is sure to show on a listing.
        deepest = at if any(e.field == "name" for e in missing) else len(levels) - 1
        found = [
            (max(e.likeness(link.text) for e in missing) + 0.1 * index, index, link.url)
            for index in range(1, deepest + 1)
            for link in levels[index - 1].links()
        ]
        if "pagination" in levels[at].settings:
            later = (pagers.next_link(page.document) for page in levels[at].pages)
            found += [(0.1 * at - 0.05, at, link.url) for link in later if link]
        return found


def _level(step: Step) -> _Level:
    level = _Level(list(step.pages), step.way, step.cards)
    if level.is_rendered:
        level.settings["renderer"] = Setting("browser", "Scripts build these pages")
    return level


def _stated_count(link: Link) -> int:
    parent = link.node.parent
    holder = parent if parent is not None and len(parent.css("a")) == 1 else link.node
    return max(map(int, re.findall(r"\b\d{1,4}\b", text.text(holder))), default=0)


def _recursion(found: Setting) -> Setting:
    return Setting(
        {"selector": found.value}, "Some listings have listings beneath them", found.doubt
    )


def _ordered(level: _Level) -> dict[str, Setting]:
    order = ("renderer", "item_selector", "link_selector", "recurse", "pagination")
    return {key: level.settings[key] for key in order if key in level.settings}


def _names(levels: Sequence[_Level]) -> list[str]:
    last = ["listings"] if levels[-1].cards else ["listings", "details"]
    count = len(levels) - len(last)
    upper = {0: [], 1: ["categories"], 2: ["regions", "categories"]}.get(count)
    return [*(upper if upper is not None else (f"level_{n}" for n in range(count))), *last]


def _site(start: Sample, phones: Sequence[str]) -> dict[str, Setting]:
    site: dict[str, Any] = {
        "name": Setting(urls.hostname(start.url).removeprefix("www.")),
        "base_url": Setting(urls.display(start.url)),
    }
    if country := other_country(start, [phone for phone in phones if phone]):
        site["country"] = Setting(country, "For phones, dates and numbers; a guess from the pages")
    return site
