"""Whether a route reaches all of the records, and what would reach those that it misses."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

from pipeline import urls
from pipeline.infer import links, pagers, subjects, targeting
from pipeline.infer.entries import Cards
from pipeline.infer.families import Family
from pipeline.infer.furniture import Zone
from pipeline.infer.levels import Level
from pipeline.infer.links import Way
from pipeline.infer.plan import Setting
from pipeline.infer.sample import Sample, Source, key_of, overlap, spread
from pipeline.infer.sitemap import Sitemap

_PROBES = 4
_ALIKE = 0.4  # the share of its outline that a record's page has in common with some other
_MOST_STARTS = 4
_SHORT_CHAIN = 8  # pages, which are few enough to read them all
# Links bring regions and categories, so a guess must fall well short before they are given up.
_SURELY_SHORT, _LIKELY_SHORT = 0.99, 0.85


class Coverage:
    """For levels that end in a listing and the records' own pages."""

    def __init__(self, levels: Sequence[Level], source: Source) -> None:
        self._levels, self._source = levels, source
        self._listing, self._records = levels[-2:]

    def by_sitemap(self, sitemap: Sitemap) -> Setting | None:
        """The `start_urls` that replace the listings, if a sitemap has more records than they."""
        if self._family is None:
            return None
        known, listing = sitemap.pages(self._family), self._listing
        if len(self._levels) == 2 and 0 < len(known) <= _SHORT_CHAIN * len(
            listing.listed(listing.pages[0])
        ):
            listing.read_on(self._source, min(_SHORT_CHAIN, self._source.left - 2 * _PROBES))
        listed = self._listed()
        unlisted = [url for key, url in known.items() if key not in listed]
        reach = self._reach(len(known))
        if not unlisted or reach >= len(known) * (_SURELY_SHORT if self._is_read else self._margin):
            return None
        is_stale = len(listed - known.keys()) > 0.1 * len(listed) and len(known) < 2 * reach
        if is_stale or self._cards_say_more() or not self._are_records(unlisted):
            return None
        note = f"the listings {'link' if self._is_read else 'seem to link about'} {round(reach):,}"
        return from_sitemap(sitemap, self._family, f", and {note}")

    def by_other_lists(self) -> Setting | None:
        """The `start_urls` that add the other pages which were seen to list further records."""
        listing, family = self._listing, self._family
        if family is None or len(self._levels) > 2 or not self._is_read:
            return None
        assert listing.way is not None
        starts = listing.pages[:1]
        others = [p for p in self._source.seen if not family.holds(p.key) and not p.is_rendered]
        while others and len(starts) < _MOST_STARTS:
            listed = self._listed()
            page = max(others, key=lambda p: len({k.key for k in self._kin_on(p)} - listed))
            others.remove(page)
            fresh = [link.url for link in self._kin_on(page) if link.key not in listed]
            if not fresh or not self._are_records(fresh, 2):
                break
            starts.append(page)
            listing.add([page])
            listing.take(listing.way.joined(Way(self._kin_on(page), listing.way.zone)))
        note = "Each lists records that the others lack"
        for way in links.ways(starts[:1]) if starts[1:] else []:
            kind = way.largest_kind()
            if any(page.key in kind.keys for page in starts[1:]) and Family.of(
                kind.keys
            ).is_telling(starts[0].root):
                found = targeting.for_links(kind, starts[:1])
                listing.settings["recurse"] = Setting({"selector": found.value}, note, found.doubt)
                starts = [page for page in starts if page is starts[0] or page.key not in kind.keys]
                break
        return Setting([urls.display(page.url) for page in starts], note) if starts[1:] else None

    def by_neighbours(self) -> None:
        """Lets records lead to each other, unless the listings are known to have them all."""
        pages = self._records.pages
        found = [link for page in pages for link in self._kin_on(page)]
        fresh = [link.url for link in found if link.key not in self._listed()]
        is_one_list = len(self._levels) == 2 and "recurse" not in self._listing.settings
        if not fresh or (is_one_list and not self._is_read):
            return
        selector = targeting.for_links(Way(found, Zone.CONTENT), pages)
        followed = [k.key for page in pages for k in targeting.links_found(page, selector.value)]
        if (
            self._family
            and all(map(self._family.holds, followed))
            and (not self._source.left or self._are_records(fresh, 1))
        ):
            note = "Reaches records that only other records link to"
            doubt = "such a record is given the category of the one that links to it"
            self._records.settings["recurse"] = Setting(
                {"selector": selector.value}, note, doubt * (not is_one_list)
            )

    @cached_property
    def _family(self) -> Family | None:
        """None if URLs do not tell records from lists, or if the user chose a part of the site."""
        family, start = Family.of(self._listed()), self._source.seen[0]
        lists = {page.key for level in self._levels[:-1] for page in level.pages}
        if not family.is_telling(start.root) or any(map(family.holds, lists)):
            return None
        depth = start.key.count("/")
        is_top = depth <= start.root.count("/") + 1 and "?" not in start.key
        is_above = list(family.folders[:depth]) == links.folder(start.key).split("/")[1:]
        return family if is_top or (is_above and "?" not in start.key) else None

    @property
    def _margin(self) -> float:
        return _SURELY_SHORT if len(self._levels) == 2 else _LIKELY_SHORT

    @property
    def _is_read(self) -> bool:
        """Whether the samples are all of the pages that a crawl would find lists on."""
        read = self._source.asked
        for level in self._levels[:-1]:
            paging = level.settings.get("pagination")
            if "recurse" in level.settings or (paging and level.is_rendered):
                return False
            if paging and paging.value["type"] in ("load_more", "infinite_scroll"):
                return False
            later = (pagers.next_link(page.document) for page in level.pages if paging)
            onward = [key_of(link.url) for link in later if link]
            onward += [link.key for link in level.links()] if level is not self._listing else []
            if not read.issuperset(onward):
                return False
        return True

    def _cards_say_more(self) -> bool:
        """Whether contacts or prices stand only on the listings."""
        return Cards(self._listing.entries()).has_facts and not subjects.are_records(
            self._records.pages, []
        )

    def _listed(self) -> set[str]:
        return {link.key for link in self._listing.links()}

    def _kin_on(self, page: Sample) -> list[links.Link]:
        return [k for k in links.links_on(page) if self._family and self._family.holds(k.key)]

    def _reach(self, total: int) -> float:
        """How many of `total` records the listings link, as far as the samples tell."""
        if self._is_read:
            return len(self._listed())
        *upper, each = (level.breadth() for level in self._levels[:-1])
        lists = math.prod(upper)
        shown = sum(len(self._listing.listed(page)) for page in self._listing.pages)
        if upper and shown > 1.1 * len(self._listed()):  # they overlap, as tags do
            return float(total * (1 - (1 - min(1, each / max(total, 1))) ** lists))
        return lists * each

    def _is_record(self, page: Sample) -> bool:
        known = self._records.pages
        # A category's page may lie among its records, and look much like them.
        if len(self._kin_on(page)) > 2 * max(len(self._kin_on(own)) for own in known) + 5:
            return False
        return any(
            overlap(page.outline, own.outline) > _ALIKE
            or (own.title_path is not None and own.title_path == page.title_path)
            for own in known
        )

    def _are_records(self, found: Sequence[str], count: int = _PROBES) -> bool:
        """Reads a few. Those that are records also serve as samples."""
        records, tried = self._records, spread(list(dict.fromkeys(found)))[:count]
        pages = [self._source.get(url, rendered=records.is_rendered) for url in tried]
        alike = [page for page in pages if page and self._is_record(page)]
        records.add(alike)
        return len(alike) >= 0.75 * len(tried)


def from_sitemap(sitemap: Sitemap, family: Family, remark: str = "") -> Setting:
    note = f"The sitemap lists {len(sitemap.pages(family)):,} such pages{remark}"
    return Setting([{"sitemap": sitemap.url, "match": family.pattern}], note)
