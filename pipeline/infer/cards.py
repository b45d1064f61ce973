"""The lists of cards on sibling pages, and what each list holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.extract.htmldoc import ancestors, is_heading_row
from pipeline.infer import links
from pipeline.infer.entries import (
    CONTACTS,
    TITLES,
    Entry,
    are_one_sites,
    continues_a_row,
    first_line,
    recognised,
)
from pipeline.infer.furniture import Zone
from pipeline.infer.lists import find_lists, is_twin
from pipeline.infer.sample import (
    Sample,
    elements,
    is_within,
    remembered,
    repeated,
    spread,
)
from pipeline.infer.ways import Way, share

_JUDGED = 12  # cards, to tell what a list holds


@dataclass(frozen=True, eq=False)
class Cards:
    """Entries that play the same part, on one or more sibling pages."""

    entries: list[Entry]

    @classmethod
    def of(cls, way: Way) -> Cards:
        return cls([Entry(link.page, card) for link, card in way.cards])

    @classmethod
    def like(cls, page: Sample, node: LexborNode, pages: Sequence[Sample]) -> Cards:
        """All that play the part on `pages` that `node` plays on its own."""
        tag, path, kind = node.tag or "", page.path(node), page.naming.kind(node)
        found = _entries_at({path}, {tag}, pages)[path]
        if kind:  # hand-written pages, and featured entries, put the same card in other places
            known = {entry.root.mem_id for entry in found}
            found += [
                Entry.item(own, other)
                for own in pages
                for other in own.document.tree.css(f":is({tag}, a, div).{kind}")
                if other.mem_id not in known
                and own.zones.of(other) == Zone.CONTENT
                and _is_entry(own, other)
                and is_twin(node, other)
                and not (other.tag != tag and is_within(other, known))
                and len(other.css(f"{tag}.{kind}")) <= len(node.css(f"{tag}.{kind}"))
            ]
        return cls(found)

    @cached_property
    def parts(self) -> list[tuple[Sample, LexborNode]]:
        return [(e.page, node) for e in self.entries for node in (e.root, *e.tail)]

    def share_of(self, pages: Sequence[Sample]) -> float:
        return share(pages, self.parts)

    def hold(self, way: Way) -> bool:
        """Whether most of them have one of the way's links."""
        return len({card for card, *_ in self._held(way)}) > 0.7 * len(self.entries)

    def sharing(self, way: Way) -> float:
        """The share of the way's links that lead where another card's does, as to a town."""
        shown = {entry.root.mem_id: "".join(text.lines(entry.root)[:2]) for entry in self.entries}
        # One entry may be shown twice, as in a slider.
        held = {(shown[card], page, key) for card, page, key in self._held(way)}
        return 1 - len({own[1:] for own in held}) / max(1, len(held))

    def _held(self, way: Way) -> set[tuple[int, Sample, str]]:
        roots = {entry.root.mem_id for entry in self.entries}
        return {
            (node.mem_id, link.page, link.key)
            for link in way.links
            for node in (link.node, *ancestors(link.node))
            if node.mem_id in roots
        }

    def is_apart_from(self, other: Cards) -> bool:
        """Whether none of them is, holds or lies in one of the others."""
        ids = [{node.mem_id for _, node in own.parts} for own in (other, self)]
        pairs = zip((self, other), ids, strict=True)
        return not any(is_within(node, theirs) for own, theirs in pairs for _, node in own.parts)

    def titles_on(self, pages: Sequence[Sample]) -> list[set[str]]:
        return [{text.text(e.root)[:200] for e in self.entries if e.page is page} for page in pages]

    @cached_property
    def linking_on(self) -> float:
        """The share of them that link to a page which no other of them does."""
        own = [{link.key for link in self._links[entry]} for entry in self.entries]
        counts = Counter(
            (e.page, key) for e, keys in zip(self.entries, own, strict=True) for key in keys
        )
        found = [
            any(counts[e.page, key] == 1 for key in keys)
            for e, keys in zip(self.entries, own, strict=True)
        ]
        return sum(found) / len(found)

    @cached_property
    def linking_out(self) -> float:
        judged = spread(self.entries)[:_JUDGED]
        return sum(node is not None for node in recognised(judged, "website")) / len(judged)

    @cached_property
    def holding_several(self) -> float:
        """A row of a grid, or a section of a list, holds several entries."""
        judged = spread(self.entries)[:_JUDGED]
        return sum(_holds_several(entry.root) for entry in judged) / len(judged)

    @cached_property
    def has_contacts(self) -> bool:
        """Whether most have a contact or a price of their own."""
        return _mostly_any(self._contacts)

    @cached_property
    def _contacts(self) -> list[list[LexborNode | None]]:
        judged = spread(self.entries)[:_JUDGED]
        return [recognised(judged, role, 2 - (role != "address")) for role in (*CONTACTS, "price")]

    @cached_property
    def has_facts(self) -> bool:
        """The same, or a website."""
        judged = spread(self.entries)[:_JUDGED]
        # Any paragraph may have a link.
        is_prose = judged[0].root.tag == "p" and not self.is_structured
        websites = recognised(judged, "website", least=1)
        are_own = not (is_prose or are_one_sites(websites))
        return _mostly_any([*self._contacts, *[websites] * are_own])

    @cached_property
    def are_headed_alike(self) -> bool:
        """Whether there are many to a page, each with a heading: no one record's sections."""
        headed = sum(entry.root.css_first(TITLES) is not None for entry in self.entries)
        return headed > 0.8 * len(self.entries) and headed > 6 * len({e.page for e in self.entries})

    @cached_property
    def are_properties(self) -> bool:
        """Whether most start with a label or lead to a list, as the lines of one record do."""
        found = (
            self._links[e] or ":" in (e.heading or text.text(e.root))[:20] for e in self.entries
        )
        return sum(map(bool, found)) > len(self.entries) / 2

    @cached_property
    def are_groups(self) -> bool:
        """Whether most are headed by the link to a tag or a category."""
        found = (
            any(
                link.is_to_group and text.text(entry.root).startswith(link.text)
                for link in self._links[entry][:1]
                if link.text
            )
            for entry in self.entries
        )
        return sum(found) > len(self.entries) / 2

    @cached_property
    def _links(self) -> dict[Entry, list[links.Link]]:
        within: dict[int, list[links.Link]] = defaultdict(list)
        for page in {entry.page for entry in self.entries}:
            for link in links.links_on(page):
                for node in (link.node, *ancestors(link.node)):
                    within[node.mem_id].append(link)
        return {entry: within[entry.root.mem_id] for entry in self.entries}

    @cached_property
    def is_structured(self) -> bool:
        """Whether most have a title and more, as an entry has and a paragraph has not."""
        judged = spread(self.entries)[:_JUDGED]
        titles = [entry.title for entry in judged]
        is_rich = [
            (sum(bool(own) for _, own in entry.parts) >= 2 or len(text.lines(entry.root)) >= 3)
            and len(title) < 120
            and "?" not in title
            and bool(re.search(r"[^\W\d]", title))
            for entry, title in zip(judged, titles, strict=True)
        ]
        return sum(is_rich) > 0.7 * len(judged)

    @cached_property
    def weight(self) -> float:
        lengths = (sum(len(n.text(strip=True)) for n in (e.root, *e.tail)) for e in self.entries)
        size = sum(min(length, 300) for length in lengths)
        size //= 1 + bool(self.entries[0].tail)
        bonus = (3 if self.has_facts else 1) * (1 if self.is_structured else 0.3)
        return size * (1.1 - self.holding_several) * bonus


