"""XPath, through parsel, on a copy of the browser's tree.

The copy is made element by element. lxml's own parser would build another tree from the same
source, and each result must lead back to the element that the other field sources see.
"""

from __future__ import annotations

import re
from typing import Any

from lxml import etree
from parsel import Selector
from selectolax.lexbor import LexborNode

from pipeline.extract.css import MARK

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


def check(expression: str) -> None:
    try:
        Selector(text="<p>x</p>").xpath(expression)
    except ValueError:
        raise ValueError(f"{expression!r} is not valid XPath 1.0") from None


class Mirror:
    def __init__(self, root: LexborNode) -> None:
        self._root = etree.Element("html", _attributes(root))
        self._copies = {root.mem_id: self._root}
        self._originals = {self._root: root}
        waiting = [(root, self._root)]
        while waiting:
            node, copy = waiting.pop()
            last = None
            for child in node.iter(include_text=True):
                if child.is_element_node:
                    tag = child.tag or ""
                    name = tag if _NAME.fullmatch(tag) else "element"
                    last = etree.SubElement(copy, name, _attributes(child))
                    self._copies[child.mem_id], self._originals[last] = last, child
                    waiting.append((child, last))
                elif child.is_text_node:
                    content = _NOT_XML.sub("", child.text_content or "")
                    if last is None:
                        copy.text = (copy.text or "") + content
                    else:
                        last.tail = (last.tail or "") + content

    def search(
        self, expression: str, scope: LexborNode | None
    ) -> list[tuple[LexborNode | None, str | None]]:
        """Each result as (element, None), or as (the element that it came from, its text)."""
        start = self._root if scope is None else self._copies[scope.mem_id]
        if scope is not None:  # within an item, `//a` means the item's links, as CSS would
            expression = re.sub(r"(^|[(|]\s*)//", r"\1.//", expression.strip())
        results = _Selector(root=start, type="html").xpath(expression)
        return [self._result(result.root) for result in results]

    def _result(self, found: Any) -> tuple[LexborNode | None, str | None]:
        if isinstance(found, etree._Element):
            return self._originals[found], None
        if isinstance(found, bool):
            return None, str(found).lower()
        if isinstance(found, float):
            return None, "" if found != found else f"{found:.15g}"
        parent = found.getparent() if hasattr(found, "getparent") else None
        return None if parent is None else self._originals[parent], str(found)


class _Selector(Selector):
    _lxml_smart_strings = True  # so that a text or an attribute knows its element


def _attributes(node: LexborNode) -> dict[str, str]:
    return {
        name: _NOT_XML.sub("", value or "")
        for name, value in node.attributes.items()
        if _NAME.fullmatch(name) and not name.startswith(MARK)
    }
