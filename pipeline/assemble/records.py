"""A record, and the making of one from a row and the paths that lead to it."""

from __future__ import annotations

from collections import Counter, defaultdict
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from pipeline import urls
from pipeline.assemble.lineage import Path, position
from pipeline.assemble.places import Place, Places, named
from pipeline.clean import TYPES, Setting, Unclean
from pipeline.config import parts
from pipeline.config.inheritance import split_derived, split_filters
from pipeline.config.models import Config, Field
from pipeline.config.site import country_of
from pipeline.extract.fields import derive, passes
from pipeline.extract.page import Row
from pipeline.values import START_NUMBER, WARNING, Scalar, Value, Values, as_list, as_text

_EXAMPLES = 3
_GARBLED = "has bytes that are not in the page's encoding; set site.encoding"


class Record(Struct):
    order: str  # hexadecimal; sorts as the site lists things
    values: dict[str, Any]  # without defaults, which are added on the way out
    places: list[Place]
    sources: list[str]
    scraped_at: str
    pages: list[str]  # the keys of the source pages that hold this record and no other
    via: list[str]  # the pages that it was reached by
    dropped: dict[str, Any] = {}  # what other paths to the same row said


class Tally(Struct):
    """What cleaning did. Tallies of separate shards add up."""

    counts: dict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(Counter))
    # "field: reason" -> how often, and the first few (order, value, URL)
    warnings: dict[str, int] = field(default_factory=Counter)
    examples: dict[str, list[list[str]]] = field(default_factory=lambda: defaultdict(list))
    filtered: int = 0

    def warn(self, warning: str, count: int, examples: list[list[str]]) -> None:
        self.warnings[warning] += count
        self.examples[warning] = sorted(self.examples[warning] + examples)[:_EXAMPLES]

    def add(self, other: Tally) -> None:
        self.filtered += other.filtered
        for name, counts in other.counts.items():
            self.counts[name].update(counts)  # a Counter adds
        for warning, count in other.warnings.items():
            self.warn(warning, count, other.examples[warning])


class Origin(Struct, frozen=True):
    """The page that a row stands on."""

    level: int
    key: bytes
    url: str
    fetched_at: float


class RecordMaker:
    def __init__(self, config: Config, places: Places) -> None:
        parts.require(config)
        self._config, self._places = config, places
        self._late = [split_derived(config, index)[1] for index in range(len(config.levels))]
        self._filters = [split_filters(config, index)[1] for index in range(len(config.levels))]
        self._defaults = defaults(config)
        self._country_of = lru_cache(maxsize=1000)(country_of)
        self.tally = Tally()

    def make(self, origin: Origin, row: Row, paths: list[Path]) -> Record | None:
        """None if no path leads to the row, or if filters reject it on every path."""
        url = urls.display(origin.url)
        passed, places = [], []
        for path in paths:
            values = self._inherited(origin.level, path, path.values | row.values, url)
            if values is None:
                continue
            own = [
                place
                for place in self._places.of(self._defaults | values, path.labels)
                if self._passes(origin.level, values, place)
            ]
            if own:
                passed.append((path, values))
                places += own
        if not passed:
            self.tally.filtered += bool(paths)
            return None
        merged = passed[0][1]
        dropped: Values = {}
        for _, values in passed[1:]:
            dropped |= {
                name: value
                for name, value in values.items()
                if merged.setdefault(name, value) != value
                and name not in (*self._places.fields, START_NUMBER)
            }
        when = datetime.fromtimestamp(int(origin.fetched_at), UTC)
        order = (passed[0][0].order + position(row.position)).hex()
        country = self._config.site.country or self._country_of(urls.origin(url))
        setting = Setting(country, self._config.output.phone_format, url, when)
        is_sole = not self._config.levels[origin.level].item_selector
        return Record(
            order=order,
            values=self._cleaned(merged, setting, order),
            places=list(dict.fromkeys(places)),
            sources=[url],
            scraped_at=when.isoformat().replace("+00:00", "Z"),
            pages=[origin.key.hex()] if is_sole else [],
            via=sorted({key for path, _ in passed for key in path.via}),
            dropped=dropped,
        )

    def _inherited(self, level: int, path: Path, values: Values, url: str) -> Values | None:
        """Adds the templates that had to wait for inherited values."""
        for late in self._late[: level + 1]:
            for derived in late:
                known = (
                    named(self._places.of(values, path.labels)[0]) | values | {"source_url": url}
                )
                if (value := derive(derived, known)) is not None:
                    values[derived.name] = value
                elif derived.required:
                    return None
        return values

    def _passes(self, level: int, values: Values, place: Place) -> bool:
        return all(
            passes(filters, self._defaults | values | named(place))
            for filters in self._filters[: level + 1]
            if filters
        )

    def _cleaned(self, values: Values, setting: Setting, order: str) -> Values:
        cleaned: Values = {}
        for name, value in values.items():
            if name.startswith((WARNING, START_NUMBER)):
                if name != START_NUMBER:
                    self.tally.warn(
                        f"{name[1:]}: its extractor failed", 1, [[order, str(value), setting.url]]
                    )
                continue
            spec = self._config.fields.get(name)
            result = value if spec is None else self._clean(spec, value, setting, order)
            if result is not None:
                cleaned[name] = result
        return cleaned

    def _clean(self, spec: Field, value: Value, setting: Setting, order: str) -> Value | None:
        if spec.is_website:
            setting = replace(setting, is_website=True)
        cleaner, results = TYPES[spec.kind], list[Scalar]()
        for entry in as_list(value):
            outcome = warning = None
            try:
                found = as_list(cleaner(entry, setting))
            except Unclean as error:
                outcome, warning = "failed", str(error)
                found = [" ".join(str(entry).split())] if error.keep else []
            if isinstance(entry, str) and "\ufffd" in entry:
                warning = _GARBLED
            if warning:
                self.tally.warn(
                    f"{spec.name}: {warning}", 1, [[order, str(entry)[:80], setting.url]]
                )
            if spec.kind not in ("text", "html", "markdown"):
                outcome = outcome or ("unchanged" if found == [entry] else "normalized")
                self.tally.counts[spec.name][outcome] += 1
            results += found
        if spec.kind in ("phone", "email", "url"):
            results = list(dict.fromkeys(results))
        if spec.multiple or not results:
            return results or None
        return results[0] if len(results) == 1 else as_text(results)


def defaults(config: Config) -> Values:
    fields = (field for level in config.levels for field in level.fields)
    return {field.name: field.default for field in fields if field.default is not None}
