"""Values that the user has seen on the site, and where they stand."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from pipeline.config.fields import RESERVED
from pipeline.errors import TiercrawlError
from pipeline.extract import text
from pipeline.infer.sample import HEADINGS, Sample, elements, plain

_LEADING_PARTS = 3  # a badge or a number may stand before a name
_PHONE_DIGITS = 9  # the last ones, which every spelling of a number shares


@dataclass(frozen=True)
class Example:
    field: str
    text: str

    def equals(self, value: str) -> bool:
        if self._digits:
            return re.sub(r"\D", "", value).endswith(self._digits) and len(value) < 40
        return _bare(value) == self._plain

    def is_in(self, value: str) -> bool:
        if self._digits:
            return self._digits in re.sub(r"[ ()./-]", "", value)
        # Scripts without spaces have no word boundaries to respect.
        gap = " " if self._plain.isascii() else ""
        return f"{gap}{self._plain}{gap}" in f" {plain(value)} "

    def likeness(self, value: str) -> float:
        """How much of a link's text the example repeats: an address names its town."""
        own = set(plain(value).split())
        return len(own & set(self._plain.split())) / max(1, len(own))

    def is_on(self, page: Sample) -> bool:
        hrefs = (node.attributes["href"] or "" for node in page.document.tree.css("a[href]"))
        return self.is_in(page.document.visible_text) or any(map(self.is_behind, hrefs))

    def is_of(self, card: LexborNode) -> bool:
        """A card may mention many names, such as its authors, but only its title is its own."""
        if not self.is_in(text.text(card)):
            return False
        titles = card.css(", ".join(HEADINGS))[:2] or card.css("a, b, strong")[:3]
        shown = [*text.lines(card)[: 1 if titles else 3], *map(text.text, titles)]
        if self.field != "name" or any(map(self.is_in, shown)):
            return True
        parts = (own for node in elements(card) if (own := text.own_text(node)))
        return any(map(self.equals, islice(parts, _LEADING_PARTS)))

    def is_about(self, page: Sample) -> bool:
        if self.field != "name":
            return self.is_on(page)
        titles = [page.heading, *map(text.text, page.titles)]
        return self.heads(page) or any(map(self.is_in, titles))

    def heads(self, page: Sample) -> bool:
        """Whether the page is about what the example names."""
        if self.is_heading_of(page):
            return True
        return self.is_in(page.title) and any(self.equals(own) for _, own in page.content)

    def is_heading_of(self, page: Sample) -> bool:
        own = (read(title) for title in page.titles for read in (text.text, text.own_text))
        return any(map(self.equals, [page.heading, *own]))

    def is_behind(self, href: str) -> bool:
        return href.startswith(("http", "tel:", "mailto:")) and self.equals(href)

    def holders(self, nodes: Iterable[LexborNode]) -> list[LexborNode]:
        """The innermost elements that show the example; those that show no more come first."""
        found = [
            node
            for node in nodes
            if self.is_behind(node.attributes.get("href") or "") or self.is_in(text.text(node))
        ]
        outer = {node.parent.mem_id for node in found if node.parent is not None}
        inner = [node for node in found if node.mem_id not in outer]
        return sorted(inner, key=lambda node: not self.equals(text.text(node)))

    @cached_property
    def _plain(self) -> str:
        return _bare(self.text)

    @cached_property
    def _digits(self) -> str:
        digits = re.sub(r"\D", "", self.text)
        is_phone = re.fullmatch(r"[\d +()./-]+", self.text) and len(digits) >= 7
        return digits[-_PHONE_DIGITS:] if is_phone else ""


def parse(given: Iterable[str]) -> list[Example]:
    """From `FIELD=TEXT` strings."""
    found: dict[str, Example] = {}
    for raw in given:
        name, _, value = (part.strip() for part in raw.partition("="))
        if not re.fullmatch(r"\w[\w -]*", name) or not plain(value):
            raise TiercrawlError(
                f'--example takes FIELD=TEXT, such as name="Acme Ltd", and not {raw!r}'
            )
        if name in RESERVED:
            raise TiercrawlError(f"every record already has a {name!r} column; choose another name")
        if name in found:
            raise TiercrawlError(f"--example names {name!r} twice; give one value for each field")
        found[name] = Example(name, value)
    return list(found.values())


def _bare(value: str) -> str:
    return plain(re.sub(r"^(?:mailto:|https?://)?(?:www\.)?", "", value.strip()))
