"""Finds the way to a page's successor: a next link, a row of numbers, or a button."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from pipeline import urls
from pipeline.extract import text
from pipeline.extract.htmldoc import HtmlDocument, ancestors
from pipeline.infer import vocabulary
from pipeline.infer.furniture import names, words
from pipeline.infer.sample import has_one_link, key_of, remembered

_NUMBER = re.compile(rf"\W*(?:(?:{vocabulary.PAGE_WORD}|página|страница) ?)?(\d{{1,4}})\W*", re.I)
_PAGE_MARK = re.compile(
    rf"(?<![a-z])(?:{vocabulary.PAGE_WORD})(?:_\d)?[-_=/]?(\d+)(?!\d)", re.IGNORECASE
)
_PAGER_NAME = re.compile(r"pag(?:er|in|enav|es\b|e-?(?:num|nav|link|list))", re.IGNORECASE)
_CURRENT = re.compile(r"current|active|selected", re.IGNORECASE)
_SLIDES = re.compile(
    r"carousel|slide|swiper|slick|owl|pswp|lightbox|calendar|datepicker|gallery", re.IGNORECASE
)
_LONGEST_CAPTION = 40
_CONVINCING = 4
_USUAL_LENGTH = 4
_MOST_PAGER_LINKS = 30
_YEARS = range(1900, 2100)  # a row of them leads to lists of their own
_DATE = re.compile(r"(?:19|20)\d\d[-/]\d\d[-/]\d\d/?$")


@dataclass(frozen=True, slots=True)
class Numbered:
    """A row of page numbers."""

    links: dict[int, tuple[LexborNode, str]]
    current: int

    @property
    def following(self) -> tuple[LexborNode, str] | None:
        return self.links.get(self.current + 1)


@dataclass(frozen=True, slots=True)
class NextLink:
    node: LexborNode
    url: str
    is_marked: bool  # says "next" in some way, and so is there on every page but the last


@remembered
def next_link(document: HtmlDocument) -> NextLink | None:
    row = numbered(document)
    following = key_of(row.following[1]) if row and row.following else None
    found: list[tuple[float, NextLink]] = []
    for node in document.tree.css("a[href], link[rel~=next i][href]"):
        url = _destination(document, node)
        if url is None:
            continue
        said = _says_next(node)
        placed = 4 * (key_of(url) == following)
        if said < 0 or not (said or placed) or (not placed and _is_slider(node)):
            continue
        score = said + placed + _url_evidence(document.url, url) + _is_in_pager(node)
        found.append((score, NextLink(node, url, said > 0)))
    # Several signs that agree, such as <link rel=next> and an arrow, make each other surer.
    agreeing: dict[str, set[str | None]] = defaultdict(set)
    for _, link in found:
        agreeing[link.url].add(link.node.tag)
    scored = [(score + len(agreeing[link.url]) - 1, link) for score, link in found]
    score, chosen = max(scored, key=lambda pair: pair[0], default=(0, None))
    if chosen is None or score < _CONVINCING:
        return None
    same = [pair for pair in scored if key_of(pair[1].url) == key_of(chosen.url)]
    return max(same, key=lambda pair: (pair[1].is_marked, pair[1].node.tag == "a", pair[0]))[1]


def length(document: HtmlDocument) -> int:
    """How many pages the list has; a guess where the pager does not say."""
    if (following := next_link(document)) is None:
        return 1
    if row := numbered(document):
        return max(row.links)
    # A record's page may have a link to the next record.
    is_paging = _url_evidence(document.url, following.url) > 0 or "?" in following.url
    return _USUAL_LENGTH if is_paging else 1


def earlier_link(document: HtmlDocument, following: NextLink) -> NextLink | None:
    """The link back that stands with the next link, on a page that is not its list's first."""
    for holder in islice(ancestors(following.node), 3):
        for node in holder.css("a[href]")[:_MOST_PAGER_LINKS]:
            url = _destination(document, node)
            if url and _leads_back(node) and _url_evidence(url, document.url) > 0:
                return NextLink(node, url, True)
    return None


