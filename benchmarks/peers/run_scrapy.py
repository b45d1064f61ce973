"""The reference crawl in Scrapy: run_scrapy.py plain|redis|browser START_URL OUT.csv

Needs scrapy, scrapy-redis, scrapy-playwright, uvloop and phonenumbers. `redis` reads REDIS_URL
(start one process per core); `browser` reads BROWSER, the path of a Chromium.
"""

import os
import sys

import scrapy
from fields import record, text
from scrapy.crawler import AsyncCrawlerProcess
from scrapy_playwright.page import PageMethod

MODE, START, OUT = sys.argv[1:]
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


def detail_meta():
    if MODE != "browser":
        return {}
    return {
        "playwright": True,
        "playwright_page_goto_kwargs": {"wait_until": "domcontentloaded"},
        "playwright_page_methods": [PageMethod("wait_for_selector", "h1.business-name")],
    }


class Directory(scrapy.Spider):
    name = "directory"
    start_urls = (START,)

    def parse(self, page):
        yield from page.follow_all(css="a.region-link", callback=self.region)

    def region(self, page):
        labels = {"region": text(page, "h2.title")}
        yield from page.follow_all(css="a.category-link", callback=self.listing, cb_kwargs=labels)

    def listing(self, page, region):
        labels = {"region": region, "category": text(page, "h3.category")}
        for href in page.css("a.listing-link::attr(href)").getall():
            yield page.follow(href, self.detail, meta=detail_meta(), cb_kwargs=labels)
        yield from page.follow_all(
            css="a.next-page", callback=self.listing, cb_kwargs={"region": region}
        )

    def detail(self, page, **labels):
        yield labels | record(page)


settings = {
    "LOG_LEVEL": "ERROR",
    "CONCURRENT_REQUESTS": 32,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
    "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    "FEEDS": {OUT: {"format": "csv"}},
}
if MODE == "redis":
    settings |= {
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "SCHEDULER_PERSIST": True,
        "REDIS_URL": os.environ["REDIS_URL"],
    }
if MODE == "browser":
    settings |= {
        "CONCURRENT_REQUESTS": 8,
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_ABORT_REQUEST": lambda r: r.resource_type in ("image", "font", "media"),
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": os.environ["BROWSER"], "args": QUIET},
    }
process = AsyncCrawlerProcess(settings)
process.crawl(Directory)
process.start()
