"""Works out the fields of entries: from structured data, from labels, and from what varies."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.infer import (
    addresses,
    attachments,
    facts,
    labels,
    passages,
    subjects,
    titles,
    varying,
    vocabulary,
)
from pipeline.infer.entries import Entry, are_one_sites, recognised
from pipeline.infer.proposals import Proposal, Spec, pointing_at, values_of
from pipeline.infer.sample import HEADINGS, plain

ROLES = ("name", "address", "phone", "email", "website", "price", "description")
_TYPED = set(ROLES) - {"price"}
_STRUCTURED = {
    "name": ["name"],
    "address": ["address", "location.address"],
    "phone": ["telephone"],
    "email": ["email"],
    "website": ["url", "sameAs"],
    "price": ["offers.price || offers.lowPrice", "offers[0].price || offers[0].lowPrice"],
    "description": ["description"],
}
_MORE_STRUCTURED = {
    "sku": "sku",
    "brand": "brand",
    "job_title": "jobTitle",
    "start_date": "startDate",
    "rating": "aggregateRating.ratingValue",
    "latitude": "geo.latitude",
    "longitude": "geo.longitude",
}
_MOST_FIELDS, _LONGEST_VALUE, _LONGEST_SHARED = 40, 1000, 60


def fields_of(entries: Sequence[Entry]) -> list[Proposal]:
    named = labels.labels_of(entries)
    found = [field for role in ROLES if (field := standard(role, entries, named))]
    if entries[0].scope is None and any(subjects.subject(entry.page) for entry in entries):
        specs = ({"name": name, "structured": path} for name, path in _MORE_STRUCTURED.items())
        _add(found, (Proposal.tried(spec, entries) for spec in specs))
    # A price that is mostly in words, such as "On request", stays text.
    labelled = [_labelled(own, entries) for own in named if labels.column_name(own) not in _TYPED]
    called = values_of("name", found, entries)
    found = [own for own in found if own.name != "description" or not own.only_frames(called)]
    found = [own for own in found if not _is_another_sum(own, labelled, entries)]
    found = [own for own in found if not _is_a_labelled_line(own, labelled)]
    varied = [own.spec["label"] for own in labelled if not own.only_frames(called)]
    _add(found, labelled, labels.fellows(varied, entries))
    found += _details(entries, found)
    _add(found, (own for own in passages.others(entries) if varying.is_new(own, found, called)))
    _add(found, attachments.fields(entries, found))
    _add(found, varying.fields(entries, found))
    sections = (_labelled(own, entries) for own in labels.sections(entries) if own not in named)
    more = chain(sections, passages.lists(entries))
    _add(found, (own for own in more if varying.is_new(own, found, called)))
    _add(found, [] if entries[0].scope else filter(None, [attachments.trail(entries)]))
    kept = sorted(found, key=lambda own: (own.name not in ROLES, -own.filled))[:_MOST_FIELDS]
    return [own for own in found if own in kept]


def _is_another_sum(own: Proposal, labelled: Sequence[Proposal], entries: Sequence[Entry]) -> bool:
    """Whether only its looks made it the price, and a label calls it a fee or a deposit."""
    if own.name != "price" or "selector" not in own.spec or any(recognised(entries, "price", 2)):
        return False
    return any(own.repeats(other) and other.repeats(own) for other in labelled)


def _is_a_labelled_line(own: Proposal, labelled: Sequence[Proposal]) -> bool:
    """Whether what passed for the description is only "Hours: …", which has its own column."""
    if own.name != "description" or "selector" not in own.spec:
        return False
    starts = tuple(f"{other.spec['label']}:" for other in labelled)
    lines = [value for value in own.values if value.startswith(starts) and value.count(": ") < 2]
    rests = Proposal({}, [value.partition(":")[2] for value in own.values])
    return len(lines) > 0.7 * own.filled and any(map(rests.repeats, labelled))


def _details(entries: Sequence[Entry], known: Sequence[Proposal]) -> list[Proposal]:
    """The description may be only a teaser, or what the page says of itself to search engines."""
    first = next((own.spec for own in known if own.name == "description"), None)
    if first is None or not ("structured" in first or entries[0].scope is None):
        return []
    if selector := first.get("selector"):
        taken = ({node.mem_id for node in e.page.document.select(selector)} for e in entries)
        entries = [
            Entry(e.page, None, e.foreign | ids) for e, ids in zip(entries, taken, strict=True)
        ]
    shown = passages.description(entries)
    if shown is None or shown.is_constant or max(map(len, shown.values)) <= _LONGEST_SHARED:
        return []
    is_rare = shown.filled < len(entries) / 2
    if is_rare or any(shown.repeats(other) or other.name == "details" for other in known):
        return []
    return [Proposal(shown.spec | {"name": "details"}, shown.values)]


def standard(role: str, entries: Sequence[Entry], named: Sequence[str]) -> Proposal | None:
    """Of the ways that give the most, the one that depends least on the page's layout."""
    sound = [p for p in ways_to_read(role, entries, named) if _is_sound(role, p, entries)]
    if role == "name":
        sound = [p for p in sound if p.filled >= max(other.filled for other in sound)]
        # On a page that lacks the entity, structured data would give the publisher's name.
        if sound[1:] and "structured" in sound[0].spec and _is_as_good(sound[-1], sound[0]):
            sound = (
                sound[-1:] if any(map(subjects.has_others, (e.page for e in entries))) else sound
            )
    if role == "address":  # structured data may lack a postcode or a number that the page shows
        sound = [p for p in sound if not any(_has_more_numbers(other, p) for other in sound)]
    most = max((proposal.variety for proposal in sound), default=0)
    return next((proposal for proposal in sound if proposal.variety >= 0.85 * most), None)


