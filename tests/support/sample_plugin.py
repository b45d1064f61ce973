"""One of each kind of part that a plugin can add."""

import ctypes
import time

from orchestrator import plugins
from orchestrator.plugins import Page, Unclean


@plugins.extractor
class Words:
    columns = ("first", "count")

    def __init__(self, skip: int = 0):
        self.skip = skip

    def __call__(self, page: Page):
        words = page.text.split()[self.skip :]
        return ["too", "many", "columns"] if "misfit" in words else (words[0], len(words))


@plugins.extractor
def fatal(page: Page) -> str:
    if "poison" in page.text:
        ctypes.string_at(0)
    time.sleep(0.001)
    return page.text


@plugins.field_type
def reversed_text(value, setting):
    if value == "keep":
        raise Unclean("cannot be reversed")
    return value[::-1]


@plugins.repair
def uncomment(html):
    return html.replace("<!--", "").replace("-->", "")


@plugins.interaction
async def reveal(page):
    await page.evaluate("document.querySelector('h1').append(' revealed')")


@plugins.action
def measure(record, place, column):
    return record | {
        "size": place.path("${name}.bin", record, owner=(record[column], "file")).stat().st_size
    }


plugins.link_retriever("from_data")(lambda page: page.attributes("[data-to]", "data-to"))
plugins.link_filter("no_ads")(lambda url, text: "/ad" not in url)
plugins.title_retriever("all_headings")(lambda page: page.texts("h1, h2"))
plugins.title_filter("long")(lambda title: len(title) > 3)
plugins.list_retriever("paragraphs")(lambda page: [page.texts("p"), []])
plugins.list_filter("filled")(bool)
