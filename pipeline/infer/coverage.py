"""Whether a route reaches all of the records, and the further starts that reach the rest."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from pipeline import urls
from pipeline.infer import links, pagers, targeting, vocabulary
from pipeline.infer.families import Family, literal
from pipeline.infer.furniture import Zone
from pipeline.infer.levels import Level, listing_of
from pipeline.infer.links import Link, Way
from pipeline.infer.membership import Membership
from pipeline.infer.plan import Setting
from pipeline.infer.sample import Sample, Source, key_of, overlap, repeated, spread
from pipeline.infer.sitemap import Sitemap

_KEPT = 8  # requests, for the records
_SHORT_CHAIN = 8  # pages, which are few enough to read them all
_PAGE_NAME = r"^(?:\w+://)?(?:www\.)?(.*?)(?:/index\.\w+|\.html?|/)?$"
_FILE_NAME = r"([^/]+?)(?:/index\.\w+|\.html?|/)?$"
_STRAYS = 2  # pages that are read in case they are listings which the route misses


class Coverage:
    """The last level's pages are what is looked for, be they records or lists of them."""

    def __init__(
        self, levels: Sequence[Level], source: Source, others: set[str], family: Family | None
    ) -> None:
        """`others` are the pages that other routes to the same records were seen to reach.

        `family` is that of the last level's pages, if the route has no links to them.
        """
        self._levels, self._source, self._last = levels, source, levels[-1]
        above = [{link.key for link in level.links()} for level in levels[:-2]]
        above += [{page.key} for level in levels[:-1] for page in level.pages]
        self._members = Membership(self._last, source, self._listed() | others, above, family)
        self._mapped: dict[str, str] = {}
        # If the crawl will meet a page under two URLs, a regex for what those have in common.
        self.same_page: str | None = None

    def further_starts(self, sitemap: Sitemap, *, is_needed: bool) -> list[Setting]:
        """`is_needed` says that the route has no start of its own."""
        if not is_needed and not self._is_all_wanted():
            return []
        if not is_needed and len(self._levels) == 1:
            return self._other_lists()
        found = [self._by_sitemap(sitemap, is_needed=is_needed), self._by_browsing()]
        found += [] if found[1] or is_needed else self._other_lists()
        if not self._mapped and not self._last.is_list:
            self._by_neighbours()
        spellings = {urls.identity(url) for url in self._mapped.values()}
        spellings |= {urls.identity(link.url) for link in self._links(is_browsed=bool(found[1]))}
        if len(spellings) > len(set(map(page_name, spellings))) + 1:
            self.same_page = _PAGE_NAME
        if not self._last.is_list and self._is_in_several_folders():
            self.same_page = _FILE_NAME
        return [setting for setting in found if setting]

    def _by_sitemap(self, sitemap: Sitemap, *, is_needed: bool) -> Setting | None:
        if self._members.family:
            sitemap.pages(self._members.family)
            self._members.leave_out(sitemap.known())
        if self._members.family is None:
            return None
        known = sitemap.known(self._members.family)
        self._read_short_list(len(known))
        listed = set(map(page_name, self._listed()))
        unlisted = [url for key, url in known.items() if page_name(key) not in listed]
        if not (self._members.confirm(unlisted) or is_needed) or self._members.family is None:
            return None
        self._mapped = sitemap.known(self._members.family)
        found = from_sitemap(sitemap, self._members.family)
        linked = f", and the listings link {len(listed):,}" * self._is_read()
        remark = f"{linked}; it brings any that they miss" * (not is_needed)
        return Setting(found.value, found.note + remark)

    def _by_browsing(self) -> Setting | None:
        if self._members.family is None or self._last.is_list:
            return None
        reached = {page_name(key) for key in (*self._listed(), *self._mapped)}
        if not self._mapped:
            self._read_strays()
        fresh = {
            page: [k.url for k in self._kin_on(page) if page_name(k.key) not in reached]
            for page in self._source.seen
            if not page.is_rendered and not self._members.family.holds(page.key)
        }
        if any(fresh.values()) and self._read_short_list(0):
            return self._by_browsing()
        if self._is_read() and not self._members.family.is_named(self._last.pages[0].root):
            return None  # its folders are all known, and the pattern would let in any other
        if not (self._mapped or self._is_read()):
            # The route's own listings were not all read, and one list of everything misses nothing.
            own = (
                self._lists()
                if not (self._is_one_list() and self._has_its_end())
                else {page.key for page in fresh}
            )
            fresh = {page: found for page, found in fresh.items() if page.key not in own}
        if not self._members.confirm([url for found in fresh.values() for url in found], 2):
            return None
        hubs = [page for page in self._source.seen if self._kin_on(page)]
        keys = {p.key for p in hubs if not self._members.family.holds(p.key)} | self._lists()
        start = self._source.seen[0]
        note = (
            f"Other pages link such records too, as {next(p for p in fresh if fresh[p]).url} does"
        )
        entry = {"browse": urls.display(start.url), "match": self._members.family.pattern}
        note += ". This start looks through them for any that are missed"
        return Setting(entry | {"follow": _folders(keys, start.root)}, note)

    def _other_lists(self) -> list[Setting]:
        """Starts on the pages that were seen to have the listings' very list, with more entries."""
        at = listing_of(self._levels)
        listing = self._levels[at]
        reached = self._lists() | self._mapped.keys() | {page.key for page in listing.pages}
        shown = self._mapped.keys() | set().union(*map(listing.listed, listing.pages))
        # Unless all of the route's lists were read, these may only repeat them.
        is_unread = "pagination" in listing.settings or not self._source.asked.issuperset(
            self._listed()
        )
        if "recurse" in listing.settings or (
            is_unread if listing.cards else self._is_one_list() and not self._is_read()
        ):
            return []
        found = []
        for page in self._source.seen:
            later = pagers.numbered(page.document)
            is_other = (
                page.key not in reached
                and page not in self._last.pages
                and not (later and later.current > 1)
            )
            if is_other and page.is_rendered == listing.is_rendered and listing.has_its_list(page):
                if len(fresh := listing.listed(page) - shown) > 1:
                    shown |= fresh
                    start = {"url": urls.display(page.url), "level": at}
                    found.append(Setting(start, "It has the same kind of list, with other entries"))
        return found

    def _by_neighbours(self) -> None:
        """Lets records lead to each other, unless the listings are known to have them all."""
        pages, family = self._last.pages, self._members.family
        found = [link for page in pages for link in self._kin_on(page)]
        listed = self._listed()
        fresh = [link.url for link in found if link.key not in listed]
        is_one_list = self._is_one_list()
        if not fresh or not family or (is_one_list and not self._is_read()):
            return
        selector = targeting.for_links(Way(found, Zone.CONTENT), pages)
        followed = [k.key for page in pages for k in targeting.links_found(page, selector.value)]
        if all(map(family.holds, followed)) and self._members.confirm(fresh, 1):
            note = "Reaches records that only other records link to"
            doubt = "such a record is given the category of the one that links to it"
            self._last.settings["recurse"] = Setting(
                {"selector": selector.value}, note, doubt * (not is_one_list)
            )

    def _is_in_several_folders(self) -> bool:
        """Whether a record's page also lies beneath each of its categories, as in many shops."""
        found = [k for page in self._source.seen for k in links.links_on(page)]
        places: dict[str, dict[str, str]] = defaultdict(dict)
        for link in (*self._links(), *found):
            places[links.last_part(link.key)].setdefault(page_name(link.key), link.url)
        own = [places[links.last_part(key)] for key in sorted(self._listed())]
        own = [spelt for spelt in own if len(spelt) > 1]
        if len(own) < 3 or self._source.left < 2:
            return False
        read = self._source.asked
        pair = list(
            max(own, key=lambda spelt: sum(key_of(url) in read for url in spelt.values())).values()
        )[:2]
        one, other = (self._source.get(url, rendered=self._last.is_rendered) for url in pair)
        if one is None or other is None or one.heading != other.heading or one is other:
            return False
        return overlap(*({own for _, own in page.content} for page in (one, other))) > 0.8

    def _read_short_list(self, total: int) -> bool:
        """Reads a sole list to its end if that is near. True if it was not read before."""
        listing, before = self._levels[0], len(self._levels[0].pages)
        if len(self._levels) == 2:
            first = listing.pages[0]
            length = max(total / max(1, len(listing.listed(first))), pagers.length(first.document))
            if length <= _SHORT_CHAIN:
                listing.read_on(self._source, min(_SHORT_CHAIN, self._source.left - _KEPT))
        return len(listing.pages) > before

    def _read_strays(self) -> None:
        """A record links to its category, which may be one that the route does not reach."""
        assert self._members.family is not None
        every = [links.links_on(page) for page in self._last.pages]
        known = (
            self._lists() | self._source.asked | repeated([[k.key for k in own] for own in every])
        )
        strays = [
            link.url
            for own in every
            for link in own
            if link.key not in known and not self._members.family.holds(link.key)
        ]
        for url in spread(strays)[:_STRAYS] if len(self._levels) <= 3 else []:
            if self._source.left > _KEPT:
                self._source.get(url)

    def _is_one_list(self) -> bool:
        top = self._levels[0]
        is_group = links.lies_in(vocabulary.GROUPS, top.pages[0].key, top.pages[0].root)
        return len(self._levels) == 2 and "recurse" not in top.settings and not is_group

    def _has_its_end(self) -> bool:
        """Whether the last page that the sole list's pager names can be read."""
        row = pagers.numbered(self._levels[0].pages[0].document)
        if row is None or self._source.left <= _KEPT // 2:
            return True
        return self._source.get(row.links[max(row.links)][1]) is not None

    def _is_all_wanted(self) -> bool:
        """A start on one category stays within it."""
        start, family = self._source.seen[0], self._members.family
        depth = start.key.count("/")
        # A start below the home page that is itself the list is all that the user asked for.
        is_top = depth <= start.root.count("/") + (not self._last.is_list or len(self._levels) > 1)
        is_above = family and list(family.folders[:depth]) == links.folder(start.key).split("/")[1:]
        return "?" not in start.key and bool(is_top or is_above)

    def _is_read(self) -> bool:
        """Whether the samples are all of the pages that a crawl would find lists on."""
        for level in self._levels[:-1]:
            paging = level.settings.get("pagination")
            if "recurse" in level.settings or (paging and level.is_rendered):
                return False
            if paging and paging.value["type"] in ("load_more", "infinite_scroll"):
                return False
            later = (pagers.next_link(page.document) for page in level.pages if paging)
            onward = [key_of(link.url) for link in later if link]
            onward += [link.key for link in level.links()] if level is not self._levels[-2] else []
            if not self._source.asked.issuperset(onward):
                return False
        return True

    def _links(self, *, is_browsed: bool = False) -> list[Link]:
        found = self._levels[-2].links() if self._levels[1:] else []
        return found + [k for page in self._source.seen if is_browsed for k in self._kin_on(page)]

    def _listed(self) -> set[str]:
        return {link.key for link in self._links()}

    def _lists(self) -> set[str]:
        """The pages of the levels above the last, as far as they are known."""
        read = {page.key for level in self._levels[:-1] for page in level.pages}
        return read | {link.key for level in self._levels[:-2] for link in level.links()}

    def _kin_on(self, page: Sample) -> list[Link]:
        family = self._members.family
        return [link for link in links.links_on(page) if family and family.holds(link.key)]


def from_sitemap(sitemap: Sitemap, family: Family) -> Setting:
    note = f"The sitemap lists {len(sitemap.known(family)):,} such pages"
    return Setting({"sitemap": sitemap.url, "match": family.pattern}, note)


def page_name(url: str) -> str:
    """Equal for the spellings that a server may treat as one page, though a crawl cannot."""
    return re.sub(_PAGE_NAME, r"\1", url)


def _folders(keys: set[str], root: str) -> str:
    """A regex for the pages that lie where these do."""
    paths = [key.removeprefix(root).partition("?")[0].split("/")[1:] for key in keys]
    names = {literal(path[0]) for path in paths if path[1:]}
    options = sorted(names) if len(names) <= 8 else ["[^/]+"]
    start = "//[^/]+" + "".join(f"/{literal(part)}" for part in root.split("/")[1:])
    inside = f"(?:{'|'.join(options)})/|" * bool(options)
    return f"{start}/(?:{inside}[^/]*(?:/page/\\d+)?/?(?:index\\.\\w+)?(?:\\?|$))"
