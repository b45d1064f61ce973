"""The reference crawl in Scrapling: run_scrapling.py START_URL OUT.csv"""

import logging
import sys
from typing import ClassVar

from fields import record, text
from scrapling.spiders import Spider

START, OUT = sys.argv[1:]


class Directory(Spider):
    name = "directory"
    start_urls: ClassVar = [START]
    concurrent_requests = 32
    logging_level = logging.ERROR

    async def parse(self, page):
        for href in page.css("a.region-link::attr(href)").getall():
            yield page.follow(href, callback=self.region)

    async def region(self, page):
        labels = {"region": text(page, "h2.title")}
        for href in page.css("a.category-link::attr(href)").getall():
            yield page.follow(href, callback=self.listing, meta=labels)

    async def listing(self, page):
        labels = {"region": page.meta["region"], "category": text(page, "h3.category")}
        for href in page.css("a.listing-link::attr(href)").getall():
            yield page.follow(href, callback=self.detail, meta=labels)
        for href in page.css("a.next-page::attr(href)").getall():
            yield page.follow(href, callback=self.listing, meta=labels)

    async def detail(self, page):
        yield {key: page.meta[key] for key in ("region", "category")} | record(page)


Directory().start(use_uvloop=True).items.to_csv(OUT)
