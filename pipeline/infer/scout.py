"""Where the directory begins: on the start page, behind one of its links, or in the sitemap."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pipeline.infer import doors, links, vocabulary
from pipeline.infer.examples import Example
from pipeline.infer.explore import RESERVE, Explorer
from pipeline.infer.families import Family
from pipeline.infer.routes import SURE, Route, better
from pipeline.infer.sample import Sample, Source, key_of, spread
from pipeline.infer.sitemap import Sitemap

_SECTIONS = 7
_TEASER = 30  # records; a home page may show this many without being the directory
_SHORTEST_LIST = 5
_LAST_RESORT = 7  # requests kept even while nothing has been found


class Scout:
    def __init__(self, start: Sample, source: Source, examples: Sequence[Example]) -> None:
        self._start, self._source, self._examples = start, source, examples
        self._is_home = start.is_home
        self.sitemap = Sitemap(source, start)
        name = next((e for e in examples if e.field == "name" and not e.is_on(start)), None)
        self.named = self.sitemap.page_of(name) if name else None  # the page that it heads
        self._kin = self.sitemap.family_of(self.named.key) if self.named else None
        self.explorer = Explorer(source, examples, self._kin)
        self._tried = {start.key}

    def best_route(self) -> Route | None:
        route = self._by_names()
        # Below the home page, the user has pointed at a list, and a name may head two pages.
        is_kept = route is not None and (route.examples or (not self._is_home and route.is_paged))
        if self._kin and self.named and (not is_kept or self._is_stray_in(route)):
            return self._by_sitemap(self._kin, [self.named])
        if self._is_wanting(route):
            route = self._by_sections(route)
        if self._is_home and (route is None or (self._is_small(route) and not route.examples)):
            kinds = [f for f in self.sitemap.families() if not _is_furniture(f)]
            for family in kinds[:1]:
                found = self._by_sitemap(family, [])
                # Pages of the route's own kind are added to it later, if it misses any.
                if not (route and family.holds(route.steps[-1].pages[0].key)):
                    route = max(filter(None, (route, found)), key=lambda r: r.worth, default=None)
        return route

    def _is_stray_in(self, route: Route | None) -> bool:
        """Whether pages like the named one are few in a list of other kinds, such as a tag's."""
        if not (route and route.listing.way and self._kin):
            return False
        return 0 < sum(map(self._kin.holds, route.seen)) < len(route.seen) / 4

    def _by_names(self) -> Route | None:
        start = self._start
        # A home page has news and much else, so a link that says "Directory" is tried first.
        named = doors.doors(start, None)[:1] if self._is_home else []
        behind = self._through(named[0]) if named else None
        route = self.explorer.explore(start)
        is_settled = route is not None and route.is_paged and route.quality == SURE
        for door in [] if is_settled else doors.doors(start, route.steps[0].way if route else None):
            is_inside = key_of(door).startswith(f"{links.folder(start.key)}/")
            if (is_inside or not route) and self._source.left > RESERVE:
                behind = better(behind, self._through(door))
        return better(route, behind)

    def _is_wanting(self, route: Route | None) -> bool:
        if route is None:
            return True
        if route.is_paged and not self._is_home:
            return False
        if self._examples and not route.examples:
            return route.quality < SURE or self._is_small(route) or not _has_more(route)
        return self._is_home and self._is_small(route)

    def _is_small(self, route: Route) -> bool:
        return route.size * route.quality < _TEASER and not route.is_paged

    def _by_sections(self, route: Route | None) -> Route | None:
        """Glances at the site's main pages, and explores those that list the most."""
        keep = RESERVE if route and not self._examples else _LAST_RESORT + 3
        known = {page.key for page in self._source.seen}
        unread = [url for url in doors.sections(self._start) if key_of(url) not in known]
        for url in unread[:_SECTIONS]:
            if self._source.left <= keep or (not (route and route.examples) and self._showing()):
                break
            self._source.get(url)
        own = {page.key for step in route.steps for page in step.pages} if route else set()
        showing = self._showing()
        scored = [
            (doors.promise(page, self._start) + 1000 * (page in showing), page)
            for page in self._source.seen
            if page.key not in self._tried | own and not page.is_rendered
        ]
        for promise, page in sorted(scored, key=lambda pair: -pair[0])[:2]:
            enough = max(_SHORTEST_LIST, route.size * route.quality if route else 0)
            if promise > enough and self._source.left > _LAST_RESORT:
                found = self._with_siblings(page, self._through(page.url))
                # Only an example can overrule the page that the user pointed at.
                if route is None or self._is_home or (found and found.examples):
                    route = better(route, found)
        return route

    def _with_siblings(self, page: Sample, route: Route | None) -> Route | None:
        """The page may be one category of several that the start page links."""
        for way in links.ways([self._start]) if route else []:
            family = Family.of(way.largest_kind().keys)
            if page.key in way.keys and family.is_telling(page.root) and family.holds(page.key):
                return better(route, self.explorer.along([self._start], way.largest_kind(), []))
        return route

    def _showing(self) -> list[Sample]:
        """The pages that list an example, and have not been explored."""
        return [
            page
            for page in self._source.seen
            if page.key not in self._tried
            and any(e.is_on(page) and not e.heads(page) for e in self._examples)
        ]

    def _through(self, door: str) -> Route | None:
        page = self._source.get(door)
        if page is None or page.key in self._tried:
            return None
        self._tried.add(page.key)
        return self.explorer.explore(page)

    def _by_sitemap(self, family: Family, known: list[Sample]) -> Route | None:
        listed = list(self.sitemap.pages(family).values())
        # The first is often the kind's own overview.
        probes = filter(None, map(self._source.get, spread(listed)[1:3]))
        pages = list(dict.fromkeys([*known, *probes]))
        route = self.explorer.at_records(pages, len(listed)) if pages else None
        return route and replace(route, family=family)


def _has_more(route: Route) -> bool:
    """Whether it has listings that were not read, on which an example may yet stand."""
    return route.is_paged or route.listing is not route.steps[0]


def _is_furniture(family: Family) -> bool:
    named = (vocabulary.NO_RECORDS, vocabulary.GROUPS)
    return any(
        words.fullmatch(folder) for words in named for folder in (*family.folders, family.stem[:-1])
    )
