"""Tells a listing from the records among which its URL lies, by what else it looks like."""

from collections.abc import Sequence

from pipeline.infer import links, subjects
from pipeline.infer.furniture import Zone
from pipeline.infer.sample import Sample, overlap

_ALIKE, _MARGIN = 0.4, 0.2  # shares of an outline
_UNLIKE, _TWINS = 0.25, 0.6


def likeness(page: Sample, others: Sequence[Sample]) -> float:
    """To the nearest of them."""
    return max((overlap(page.outline, own.outline) for own in others if own is not page), default=0)


def is_twin(page: Sample, others: Sequence[Sample]) -> bool:
    """Whether it is surely made from the template of one of them."""
    is_headed_alike = any(page.title_path == own.title_path for own in others)
    return is_headed_alike and likeness(page, others) > _TWINS


def is_stranger(page: Sample, records: Sequence[Sample]) -> bool:
    """Whether it is surely of another kind: records declare their subject, and it has none."""
    return all(map(subjects.subject, records)) and not subjects.subject(page)


def is_listing(page: Sample, records: Sequence[Sample], listings: Sequence[Sample]) -> bool:
    """A record in another template, as a paying member's may be, is unlike them but no listing."""
    if page in records or not records or subjects.subject(page):
        return False
    if page.title_path and any(page.title_path == own.title_path for own in records):
        return False
    own = likeness(page, records)
    is_undeclared = bool(records[1:]) and is_stranger(page, records)
    if is_undeclared or likeness(page, listings) > max(_ALIKE, own + _MARGIN):
        return True
    forms = {record.form(record.key) for record in records}
    listed, *related = (_listed(other, forms) for other in (page, *records))
    return own < _UNLIKE and listed > 2 * max(related) + 2


def _listed(page: Sample, forms: set[str]) -> int:
    shown = (k for k in links.links_on(page) if page.zones.of(k.node) == Zone.CONTENT)
    return len({link.key for link in shown if link.form in forms})