def _is_as_good(one: Proposal, other: Proposal) -> bool:
    is_lasting = one.spec.keys() == {"name", "selector"} and ":nth-" not in one.spec["selector"]
    return is_lasting and list(map(plain, one.values)) == list(map(plain, other.values))


def ways_to_read(role: str, entries: Sequence[Entry], named: Sequence[str]) -> Iterator[Proposal]:
    typed: Spec = {"type": "price"} if role == "price" else {}
    if any(entry.scope is not None or subjects.subject(entry.page) for entry in entries):
        is_street_whole = role == "address" and _street_is_whole(entries)
        for path in ["address.streetAddress"] if is_street_whole else _STRUCTURED[role]:
            yield Proposal.tried({"name": role, "structured": path, **typed}, entries)
    if own := [label for label in named if labels.role_of(label) == role]:
        is_heading = role == "name" and entries[0].root.tag != "tr"
        # On a page, "Name" and "Company" often label a contact person or an employer.
        if not is_heading or not any(
            entry.root.css_first(", ".join(HEADINGS)) for entry in entries
        ):
            label = own[0] if role == "name" or len(own) == 1 else own
            read = Proposal.tried({"name": role, "label": label, **typed}, entries)
            yield addresses.without_link(read, entries) if role == "address" else read
    if found := titles.name_of(entries) if role == "name" else _by_looks(role, entries, typed):
        yield found


def _by_looks(role: str, entries: Sequence[Entry], typed: Spec) -> Proposal | None:
    if role == "description":
        return passages.description(entries)
    targets = recognised(entries, role)
    if role == "address":
        pairs = zip(targets, entries, strict=True)
        targets = [target and addresses.whole(target, entry) for target, entry in pairs]
    if role == "website":
        targets = _without_third_party(targets)
        if are_one_sites(targets) and not any(recognised(entries, role, least=3)):
            return None
    if role == "price":
        wholes = [target and facts.whole_price(target) for target in targets]
        is_within_cards = all(w is None or e.holds(w) for w, e in zip(wholes, entries, strict=True))
        targets = wholes if is_within_cards else targets
    share = sum(target is not None for target in targets) / len(entries)
    if not (share >= 1 / 2 or any(recognised(entries, role, least=3))):
        return None
    found = pointing_at(role, entries, targets, **typed, **_reading(role, targets))
    return found if found and (entries[0].scope or not _is_chance(found, entries)) else None


def _is_chance(own: Proposal, entries: Sequence[Entry]) -> bool:
    """Whether, on pages that were not read, its selector would likely find something else."""
    selector = own.spec["selector"]
    if own.name == "email" and 3 * own.variety <= own.filled:
        return True  # the site's own, or its few authors'
    if own.name == "website" and ":nth-" in selector:
        return not any(recognised(entries, "website", least=2))
    is_by_place = re.fullmatch(r".* > \w+(?::nth-[^)]*\))?(?:\[href\^=.http.\])?", selector)
    return own.filled == 1 < len(entries) / 3 and bool(is_by_place) and "regex" not in own.spec


def _without_third_party(targets: list[LexborNode | None]) -> list[LexborNode | None]:
    """A button to one other site does not stand in for an entry's missing website."""
    hosts: dict[str, list[str]] = defaultdict(list)  # by the link's words
    for link in (target for target in targets if target is not None):
        hosts[text.text(link)].append("".join((link.attributes.get("href") or "").split("/")[2:3]))
    foreign = {
        shown
        for shown, own in hosts.items()
        if len(hosts) > 1 and len(own) > 1 and len(set(own)) == 1
        if labels.is_wording(shown) and not labels.role_of(shown)
    }
    return [t if t and text.text(t) not in foreign and not _is_badge(t) else None for t in targets]


