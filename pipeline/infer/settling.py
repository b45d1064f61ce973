"""Reads more pages of each level of a route, and works out how the level leads on."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.extract import text
from pipeline.infer import chains, pagers, resemblance, search, siblings, subjects, trees
from pipeline.infer.levels import Level, listing_of
from pipeline.infer.links import Link
from pipeline.infer.routes import Route
from pipeline.infer.sample import Sample, Source, has_one_link, spread
from pipeline.infer.survey import Survey
from pipeline.infer.ways import ways_on

# Enough record pages to meet a field that one record in four has, nine times in ten.
RECORD_PAGES, FEWEST_RECORD_PAGES = 9, 4
_LIST_PAGES, _FEW_LISTINGS = 3, 8
_AS_GOOD = 3  # in score
_LONGEST_PAGE = 50  # entries; a site that shows more at once does not split its lists


class Settler:
    def __init__(self, routes: Sequence[Route], survey: Survey, source: Source) -> None:
        """The first route is taken. The others end at the same records."""
        self._routes, self._survey, self._source = routes, survey, source
        self.levels = [Level(step) for step in routes[0].steps]
        self._join_routes()
        self._join_shelves()
        self._join_styles()
        self._drop_listings()

    def _drop_listings(self) -> None:
        """From the records' samples, by those of them that are beyond doubt."""
        records, clues = self.levels[-1], self._survey.clues
        pages = dict.fromkeys(page for route in self._routes for page in route.kind.pages)
        sure = [p for p in pages if clues.is_heading_of(p) or subjects.subject(p)]
        if sure and not records.is_list:
            kept = [p for p in records.pages if not resemblance.is_listing(p, sure, self._listings)]
            records.pages = kept or sure[:2]

    @property
    def _listings(self) -> list[Sample]:
        return [page for route in self._routes for step in route.steps[:-1] for page in step.pages]

    def _vet_kin(self, listing: Level) -> None:
        """A listing may link its categories under URLs like those of its records."""
        assert listing.way is not None
        for found in listing.kin(listing.way)[:2]:
            keys = {link.key for link in found}
            is_apart = len(keys) > 2 and keys.isdisjoint(listing.way.keys | self._source.asked)
            if is_apart and self._can_spare(4):
                self._survey.follow(found, 1, rendered=self.levels[-1].is_rendered)
        listing.listings = {page.key for page in self._source.seen if self._is_listing(page)}

    def _vet_forms(self, listing: Level) -> None:
        """One style of link may serve for the records, and for guides in a folder of their own."""
        assert listing.way is not None
        way, records = listing.way, self.levels[-1]
        [(usual, most), *others] = Counter(k.form for k in way.links).most_common()
        models = [page for page in records.pages if page.form(page.key) == usual]
        if most < 0.6 * len(way.links) or not models[1:] or usual.split(" ")[1] == "":
            return
        for form, _ in others[:3]:
            found = [link for link in way.links if link.form == form]
            is_read = any(link.key in self._source.asked for link in found)
            is_affordable = is_read or self._can_spare(5)
            for page in self._survey.follow(found, is_affordable, rendered=records.is_rendered):
                if resemblance.is_stranger(page, models) and not self._survey.clues.is_heading_of(
                    page
                ):
                    listing.strangers.add(form)
        records.pages = [p for p in records.pages if p.form(p.key) not in listing.strangers]

    def _is_listing(self, page: Sample) -> bool:
        return resemblance.is_listing(page, self.levels[-1].pages, self._listings)

    def _join_routes(self) -> None:
        """The pages of one level may each have their list in another style."""
        own, *others = (route.kind for route in self._routes)
        if own.parent is None or own.parent.way is None or self._routes[0].cards:
            return
        listing = self.levels[-2]
        for kind in others:
            if kind.way and kind.parent and listing.way and kind.parent.way is own.parent.way:
                if not set(kind.way.pages) & set(listing.way.pages):
                    listing.add(kind.way.pages)
                    listing.way = listing.way.joined(kind.way)

    def _join_shelves(self) -> None:
        """A list may go on in the same markup with records that lie in another folder."""
        listing, records = self.levels[max(0, len(self.levels) - 2)], self.levels[-1]
        way = listing.way
        if way is None or records.is_list or listing.pages[1:] or listing.pages[0].is_home:
            return
        for other in ways_on(listing.pages):
            if other.path == way.path and other.keys.isdisjoint(way.keys) and self._can_spare(4):
                found = self._survey.follow(other.links, 1, rendered=records.is_rendered)
                if found and resemblance.is_twin(found[0], records.pages):
                    records.add(found)
                    listing.way = way = way.joined(other)

    def _join_styles(self) -> None:
        """A page may have rich cards for those who pay, and plain rows for the rest."""
        route = self._routes[0]
        taken = [route.cards] if route.cards and route.cards.has_facts else []
        for other in (
            sorted(self._survey.found.weighed(), key=lambda own: -own.merit) if taken else []
        ):
            cards = other.cards
            if cards and other.kind is route.kind and other.merit > route.merit - _AS_GOOD:
                if cards.has_facts and cards.is_structured and all(map(cards.is_apart_from, taken)):
                    taken.append(cards)
                    self.levels[-1].styles.append(cards.entries[0])

    def settle_lists(self) -> None:
        levels = self.levels
        if listing_of(levels) < 0:
            return
        for index in range(listing_of(levels) + 1):
            self._settle(index)
        self._settle_tree()
        self._add_examples()
        listing = levels[at := listing_of(levels)]
        is_unread = bool(self._heads(at) - {page.key for page in listing.pages})
        is_short = max(len(listing.listed(page)) for page in listing.pages) <= _LONGEST_PAGE
        if is_unread and is_short and "pagination" not in listing.settings:
            if guess := chains.precaution(listing.pages):
                listing.settings["pagination"] = guess
        if at > 0 and listing.cards:
            siblings.gather(levels[at - 1], listing, self._source)
        if levels[0].way:
            levels[0].pass_over([])

    def sample_records(self, count: int) -> None:
        """Brings a last level of records' own pages up to `count`, and to those of the examples."""
        records, clues = self.levels[-1], self._survey.clues
        if records.is_list:
            return
        depths = {key.count("/") for key in self._routes[0].kind.keys}
        for page in (page for route in self._routes for page in route.kind.pages):
            is_beside = page.key.count("/") in depths
            is_wanted = (is_beside and len(records.pages) < count) or clues.are_on(page)
            if is_wanted and page.is_rendered == records.is_rendered and not self._is_listing(page):
                records.add([page])
        if self.levels[1:]:
            named = list(filter(clues.pull, self.levels[-2].links()))
            records.add(self._survey.follow(named, 1, rendered=records.is_rendered))
            if count == RECORD_PAGES:
                self._sample_the_end()
            self._sample(len(self.levels) - 1, count)
            return
        listed = self._survey.sitemap.known(self._routes[0].kind.family)
        for url in spread(list(listed.values()))[: count + 3]:
            if len(records.pages) < count:
                found = self._source.get(url, rendered=records.is_rendered)
                records.add([found] if found and not self._is_listing(found) else [])

    def _sample_the_end(self) -> None:
        """A long list's first pages may have only the newest records, or those of one sort."""
        listing, records = self.levels[-2:]
        row = pagers.numbered(listing.pages[0].document)
        if row is None or len(self.levels) > 2 or listing.is_rendered or not self._can_spare(2):
            return
        if page := self._source.get(row.links[max(row.links)][1]):
            found = self._survey.follow(listing.links([page]), 2, rendered=records.is_rendered)
            records.add([own for own in found if not self._is_listing(own)])

    def _add_examples(self) -> None:
        """Gives the levels the pages that show the examples, so that those can pin their fields."""
        levels, clues = self.levels, self._survey.clues
        if clues.named and self._routes[0].signs["example"] and not levels[-1].is_list:
            levels[-1].add([clues.named])
        listing = levels[listing_of(levels)]
        showing = [page for page in self._source.seen if clues.are_on(page)]
        like = [page for page in showing if page.title_path == listing.pages[0].title_path]
        listing.add([page for page in like if listing.has_its_list(page)][:1])
        search.look_for(clues.examples, levels, self._source, FEWEST_RECORD_PAGES + 3)

    def _can_spare(self, requests: int) -> bool:
        return self._source.left >= FEWEST_RECORD_PAGES + requests

    def _settle(self, index: int) -> None:
        level = self.levels[index]
        if index and self._can_spare(4):
            self._sample(index, _LIST_PAGES)
        if index == listing_of(self.levels) > 0 and not level.is_rendered:
            self._sample_more_listings(index)
        if index == len(self.levels) - 2 and not self.levels[-1].is_list:
            self._vet_forms(level)
            self._vet_kin(level)
        level.aim()
        level.paginate(self._heads(index), self._source)
        level.aim()

    def _sample_more_listings(self, index: int) -> None:
        """Only a full listing has a pager, and only all of them show that no record is missed."""
        level = self.levels[index]
        are_few = len(self._heads(index)) <= _FEW_LISTINGS
        for count in range(_LIST_PAGES + 1, _FEW_LISTINGS + 1):
            is_paged = any(pagers.next_link(page.document) for page in level.pages)
            if self._can_spare(2 if level.cards else 8) and (are_few or not is_paged):
                self._sample(index, count, fullest=True)

    def _settle_tree(self) -> None:
        trees.fold(self.levels)
        at = listing_of(self.levels)
        listing = self.levels[at]
        if "recurse" not in listing.settings and self._can_spare(3):
            is_tree = trees.branch(listing, self._survey, is_start=not at)
            if is_tree and "pagination" not in listing.settings:
                listing.paginate({page.key for page in listing.pages}, self._source)

    def _heads(self, index: int) -> set[str]:
        return {link.key for link in self.levels[index - 1].links()} if index else set()

    def _sample(self, index: int, count: int, *, fullest: bool = False) -> None:
        """Brings the level up to `count` pages."""
        level = self.levels[index]
        known = {page.key for page in level.pages}
        fresh = [link for link in self.levels[index - 1].links() if link.key not in known]
        if fullest:  # a link often says how many entries lie behind it
            fresh = sorted(filter(_stated_count, fresh), key=_stated_count)[-1:] or fresh
        if (more := count - len(level.pages)) > 0:
            pages = self._survey.follow(fresh, more, rendered=level.is_rendered)
            level.add([page for page in pages if level.is_list or not self._is_listing(page)])


def _stated_count(link: Link) -> int:
    parent = link.node.parent
    holder = parent if parent is not None and has_one_link(parent) else link.node
    return max(map(int, re.findall(r"\b\d{1,4}\b", text.text(holder))), default=0)
