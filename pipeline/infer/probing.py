"""For records that are cards: tries the site's other kinds of page, which may show more."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pipeline import urls
from pipeline.infer import links, pagers
from pipeline.infer.cards import Cards
from pipeline.infer.doors import is_near
from pipeline.infer.entries import Entry
from pipeline.infer.families import Family
from pipeline.infer.furniture import Zone
from pipeline.infer.levels import Level, look_alike
from pipeline.infer.links import last_part
from pipeline.infer.plan import Setting
from pipeline.infer.sample import Sample, Source, spread
from pipeline.infer.sitemap import Sitemap
from pipeline.infer.vocabulary import names_furniture
from pipeline.infer.ways import ways_on

_TRIES, _PAGES = 5, 3  # each try is on so many pages of the largest kind
_FEWEST, _FEWEST_REGIONS = 4, 6  # pages of a kind
_DOUBT = "they may list another kind of thing in the same markup"


class Probe:
    def __init__(self, listing: Level, source: Source, sitemap: Sitemap) -> None:
        self._listing, self._source, self._sitemap = listing, source, sitemap
        assert listing.cards is not None
        self._start, self._known = source.seen[0], listing.cards
        self._swept: list[Family] = []

    def starts(self, reached: set[str], own: Family | None) -> list[Setting]:
        """The crawl is known to read the pages in `reached`, and those of the family `own`."""
        found: list[Setting] = []
        tried: dict[str, float] = {}  # how many pages each kind was known to have
        for _ in range(_TRIES):
            kinds = self._kinds(reached | {page.key for page in self._listing.pages}, own)
            # A page that was tried may have been an index of many more.
            fresh = [
                form
                for form, pages in kinds.items()
                if len(pages) >= _FEWEST + tried.get(form, 0)
                and not self._is_parallel(pages, reached)
            ]
            if not fresh:
                break
            pages = kinds[form := max(fresh, key=lambda form: (len(kinds[form]), form))]
            tried[form] = len(pages)
            if full := self._read(pages):
                found += self._starts_on(pages, full)
                tried[form] = math.inf
        return found

    def _is_parallel(self, pages: dict[str, str], reached: set[str]) -> bool:
        """Whether another section has pages for the same towns as the one that was asked for."""
        start = self._start
        if start.is_home:
            return False
        own = {last_part(key) for key in reached if is_near(start, key)}
        same = sum(last_part(key) in own and not is_near(start, key) for key in pages)
        return same > len(pages) / 2

    def _kinds(self, reached: set[str], own: Family | None) -> dict[str, dict[str, str]]:
        """The URLs of the pages that are not reached, by their form and their key."""
        seen = (link for page in self._source.seen for link in links.without_pager(page))
        known = {link.key: link.url for link in seen if not link.is_furniture}
        kinds: dict[str, dict[str, str]] = defaultdict(dict)
        for key, url in (known | self._sitemap.pages()).items():
            is_swept = any(family and family.holds(key) for family in (own, *self._swept))
            if key not in reached and key != self._start.root and not is_swept:
                kinds[self._start.form(key)][key] = url
        return kinds

    def _regions(self) -> Iterator[set[str]]:
        """Long lists of pages. What lies beneath one of a list is likely to lie beneath each."""
        for page in self._source.seen:
            for way in ways_on([page]):
                if way.zone == Zone.CONTENT and len(way.keys) >= _FEWEST_REGIONS:
                    yield way.keys

    def _read(self, pages: dict[str, str]) -> list[Sample]:
        """Those of a few that have cards which the listings were not seen to have."""
        unread = [url for key, url in pages.items() if key not in self._source.asked]
        # Those met last lie deepest, and the first is often an overview.
        for url in spread(unread[::-1])[:_PAGES]:
            self._source.get(url)
        read = [page for page in self._source.seen if page.key in pages and not page.is_rendered]
        return list(filter(self._has_more, read))

    def _has_more(self, page: Sample) -> bool:
        if (row := pagers.numbered(page.document)) and row.current > 1:
            return False
        return bool(
            {e.title for e in self._cards_on(page)} - {e.title for e in self._known.entries}
        )

    def _cards_on(self, page: Sample) -> list[Entry]:
        """None where the same markup serves for something else, such as links to towns."""
        model = self._known.entries[0]
        found = Cards.like(model.page, model.root, [page])
        is_alike = found.entries and look_alike(found.entries, self._known.entries)
        return found.entries if is_alike and found.has_facts >= self._known.has_facts else []

    def _starts_on(self, pages: dict[str, str], full: list[Sample]) -> list[Setting]:
        listing = self._listing
        listing.add(full)
        listing.aim()
        if pages.keys() <= self._source.asked:
            note = "It has the same kind of list, with other entries"
            return [Setting({"url": urls.display(page.url)}, note, _DOUBT) for page in full]
        # The selector will meet pages of all sorts, so it must find nothing on those with no cards.
        others = [p for p in self._source.seen if not (p.is_rendered or p in listing.pages)]
        listing.spare([page for page in others if not self._cards_on(page)])
        family = Family.of(pages).across(self._regions())
        strays = {key for key in pages if names_furniture(last_part(key))}
        family = replace(
            family, left_out=tuple(sorted(map(family.rest, filter(family.holds, strays))))
        )
        self._swept.append(family)
        if len(self._sitemap.known(family)) >= len(pages) / 2:
            found = self._sitemap.starts(family)
        else:
            entry = {"browse": urls.display(self._start.url), "match": family.pattern}
            found = [Setting(entry, "This start looks through the site for more listings")]
        said = f"Pages such as {full[0].url} have the same cards"
        return [Setting(start.value, f"{said}. {start.note}", _DOUBT) for start in found]
