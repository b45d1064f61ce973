"""Fields that nothing announces: texts that stand in one place, and differ between entries."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.extract.htmldoc import ancestors, next_element, previous_element
from pipeline.infer import labels, links, selectors, vocabulary
from pipeline.infer.entries import Entry
from pipeline.infer.furniture import Zone, is_incidental, is_own_side_bar, names, words
from pipeline.infer.proposals import Proposal, pointing_at, pointing_at_all, values_of
from pipeline.infer.sample import HEADINGS, common_start, key_of, plain
from pipeline.values import SEPARATOR

Slot = dict[int, list[LexborNode]]  # by the entry's position
_MOST_SLOTS, _MOST_TRIED, _MOST_UNNAMED = 200, 30, 6
_BEFORE, _AFTER = 1, 8  # texts around a page's title, which are about it even if nothing names them
_SHORT, _LONGEST_LIST, _MOST_IN_ORDER = 120, 15, 4
_VAGUE = set(
    "text value item content link inner body entry card field ind el name title raw wrapper "
    "icon small solid regular".split()
)


def fields(entries: Sequence[Entry], known: list[Proposal]) -> Iterator[Proposal]:
    """`known` may grow with each that is yielded."""
    tried, unnamed = count(), (f"text_{number + 1}" for number in range(_MOST_UNNAMED))
    titles = values_of("name", known, entries)
    for slot in islice(_slots(entries), _MOST_SLOTS):
        found = [slot.get(index, []) for index in range(len(entries))]
        seen = Proposal({}, [SEPARATOR.join(map(text.text, nodes)) for nodes in found])
        is_caption = len({text.own_text(node) for nodes in found for node in nodes}) == 1
        caption = _caption(slot)
        # A sentence may state a figure too, or have its digits by chance.
        rivals = [own for own in known if not caption or own.repeats(seen)]
        if is_caption or not is_new(seen, rivals, titles):
            continue
        index, (node, *_) = next(iter(slot.items()))
        entry = entries[index]
        listed = list(_list_names(entry, node))
        is_list = not _is_single(slot) or (bool(listed) and node.tag in ("a", "li"))
        options = listed if is_list else [*_names(entry, node, caption), *listed]
        taken = {"url", *vocabulary.LABELS, *(own.name for own in known)}
        name = next((own for own in options if own and own not in taken), None)
        is_near = _is_about(entry, node, titles[index])
        # Further down a page, such an element names a section or leads elsewhere.
        if node.tag in (*HEADINGS, "a") and not (is_near or is_list or selectors.caption(node)):
            continue
        if name is None and is_near and not is_list and (entry.scope or node.tag != "a"):
            name = next(unnamed, None)
        if name is None or next(tried) > _MOST_TRIED:
            continue
        firsts = [next(iter(nodes), None) for nodes in found]
        own = (
            pointing_at_all(name, entries, found) if is_list else pointing_at(name, entries, firsts)
        )
        if own and own.repeats(seen):
            yield own


def is_new(seen: Proposal, known: Sequence[Proposal], titles: Sequence[str]) -> bool:
    is_sign = not any(re.search(r"\d|\w\w|[^\W\x00-\u2fff]", value) for value in seen.values)
    is_brief = sum(map(len, seen.values)) <= _SHORT / 3 * seen.filled  # prose may mention it
    return not (is_sign or seen.only_frames(titles)) and not any(
        (seen.repeats(other) and not (is_brief and other.name in ("description", "details")))
        or (other.repeats(seen) and other.filled >= seen.filled and _adds_little(seen, other))
        for other in known
    )


def _adds_little(whole: Proposal, part: Proposal) -> bool:
    """A label adds little to its value. A paragraph adds much to the name that it mentions."""
    more = sum(map(len, whole.values)) - sum(map(len, part.values))
    return more <= _SHORT / 3 * whole.filled


def _may_be_value(entry: Entry, node: LexborNode) -> bool:
    if entry.scope is not None:
        return True
    zone = entry.page.zones.of(node)
    is_content = zone == Zone.CONTENT or (zone == Zone.ASIDE and is_own_side_bar(node))
    return is_content and node.tag not in ("th", "button") and not is_incidental(node)


def _slots(entries: Sequence[Entry]) -> Iterator[Slot]:
    places: dict[str, Slot] = defaultdict(lambda: defaultdict(list))
    for index, entry in enumerate(entries):
        for node, own in entry.parts:
            if own and _may_be_value(entry, node):
                places[entry.place(node)][index].append(node)
    for slot in places.values():
        index, (node, *_) = next(iter(slot.items()))
        is_named = bool(entries[index].page.naming.kind(node))
        fewest = max(2, min(len(entries) / 3, 3 if is_named else len(entries)))
        if len(slot) >= fewest:
            is_traits = any(_list_names(entries[index], node)) and _is_list(slot)
            yield from [slot] if is_traits else _parted(slot, fewest)
            for part in [] if is_traits or _is_single(slot) else _by(slot, _side_of_title):
                yield from [part] if len(part) >= fewest and _is_single(part) else []


def _parted(slot: Slot, fewest: float) -> list[Slot]:
    """Where a place has several texts, they each play a part of their own, or they are a list."""
    if _is_single(slot):
        return [slot]
    sizes = Counter(map(len, slot.values()))
    if sum(own > 1 for own in sizes.elements()) <= len(slot) / 5:
        return [{index: nodes for index, nodes in slot.items() if len(nodes) == 1}]
    for mark in (selectors.caption, _icon, _marks, _first_word):
        parts = [own for own in _by(slot, mark) if len(own) >= fewest and _is_single(own)]
        if len(parts) > 1 and any(len({text.text(n) for n, *_ in p.values()}) > 1 for p in parts):
            return parts
    if len(sizes) == 1 and (size := max(sizes)) <= _MOST_IN_ORDER:
        return [{index: [nodes[at]] for index, nodes in slot.items()} for at in range(size)]
    return []


def _side_of_title(node: LexborNode) -> str:
    beside = {"before": next_element(node), "after": previous_element(node)}
    return next((side for side, own in beside.items() if own and own.tag == "h1"), "")


def _by(slot: Slot, mark: Callable[[LexborNode], str]) -> list[Slot]:
    parts: dict[str, Slot] = defaultdict(lambda: defaultdict(list))
    for index, nodes in slot.items():
        for node in nodes:
            parts[mark(node)][index].append(node)
    return list(parts.values())


def _is_single(slot: Slot) -> bool:
    return all(len(nodes) == 1 for nodes in slot.values())


def _is_list(slot: Slot) -> bool:
    """A few short texts, as tags are."""
    sizes = set(map(len, slot.values()))
    shown = [text.text(node) for nodes in slot.values() for node in nodes]
    is_short = max(map(len, shown)) <= _SHORT and not any(own.endswith(":") for own in shown)
    is_plain = all(nodes[0].tag not in ("td", "th", "dt", "dd") for nodes in slot.values())
    return max(sizes) <= _LONGEST_LIST and is_short and is_plain


def _marks(node: LexborNode) -> str:
    return " < ".join(names(step) for step in (node, *list(ancestors(node))[:2]))


def _icon(node: LexborNode) -> str:
    """The names of the icon that leads it, or that stands before it."""
    for own in (next(node.iter(), None), previous_element(node)):
        if own is not None and own.is_element_node and not own.text(strip=True):
            return " ".join(names(part) for part in own.css("i, span, svg")).strip()
    return ""


def _first_word(node: LexborNode) -> str:
    return text.text(node).partition(" ")[0]


def _caption(slot: Slot) -> str:
    """The words that stand with the value in every entry."""
    nodes = [own[0] for own in slot.values()]
    if len(leads := set(map(selectors.caption, nodes))) == 1 and (lead := leads.pop()):
        return lead if labels.is_wording(lead) else ""
    shown = {text.text(node) for node in nodes}
    start = " ".join(common_start([own.split(" ")[:-1] for own in shown]))
    is_line = sum(map(len, shown)) <= _SHORT / 2 * len(shown)  # a sentence's start names nothing
    is_label = len(shown) > 3 and labels.is_wording(start) and "," not in start
    return start if is_line and is_label else ""


def _list_names(entry: Entry, node: LexborNode) -> Iterator[str]:
    """For its column, if it is one of an entry's tags, services or the like."""
    for step in (node, *islice(ancestors(node), 3)):
        named = words(" ".join(entry.page.naming.meaningful(step)))
        yield from filter(vocabulary.TRAITS.fullmatch, reversed(named))
    url = entry.page.document.resolve(node.attributes.get("href") or "")
    if node.tag == "a" and url and links.lies_in(vocabulary.GROUPS, key_of(url), entry.page.root):
        yield "tags" if re.search(r"\btags?\b", url) else "categories"


