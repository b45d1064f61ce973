"""A way from a page down to records, and which of two such ways gives more."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from pipeline.extract import text
from pipeline.infer.entries import Cards
from pipeline.infer.families import Family
from pipeline.infer.links import Way
from pipeline.infer.sample import Sample, overlap

# How surely a route's end holds records.
SURE, PLAIN, ARTICLES = 1.0, 0.3, 0.1


@dataclass(frozen=True)
class Step:
    """One level: its sample pages, and their links down or their cards. With neither, records."""

    pages: list[Sample]
    way: Way | None = None
    cards: Cards | None = None


@dataclass(frozen=True)
class Route:
    steps: list[Step]
    size: float  # a guess at the number of records
    quality: float
    is_paged: bool = False  # whether its first level is
    examples: int = 0  # how many of the user's its records show
    family: Family | None = None  # its first pages, if only a sitemap leads to them

    @property
    def worth(self) -> float:
        """From 1 upwards, a route is good enough to stop at."""
        return self.quality * math.sqrt(self.size) * math.pow(100, self.examples) / 2

    @property
    def listing(self) -> Step:
        return next((s for s in reversed(self.steps) if s.way or s.cards), self.steps[-1])

    @property
    def seen(self) -> set[str]:
        """The records that its sample listings show."""
        if self.listing.way:
            return self.listing.way.keys
        cards = self.listing.cards
        return {text.text(entry.root) for entry in cards.entries} if cards else set()


def better(one: Route | None, other: Route | None) -> Route | None:
    if one is None or other is None:
        return one or other
    if not _reach_the_same(one, other):
        return max(one, other, key=lambda route: route.worth)
    return replace(
        _fuller(*sorted((one, other), key=lambda route: len(route.steps))),
        quality=max(one.quality, other.quality),
        examples=max(one.examples, other.examples),
    )


def _reach_the_same(one: Route, other: Route) -> bool:
    shared = one.seen & other.seen
    ends = one.listing.way, other.listing.way
    if ends[0] is None or ends[1] is None:
        return bool(shared)
    # A tag gathers all kinds of page, so a few in common prove little where the URLs differ.
    fewest = 0 if ends[0].form == ends[1].form else min(len(one.seen), len(other.seen)) / 4
    if len(shared) > fewest:
        return True
    likeness = overlap(one.steps[-1].pages[0].outline, other.steps[-1].pages[0].outline)
    if ends[0].form == ends[1].form:
        return likeness > 0.5
    return likeness > 0.7 and one.quality == other.quality == SURE


def _fuller(short: Route, long: Route) -> Route:
    if len(short.steps) < len(long.steps):
        # One list of everything misses nothing, while categories may.
        is_whole = short.is_paged or len(long.seen - short.seen) <= 0.02 * len(long.seen)
        upper, page = long.steps[0].way, short.steps[0].pages[0]
        siblings = upper.keys if upper else set()
        is_part = page.key in siblings and Family.of(siblings).is_telling(page.root)
        return short if (is_whole or long.size <= short.size / 2) and not is_part else long
    (first, *rest), second = short.steps, long.steps[0]
    if first.way and second.way and first.pages == second.pages:
        is_direct = len(rest) == 1 and not rest[0].cards and first.way.zone == second.way.zone
        if is_direct or first.way.path == second.way.path:  # two parts of one list
            steps = [Step(first.pages, first.way.joined(second.way)), *rest]
            return replace(short, steps=steps, size=short.size + long.size)
    return max(short, long, key=lambda route: route.size)
