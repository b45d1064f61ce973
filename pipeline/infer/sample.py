"""A page that was looked at, and where such pages come from."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, Protocol

from selectolax.lexbor import LexborNode

from pipeline import urls
from pipeline.extract import text
from pipeline.extract.fields import FieldReader
from pipeline.extract.htmldoc import HtmlDocument, ancestors
from pipeline.extract.page import Page
from pipeline.infer import mending
from pipeline.infer.furniture import Zone, Zones
from pipeline.infer.lists import is_box
from pipeline.infer.naming import Naming
from pipeline.scope import Scope

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_NUMBERED = re.compile(r"([A-Za-z]{2,})[-_]?\d{2,}\.\w{3,4}")  # as in `/firm-17.html`


class Sample:
    def __init__(self, page: Page, scope: Scope, root: str | None = None) -> None:
        """`root` is the key of the site's home page, if an earlier page has shown it."""
        self.page = page
        self.scope = scope
        self.url = page.rendered_at or page.target.url
        self.key = key_of(self.url)
        self.is_rendered = page.rendered_at is not None
        self.is_mended = (mended := mending.mended(page.text)) is not None
        self.document = HtmlDocument(mended or page.text, self.url, page.encoding)
        self.reader = FieldReader(self.document)
        self.zones = Zones(self.document)
        self.naming = Naming(self.document)
        self.via = ""  # the text of the link that led here
        self._paths: dict[int, str] = {}
        self.root = root or self._own_root()

    @property
    def is_home(self) -> bool:
        return self.key.partition("?")[0] == self.root

    def translates(self, other: Sample) -> bool:
        """Whether it lies in the folder of its own language, which is not the other's."""
        own = self.language[:2]
        folders = {part.lower().partition("-")[0] for part in self.key.split("/")[1:-1]}
        return bool(own) and own in folders and other.language[:2] not in ("", own)

    def form(self, key: str) -> str:
        """What the URLs of one kind of page have in common."""
        path, _, query = key.removeprefix(
            self.root if key.startswith(f"{self.root}/") else ""
        ).partition("?")
        parts = path.split("/")
        names = sorted(part.partition("=")[0] for part in query.split("&"))
        first = parts[1] if len(parts) > 2 or (query and len(parts) > 1) else ""
        if len(parts) == 2 and (numbered := _NUMBERED.fullmatch(parts[1])):
            first = numbered[1]
        return f"{len(parts)} {re.sub(r'[0-9]+', '', first)} {names}"

    def _own_root(self) -> str:
        """A site may live in a folder, and then no link leads out of it."""
        hrefs = (node.attributes["href"] or "" for node in self.document.tree.css("a[href]"))
        found = [url for url in map(self.document.resolve, hrefs) if url]
        own = [key_of(url) for url in found if urls.host(url) == urls.host(self.url)]
        paths = [key.partition("?")[0].split("/") for key in (self.key, *own)]
        parts = common_start(paths)
        return "/".join(parts[: -1 if len(parts) > 1 and "." in parts[-1] else None])

    @cached_property
    def texts(self) -> list[tuple[LexborNode, str]]:
        """Each element that has text of its own, with that text."""
        found = ((node, text.own_text(node)) for node in elements(self.document.root))
        return [(node, own) for node, own in found if own]

    @cached_property
    def content(self) -> list[tuple[LexborNode, str]]:
        return [(node, own) for node, own in self.texts if self.zones.of(node) == Zone.CONTENT]

    @cached_property
    def outline(self) -> frozenset[str]:
        """The kinds of element that hold the content. Pages of one template share most."""
        return frozenset(self.path(node) for node, _ in self.content)

    @cached_property
    def title(self) -> str:
        return "".join(
            text.tidy(node.text()) for node in self.document.tree.css("head > title")[:1]
        )

    @cached_property
    def canonical(self) -> str | None:
        own = self.document.tree.css_first("link[rel=canonical][href]")
        return self.document.resolve(own.attributes["href"] or "") if own is not None else None

    @cached_property
    def language(self) -> str:
        """As it declares it, in lower case; empty if it does not."""
        return (self.document.root.attributes.get("lang") or "").lower()

    @cached_property
    def heading(self) -> str:
        """The first in the content that is no link, as a site's own name is."""
        found = self.document.tree.css("h1, h2, h3")[:8]
        own = [h for h in found if self.zones.of(h) == Zone.CONTENT and h.css_first("a") is None]
        return text.text(own[0]) if own else ""

    @cached_property
    def titles(self) -> list[LexborNode]:
        """Its `h1`s, less those that each head an entry of a list."""
        found = self.document.tree.css("h1")
        counts = Counter(path for path, _ in {(self.path(h), text.text(h)) for h in found})
        return [title for title in found if counts[self.path(title)] == 1]

    @cached_property
    def around_titles(self) -> set[int]:
        """The elements that are or hold one of those, and so are no card."""
        return {node.mem_id for title in self.titles for node in (title, *ancestors(title))}

    @cached_property
    def title_path(self) -> str | None:
        titles = [h for h in self.document.tree.css("h1") if self.zones.of(h) == Zone.CONTENT]
        return self.path(titles[0]) if titles else None

    def path(self, node: LexborNode) -> str:
        """Equal for elements that play the same part, on this page or on another like it."""
        if (known := self._paths.get(node.mem_id)) is None:
            known = self._paths[node.mem_id] = self.short_path(node, None)
        return known

    def short_path(self, node: LexborNode, height: int | None) -> str:
        """The same, by no more than `height` of the elements around it."""
        above = list(ancestors(node))[:height]
        named = [self.naming.kind(step) for step in (node, *above[:2])]
        cell = next((step for step in (node, *above[:3]) if step.tag in ("td", "th")), None)
        column = position(cell) if cell is not None and not is_box(cell) else ""
        return f"{'<'.join(step.tag or '' for step in (node, *above))} {named} {column}"


