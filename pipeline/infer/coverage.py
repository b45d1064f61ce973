"""The further starts that reach the records which a route may miss."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pipeline import urls
from pipeline.infer import aliases, folders, links, pagers, targeting
from pipeline.infer.aliases import page_name
from pipeline.infer.families import Family, literal
from pipeline.infer.furniture import Zone
from pipeline.infer.levels import Level, listing_of, names_of
from pipeline.infer.links import Link
from pipeline.infer.membership import Membership
from pipeline.infer.plan import Setting
from pipeline.infer.probing import Probe
from pipeline.infer.reach import KEPT, Reach
from pipeline.infer.sample import Sample, Source, repeated, spread
from pipeline.infer.sitemap import Sitemap
from pipeline.infer.ways import Way

_LANGUAGE = re.compile(r"/[a-z]{2}(?:-[A-Za-z]{2})?(?=/)")
_FEW_CATEGORIES = 5
_STRAYS = 2  # pages that are read in case they are listings which the route misses
_MOST_FOLDERS = 8  # that a pattern names


class Coverage:
    """The last level's pages are what is looked for, be they records or lists of them."""

    def __init__(
        self, levels: Sequence[Level], source: Source, others: set[str], family: Family | None
    ) -> None:
        """`others` are the pages that other routes to the same records were seen to reach.

        `family` is that of the first level's pages, if only the sitemap leads to them.
        """
        self._levels, self._source, self._last = levels, source, levels[-1]
        self._family, self._reach = family, Reach(levels, source)
        own = None if levels[1:] else family
        keys = self._reach.listed()
        keys |= _untranslated(others, keys)
        if own and not all(map(own.holds, keys)):  # it may be one region's
            wider = Family.of_most(keys | {page.key for page in self._last.pages})
            own = wider if wider.total_depths == own.total_depths else own
        self._members = Membership(self._last, source, keys, self._reach.above(), own)
        self._mapped: dict[str, str] = {}
        self._is_browsed = self._has_canonical = False

    def starts(self, sitemap: Sitemap) -> list[Setting]:
        """The route's own comes first."""
        if self._family and not self._levels[1:]:
            self._by_sitemap(sitemap)
            if not self._last.is_list:
                self._by_neighbours()
            starts = sitemap.starts(self._members.family or self._family)
            return starts + self._at_last_level(self._by_probing(sitemap))
        if self._family:
            starts = sitemap.starts(self._family)
        else:
            starts = [Setting(urls.display(self._levels[0].pages[0].url))]
        if not self._is_all_wanted():
            return starts
        if (own := self._members.family) and self._source.seen[0].is_home:
            if not self._last.is_list and (
                wider := folders.regions(self._last, own, sitemap, self._source)
            ):
                self._members.widen(wider)
        found = self._by_sitemap(sitemap) if self._levels[1:] else []
        found = found or self._by_canonical(sitemap)
        found += self._by_browsing(sitemap) if self._levels[1:] and not self._has_canonical else []
        starts += self._at_last_level(found + self._by_probing(sitemap))
        if self._members.is_among_lists and self._members.family and found and self._levels[2:]:
            rule = {"links": [{"url": self._members.family.pattern}]}
            note = "Some links lead straight to a record, which the other start brings"
            self._levels[-3].settings["ignore"] = Setting(rule, note)
        # A record that is reached by way of another is given that one's category.
        is_covered = self._mapped or (self._is_browsed and not self._reach.is_one_list())
        if not (is_covered or self._last.is_list):
            self._by_neighbours()
        return starts if self._is_browsed else starts + self._other_lists()

    def mark_records(self) -> None:
        """Keeps the further starts from making rows of other pages. Wants all of the samples."""
        is_swept = self._mapped or self._is_browsed or (self._family and not self._levels[1:])
        if is_swept and (marker := self._members.marker()):
            self._last.settings["record_selector"] = marker
        mimics = list(filter(self._last.is_mimicked_on, self._source.seen)) if is_swept else []
        if mimics and self._last.cards:
            if not targeting.for_cards(self._last.cards, mimics).doubt:
                self._last.spare(mimics)

    def same_page(self) -> str | None:
        """A regex for what a record's URLs have in common, if the starts lead to several."""
        if self._has_canonical:
            return aliases.FILE_NAME
        seen = [k for page in self._source.seen if self._is_browsed for k in self._kin_on(page)]
        met = [*self._mapped.values(), *(link.url for link in self._reach.links() + seen)]
        return aliases.common_part(met, self._source, rendered=self._last.is_rendered)

    def _at_last_level(self, starts: list[Setting]) -> list[Setting]:
        level = {"level": names_of(self._levels)[-1]}
        return [replace(start, value=start.value | level) for start in starts]

    def _by_probing(self, sitemap: Sitemap) -> list[Setting]:
        last, reach, family = self._last, self._reach, self._members.family
        if not last.is_list and family and self._source.seen[0].is_home:
            more = folders.others(last, family, sitemap, self._source)
            doubt = "they may be another kind of thing in the same template"
            return [replace(start, doubt=doubt) for own in more for start in sitemap.starts(own)]
        is_everything = not (self._levels[1:] or self._family) and "pagination" in last.settings
        is_everything |= any(level.way and level.way.is_alphabet for level in self._levels)
        if not last.cards or last.is_rendered or is_everything or not self._is_all_wanted():
            return []
        own = family if self._mapped or self._family or not reach.is_read() else None
        return Probe(last, self._source, sitemap).starts({*reach.listed(), *self._mapped}, own)

    def _by_sitemap(self, sitemap: Sitemap) -> list[Setting]:
        members = self._members
        if members.family:
            sitemap.pages(members.family)
            members.leave_out(sitemap.known())
        known = sitemap.known(members.family) if members.family else {}
        if known:
            self._reach.read_short_list(len(known))
        listed = set(map(page_name, self._reach.listed()))
        unlisted = [url for key, url in known.items() if page_name(key) not in listed]
        if not members.confirm(unlisted) or members.family is None:
            return []
        self._mapped = sitemap.known(members.family)
        linked = f", and the listings link {len(listed):,}" * self._reach.is_read()
        note = f"{linked}; it brings any that they miss"
        return [replace(start, note=start.note + note) for start in sitemap.starts(members.family)]

    def _by_canonical(self, sitemap: Sitemap) -> list[Setting]:
        """A shop links its wares beneath their categories, and its sitemap has them elsewhere."""
        family = None if self._last.is_list else aliases.canonical_family(self._last.pages)
        known = sitemap.pages(family) if family else {}
        listed = set(map(links.last_part, self._reach.listed()))
        if family is None or listed.issuperset(map(links.last_part, known)):
            return []
        self._mapped, self._has_canonical = known, True
        note = "; it brings any that the listings miss"
        return [replace(start, note=start.note + note) for start in sitemap.starts(family)]

    def _by_browsing(self, sitemap: Sitemap) -> list[Setting]:
        family, start, reach = self._members.family, self._source.seen[0], self._reach
        if family is None or self._last.is_list:
            return []
        listed = set(map(page_name, reach.listed()))
        is_mapped = len(listed & set(map(page_name, sitemap.known(family)))) > len(listed) / 2
        if not (self._mapped and is_mapped):
            self._read_strays(family)
        if self._unreached(family):
            reach.read_short_list()
        if reach.is_read() and not family.is_named(start.root):
            # Its folders are all known, and the pattern would let in any other.
            family = family.among(reach.listed())
            if self._mapped or not family.is_named(start.root):
                return []
            self._members.family = family
        fresh = self._unreached(family)
        if not (self._mapped or reach.is_read() or self._members.is_among_lists):
            own = reach.lists()  # the unread listings may have them all
            fresh = [k for k in fresh if k.page.key not in own and not _is_later_page(k.page)]
        if self._members.confirm([link.url for link in fresh], 2):
            note = f"Other pages link such records too, as {fresh[0].page.url} does"
        elif not (is_mapped or self._lead_somewhere(fresh)) and (
            self._may_have_more(family) or self._may_be_one_section()
        ):
            note = "No sitemap has these records, and the site's other pages may link more"
        else:
            return []
        if (family := self._members.family) is None:
            return []
        hubs = {page.key for page in self._source.seen if self._kin_on(page)} | reach.lists()
        hubs |= {k.key for page in self._source.seen for k in links.links_on(page) if k.is_to_group}
        menu = {link.key for link in links.links_on(start) if not link.is_furniture}
        if not fresh:  # any main page may be the one that leads to more
            hubs |= menu
        elif reach.is_read():  # the listings are known to lack some, so each section is searched
            hubs |= {f"{key}/" for key in menu if not family.holds(key)}
        hubs |= {
            link.key
            for page in self._source.seen
            for link in links.links_on(page)
            if family.is_grouped_by(link.key)
        }
        follow = _folders({key for key in hubs if not family.holds(key)}, start.root)
        self._is_browsed = True
        entry = {"browse": urls.display(start.url), "match": family.pattern, "follow": follow}
        return [Setting(entry, f"{note}. This start looks through them for any that are missed")]

    def _lead_somewhere(self, found: Sequence[Link]) -> bool:
        """False if there are none, or if each that was tried is dead."""
        tried = {link.key for link in found} & self._source.asked
        return any(page.key in tried for page in self._source.seen) if tried else bool(found)

    def _unreached(self, family: Family) -> list[Link]:
        """The links, on pages that are no records, to records that no start is known to reach."""
        reached = set(map(page_name, [*self._reach.listed(), *self._mapped]))
        hubs = [p for p in self._source.seen if not (p.is_rendered or family.holds(p.key))]
        return [k for page in hubs for k in self._kin_on(page) if page_name(k.key) not in reached]

    def _may_have_more(self, family: Family) -> bool:
        """Whether pages that no level reads may link more, and URLs would tell those apart."""
        known = self._source.asked | self._reach.lists()
        found = (link for page in self._source.seen for link in links.without_pager(page))
        is_all_read = all(k.is_furniture or k.key in known or family.holds(k.key) for k in found)
        is_served = not any(level.is_rendered for level in self._levels[:-1])
        return is_served and not is_all_read and family.is_named(self._source.seen[0].root)

    def _may_be_one_section(self) -> bool:
        """Whether a page or a few were chosen for the user, from a menu that was not all read."""
        start, listing = self._source.seen[0], self._levels[0]
        menu = {link.key for link in links.links_on(start) if not link.is_furniture}
        is_unread = bool(menu - self._source.asked - self._reach.listed())
        is_one_page = self._reach.is_one_list() and "pagination" not in listing.settings
        is_few = len(self._levels) == 3 and len(self._reach.above()[0]) <= _FEW_CATEGORIES
        is_few |= "recurse" in listing.settings
        is_top = start.is_home or _is_translated_home(start)
        return is_top and is_unread and (is_one_page or is_few) and not listing.is_rendered

    def _read_strays(self, family: Family) -> None:
        """A record links to its category, which may be one that the route does not reach."""
        every = [links.links_on(page) for page in self._last.pages]
        known = repeated([[link.key for link in own] for own in every])
        known |= self._reach.lists() | self._source.asked
        strays = [
            k.url for own in every for k in own if not (k.key in known or family.holds(k.key))
        ]
        for url in spread(strays)[:_STRAYS] if len(self._levels) <= 3 else []:
            if self._source.left > KEPT:
                self._source.get(url)

    def _other_lists(self) -> list[Setting]:
        """Starts on the pages that were seen to have the listings' very list, with more entries."""
        listing, reach = self._levels[at := listing_of(self._levels)], self._reach
        if listing.cards:
            is_unread = "pagination" in listing.settings or not reach.listed() <= self._source.asked
        else:
            is_unread = reach.is_one_list() and not reach.is_read()
        if is_unread or "recurse" in listing.settings:
            return []  # they may only repeat the route's own
        known = reach.lists() | self._mapped.keys() | {page.key for page in self._last.pages}
        shown = set(self._mapped).union(*map(listing.listed, listing.pages))
        found = []
        for page in self._source.seen:
            if page.key in known or _is_later_page(page) or not listing.has_its_list(page):
                continue
            fresh = listing.listed(page) - shown
            if len(fresh) > 1 and (
                listing.cards or self._members.vouches_for(listing.links([page]))
            ):
                shown |= fresh
                start = {"url": urls.display(page.url), "level": names_of(self._levels)[at]}
                found.append(Setting(start, "It has the same kind of list, with other entries"))
        return found

    def _by_neighbours(self) -> None:
        """Lets records lead to each other, unless the listings are known to have them all."""
        pages, family = self._last.pages, self._members.family
        listed = self._reach.listed() | self._mapped.keys()
        found = [link for page in pages for link in self._kin_on(page)]
        fresh = [link.url for link in found if link.key not in listed]
        is_one_list = self._reach.is_one_list()
        if (
            not fresh
            or not family
            or (is_one_list and not (self._is_browsed or self._reach.is_read()))
        ):
            return
        selector = targeting.for_links(Way(found, Zone.CONTENT), pages)
        followed = [k.key for page in pages for k in targeting.links_found(page, selector.value)]
        if all(map(family.holds, followed)) and self._members.confirm(fresh, 1):
            note = "Reaches records that only other records link to"
            doubt = "such a record is given the category of the one that links to it"
            doubt *= bool(self._levels[1:])
            self._last.settings["recurse"] = Setting(
                {"selector": selector.value}, note, doubt * (not is_one_list)
            )

    def _is_all_wanted(self) -> bool:
        """A start on one category stays within it, and so does one on a list of cards."""
        start, family = self._source.seen[0], self._members.family
        depth = start.key.count("/")
        is_top = depth <= start.root.count("/") + (len(self._levels) > 1)
        is_above = family and list(family.folders[:depth]) == links.folder(start.key).split("/")[1:]
        return "?" not in start.key and bool(is_top or is_above)

    def _kin_on(self, page: Sample) -> list[Link]:
        family = self._members.family
        return [link for link in links.links_on(page) if family and family.holds(link.key)]


