"""What the user's examples say about where the records are."""

import math
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborNode

from pipeline.extract import text
from pipeline.infer import evidence, lines, links, pagers, resemblance, sitemap
from pipeline.infer.cards import Cards
from pipeline.infer.examples import Example
from pipeline.infer.kinds import Kind
from pipeline.infer.links import Link
from pipeline.infer.routes import Route
from pipeline.infer.sample import HEADINGS, Sample, Source, elements, key_of, overlap, plain, spread
from pipeline.infer.ways import Way

_IN_HEADING = 0.9  # with more words, which may be a slogan or the name of one of its wares
_ALIKE = 0.3
_UNSEEN = 0.05  # of a list, where a name that the rest lacks is unlikely to be
_STEM = 5  # letters
_MENTION = 0.6  # what a name counts for within a longer text, which may be another name


class Clues:
    def __init__(self, examples: Sequence[Example], start: Sample, known: sitemap.Sitemap) -> None:
        self.examples, self._sitemap, self._start = examples, known, start
        self._name = next((example for example in examples if example.field == "name"), None)
        is_sought = self._name is not None and not self._name.is_on(start)
        self.named = known.page_of(self._name) if self._name and is_sought else None
        self._behind_cards: set[str] = set()  # where the cards that show the name lead
        self._known: dict[tuple[Kind, Cards | None], float] = {}

    def pull(self, link: Link) -> float:
        """How surely the link leads to an example."""
        is_named = self.named is not None and link.key == self.named.key
        slug = bool(self._name and sitemap.spells(self._name, link.key))
        said = sum(e.equals(link.text) + e.is_in(link.text) for e in self.examples)
        return 2 * is_named + slug + said + (link.key in self._behind_cards)

    def is_initial(self, shown: str) -> bool:
        """Whether a link's text is the letter under which an index has the name."""
        return self._name is not None and shown.casefold() == self._name.text[0].casefold()

    def draws(self, way: Way) -> bool:
        if (name := self._name) and any(map(name.is_on, way.pages)):
            self._behind_cards |= {link.key for link, card in way.cards if name.is_of(card)}
        is_index = way.is_alphabet and any(self.is_initial(link.text) for link in way.links)
        return is_index or (bool(self.examples) and any(map(self.pull, way.links)))

    def are_on(self, page: Sample) -> bool:
        return any(example.is_on(page) for example in self.examples)

    def is_heading_of(self, page: Sample) -> bool:
        is_headed = self._name is not None and self._name.is_heading_of(page)
        return is_headed and not page.translates(self._start)

    def foreign(self, pages: Sequence[Sample]) -> set[str]:
        """The keys of those that are unlike the name's own page, in their URLs and their looks."""
        headed = list(filter(self.is_heading_of, pages))
        return {
            page.key
            for page in pages
            if headed
            and all(page.form(page.key) != own.form(own.key) for own in headed)
            and page not in headed
            and resemblance.likeness(page, headed) < _ALIKE
        }

    def cards_of(self, kind: Kind) -> list[Cards]:
        """Its lists of cards, and of what has too little markup to pass for cards."""
        plain = lines.pinned(kind.pages, [self._name] if self._name else [])
        # A town with one entry has no list, but its card is known from the page above.
        known = {entry.root.mem_id for cards in kind.cards for entry in cards.entries}
        is_lone = any(entry.root.mem_id not in known for entry in kind.echoes.entries)
        lone = kind.echoes if is_lone and not kind.are_records else None
        return [*kind.cards, *filter(None, [lone, plain or lines.bare(kind.pages)])]

    def signs(self, route: Route) -> evidence.Signs:
        if (key := (route.kind, route.cards)) not in self._known:
            self._known[key] = self._shown_by(*key)
        shown = self._known[key]
        if (
            route.cards
            and self._name
            and any(
                self._name.heads(p) or sitemap.spells(self._name, p.key) for p in route.kind.pages
            )
        ):
            shown = 0  # they are the parts of its page
        if not route.cards and not shown and self.named:
            shown = min(_kinship(page, self.named) for page in route.kind.pages)
        is_whole_elsewhere = any(own == 1 for (_, cards), own in self._known.items() if not cards)
        if shown == _MENTION and is_whole_elsewhere:
            shown = 0
        if not route.cards and self._has_page_apart_from(route.kind):
            return {"example": 0, "example: missing": 1}
        # Elsewhere on the site, it may be a namesake.
        shown *= 0.5 if route.kind.is_elsewhere else 1
        is_read = route.size <= len(route.seen) and route.kind.family is None
        if (
            is_read
            and not route.cards
            and (family := route.kind.likely_family).is_named(route.kind.pages[0].root)
        ):
            listed = self._sitemap.known(family).keys()
            is_read = len(listed - route.seen) <= _UNSEEN * len(listed)
        return {"example": shown, "example: missing": bool(self._name and is_read and not shown)}

    def _has_page_apart_from(self, kind: Kind) -> bool:
        """A maker's name stands on all of its wares, but only its own page has no other."""
        kinds = (own for own, cards in self._known if not cards)
        headed = [page for own in kinds for page in own.pages if self.is_heading_of(page)]
        return bool(headed) and not any(
            page.key in kind.keys or page.form(page.key) == own.form(own.key)
            for page in headed
            for own in kind.pages
        )

    def hints_at(self, link: Link) -> bool:
        """Whether a word of the name says which section it is in, as "Hotel" does."""
        words = plain(self._name.text).split() if self._name else []
        theirs = plain(f"{link.text} {links.last_part(link.key)}").split()
        stems = {word[:_STEM] for word in words if len(word) >= _STEM}
        return len(theirs) <= 6 and any(word[:_STEM] in stems for word in theirs)

    def are_wanting(self, routes: Sequence[Route]) -> bool:
        return self._name is not None and all(self.signs(r)["example"] < 1 for r in routes)

    def places(
        self, routes: Sequence[Route], source: Source
    ) -> Iterator[tuple[float, tuple[Kind, str]]]:
        """Unread pages that may show the name: how likely each is to, its kind and its URL."""
        name = self._name
        assert name is not None
        best = max((route.score for route in routes), default=0)
        for route in routes:
            belief = math.exp((route.score - best) / 2) * min(1, max(route.score, 0.5) / 4)
            guess = None if route.cards else _url_for(name, route.kind)
            if guess and key_of(guess) not in source.asked:
                yield belief, (route.kind, guess)
            kind = route.kind if route.cards else route.kind.parent
            if kind is None:
                continue
            unread = [(k.url, k.text) for k in spread(kind.way.links)] if kind.way else []
            read = [
                p
                for p in source.seen
                if kind.length > 1 and p.title_path == kind.pages[0].title_path
            ]
            later = (pagers.next_link(page.document) for page in read)
            unread += [(link.url, "") for link in later if link]
            if unread := [pair for pair in unread if key_of(pair[0]) not in source.asked]:
                url, shown = max(
                    unread, key=lambda pair: name.likeness(pair[1]) + self.is_initial(pair[1])
                )
                tried = len(kind.keys & source.asked) + len(read)
                yield (
                    belief * (0.5 + name.likeness(shown) + self.is_initial(shown)) * 0.93**tried,
                    (kind, url),
                )

    def _shown_by(self, kind: Kind, cards: Cards | None) -> float:
        found = (
            _on_cards(example, [node for _, node in cards.parts])
            if cards
            else self._on_pages(example, kind)
            for example in self.examples
        )
        return min(sum(found), 1)

    def _on_pages(self, example: Example, kind: Kind) -> float:
        about = list(filter(example.is_about, kind.pages))
        if about and (example.field != "name" or any(map(example.is_heading_of, about))):
            return 1
        pairs = kind.way.cards if kind.way else []
        cards = [card for link, card in pairs if self._leads_to(example, link, card, kind)]
        headed = _IN_HEADING if any(map(example.heads, about)) else _MENTION * bool(about)
        return max(_on_cards(example, cards), headed)

    def _leads_to(self, example: Example, link: Link, card: LexborNode, kind: Kind) -> bool:
        """Whether the card is the example's, and its link does not lead to something else."""
        page = next((page for page in kind.pages if page.key == link.key), None)
        is_own = page is None or example.is_on(page) or example.is_in(link.text)
        if not (is_own and example.is_of(card)):
            return False
        # A club's row may also link to its captain, whose page then mentions the club.
        named = {k.key for k in links.links_on(link.page) if example.equals(k.text)}
        return example.field != "name" or not named or link.key in named or not link.text


