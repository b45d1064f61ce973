"""A scan's config, from the arguments of the command or of the Python call."""

from __future__ import annotations

from typing import Any

from pipeline import urls


def config_for(url: str, scan: dict[str, Any], **site: Any) -> dict[str, Any]:
    address = url if "://" in url else f"https://{url}"
    name = f"Scan of {urls.host(urls.absolute(address) or 'http://an invalid URL')}"
    return {"site": {"name": name, "base_url": address} | site, "scan": scan}