def _untranslated(others: set[str], own: set[str]) -> set[str]:
    """Less those that are the same pages in a language's folder."""
    family = Family.of(own) if own else None
    bare = {key: _LANGUAGE.sub("", key, 1) for key in others}
    return {k for k in others if not family or family.holds(k) or not family.holds(bare[k])}


def _is_translated_home(page: Sample) -> bool:
    language = page.language
    return links.folder(page.key).lower() in {f"{page.root}/{n}" for n in (language, language[:2])}


def _is_later_page(page: Sample) -> bool:
    row = pagers.numbered(page.document)
    return row is not None and row.current > 1


def _folders(keys: set[str], root: str) -> str:
    """A regex for the pages in the top folders of these, and for those in no folder."""
    paths = [key.removeprefix(root).partition("?")[0].split("/")[1:] for key in keys]
    names = sorted({literal(path[0]) for path in paths if path[1:]})
    # Folders that are each a list of lists are regions, and the site may have more of them.
    are_regions = len({literal(path[0]) for path in paths if len(path) == 1} & set(names)) > 2
    is_any = are_regions or len(names) > _MOST_FOLDERS
    inside = "[^/]+/|" if is_any else f"(?:{'|'.join(names)})/|" * bool(names)
    start = "//[^/]+" + "".join(f"/{literal(part)}" for part in root.split("/")[1:])
    return rf"{start}/(?:{inside}[^/]*(?:/page/\d+)?/?(?:index\.\w+)?(?:\?|$))"
