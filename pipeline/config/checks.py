"""Checks that need more than one value: selectors by their level's format, names by their use."""

import json
from collections.abc import Callable, Iterator

from pipeline import extras, templates
from pipeline.config import leading
from pipeline.config.base import Mistake, Path, choose
from pipeline.config.levels import LinkText, Pagination, Reading, Recurse
from pipeline.config.models import Config, Level
from pipeline.export import FORMATS
from pipeline.extract import css

Check = Callable[[str], object]


def mistakes(config: Config) -> Iterator[Mistake]:
    known = {*config.fields, *config.var_names, "region", "category"}
    yield from _structure(config)
    for index, level in enumerate(config.levels):
        for path, text, check in _expressions(level):
            try:
                check(text)
            except ValueError as error:
                yield Mistake(str(error), "levels", index, *path)
        for mistake in _level(level, known):
            yield Mistake(str(mistake), "levels", index, *mistake.path)
    yield from _templates(config)
    for path, names in (
        (("dedup", "keys"), config.dedup.keys),
        (("quality", "min_fill"), config.quality.min_fill),
    ):
        for name in names:
            if name not in known:
                yield Mistake(no_field(name, known), *path)
    for name in config.output.formats:
        if name not in FORMATS:
            yield Mistake(f"unknown format {name!r}; {choose(name, FORMATS)}", "output", "formats")
    if "parquet" in config.output.formats and (advice := extras.lack("pyarrow")):
        yield Mistake(advice, "output", "formats")
    if login := config.site.login:
        for key in ("form_selector", "success_selector", "expired_selector"):
            try:
                css.parse(getattr(login, key) or "*")
            except ValueError as error:
                yield Mistake(str(error), "site", "login", key)


def no_field(name: str, known: set[str]) -> str:
    return f"there is no field {name!r}; {choose(name, sorted(known))}"


def _structure(config: Config) -> Iterator[Mistake]:
    reversed_links = leading.applies(config)
    for index, level in enumerate(config.levels):
        if level.depth not in (None, index):
            message = f"this level is at position {index}; write depth: {index}, or leave it out"
            yield Mistake(message, "levels", index, "depth")
        if level.name in (earlier.name for earlier in config.levels[:index]):
            yield Mistake(f"two levels are named {level.name!r}", "levels", index, "name")
        if not level.leads_on and reversed_links:
            message = (
                "the last level has a link_selector, so each level needs one that leads to it; "
                "add one here, or remove the last level's"
            )
            yield Mistake(message, "levels", index)
        elif not level.leads_on and index < config.last:
            message = (
                "needs a link_selector to the next level (one that starts with # needs quotes)"
            )
            yield Mistake(message, "levels", index)
        if level.record_selector and index < config.last:
            message = "record_selector is for the last level, which yields the records"
            yield Mistake(message, "levels", index, "record_selector")
    names = [level.name for level in config.levels]
    for index, start in enumerate(config.site.start_urls):
        if start.level and start.level not in names:
            message = f"there is no level {start.level!r}; {choose(start.level, names)}"
            yield Mistake(message, "site", "start_urls", index, "level")
    last = config.levels[-1]
    if last.link_template and not reversed_links:
        message = "the last level has no next level to link to"
        yield Mistake(message, "levels", config.last, "link_template")
    if not any(field.reads_page for field in last.fields):
        message = "the last level yields the records, so it needs a field that reads the page"
        yield Mistake(message, "levels", config.last)


def _level(level: Level, known: set[str]) -> Iterator[Mistake]:
    for index, field in enumerate(level.fields):
        if field.name in (earlier.name for earlier in level.fields[:index]):
            yield Mistake(f"two fields are named {field.name!r}", "fields", index, "name")
        if level.format == "json" and (field.xpath or field.label or field.structured):
            yield Mistake("a JSON level is read with selector or jmespath", "fields", index)
        if level.format == "html" and field.jmespath and not (field.selector or field.xpath):
            message = "jmespath needs a selector that finds the JSON, or format: json on the level"
            yield Mistake(message, "fields", index, "jmespath")
        for name in templates.names(field.template or ""):
            if name not in known and name != "source_url":
                yield Mistake(no_field(name, known), "fields", index, "template")
    for name in level.filter:
        if name not in known:
            yield Mistake(no_field(name, known), "filter", name)
    if level.link_text and (level.format == "json" or not (level.link_selector or level.recurse)):
        yield Mistake("link_text reads HTML links, and this level follows none", "link_text")
    if level.format == "json" and (level.pool == "browser" or level.renderer == "auto"):
        yield Mistake("a JSON level needs no browser; remove the renderer", "format")


def _templates(config: Config) -> Iterator[Mistake]:
    """A request is built while crawling, from the linking level's fields and the start's vars."""
    for index, level in enumerate(config.levels):
        above = config.levels[index - 1].fields if index else []
        uses = {
            "link_template": (level.link_template or "", [f.name for f in level.fields] + ["link"]),
            "request": (_strings(level.request), [f.name for f in above] + ["link"]),
            "pagination": (_strings(level.pagination), ["page", "cursor"]),
        }
        for key, (text, names) in uses.items():
            for name in templates.names(text):
                if name not in (available := [*names, *config.var_names]):
                    message = f"${{{name}}} has no value here; {choose(name, available)}"
                    yield Mistake(message, "levels", index, key)


def _strings(block: object) -> str:
    return json.dumps(block, default=vars, ensure_ascii=False)


def _expressions(level: Level) -> Iterator[tuple[Path, str, Check]]:
    native: Check = _jmespath if level.format == "json" else css.parse
    found: list[tuple[Path, str | None, Check]] = [
        (("link_selector",), level.link_selector, native),
        (("link_text",), _selector(level.link_text), css.parse),
        (("item_selector",), level.item_selector, native),
        (("record_selector",), level.record_selector, native),
        (("wait_selector",), level.wait_selector, css.parse),
        (("context_selector",), _selector(level.context_selector), native),
        (("expected_count",), _selector(level.expected_count), native),
        (("pagination", "selector"), _selector(level.paging), native),
        (("recurse", "selector"), _selector(level.recurse), native),
    ]
    for selector in level.ignore.elements if level.ignore else []:
        found.append((("ignore", "elements"), selector, css.parse))
    for index, step in enumerate(level.interactions):
        for key in ("click", "fill", "select", "selector"):
            found.append((("interactions", index, key), getattr(step, key), css.parse))
    for index, field in enumerate(level.fields):
        found += [
            (("fields", index, "selector"), field.selector, native),
            (("fields", index, "xpath"), field.xpath, _xpath),
            (("fields", index, "structured"), field.structured, _jmespath),
            (("fields", index, "jmespath"), field.jmespath, _jmespath),
        ]
    return ((path, text, check) for path, text, check in found if text is not None)


def _selector(block: Reading | LinkText | Pagination | Recurse | None) -> str | None:
    return None if block is None else block.selector


def _jmespath(expression: str) -> None:
    from pipeline.extract.jsondoc import parse

    parse(expression)


def _xpath(expression: str) -> None:
    from pipeline.extract.xpath import check

    check(expression)
