"""Finds each entry's name among its headings, and cuts it out of what stands around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.infer import facts
from pipeline.infer.entries import Entry
from pipeline.infer.families import literal
from pipeline.infer.furniture import names
from pipeline.infer.proposals import Proposal, Spec, consistent, pointing_at
from pipeline.infer.sample import HEADINGS, has_one_link, plain

_NO_NAME = re.compile(r":$|^(?:https?://|www\.)\S+$|^\S+@\S+$|^[A-Z]{0,4}[-# ]?\d{3,}[\w-]*$")
_DATE = re.compile(r"\d{1,4}(?:[/.月年-]\d{1,4}){1,2}日? ?(?:\(\w{1,3}\)|\w{3}\.?)?")
_PART_OF_NAME = re.compile(r"(?i)(?:first|last|given|family|fore|sur)[-_]?name")
_NUMBER = r"\d{1,3}\. "  # of a place in a ranking or a catalogue


def name_of(entries: Sequence[Entry]) -> Proposal | None:
    targets = _without_caption(_usual(entries, _titles(entries)))
    targets = _as_titled([target and _with_surname(target) for target in targets], entries)
    if entries[0].scope is None and not any(map(_is_title, entries, targets, strict=True)):
        titles = [(entry.page.title, entry.page.via) for entry in entries]
        spec = {"name": "name", "selector": "head > title", **_unframed(titles)}
        if (own := Proposal.tried(spec, entries)).variety == len(entries):
            return own
    if first := _first_line(entries, targets):
        return first
    found = pointing_at("name", entries, targets, **_reading(targets, entries))
    return found and _whole_if_bare(_or_heading(found, entries, targets), entries)


def _usual(entries: Sequence[Entry], found: Sequence[LexborNode | None]) -> list[LexborNode | None]:
    """Those that stand where most do. Cards that have nothing there may agree on another place."""
    kept = consistent(entries, found)
    places = {e.place(t) for e, t in zip(entries, kept, strict=True) if t is not None}
    styles: dict[str, list[int]] = defaultdict(list)
    for index, entry in enumerate(entries):
        if entry.scope is not None and not any(entry.place(n) in places for n, _ in entry.parts):
            styles[entry.style].append(index)
    for own in (own for own in styles.values() if len(own) > 1):
        agreed = consistent([entries[i] for i in own], [found[i] for i in own])
        for index, target in zip(own, agreed, strict=True):
            kept[index] = target
    return kept


def _or_heading(
    name: Proposal, entries: Sequence[Entry], targets: Sequence[LexborNode | None]
) -> Proposal:
    """A card in a style that no sample has, or that few have, is named by its heading."""
    usual = [t for t in targets if t is not None and entries[0].scope is not None]
    if not usual or any(t.tag not in HEADINGS for t in usual):
        return name
    nameless = (e for e, value in zip(entries, name.values, strict=True) if not value)
    others = (heading for e in nameless for heading in e.root.css(", ".join(HEADINGS))[:1])
    tags = sorted({node.tag or "" for node in (*usual, *others)})
    parts = dict.fromkeys([*name.spec["selector"].split(", "), *tags])
    found = Proposal.tried(name.spec | {"selector": ", ".join(parts)}, entries)
    return name if ":scope" in parts else found


def _first_line(entries: Sequence[Entry], targets: Sequence[LexborNode | None]) -> Proposal | None:
    """Where the bold type of a name runs on over the address."""
    shown = [text.lines(target) if target is not None else [] for target in targets]
    later = (" ".join(own[1:]) for own in shown)
    if entries[0].scope is None or not any(facts.placing(o) or facts.has_phone(o) for o in later):
        return None
    found = Proposal.tried({"name": "name", "xpath": "(.//text()[normalize-space()])[1]"}, entries)
    return (
        found
        if all(own[0] == v for own, v in zip(shown, found.values, strict=True) if own)
        else None
    )


def _with_surname(node: LexborNode) -> LexborNode:
    """The parts of a person's name may each have an element."""
    parent = node.parent
    if parent is None or not _PART_OF_NAME.search(names(node)) or len(text.text(parent)) > 60:
        return node
    return parent if sum(bool(_PART_OF_NAME.search(names(n))) for n in parent.iter()) > 1 else node


def _as_titled(
    targets: list[LexborNode | None], entries: Sequence[Entry]
) -> list[LexborNode | None]:
    """A heading may have a code, a name and a remark. The page's title starts with the name."""
    parts = [t and _opening_part(t, e) for t, e in zip(targets, entries, strict=True)]
    kept = consistent(entries, parts)
    return kept if sum(own is not None for own in kept) > max(2, 0.7 * len(entries)) else targets


