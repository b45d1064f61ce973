"""An httpx transport on aiohttp, which needs a tenth of the stock transport's CPU.

It sends one request and returns the body as it came: no redirects, cookies or decompression.
A request's extensions carry the whole `url` exactly as it is to be sent, `timeout`, `proxy`,
`may_be_private`, and `turn`, which is awaited just before the request is written.
"""

from __future__ import annotations

import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

import aiohttp
import httpx
from aiohttp.http_exceptions import HttpProcessingError
from yarl import URL

from workers.fetch import addresses


class PrivateAddress(httpx.ConnectError):
    pass


class Transport(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self._sessions: dict[tuple[bool, bool, bool], aiohttp.ClientSession] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        options = request.extensions
        timeout, proxy, turn = options["timeout"], options.get("proxy"), options.get("turn")
        guarded = not options.get("may_be_private")
        if proxy and guarded and await addresses.resolves_to_private(request.url.host):
            raise PrivateAddress(addresses.REFUSED)
        secure = request.url.scheme == "https" or str(proxy).startswith("https")
        session = self._session(guarded and not proxy, turn is not None, secure)
        with _translated():
            response = await session.request(
                request.method,
                URL(options["url"], encoded=True),
                headers=[(name.decode(), value.decode()) for name, value in request.headers.raw],
                data=request.content or None,
                allow_redirects=False,
                proxy=proxy,
                timeout=aiohttp.ClientTimeout(
                    connect=timeout["connect"], sock_read=timeout["read"]
                ),
                trace_request_ctx=options,
            )
        return httpx.Response(
            response.status, headers=response.raw_headers, stream=_Body(response), request=request
        )

    def _session(self, guarded: bool, paced: bool, secure: bool) -> aiohttp.ClientSession:
        if (guarded, paced, secure) not in self._sessions:
            trace = aiohttp.TraceConfig()
            trace.on_request_headers_sent.append(_await_turn)
            self._sessions[guarded, paced, secure] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,
                    ttl_dns_cache=300,
                    ssl=_trust() if secure else True,
                    socket_factory=addresses.public_socket if guarded else None,
                ),
                auto_decompress=False,
                cookie_jar=aiohttp.DummyCookieJar(),
                max_field_size=65536,
                max_line_size=65536,
                trace_configs=[trace] if paced else None,
            )
        return self._sessions[guarded, paced, secure]

    async def aclose(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()


async def _await_turn(_: object, context: SimpleNamespace, __: object) -> None:
    # Despite its name, this signal comes once the connection stands and before a byte is written.
    if context.trace_request_ctx:
        await context.trace_request_ctx["turn"]()


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _translated():
            while chunk := await self._response.content.readany():
                yield chunk

    async def aclose(self) -> None:
        self._response.release()  # which closes a connection whose body was not read to its end


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except aiohttp.ConnectionTimeoutError:
        raise httpx.ConnectTimeout("no connection within timeouts.connect") from None
    except aiohttp.SocketTimeoutError:
        raise httpx.ReadTimeout("no reply within timeouts.read") from None
    except aiohttp.ClientHttpProxyError as error:
        raise httpx.ProxyError(f"the proxy answered HTTP {error.status}") from None
    except aiohttp.ClientConnectorCertificateError as error:
        why = getattr(error.certificate_error, "verify_message", error.certificate_error)
        raise httpx.ConnectError(f"the certificate of {error.host} is not trusted: {why}") from None
    except aiohttp.ClientConnectorDNSError as error:
        raise httpx.ConnectError(f"the name {error.host} is not known to DNS") from None
    except aiohttp.ClientConnectorError as error:
        if addresses.REFUSED in str(error.os_error):
            raise PrivateAddress(addresses.REFUSED) from None
        cause = error.os_error.strerror or error.os_error
        raise httpx.ConnectError(f"cannot connect to {error.host}:{error.port} ({cause})") from None
    except aiohttp.ClientPayloadError:
        raise httpx.ReadError("the reply was cut short") from None
    except (aiohttp.ClientResponseError, HttpProcessingError):
        raise httpx.RemoteProtocolError("the reply is not valid HTTP") from None
    except aiohttp.InvalidURL:
        raise httpx.UnsupportedProtocol("the URL, or the proxy's, is not valid") from None
    except (aiohttp.ClientError, ConnectionError):
        raise httpx.ReadError("the server dropped the connection") from None
