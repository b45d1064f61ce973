"""Which URLs a crawl may follow, and which hosts may have a private address."""

from __future__ import annotations

from collections.abc import Iterable

from pipeline import urls
from pipeline.config.models import Site
from pipeline.domains import registrable


class Scope:
    def __init__(self, site: Site, roots: Iterable[str]) -> None:
        """`roots` are the origins of the start URLs."""
        self._allowed = site.allowed_domains
        self._named = {urls.host(root) for root in roots}
        self._hostnames = {urls.hostname(f"http://{host}") for host in self._named}
        self._named.update(self._allowed)
        if site.login:
            self._named.add(urls.host(site.login.url))
        self._domains: set[str] | None = None

    def names(self, url: str) -> bool:
        """Whether the config names this host and port, so that it may be a private address."""
        return urls.host(url) in self._named

    def allows(self, url: str) -> bool:
        if self.names(url):
            return True
        hostname = urls.hostname(url)
        if any(hostname == domain or hostname.endswith(f".{domain}") for domain in self._allowed):
            return True
        if self._domains is None:  # most crawls never get here, and so never load the suffix list
            self._domains = set(map(registrable, self._hostnames))
        return registrable(hostname) in self._domains
