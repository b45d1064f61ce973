"""Spends spare requests on the pages that may show what the user saw."""

from __future__ import annotations

from collections.abc import Sequence

from pipeline.infer import pagers
from pipeline.infer.examples import Example
from pipeline.infer.levels import Level, listing_of
from pipeline.infer.sample import Source


def look_for(examples: Sequence[Example], levels: list[Level], source: Source, keep: int) -> None:
    """Adds pages to the levels until one shows an example, or only `keep` requests are left."""
    unread = [page for level in levels[listing_of(levels) :] for page in level.pages]
    tried = {page.url for level in levels for page in level.pages}
    is_named = any(example.field == "name" for example in examples)
    if not is_named:  # the example may be a category's or a region's
        unread = [page for level in levels for page in level.pages]
    while examples and source.left > keep:
        if any(example.is_found_on(page) for example in examples for page in unread):
            return
        leads = [lead for lead in _leads(levels, examples, is_named) if lead[2] not in tried]
        if not leads:
            return
        _, index, url = max(leads, key=lambda lead: lead[0])
        tried.add(url)
        page = source.get(url, rendered=levels[index].is_rendered)
        unread = [page] if page else []
        levels[index].add(unread)


def _leads(
    levels: list[Level], examples: Sequence[Example], is_named: bool
) -> list[tuple[float, int, str]]:
    """Pages, each with its promise and its level."""
    at = listing_of(levels)
    # Only a name is sure to show on a listing, where one request shows many.
    deepest = at if is_named else len(levels) - 1
    found = [
        (max(example.likeness(link.text) for example in examples) + 0.1 * index, index, link.url)
        for index in range(1, deepest + 1)
        for link in levels[index - 1].links()
    ]
    if "pagination" in levels[at].settings:
        later = (pagers.next_link(page.document) for page in levels[at].pages)
        found += [(0.1 * at - 0.05, at, link.url) for link in later if link]
    return found
