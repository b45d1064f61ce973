"""Failures of a request that httpx has no class for."""

import httpx


class PrivateAddress(httpx.ConnectError):
    """The request would have reached an address that the config does not name."""
