"""Where a listing leads to more listings, they are one level, of any depth."""

from dataclasses import replace

from pipeline.extract import text
from pipeline.infer import targeting
from pipeline.infer.levels import Level, listing_of
from pipeline.infer.plan import Setting
from pipeline.infer.survey import Survey
from pipeline.infer.ways import ways_on

_WAYS_TRIED = 6


def fold(levels: list[Level]) -> None:
    """Merges into the listing each level above it of which some pages list records."""
    at = listing_of(levels)
    listing, selectors = levels[at], []
    while at and _is_mixed(upper := levels[at - 1], listing, is_start=at == 1):
        found = upper.settings["link_selector"]
        selectors.append(found.value)
        listing.settings["recurse"] = _recursion(
            replace(found, value=", ".join(dict.fromkeys(selectors)))
        )
        if "pagination" in upper.settings and "pagination" not in listing.settings:
            listing.settings["pagination"] = upper.settings["pagination"]
        listing.pages = upper.pages + listing.pages
        del levels[(at := at - 1)]


def branch(listing: Level, survey: Survey, *, is_start: bool) -> bool:
    """Looks for links from the listing to listings with other records. True if there are some."""
    own = {key for page in listing.pages for key in listing.listed(page)}
    for way in ways_on(listing.pages)[:_WAYS_TRIED]:
        is_whole = is_start and (listing.pages[0].is_home or "pagination" in listing.settings)
        is_branch = (is_start and way.is_alphabet) or (way.is_beneath and not is_whole)
        is_records = listing.way is not None and listing.way.is_beneath and way.is_kin(listing.way)
        # What lies beneath a record is a part of it.
        is_records |= any(f"{way.links[0].key}/".startswith(f"{key}/") for key in own)
        if is_branch and not is_records and not way.keys & own:
            # Some letters have no entries.
            below = survey.follow(way.links, 1 + 2 * way.is_alphabet, rendered=listing.is_rendered)
            if any(listing.listed(page) - own for page in below):
                listing.settings["recurse"] = _recursion(targeting.for_links(way, listing.pages))
                listing.add(below)
                return True
    return False


def _is_mixed(upper: Level, listing: Level, *, is_start: bool) -> bool:
    assert upper.way is not None
    # The start page may itself be the first letter of an alphabet, or the first of its tabs.
    is_tab = upper.way.is_beside or (listing.cards is not None and upper.way.is_beneath)
    is_first = upper.way.is_alphabet or (is_start and is_tab)
    is_mixed = False
    for page in upper.pages:
        found, branches = listing.listed(page), upper.listed(page)
        if found & branches:
            return False  # the selectors cannot tell a record from a branch
        if listing.way is None and found & {text.text(e.root) for e in upper.entries()}:
            return False
        if listing.way is not None:
            found = {key for key in found if page.form(key) == listing.way.form}
        is_mixed |= len(found) > (listing.way is None) and (is_first or not branches)
    return is_mixed


def _recursion(found: Setting) -> Setting:
    return Setting({"selector": found.value}, "Some listings lead to more listings", found.doubt)
