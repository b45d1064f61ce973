"""A site's main pages: a home page shows a few entries, and has single links to the rest."""

from collections import Counter
from collections.abc import Callable, Sequence

from pipeline.infer import links, pagers, vocabulary
from pipeline.infer.cards import Cards, cards_on
from pipeline.infer.furniture import Zone
from pipeline.infer.kinds import Kind
from pipeline.infer.links import Link
from pipeline.infer.sample import Sample, Source, key_of
from pipeline.infer.ways import Way, ways_on

_SHORT_CAPTION = 30


def sections(
    start: Sample, shown: Way | None, is_hinted: Callable[[Link], bool]
) -> list[tuple[str, float]]:
    """Their URLs, each with how likely it is to be the directory. `shown` is the start's list."""
    found = links.without_pager(start)
    folders = {link.key.rpartition("/")[0] for link in found}
    own_folders = {key.rpartition("/")[0] for key in shown.keys} if shown else set()
    letters = {key for way in ways_on([start]) if way.is_alphabet for key in way.keys}
    scored: dict[str, tuple[float, str]] = {}
    for link in found:
        last = links.last_part(link.key)
        if link.is_furniture or link.key in letters:
            continue
        is_called_so = len(link.text) < _SHORT_CAPTION and vocabulary.DIRECTORY.search(link.text)
        # A menu may link to the directory only with a filter set.
        url = link.url.partition("?")[0] if vocabulary.DIRECTORY.fullmatch(last) else link.url
        key = key_of(url)
        score = 1.5 * (key in folders) + (key in own_folders) + bool(is_called_so)
        score += 1.5 * bool(vocabulary.DIRECTORY.fullmatch(last)) + 0.5 * last.endswith("s")
        score += 0.5 * bool(vocabulary.DIRECTORY.search(last)) + (
            start.zones.of(link.node) == Zone.MENU
        )
        score -= key.count("/") - start.root.count("/") - 1 + 0.3 * last.count("-") + ("?" in key)
        score -= 1.5 * bool(shown and len(shown.keys) > 3 and key in shown.keys)
        score -= 0 if start.is_home else 0.5 if is_near(start, key) else 3
        score += 2 * is_hinted(link)
        score += 4 * (link.node.tag == "frame")
        if key != start.key:
            scored[key] = max(scored.get(key, (score, url)), (score, url))
    ranked = sorted(scored.values(), key=lambda pair: -pair[0])
    return [
        (url, min(1.05, 0.15 * 1.8**score) * 0.93**at) for at, (score, url) in enumerate(ranked)
    ]


def untried(source: Source) -> Link | None:
    """A page of a sort that has not been read, the shallowest first."""
    seen = [page for page in source.seen if not page.is_rendered]
    counts = Counter(key.rpartition("/")[0] for key in source.asked)
    found = [
        link
        for page in seen
        for link in links.without_pager(page)
        if not (link.key in source.asked or link.is_furniture or "?" in link.key)
        and not links.lies_in(vocabulary.NEWS, link.key, page.root)
    ]
    sizes = Counter(key.rpartition("/")[0] for key in {link.key for link in found})

    def cost(link: Link) -> float:
        folder, _, name = link.key.rpartition("/")
        tried = counts[folder] * (0.1 if folder == link.page.root else 1)
        is_list = link.key in sizes or name.endswith("s") or vocabulary.DIRECTORY.search(name)
        return link.key.count("/") + tried + 0.5 * name.count("-") - 1.5 * bool(is_list)

    return min(found, key=cost, default=None)


def is_near(start: Sample, key: str) -> bool:
    """Whether the page lies in the folder that the start page stands for."""
    return key.startswith(f"{links.folder(start.key)}/")


def promise(page: Sample, start: Sample) -> float:
    """About how many entries the page lists, besides what every page of the site links."""
    common = {link.key for link in links.links_on(start) if start.zones.of(link.node)}
    ways = [way for way in ways_on([page]) if way.zone == Zone.CONTENT]
    counts = [len(way.keys - common) for way in ways[:3]]
    counts += [len(cards.entries) for cards in cards_on([page])[:1]]
    return max(counts, default=0) * pagers.length(page.document)


def siblings(
    start: Sample, section: Kind, seen: Sequence[Sample]
) -> tuple[Way, list[Sample]] | None:
    """If the section is one of several with the same list: the links to them, and those seen."""
    own = section.pages[0]
    holders = [way for way in ways_on([start]) if own.key in way.keys]
    if not holders or not (section.cards or section.main_way):
        return None
    way = max(holders, key=lambda way: len(way.keys))
    read = [page for page in seen if page.key in way.keys and not page.is_rendered]
    alike = [page for page in read if page is own or _lists_the_same(section, page)]
    unlike = {page.key for page in read if page not in alike}
    kept = [link for link in way.links if link.key not in unlike and not link.is_furniture]
    return (Way(kept, way.zone), alike[-3:]) if len(alike) > 1 and kept else None


def _lists_the_same(section: Kind, page: Sample) -> bool:
    main = section.main_way
    if main and main.share_of(section.pages) > 0.3:
        return any(way.path == main.path and way.keys - main.keys for way in ways_on([page]))
    models = [cards.entries[0] for cards in section.cards[:2]]
    return any(Cards.like(model.page, model.root, [page]).entries for model in models)
