"""Parts an address from the name, the contacts and the remarks that share its element."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.extract.htmldoc import ancestors
from pipeline.infer import facts
from pipeline.infer.entries import TITLES, Entry
from pipeline.infer.proposals import Proposal

# These are written into configs.
_CONTACT = r"(?:(?:tel|phone|fax|e-?mail|www|web|https?|website)\b|[+(]?\d[\d ()./-]{8}|\S+@)"
_LINE = r"[^\n]*\n"
_LABEL = r"[^:\d\n]{2,20}:\s*"
_ROUTE = re.compile(
    r"(?i)\b(?:map[aps]?\w?|directions?|route\w*|karte|carte|itinéraire|llegar)\b|地図|地图"
)
_PERSON = re.compile(r"[A-ZÀ-Ý][^\s\d,]*(?: [A-ZÀ-Ý][^\s\d,]*){1,2}")


def whole(node: LexborNode, entry: Entry) -> LexborNode:
    """The element that holds the town as well as the street."""
    for parent in takewhile(entry.holds, ancestors(node)):
        if parent.mem_id == entry.root.mem_id or parent.css_first(TITLES) is not None:
            break
        if not facts.completes(text.text(node), text.text(parent)):
            break
        node = parent
    return node


def cut(nodes: Sequence[LexborNode]) -> str | None:
    """A regex for it, unless the elements hold nothing else."""
    shown = [text.text(node) for node in nodes if node.tag != "a"]
    later = [line for node in nodes for line in text.lines(node)[1:]]
    is_headed = sum(map(_is_headed, nodes)) > 0.9 * len(nodes)
    if is_headed or any(facts.has_phone(line) or "@" in line for line in later):
        return _from_lines([text.lines(node) for node in nodes], is_headed)
    if any(map(facts.has_phone, shown)) and all(re.search(facts.ADDRESS, own) for own in shown):
        return facts.ADDRESS
    if any(re.match(_LABEL, value) for value in shown):
        return f"(?s)^(?:{_LABEL})?(.+)"
    if any(re.match(r"[^\w#(]", value) for value in shown):
        return r"(?s)\w.*"  # after a pin or another picture
    return None


def without_link(address: Proposal, entries: Sequence[Entry]) -> Proposal:
    """Less the words of the link to a map that follows it."""
    endings = Counter(
        shown
        for entry, value in zip(entries, address.values, strict=True)
        for shown in {text.text(link) for link in entry.root.css("a")}
        if len(value) > len(shown) > 2 and value.endswith(shown) and _ROUTE.search(shown)
    )
    if not endings:
        return address
    regex = rf"(?s)^(.+?)(?:[\s·|,–—-]*{re.escape(max(endings, key=endings.__getitem__))})?$"
    return Proposal.tried(address.spec | {"regex": regex.replace("\\ ", " ")}, entries)


def _from_lines(entries: Sequence[list[str]], is_headed: bool) -> str:
    has_person = is_headed and all(_PERSON.fullmatch("".join(own[1:2])) for own in entries)
    start = f"(?is)^{_LINE * (is_headed + has_person)}(?:{_CONTACT}{_LINE})*(?!{_CONTACT})"
    every = rf"{start}(.+?)(?:\n{_CONTACT}|$)"
    runs = [found[1].split("\n") for own in entries if (found := re.search(every, "\n".join(own)))]
    # Where addresses take one line, what follows is a remark.
    is_one_line = [
        bool(facts.placing(first)) and "," in first and not any(map(facts.placing, rest))
        for first, *rest in runs
    ]
    is_remarked = any(
        len(line.split()) > 4
        for own, one in zip(runs, is_one_line, strict=True)
        if one
        for line in own[1:]
    )
    if is_remarked and sum(is_one_line) > 0.7 * len(runs):
        return rf"{start}([^\n]*[\d,][^\n]*)"
    return every


def _is_headed(node: LexborNode) -> bool:
    """Whether the element's first line is a name or a label, set apart from the address."""
    lines, lead = text.lines(node), node.css_first("b, strong, a, h3, h4, h5")
    if lead is None or len(lines) < 2 or lines[0][:1].isdigit() or not (named := text.text(lead)):
        return False
    before, _, after = lines[0].partition(named)
    return (
        named in lines[0]
        and len(before) < 3
        and (not after or not (facts.placing(after) or named.endswith(":")))
    )
