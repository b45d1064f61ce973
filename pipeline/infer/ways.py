"""The groups of links on sibling pages that may lead down the directory."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from selectolax.lexbor import LexborNode

from pipeline.extract.htmldoc import ancestors
from pipeline.infer import vocabulary
from pipeline.infer.furniture import Zone
from pipeline.infer.links import Link, folder, is_in_sentence, lies_in, links_on, without_pager
from pipeline.infer.sample import (
    HEADINGS,
    Sample,
    is_within,
    overlap,
    position,
    remembered,
    repeated,
)

_ZONE_WEIGHT = {Zone.CONTENT: 1.0, Zone.ASIDE: 0.2, Zone.MENU: 0.1}
_LONG_CARD = 200  # characters; more text makes a card no more of an entry
_ALPHABET = 8  # this many single letters are an index


class Way:
    """Links that play the same part, on one or more sibling pages."""

    def __init__(self, links: list[Link], zone: Zone) -> None:
        self.links = links
        self.is_alphabet = _has_alphabet(links)
        self.zone = Zone.CONTENT if self.is_alphabet else zone
        self.keys = {link.key for link in links}
        self._shares: dict[tuple[Sample, ...], float] = {}

    def share_of(self, pages: Sequence[Sample]) -> float:
        if (key := tuple(pages)) not in self._shares:
            self._shares[key] = share(pages, [(link.page, card) for link, card in self.cards])
        return self._shares[key]

    def on(self, page: Sample) -> list[Link]:
        return [link for link in self.links if link.page is page]

    @cached_property
    def pages(self) -> list[Sample]:
        return list(dict.fromkeys(link.page for link in self.links))

    @cached_property
    def most(self) -> int:
        """The most targets that it has on one page."""
        return max(len({link.key for link in self.on(page)}) for page in self.pages)

    @cached_property
    def cards(self) -> list[tuple[Link, LexborNode]]:
        return [pair for page in self.pages for pair in cards_of(self.on(page))]

    @cached_property
    def is_beneath(self) -> bool:
        """Whether the URLs extend those of the pages that they stand on."""
        return _mostly([_is_beneath(link) for link in self.links])

    @cached_property
    def is_beside(self) -> bool:
        """Whether the URLs have the form of the pages that they stand on."""
        return _mostly([link.form == link.page.form(link.page.key) for link in self.links])

    @property
    def is_shared(self) -> bool:
        """Whether targets recur from card to card, as authors and towns do."""
        return len(self.keys) < 0.8 * len(self.links)

    @property
    def is_aside(self) -> bool:
        """Someone who starts below the home page means that page's list, not the site's menu."""
        return self.zone != Zone.CONTENT and not self.is_beneath and not self.pages[0].is_home

    @cached_property
    def is_titled(self) -> bool:
        return _mostly([_is_title(link.node) for link in self.links[:20]])

    @cached_property
    def is_news(self) -> bool:
        return _mostly([lies_in(vocabulary.NEWS, k.key, k.page.root) for k in self.links[:20]])

    @cached_property
    def weight(self) -> float:
        size = sum(40 + min(len(card.text(strip=True)), _LONG_CARD) for _, card in self.cards)
        is_prose = _mostly([is_in_sentence(link.node) for link in self.links[:20]])
        is_varied = len({link.text for link in self.links}) > len(self.keys) / 2
        bonus = (1 + self.is_beneath) * (1 + 0.2 * self.is_titled) * (1 + 0.1 * is_varied)
        return size * _ZONE_WEIGHT[self.zone] * bonus * (0.2 if is_prose or self.is_news else 1)

    def is_kin(self, other: Way) -> bool:
        """Whether the other is more of the same list: in another box, or styled to stand out."""
        if (self.zone, self.form, self.is_alphabet) != (other.zone, other.form, other.is_alphabet):
            return False
        link = other.links[0]
        if self._looks == other._looks and other.most > 1 and _has_telling_url(link):
            return True
        cards = {card.mem_id for _, card in self.cards}
        lists = {card.parent.mem_id for _, card in self.cards if card.parent is not None}
        is_among = is_within(link.node, lists) and not is_within(link.node, cards)
        return is_among and self.most > 1 and _tags(link.node) == _tags(self.links[0].node)

    def could_hold(self, link: Link) -> bool:
        return _is_beneath(link) if self.is_beneath else link.form == self.form

    def joined(self, other: Way) -> Way:
        return Way(self.links + other.links, self.zone)

    @cached_property
    def path(self) -> str:
        return self.links[0].page.path(self.links[0].node)

    @cached_property
    def form(self) -> str:
        return Counter(link.form for link in self.links).most_common(1)[0][0]

    @cached_property
    def _looks(self) -> tuple[str, ...]:
        link = self.links[0]
        parent, naming = link.node.parent, link.page.naming
        assert parent is not None
        return naming.kind(link.node), parent.tag or "", naming.kind(parent)


def ways_on(pages: Sequence[Sample]) -> list[Way]:
    """The likeliest first. Links that all of the pages have are the site's own, and left out."""
    return _ways_on(*pages)


