"""Turns an example into the field that reads it, and its like in other entries."""

import re
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.infer import fields, labels
from pipeline.infer.entries import Entry
from pipeline.infer.examples import Example
from pipeline.infer.proposals import Proposal, Spec, pointing_at
from pipeline.infer.sample import HEADINGS

_HOLDERS = 3


def pin(example: Example, entries: Sequence[Entry], known: Sequence[Proposal]) -> Proposal | None:
    """None if no entry shows the example. `known` are the fields found without it."""
    exact = [
        proposal
        for proposal in _proposals(example, entries, known)
        if any(map(example.equals, proposal.values))
        and (example.field != "name" or _fits_all(proposal, entries))
    ]
    most = max((proposal.variety for proposal in exact), default=0)
    return next((proposal for proposal in exact if proposal.variety >= 0.85 * most), None)


def _fits_all(name: Proposal, entries: Sequence[Entry]) -> bool:
    """If not, the example was cut out of a longer name that contains it."""
    regex = name.spec.get("regex", "")
    whole = Proposal.tried({k: v for k, v in name.spec.items() if k != "regex"}, entries)
    is_inside = regex.endswith(tuple(f"{quote}|$)" for quote in "'\"‘“«"))
    # A word that only a few names go on with is part of those names.
    if word := re.search(r"\(\?:\\s(\w+)", regex):
        is_inside |= sum(word[1] in own for own in whole.values) < 0.8 * len(entries)
    return name.filled >= len(entries) / 2 and name.variety >= whole.variety and not is_inside


def _proposals(
    example: Example, entries: Sequence[Entry], known: Sequence[Proposal]
) -> Iterator[Proposal]:
    name = example.field
    for proposal in sorted(known, key=lambda proposal: proposal.name != name):
        yield Proposal.tried(proposal.spec | {"name": name}, entries)
    # On a page about something else, a name stands in a box of related entries.
    showing = [e for e in entries if (example.is_on if e.scope else example.is_about)(e.page)]
    if showing and name in fields.ROLES:
        yield from fields.ways_to_read(name, entries, labels.labels_of(entries))
    for entry in showing:
        holders = example.holders(node for node, _ in entry.parts)
        holders.sort(key=lambda node: (entry.page.zones.of(node), node.tag not in HEADINGS))
        for node in holders[:_HOLDERS]:
            targets = [node if other is entry else _twin(entry, node, other) for other in entries]
            if found := pointing_at(name, entries, targets, **_cut(example, node)):
                yield found
        if holders:
            return


def _twin(entry: Entry, node: LexborNode, other: Entry) -> LexborNode | None:
    """The other entry's element in the same place, if that is beyond doubt."""
    path = entry.page.path(node)
    own, theirs = (
        [n for n, _ in one.parts if n.tag == node.tag and one.page.path(n) == path]
        for one in (entry, other)
    )
    index = [n.mem_id for n in own].index(node.mem_id)
    return theirs[index] if len(own) == len(theirs) else None


def _cut(example: Example, node: LexborNode) -> Spec:
    """What parts the example from the rest of its element's text."""
    shown = text.text(node)
    if example.equals(shown):
        return {}
    if example.is_behind(node.attributes.get("href") or ""):
        return {"attribute": "href"}
    if example.equals(text.own_text(node)):
        return {"own_text": True}
    at = re.search(re.escape(text.tidy(example.text)), shown, re.IGNORECASE)
    if at is None:
        return {}
    # The word or sign on each side is taken to be the template's; what lies beyond it may vary.
    before = re.search(r"\S+\s*$", shown[: at.start()])
    after = re.match(r"\s*(?:\w+\s?|\S)", shown[at.end() :])
    start = _loose(before[0]) if before else "^"
    if example.field == "name" and after and after[0].strip() in ",(":
        return {"regex": rf"{start}(.+?)(?:\s*[,(]|$)"}  # a title or a role follows either
    return {"regex": f"{start}(.+?)" + (f"(?:{_loose(after[0])}|$)" if after else "$")}


def _loose(literal: str) -> str:
    return re.sub(r"\d+", r"\\d+", re.escape(literal)).replace("\\ ", r"\s")
