"""Single links that lead to a directory: a home page shows a few entries, and links to all."""

from __future__ import annotations

from pipeline.infer import links, pagers, vocabulary
from pipeline.infer.entries import cards_on
from pipeline.infer.furniture import Zone
from pipeline.infer.links import Way
from pipeline.infer.sample import Sample, key_of

_TRIED = 2
_FEW = 3  # links side by side, which are buttons and no list
_SHORT_CAPTION = 30


def doors(start: Sample, shown: Way | None) -> list[str]:
    """Links that are called a directory, or that lead to the folder of the links in `shown`."""
    keys = shown.keys if shown else set()
    folders = {key.rpartition("/")[0] for key in keys}
    taken = keys if len(keys) > _FEW else set()
    scored: dict[str, tuple[float, str]] = {}
    for link in links.links_on(start):
        last = _last_part(link.key)
        is_called_so = len(link.text) < _SHORT_CAPTION and vocabulary.DIRECTORY.search(link.text)
        score = 1.5 * (link.key in folders) + bool(vocabulary.DIRECTORY.fullmatch(last))
        score += 0.7 * bool(is_called_so)
        # A menu may link to the directory only with a filter set.
        url = link.url.partition("?")[0] if vocabulary.DIRECTORY.fullmatch(last) else link.url
        if score and (key := key_of(url)) not in taken and key != start.key:
            scored[key] = max(scored.get(key, (0, "")), (score - 0.01 * key.count("/"), url))
    return [url for _, url in sorted(scored.values(), reverse=True)[:_TRIED]]


def sections(start: Sample) -> list[str]:
    """The site's main pages, whatever they are called: those that may hold a list come first."""
    found = links.links_on(start)
    scored: dict[str, tuple[float, str]] = {}
    for link in found:
        last = _last_part(link.key)
        if vocabulary.NO_RECORDS.fullmatch(last) or vocabulary.NO_RECORDS.fullmatch(link.text):
            continue
        score = 2.0 * any(other.key.startswith(f"{link.key}/") for other in found)
        score += 2 * bool(vocabulary.DIRECTORY.search(f"{last} {link.text[:_SHORT_CAPTION]}"))
        score += (start.zones.of(link.node) == Zone.MENU) + 0.5 * last.endswith("s")
        score -= link.key.count("/") + 0.3 * last.count("-") + ("?" in link.key)
        if link.key not in scored or score > scored[link.key][0]:
            scored[link.key] = score, link.url
    return [url for _, url in sorted(scored.values(), key=lambda pair: -pair[0])]


def promise(page: Sample, start: Sample) -> float:
    """About how many entries the page lists, besides what every page of the site links."""
    common = {link.key for link in links.links_on(start) if start.zones.of(link.node)}
    ways = [way for way in links.ways([page]) if way.zone == Zone.CONTENT]
    counts = [len(way.keys - common) for way in ways[:3]]
    counts += [len(cards.entries) for cards in cards_on([page])[:1] if cards.has_facts]
    return max(counts, default=0) * pagers.length(page.document)


def _last_part(key: str) -> str:
    return links.folder(key).partition("/")[2].rpartition("/")[2]
