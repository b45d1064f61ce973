"""CSV that a spreadsheet opens with its accents intact and runs none of."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pipeline.errors import TiercrawlError
from pipeline.export.dataset import Dataset
from pipeline.values import Value, as_text

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PHONE = r"\+\d+(?: x\d+)?"
_HARMLESS = re.compile(rf"[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?|{_PHONE}(?:; {_PHONE})*", re.ASCII)


def cell(value: Value | None) -> str:
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def write(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Mapping[str, Value | None]],
    *,
    separator: str = ",",
    quoting: str = "minimal",
    encoding: str = "utf-8-sig",
) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(
            file,
            delimiter=separator,
            quoting=csv.QUOTE_ALL if quoting == "all" else csv.QUOTE_MINIMAL,
        )
        try:
            writer.writerow(map(cell, columns))
            writer.writerows([cell(row[name]) for name in columns] for row in rows)
        except UnicodeEncodeError as error:
            raise TiercrawlError(
                f"{encoding} cannot hold {error.object[error.start]!r}, which a record has; "
                "set output.csv.encoding to utf-8-sig, and `export` again"
            ) from None


def write_data(dataset: Dataset, path: Path) -> None:
    write(path, dataset.table.columns, dataset.records(), **dataset.config.output.csv.model_dump())
