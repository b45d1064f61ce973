"""Single links that lead to a directory: a home page shows a few entries, and links to all."""

from __future__ import annotations

from pipeline.infer import links, vocabulary
from pipeline.infer.links import Way
from pipeline.infer.sample import Sample

_TRIED = 2
_SHORT_CAPTION = 30


def is_home(page: Sample) -> bool:
    return "/" not in page.key


def doors(start: Sample, shown: Way | None) -> list[str]:
    """Links that are called a directory, or that lead to the folder of the links in `shown`."""
    taken = shown.keys if shown else set()
    folders = {key.rpartition("/")[0] for key in taken}
    scored: dict[str, tuple[float, str]] = {}
    for link in links.links_on(start):
        last = links.folder(link.key).partition("/")[2].rpartition("/")[2]
        is_called_so = len(link.text) < _SHORT_CAPTION and vocabulary.DIRECTORY.search(link.text)
        score = 1.5 * (link.key in folders) + bool(vocabulary.DIRECTORY.fullmatch(last))
        score += 0.7 * bool(is_called_so)
        if score and link.key not in taken:
            score -= 0.01 * link.key.count("/")
            scored[link.key] = max(scored.get(link.key, (0, "")), (score, link.url))
    return [url for _, url in sorted(scored.values(), reverse=True)[:_TRIED]]
