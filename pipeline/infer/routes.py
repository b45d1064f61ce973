"""A way from a page down to records, and which of several such ways to take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pipeline.extract import text
from pipeline.infer import evidence, links, vocabulary
from pipeline.infer.cards import Cards
from pipeline.infer.families import Family
from pipeline.infer.furniture import Zone
from pipeline.infer.kinds import Kind
from pipeline.infer.sample import Sample
from pipeline.infer.sitemap import Sitemap, slug
from pipeline.infer.ways import Way

_FACTS = ("pages: contact or price", "links: contact or price", "cards: contact or price")
_FRAMES = 3  # so few pages may be the frames of one, and no list
_PEERS = 12
CONVINCING = 4.0  # a score
_CLOSE = 4  # in score; a route that falls further behind the best has something wrong with it


@dataclass(frozen=True)
class Step:
    """One level: its sample pages, and their links down or their cards. With neither, records."""

    pages: list[Sample]
    way: Way | None = None
    cards: Cards | None = None


@dataclass(frozen=True)
class Route:
    kind: Kind
    cards: Cards | None  # if these are the records, and not the kind's pages
    size: float  # a guess at the number of records
    signs: evidence.Signs

    @cached_property
    def score(self) -> float:
        return evidence.score(self.signs)

    @property
    def merit(self) -> float:
        """Its score with no example: that says which records are wanted, not how to reach them."""
        return evidence.score({k: v for k, v in self.signs.items() if not k.startswith("example")})

    @property
    def has_facts(self) -> bool:
        return any(map(self.signs.get, _FACTS))

    @cached_property
    def steps(self) -> list[Step]:
        line = list(self.kind.line())
        upper = [Step(own.parent.pages, own.way) for own in reversed(line) if own.parent]
        return [*upper, Step(self.kind.pages, cards=self.cards)]

    @property
    def top(self) -> Kind:
        return list(self.kind.line())[-1]

    @cached_property
    def seen(self) -> set[str]:
        """The records that its sample listings show."""
        return {text.text(e.root) for e in self.cards.entries} if self.cards else self.kind.keys

    def is_like(self, other: Route) -> bool:
        """Whether they end at the same records."""
        if self.cards and other.cards:
            one, two = (cards.entries[0] for cards in (self.cards, other.cards))
            # One template may also list another kind of thing, in a folder of its own.
            is_apart = one.page.form(one.page.key) != two.page.form(two.page.key) and any(
                len(route.steps) > 2 and route.kind.way and not route.kind.way.is_beneath
                for route in (self, other)
            )
            return one.page.path(one.root) == two.page.path(two.root) and not is_apart
        return not (self.cards or other.cards) and self.kind.is_like(other.kind)


def choose(routes: Sequence[Route], foreign: set[str]) -> list[Route]:
    """The routes to the likeliest records, the one to take first.

    `foreign` are the keys of pages that are known to be of another kind than the user named.
    """
    pure = [r for r in routes if not _is_mixed(r, foreign)]
    routes = pure if any(r.signs["example"] == 1 and not r.cards for r in pure) else routes
    best = max(routes, key=lambda route: route.score)
    # The user pointed at a page, and a good list there beats a better one elsewhere.
    here = [r for r in routes if not r.kind.is_elsewhere and r.merit >= CONVINCING]
    if here and not best.signs["example"]:
        best = max(here, key=lambda route: route.score)
    near = [r for r in routes if r.merit > best.merit - _CLOSE or _is_part(best, r)]
    same = [route for route in near if route is best or route.is_like(best)]
    same = [route for route in same if not _is_astray(route, best, same)]
    if best.signs["example"] == 1:  # a route to pages of several sorts is no fuller for that
        own = best.kind.family
        is_named = own is not None and own.is_named(best.kind.pages[0].root)
        same = [
            r
            for r in same
            if r.cards
            or r.kind.likeness >= best.kind.likeness / 4
            or (own and is_named and all(map(own.holds, r.kind.keys)))
        ]
    # Links bring regions and categories, and the sitemap can be added to them.
    fit = [r for r in same if not r.top.family and r.size >= 0.2 * best.size] or [best]
    fit = [r for r in fit if not any(_is_part(r, other) for other in same)] or fit
    fit = [route for route in fit if not route.kind.is_elsewhere] or fit
    chosen, *rest = sorted(fit, key=lambda route: -route.merit)
    for other in rest:
        chosen = other if _is_fuller(other, chosen) else chosen
    # What one route has shown of the records holds for all.
    known = {name: best.signs[name] for name in ("example", *_FACTS) if best.signs.get(name)}
    others = (route for route in same if route is not chosen)
    return [_direct(replace(chosen, signs=chosen.signs | known)), *others]


def own_pages(route: Route, others: Sequence[Route], sitemap: Sitemap) -> list[Route]:
    """A route to the pages that its cards do not link, if the sitemap has more of those."""
    titles = {slug(entry.title) for entry in route.cards.entries} if route.cards else set()
    for other in others if titles else []:
        if other.kind.family and not other.cards and other.size > 1.1 * route.size:
            names = {slug(links.last_part(key)) for key in sitemap.known(other.kind.family)}
            is_own = other.kind.family.is_named(other.kind.pages[0].root)
            is_spelt = len(titles & names) > max(len(titles) / 2, len(names) / 3)
            headings = {slug(page.heading) for page in other.kind.pages} - {""}
            if is_own and (is_spelt or (other.kind.are_records and titles & headings)):
                return [other]
    return []


def _is_mixed(route: Route, foreign: set[str]) -> bool:
    """Whether much of it leads to those, as a menu does whose sections each list another kind."""
    keys, form = route.kind.keys, route.kind.pages[0].form
    forms = set(map(form, keys & foreign))
    return not route.cards and sum(form(key) in forms for key in keys) > len(keys) / 4


def _direct(route: Route) -> Route:
    """Records link to each other. If the sitemap has them too, no other page need lead there."""
    family, kind = route.top.family, route.kind
    if route.cards or family is None or sum(map(family.holds, kind.keys)) <= 0.8 * len(kind.keys):
        return route
    return replace(route, kind=replace(kind, parent=None, way=None, family=family))


def _is_astray(route: Route, best: Route, routes: Sequence[Route]) -> bool:
    """One template may serve for records, for what they link to, and for their listings."""
    if route.cards or route is best:
        return False
    above = [r.kind.parent for r in routes if _mostly_in(r.kind, best.kind)]
    listings = {page for own in above if own and own.way for page in own.pages}
    if listings.issuperset(route.kind.pages):
        return True
    passed = (own for own in list(route.kind.line())[1:] if own.way)
    return not _mostly_in(route.kind, best.kind) and any(_mostly_in(k, best.kind) for k in passed)


def _mostly_in(kind: Kind, other: Kind) -> bool:
    return len(kind.keys & other.keys) > len(kind.keys) / 2


def _is_part(route: Route, other: Route) -> bool:
    """Whether it starts on one of the several pages that the other passes through."""
    page = route.top.pages[0]
    level = next((own for own in other.kind.line() if own.way and page.key in own.keys), None)
    if level is None or route.top.family:
        return False
    if len(route.steps) > 2 or Family.of(level.keys).is_telling(page.root):
        return True
    is_listed = bool(route.cards and level.way and level.way.zone == Zone.CONTENT)
    is_listed &= len(level.keys) > _FRAMES
    if is_listed and len(level.keys) >= _PEERS:
        return True  # a pager does not make one of so many the list of everything
    return route.top.length == 1 and (is_listed or bool(other.seen - route.seen))


def _is_fuller(one: Route, other: Route) -> bool:
    if len(one.steps) == len(other.steps):
        return one.size > 1.2 * other.size
    short, long = sorted((one, other), key=lambda route: len(route.steps))
    page = short.top.pages[0]
    # One list of everything misses nothing, while categories may.
    is_all = len(short.steps) <= 2 and not links.lies_in(vocabulary.GROUPS, page.key, page.root)
    is_whole = short.top.length > 1 or len(long.seen - short.seen) <= 0.02 * len(long.seen)
    return (one is short) == ((is_all and is_whole) or long.size <= short.size)