def _opening_part(heading: LexborNode, entry: Entry) -> LexborNode | None:
    title, parts = plain(entry.page.title), [own for own in heading.iter() if text.text(own)]
    if entry.scope is not None or text.own_text(heading) or not parts[1:]:
        return None
    shown = [plain(text.text(own)) for own in parts]
    if plain(" ".join(shown)) in title:
        return None
    opening = (
        o for o, said in zip(parts, shown, strict=True) if f"{title} ".startswith(f"{said} ")
    )
    return next((own for own in opening if re.search(r"[^\W\d]", text.text(own))), None)


def _without_caption(targets: list[LexborNode | None]) -> list[LexborNode | None]:
    """Headings may all say the same themselves, and have the name in an element within."""
    nodes = [target for target in targets if target is not None]
    inner = {node.mem_id: [n for n in node.iter() if n.text(strip=True)] for node in nodes}
    captions = set(map(text.own_text, nodes))
    if (
        len(nodes) < 3
        or len(captions) > 1
        or "" in captions
        or any(len(own) != 1 for own in inner.values())
    ):
        return targets
    return [target and inner[target.mem_id][0] for target in targets]


def _is_title(entry: Entry, node: LexborNode | None) -> bool:
    """Whether anything but its place says that it names the page."""
    if node is None:
        return False
    is_repeated = plain(text.text(node)) in plain(f"{entry.page.title} {entry.page.via}")
    return node.tag in HEADINGS or facts.is_named("name", node) or is_repeated


