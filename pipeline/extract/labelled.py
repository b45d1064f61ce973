"""The value that stands beside a label."""

import re
from collections.abc import Iterator

from msgspec import Struct
from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.extract.htmldoc import ancestors, next_element, previous_element

_CANDIDATES = "th, td, dt, label, b, strong, span, div, p, li, h2, h3, h4, h5, h6, em, i, font"
_LONGEST_LABEL = 80
_LINE = re.compile(r"[^\d:]{2,30}: \S")


class Beside(Struct, frozen=True):
    label: LexborNode
    node: LexborNode | None  # the element that holds the whole value, where one does
    lines: list[str]


def plain(label: str) -> str:
    return " ".join(label.split()).casefold().strip(" :：*.#¶")


class Labels:
    """The elements within a scope that could be labels, by their text."""

    def __init__(self, scope: LexborNode) -> None:
        self._whole: dict[str, list[LexborNode]] = {}
        self._leading: dict[str, list[LexborNode]] = {}
        for node in scope.css(_CANDIDATES):
            first = node.first_child
            if first is None:
                continue
            head, colon, rest = (first.text_content or "").partition(":")
            if colon and (rest.strip() or first.next is not None) and len(head) < _LONGEST_LABEL:
                self._leading.setdefault(plain(head), []).append(node)
            if len(content := node.text(strip=False).strip()) < 4 * _LONGEST_LABEL:
                self._whole.setdefault(plain(content), []).append(node)

    def find(self, label: str) -> list[Beside]:
        """Table and list labels first, and then labels in running text."""
        wanted = plain(label)
        nodes = self._whole.get(wanted, [])
        ids = {node.mem_id for node in nodes}
        outermost = [n for n in nodes if n.parent is None or n.parent.mem_id not in ids]
        outermost = [node for node in outermost if not heads_a_list(node)]
        cells = [node for node in outermost if node.tag in ("th", "td", "dt")]
        if cells:
            return [value for node in cells for value in _in_table_or_list(node)]
        found = [value for node in outermost for value in _after(node)]
        for node in [] if found else self._leading.get(wanted, []):
            first, *rest = text.lines(node) or [""]
            rest = rest[: next((i for i, line in enumerate(rest) if ":" in line), len(rest))]
            found.append(Beside(node, None, [first.partition(":")[2].strip(), *rest]))
        return found


class Columns:
    """Finds cells by the headings of their tables."""

    def __init__(self) -> None:
        self._headings: dict[int, dict[str, tuple[int, LexborNode]]] = {}  # by table

    def find(self, row: LexborNode, label: str) -> list[Beside]:
        table = next((node for node in ancestors(row) if node.tag == "table"), None)
        if table is None:
            return []
        if table.mem_id not in self._headings:
            heading = heading_row(table)
            cells = reversed(list(_cells(heading))) if heading else []
            self._headings[table.mem_id] = {plain(text.text(c)): (at, c) for at, c in cells}
        if (found := self._headings[table.mem_id].get(plain(label))) is None:
            return []
        column, cell = found
        return [
            Beside(cell, own, text.lines(own))
            for at, own in _cells(row)
            if at == column and own.mem_id != cell.mem_id
        ]


def heading_row(table: LexborNode) -> LexborNode | None:
    return table.css_first("thead > tr:last-child") or table.css_first("tr")


def heads_a_list(cell: LexborNode) -> bool:
    """Whether it heads a column of several rows, none of which speaks for the whole page."""
    first = _row_below(cell) if cell.tag == "th" and _is_column_heading(cell) else None
    second = next_element(first) if first is not None else None
    if first is None or second is None or second.css_first("td") is None:
        return False
    return len(list(_cells(first))) == len(list(_cells(second)))


def _is_column_heading(cell: LexborNode) -> bool:
    return cell.parent is not None and all(own.tag == "th" for _, own in _cells(cell.parent))


def _row_below(cell: LexborNode) -> LexborNode | None:
    row = cell.parent
    assert row is not None
    below = next_element(row)
    if below is None and row.parent is not None and (body := next_element(row.parent)):
        return body.css_first("tr")
    return below


def _cells(row: LexborNode) -> Iterator[tuple[int, LexborNode]]:
    column = 0
    for cell in row.iter():
        if cell.tag in ("td", "th"):
            yield column, cell
            span = cell.attributes.get("colspan") or ""
            column += int(span) if span.isdecimal() else 1


def _in_table_or_list(label: LexborNode) -> Iterator[Beside]:
    value = next_element(label)
    if label.tag == "dt":
        while value is not None and value.tag == "dd":
            yield Beside(label, value, text.lines(value))
            value = next_element(value)
        return
    if _is_column_heading(label):
        if (below := _row_below(label)) is not None:
            yield from Columns().find(below, text.text(label))
        return
    if value is not None and text.text(value) == ":":
        value = next_element(value)
    if value is not None and value.tag == "td":
        yield Beside(label, value, text.lines(value))


def _after(label: LexborNode) -> Iterator[Beside]:
    """What follows the label, up to the next label."""
    if label.next is None or any(node.tag in ("a", "nav", "button") for node in ancestors(label)):
        return
    stop = next_element(label)
    elements: list[LexborNode] = []
    while stop is not None and not _is_label(stop, label, is_first=not elements):
        elements.append(stop)
        stop = next_element(stop)
    lines = [line.lstrip(": ") for line in text.lines_from(label.next, stop)]
    holder = next((node for node in elements if node.tag != "br"), None)
    if holder is not None and _stands_alone(holder, lines):
        lines = text.lines(holder)
    yield Beside(label, holder, [line for line in lines if line])


def _stands_alone(holder: LexborNode, lines: list[str]) -> bool:
    """Whether it has the whole value. A style sheet may set a caption apart that no space does."""
    own, after = text.lines(holder), holder.next
    if holder.tag in text.BLOCKS:
        return own[:1] == lines[:1]
    is_captioned = after is not None and after.is_element_node and after.tag in ("span", "small")
    is_called_so = (holder.attributes.get("class") or "").partition(" ")[0].endswith("value")
    return is_captioned and is_called_so and "".join(lines).startswith("".join(own))


def _is_label(node: LexborNode, like: LexborNode, *, is_first: bool) -> bool:
    if text.text(node).endswith(":"):
        return True
    alike = node.tag == like.tag and node.attributes.get("class") == like.attributes.get("class")
    if alike and ((_lead(like) and _lead(node) == _lead(like)) or _is_among_lines(like, node)):
        return True  # this label has no value, and that is the next one's line
    # Two spans or divs side by side, bare or styled apart, are a label and its value.
    is_pair = not like.attributes or node.attributes.get("style") != like.attributes.get("style")
    return alike and not (is_first and like.tag in ("span", "div", "p") and is_pair)


def _lead(node: LexborNode) -> str | None:
    """The tag of the label that it starts with, as in `<p><b>Fax:</b> 1</p>`."""
    first = next(node.iter(), None)
    shown = text.text(first) if first is not None else ""
    return (
        first.tag if first and shown.endswith(":") and text.text(node).startswith(shown) else None
    )


def _is_among_lines(label: LexborNode, after: LexborNode) -> bool:
    """Whether the elements on both sides of it each have a label and its value."""
    before = previous_element(label)
    sides = (before, after) if before is not None and before.tag == label.tag else ()
    return bool(sides) and all(_LINE.match(text.text(node)) for node in sides)
