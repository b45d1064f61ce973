"""Single links that lead to a directory: a home page shows a few entries, and links to all."""

from __future__ import annotations

from pipeline.infer import links, vocabulary
from pipeline.infer.links import Way
from pipeline.infer.sample import Sample, key_of

_TRIED = 2
_FEW = 3  # links side by side, which are buttons and no list
_SHORT_CAPTION = 30


def is_home(page: Sample) -> bool:
    return "/" not in page.key


def doors(start: Sample, shown: Way | None) -> list[str]:
    """Links that are called a directory, or that lead to the folder of the links in `shown`."""
    keys = shown.keys if shown else set()
    folders = {key.rpartition("/")[0] for key in keys}
    taken = keys if len(keys) > _FEW else set()
    scored: dict[str, tuple[float, str]] = {}
    for link in links.links_on(start):
        last = links.folder(link.key).partition("/")[2].rpartition("/")[2]
        is_called_so = len(link.text) < _SHORT_CAPTION and vocabulary.DIRECTORY.search(link.text)
        score = 1.5 * (link.key in folders) + bool(vocabulary.DIRECTORY.fullmatch(last))
        score += 0.7 * bool(is_called_so)
        # A menu may link to the directory only with a filter set.
        url = link.url.partition("?")[0] if vocabulary.DIRECTORY.fullmatch(last) else link.url
        if score and (key := key_of(url)) not in taken and key != start.key:
            scored[key] = max(scored.get(key, (0, "")), (score - 0.01 * key.count("/"), url))
    return [url for _, url in sorted(scored.values(), reverse=True)[:_TRIED]]
