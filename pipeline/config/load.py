"""From a file or a dict to a checked Config."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pipeline.config import checks, leading
from pipeline.config.base import Mistake, choose
from pipeline.config.models import Config
from pipeline.config.source import Source, read
from pipeline.errors import ConfigError

ConfigLike = str | os.PathLike[str] | Mapping[str, Any]

_EXPECTED = {
    "model_type": "a block of `key: value` lines",
    "dict_type": "a block of `key: value` lines",
    "list_type": "a list, each entry on a line that starts with `- `",
    "string_type": "text (a value that starts with [ or { needs quotes)",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_parsing": "a number, such as 1.5",
    "bool_parsing": "true or false",
}


def load(config: ConfigLike, overrides: Iterable[str] = ()) -> Config:
    """Raises ConfigError, naming each mistake with its line and the likely fix."""
    if isinstance(config, Mapping):
        source, folder = Source("config", copy.deepcopy(dict(config))), Path.cwd()
    else:
        source, folder = read(Path(config)), Path(config).resolve().parent
    if not isinstance(source.data, dict):
        raise ConfigError(f"{source.name}: a config is a YAML mapping with `site` and `levels`")
    if "start_urls" in source.data and isinstance(source.data.get("site"), dict):
        _move_starts_into_site(source)
    for setting in overrides:
        source.override(setting)
    _anchor_files(source.data, folder)
    try:
        written = Config.model_validate(source.data)
    except ValidationError as error:
        found = dict(_explain(details) for details in error.errors())
        raise ConfigError("\n".join(source.describe(*pair) for pair in found.items())) from None
    if mistakes := list(checks.mistakes(written)):
        raise ConfigError("\n".join(source.describe(m.path, str(m)) for m in mistakes))
    return leading.translate(written)


def _move_starts_into_site(source: Source) -> None:
    if source.data["site"].get("start_urls"):
        raise ConfigError(source.describe(("start_urls",), "site has start_urls too; keep one"))
    source.data["site"]["start_urls"] = source.data.pop("start_urls")
    source.lines |= {("site", *at): n for at, n in source.lines.items() if "start_urls" in at[:1]}


def _anchor_files(data: dict[str, Any], folder: Path) -> None:
    """A file that the config names lies relative to the config."""

    def visit(value: Any) -> None:
        if isinstance(value, list):
            for entry in value:
                visit(entry)
        elif isinstance(value, dict):
            if isinstance(value.get("file"), str):
                value["file"] = str(folder / Path(value["file"]).expanduser())
            if isinstance(value.get("each"), dict):
                visit(list(value["each"].values()))

    if isinstance(data.get("site"), dict):
        visit(data["site"].get("start_urls"))


def _explain(details: ErrorDetails) -> tuple[tuple[str | int, ...], str]:
    path, kind, context = details["loc"], details["type"], details.get("ctx", {})
    if isinstance(cause := context.get("error"), ValueError):
        return (*path, *(cause.path if isinstance(cause, Mistake) else ())), str(cause)
    if kind == "missing":
        return path[:-1], f"{path[-1]!r} is missing (a value that starts with # needs quotes)"
    given = details["input"]
    if kind == "literal_error":
        options = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return path, f"unknown value {given!r}; {choose(str(given), options)}"
    shown = "" if isinstance(given, dict | list) else f", not {given!r}"
    if kind in _EXPECTED:
        return path, f"expected {_EXPECTED[kind]}{shown}"
    return path, details["msg"].replace("Input should", "must") + shown