def _names(entry: Entry, node: LexborNode, caption: str) -> Iterator[str]:
    """For its column, the likeliest first."""
    if caption:
        yield labels.column_name(caption)
    if node.tag == "time":
        yield "date"
    wrappers = [own for own in list(ancestors(node))[:2] if text.text(own) == text.text(node)]
    for step in (node, *wrappers):
        for name in (*entry.page.naming.meaningful(step), entry.page.naming.id(step) or ""):
            last = [word for word in words(name) if word not in _VAGUE][-1:]
            if last and len(last[0]) > 2:
                yield (
                    "summary" if last[0] in ("desc", "description") else labels.column_name(last[0])
                )
    yield from [word for word in words(_icon(node)) if len(word) > 3 and word not in _VAGUE][:1]


def _is_about(entry: Entry, node: LexborNode, title: str) -> bool:
    """Whether it is on a card, or one of the short texts around a page's title."""
    if entry.scope is not None:
        return True
    shown = [(own, plain(said)) for own, said in entry.parts if said]
    at = next(i for i, (own, _) in enumerate(shown) if own.mem_id == node.mem_id)
    name, near = plain(title), shown[max(0, at - _AFTER) : at + _BEFORE + 1]
    if node.tag in HEADINGS and name in shown[at][1]:
        return False  # it heads a section
    is_near = any(name == said or (own.tag in HEADINGS and name in said) for own, said in near)
    return bool(name) and is_near and node.tag != "h1" and len(text.text(node)) <= _SHORT