def _titles(entries: Sequence[Entry]) -> list[LexborNode | None]:
    shown = [
        {
            index: (entry.page.path(node), own)
            for index, (node, direct) in enumerate(entry.parts)
            if (direct or node.tag in HEADINGS)
            and re.search(r"[^\W\d]", own := text.text(node))
            and len(own) <= 200
        }
        for entry in entries
    ]
    # A box of related entries may show a name too, so only a repeat in the same place counts.
    counts = Counter(pair for own in shown for pair in set(own.values()))
    found = []
    for entry, parts in zip(entries, shown, strict=True):
        places = Counter(path for path, _ in parts.values())
        pictured = {plain(img.attributes["alt"] or "") for img in entry.root.css("img[alt]")[:1]}
        scores = {
            index: _title_score(entry, entry.parts[index][0], pair[1])
            - index / len(entry.parts)
            + 2.5 * (entry.scope is not None and plain(pair[1]) in pictured)
            - 2 * (entry.scope is None and places[pair[0]] > 2 and pair[0][:2] not in HEADINGS)
            - 2.5 * (counts[pair] > 1 + len(entries) // 12)
            for index, pair in parts.items()
            if counts[pair] <= max(1, len(entries) / 2)
        }
        found.append(entry.parts[max(scores, key=scores.__getitem__)][0] if scores else None)
    return found


def _title_score(entry: Entry, node: LexborNode, shown: str) -> float:
    tag, parent = node.tag or "", node.parent
    score = _rank(entry, node, shown) + 1.5 * facts.is_named("name", node)
    score += 0.7 * (tag in ("b", "strong") or "href" in node.attributes)
    if tag == "a" and parent is not None and not has_one_link(parent):
        score -= 0.7 * bool(re.search(r"tag|categor", f"{names(node)} {names(parent)}"))
    score -= 3 * (facts.has_phone(shown) or bool(_NO_NAME.search(shown) or _DATE.fullmatch(shown)))
    if entry.scope is None:
        page = entry.page
        score += 1.5 * (len(shown) > 0.3 * len(page.title) and plain(shown) in plain(page.title))
        score += 3 * (plain(shown) == plain(page.via))
        score += 2 if tag == "h1" else -page.zones.of(node)
    return score


def _rank(entry: Entry, node: LexborNode, shown: str) -> float:
    """As a heading."""
    tag, parent = node.tag or "", node.parent
    if tag in HEADINGS:
        return 4.5 - 0.5 * HEADINGS.index(tag) + (tag == "h1")
    if tag == "a" and parent is not None and parent.tag in HEADINGS and not text.own_text(parent):
        # What else the heading holds is a badge, a price or a maker.
        is_lead = text.text(parent).startswith(f"{shown} ")
        return _title_score(entry, parent, shown) - 0.6 if is_lead else 0
    is_head = tag in ("th", "summary") or (tag == "dt" and node.mem_id == entry.root.mem_id)
    return 2.5 * (is_head and entry.scope is not None)


def _reading(targets: Sequence[LexborNode | None], entries: Sequence[Entry]) -> Spec:
    nodes = [target for target in targets if target is not None]
    # A heading may also hold a badge or a permalink, which is the same in each.
    extras = [text.text(n).replace(text.own_text(n), "") for n in nodes if text.own_text(n)]
    is_decorated = len(extras) == len(nodes) and 0 < len(set(extras) - {""}) <= 1 + len(nodes) // 8
    has_subtitles = len(extras) == len(nodes) and any(n.css_first("br ~ *, small") for n in nodes)
    # A long name may be broken over two lines, and then the first is not enough.
    pairs = zip(targets, entries, strict=True)
    is_known = [e.scope is not None or _is_known_as(text.own_text(n), e) for n, e in pairs if n]
    has_subtitles &= any(extras) and sum(is_known) > len(nodes) / 2
    has_subtitles |= len(extras) == len(nodes) > 2 and all(map(_is_run_together, nodes))
    has_subtitles &= len(set(map(text.own_text, nodes))) == len(set(map(text.text, nodes)))
    is_numbered = len(extras) == len(nodes) and all(
        re.fullmatch(r"\W*\d{1,4}\W*", e) for e in extras
    )
    is_repeated = sum(map(bool, extras)) > len(set(extras) - {""})
    if has_subtitles or is_numbered or (is_decorated and is_repeated):
        return {"own_text": True}
    titles = [(text.text(n), e) for n, e in zip(targets, entries, strict=True) if n]
    framed = _unframed([(title, "" if entry.scope else entry.page.via) for title, entry in titles])
    return framed or _as_shown_elsewhere(titles)


def _is_known_as(name: str, entry: Entry) -> bool:
    """Whether the page's title or its link has the name with no more words."""
    parts = re.split(r" [|–—·-] |[:,(]", entry.page.title)
    return plain(name) in map(plain, (*parts, entry.page.via))


def _is_run_together(heading: LexborNode) -> bool:
    """Whether only a style sheet parts its last element from the words before it."""
    last = heading.last_child
    before = last.prev if last is not None and last.is_element_node else None
    return before is not None and before.is_text_node and before.text()[-1:].isalpha()


def _as_shown_elsewhere(titles: Sequence[tuple[str, Entry]]) -> Spec:
    """Cuts off the words around all headings, if their pages show the names without them."""
    linked_so = sum(entry.page.via == title for title, entry in titles)
    if len(titles) < 4 or titles[0][1].scope or linked_so > len(titles) / 3:
        return {}
    frames = Counter(
        frame
        for title, entry in titles
        for frame in {title.partition(own)[::2] for _, own in entry.page.texts if own in title}
        # One word before the rest, such as "Hotel", may be part of each name.
        if not frame[0] or (frame[0].endswith(" ") and "".join(frame).count(" ") > 1)
    )
    usual = [own for own, count in frames.items() if count > 0.7 * len(titles)]
    start, end = max(usual, key=lambda own: len("".join(own)), default=("", ""))
    if len(start + end) <= 2:
        return {}
    start, end = (f"(?:{_sole({own})})?" * bool(own) for own in (start, end))
    return {"regex": f"^{start}(.+?){end}$"}


def _unframed(titles: Sequence[tuple[str, str]]) -> Spec:
    """Cuts off the words that all titles have around the name. Each comes with its link's text."""
    if len(set(titles)) < 3:
        return {}
    linked = [title.partition(via) for title, via in titles if via and via in title]
    frames = linked if len(linked) > max(3, sum(bool(via) for _, via in titles) / 2) else []
    # Words that only some titles start with are part of those names.
    leads = [frame[0].rpartition(" ")[0] for frame in frames]
    leads = leads if all(title.startswith(tuple(leads)) for title, _ in titles) else []
    before = {"".join(re.findall(r"^[^:：|]{2,30}[:：|]", title)) for title, _ in titles}
    after = {"".join(re.findall(r" [|–—-] [^|–—]{2,60}$", title)) for title, _ in titles}
    start = _sole(before) or _sole(set(leads))
    end = _sole(after) or _sole({"".join(frame[2].partition(" ")[1:]) for frame in frames})
    # What a sign sets off may vary, as a category before the name does.
    if not start and (sign := _sole({_sign(frame[0][-3:]) for frame in frames})):
        start = f".*?{sign}"
    if not start and all(re.match(_NUMBER, title) for title, _ in titles):
        start = _NUMBER
    regex = "^" + f"(?:{start} *)?" * bool(start) + "(.+?)" + f"(?:{end})?" * bool(end) + "$"
    return {"regex": regex} if start or end else {}


def _sign(shown: str) -> str:
    return shown if re.fullmatch(" [/›»>] ", shown) else ""


def _sole(values: set[str]) -> str:
    """As a regex, if there is only one."""
    return literal(values.pop()).replace("\\ ", " ") if len(values) == 1 else ""


def _whole_if_bare(name: Proposal, entries: Sequence[Entry]) -> Proposal:
    """A line that has nothing but a name may not set it apart."""
    bare = [e for e, value in zip(entries, name.values, strict=True) if not value]
    if bare and all(e.scope is not None and len(e.parts) == 1 for e in bare):
        return Proposal.tried(name.spec | {"selector": f"{name.spec['selector']}, :scope"}, entries)
    return name