@remembered
def _ways_on(*pages: Sample) -> list[Way]:
    groups: dict[tuple[Zone, str, bool], list[Link]] = defaultdict(list)
    every = [without_pager(page) for page in pages]
    for links in every:
        has_alphabet = _has_alphabet(links)
        for link in links:
            is_group = link.is_to_group or (has_alphabet and _is_letter(link.text))
            groups[_zone(link), link.page.path(link.node), is_group].append(link)
    found = [
        Way(part, zone) for (zone, *_), links in groups.items() for part in _parted(links, pages)
    ]
    shared = repeated([[link.key for link in links] for links in every])
    shared |= {page.key for page in pages}
    found = [
        way
        for way in found
        if way.zone != Zone.TRAIL
        and (way.is_alphabet or len(way.keys - shared) > len(way.keys) / 4)
    ]
    merged: list[Way] = []
    for way in sorted(found, key=lambda way: -way.weight):
        # A card's picture and its button lead where its title does, but a card may lack them.
        same = [i for i, known in enumerate(merged) if overlap(way.keys, known.keys) > 0.8]
        if same:
            known = merged[same[0]]
            if way.keys > known.keys and way.zone == known.zone and way.is_titled:
                merged[same[0]] = way
            continue
        kin = next((i for i, known in enumerate(merged) if known.is_kin(way)), None)
        if kin is None:
            merged.append(way)
        else:
            merged[kin] = merged[kin].joined(way)
    return sorted(merged, key=lambda way: -way.weight)


def cards_of(links: Sequence[Link]) -> list[tuple[Link, LexborNode]]:
    """For each target on one page, the largest element that is about it alone."""
    paths = [[link.node, *ancestors(link.node)] for link in links]
    owners: dict[int, str | None] = {}
    for link, path in zip(links, paths, strict=True):
        for node in path:
            owners[node.mem_id] = (
                link.key if owners.get(node.mem_id, link.key) == link.key else None
            )
    page = links[0].page if links else None
    for title in [*page.titles, *page.document.tree.css("main, body")] if page else []:
        if title.css_first("a") is None or title.tag != "h1":
            owners.update(dict.fromkeys(node.mem_id for node in (title, *ancestors(title))))
    found: dict[str, tuple[Link, LexborNode]] = {}
    # No neighbour bounds a lone link's card, which must not swallow the page's other sections.
    is_lone = len({link.key for link in links}) == 1
    for link, path in zip(links, paths, strict=True):
        own = (node for node in reversed(path) if owners[node.mem_id])
        card = next((n for n in own if not is_lone or len(n.css("h1, h2, h3")) < 2), link.node)
        found.setdefault(link.key, (link, card))
    return list(found.values())