def _on_cards(example: Example, cards: Sequence[LexborNode]) -> float:
    shown = list(filter(example.is_of, cards))
    if not shown or example.field != "name":
        return bool(shown)
    for card in shown:
        title = " ".join(
            [*text.lines(card)[:2], *map(text.text, card.css(", ".join(HEADINGS))[:1])]
        )
        # Prose may mention a name, and a card may link to others by theirs.
        if any(
            example.equals(text.own_text(node)) and (node.tag != "a" or example.is_in(title))
            for node in elements(card)
        ):
            return 1
    return _MENTION


def _url_for(name: Example, kind: Kind) -> str | None:
    """Where the name's page would be, if the kind's URLs differ only in spelling their headings."""
    frames = {page.url.rpartition(sitemap.slug(page.heading) or "?")[::2] for page in kind.pages}
    before, after = frames.pop()
    return (
        f"{before}{slug}{after}"
        if before and not frames and (slug := sitemap.slug(name.text))
        else None
    )


def _kinship(one: Sample, other: Sample) -> float:
    """One template may serve several kinds of page, so the URLs must be alike too."""
    likeness = overlap(one.outline, other.outline)
    if one.form(one.key) == other.form(other.key):
        return likeness > _ALIKE
    return 0.3 * (likeness > 0.6 and one.key.count("/") == other.key.count("/"))
