"""Settles the fields of a route: checked on held-back entries, and pinned by the examples."""

from collections.abc import Sequence
from itertools import islice

from pipeline.extract import text
from pipeline.infer import fields, labels
from pipeline.infer.entries import Entry
from pipeline.infer.examples import Example
from pipeline.infer.pinning import pin
from pipeline.infer.plan import Setting
from pipeline.infer.proposals import Proposal
from pipeline.infer.sample import spread

_MOST_ENTRIES = 45
_FROM_CARDS = ("address", "phone", "email", "website", "price")
_SHOWN = 50


def columns(
    levels: Sequence[Sequence[Entry]],
    examples: Sequence[Example],
    *,
    has_unlinked: bool,
    has_shortcuts: bool,
) -> tuple[list[list[Setting]], list[Example]]:
    """Each level's fields, and the examples that no level shows.

    `levels` has the entries of each level: the cards of its links, and at last the records.
    `has_unlinked` says that some of the listing's cards are all there is of their record.
    `has_shortcuts` says that some records are reached by way of no listing.
    """
    levels = [_chosen(entries, examples) for entries in levels]
    found: list[dict[str, Setting]] = [{} for _ in levels]
    records = levels[-1]
    known = fields.fields_of(records)
    found[-1] = _checked(known, records)
    if has_unlinked:
        named = labels.labels_of(levels[-2])
        shown = (fields.standard(role, levels[-2], named) for role in fields.ROLES)
        found[-2] = {own.name: _described(own, "entries of the listing") for own in shown if own}
    elif len(levels) > 1 and records[0].scope is None:
        for role in _FROM_CARDS if "name" in found[-1] else ("name", *_FROM_CARDS):
            own = None if role in found[-1] else fields.standard(role, levels[-2], [])
            if own and _fits_link_cards(own):
                found[-2][role] = _described(own, "entries of the listing")
    unseen = []
    for example in examples:
        for index in reversed(range(len(levels))):
            is_last = index == len(levels) - 1
            own = pin(example, levels[index], known if is_last else [])
            own = own if own and (is_last or _fits_link_cards(own)) else None
            if own := own or _page_wide(example, levels[index]):
                if is_last or not (has_shortcuts and own.name in found[-1]):
                    _put(found, index, own, example)
                break
        else:
            unseen.append(example)
    return [list(own.values()) for own in found], unseen


def _page_wide(example: Example, entries: Sequence[Entry]) -> Proposal | None:
    """For a value that a listing shows once, such as its heading. A name is never one."""
    pages = [Entry(page) for page in dict.fromkeys(e.page for e in entries if e.scope is not None)]
    own = pin(example, pages, []) if pages and example.field not in fields.ROLES else None
    return own and Proposal(own.spec | {"scope": "page"}, own.values)


def _chosen(entries: Sequence[Entry], examples: Sequence[Example]) -> list[Entry]:
    """Those that show an example first. The last third is held back, so it is from later pages."""
    if len(entries) <= _MOST_ENTRIES:
        return list(entries)
    showing = [
        entry
        for example in examples
        for entry in islice((entry for entry in entries if _shows(entry, example)), 2)
    ]
    picked = set(spread(entries)[:_MOST_ENTRIES]) - set(showing)
    return [*dict.fromkeys(showing), *(entry for entry in entries if entry in picked)]


def _shows(entry: Entry, example: Example) -> bool:
    hrefs = (node.attributes["href"] or "" for node in entry.root.css("a[href]"))
    shown = " ".join(map(text.text, (entry.root, *entry.tail)))
    return example.is_in(shown) or any(map(example.is_behind, hrefs))


def _checked(known: list[Proposal], entries: Sequence[Entry]) -> dict[str, Setting]:
    """`known` were derived from all of the entries. Fewer should lead to the same values."""
    held = len(entries) // 3
    early = fields.fields_of(entries[:-held]) if held else []
    again = {proposal.name: Proposal.tried(proposal.spec, entries) for proposal in early}
    noun = "pages" if entries[0].scope is None else "items"
    found = {}
    for proposal in known:
        own = again.get(proposal.name)
        if own is None or own.values != proposal.values:  # unnamed ones are numbered as they come
            same = (other for other in again.values() if other.values == proposal.values)
            own = next((Proposal(o.spec | {"name": proposal.name}, o.values) for o in same), None)
        if own:
            found[own.name] = _described(own, f"{noun} ({held} held back as a check)")
        elif proposal.name in fields.ROLES or _is_dependable(proposal):
            doubt = "no held-back entry confirms it" if "selector" in proposal.spec else ""
            found[proposal.name] = _described(proposal, noun, doubt)
    return found


def _is_dependable(proposal: Proposal) -> bool:
    selector = proposal.spec.get("selector")
    return not selector or (":nth-" not in selector and proposal.filled > len(proposal.values) / 2)


def _put(found: list[dict[str, Setting]], index: int, own: Proposal, example: Example) -> None:
    for depth, level in enumerate(found):
        for name, setting in list(level.items()):
            is_renamed = setting.value | {"name": own.name} == own.spec
            if (name == own.name and depth > index) or (name != own.name and is_renamed):
                del level[name]
    doubt = "it has one value only on the sample pages" if own.variety == 1 else ""
    found[index][own.name] = _described(own, f"entries, pinned by {example.text!r}", doubt)


def _fits_link_cards(proposal: Proposal) -> bool:
    """A level with links and no items reads its selectors on the whole page."""
    spec = proposal.spec
    if "label" in spec:
        return labels.role_of(str(spec["label"])) is not None
    return "selector" in spec and ":scope " not in spec["selector"]


def _described(proposal: Proposal, noun: str, doubt: str = "") -> Setting:
    value = " ".join(next(filter(None, proposal.values), "").split())
    shown = value if len(value) <= _SHOWN else f"{value[: _SHOWN - 1]}…"
    if ":nth-" in proposal.spec.get("selector", ""):
        doubt = "it depends on an element's position"
    note = f"{proposal.filled} of {len(proposal.values)} {noun}: {shown}"
    return Setting(proposal.spec, note, doubt)
