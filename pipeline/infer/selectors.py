"""Selectors that could stand for an element, from the most lasting to the least."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.extract.htmldoc import ancestors, next_element, previous_element
from pipeline.infer.sample import HEADINGS, Sample, is_within, position

# What each part of a selector costs. A cheap selector says what an element is, not where.
_NAMED, _TELLING_TAG, _BARE_TAG, _WORDING, _STYLED, _POSITION = 1.0, 1.4, 2.4, 2.6, 3.2, 4.5
_TELLING_TAGS = (*HEADINGS, "main", "article", "address", "time", "table", "tbody", "tr", "dl")
_LABELLING = (*HEADINGS[1:], "dt", "th", "td", "tr", "b", "strong", "label", "legend")
_ATTRIBUTES = ("itemprop", "rel", "data-testid", "data-field", "data-label", "property", "role")
_PAGE_SUFFIX = re.compile(r"\.(?:html?|php|aspx?)$")
_ANCESTORS = 8
_SHORT_TEXT = 30


@dataclass(frozen=True, order=True, slots=True)
class Candidate:
    cost: float
    selector: str

    @property
    def is_positional(self) -> bool:
        return ":nth-" in self.selector


def quoted(value: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", value) + '"'


def candidates(
    sample: Sample,
    node: LexborNode,
    scope: LexborNode | None = None,
    extra: Iterable[Candidate] = (),
) -> list[Candidate]:
    """Selectors that match `node` within `scope`, among other things. `extra` describe it too."""
    if scope is not None and node.mem_id == scope.mem_id:
        return [Candidate(_NAMED, ":scope")]
    edge = scope.mem_id if scope is not None else None
    above = list(takewhile(lambda n: n.mem_id != edge and n.tag != "html", ancestors(node)))
    own = [*steps(sample, node), *extra]
    own += _by_neighbour(sample, node)
    if scope is not None and not is_within(node, {scope.mem_id}):
        return _after(node, scope, own)
    placed = Candidate(_POSITION, _placed(node))
    # On its own, a position also fits whatever a later page puts higher up.
    found = [*own, Candidate(_POSITION + 2, placed.selector)]
    for height, parent in enumerate(above):
        if height >= _ANCESTORS and parent.tag != "main" and not sample.naming.id(parent):
            continue
        tops = steps(sample, parent)
        if height < 3:
            tops += [Candidate(_POSITION, _placed(parent)), *_by_neighbour(sample, parent)]
        for step in tops:
            cost = step.cost + 0.02 * height
            found += [Candidate(cost + c.cost - 0.5, f"{step.selector} {c.selector}") for c in own]
            found += _paths(Candidate(cost, step.selector), above[:height], node, [*own, placed])
    if scope is not None:
        found += _paths(Candidate(_NAMED, ":scope"), above, node, [*own, placed])
    return found


def best(options: Iterable[Candidate], faults: Callable[[str], float]) -> tuple[Candidate, float]:
    """The cheapest of the options with the fewest faults, and its faults."""
    cheapest = {option.selector: option for option in sorted(options, reverse=True)}
    chosen: tuple[Candidate, float] | None = None
    for option in sorted(cheapest.values(), key=lambda c: (c.cost, len(c.selector), c.selector)):
        count = faults(option.selector)
        if chosen is None or count < chosen[1]:
            chosen = option, count
        if not count:
            break
    assert chosen is not None
    return chosen


def by_wording(node: LexborNode) -> list[Candidate]:
    """For a link or a button that says the same on every page."""
    found = []
    if 0 < len(shown := text.text(node)) <= _SHORT_TEXT and not re.search(r"\d|\w[.@]\w", shown):
        found.append(Candidate(_WORDING, f"{node.tag}:contains({quoted(shown)})"))
    elif word := re.match(r"[^\W\d]{3,}(?= \d)", shown):  # Next 30 items
        found.append(Candidate(_WORDING + 0.5, f"{node.tag}:contains({quoted(f'{word[0]} ')})"))
    for name in ("aria-label", "title"):
        start = re.split(r"\d", node.attributes.get(name) or "")[0].strip()
        if 0 < len(start) <= _SHORT_TEXT and start.isprintable():
            found.append(Candidate(_WORDING - 0.4, f"{node.tag}[{name}^={quoted(start)}]"))
    for image in node.css("img[alt]")[:1]:
        if alt := text.tidy(image.attributes["alt"] or ""):
            found.append(Candidate(_WORDING, f"{node.tag}:has(img[alt={quoted(alt)}])"))
    return found


def by_caption(node: LexborNode) -> list[Candidate]:
    words = caption(node)
    if node.parent is None or not 2 < len(words) <= _SHORT_TEXT:
        return []
    holder = f"{_tag(node.parent)}:contains({quoted(words)})"
    return [Candidate(_STYLED + 0.4, f"{holder} > {_tag(node)}")]


def caption(node: LexborNode) -> str:
    """As in `<p>Made by <a>Acme</a></p>`, or in `<p><b>12</b><span>Rooms</span></p>`."""
    before, shown = node.prev, text.text(node)
    if before is not None and before.is_text_node and (lead := text.tidy(before.text())):
        return "" if re.search(r"\d", lead) else lead
    is_figure = node.tag in ("b", "strong") or (len(shown) < 15 and re.search(r"\d", shown))
    if node.parent is None or not is_figure or len(shown) > _SHORT_TEXT:
        return ""
    parts = (own for own in node.parent.iter(include_text=True) if not own.is_comment_node)
    said = list(islice(filter(None, (text.tidy(own.text()) for own in parts)), 4))
    if not 2 <= len(said) <= 3 or shown not in said[:2]:
        return ""
    return said[1] if said[0] == shown else said[0]


def by_suffix(link: LexborNode) -> list[Candidate]:
    """Sets a link to a page apart from those to pictures and documents."""
    ends = _PAGE_SUFFIX.findall(link.attributes.get("href") or "")
    return [Candidate(3, f'a[href$="{end}"]') for end in ends]


def steps(sample: Sample, node: LexborNode) -> list[Candidate]:
    """By the element's own tag and names."""
    naming, tag, attributes = sample.naming, _tag(node), node.attributes
    found = [Candidate(_TELLING_TAG if tag in _TELLING_TAGS else _BARE_TAG, tag)]
    if tag == "body":
        return found
    if name := naming.id(node):
        found.append(Candidate(_NAMED - 0.1, f"#{name}"))
    meaningful, styling = naming.meaningful(node), naming.styling(node)
    found += [Candidate(_NAMED + 0.05 * i, f"{tag}.{c}") for i, c in enumerate(meaningful[:3])]
    found += [Candidate(_STYLED, f"{tag}.{name}") for name in styling[:3]]
    if len(both := [*meaningful, *styling]) > 1:
        found.append(Candidate(_STYLED + 0.5, ".".join([tag, *both[:3]])))
    for name in _ATTRIBUTES:
        value = attributes.get(name) or ""
        if re.fullmatch(r"[^\W\d]+(?:[ :-][^\W\d]+)*", value) and not re.search(
            r"\bno(?:opener|follow|ref)", value
        ):
            found.append(Candidate(_NAMED + 0.2, f"{tag}[{name}={quoted(value)}]"))
    return found


