"""From a start page to a plan: picks a route, then settles each of its levels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pipeline import urls
from pipeline.extract import text
from pipeline.infer import pagers, search, trees
from pipeline.infer.columns import columns
from pipeline.infer.country import other_country
from pipeline.infer.entries import Entry
from pipeline.infer.examples import Example
from pipeline.infer.explore import Explorer
from pipeline.infer.levels import Level, listing_of
from pipeline.infer.links import Link
from pipeline.infer.plan import LevelPlan, Plan, Setting
from pipeline.infer.routes import SURE, Route
from pipeline.infer.sample import Sample, Source

# Enough record pages to meet a field that one record in four has, nine times in ten.
_RECORD_PAGES, _FEWEST_RECORD_PAGES = 9, 4
_LIST_PAGES, _MOST_LISTING_PAGES = 3, 6
_JUDGED = 30  # entries, to tell what holds of all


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
        self._levels = [Level(step) for step in route.steps]

    def plan(self) -> Plan | None:
        levels = self._levels
        for index in range(listing_of(levels) + 1):
            self._settle(index)
        self._settle_tree()
        search.look_for(self._examples, levels, self._source, _FEWEST_RECORD_PAGES)
        if not levels[-1].is_list:
            self._sample_records()
        entries = [level.entries() for level in levels]
        found, unseen = columns(entries, self._examples)
        if not found[-1]:
            return None
        plans = [
            LevelPlan(name, level.pages, level.ordered_settings(), fields)
            for name, level, fields in zip(_names(levels), levels, found, strict=True)
        ]
        phone = next((f.value for f in found[-1] if f.value["name"] == "phone"), None)
        phones = [entry.read(phone) for entry in entries[-1][:_JUDGED]] if phone else []
        may_repeat = levels[-1].is_list and (len(levels) > 1 or "recurse" in levels[-1].settings)
        dedup = _dedup(found[-1], entries[-1]) if may_repeat else None
        return Plan(_site(levels[0].pages[0], phones), plans, list(self._doubts(unseen)), dedup)

    def _doubts(self, unseen: Sequence[Example]) -> Iterator[str]:
        for example in unseen:
            yield f"no sample page shows {example.text!r}, so it did not pin {example.field}"
        if self._route.quality < SURE:
            yield "the last level has no contacts or prices, so these may not be the records"
        row = pagers.numbered(self._levels[0].pages[0].document)
        if row and row.current > 1:
            yield f"base_url is page {row.current} of its list, and earlier pages are not read"

    def _can_spare(self, requests: int) -> bool:
        return self._source.left >= _FEWEST_RECORD_PAGES + requests

    def _settle(self, index: int) -> None:
        level = self._levels[index]
        if index and self._can_spare(4):
            self._sample(index, _LIST_PAGES)
        # Only a full listing has a pager, so more are worth a look while none has shown one.
        may_look = index == listing_of(self._levels) > 0 and not level.is_rendered
        for count in range(_LIST_PAGES + 1, _MOST_LISTING_PAGES + 1) if may_look else ():
            if self._can_spare(8) and not any(pagers.next_link(p.document) for p in level.pages):
                self._sample(index, count, fullest=True)
        level.aim()
        level.paginate(self._heads(index), self._source)
        level.aim()

    def _settle_tree(self) -> None:
        trees.fold(self._levels)
        at = listing_of(self._levels)
        listing = self._levels[at]
        if "recurse" not in listing.settings and self._can_spare(3):
            is_tree = trees.branch(listing, self._explorer, is_start=not at)
            if is_tree and "pagination" not in listing.settings:
                listing.paginate({page.key for page in listing.pages}, self._source)

    def _heads(self, index: int) -> set[str]:
        return {link.key for link in self._levels[index - 1].links()} if index else set()

    def _sample(self, index: int, count: int, *, fullest: bool = False) -> None:
        """Brings the level up to `count` pages."""
        level = self._levels[index]
        known = {page.key for page in level.pages}
        fresh = [link for link in self._levels[index - 1].links() if link.key not in known]
        if fullest:  # a link often says how many entries lie behind it
            fresh = sorted(filter(_stated_count, fresh), key=_stated_count)[-1:] or fresh
        if (more := count - len(level.pages)) > 0:
            level.add(self._explorer.follow(fresh, more, rendered=level.is_rendered))

    def _sample_records(self) -> None:
        listing, records = self._levels[-2:]
        named = [k for k in listing.links() if any(e.is_in(k.text) for e in self._examples)]
        records.add(self._explorer.follow(named, 1, rendered=records.is_rendered))
        self._sample(len(self._levels) - 1, _RECORD_PAGES)


def _stated_count(link: Link) -> int:
    parent = link.node.parent
    holder = parent if parent is not None and len(parent.css("a")) == 1 else link.node
    return max(map(int, re.findall(r"\b\d{1,4}\b", text.text(holder))), default=0)


def _dedup(fields: Sequence[Setting], entries: Sequence[Entry]) -> Setting | None:
    """A card may stand under several categories, and the default rule needs an address."""
    specs = [field.value for field in fields]
    keys = [s["name"] for s in specs if all(entry.read(s) for entry in entries[:_JUDGED])]
    if len(keys) < 2 or any(spec["name"] == "address" for spec in specs):
        return None
    return Setting({"keys": keys}, "An entry that several listings show is one record")


def _names(levels: Sequence[Level]) -> list[str]:
    count = listing_of(levels)
    upper = ["regions", "categories"][2 - count :]
    upper = upper if count <= 2 else [f"level_{number}" for number in range(count)]
    return [*upper, "listings", "details"][: len(levels)]


def _site(start: Sample, phones: Sequence[str]) -> dict[str, Setting]:
    site = {
        "name": Setting(urls.host(start.url).removeprefix("www.")),
        "base_url": Setting(urls.display(start.url)),
    }
    if country := other_country(start, [phone for phone in phones if phone]):
        site["country"] = Setting(country, "For phones, dates and numbers; a guess from the pages")
    return site
