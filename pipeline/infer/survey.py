"""Looks round a site, always where records are likeliest to be, and notes each route to some."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pipeline.infer import doors, evidence, links, routes, unbuilt
from pipeline.infer.candidates import Candidates
from pipeline.infer.clues import Clues
from pipeline.infer.examples import Example
from pipeline.infer.families import Family
from pipeline.infer.furniture import Zone
from pipeline.infer.kinds import Kind
from pipeline.infer.links import Link
from pipeline.infer.routes import CONVINCING, Route
from pipeline.infer.sample import Sample, Source, key_of, spread
from pipeline.infer.sitemap import Sitemap
from pipeline.infer.ways import Way

_PROBES = 2  # pages of a kind: the fewest that show what varies
_RESERVE, _LAST_RESERVE = 12, 6  # requests kept for the route that wins, and while none is good
_DEEPEST, _MOST_KINDS, _LEADS_PER_KIND, _SECTIONS = 5, 40, 6, 12
_POSSIBLE = 0.0  # a score
_CHECKS, _CHECKED = 3, 4  # how often the winner may be checked, and on how many pages
_SPARE = 4  # requests, for what another section turns out to list
_FEWEST = 4  # records


@dataclass(frozen=True)
class _Lead:
    promise: float  # about how likely it is to be the way to the records
    follow: Callable[[], None]
    way: Way | None = None
    is_section: bool = False
    renders_start: bool = False


class Survey:
    def __init__(self, start: Sample, source: Source, examples: Sequence[Example]) -> None:
        self._source, self._start = source, Kind([start])
        self.sitemap = Sitemap(source, start)
        self.clues = Clues(examples, start, self.sitemap)
        self.found = Candidates(self.clues, self.sitemap)
        self._kinds: list[Kind] = []
        self._leads: list[_Lead] = []
        self._sections: set[str] = set()
        self._served_whole: set[str] = set()  # the forms of URL to which the browser added nothing

    def run(self) -> list[Route]:
        """The routes to the likeliest records, the one to take first. Empty if there are none."""
        self._add(self._start)
        self._lead_to_sections()
        promise = 0.6 if self._start.pages[0].is_home else 0.3
        self._leads.append(_Lead(promise, self._lead_by_sitemap))
        if named := self.clues.named:
            for family in self.sitemap.families_of(named.key):
                self._by_sitemap(family, 1, [named])
        for _ in range(_CHECKS):
            while len(self._kinds) < _MOST_KINDS and (lead := self._next_lead()):
                self._leads = [other for other in self._leads if other.follow is not lead.follow]
                lead.follow()
            if not (found := self._chosen()):
                break
            if not (self._look_behind(found[0]) or self._check(found[0].kind)):
                break
        return self._chosen()

    def _chosen(self) -> list[Route]:
        found = [route for route in self.found.weighed() if route.score >= _POSSIBLE]
        if not found:
            return []
        chosen = routes.choose(found, self.clues.foreign(self._source.seen))
        return routes.own_pages(chosen[0], found, self.sitemap) or chosen

    def _next_lead(self) -> _Lead | None:
        """None once no lead is worth its requests."""
        weighed, is_wanting = self.found.weighed(), self.clues.are_wanting(self.found.routes)
        best = max((route.score for route in weighed), default=_POSSIBLE - 1)
        leads, is_good = list(self._leads), best >= CONVINCING
        is_unseen = is_wanting and not any(route.signs["example"] for route in weighed)
        if is_good and is_unseen and self._source.left > _RESERVE + _SPARE:
            # To find the name where it is expected changes little. In another section, it does.
            leads = [_raised(lead) if lead.is_section else lead for lead in leads]
        if is_good and all(r.kind.is_elsewhere for r in weighed if r.score >= CONVINCING):
            # The user pointed at a page that seems to list nothing, so scripts may fill it.
            leads = [_raised(lead) if lead.renders_start else lead for lead in leads]
        if is_wanting:
            leads += [
                _Lead(p, partial(self._search, *at))
                for p, at in self.clues.places(weighed, self._source)
            ]
        if is_unseen and (link := doors.untried(self._source)):
            leads.append(_Lead(0.09 if is_good else 0.2, partial(self._section, link.url, 0.2)))
        kept = _RESERVE - 2 * is_wanting if is_good else _LAST_RESERVE + 3 * (best > 0)
        least = 0.02 if not is_good else 0.08 if is_wanting else 0.25
        lead = max(leads, key=self._worth, default=None)
        return lead if lead and self._worth(lead) >= least and self._source.left > kept else None

    def _look_behind(self, route: Route) -> bool:
        """Tries the pages that the route's cards link to, if nothing has yet."""
        kind, cards = route.kind, route.cards
        if cards is None or route.signs["cards: link to a page each"] < 0.8:
            return False
        way = next((way for way in kind.ways if cards.hold(way) and not way.is_shared), None)
        is_tried = any(own.way is way for own in self._kinds)
        if way is None or is_tried or self._source.left < _PROBES + 1:
            return False
        self._along(kind, way, self._standing(kind, way))
        return True

    def _check(self, kind: Kind) -> bool:
        """Weighs the kind anew on more pages, which the config will need anyway. False if none."""
        pages, is_rendered = kind.pages, kind.pages[0].is_rendered
        if kind.way is None or len(pages) >= _CHECKED or self._source.left <= _LAST_RESERVE:
            return False
        read = {page.key for page in pages}
        # A page that many cards link to is the likeliest to be a list.
        [(most_linked, _)] = Counter(link.key for link in kind.way.links).most_common(1)
        unread = sorted(
            spread([k for k in kind.way.links if k.key not in read]),
            key=lambda k: k.key != most_linked,
        )
        more = self.follow(unread[:1], 1, rendered=is_rendered)
        more += self.follow(unread[1:], _CHECKED - len(pages) - 1, rendered=is_rendered)
        if more := [page for page in dict.fromkeys(more) if page.key not in read]:
            self._swap(kind, replace(kind, pages=[*pages, *more]))
        return bool(more)

    def _swap(self, old: Kind, new: Kind) -> None:
        self._kinds.remove(old)
        self.found.routes = [route for route in self.found.routes if route.kind is not old]
        self._start = new if old is self._start else self._start
        self._add(new)

    def follow(self, found: Sequence[Link], count: int, *, rendered: bool = False) -> list[Sample]:
        """Up to `count` of the links' pages; those that an example points to come first."""
        distinct = spread(list({link.key: link for link in reversed(found)}.values())[::-1])
        read = {page.key for page in self._source.seen}
        pages: dict[str, Sample] = {}
        # An index may link many entries of one page, and the example is seldom the first.
        pulls = dict(sorted((link.key, self.clues.pull(link)) for link in found))
        ranked = sorted(
            distinct,
            key=lambda k: (
                -pulls[k.key],
                not self.clues.is_initial(k.text),
                k.key not in read,
                k.is_furniture,
            ),
        )
        for link in ranked[: count + 2]:
            if len(pages) < count and (page := self._source.get(link.url, rendered=rendered)):
                page.via = page.via or link.text
                pages[page.key] = page
        return list(pages.values())

    def _worth(self, lead: _Lead) -> float:
        """Another way to pages of a known kind is worth less than a way to unknown ones."""
        way = lead.way
        is_known = way is not None and any(
            kind.way and len(way.keys & kind.keys) > len(way.keys) / 2 for kind in self._kinds
        )
        return lead.promise * (0.6 if is_known else 1)

    def _add(self, kind: Kind) -> None:
        self._kinds.append(kind)
        if (kind.way or kind.family) and kind.count >= _FEWEST:
            self.found.routes.append(Route(kind, None, kind.count, evidence.of_pages(kind)))
        for cards in self.clues.cards_of(kind):
            shown = cards.titles_on(kind.pages)
            # Where the pages are of all sorts, the list that one has says nothing of the others.
            is_lone = not all(shown) and kind.likeness < 0.3
            size = max(map(len, shown)) if is_lone else kind.reach(shown, kind.length)
            if size >= _FEWEST:
                self.found.routes.append(Route(kind, cards, size, evidence.of_cards(kind, cards)))
        if len(list(kind.line())) <= _DEEPEST:
            found = [(self._standing(kind, way), way) for way in kind.ways]
            pulled = [(s * (1 + 9 * self.clues.draws(way)), s, way) for s, way in found]
            for promise, standing, way in sorted(pulled, key=lambda t: -t[0])[:_LEADS_PER_KIND]:
                self._leads.append(_Lead(promise, partial(self._along, kind, way, standing), way))
        if promise := unbuilt.likelihood(kind):
            render, is_start = partial(self._render, kind), kind is self._start
            self._leads.append(_Lead(promise * kind.standing, render, renders_start=is_start))

    def _standing(self, kind: Kind, way: Way) -> float:
        share = way.share_of(kind.pages)
        rank = (way.weight / max(other.weight for other in kind.ways)) ** 0.4
        standing = rank * max(share, min(1, len(way.keys) / 8) ** 0.5)
        if kind.way or kind.family:
            standing *= min(1, 0.15 + 1.5 * share + 0.5 * way.is_beneath)
            standing *= 0.15 if kind.are_records and share < 0.7 else 1
            standing *= 0.4 if way.is_beside else 1
        elif kind is not self._start and way.zone != Zone.CONTENT:
            standing *= (
                0.05 if way.keys <= {k.key for k in links.links_on(self._start.pages[0])} else 1
            )
        return max(1e-3, kind.standing * standing * (0.4 if way.is_aside else 1))

    def _along(self, parent: Kind, way: Way, standing: float) -> None:
        if parent not in self._kinds:
            return
        if not (pages := self.follow(way.links, _PROBES)):
            is_met = any(page.form(page.key) == way.form for page in self._source.seen)
            if self._source.left and not is_met:
                self.found.dead.add(way.form)
            return
        count = parent.reach(
            [{k.key for k in way.on(p)} for p in parent.pages], parent.length_of(way)
        )
        is_elsewhere = parent.is_elsewhere or (parent is self._start and way.is_aside)
        self._add(kind := Kind(pages, parent, way, count, standing, is_elsewhere))
        if parent is self._start and not kind.are_records and len(way.keys) <= 3 * _SECTIONS:
            if kind.likeness < 0.6:
                for page in pages:
                    self._section(page.url, standing)

    def _lead_to_sections(self) -> None:
        start = self._start.pages[0]
        found = doors.sections(start, self._start.main_way, self.clues.hints_at)
        for url, promise in found[:_SECTIONS]:
            self._leads.append(
                _Lead(promise, partial(self._section, url, promise), is_section=True)
            )

    def _section(self, url: str, promise: float) -> None:
        """One of the site's main pages, which may be the directory or a part of it."""
        start = self._start.pages[0]
        page = self._source.get(url)
        if page is None or page.key in {start.key, *self._sections}:
            return
        self._sections.add(page.key)
        is_elsewhere = not start.is_home and not doors.is_near(start, page.key)
        standing = min(1, 0.2 + doors.promise(page, start) / 15) * (0.5 + min(0.5, promise)) * 0.99
        self._add(kind := Kind([page], standing=standing, is_elsewhere=is_elsewhere))
        if found := doors.siblings(start, kind, self._source.seen):
            way, pages = found
            self._add(Kind(pages, self._start, way, len(way.keys), standing, is_elsewhere))

    def _lead_by_sitemap(self) -> None:
        kinds = [family for family in self.sitemap.families() if not family.is_furniture]
        kinds = sorted(kinds, key=lambda family: not self._is_near(family))[:3]
        sizes = [len(self.sitemap.known(family)) for family in kinds]
        for family, size in zip(kinds, sizes, strict=True):
            share = min(1, size / sizes[0])
            promise = 0.6 * share**0.7 * (1 if self._is_near(family) else 0.15)
            self._leads.append(_Lead(promise, partial(self._by_sitemap, family, promise, [])))

        if loose := self.sitemap.at_root():  # a last resort, as pages of all sorts lie there
            self._leads.append(_Lead(0.1, partial(self._by_sitemap, loose, 0.3, [])))

    def _is_near(self, family: Family) -> bool:
        start = self._start.pages[0]
        return start.is_home or doors.is_near(
            start, "/".join([start.root.partition("/")[0], *family.folders, ""])
        )

    def _by_sitemap(self, family: Family, standing: float, known: list[Sample]) -> None:
        if any(kind.family == family for kind in self._kinds):
            return
        listed = self.sitemap.pages(family)
        pages = known or [page for page in self._source.seen if page.key in listed][:1]
        # The first is often the kind's own overview.
        unread = [
            url
            for url in spread(list(listed.values()))[1:]
            if key_of(url) not in self._source.asked
        ]
        unread.sort(
            key=lambda url: any(family.part(key_of(url)) == family.part(p.key) for p in pages)
        )
        pages = [*pages, *filter(None, map(self._source.get, unread[: _PROBES - len(pages)]))]
        if pages:
            is_elsewhere = not self._is_near(family) or pages[0].translates(self._start.pages[0])
            self._add(Kind(pages, None, None, len(listed), standing, is_elsewhere, family))

    def _render(self, kind: Kind) -> None:
        if kind not in self._kinds:
            return
        form, shown = kind.pages[0].form(kind.pages[0].key), []
        for page in kind.pages if form not in self._served_whole or not kind.way else []:
            if rendered := self._source.get(page.url, rendered=True):
                rendered.via = page.via
                shown.append(rendered)
            if not shown or len(shown[0].content) <= len(kind.pages[0].content) + 1:
                self._served_whole.add(form)
                return
        if shown and (built := replace(kind, pages=shown)).own_size > 1.5 * kind.own_size:
            self._swap(kind, built)
            if built is self._start:
                self._lead_to_sections()

    def _search(self, kind: Kind, url: str) -> None:
        """Reads one more of the kind's pages, in case it shows the name that the user gave."""
        page = self._source.get(url, rendered=kind.pages[0].is_rendered)
        if page and self.clues.are_on(page):
            self._add(replace(kind, pages=[*kind.pages, page]))


def _raised(lead: _Lead) -> _Lead:
    return replace(lead, promise=max(lead.promise, 0.75 * lead.promise**0.15))
