"""From a start page to a plan: picks a route, then settles each of its levels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline import urls
from pipeline.extract import text
from pipeline.infer import chains, pagers, search, siblings, trees
from pipeline.infer.columns import columns
from pipeline.infer.country import other_country
from pipeline.infer.coverage import Coverage, from_sitemap
from pipeline.infer.entries import Entry
from pipeline.infer.examples import Example
from pipeline.infer.levels import Level, listing_of
from pipeline.infer.links import Link
from pipeline.infer.plan import LevelPlan, Plan, Setting
from pipeline.infer.routes import Route
from pipeline.infer.sample import Sample, Source, spread
from pipeline.infer.survey import Survey

# Enough record pages to meet a field that one record in four has, nine times in ten.
_RECORD_PAGES, _FEWEST_RECORD_PAGES = 9, 4
_LIST_PAGES, _FEW_LISTINGS = 3, 8
_LONGEST_PAGE = 50  # entries; a site that shows more at once does not split its lists
_JUDGED = 30  # entries, to tell what holds of all


def draft(start: Sample, source: Source, examples: Sequence[Example] = ()) -> Plan | None:
    """None if the page leads to no directory."""
    survey = Survey(start, source, examples)
    routes = survey.run()
    return _Drafter(routes, survey, source, examples).plan() if routes else None


class _Drafter:
    def __init__(
        self, routes: Sequence[Route], survey: Survey, source: Source, examples: Sequence[Example]
    ) -> None:
        (route, *self._others), self._source, self._examples = routes, source, examples
        self._route, self._survey, self._sitemap = route, survey, survey.sitemap
        self._levels = [Level(step) for step in route.steps]

    def plan(self) -> Plan | None:
        levels, family = self._levels, self._route.top.family
        self._settle_lists()
        self._sample_records(_FEWEST_RECORD_PAGES)
        others = {key for route in self._others if route.kind.way for key in route.kind.keys}
        is_mapped = family is not None and len(levels) == 1
        coverage = Coverage(levels, self._source, others, family if is_mapped else None)
        starts = coverage.further_starts(self._sitemap, is_needed=is_mapped)
        self._sample_records(_RECORD_PAGES)
        if levels[1:] and not levels[-1].is_list:
            levels[-2].keep_unlinked()
        if not (is_mapped and starts):
            names = _names(levels)
            first = Setting(urls.display(levels[0].pages[0].url))
            starts = [
                from_sitemap(self._sitemap, family) if family else first,
                *(
                    replace(own, value=own.value | {"level": names[own.value.get("level", -1)]})
                    for own in starts
                ),
            ]
        entries = [level.entries() for level in levels]
        found, unseen = columns(
            entries, self._examples, has_unlinked=any(level.cards for level in levels[:-1])
        )
        if not found[-1]:
            return None
        plans = [
            LevelPlan(name, level.pages, level.ordered_settings(), fields)
            for name, level, fields in zip(_names(levels), levels, found, strict=True)
        ]
        phone = next((f.value for f in found[-1] if f.value["name"] == "phone"), None)
        phones = [entry.read(phone) for entry in entries[-1][:_JUDGED]] if phone else []
        may_repeat = levels[-1].is_list and (
            len(levels) + len(starts) > 2 or "recurse" in levels[-1].settings
        )
        dedup = _dedup(found[-1], entries[-1]) if may_repeat else None
        if coverage.same_page and not levels[-1].is_list:
            if all(field.value["name"] not in ("address", "page") for field in found[-1]):
                page = {"name": "page", "template": "${source_url}", "regex": coverage.same_page}
                found[-1].append(Setting(page, "The site has several URLs for one page"))
                dedup = Setting({"keys": ["page"]})
        site = _site(levels[0].pages[0], starts, phones)
        return Plan(site, plans, list(self._doubts(unseen)), dedup)

    def _settle_lists(self) -> None:
        levels = self._levels
        if listing_of(levels) < 0:
            return
        for index in range(listing_of(levels) + 1):
            self._settle(index)
        self._settle_tree()
        if (
            (named := self._survey.clues.named)
            and self._route.signs["example"]
            and not levels[-1].is_list
        ):
            levels[-1].add([named])
        at = listing_of(levels)
        showing = filter(self._survey.clues.are_on, self._source.seen)
        like = [
            p
            for p in showing
            if p.is_rendered == levels[at].is_rendered and len(levels[at].listed(p)) > 1
        ]
        levels[at].add([p for p in like if p.title_path == levels[at].pages[0].title_path][:1])
        search.look_for(self._examples, levels, self._source, _FEWEST_RECORD_PAGES + 3)
        is_unread = bool(self._heads(at) - {page.key for page in levels[at].pages})
        is_short = max(len(levels[at].listed(page)) for page in levels[at].pages) <= _LONGEST_PAGE
        if is_unread and is_short and "pagination" not in levels[at].settings:
            if guess := chains.precaution(levels[at].pages):
                levels[at].settings["pagination"] = guess
        if at > 0 and levels[at].cards:
            siblings.gather(levels[at - 1], levels[at], self._source)
        if levels[0].way:
            levels[0].pass_over([])

    def _doubts(self, unseen: Sequence[Example]) -> Iterator[str]:
        for example in unseen:
            yield f"no sample page shows {example.text!r}, so it did not pin {example.field}"
        if not self._route.has_facts:
            yield "the last level has no contacts or prices, so these may not be the records"
        row = pagers.numbered(self._levels[0].pages[0].document)
        paging = self._levels[0].settings.get("pagination")
        if row and row.current > 1 and paging and paging.value["type"] == "page_number":
            yield f"base_url is page {row.current} of its list, and earlier pages are not read"

    def _can_spare(self, requests: int) -> bool:
        return self._source.left >= _FEWEST_RECORD_PAGES + requests

    def _settle(self, index: int) -> None:
        level = self._levels[index]
        if index and self._can_spare(4):
            self._sample(index, _LIST_PAGES)
        if index == listing_of(self._levels) > 0 and not level.is_rendered:
            self._sample_more_listings(index)
        level.aim()
        level.paginate(self._heads(index), self._source)
        level.aim()

    def _sample_more_listings(self, index: int) -> None:
        """Only a full listing has a pager, and only all of them show that no record is missed."""
        level = self._levels[index]
        are_few = len(self._heads(index)) <= _FEW_LISTINGS
        for count in range(_LIST_PAGES + 1, _FEW_LISTINGS + 1):
            is_paged = any(pagers.next_link(page.document) for page in level.pages)
            if self._can_spare(2 if level.cards else 8) and (are_few or not is_paged):
                self._sample(index, count, fullest=True)

    def _settle_tree(self) -> None:
        trees.fold(self._levels)
        at = listing_of(self._levels)
        listing = self._levels[at]
        if "recurse" not in listing.settings and self._can_spare(3):
            is_tree = trees.branch(listing, self._survey, is_start=not at)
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
            level.add(self._survey.follow(fresh, more, rendered=level.is_rendered))

    def _sample_records(self, count: int) -> None:
        records = self._levels[-1]
        if records.is_list:
            return
        for page in (page for route in self._others for page in route.kind.pages):
            is_wanted = len(records.pages) < count or self._survey.clues.are_on(page)
            if is_wanted and page.is_rendered == records.is_rendered:
                records.add([page])
        if self._levels[1:]:
            named = [
                k for k in self._levels[-2].links() if any(e.is_in(k.text) for e in self._examples)
            ]
            records.add(self._survey.follow(named, 1, rendered=records.is_rendered))
            self._sample(len(self._levels) - 1, count)
        else:
            for url in spread(list(self._sitemap.known(self._route.top.family).values()))[:count]:
                if len(records.pages) < count:
                    found = self._source.get(url, rendered=records.is_rendered)
                    records.add([found] if found else [])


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
    if (count := listing_of(levels)) < 0:
        return ["details"]
    upper = ["regions", "categories"][2 - count :]
    upper = upper if count <= 2 else [f"level_{number}" for number in range(count)]
    return [*upper, "listings", "details"][: len(levels)]


def _site(start: Sample, starts: Sequence[Setting], phones: Sequence[str]) -> dict[str, Setting]:
    site = {"name": Setting(urls.host(start.url).removeprefix("www."))}
    is_plain = len(starts) == 1 and isinstance(starts[0].value, str)
    site |= {"base_url": starts[0]} if is_plain else {"start_urls": Setting(list(starts))}
    if country := other_country(start, [phone for phone in phones if phone]):
        site["country"] = Setting(country, "For phones, dates and numbers; a guess from the pages")
    return site
