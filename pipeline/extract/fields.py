"""From a field's matches to its value."""

from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborNode

from pipeline import patterns, templates
from pipeline.clean import links
from pipeline.config.levels import LinkText, Reading
from pipeline.config.models import Field
from pipeline.extract.htmldoc import HtmlDocument
from pipeline.extract.page import Page
from pipeline.extract.sources import HtmlSources, Match, from_json
from pipeline.transforms import TRANSFORMS
from pipeline.values import WARNING, Scalar, Value, Values, as_list

if TYPE_CHECKING:
    from pipeline.extract.jsondoc import JsonDocument
    from pipeline.extractors.calling import Caller

type Document = HtmlDocument | JsonDocument
_VALUE = attrgetter("value")


class FieldReader:
    """Reads fields from one page."""

    def __init__(self, document: Document, page: Page | None = None) -> None:
        self.document, self._page = document, page
        self._caller: Caller | None = None
        self._failure: str | None = None  # of the extractor that was called last
        self._html = HtmlSources(document) if isinstance(document, HtmlDocument) else None
        self._page_wide: dict[str, Value | None] = {}

    def alternatives(self, field: Field, scope: Any = None) -> Iterator[Iterator[Match]]:
        if field.extractor:
            return iter([iter(map(Match, self._call(field, scope)))])
        if self._html is not None:
            return self._html.alternatives(field, scope)
        found = self.document.select(field.selector or field.jmespath or "@", scope)
        if field.selector and field.jmespath:
            found = [r for data in found for r in self.document.select(field.jmespath, data)]
        return iter([from_json(field, found)])

    def read(self, field: Field, scope: Any = None) -> Value | None:
        """The value from the first alternative that gives one."""
        if field.scope == "page" and scope is not None:
            if field.name not in self._page_wide:
                self._page_wide[field.name] = self.read(field)
            return self._page_wide[field.name]
        for matches in self.alternatives(field, scope):
            if (value := self.value(field, matches)) is not None:
                return value
        return None

    def read_all(self, fields: Iterable[Field], scope: Any = None) -> Values:
        values: Values = {}
        for field in fields:
            if (value := self.read(field, scope)) is not None:
                values[field.name] = value
            elif self._failure:
                values[WARNING + field.name], self._failure = self._failure, None
        return values

    def _call(self, field: Field, scope: Any) -> list[Scalar]:
        from pipeline.extractors import calling, view

        assert self._page is not None
        self._caller = self._caller or calling.Caller()
        try:
            return self._caller.values(field, view.Page(self._page, self.document, scope))
        except Exception as error:  # a plugin's fault costs its field, not the page
            self._failure = f"{type(error).__name__}: {error}"[:200]
            return []

    def reading(self, reading: Reading) -> str | None:
        field = Field.model_construct(name="", selector=reading.selector, regex=reading.regex)
        value = self.read(field)
        return None if value is None else str(value)

    def link_name(self, how: LinkText | None, link: LexborNode | None, shown: str) -> str:
        """`shown` is the first block of the link's text, which stands in if nothing is found."""
        if how is None or link is None:
            return shown
        field = Field.model_construct(name="", selector=how.selector, regex=how.regex)
        return str((how.selector and self.read(field, link)) or refine(field, [shown]) or shown)

    def value(self, field: Field, matches: Iterable[Match]) -> Value | None:
        value = refine(field, map(_VALUE, matches))
        if value is None or field.kind not in ("url", "markdown"):
            return value
        if isinstance(value, list):
            return [self._anchored(field, str(entry)) for entry in value]
        return self._anchored(field, str(value))

    def _anchored(self, field: Field, value: str) -> str:
        """Relative links can be resolved only here, where the page's URL is known."""
        if field.kind == "markdown":
            from pipeline.clean.markdown import to_markdown

            return to_markdown(value, self.document.base)
        return links.anchored(value, self.document.base, is_website=field.is_website)


def refine(field: Field, raw: Iterable[Scalar]) -> Value | None:
    """Applies `regex` and `transform`, and keeps the first value or, with `multiple`, all."""
    found: list[Scalar] = []
    for value in raw:
        pieces = [value]
        if field.regex:
            pieces = [piece.strip() for piece in patterns.captures(field.regex, str(value))]
        for piece in pieces:
            for step in field.transform:
                if isinstance(step, str):
                    piece = TRANSFORMS[step](str(piece))
                else:
                    piece = patterns.replace(step.regex, step.replace, str(piece)).strip()
            if piece == "":
                continue
            if not field.multiple:
                return piece
            found.append(piece)
    return found or None


def derive(field: Field, values: Mapping[str, Value]) -> Value | None:
    """The value of a constant or a template. A template over empty values is empty."""
    if field.template is None:
        return refine(field, [] if field.value is None else [field.value])
    names = templates.names(field.template)
    if names and not any(name in values for name in names):
        return None
    return refine(field, [templates.fill(field.template, values).strip()])


def passes(filters: Mapping[str, str], values: Mapping[str, Value]) -> bool:
    return all(
        any(patterns.search(pattern, str(entry)) for entry in as_list(values.get(name, "")))
        for name, pattern in filters.items()
    )