class Source(Protocol):
    """Fetches sample pages, within a budget of requests."""

    @property
    def left(self) -> int:
        """How many more requests may be made."""

    @property
    def seen(self) -> list[Sample]:
        """The pages that have been read."""

    @property
    def asked(self) -> set[str]:
        """The keys of the pages that have been asked for, whatever came of it."""

    def sitemaps(self) -> list[str]:
        """Those that robots.txt names."""

    def sitemap(self, url: str) -> tuple[list[str], list[str]]:
        """The pages and the further sitemaps that it lists; none if it cannot be had."""

    def get(self, url: str, *, rendered: bool = False) -> Sample | None:
        """None if the page cannot be had. A page is fetched once, however often it is asked for."""

    def grows(self, url: str, level: dict[str, Any]) -> bool | None:
        """Whether the level's pagination brings new entries. None if no request is left to try."""


def remembered[*Pages, T](function: Callable[[*Pages], T]) -> Callable[[*Pages], T]:
    """Keeps each result on the first argument, so that it lasts no longer than that page."""

    def recall(*pages: *Pages) -> T:
        first, *_ = (*pages, None)
        known: dict[object, T] = vars(first).setdefault("_remembered", {})
        if (key := (function, pages)) not in known:
            known[key] = function(*pages)
        return known[key]

    return recall


def key_of(url: str) -> str:
    """Equal for the usual spellings of one page's URL."""
    key = re.sub(r"^([^/]+)//+", r"\1/", urls.identity(url).partition("//")[2])
    return re.sub(r"/(?:index\.\w{3,4})?(?=$|\?)", "", key)


def elements(scope: LexborNode) -> Iterator[LexborNode]:
    """The scope and what a reader can see within it, in page order."""
    waiting = [scope]
    while waiting:
        node = waiting.pop()
        if node.is_element_node and node.tag not in text.UNSEEN:
            yield node
            waiting += [*node.iter()][::-1]


def has_one_link(node: LexborNode) -> bool:
    """Stops at the second, as an index may have thousands in one element."""
    return len(list(islice((own for own in node.traverse() if own.tag == "a"), 2))) == 1


def position(node: LexborNode) -> int:
    """Among the siblings with the same tag, from 1."""
    count, before = 1, node.prev
    while before is not None:
        count += before.tag == node.tag
        before = before.prev
    return count


def is_within(node: LexborNode, ids: set[int]) -> bool:
    return node.mem_id in ids or any(above.mem_id in ids for above in ancestors(node))


def repeated(groups: Sequence[Iterable[str]], most: float = 0.5) -> set[str]:
    """What most of the groups have in common, and so belongs to their template."""
    counts = Counter(value for group in groups for value in set(group))
    return {value for value, count in counts.items() if count > max(1, most * len(groups))}


def common_start(paths: Sequence[Sequence[str]]) -> list[str]:
    columns = takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))
    return [parts[0] for parts in columns]


def overlap(one: frozenset[str] | set[str], other: frozenset[str] | set[str]) -> float:
    return len(one & other) / max(1, len(one | other))


def spread[T](things: Sequence[T]) -> list[T]:
    """Reordered so that any first few come from all over: a list's head is seldom typical."""
    bits = len(things).bit_length()
    return [things[i] for i in sorted(range(len(things)), key=lambda i: f"{i:0{bits}b}"[::-1])]


def plain(value: str) -> str:
    """For comparing what a user typed, or a link said, with what a page says."""
    return " ".join(re.findall(r"\w+", value.casefold()))
