"""Whether pages, as they are served, may still wait for scripts to fill them."""

from pipeline.infer import vocabulary
from pipeline.infer.furniture import Zone, words
from pipeline.infer.kinds import Kind
from pipeline.infer.sample import Sample


def likelihood(kind: Kind) -> float:
    """How likely it is that scripts add what matters."""
    page, main = kind.pages[0], kind.main_way
    if page.is_rendered or page.document.tree.css_first("script:not([type*=json])") is None:
        return 0
    has_cards = any(cards.has_facts for cards in kind.cards[:1])
    if not kind.way and not kind.family and _has_empty_list(page):
        return 0.7
    if kind.are_records or has_cards or (main and main.most >= 20):
        return 0
    return 1.1 if kind.own_size < 150 and not (main and main.most > 3) else 0.2


def _has_empty_list(page: Sample) -> bool:
    """Whether its content has an element that is named for a list, and waits to be filled."""
    return any(
        len(node.text(strip=True)) < 30
        and node.css_first("a, img, input") is None
        and vocabulary.LIST.fullmatch(" ".join(words(node.id or "")))
        and page.zones.of(node) == Zone.CONTENT
        for node in page.document.tree.css("div[id], ul[id], section[id], tbody[id], main[id]")
    )
