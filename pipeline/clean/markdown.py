"""HTML as Markdown."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborHTMLParser

from pipeline import urls
from pipeline.errors import PageError


def anchored_tree(html: str, base: str) -> LexborHTMLParser:
    """Without scripts, and with absolute links, since the text will be read away from its page."""
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style", "noscript", "template", "meta", "base", "link"])
    for node in tree.css("body *"):
        for name, value in node.attributes.items():
            if name in ("href", "src") and (url := urls.resolve(base, value or "")):
                node.attrs[name] = url
            elif name in ("href", "src", "srcset") or name.startswith("on"):
                if not (name == "href" and (value or "").startswith(("mailto:", "tel:"))):
                    del node.attrs[name]
    return tree


def to_markdown(html: str, base: str) -> str:
    from markdownify import markdownify

    tree = anchored_tree(html, base)
    try:
        markdown = markdownify(tree.html or "", heading_style="ATX", bullets="-")
    except RecursionError:
        raise PageError("the page nests too deeply to be written as Markdown") from None
    return re.sub(r"\n{3,}", "\n\n", markdown).strip()
