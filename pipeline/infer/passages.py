"""Finds what entries say of themselves in prose, however many paragraphs that takes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.extract.htmldoc import ancestors
from pipeline.extract.labelled import heads_a_list
from pipeline.infer import facts, labels, vocabulary
from pipeline.infer.entries import TITLES, Entry, recognised
from pipeline.infer.furniture import Zone, by_name, is_incidental, words
from pipeline.infer.proposals import Proposal, consistent, pointing_at, pointing_at_all
from pipeline.infer.sample import HEADINGS

Targets = list[LexborNode | None]
_PROSE = 40  # characters


def description(entries: Sequence[Entry]) -> Proposal | None:
    pairs = zip(recognised(entries, "description"), entries, strict=True)
    found = [None if t and not e.scope and _is_foreign(t) else t for t, e in pairs]
    targets = _with_twins(entries, consistent(entries, found))
    if sum(t is not None for t in targets) < len(entries) * (1 / 3 if entries[5:] else 1 / 2):
        return None
    # A card that is a paragraph has other cards beside it.
    pairs = zip(targets, entries, strict=True)
    runs = [list(filter(e.holds, _run_of(t))) if t else [] for t, e in pairs]
    if max(map(len, runs)) == 1:
        return pointing_at("description", entries, targets)
    if all(_fills_its_parent(e, run) for e, run in zip(entries, runs, strict=True) if run):
        return pointing_at("description", entries, [run[0].parent if run else None for run in runs])
    return pointing_at_all("description", entries, runs) or pointing_at(
        "description", entries, [next(iter(run), None) for run in runs]
    )


def others(entries: Sequence[Entry]) -> Iterator[Proposal]:
    """The further passages that a class name announces, as a `bio` beside a description."""
    kinds: dict[str, Targets] = defaultdict(lambda: [None] * len(entries))
    for index, entry in enumerate(entries):
        for node, _ in entry.parts if entry.scope is None else []:
            if (name := _announced(entry, node)) and _is_passage(entry, node):
                kinds[name][index] = kinds[name][index] or node
    for name, found in kinds.items():
        targets = consistent(entries, found)
        if sum(t is not None for t in targets) > 2 and (own := pointing_at(name, entries, targets)):
            yield own


def lists(entries: Sequence[Entry]) -> Iterator[Proposal]:
    """The lists that most pages have under one heading, as recipes have their ingredients."""
    kinds: dict[str, list[list[LexborNode]]] = defaultdict(lambda: [[] for _ in entries])
    for index, entry in enumerate(entries):
        heading = ""
        for node, own in entry.parts if entry.scope is None else []:
            if node.tag in HEADINGS:
                heading = own * (node.tag != "h1")
            elif node.tag in ("ul", "ol") and heading and _is_own_list(entry, node):
                kinds[heading][index] = [item for item in node.iter() if item.tag == "li"]
                heading = ""
    for heading, found in kinds.items():
        is_usual = sum(map(bool, found)) >= max(3, 0.6 * len(entries))
        if is_usual and labels.is_wording(heading) and by_name(heading) == Zone.CONTENT:
            yield from filter(None, [pointing_at_all(labels.column_name(heading), entries, found)])


def _announced(entry: Entry, node: LexborNode) -> str:
    """The column that its class names suggest; empty if none, or if that is the description."""
    named = words(" ".join(entry.page.naming.meaningful(node)))
    if "description" in named and "short" in named:
        return "summary"
    word = next((own for own in named if own in vocabulary.CLASS_WORDS["description"]), "")
    return "" if word.startswith("desc") else word


def _is_own_list(entry: Entry, node: LexborNode) -> bool:
    is_flat = node.css_first(f"{TITLES}, li li") is None
    return is_flat and _is_content(entry, node) and not entry.links_its_like(node)


def _is_content(entry: Entry, node: LexborNode) -> bool:
    return entry.page.zones.of(node) == Zone.CONTENT and not is_incidental(node)


def _is_passage(entry: Entry, node: LexborNode) -> bool:
    has_more = node.css_first("h1, form, table") is not None
    return _is_content(entry, node) and not has_more and facts.is_prose(node)


def _run_of(node: LexborNode) -> list[LexborNode]:
    """The paragraph, or the item of a list, with those beside it that are prose too."""
    if node.tag not in ("p", "li") or node.parent is None:
        return [node]
    kin = [own for own in node.parent.iter() if own.tag == node.tag and text.text(own)]
    kin = [own for own in kin if own.attributes.get("class") == node.attributes.get("class")]
    is_plain = node.tag == "li" or all(map(_is_paragraph, kin))
    return kin if is_plain and kin else [node]


def _is_paragraph(node: LexborNode) -> bool:
    """A line with a label, an address or a phone is another field."""
    shown = text.text(node)
    is_sentence = len(shown) >= _PROSE or shown.endswith((".", "!", "。"))
    is_field = ":" in shown[:25] or facts.has_phone(shown) or facts.placing(shown) >= 2
    return is_sentence and not is_field


def _fills_its_parent(entry: Entry, run: Sequence[LexborNode]) -> bool:
    parent = run[0].parent
    if parent is None or parent.mem_id == entry.root.mem_id or not entry.holds(parent):
        return False
    if parent.css_first(TITLES):
        return False
    return sum(len(text.text(node)) + 1 for node in run) >= len(text.text(parent))


def _with_twins(entries: Sequence[Entry], targets: Targets) -> Targets:
    """An entry may have a longer text elsewhere, and still have one where the others do."""
    places = {e.place(t) for e, t in zip(entries, targets, strict=True) if t is not None}
    found = [[n for n, own in e.parts if own and e.place(n) in places] for e in entries]
    return [t or (own[0] if len(own) == 1 else None) for t, own in zip(targets, found, strict=True)]


def _is_foreign(node: LexborNode) -> bool:
    """A table of other things, such as bills or dishes, does not describe the page's subject."""
    table = next((own for own in ancestors(node) if own.tag == "table"), None)
    heading = table and table.css_first("th")
    return heading is not None and heads_a_list(heading)