@remembered
def numbered(document: HtmlDocument) -> Numbered | None:
    rows: dict[int, tuple[LexborNode, dict[int, tuple[LexborNode, str]]]] = {}
    for node in document.tree.css("a[href]"):
        shown = _NUMBER.fullmatch(text.text(node))
        url = document.resolve(node.attributes["href"] or "") if shown else None
        if shown and url and (holder := _row_of(node)) is not None:
            rows.setdefault(holder.mem_id, (holder, {}))[1].setdefault(int(shown[1]), (node, url))
    best: tuple[float, Numbered] | None = None
    for holder, links in rows.values():
        row = Numbered(links, _current(document, holder, links))
        near = row.following or links.get(row.current - 1)
        if near is None or min(links) in _YEARS or key_of(near[1]) == key_of(document.url):
            continue
        evidence = _url_evidence(document.url, near[1]) if row.following else 0
        score = evidence + 2 * _is_in_pager(near[0]) + min(len(links), 3) / 3
        if score >= 1.5 and (best is None or score > best[0]):
            best = score, row
    return best[1] if best else None


def buttons(document: HtmlDocument) -> list[tuple[str, LexborNode]]:
    """What may load more when clicked, each with its type of pagination."""
    found = []
    for node in document.tree.css("button, a, input[type=button], input[type=submit], [onclick]"):
        if _destination(document, node) or "disabled" in node.attributes or _is_slider(node):
            continue
        shown = text.text(node) or node.attributes.get("value") or ""
        named = " ".join(words(names(node)))
        if len(shown) > _LONGEST_CAPTION:
            continue
        if vocabulary.MORE.search(shown) or re.search("(?:load|show) ?more", named):
            found.append(("load_more", node))
        elif (said := _says_next(node)) >= 3 or (said >= 2 and _is_among_numbers(node)):
            found.append(("next_page", node))
    # A "show more" on every card opens that card, not the list.
    captions = [text.text(node) for _, node in found]
    return [pair for pair in found if captions.count(text.text(pair[1])) <= 2]


def first_numbers(document: HtmlDocument) -> tuple[LexborNode, LexborNode] | None:
    """In a row of numbers that scripts follow: the elements of the "1" and of the "2"."""
    for node in document.tree.css("button, a, [onclick]"):
        if text.text(node) != "2" or _destination(document, node) or _is_slider(node):
            continue
        row = _row_of(node)
        parts = [own for own in row.iter() if own.text(strip=True)] if row is not None else []
        for one, two in pairwise(parts):
            if (text.text(one), text.text(two)) == ("1", "2") and _is_in_pager(node):
                return one, two
    return None


def _is_among_numbers(node: LexborNode) -> bool:
    row = _row_of(node)
    shown = row.text(separator=" ") if row is not None else ""
    return _is_in_pager(node) or bool(re.match(r"\W*1\s+(?:2\b|/)", shown))


def link_attribute(node: LexborNode) -> str:
    """A next link that a script follows may still name its page."""
    attributes = node.attributes
    is_scripted = (attributes.get("href") or "").startswith(("javascript:", "#"))
    is_named = attributes.get("rel") == "next" and "data-href" in attributes
    return "data-href" if is_scripted and is_named else "href"


def _destination(document: HtmlDocument, node: LexborNode) -> str | None:
    href = (node.attributes.get(link_attribute(node)) or "").strip()
    url = document.resolve(href) if href and not re.match(r"#(?![/!])", href) else None
    return url if url and key_of(url) != key_of(document.url) else None


