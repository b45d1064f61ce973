"""Ways to read a field, each tried on sample entries with the crawl's own reader."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborNode

from pipeline.extract import css, text
from pipeline.infer import facts, selectors
from pipeline.infer.entries import CONTACTS, Entry
from pipeline.infer.selectors import Candidate

Spec = dict[str, Any]
_MODELS = 3  # the entries whose elements suggest selectors; the others only judge them
_ALTERNATIVES, _RARE = 3, 20
_SCHEMES = ("tel:", "mailto:")


@dataclass(frozen=True, slots=True)
class Proposal:
    spec: Spec
    values: list[str]  # one for each entry, empty where it has none

    @classmethod
    def tried(cls, spec: Spec, entries: Sequence[Entry]) -> Proposal:
        return cls(spec, [entry.read(spec) for entry in entries])

    @property
    def name(self) -> str:
        return str(self.spec["name"])

    @property
    def filled(self) -> int:
        return sum(map(bool, self.values))

    @property
    def variety(self) -> int:
        return len(set(self.values) - {""})

    @property
    def is_constant(self) -> bool:
        return self.filled > 1 and self.variety == 1

    def repeats(self, other: Proposal) -> bool:
        """Whether the other already holds what this one does."""
        pairs = [pair for pair in zip(self.values, other.values, strict=True) if pair[0]]
        return sum(_bare(own) in _bare(theirs) for own, theirs in pairs) >= 0.8 * len(pairs)

    def only_frames(self, titles: Sequence[str]) -> bool:
        """Whether it is the same but for each entry's name, as "Write to Acme Ltd" is."""
        pairs = zip(self.values, titles, strict=True)
        rests = [value.replace(title, "") for value, title in pairs if value]
        return len(rests) > 1 and len(set(rests)) == 1


def pointing_at(
    name: str,
    entries: Sequence[Entry],
    targets: Sequence[LexborNode | None],
    *,
    own_text: bool = False,
    **more: Any,
) -> Proposal | None:
    """A selector for each entry's target, which finds nothing wrong where there is none."""
    targets = [t if t and e.holds(t) else None for e, t in zip(entries, targets, strict=True)]
    pairs = list(zip(entries, targets, strict=True))
    chosen: list[str] = []
    served: set[Entry] = set()
    while len(chosen) < _ALTERNATIVES and any(target is not None for _, target in pairs):
        best, _ = selectors.best(_options(name, pairs), lambda s: _faults(name, s, pairs))  # noqa: B023
        is_same_style = _styles(e for e, t in pairs if t is not None) & _styles(served)
        # What the others have beside their value would stand in for it wherever it is missing.
        is_lone = sum(target is not None for _, target in pairs) * _RARE < len(served)
        is_stand_in = is_lone and name in CONTACTS
        is_stand_in = is_stand_in and any(first_match(e, [best.selector]) for e in served)
        if is_same_style and (best.is_positional or (is_stand_in and "href" not in best.selector)):
            break
        chosen.append(best.selector)
        # A second selector serves the entries of another layout, where the first finds nothing.
        served = {e for e in entries if first_match(e, chosen) is not None}
        pairs = [(entry, target) for entry, target in pairs if entry not in served]
    if not chosen:
        return None
    chosen = _exceptions(name, chosen, list(zip(entries, targets, strict=True))) + chosen
    selector = ", ".join(part + css.OWN_TEXT * own_text for part in chosen)
    return Proposal.tried({"name": name, "selector": selector, **more}, entries)


def pointing_at_all(
    name: str, entries: Sequence[Entry], found: Sequence[Sequence[LexborNode]]
) -> Proposal | None:
    """For a list in each entry. None unless a selector with no positions finds just those."""
    pairs = list(zip(entries, found, strict=True))

    def faults(selector: str) -> float:
        return ":nth-" in selector or any(
            {n.mem_id for n in entry.page.document.select(selector, entry.scope)}
            != {node.mem_id for node in nodes}
            for entry, nodes in pairs
        )

    best, count = selectors.best(_options(name, [(e, own[0]) for e, own in pairs if own]), faults)
    spec = {"name": name, "selector": best.selector, "multiple": True}
    return None if count else Proposal.tried(spec, entries)


def values_of(name: str, known: Sequence[Proposal], entries: Sequence[Entry]) -> list[str]:
    return next((own.values for own in known if own.name == name), [""] * len(entries))


