"""HTML as Markdown."""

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
    import html_to_markdown as library

    tree = anchored_tree(html, base)
    tree.strip_tags(["svg"])
    options = library.ConversionOptions(
        bullets="-",
        compact_tables=True,
        extract_metadata=False,
        escape_asterisks=True,
        escape_underscores=True,
        preprocessing=library.PreprocessingOptions(enabled=False),  # it would drop forms and menus
    )
    result = library.convert(tree.html or "", options)
    if any(one.kind == library.WarningKind.DEPTH_LIMIT_EXCEEDED for one in result.warnings):
        raise PageError("the page nests too deeply to be written as Markdown")
    return (result.content or "").strip()
