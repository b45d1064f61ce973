"""Where a record's region and category come from."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from pipeline.config.models import Config
from pipeline.values import Values, as_list

COLUMNS = ("region", "category")
Place = tuple[str, str]
Labels = Mapping[tuple[str, int], str]  # ("label" or "link", level) -> text


def named(place: Place) -> Values:
    return {column: text for column, text in zip(COLUMNS, place, strict=True) if text}


class _Rule(Struct, frozen=True):
    fields: tuple[str, ...] = ()
    levels: tuple[int, ...] = ()  # whose label, or else the link to it, is tried in this order
    may_repeat: bool = False  # whether it may equal the other column: New York, New York


class Places:
    def __init__(self, config: Config) -> None:
        names = {*config.fields, *config.var_names}
        by_field = {
            column: _Rule(fields=found)
            for column in COLUMNS
            if (found := tuple(name for name in (column, f"{column}_name") if name in names))
        }
        labelled = [i for i, level in enumerate(config.levels) if level.context_selector]
        if config.has_sole_start and labelled[:1] == [0] and len(labelled) > 2:
            labelled = labelled[1:]
        linked = [
            index
            for index, level in enumerate(config.levels)
            if (index or level.recurse) and (index < config.last or level.item_selector)
        ]
        # By the level that the links lead to. In a tree of listings, that is their own.
        told: dict[int, str] = {
            index + (index + 1 in linked or not level.recurse): level.link_text.column
            for index, level in enumerate(config.levels)
            if level.link_text and level.link_text.column
        }
        by_link = {
            column: _Rule(levels=(at,), may_repeat=True)
            for at, column in told.items()
            if column in COLUMNS
        }
        labelled, linked = ([at for at in own if at not in told] for own in (labelled, linked))
        settled = by_link | by_field
        self._rules = _by_level(config, settled, labelled, linked[:2]) | settled
        self.columns = [column for column in COLUMNS if column in self._rules]
        self.fields = {name: column for column, rule in by_field.items() for name in rule.fields}
        self.levels = {level for rule in self._rules.values() for level in rule.levels}
        self._of_labels = lru_cache(maxsize=4096)(lambda *labels: self._of({}, dict(labels)))

    def of(self, values: Values, labels: Labels) -> list[Place]:
        return self._of(values, labels) if self.fields else self._of_labels(*labels.items())

    def _of(self, values: Values, labels: Labels) -> list[Place]:
        found: dict[str, list[str]] = {}
        for column, rule in self._rules.items():
            if rule.fields:
                value = next((values[name] for name in rule.fields if name in values), None)
                found[column] = list(map(str, as_list(value)))
        for column in self.columns:
            if not (rule := self._rules[column]).fields:
                taken = [text for texts in found.values() for text in texts]
                texts = [labels.get(("label", n)) or labels.get(("link", n)) for n in rule.levels]
                fresh = [text or "" for text in texts if text not in taken]
                found[column] = (fresh or [t or "" for t in texts if rule.may_repeat])[:1]
        regions, categories = (found.get(column) or [""] for column in COLUMNS)
        return [(region, category) for region in regions for category in categories]


def _by_level(
    config: Config, settled: dict[str, _Rule], labelled: list[int], linked: list[int]
) -> dict[str, _Rule]:
    if len(settled) == 2:
        return {}
    if "region" in settled:
        levels = (*labelled, *linked[-1:])
        may_repeat = len(linked) > 1 or settled["region"].may_repeat
        return {"category": _Rule(levels=levels, may_repeat=may_repeat)} if levels else {}
    if "category" in settled:
        levels = (*labelled, *linked[:1])
        return {"region": _Rule(levels=levels)} if levels else {}
    chosen = labelled if len(labelled) > 1 else sorted([*dict.fromkeys(labelled + linked)][:2])
    if len(chosen) > 1:
        below = _Rule(levels=tuple(chosen[1:]), may_repeat=True)
        return {"region": _Rule(levels=(chosen[0],)), "category": below}
    if not chosen:
        return {}
    # With one grouping there is no order to go by, so the levels' names are the better guide.
    around = " ".join(level.name.lower() for level in config.levels[: chosen[0] + 1])
    return {"category" if "categor" in around else "region": _Rule(levels=(chosen[0],))}
