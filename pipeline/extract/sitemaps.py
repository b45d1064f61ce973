"""Sitemaps: XML, indexes of them, and plain lists."""

from __future__ import annotations

import io

from lxml import etree

from pipeline.errors import PageError


def read(content: bytes) -> tuple[list[str], list[str]]:
    """The pages and the further sitemaps that a sitemap lists."""
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if content.startswith(b"http"):
        return content.decode(errors="replace").split(), []
    found: dict[str, list[str]] = {"url": [], "sitemap": []}
    try:
        events = etree.iterparse(
            io.BytesIO(content), tag=("{*}url", "{*}sitemap"), resolve_entities=False
        )
        for _, entry in events:
            if location := (entry.findtext("{*}loc") or "").strip():
                found[etree.QName(entry).localname].append(location)
            entry.clear()
    except etree.XMLSyntaxError as error:
        raise PageError(f"the sitemap is not valid XML ({error.msg})") from None
    if etree.QName(events.root).localname not in ("urlset", "sitemapindex"):
        raise PageError("this is not a sitemap")
    return found["url"], found["sitemap"]
