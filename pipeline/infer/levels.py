"""A level while it is being worked out: its sample pages, and the selectors that fit them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from pipeline import urls
from pipeline.extract import anchors, text
from pipeline.extract.htmldoc import ancestors
from pipeline.infer import buttons, chains, links, mending, pagers, targeting
from pipeline.infer.cards import Cards
from pipeline.infer.entries import Entry, pages_as_entries
from pipeline.infer.families import Family, literal
from pipeline.infer.furniture import Zone
from pipeline.infer.links import Link
from pipeline.infer.plan import Setting
from pipeline.infer.proposals import pointing_at
from pipeline.infer.routes import Step
from pipeline.infer.sample import Sample, Source, key_of, overlap, spread
from pipeline.infer.ways import Way, cards_of, ways_on
from pipeline.scan import following

_JUDGED = 40  # cards
_LISTING = ("item_selector", "link_selector")
_ORDER = (
    *("renderer", "repair", "record_selector", "context_selector", *_LISTING, "link_text"),
    *("ignore", "recurse", "pagination"),
)


class Level:
    def __init__(self, step: Step) -> None:
        self.pages, self.way, self.cards = list(step.pages), step.way, step.cards
        self.is_rendered = step.pages[0].is_rendered
        self.settings: dict[str, Setting] = {}
        self.listings: set[str] = set()  # the keys of pages that only seem to be of the next level
        self.strangers: set[str] = set()  # the forms of URL that lead to another kind of page
        self.styles: list[Entry] = []  # one card of each further style, such as the featured
        self.is_of_places: bool | None = None  # whether its links name places, if that is known
        if self.is_rendered:
            self.settings["renderer"] = Setting("browser", "Scripts build these pages")

    @property
    def is_list(self) -> bool:
        return bool(self.way or self.cards)

    def ordered_settings(self) -> dict[str, Setting]:
        if any(page.is_mended for page in self.pages):
            note = "Only line breaks set the entries apart, so this gives each an element"
            self.settings["repair"] = Setting([mending.REPAIR], note)
        return {key: self.settings[key] for key in _ORDER if key in self.settings}

    def add(self, pages: Sequence[Sample]) -> None:
        known = {page.key for page in self.pages}
        self.pages += [page for page in pages if page.key not in known]
        if not self.is_list:  # one record under two URLs would make its values seem the template's
            named = {
                (links.last_part(p.key), p.title or p.key): p
                for p in reversed(self.pages)
                if "?" not in p.key
            }
            self.pages = [p for p in self.pages if "?" in p.key or p in named.values()]

    def links(self, pages: Sequence[Sample] = ()) -> list[Link]:
        selector = self.settings["link_selector"].value
        found = (k for page in pages or self.pages for k in targeting.links_found(page, selector))
        return [link for link in found if link.page.scope.allows(link.url)]

    def branches(self) -> list[Link]:
        """The links that lead to more pages of this level."""
        if "recurse" not in self.settings or not self.is_list:
            return []
        selector = self.settings["recurse"].value["selector"]
        return [link for page in self.pages for link in targeting.links_found(page, selector)]

    def listed(self, page: Sample) -> set[str]:
        """What the level's selector finds on a page, which may be of another level."""
        if self.way:
            return {link.key for link in self.links([page])}
        return set(
            map(text.text, targeting.items_found(page, self.settings["item_selector"].value))
        )

    def has_its_list(self, page: Sample) -> bool:
        """Whether a page that may be of another level has the list, in the same markup."""
        if page.is_rendered != self.is_rendered:
            return False
        if self.cards:
            model = self.cards.entries[0]
            is_sibling = any(own.form(own.key) == page.form(page.key) for own in self.pages)
            return is_sibling and bool(Cards.like(model.page, model.root, [page]).entries)
        paths = {link.page.path(link.node) for link in self.links()[:_JUDGED]}
        ways = [way for way in ways_on([page]) if way.zone == Zone.CONTENT]
        main = max(ways[:3], key=lambda way: way.share_of([page]), default=None)
        own = {link.key for link in self.links([page]) if page.path(link.node) in paths}
        return main is not None and main.share_of([page]) > 0.4 and bool(main.keys & own)

    def is_mimicked_on(self, page: Sample) -> bool:
        """Whether the selector finds boxes there that have only their outside like the cards."""
        if self.cards is None or self.way or any(e.page is page for e in self.cards.entries):
            return False
        nodes = targeting.items_found(page, self.settings["item_selector"].value)
        found = Cards([Entry.item(page, node) for node in nodes])
        if not found.entries or look_alike(found.entries, self.cards.entries):
            return False
        return self.cards.has_facts and not found.has_facts

    def spare(self, bare: Sequence[Sample]) -> None:
        """Has the crawl pass over pages like these, which have none of the cards."""
        assert self.cards is not None
        self.settings["item_selector"] = own = targeting.for_cards(self.cards, bare)
        note = "Some pages of the further starts have no cards"
        self.settings["record_selector"] = Setting(own.value, note)

    def entries(self) -> list[Entry]:
        if self.way and not self.cards:
            cards = (pair for page in self.pages for pair in cards_of(self.links([page])))
            return [Entry(link.page, card) for link, card in cards]
        if self.cards:
            selector = self.settings["item_selector"].value
            return [
                Entry.item(p, n) for p in self.pages for n in targeting.items_found(p, selector)
            ]
        return pages_as_entries(self.pages)

    def keep_unlinked(self) -> None:
        """Makes items of the cards, if some have no page of their own to link to."""
        # A picture or a document is no page to read fields from.
        found = [[k for k in self.links([p]) if not following.is_file(k.url)] for p in self.pages]
        pairs = [pair for own in found for pair in cards_of(own)]
        own = {card.mem_id: link.node for link, card in pairs}
        if not (linked := [Entry(link.page, card) for link, card in pairs]):
            return
        usual = linked[len(linked) // 2]
        cards = Cards.like(usual.page, usual.root, self.pages)
        owners = {n.mem_id for k in chain(*found) for n in (k.node, *ancestors(k.node))}
        unlinked = [e for e in cards.entries if e.root.mem_id not in owners]
        if len(unlinked) < 2 or len(cards.entries) - len(unlinked) < len(linked):
            return
        keys = {link.key for link in chain(*found)}
        every = [k for page in self.pages for k in links.links_on(page) if k.key in keys]
        if cards.sharing(Way(every, Zone.CONTENT)) > 1 / 3:
            return  # each entry takes several rows
        judged = spread(cards.entries)[:_JUDGED]
        targets = [own.get(entry.root.mem_id) for entry in judged]
        link = pointing_at("link", judged, targets)
        if (
            link
            and (usual.root.tag == "tr" or Cards(unlinked).is_structured)
            and look_alike(unlinked, linked)
        ):
            self.cards = cards
            note = "An entry that links to no page of its own is a record too"
            self.settings["item_selector"] = replace(targeting.for_cards(cards), note=note)
            self.settings["link_selector"] = Setting(link.spec["selector"])

    def pass_over(self, pages: Sequence[Sample]) -> None:
        """Keeps the level from following its links to these, unless their URLs vouch for them."""
        found = self.links()
        if not found:
            return
        family, keys = Family.of_most({link.key for link in found}), {page.key for page in pages}
        is_telling = family.is_telling(self.pages[0].root)
        strays = {
            k.url for k in found if k.key in keys and not (is_telling and family.holds(k.key))
        }
        # To a crawl, `/index.html` is another page than `/`.
        own, selector = self.pages[0], self.settings["link_selector"].value
        spelt = (anchors.target(own.document, a) for a in anchors.find(own.document, selector))
        strays |= {
            urls.display(t.url)
            for t in spelt
            if t and key_of(t.url) == own.key and t.key != own.page.target.key
        }
        if strays and "ignore" not in self.settings:
            paths = (literal(url.split("/", 3)[3]) for url in sorted(strays))
            rule = {"url": f"//[^/]+/(?:{'|'.join(paths)})(?:#|$)"}
            self.settings["ignore"] = Setting({"links": [rule]}, "These pages list no entries")

    def read_on(self, source: Source, count: int) -> None:
        """Adds up to `count` of the pages that follow the last one."""
        for _ in range(count if "pagination" in self.settings and not self.is_rendered else 0):
            link = pagers.next_link(self.pages[-1].document)
            if link is None or (page := source.get(link.url)) is None:
                return
            self.add([page])

    def take(self, way: Way) -> None:
        self.way = Way([link for link in way.links if link.form not in self.strangers], way.zone)
        self.settings["link_selector"] = targeting.for_links(self.way, self.pages)

    def aim(self) -> None:
        """Derives the selector from all of the pages that the level now has."""
        if self.way:
            seen = self.way.keys
            way = max(ways_on(self.pages), key=lambda w: len(w.keys & seen), default=self.way)
            way = way if len(way.keys & seen) >= 0.9 * len(seen) else self.way
            self.take(way.joined(Way(list(chain(*self.kin(way))), way.zone)))
        elif self.cards:
            first = self.cards.entries[0]
            models = (first, *self.styles)
            found = (
                e for own in models for e in Cards.like(own.page, own.root, self.pages).entries
            )
            every = list({entry.root.mem_id: entry for entry in found}.values())
            self.cards = Cards(_without_signposts(every, self.cards))
            self.settings["item_selector"] = targeting.for_cards(self.cards)

    def kin(self, way: Way) -> list[list[Link]]:
        """The links in other lists whose URLs are like the way's."""
        family = Family.of(way.keys)
        if not family.is_telling(self.pages[0].root) or any(
            family.holds(p.key) for p in self.pages[1:]
        ):
            return []
        # What stands beside each category's list is not of that category.
        is_alone = len(self.pages) == 1 and self.pages[0].is_home
        known = {(link.page, link.key) for link in way.links}
        found = (
            [
                link
                for link in other.links
                if family.holds(link.key) and (link.page, link.key) not in known
                if link.is_to_group == way.links[0].is_to_group
            ]
            for other in ways_on(self.pages)
            if (is_alone or other.zone == Zone.CONTENT) and other.is_alphabet == way.is_alphabet
            if other.keys.isdisjoint(self.listings)
            if sum(map(family.holds, other.keys)) > len(other.keys) / 2 or is_alone
        )
        return list(filter(None, found))

    def paginate(self, heads: set[str], source: Source) -> None:
        """`heads` are the first pages of the level's chains, as far as they are known."""
        spec = {key: self.settings[key].value for key in _LISTING if key in self.settings}
        paging = chains.pagination(self.pages, self.listed, heads, source)
        if paging := paging or buttons.pagination(self.pages, spec, self.listed, source):
            self.settings["pagination"] = paging.setting
            self.add(paging.later)
            if paging.needs_browser:
                self.settings["renderer"] = Setting("browser", "The next button needs a script")


def _without_signposts(found: list[Entry], known: Cards) -> list[Entry]:
    """The cards' markup may also serve for the links to towns, which have no contacts."""
    linking = [entry for entry in found if entry.root.tag == "a" != known.entries[0].root.tag]
    if not linking or not known.has_contacts or Cards(linking).has_facts:
        return found
    return [entry for entry in found if entry not in linking]


def look_alike(some: Sequence[Entry], others: Sequence[Entry]) -> bool:
    """A box of other content may stand in the same place as a card."""
    one, other = (
        {e.page.naming.kind(n) or n.tag or "" for e in own[:_JUDGED] for n, _ in e.parts}
        for own in (some, others)
    )
    return overlap(one, other) > 0.6


def listing_of(levels: Sequence[Level]) -> int:
    """The position of the level that lists the records."""
    return len(levels) - (1 if levels[-1].is_list else 2)


def names_of(levels: Sequence[Level]) -> list[str]:
    if (count := listing_of(levels)) < 0:
        return ["details"]
    upper = ["regions", "categories"][2 - count :]
    if all(own.is_of_places is not None for own in levels[:count]):
        upper = ["regions" if own.is_of_places else "categories" for own in levels[:count]]
    upper = upper if count <= 2 else [f"level_{number}" for number in range(count)]
    return [*upper, "listings", "details"][: len(levels)]