def _is_badge(link: LexborNode) -> bool:
    """A forge's icon leads to a profile, while a project's name may lead to its only website."""
    return not text.text(link) and "github.com/" in (link.attributes.get("href") or "")


def _has_more_numbers(one: Proposal, other: Proposal) -> bool:
    numbers = [[set(re.findall(r"\d+", value)) for value in own.values] for own in (one, other)]
    pairs = [(a, b) for a, b in zip(*numbers, strict=True) if b]
    more = [a - b for a, b in pairs if a >= b and len(a - b) <= 2]
    more = [own for own in more if all(len(number) <= 6 for number in own)]
    is_never_less = len(more) > 0.8 * len(pairs)
    return "structured" in other.spec and is_never_less and sum(map(bool, more)) > len(pairs) / 4


def _street_is_whole(entries: Sequence[Entry]) -> bool:
    """Many sites put the whole address into `streetAddress`, and its parts beside it again."""
    street, *others = (
        Proposal.tried({"name": "part", "structured": f"address.{part}"}, entries).values
        for part in ("streetAddress", "postalCode", "addressRegion", "addressLocality")
    )
    repeats = [
        any(part and f" {plain(part)} " in f" {plain(own)} " for part in parts)
        for own, *parts in zip(street, *others, strict=True)
        if own
    ]
    return sum(repeats) > len(repeats) / 2


def _labelled(label: str, entries: Sequence[Entry]) -> Proposal:
    found = Proposal.tried({"name": labels.column_name(label), "label": label}, entries)
    if all(value.startswith(f"{label}:") for value in found.values if value):
        return Proposal.tried(found.spec | {"regex": r":\s*(.+)"}, entries)
    return found


def _reading(role: str, targets: Sequence[LexborNode | None]) -> Spec:
    """What it takes to get the value alone out of its element."""
    nodes = [target for target in targets if target is not None]
    if role == "website":
        return {"attribute": "href"} if all(node.tag == "a" for node in nodes) else {}
    shown = [text.text(node) for node in nodes if node.tag != "a"]
    if role == "phone" and any(len(re.sub(facts.PHONE, "", value)) > 20 for value in shown):
        are_long = all(re.search(facts.LONG_PHONE, value) for value in shown)
        return {"regex": facts.LONG_PHONE if are_long else facts.PHONE}
    is_bare = all(re.fullmatch(facts.EMAIL, value) for value in shown)
    # Where an entry has none, something else may stand in the same place.
    if role == "email" and shown and not (is_bare and len(nodes) > len(targets) / 2):
        return {"regex": facts.EMAIL}
    regex = addresses.cut(nodes) if role == "address" else None
    return {"regex": regex} if regex else {}


def _is_sound(role: str, proposal: Proposal, entries: Sequence[Entry]) -> bool:
    pairs = list(zip(entries, proposal.values, strict=True))
    pairs = [pair for pair in pairs if not vocabulary.NO_VALUE.fullmatch(pair[1])]
    if not pairs or (proposal.is_constant and role != "price"):
        return False
    if "structured" in proposal.spec and role == "name" and entries[0].scope is None:
        headings = [(subjects.subject(entry.page) or {}).get("name") for entry, _ in pairs]
        if any(plain(str(s)) != plain(v) for s, (_, v) in zip(headings, pairs, strict=True)):
            return False
    if role == "website" and "structured" in proposal.spec and len(pairs) > 1:
        if len({tuple(value.split("/")[2:3]) for _, value in pairs}) == 1:
            return False  # the directory's own pages, under another of its names
        if sum(facts.is_profile(value) for _, value in pairs) > len(pairs) / 2:
            return False
    fitting = sum(facts.is_plausible(role, entry.page, value) for entry, value in pairs)
    return fitting >= (1 if "structured" in proposal.spec else 0.75) * len(pairs)


def _add(found: list[Proposal], more: Iterable[Proposal], alike: Collection[str] = ()) -> None:
    """The labels in `alike` may have one value on all samples, and still belong to the entries."""
    for proposal in more:
        label, longest = proposal.spec.get("label", ""), max(map(len, proposal.values))
        is_own = not proposal.is_constant or (label in alike and longest <= _LONGEST_SHARED)
        is_own &= not vocabulary.OTHER_RECORDS.fullmatch(proposal.name)
        if proposal.filled and is_own and longest <= _LONGEST_VALUE:
            if not any(
                proposal.name == other.name
                or _is_copy(proposal, other)
                or (labels.role_of(label) == other.name != "name")
                for other in found
            ):
                found.append(proposal)


def _is_copy(one: Proposal, other: Proposal) -> bool:
    """Two labels may agree by chance, as Monday's hours and Tuesday's do."""
    are_labels = "label" in one.spec and "label" in other.spec and other.name not in ROLES
    return not are_labels and one.repeats(other) and other.repeats(one)
