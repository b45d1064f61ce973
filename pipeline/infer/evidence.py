"""Weighs what speaks for and against some pages, or some cards, being the site's records."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.extract.htmldoc import ancestors
from pipeline.infer import links, resemblance, subjects, vocabulary
from pipeline.infer.cards import Cards
from pipeline.infer.entries import Entry
from pipeline.infer.families import stem_of
from pipeline.infer.furniture import Zone
from pipeline.infer.kinds import Kind
from pipeline.infer.sample import HEADINGS, Sample, elements, is_within, plain, spread
from pipeline.infer.ways import Way
from pipeline.infer.weights import WEIGHTS

Signs = dict[str, float]  # most of them from 0 to 1
_JUDGED = 24
_LONG_LIST, _MANY_PAGES, _FEW_PARTS = 20, 100, 3
_COUNT = re.compile(r"\(\d+\)$|^\W*\d+\W*$")


def score(signs: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * value for name, value in signs.items())


def of_size(size: float, seen: int) -> Signs:
    """`size` is a guess at the number of records, of which `seen` were on the sample pages."""
    return {
        "size": math.log10(min(size, 3000)),
        "seen": math.log10(min(seen, 300)),
        "few": min(1, max(0, 2 - size / 10)),
    }


def of_pages(kind: Kind) -> Signs:
    """For the kind's pages being one record each."""
    pages, main = kind.pages, kind.main_way
    lists = [c for c in kind.cards if c.has_facts and c.is_structured and not c.are_properties]
    signs = _of_route(kind) | {
        "pages: contact or price": kind.are_records,
        "pages: structured entity": _share(pages, subjects.subject),
        "pages: articles": subjects.are_articles(pages),
        "pages: in a folder of tags": _lie_in(vocabulary.GROUPS, pages),
        "pages: unlike each other": max(0, 1 - 2 * kind.likeness),
        "pages: empty": 1 - min(1, kind.own_size / 40),
        "pages: all the same": bool(pages[1:])
        and not kind.own_size
        and len({p.title for p in pages}) == 1,
        "pages: in a folder of records": _lie_in(vocabulary.RECORD, pages),
        "pages: mostly links": main.share_of(pages) if main else 0,
        "pages: cards with contacts": max((cards.share_of(pages) for cards in lists), default=0),
        "pages: cards like their links": bool(kind.echoes.entries) and not kind.are_records,
        "pages: links beneath": any(way.is_beneath and way.most > 1 for way in kind.ways[:3]),
        "pages: have a pager": kind.length > 1,
        "pages: headed as linked": _share(pages, _is_headed_as_linked),
        "pages: headed as a list": _share(pages, lambda p: vocabulary.RANKING.match(p.heading)),
        "pages: named lower down": _share(pages, _is_named_lower_down),
        "pages: only in the sitemap": kind.way is None,
    }
    return signs | (_of_links(kind, kind.way, kind.parent) if kind.way and kind.parent else {})


def _of_links(kind: Kind, way: Way, parent: Kind) -> Signs:
    cards, main = [card for _, card in spread(way.cards)[:_JUDGED]], kind.main_way
    around = parent.cards_around(way)
    sharing = around.sharing(way) if around else 0
    is_back = main and parent.way and main.form == parent.way.form != way.form
    # What speaks for a card does not speak for a link that it shares with others.
    own = max(0, 1 - 2 * sharing)
    return {
        "pages: about something else": _share(kind.pages, lambda page: _is_mentioned(page, way)),
        "pages: list the kind above": main.share_of(kind.pages) if main and is_back else 0,
        "pages: like their listing": _share(
            kind.pages,
            lambda page: len(page.outline) > 8 and resemblance.likeness(page, parent.pages) > 0.6,
        )
        * (not parent.are_records),
        "links: share of their page": own * way.share_of(parent.pages),
        "links: have a pager": own * (parent.length_of(way) > 1),
        "links: contact or price": own * Cards.of(way).has_facts,
        "links: pictures": own * _share(cards, _has_picture),
        "links: shared by cards": min(1, 3 * sharing),
        "links: one to a page": way.most == 1,
        "links: outside the content": way.zone != Zone.CONTENT,
        "links: within other cards": parent.is_aspect(way),
        "links: to their own kind": way.is_beside and parent.way is not None,
        "links: letters or counts": way.is_alphabet
        or _share(cards, lambda card: _COUNT.search(text.text(card))),
    }


def of_cards(kind: Kind, cards: Cards) -> Signs:
    """For the cards on the kind's pages being one record each."""
    judged = spread(cards.entries)[:_JUDGED]
    titles = [entry.title for entry in judged]
    return _of_route(kind, cards) | {
        "cards": 1,
        "cards: contact or price": cards.has_facts,
        "cards: parts of many pages": _are_parts(kind, cards),
        "cards: title and more": cards.is_structured,
        "cards: share of their page": cards.share_of(kind.pages),
        "cards: headed": _share(
            judged, lambda e: e.root.css_first(", ".join(HEADINGS)) is not None
        ),
        "cards: pictures": _share(judged, lambda e: _has_picture(e.root)),
        "cards: link to other sites": cards.linking_out,
        "cards: link to a page each": cards.linking_on,
        "cards: share their links": min(
            1, 3 * max((cards.sharing(w) for w in kind.ways[:2] if cards.hold(w)), default=0)
        )
        * cards.linking_on,
        "cards: hold several": max(cards.holding_several, _hold_others(cards, kind)),
        "cards: labels or groups": cards.are_properties or cards.are_groups,
        "cards: tags": cards.are_groups and not cards.is_structured,
        "cards: sentences": _share(
            titles, lambda title: len(title) > 90 or title.endswith((".", "?", "。"))
        ),
        "cards: same titles": 1 - len(set(titles)) / len(titles),
        "cards: lines of other cards": _are_lines_of_others(cards, kind),
        "cards: outside the content": _share(judged, lambda e: e.page.zones.of(e.root)),
        "cards: on some pages only": 1 - len({e.page for e in cards.entries}) / len(kind.pages),
        "cards: have a pager": kind.length > 1,
    }


