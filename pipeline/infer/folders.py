"""Finds the records that a site keeps in other folders, as it may keep hotels beside its inns."""

import re
from collections.abc import Iterator

from pipeline.infer import links, resemblance, subjects, vocabulary
from pipeline.infer.cards import Cards
from pipeline.infer.entries import pages_as_entries
from pipeline.infer.families import Family
from pipeline.infer.levels import Level
from pipeline.infer.sample import Sample, Source, spread
from pipeline.infer.sitemap import Sitemap

_TRIES, _PAGES = 3, 2  # each try is on so many pages of a folder
_KEPT, _MOST_PROBES = 4, 10  # requests
_LANGUAGE = re.compile(r"[a-z]{2}(?:-[A-Za-z]{2,4})?")


def others(level: Level, own: Family, sitemap: Sitemap, source: Source) -> Iterator[Family]:
    """One template may serve for anything, so the pages must also have contacts or prices."""
    found = [family for family in sitemap.families() if _may_be_more(family, own, sitemap)]
    for family in found[:_TRIES] if found and _have_facts(level.pages) else []:
        if source.left < _KEPT + _PAGES:
            return
        # The first is often the folder's own overview.
        tried = spread(list(sitemap.known(family).values()))[1 : _PAGES + 1]
        pages = [page for url in tried if (page := source.get(url, rendered=level.is_rendered))]
        if (
            pages[1:]
            and all(resemblance.is_twin(page, level.pages) for page in pages)
            and _have_facts(pages)
        ):
            level.add(pages)
            yield family


def regions(level: Level, own: Family, sitemap: Sitemap, source: Source) -> Family | None:
    """The pages of every top folder, if the records' own is only one region of many."""
    family, known = next(iter(sitemap.families()), None), sitemap.known(own).keys()
    if family is None or family.is_named(level.pages[0].root) or level.is_rendered:
        return None
    every = sitemap.known(family)
    if not known or not known <= every.keys() or len(every) <= 3 * len(known):
        return None
    unread = spread(
        [url for key, url in every.items() if key not in known and key not in source.asked]
    )
    alike: list[Sample] = []
    for tried, url in enumerate(unread[1 : _MOST_PROBES + 1]):
        # Towns may lie among the records, so one find is a reason to read on.
        parts = {family.part(page.key) for page in alike}
        if source.left > _KEPT and (tried < 2 * _PAGES or len(parts) == 1):
            source.get(url)
        outside = (page for page in source.seen if page.key in every and page.key not in known)
        alike = [page for page in outside if resemblance.is_twin(page, level.pages)]
    if len({family.part(page.key) for page in alike}) < 2:
        return None
    if not (all(map(subjects.subject, alike)) or _have_facts(alike)):
        return None
    level.add(alike)
    return family


def _may_be_more(family: Family, own: Family, sitemap: Sitemap) -> bool:
    keys, known = sitemap.known(family), sitemap.known(own)
    if family.is_furniture or family.total_depths != own.total_depths or keys.keys() & known.keys():
        return False
    added = set(family.folders) - set(own.folders)
    if any(vocabulary.NEWS.fullmatch(name) or _LANGUAGE.fullmatch(name) for name in added):
        return False
    # Pages of the same names are more about the same records, such as their reviews.
    names = set(map(links.last_part, keys))
    return len(names & set(map(links.last_part, known))) < min(len(names), len(known)) / 4


def _have_facts(pages: list[Sample]) -> bool:
    return Cards(pages_as_entries(pages)).has_facts
