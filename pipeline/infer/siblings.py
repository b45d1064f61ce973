"""For records that are cards: finds all the pages that the level above links and that have some."""

from pipeline.infer.families import Family
from pipeline.infer.levels import Level
from pipeline.infer.sample import Source, spread
from pipeline.infer.ways import Way, ways_on

_KEPT = 3  # requests
_MOST_WAYS = 4


def gather(upper: Level, listing: Level, source: Source) -> None:
    """Joins the other lists that link such pages, and passes over the pages that have no cards."""
    assert upper.way is not None
    is_menu = not Family.of(upper.way.keys).is_telling(upper.pages[0].root)
    # Pages with nothing in common in their URLs may be about anything, and must each be read.
    if is_menu:
        _read(upper.way, listing, source)
    for _ in range(_MOST_WAYS if len(upper.pages) == 1 else 0):
        heads = {link.key for link in upper.links()}
        shown = set().union(*map(listing.listed, (p for p in source.seen if p.key in heads)))
        full = {p.key for p in source.seen if len(listing.listed(p) - shown) > 1} - heads
        full = full if is_menu else set(filter(Family.of(heads).holds, full))
        ways = [way for way in ways_on(upper.pages) if way.keys & full]
        if not ways:
            break
        _read(ways[0], listing, source)
        upper.take(upper.way.joined(ways[0]))
    heads = {link.key for link in upper.links()}
    read = [p for p in source.seen if p.key in heads and p.is_rendered == listing.is_rendered]
    listing.add([page for page in read if listing.listed(page)])
    listing.aim()
    upper.pass_over([page for page in read if not listing.listed(page)])
    listing.pages = [page for page in listing.pages if listing.listed(page)] or listing.pages


def _read(way: Way, listing: Level, source: Source) -> None:
    unread = [link for link in spread(way.links) if link.key not in source.asked]
    # Of too many to read, only those are read whose names speak against them.
    fits = len({link.key for link in unread}) <= source.left - _KEPT
    for link in unread:
        if source.left > _KEPT and (fits or link.is_furniture):
            source.get(link.url, rendered=listing.is_rendered)
