"""HTML as Markdown."""

from __future__ import annotations

import re

from markdownify import markdownify
from selectolax.lexbor import LexborHTMLParser

from pipeline import urls
from pipeline.errors import PageError


def to_markdown(html: str, base: str) -> str:
    """Links and images are made absolute, since the text will be read away from its page."""
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style", "noscript", "template"])
    for name in ("href", "src"):
        for node in tree.css(f"[{name}]"):
            value = node.attributes[name] or ""
            if url := urls.resolve(base, value):
                node.attrs[name] = url
            elif not value.startswith(("mailto:", "tel:")):
                del node.attrs[name]
    try:
        markdown = markdownify(tree.html or "", heading_style="ATX", bullets="-")
    except RecursionError:
        raise PageError("the page nests too deeply to be written as Markdown") from None
    return re.sub(r"\n{3,}", "\n\n", markdown).strip()