def share(pages: Sequence[Sample], parts: Sequence[tuple[Sample, LexborNode]]) -> float:
    """How much of what sets the pages apart from each other stands within `parts`."""
    template = repeated([[own for _, own in page.content] for page in pages])
    inside = total = 0
    for page in pages:
        ids = {node.mem_id for owner, node in parts if owner is page}
        for node, own in page.content:
            if own not in template and (node.tag != "h1" or node.mem_id not in page.around_titles):
                size = min(len(own), _LONG_CARD) + 10
                total += size
                inside += size * is_within(node, ids)
    return inside / max(total, 1)


def _zone(link: Link) -> Zone:
    """A list to choose from that leads to pages is as much content as what stands around it."""
    above = ancestors(link.node) if link.node.tag == "option" else ()
    menu = next((node for node in above if node.tag == "select"), None)
    return link.page.zones.of(menu.parent if menu and menu.parent else link.node)


def _has_telling_url(link: Link) -> bool:
    """Where every page lies at the site's root, a URL says nothing about its kind."""
    return (
        link.key.count("/") > link.page.root.count("/") + 1
        or "?" in link.key
        or bool(link.page.naming.kind(link.node))
    )


def _parted(links: list[Link], pages: Sequence[Sample]) -> list[list[Link]]:
    """Links with the same markup may still lead to different kinds of page."""
    parts: dict[object, list[Link]] = defaultdict(list)
    for link in links:
        parts[_is_beneath(link) if len(pages) > 1 else link.form].append(link)
    if len(pages) > 1 and (columns := _by_form_of_page(links)):
        return columns
    if len(pages) > 1:  # one page has branches where its sibling has records
        is_mixed = len({(link.page, _is_beneath(link)) for link in links}) <= len(pages)
        is_mixed = is_mixed and len({part[0].form[2:] for part in parts.values()}) > 1
    else:  # a home page has boxes of firms, of towns and of news
        changes = sum(a.form != b.form for a, b in pairwise(links))
        is_mixed = changes == len(parts) - 1 <= 2 and min(map(len, parts.values())) > 2
    return list(parts.values()) if is_mixed and len(parts) > 1 else _by_column(links)


def _by_form_of_page(links: list[Link]) -> list[list[Link]]:
    """A table's second column may have the titles on one page, and the authors on the next."""
    parts: dict[str, list[Link]] = defaultdict(list)
    for link in links:
        parts[link.form].append(link)
    forms = {(link.page, link.form) for link in links}
    if len(parts) < 2 or len(forms) > len({page for page, _ in forms}):
        return []
    for page, form in forms:
        elsewhere = Counter(link.form for link in links_on(page))
        if any(other != form and elsewhere[other] > elsewhere[form] / 2 for other in parts):
            return list(parts.values())
    return []


def _is_beneath(link: Link) -> bool:
    return link.key.startswith(f"{folder(link.page.key)}/")


def _tags(node: LexborNode) -> list[str | None]:
    return [step.tag for step in ancestors(node)]


def _by_column(links: list[Link]) -> list[list[Link]]:
    """Parts an entry's own link from the links that follow it, to its town or its category."""
    first = [link for link in links[:600] if position(link.node) == 1]
    forms = {link.form for link in first}
    rest = [link for link in links[:600] if position(link.node) > 1]
    if len(first) < 3 or not rest or any(link.form in forms for link in rest):
        return [links]
    return [[k for k in links if (k.form in forms) is wanted] for wanted in (True, False)]


def _has_alphabet(links: list[Link]) -> bool:
    return (
        len({link.text for link in links if _is_letter(link.text) and link.text.isalpha()})
        >= _ALPHABET
    )


def _is_letter(shown: str) -> bool:
    return (len(shown) == 1 and shown.isalnum()) or shown in ("#", "0-9", "0–9")


def _is_title(node: LexborNode) -> bool:
    is_in_heading = node.parent is not None and node.parent.tag in HEADINGS
    return is_in_heading or node.css_first(", ".join(HEADINGS)) is not None


def _mostly(facts: list[bool]) -> bool:
    return sum(facts) > len(facts) / 2
