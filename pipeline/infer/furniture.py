"""Tells a page's furniture, such as menus and footers, from its content."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from pipeline.extract.htmldoc import HtmlDocument, ancestors


class Zone(IntEnum):
    """The higher, the less likely an element is what the page is about."""

    CONTENT = 0
    ASIDE = 1  # side bars and boxes of related entries
    MENU = 2
    TRAIL = 3  # breadcrumbs, pagers, footers, sharing buttons: never the way down


_BY_TAG = {"aside": Zone.ASIDE, "nav": Zone.MENU, "select": Zone.MENU}
_BY_ROLE = {
    "complementary": Zone.ASIDE,
    "navigation": Zone.MENU,
    "banner": Zone.MENU,
    "menu": Zone.MENU,
    "menubar": Zone.MENU,
    "contentinfo": Zone.TRAIL,
    "dialog": Zone.TRAIL,
}
_OF_OTHERS = set(
    "related similar nearby recommended recommendations recent popular featured trending upsell "
    "upsells toc comment comments".split()
)
_BY_WORD = {
    **dict.fromkeys(["sidebar", "aside", *_OF_OTHERS], Zone.ASIDE),
    **dict.fromkeys(
        "nav navbar navigation navi menu submenu megamenu topbar masthead dropdown topnav "
        "mainnav sidenav mainmenu".split(),
        Zone.MENU,
    ),
    **dict.fromkeys(
        "breadcrumb breadcrumbs crumb crumbs pagination pager paging paginator pagenavi share "
        "sharing cookie cookies consent colophon".split(),
        Zone.TRAIL,
    ),
}
_INCIDENTAL = set("prev previous next back skip review reviews faq faqs message alert".split())
_FRAME = {"header": Zone.MENU, "footer": Zone.TRAIL}
_FRAME_NAME = re.compile(r"(?:^| )(?:(?:site|main|global|top)[-_]*)?(header|footer)(?: |$)")
# `has-sidebar` and `no-menu` describe a layout, not the element that bears them.
_STATE = re.compile(r"(?:^|[-_])(?:has|with|without|no|is|not|for)[-_]")
_MOST_OF_PAGE = 0.7
_LONGEST_TRAIL = 800  # characters
_SIBLINGS = 12


def words(name: str) -> list[str]:
    """The words of a class name or an id, in any of the usual spellings."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def names(node: LexborNode) -> str:
    attributes = node.attributes
    return f"{attributes.get('id') or ''} {attributes.get('class') or ''}".strip()


def is_incidental(node: LexborNode) -> bool:
    """Whether it stands among a page's content, but does not speak of its subject."""
    near = (node, *islice(ancestors(node), 2))
    return any(step.id in ("reviews", "comments") for step in ancestors(node)) or any(
        step.tag in ("textarea", "figcaption") or not _INCIDENTAL.isdisjoint(words(names(step)))
        for step in near
        if step.tag not in ("html", "body", "main", "article")
    )


def is_own_side_bar(node: LexborNode) -> bool:
    """Of an element in a side bar: whether it may be about the page's own subject."""
    steps = [step for step in (node, *ancestors(node)) if step.tag not in ("html", "body")]
    named = {word for step in steps for word in words(names(step))}
    return named.isdisjoint(_OF_OTHERS) and all(step.tag != "a" for step in steps)


class Zones:
    """The zone of each element of one page."""

    def __init__(self, document: HtmlDocument) -> None:
        self._known: dict[int, tuple[Zone, bool]] = {}
        self._tree = document.tree
        self._size = _prose(document.tree.body or document.root)

    def of(self, node: LexborNode) -> Zone:
        path = []
        at: LexborNode | None = node
        while at is not None and at.is_element_node and at.mem_id not in self._known:
            path.append(at)
            at = at.parent
        outside = (Zone.CONTENT, False)
        zone, in_content = self._known.get(at.mem_id, outside) if at is not None else outside
        for step in reversed(path):
            if step.tag == "main" or step.attributes.get("role") == "main":
                zone, in_content = Zone.CONTENT, True
            elif step.tag not in ("html", "body"):
                zone = max(zone, self._own(step, in_content))
                in_content = in_content or step.tag in ("article", "section", "li")
            self._known[step.mem_id] = zone, in_content
        return zone

    def _own(self, node: LexborNode, in_content: bool) -> Zone:
        tag, named = node.tag or "", names(node)
        zone = max(
            _BY_TAG.get(tag, Zone.CONTENT),
            _BY_ROLE.get(node.attributes.get("role") or "", Zone.CONTENT),
        )
        # An article or a card has a header and a footer of its own.
        if not in_content and tag in _FRAME:
            zone = max(zone, _FRAME[tag])
        hinted = by_name(named)
        if hinted == Zone.TRAIL and _prose(node) > _LONGEST_TRAIL:
            hinted = Zone.CONTENT  # a list that has a pager, not the pager
        if hinted == Zone.ASIDE and _is_list_item(node):
            hinted = Zone.CONTENT  # a featured entry among the others
        if not in_content and self._is_sole_footer(named):
            hinted = Zone.TRAIL
        if not in_content and (frame := _FRAME_NAME.search(named.lower())):
            hinted = max(hinted, _FRAME[frame[1]])
        # A wrapper of the whole page is often named for the side bar that it makes room for.
        if hinted > zone and (
            node.css_first("h1") is None or _prose(node) < _MOST_OF_PAGE * self._size
        ):
            return hinted
        return zone

    def _is_sole_footer(self, named: str) -> bool:
        """Cards have footers too, but each of them has one."""
        found = re.search(r"(?<!\S)[A-Za-z][\w-]*[-_]footer(?!\S)", named, re.ASCII)
        if found is None or re.search("card|entry|post|item|modal", found[0]):
            return False
        return len(self._tree.css(f".{found[0]}")) <= 1


def _is_list_item(node: LexborNode) -> bool:
    own = set(names(node).split())
    siblings = islice(node.parent.iter(), _SIBLINGS) if node.parent is not None else ()
    alike = [s for s in siblings if s.tag == node.tag and own & set(names(s).split())]
    return node.tag in ("li", "tr", "article") or len(alike) > 3


@lru_cache(maxsize=4096)
def by_name(named: str) -> Zone:
    spelt = [words(name) for name in named.split() if not _STATE.search(name)]
    # A long name is a setting, such as `show-pagination-border-yes`, unless it ends in the word.
    found = (word for own in spelt for word in (own if len(own) <= 3 else own[-1:]))
    return max((_BY_WORD.get(word, Zone.CONTENT) for word in found), default=Zone.CONTENT)


def _prose(node: LexborNode) -> int:
    return len(node.text(strip=True)) - sum(len(s.text(strip=True)) for s in node.css("script"))
