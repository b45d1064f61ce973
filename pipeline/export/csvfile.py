"""CSV that a spreadsheet opens with its accents intact and runs none of."""

from __future__ import annotations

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
    # The csv module cannot be told to quote 02134, which a spreadsheet can then keep as text.
    needs_quotes = re.compile("" if quoting == "all" else rf'[{re.escape(separator)}"\r\n]|^[0+]\d')

    def line(values: Iterable[Value | None]) -> str:
        cells = (
            '"{}"'.format(text.replace('"', '""')) if needs_quotes.search(text) else text
            for text in map(cell, values)
        )
        return separator.join(cells) + "\r\n"

    with path.open("w", encoding=encoding, newline="") as file:
        try:
            file.write(line(columns))
            file.writelines(line(map(row.__getitem__, columns)) for row in rows)
        except UnicodeEncodeError as error:
            raise TiercrawlError(
                f"{encoding} cannot hold {error.object[error.start]!r}, which a record has; "
                "set output.csv.encoding to utf-8-sig, and `export` again"
            ) from None


def write_data(dataset: Dataset, path: Path) -> None:
    write(path, dataset.table.columns, dataset.records(), **dataset.config.output.csv.model_dump())