def _says_next(node: LexborNode) -> float:
    """Negative for a link that leads back, or to the end."""
    shown, attributes = text.text(node), node.attributes
    inner = node.css("img, i, span, svg, use")[:4]
    hints = " ".join(
        part.attributes.get(name) or ""
        for part in (node, *inner)
        for name in ("title", "aria-label", "alt", "value")
    ).strip()
    parent = node.parent
    wrapper = [parent] if parent is not None and has_one_link(parent) else []
    pictures = [(part.attributes.get("src") or "").rpartition("/")[2] for part in inner]
    named = set(words(" ".join([*map(names, (node, *inner, *wrapper)), *pictures])))
    relation = (attributes.get("rel") or "").lower().split()
    is_short = len(shown) <= _LONGEST_CAPTION
    caption = f"{shown} {hints[:_LONGEST_CAPTION]}" if is_short else ""
    if "prev" in relation and not vocabulary.NEXT.search(shown):  # a blog's "Older" has it
        return -1
    if vocabulary.OTHER_THAN_PAGE.search(caption):
        return -1
    if vocabulary.NEXT.search(caption):
        score = 3.0 + 1.5 * bool(vocabulary.NAMES_A_PAGE.search(shown))
    elif (
        vocabulary.PREVIOUS.search(caption)
        or vocabulary.END.search(caption)
        or vocabulary.BACK_ARROW.fullmatch(shown)
        or (named & {"prev", "previous", "last", "first"} and "next" not in named)
    ) and not _NUMBER.fullmatch(shown):
        return -1
    elif vocabulary.FORWARD_ARROW.fullmatch(shown) or (not shown and named & {"right", "forward"}):
        score = 2.0 if shown in ("»", ">>", "≫") else 2.2  # the double one may mean "last"
    else:
        score = 1.5 * bool(vocabulary.MORE.search(caption))
    is_named_next = any(word.startswith("next") for word in named)
    return score + 2 * ("next" in relation) + 1.5 * is_named_next + (node.tag == "link")


def _leads_back(node: LexborNode) -> bool:
    return _says_next(node) < 0 and not vocabulary.END.search(text.text(node))


def _url_evidence(here: str, there: str) -> float:
    """How much `there` looks like the page after `here`."""
    if urls.hostname(here).removeprefix("www.") != urls.hostname(there).removeprefix("www."):
        return -3
    if _DATE.search(there) and not _DATE.search(here):
        return -2  # a calendar's tomorrow, of which there is no last
    old, new = (key_of(url).partition("/")[2] or url.partition("?")[2] for url in (here, there))
    marks = [[int(n) for n in _PAGE_MARK.findall(urls.display(url))] for url in (here, there)]
    if len(marks[0]) == len(marks[1]) and marks[1] < marks[0]:
        return -4
    one, other = re.split(r"(\d+)", old), re.split(r"(\d+)", new)
    if one[::2] == other[::2]:
        steps = [int(b) - int(a) for a, b in zip(one[1::2], other[1::2], strict=True) if a != b]
        if len(steps) == 1:
            return 3 if steps[0] == 1 else 1.5 if steps[0] > 0 and marks[1] else 0
    is_extension = new.startswith(re.sub(r"\.\w{3,4}$", "", _PAGE_MARK.sub("", old)).rstrip("/?&"))
    if marks[1] and marks[1] != marks[0]:
        is_second = 2 in marks[1] or 1 in marks[1] or bool(marks[0])
        return 1 + is_extension + 0.5 * is_second
    return 1 if is_extension and re.search(r"\d", new[len(old) - 5 :]) else -0.5


def _is_in_pager(node: LexborNode) -> bool:
    near = (node, *islice(ancestors(node), 4))
    return any(
        _PAGER_NAME.search(f"{names(step)} {step.attributes.get('aria-label')}") for step in near
    )


def _is_slider(node: LexborNode) -> bool:
    return any(_SLIDES.search(names(step)) for step in (node, *islice(ancestors(node), 3)))


def _row_of(link: LexborNode) -> LexborNode | None:
    """The nearest ancestor that shows more than this one number."""
    own = link.text(strip=True)
    return next((n for n in islice(ancestors(link), 4) if n.text(strip=True) != own), None)


def _current(
    document: HtmlDocument, holder: LexborNode, links: dict[int, tuple[LexborNode, str]]
) -> int:
    marked = [number for number, (node, _) in links.items() if _is_current(node, holder)]
    if len(marked) == 1:  # some templates mark every number
        return marked[0]
    own = [number for number, (_, url) in links.items() if key_of(url) == key_of(document.url)]
    if own:
        return own[0]
    shown = {int(n) for n in re.findall(r"\b\d{1,4}\b", holder.text(separator=" "))} - set(links)
    beside = [number for number in sorted(shown) if number + 1 in links]
    between = [number for number in beside if number - 1 in links]
    last = [number for number in shown if number == max(links) + 1]
    return next(iter(between or beside or last), 1)


def _is_current(link: LexborNode, holder: LexborNode) -> bool:
    return any(
        step.mem_id != holder.mem_id
        and (_CURRENT.search(names(step)) or step.attributes.get("aria-current") == "page")
        for step in (link, *islice(ancestors(link), 1))
    )
