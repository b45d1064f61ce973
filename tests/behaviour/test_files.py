"""What the files hold, and that scraped text stays text in each."""

import json
from datetime import date, datetime
from html import escape

import openpyxl
import pyarrow.parquet
import pytest
from playwright.sync_api import sync_playwright

from pipeline.export import xlsxfile
from tests.support.crawling import DETAILS, LIST
from tests.support.site import links
from workers.browser import binary

NAMES = ["=1+1", "@SUM(A1)", "<script>window.ran = 1</script>", 'Café; "Ü"', "<r>x</r>"]
FIELDS = [
    {"name": "name", "selector": "h1"},
    {"name": "phone", "selector": "b"},
    {"name": "zip", "selector": "i"},
    {"name": "price", "selector": "s", "type": "price"},
    {"name": "since", "selector": "u", "type": "date"},
    {"name": "tags", "selector": "li", "multiple": True},
    {"name": "email", "selector": "q"},
]


@pytest.fixture
def got(embedded, site, monkeypatch):
    monkeypatch.setattr(xlsxfile, "ROWS_PER_SHEET", 3)
    site["/"] = links(*(f"/{n}" for n in range(5)), "/gone?<img src=x onerror=window.ran=1>")
    for n, name in enumerate(NAMES):
        price, email = "Free" if n == 4 else "-$1.50", "<q>a@b.example</q>" * (n == 1)
        site[f"/{n}"] = (
            f"<h1>{escape(name)}</h1><b>202 555 0143</b><i>02134</i><s>{price}</s><u>3/4/2026</u>{email}<li>a<li>b"
        )
    return embedded(
        LIST,
        DETAILS | {"fields": FIELDS},
        output={"formats": ["csv", "json", "jsonl", "xlsx", "parquet"]},
    )


def test_csv_and_json(got):
    assert (
        (got.folder / "data.csv")
        .read_bytes()
        .startswith(
            b"\xef\xbb\xbfname,phone,zip,price,since,tags,email,source_url,scraped_at,record_id\r\n"
        )
    )
    assert got.names == ["'=1+1", "'@SUM(A1)", *NAMES[2:]]
    assert (
        b',"+12025550143","02134",-1.5,"2026-03-04",a; b,' in (got.folder / "data.csv").read_bytes()
    )
    assert list(got.csv("data")[1].values())[1:7] == [
        "+12025550143",
        "02134",
        "-1.5",
        "2026-03-04",
        "a; b",
        "a@b.example",
    ]
    lines = [json.loads(line) for line in (got.folder / "data.jsonl").read_text().splitlines()]
    assert lines == json.loads((got.folder / "data.json").read_text())["records"]
    assert list(lines[0].values())[:7] == [
        "=1+1",
        "+12025550143",
        "02134",
        -1.5,
        "2026-03-04",
        ["a", "b"],
        None,
    ]
    assert got.report["normalization_stats"]["price"] == {
        "normalized": 4,
        "unchanged": 0,
        "failed": 1,
    }


def test_xlsx(got):
    sheets = openpyxl.load_workbook(got.folder / "data.xlsx").worksheets
    rows = [row for sheet in sheets for row in sheet.iter_rows(min_row=2)]
    assert [(sheet.max_row, sheet.freeze_panes, sheet["A1"].value) for sheet in sheets] == [
        (4, "A2", "name"),
        (3, "A2", "name"),
    ]
    assert [(row[0].value, row[0].data_type) for row in rows] == [(name, "s") for name in NAMES]
    assert [cell.value for cell in rows[0][1:5]] == [
        "+12025550143",
        "02134",
        -1.5,
        datetime(2026, 3, 4),
    ]


def test_parquet(got):
    rows = pyarrow.parquet.read_table(got.folder / "data.parquet").to_pylist()
    assert [rows[0][name] for name in ("zip", "price", "since", "tags")] == [
        "02134",
        -1.5,
        date(2026, 3, 4),
        ["a", "b"],
    ]
    assert (rows[4]["price"], rows[4]["price_as_found"]) == (None, "Free")
    assert isinstance(rows[0]["scraped_at"], datetime)


@pytest.mark.usefixtures("chromium")
def test_the_report_in_a_browser(got):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=binary.candidates(None)[0], args=["--disable-background-networking"]
        )
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((got.folder / "report.html").as_uri())
        assert page.inner_text("h1") == "Incomplete: 5 records"
        assert page.locator("#sample td:first-child").all_inner_texts() == NAMES
        assert page.locator("#sample td:nth-child(3)").all_inner_texts() == ["02134"] * 5
        assert "Not found: 1 details page" in page.inner_text("body")
        page.fill("#search", "cafe")
        assert page.locator("#sample tbody tr:visible").count() == 1
        assert (page.evaluate("window.ran"), len(requests)) == (None, 1)
