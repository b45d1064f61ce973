"""Field types. Each turns one value as found into the normal values that it holds."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pipeline.clean import addresses, dates, emails, links, numbers, phones
from pipeline.clean.base import Setting, Unclean
from pipeline.values import Scalar

__all__ = ["TYPES", "Cleaner", "Setting", "Unclean"]

Cleaner = Callable[[Scalar, Setting], Sequence[Scalar]]


def _text(value: Scalar, _: Setting) -> list[Scalar]:
    if isinstance(value, str) and emails.is_hidden(value):
        raise Unclean(emails.HIDDEN, keep=False)
    return [str(value)]


TYPES: dict[str, Cleaner] = {
    "text": _text,
    "html": _text,
    "markdown": _text,
    "phone": phones.clean,
    "email": emails.clean,
    "url": links.clean,
    "number": numbers.clean,
    "price": numbers.clean,
    "date": dates.clean,
    "address": addresses.clean,
}
