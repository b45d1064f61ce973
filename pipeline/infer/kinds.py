"""A kind of page: a few samples of it, the links that lead to it, and what its pages list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pipeline.infer import pagers, subjects
from pipeline.infer.cards import Cards, cards_on
from pipeline.infer.entries import Entry
from pipeline.infer.families import Family
from pipeline.infer.furniture import Zone
from pipeline.infer.sample import Sample, is_within, overlap, repeated
from pipeline.infer.ways import Way, ways_on

_WAYS, _CARDS = 6, 4  # the likeliest of each, which alone are weighed
_FEWEST_OF_A_FORM = 3


@dataclass(eq=False)
class Kind:
    pages: list[Sample]
    parent: Kind | None = None
    way: Way | None = None  # on the parent's pages
    count: float = 1  # a guess at how many pages the way reaches
    standing: float = 1  # how plainly the site leads to them from the start page, up to 1
    is_elsewhere: bool = False  # than in the part of the site that the user pointed at
    family: Family | None = None  # if only the sitemap leads to them

    def line(self) -> Iterator[Kind]:
        """Itself, and those above it."""
        kind: Kind | None = self
        while kind is not None:
            yield kind
            kind = kind.parent

    @property
    def keys(self) -> set[str]:
        return self.way.keys if self.way else {page.key for page in self.pages}

    @cached_property
    def likely_family(self) -> Family:
        return self.family or Family.of(self.keys).across(own.keys for own in list(self.line())[1:])

    @cached_property
    def ways(self) -> list[Way]:
        """The groups of links that may lead further down, the likeliest first."""
        above = {key for kind in self.line() for key in kind.keys}
        found = [
            way
            for way in ways_on(self.pages)
            if len(way.keys - above) > len(way.keys) / 2
            and (way.most > 1 or (self.way and (way.is_beneath or len(way.pages) > 1)))
        ]
        return found + [part for way in found[:_WAYS] for part in _by_form(way)]

    @cached_property
    def cards(self) -> list[Cards]:
        return cards_on(self.pages)[:_CARDS]

    @cached_property
    def main_way(self) -> Way | None:
        every = [*self.ways[:_WAYS], *ways_on(self.pages)[:1]]
        lists = [way for way in every if way.zone == Zone.CONTENT]
        return max(lists, key=lambda way: way.share_of(self.pages), default=None)

    @cached_property
    def are_records(self) -> bool:
        """Whether each page is about one thing, and has its contacts or its price."""
        if self.way is None and self.family is None:
            return False
        lists = [way for way in self.ways[:2] if way.most > 1 or way.is_titled]
        listed = [(link.page, card) for way in lists for link, card in way.cards]
        for cards in self.cards[:1]:
            # The values of one record's own list have no title each.
            if cards.is_structured and (cards.has_facts or cards.are_headed_alike):
                listed += cards.parts
        # An article on several firms may also sum up their prices.
        is_survey = subjects.are_articles(self.pages) and any(
            cards.is_structured and cards.has_contacts for cards in self.cards[:1]
        )
        return not is_survey and subjects.are_records(self.pages, listed + self.echoes.parts)

    @cached_property
    def echoes(self) -> Cards:
        """What looks, on its pages, like the cards that link to them or stand beside the links."""
        found: list[Entry] = []
        if self.way and self.parent:
            for cards in filter(None, [self.parent.cards_around(self.way), *self.parent.cards[:2]]):
                model = cards.entries[0]
                if not found and model.page.naming.kind(model.root) and cards.has_facts:
                    found = Cards.like(model.page, model.root, self.pages).entries
        return Cards(
            [entry for entry in found if entry.root.mem_id not in entry.page.around_titles]
        )

    def cards_around(self, way: Way) -> Cards | None:
        return next((cards for cards in self.cards if cards.hold(way)), None)

    @cached_property
    def likeness(self) -> float:
        return overlap(self.pages[0].outline, self.pages[-1].outline) if self.pages[1:] else 0.5

    @cached_property
    def own_size(self) -> float:
        """How many characters a page has that its siblings have not."""
        template = repeated([[own for _, own in page.texts] for page in self.pages])
        shown = (own for page in self.pages for _, own in page.content if own not in template)
        return sum(map(len, shown)) / len(self.pages)

    @cached_property
    def length(self) -> float:
        """How many pages each of its lists runs over."""
        return sum(pagers.length(page.document) for page in self.pages) / len(self.pages)

    def length_of(self, way: Way) -> float:
        """A pager belongs to the page's main list, not to the tags or the menu beside it."""
        main = self.main_way or way
        cards = {card.mem_id for _, card in main.cards}
        is_main = way.keys & main.keys or any(card.mem_id in cards for _, card in way.cards[:5])
        return self.length if is_main else 1

    def reach(self, lists: Sequence[set[str]], length: float) -> float:
        """How many entries all of its pages list, given what each of the samples does."""
        seen, each = len(set().union(*lists)), sum(map(len, lists)) / len(lists)
        total = self.count * each * length
        if (again := sum(map(len, lists)) - seen) > 0:  # as fish are counted, by those caught twice
            total = min(total, length * each * each * len(lists) * (len(lists) - 1) / 2 / again)
        return max(seen, total)

    def is_aspect(self, way: Way) -> bool:
        """Whether the links stand within the cards of another list, as their authors' do."""
        for other in self.ways[:_WAYS]:
            if other.form != way.form and not other.is_shared and other.is_titled >= way.is_titled:
                ids = {card.mem_id for _, card in other.cards}
                inside = sum(is_within(link.node, ids) for link in way.links[:40])
                is_lesser = way.is_shared or other.is_titled or other.is_beneath > way.is_beneath
                if inside > 0.8 * len(way.links[:40]) and is_lesser:
                    return True
        return False

    def is_like(self, other: Kind) -> bool:
        """Whether they are the same pages, though reached in different ways."""
        shared, fewest = self.keys & other.keys, min(len(self.keys), len(other.keys))
        pairs = [(one, two) for one in self.pages for two in other.pages]
        likeness = max(overlap(one.outline, two.outline) for one, two in pairs)
        if any(one.form(one.key) == two.form(two.key) for one, two in pairs):
            return bool(shared) or likeness > 0.5
        # A tag gathers all kinds of page, so a few in common prove little where the URLs differ.
        return len(shared) > fewest / 4 or (
            likeness > 0.7 and self.are_records and other.are_records
        )


def _by_form(way: Way) -> list[Way]:
    """One style of link may serve for everything, as in a side bar that lists the whole site."""
    parts = [
        Way([link for link in way.links if link.form == form], way.zone)
        for form in dict.fromkeys(link.form for link in way.links)
    ]
    fitting = [p for p in parts if _FEWEST_OF_A_FORM <= len(p.keys) < 0.9 * len(way.keys)]
    is_mixed = len({part.form[:2] for part in parts}) > 1 or len(parts) <= len(way.keys) / 5
    return sorted(fitting, key=lambda part: -len(part.keys))[:2] if is_mixed else []