def consistent(
    entries: Sequence[Entry], targets: Sequence[LexborNode | None]
) -> list[LexborNode | None]:
    """The targets that stand where most of them do."""
    paths = [t and entry.place(t) for entry, t in zip(entries, targets, strict=True)]
    usual = Counter(filter(None, paths)).most_common(1)
    return [t if usual and p == usual[0][0] else None for t, p in zip(targets, paths, strict=True)]


def first_match(entry: Entry, alternatives: Sequence[str]) -> LexborNode | None:
    found = (entry.page.document.select(own, entry.scope) for own in alternatives)
    return next((node for own in found for node in own), None)


def _styles(entries: Iterable[Entry]) -> set[str]:
    return {entry.style for entry in entries}


def _exceptions(
    name: str, chosen: Sequence[str], pairs: Sequence[tuple[Entry, LexborNode | None]]
) -> list[str]:
    """A selector to try first, for cards of another style in which those find the wrong thing."""
    wrong = [
        (entry, target)
        for entry, target in pairs
        if entry.scope is not None and target is not None
        if (found := first_match(entry, chosen)) and _content(found) != _content(target)
    ]
    others = [entry for entry, _ in pairs if all(entry is not own for own, _ in wrong)]
    if not wrong or _styles(others) & _styles(entry for entry, _ in wrong):
        return []
    best, faults = selectors.best(
        _options(name, wrong),
        lambda s: _faults(name, s, wrong) + any(first_match(entry, [s]) for entry in others),
    )
    return [best.selector] if faults < 1 else []


def _options(name: str, pairs: Sequence[tuple[Entry, LexborNode | None]]) -> Iterator[Candidate]:
    models = {entry.page.path(t): (entry, t) for entry, t in reversed(pairs) if t is not None}
    for entry, target in list(models.values())[-_MODELS:]:
        href, extra = target.attributes.get("href") or "", []
        if scheme := next((s for s in _SCHEMES if href.startswith(s)), None):
            extra = [Candidate(0.8, f'a[href^="{scheme}"]')]
        elif target.tag == "a":
            is_absolute = href.startswith("http")
            extra = selectors.by_wording(target) + [Candidate(2.3, 'a[href^="http"]')] * is_absolute
            extra += selectors.by_suffix(target) * (name == "link")
            if name in href and (host := re.search(rf"\b{re.escape(name)}\.com/", href)):
                extra.append(Candidate(0.9, f'a[href*="{host[0]}"]'))
        elif label := _leading_label(target):
            extra = [Candidate(2.6, f"{target.tag}:contains({selectors.quoted(label)})")]
        elif name == "email":
            extra = [Candidate(2.6, f'{target.tag}:contains("@")')]
        extra += selectors.by_caption(target)
        yield from selectors.candidates(entry.page, target, entry.scope, extra)


def _bare(value: str) -> str:
    return "".join(value.replace(";", "").replace(",", "").split())


def _leading_label(node: LexborNode) -> str | None:
    label, colon, _ = text.text(node).partition(":")
    return f"{label}:" if colon and len(label) < 20 else None


def _faults(name: str, selector: str, pairs: Sequence[tuple[Entry, LexborNode | None]]) -> float:
    faults, strays, hits = 0.0, [], 0
    for entry, target in pairs:
        found = entry.page.document.select(selector, entry.scope)
        found = [node for node in found[:8] if node.tag in ("a", "img") or node.text(strip=True)]
        hits += bool(found)
        if target is not None:
            wanted = _content(target)
            if not found or _content(found[0]) != wanted:
                faults += 1.5 if found else 1
            # A later match would stand in for the value on a page that lacks it.
            elif any(_content(node) != wanted for node in found[1:]):
                is_own = entry.scope is not None and (wanted[1] or "").startswith(_SCHEMES)
                faults += 0.1 * (not is_own)  # a card's second phone is as good as its first
        elif found:
            value = found[0].attributes.get("href") if name == "website" else None
            strays.append(value := value or text.text(found[0]))
            faults += 0 if facts.is_plausible(name, entry.page, value) else 1.5
            faults += 0.3 * (name in facts.RECOGNISERS or name == "link")
    is_template = len(strays) > 1 and len(set(strays)) == 1
    # Wording that one entry has may be its own, not the template's.
    is_lone = ":contains" in selector and hits == 1 and len(pairs) > 2
    return faults + 0.5 * len(strays) * is_template + 0.35 * is_lone


def _content(node: LexborNode) -> tuple[str, str | None]:
    own = node.attributes
    return "".join(node.text().split()), own.get("href") or own.get("data-src") or own.get("src")
