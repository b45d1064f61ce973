import re

from orchestrator.plugins import Page, extractor


@extractor("copyright", columns=["year", "holder"])
def find_copyright(page: Page) -> tuple[str, ...] | None:
    found = re.search(r"(?:©|Copyright)\D{0,5}(\d{4})\s+([^.]+)", page.text)
    return found.groups() if found else None