def cards_on(pages: Sequence[Sample]) -> list[Cards]:
    """The lists of the pages' content, the likeliest to hold records first."""
    return _cards_on(*pages)


@remembered
def _cards_on(*pages: Sample) -> list[Cards]:
    paths: dict[str, None] = {}
    tags = set()
    for page in pages:
        for run in find_lists(page.document, fewest=2):
            if not run.is_navigation:
                paths[page.path(run.items[len(run.items) // 2])] = None
                tags.add(run.items[0].tag or "")
    kinds = _entries_at(paths, tags, pages)
    found = [Cards(entries) for entries in kinds.values() if _differ(entries, pages)]
    found = sorted(found, key=lambda cards: -len(cards.entries))[:40]
    return sorted(found, key=lambda cards: -cards.weight)


def _entries_at(
    paths: Iterable[str], tags: set[str], pages: Sequence[Sample]
) -> dict[str, list[Entry]]:
    kinds: dict[str, list[Entry]] = {path: [] for path in paths}
    for page in pages:
        for node in elements(page.document.root):
            if node.tag in tags and (path := page.path(node)) in kinds and _is_entry(page, node):
                kinds[path].append(Entry.item(page, node))
    return {path: _without_prose(entries) for path, entries in kinds.items()}


def _mostly_any(roles: Sequence[Sequence[LexborNode | None]]) -> bool:
    return sum(any(own) for own in zip(*roles, strict=True)) > len(roles[0]) / 2


def _is_entry(page: Sample, node: LexborNode) -> bool:
    is_other_row = is_heading_row(node) or continues_a_row(node)
    return (
        bool(node.text(strip=True)) and not is_other_row and node.mem_id not in page.around_titles
    )


def _without_prose(entries: list[Entry]) -> list[Entry]:
    """Where the entries are paragraphs that start in bold, a plain one introduces them."""
    led = [e for e in entries if e.root.css_first("b, strong") is not None]
    return led if len(led) > len(entries) / 2 and entries[0].root.tag == "p" else entries


def _differ(entries: list[Entry], pages: Sequence[Sample]) -> bool:
    """The rows of a record's own table start with the same labels on every page."""
    titles: dict[Sample, list[str]] = {page: [] for page in pages}
    for entry in entries:
        titles[entry.page].append(first_line(entry.root).partition(":")[0])
    if max(map(len, titles.values())) < 2:
        return False
    constant = repeated(list(titles.values()), 0.7)
    every = [title for own in titles.values() for title in own]
    is_labels = all(len(set(own)) >= len(own) / 2 for own in titles.values())  # not a badge
    return not is_labels or sum(title in constant for title in every) <= len(every) / 2


def _holds_several(node: LexborNode) -> bool:
    titles = node.css(TITLES)
    kinds = [(title.tag, title.attributes.get("class")) for title in titles]
    return len(node.css("tr")) > 3 or any(kinds.count(kind) > 1 for kind in kinds[:2])
