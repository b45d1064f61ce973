"""A page's links to other pages of its site, and what their URLs say."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pipeline import urls
from pipeline.extract import anchors, text
from pipeline.extract.anchors import Anchor
from pipeline.infer import pagers, vocabulary
from pipeline.infer.furniture import Zone
from pipeline.infer.sample import (
    Sample,
    key_of,
    remembered,
)
from pipeline.scan import following

# A form about a record, which each card may link as if it were the record's page.
_FORM = re.compile(
    r"(?i)/(?:claim|report|suggest|enquir|inquir|(?:add|new|write)[-_](?:a[-_])?review)"
    r"(?:e|y|[-_](?:an?|this|listing|business|profile|correction|edit|problem))*(?:\.\w+|/)?\?"
)


@dataclass(frozen=True, slots=True)
class Link:
    page: Sample
    node: LexborNode
    url: str
    key: str
    text: str

    @property
    def form(self) -> str:
        return self.page.form(self.key)

    @property
    def is_to_group(self) -> bool:
        """Whether it leads into a folder of tags or categories."""
        return lies_in(vocabulary.GROUPS, self.key, self.page.root)

    @property
    def is_furniture(self) -> bool:
        """Whether it leads to a page that any site has."""
        return any(map(vocabulary.NO_RECORDS.fullmatch, (last_part(self.key), self.text)))


@remembered
def links_on(page: Sample) -> list[Link]:
    """The links to other pages of the site."""
    found = []
    for node in page.document.tree.css(anchors.ANY):
        href = anchors.written(node)
        url = page.document.resolve(href) if href else None
        if (
            url
            and page.scope.allows(url)
            and not following.is_file(url)
            and not anchors.ACTION.search(url)
            and not _FORM.search(url)
        ):
            if (key := key_of(url)) != page.key and not _switches_language(page, node):
                found.append(Link(page, node, urls.display(url), key, Anchor(href, node).text))
    return found


def lies_in(named: re.Pattern[str], key: str, root: str) -> bool:
    """Whether one of the page's top folders has such a name."""
    folders = unquote(key.removeprefix(root).partition("?")[0]).split("/")[1:-1]
    return any(map(named.fullmatch, folders[:2]))


def folder(key: str) -> str:
    return re.sub(r"\.\w{3,4}$", "", key.partition("?")[0]) if "/" in key else key


def last_part(key: str) -> str:
    return folder(key).partition("/")[2].rpartition("/")[2]


def _switches_language(page: Sample, node: LexborNode) -> bool:
    """Within the content, such a link may be an entry, or all that a welcome page offers."""
    theirs = (node.attributes.get("hreflang") or "")[:2].lower()
    if not theirs or page.zones.of(node) == Zone.CONTENT:
        return False
    html = page.document.tree.css_first("html[lang]")
    return html is not None and theirs != (html.attributes["lang"] or theirs)[:2].lower()


def without_pager(page: Sample) -> list[Link]:
    row, later = pagers.numbered(page.document), pagers.next_link(page.document)
    paged = {key_of(url) for _, url in row.links.values()} if row else set()
    paged |= {key_of(later.url)} if later else set()
    return [link for link in links_on(page) if link.key not in paged]


def is_in_sentence(node: LexborNode) -> bool:
    parent = node.parent
    return parent is not None and parent.tag == "p" and len(text.own_text(parent).split()) > 12