def _by_neighbour(sample: Sample, node: LexborNode) -> list[Candidate]:
    """By the icon inside the element, or by the icon or heading before it."""
    found, tag = [], _tag(node)
    first = next(node.iter(), None)
    if first is not None and first.is_element_node and not first.text(strip=True):
        for name in sample.naming.meaningful(first)[-2:]:
            found.append(Candidate(_WORDING, f"{tag}:has(> .{name})"))
        for inner in (own for own in first.iter() if own.is_element_node):
            for name in sample.naming.meaningful(inner)[-1:]:
                found.append(Candidate(_WORDING + 0.2, f"{tag}:has(> * > .{name})"))
    elif sign := re.match(r"[\u2190-\u2bff\U0001f300-\U0001faff]", node.text(strip=True)):
        found.append(Candidate(_WORDING, f"{tag}:contains({quoted(sign[0])})"))
    if (after := next_element(node)) is not None and after.tag == "h1":
        found.append(Candidate(_STYLED + 0.2, f"{tag}:has(+ h1)"))
    before = previous_element(node)
    if before is None or before.tag in text.UNSEEN:
        return found
    shown = text.text(before)
    if not shown:
        for name in sample.naming.meaningful(before)[-2:]:
            found.append(Candidate(_WORDING, f".{name} + {tag}"))
    elif (
        (before.tag in _LABELLING or shown.endswith(":"))
        and len(shown) <= _SHORT_TEXT
        and not re.search(r"\d", shown)
    ):
        found.append(Candidate(_STYLED + 0.4, f"{_tag(before)}:contains({quoted(shown)}) + {tag}"))
    if before.tag in HEADINGS:
        found.append(Candidate(_STYLED, f"{before.tag} + {tag}"))
    return found


def _after(node: LexborNode, scope: LexborNode, own: list[Candidate]) -> list[Candidate]:
    """Sibling by sibling from the scope: `~` would reach into the next entry."""
    path, sibling = ":scope", next_element(scope)
    while sibling is not None and not is_within(node, {sibling.mem_id}):
        path, sibling = f"{path} + {_tag(sibling)}", next_element(sibling)
    assert sibling is not None
    own = [step for step in own if " + " not in step.selector]
    if sibling.mem_id == node.mem_id:
        return [Candidate(step.cost, f"{path} + {step.selector}") for step in own]
    return [Candidate(step.cost, f"{path} + {_tag(sibling)} {step.selector}") for step in own]


def _paths(
    top: Candidate, between: list[LexborNode], node: LexborNode, own: list[Candidate]
) -> Iterator[Candidate]:
    """Child by child from an ancestor: with tags only, and with positions."""
    if len(between) > 5:
        return
    bare = [top.selector, *(_tag(step) for step in reversed(between))]
    cost = top.cost + 0.6 * len(between)
    for last in own:
        yield Candidate(cost + last.cost - 0.4, " > ".join([*bare, last.selector]))
    if between:
        placed = [_placed(step) for step in (*reversed(between), node)]
        yield Candidate(cost + 2 * _POSITION, " > ".join([top.selector, *placed]))


def _placed(node: LexborNode) -> str:
    return f"{_tag(node)}:nth-of-type({position(node)})"


def _tag(node: LexborNode) -> str:
    tag = node.tag or ""
    return tag if re.fullmatch(r"[a-z][a-z0-9-]*", tag) else "*"
