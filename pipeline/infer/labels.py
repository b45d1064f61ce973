"""The labels that entries put beside their values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborNode

from pipeline.config.fields import RESERVED
from pipeline.extract import text
from pipeline.extract.htmldoc import ancestors, next_element
from pipeline.extract.labelled import heading_row, heads_a_list
from pipeline.infer import vocabulary
from pipeline.infer.entries import Entry
from pipeline.infer.furniture import Zone, by_name, is_incidental, names, words
from pipeline.infer.sample import HEADINGS, plain, position

_LONGEST, _MOST_WORDS = 40, 5
_SHORT_SECTION = 200  # characters; the heading of a longer one is no label
_LABEL_WORDS = {"label", "key", "term", "lbl"}


def labels_of(entries: Sequence[Entry]) -> list[str]:
    """Those that recur, in page order."""
    found = [dict(_labels(entry)) for entry in entries]
    counts = Counter(label for own in found for label in own)
    marked = {label for own in found for label, is_marked in own.items() if is_marked}
    few = min(len(entries), max(2, len(entries) // 10))
    # What only stands where a label would may as well be a value that many entries share.
    return [
        label
        for label, count in counts.items()
        if role_of(label) or count >= (few if label in marked else max(few, 0.6 * len(entries)))
    ]


def fellows(labels: Sequence[str], entries: Sequence[Entry]) -> set[str]:
    """The labels of the lists that are partly made of these, and those of what is in stock."""
    shown = [(_list_of(e, node), _start(own)) for e in entries for node, own in e.parts if own]
    every, known = Counter(p for p, _ in shown), Counter(p for p, own in shown if own in labels)
    return {
        label
        for place, label in shown
        if 4 * known[place] >= every[place] or vocabulary.STOCK.fullmatch(label)
    }


def _list_of(entry: Entry, node: LexborNode) -> str:
    """Each row of one table may have a class of its own."""
    place = entry.place(node)
    is_cell = node.tag in ("td", "th", "dt")
    return f"{place.partition(' ')[0]} {position(node) * (node.tag != 'dt')}" if is_cell else place


def sections(entries: Sequence[Entry]) -> list[str]:
    """The headings that most pages have above a passage of text."""
    counts = Counter(
        own
        for entry in entries
        for own in dict.fromkeys(own for node, own in entry.parts if _heads_prose(entry, node))
        if is_wording(own) and column_name(own) not in vocabulary.LABELS
        if by_name(own) == Zone.CONTENT
    )
    return [own for own, count in counts.items() if count >= max(3, 0.6 * len(entries))]


def _heads_prose(entry: Entry, node: LexborNode) -> bool:
    if entry.scope is not None or node.tag not in HEADINGS[1:] or is_incidental(node):
        return False
    after = next_element(node)
    if after is None or after.tag in HEADINGS or entry.page.zones.of(node) != Zone.CONTENT:
        return False
    is_list = after.css_first(", ".join((*HEADINGS, "table", "details", "form"))) is not None
    is_list |= entry.links_its_like(after)
    linked = sum(len(link.text(strip=True)) for link in after.css("a"))
    return not is_list and 2 * linked < len(after.text(strip=True))


def role_of(label: str) -> str | None:
    bare = re.sub(r"^\W+", "", label).strip(" .:*").casefold()
    return next((role for role, p in vocabulary.LABELS.items() if p.fullmatch(bare)), None)


def column_name(label: str) -> str:
    name = plain(label).replace(" ", "_")
    return f"listed_{name}" if name in RESERVED or not name[:1].isalpha() else name


def _labels(entry: Entry) -> Iterator[tuple[str, bool]]:
    """Each with whether a colon or the markup says that it is one."""
    if entry.root.tag == "tr":
        yield from ((heading, True) for heading in _headings(entry.root))
    for node, own in entry.parts:
        if not own or (entry.scope is None and entry.page.zones.of(node) > Zone.ASIDE):
            continue
        label, colon = _start(own), re.search("[:：]", own)
        is_other = node.tag in ("a", "button", "option", "h1", "label") or heads_a_list(node)
        if is_wording(label) and not is_other:
            is_announced = colon and not re.search(r"https?$|\d$", label)
            if (is_announced and node.tag not in HEADINGS[:4]) or _is_marked(node, label):
                yield label, True
            elif is_announced or _leads_a_pair(node):
                yield label, False


def _start(shown: str) -> str:
    return re.split("[:：]", shown)[0].strip()


def is_wording(label: str) -> bool:
    is_short = len(label) <= _LONGEST and len(label.split()) <= _MOST_WORDS
    return is_short and bool(re.search(r"[^\W\d]{2}", label)) and not label.endswith(("?", "!"))


def _is_marked(node: LexborNode, label: str) -> bool:
    is_cell = node.tag in ("th", "dt") or (node.tag == "td" and _leads_a_pair(node))
    return is_cell or bool(role_of(label)) or _is_called_label(node)


def _leads_a_pair(node: LexborNode) -> bool:
    parent = node.parent
    if parent is None:
        return False
    if parent.tag == "td" and node.tag in ("b", "strong") and text.text(parent) == text.text(node):
        first, *rest = [cell for cell in (parent.parent or parent).iter() if text.text(cell)]
        return first.mem_id == parent.mem_id and bool(rest)
    children = [child for child in parent.iter() if child.is_element_node]
    if children[0].mem_id != node.mem_id:
        return False
    if node.tag in HEADINGS:
        is_line = children[-1].tag in ("p", "div") and bool(plain(text.own_text(children[-1])))
        return len(children) == 2 and is_line and len(parent.text()) < _SHORT_SECTION
    is_lead = node.tag in ("b", "strong") and bool(text.own_text(parent))
    # A remark may follow the value.
    is_remarked = len(children) == 3 and all(own.tag == "div" for own in children)
    return is_lead or ((len(children) == 2 or is_remarked) and not _is_called_label(children[1]))


def _is_called_label(node: LexborNode) -> bool:
    return not _LABEL_WORDS.isdisjoint(words(names(node)))


def _headings(row: LexborNode) -> Iterator[str]:
    table = next((node for node in ancestors(row) if node.tag == "table"), None)
    head = table and heading_row(table)
    if head is not None and head.mem_id != row.mem_id:
        if head.css_first("th") is not None or (head.parent and head.parent.tag == "thead"):
            yield from filter(is_wording, map(text.text, head.iter()))
