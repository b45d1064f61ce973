"""The things that become records: whole pages, or the cards and rows of a listing."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode

from pipeline.config.models import Field
from pipeline.extract import text
from pipeline.extract.htmldoc import ancestors, is_heading_row, next_element, previous_element
from pipeline.infer import facts
from pipeline.infer.furniture import Zone, is_incidental
from pipeline.infer.links import links_on
from pipeline.infer.sample import (
    HEADINGS,
    Sample,
    elements,
    is_within,
    repeated,
)
from pipeline.infer.ways import ways_on
from pipeline.values import as_text

CONTACTS = ("phone", "email", "address")
_LONGEST_TAIL = 8
TITLES = ", ".join(HEADINGS)


@dataclass(eq=False)
class Entry:
    page: Sample
    scope: LexborNode | None = None  # None: the whole page
    foreign: set[int] = field(default_factory=set)  # the cards of other entries within it
    tail: list[LexborNode] = field(default_factory=list)  # the scope's siblings that belong to it

    @classmethod
    def item(cls, page: Sample, node: LexborNode) -> Entry:
        """An entry with no element around it runs from its heading to the next one."""
        tail: list[LexborNode] = []
        after = next_element(node) if node.tag in (*HEADINGS, "dt") else None
        while (
            after is not None and after.tag not in (*HEADINGS, "dt") and len(tail) < _LONGEST_TAIL
        ):
            tail.append(after)
            after = next_element(after)
        if (after := next_element(node)) is not None and continues_a_row(after):
            tail.append(after)
        return cls(page, node, tail=tail)

    @cached_property
    def title(self) -> str:
        """Its heading, which a badge may precede; else its first line, or its start in bold."""
        if self.heading:
            return self.heading
        line, lead = first_line(self.root), self.root.css_first("b, strong")
        bold = text.text(lead) if lead is not None else ""
        return bold if len(bold) > 2 and line.startswith(bold) and bold[-1] != ":" else line

    @cached_property
    def heading(self) -> str:
        found = self.root.css_first(TITLES)
        return "".join(text.lines(found)[:1]) if found is not None else ""

    @property
    def root(self) -> LexborNode:
        return self.scope or self.page.document.root

    @cached_property
    def style(self) -> str:
        """Equal for cards in the same markup, and for all whole pages."""
        return self.page.short_path(self.scope, 0) if self.scope is not None else ""

    @cached_property
    def parts(self) -> list[tuple[LexborNode, str]]:
        """Its elements, each with its own text."""
        zones = self.page.zones
        return [
            (node, text.own_text(node))
            for top in (self.root, *self.tail)
            for node in elements(top)
            if self.scope is not None
            or (
                zones.of(node) != Zone.TRAIL
                and not (self.foreign and is_within(node, self.foreign))
            )
        ]

    def holds(self, node: LexborNode) -> bool:
        return is_within(node, {top.mem_id for top in (self.root, *self.tail)})

    def place(self, node: LexborNode) -> str:
        """Equal for the parts of entries that play one role, wherever each card stands."""
        if self.scope is None:
            return self.page.path(node)
        depth = len(list(ancestors(node))) - len(list(ancestors(self.scope)))
        return self.page.short_path(node, depth)

    def links_its_like(self, node: LexborNode) -> bool:
        """Whether the element links to pages like its own, as a list of related records does."""
        form, inside = self.page.form(self.page.key), {node.mem_id}
        return any(k.form == form and is_within(k.node, inside) for k in links_on(self.page))

    def read(self, spec: dict[str, Any]) -> str:
        """What a crawl would read here for the field."""
        return as_text(self.page.reader.read(Field.model_validate(spec), self.scope))


def pages_as_entries(pages: Sequence[Sample]) -> list[Entry]:
    """Each without its boxes of related entries."""
    related = [way for way in ways_on(pages) if way.is_beside and way.most > 1]
    cards = [(link.page, card) for way in related for link, card in way.cards]
    return [
        Entry(page, None, {card.mem_id for owner, card in cards if owner is page}) for page in pages
    ]


def recognised(
    entries: Sequence[Entry], role: str, least: float = 0.1, most: float = math.inf
) -> list[LexborNode | None]:
    """In each entry, the element that best fits the role and is not the site's own.

    `least` is the lowest score that counts. An entry with over `most` such values has none.
    """
    recognise = facts.RECOGNISERS[role]
    found = [
        [
            (score - 0.6 * entry.page.zones.of(node), node, value_of(node))
            for node, own in entry.parts
            if (score := recognise(entry.page, node, own)) >= least
            if role != "description" or entry.scope is not None or not is_incidental(node)
        ]
        for entry in entries
    ]
    # Many cards may have one price, but a page that repeats another's is showing the template.
    is_card = bool(entries) and entries[0].scope is not None
    constant = repeated([[shown for *_, shown in own] for own in found])
    constant = set() if role == "price" and is_card else constant
    found = [[c for c in own if c[2] not in constant] for own in found]
    return [
        max(own, key=lambda c: c[0])[1] if 0 < len({c[2] for c in own}) <= most else None
        for own in found
    ]


def first_line(node: LexborNode) -> str:
    """An icon or a rank may have a line of its own, which does not count."""
    first, second, *_ = *text.lines(node), "", ""
    return second if second and re.fullmatch(r"\W*\d{0,3}\W*", first) else first


def value_of(node: LexborNode) -> str:
    """A site's own address stays the same, whatever subject its link fills in."""
    href = node.attributes.get("href") or ""
    return (href.partition("?")[0] if href.startswith("mailto:") else href) or text.text(node)


def are_one_sites(found: Sequence[LexborNode | None]) -> bool:
    """Links to downloads, or into a job board, are no websites. Each project on a forge has one."""
    hrefs = [value_of(node) for node in found if node is not None]
    places = {re.sub(r"^\w+://|(?<!github\.com)(?<!gitlab\.com)(?<![:/])/.*", "", h) for h in hrefs}
    return len(hrefs) > 3 and len(places) <= len(hrefs) / 4


def continues_a_row(node: LexborNode) -> bool:
    """Whether it is a table's row that has fewer and wider cells than the record above it."""
    before = previous_element(node) if node.tag == "tr" else None
    if before is None or is_heading_row(before) or before.css_first("[colspan]") is not None:
        return False
    cells = [len(row.css("td, th")) for row in (node, before)]
    return node.css_first("td[colspan]") is not None and cells[0] < cells[1]