def _of_route(kind: Kind, cards: Cards | None = None) -> Signs:
    line = list(kind.line())
    above = line if cards else line[1:]  # the kinds that would be lists
    top = line[-1].pages[0]
    return {
        "beneath hundreds": any(own.count > 200 for own in above),
        "way is obscure": min(3, -math.log(kind.standing)),
        "way leaves the start": kind.is_elsewhere,
        "way is long": max(0, len(above) - 3),
        "listed on the start": len(above) == 1
        and kind.standing > 0
        and line[-1].standing == 1
        and not top.is_home
        and not line[-1].family,
        "beneath records": any(own.are_records for own in above),
        "beneath a long list": any(map(_is_one_of_many, above)),
        "beneath articles": any(own.way and subjects.are_articles(own.pages) for own in above),
        "news": _lie_in(vocabulary.NEWS, kind.pages)
        or (not top.is_home and bool(vocabulary.NEWS.fullmatch(unquote(links.last_part(top.key)))))
        or _share(
            kind.pages,
            lambda page: vocabulary.NEWS.fullmatch(stem_of(links.last_part(page.key))[:-1]),
        ),
    }


def _are_parts(kind: Kind, cards: Cards) -> bool:
    """Rows with no contacts are a record's own, where such pages are many or the user's list."""
    if kind.count > _MANY_PAGES and not cards.has_facts:
        return True
    if kind.way is None or kind.parent is None or kind.parent.way or cards.has_contacts:
        return False
    if len(cards.entries) <= _FEW_PARTS * len(kind.pages) and cards.entries[0].root.tag == "p":
        return True
    is_asked_for = not kind.parent.pages[0].is_home and not kind.way.links[0].is_to_group
    return is_asked_for and kind.way.is_beneath and kind.count > _MANY_PAGES / 2


def _is_one_of_many(kind: Kind) -> bool:
    """Categories seldom run over several pages, and seldom come by the dozen with pictures."""
    if kind.way is None or kind.parent is None:
        return False
    pictures = _share(kind.way.cards, lambda pair: _has_picture(pair[1]))
    return (kind.way.most >= _LONG_LIST and pictures > 0.5) or kind.parent.length_of(kind.way) > 1


def _hold_others(cards: Cards, kind: Kind) -> float:
    """The share that are sections of another list, whose cards have contacts of their own."""
    inner = [
        other
        for other in kind.cards
        if other is not cards and other.has_facts and other.is_structured
        if not other.are_properties and _are_lines_of_others(other, kind) < 0.2
    ]
    held = Counter(
        (id(other), node.mem_id)
        for other in inner
        for entry in other.entries
        for node in (entry.root, *ancestors(entry.root))
    )

    def is_section(entry: Entry, other: Cards) -> bool:
        after = sum(held[id(other), node.mem_id] for node in entry.tail)
        return held[id(other), entry.root.mem_id] > 2 or after > 1

    return _share(cards.entries, lambda e: any(is_section(e, other) for other in inner))


def _are_lines_of_others(cards: Cards, kind: Kind) -> float:
    """How far they start with the same few labels, within the cards of another list."""
    judged = spread(cards.entries)[:_JUDGED]
    outer = {e.root.mem_id for other in kind.cards if other is not cards for e in other.entries}
    starts = {e.heading or next((own for _, own in e.parts if plain(own)), "") for e in judged}
    is_inside = all(e.root.parent is not None and is_within(e.root.parent, outer) for e in judged)
    return is_inside * (1 - len(starts) / len(judged))


def _is_headed_as_linked(page: Sample) -> bool:
    titles = page.document.tree.css("h1, h2")[:4]
    return bool(page.via) and any(plain(text.text(title)) == plain(page.via) for title in titles)


def _is_named_lower_down(page: Sample) -> bool:
    """Whether the link's text heads only a part of the page, as an entry of a list."""
    titles = [plain(text.text(title)) for title in page.document.tree.css("h1")]
    named, lesser = plain(page.via), page.document.tree.css("h3, h4")
    is_other = bool(named and titles) and named not in plain(" ".join([*titles, page.title]))
    return is_other and any(plain(text.text(title)) == named for title in lesser)


def _is_mentioned(page: Sample, way: Way) -> bool:
    """Whether the card that links to it names it only after its title, as it would an author."""
    card = next((card for link, card in way.cards if link.key == page.key), None)
    if card is None or not page.heading:
        return False
    parts = [own for node in elements(card) if (own := text.own_text(node))]
    title = "".join(map(text.text, card.css(", ".join(HEADINGS))[:1])) or "".join(parts[:1])
    named = plain(page.heading)
    return len(title) > 25 and named not in plain(title) and named in map(plain, parts)


def _has_picture(card: LexborNode) -> bool:
    return card.css_first("img") is not None


def _lie_in(named: re.Pattern[str], pages: Iterable[Sample]) -> float:
    return _share(list(pages), lambda page: links.lies_in(named, page.key, page.root))


def _share[T](things: Sequence[T], holds: Callable[[T], object]) -> float:
    return sum(bool(holds(thing)) for thing in things) / max(1, len(things))
