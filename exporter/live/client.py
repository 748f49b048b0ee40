"""GET requests to the API server. Whatever goes wrong comes out as an ApiError."""

import math
import ssl
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from email.utils import parsedate_to_datetime

import aiohttp
import msgspec
from aiohttp.http_exceptions import HttpProcessingError
from isal import isal_zlib
from yarl import URL

from exporter import __version__
from exporter.api import schema_pb2 as pb
from exporter.api.failures import ApiError, Reason, WireError
from exporter.api.messages import text
from exporter.auth.credentials import Credentials, Identity
from exporter.auth.target import Target
from exporter.live.batching import BATCH_BYTES, Batcher
from exporter.live.framing import unwrap

Body = AsyncIterator[bytes]

PROTOBUF = "application/vnd.kubernetes.protobuf"
_LIST_LINGER = 0.01
_WATCH_LINGER = 0.1
_MAX_SMALL_BODY = 2**16
_MAX_RETRY_AFTER = 300
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 10
_REASONS = {401: Reason.UNAUTHORIZED, 403: Reason.FORBIDDEN, 410: Reason.EXPIRED, 429: Reason.THROTTLED}

aiohttp.set_zlib_backend(isal_zlib)


class _Version(msgspec.Struct, rename="camel"):
    git_version: str


class _JsonStatus(msgspec.Struct):
    message: str


def status_error(status: pb.Status) -> ApiError:
    too_new = any(cause.reason == "ResourceVersionTooLarge" for cause in status.details.causes)
    return ApiError(
        Reason.EXPIRED if too_new else _REASONS.get(status.code, Reason.SERVER),
        f"HTTP {status.code}: {text(status.message)[:300]}",
        retry_after=min(status.details.retryAfterSeconds, _MAX_RETRY_AFTER),
        status=status.code,
    )


class Client:
    """Requests that follow one another share a connection, and so reach the same server behind a balancer."""

    def __init__(
        self, target: Target, credentials: Credentials, batcher: Batcher, *, patience: float
    ) -> None:
        """`patience` is how many seconds any one step may stay silent, unless a request says otherwise."""
        self.server = target.server
        self.may_compress = target.may_compress
        self._batcher = batcher
        self._patience = patience
        self._credentials = credentials
        self._proxy = target.proxy or None
        self._network_errors: tuple[type[Exception], ...] = (
            aiohttp.ClientError,
            HttpProcessingError,
            OSError,
        )
        connector = None
        if target.proxy.startswith("socks5"):
            import aiohttp_socks as socks  # Slow to import, and seldom needed.

            connector, self._proxy = socks.ProxyConnector.from_url(target.proxy, rdns=True), None
            self._network_errors += (
                socks.ProxyError,
                socks.ProxyConnectionError,
                socks.ProxyTimeoutError,
                EOFError,
            )
        self._session = aiohttp.ClientSession(
            connector=connector,
            headers={"User-Agent": f"kube-headroom/{__version__}"},
            cookie_jar=aiohttp.DummyCookieJar(),
            read_bufsize=BATCH_BYTES // 2,
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def version(self, *, patience: float | None = None) -> str | None:
        """The server's version, or None where it is not ours to read."""
        try:
            body = await self.get_json("/version", {}, patience=patience)
            return msgspec.json.decode(body, type=_Version).git_version
        except (msgspec.DecodeError, UnicodeError):
            raise WireError("the answer to /version is not from an API server") from None
        except ApiError as error:
            if error.is_refusal:
                return None
            raise

    async def get_json(
        self,
        path: str,
        query: Mapping[str, str],
        *,
        most: int = _MAX_SMALL_BODY,
        patience: float | None = None,
    ) -> bytes:
        """The body, cut off after about `most` bytes."""
        async with self.get(
            path, query, accept="application/json", compress=self.may_compress, patience=patience
        ) as body:
            return await _read_up_to(body, most)

    @asynccontextmanager
    async def get(
        self,
        path: str,
        query: Mapping[str, str],
        *,
        accept: str = PROTOBUF,
        compress: bool = False,
        patience: float | None = None,
    ) -> AsyncIterator[Body]:
        patience = patience or self._patience
        headers = {"Accept": accept, "Accept-Encoding": "gzip" if compress else "identity"}
        try:
            async with await self._request(path, query, headers, patience) as response:
                if response.status != 200:
                    raise await _refusal(response)
                if response.content_type != accept:
                    raise WireError(f"expected {accept} but got {response.content_type[:60]}")
                linger = _WATCH_LINGER if "watch" in query else _LIST_LINGER
                async with aclosing(self._batcher.chunks(response, linger)) as body:
                    yield body
        except TimeoutError:
            raise ApiError(Reason.TIMEOUT, f"no answer from {self.server} in {patience:g} s") from None
        except (aiohttp.ClientSSLError, ssl.SSLError) as error:
            raise ApiError(Reason.TLS, f"TLS with {self.server} failed: {_cause(error)}") from None
        except self._network_errors as error:
            through = " through the proxy" if self._proxy else ""
            raise ApiError(
                Reason.CONNECTION, f"cannot reach {self.server}{through}: {_cause(error)}"
            ) from None

    async def _request(
        self, path: str, query: Mapping[str, str], headers: Mapping[str, str], patience: float
    ) -> aiohttp.ClientResponse:
        """Ask, and after a 401 ask once more if a plugin can give new credentials."""
        for last_try in (False, True):
            identity = await self._credentials.current()
            response = await self._follow(
                URL(self.server + path).with_query(query), identity, headers, patience
            )
            if response.status != 401 or identity.grant is None or last_try:
                break
            self._credentials.rejected(identity)
            response.close()
        return response

    async def _follow(
        self, url: URL, identity: Identity, headers: Mapping[str, str], patience: float
    ) -> aiohttp.ClientResponse:
        """aiohttp would follow redirects too, but take the client certificate along to another host."""
        for _ in range(_MOST_REDIRECTS):
            response = await self._session.get(
                url,
                headers=[*identity.headers, *headers.items()],
                timeout=aiohttp.ClientTimeout(connect=patience, sock_read=patience, ceil_threshold=math.inf),
                ssl=identity.tls,
                proxy=self._proxy,
                allow_redirects=False,
            )
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                return response
            response.close()
            there = _redirected(url, response.headers["Location"])
            if (there.scheme, there.host, there.port) != (url.scheme, url.host, url.port):
                identity = await self._credentials.anonymous()
            url = there
        raise ApiError(Reason.SERVER, f"{self.server} redirects more than {_MOST_REDIRECTS} times")


def _redirected(url: URL, location: str) -> URL:
    with suppress(ValueError):
        there = url.join(URL(location))
        if there.host and there.scheme in ("https", url.scheme):
            return there.with_user(None)
    raise ApiError(Reason.SERVER, "the server redirects to an address that is malformed or has no TLS")


def _cause(error: BaseException) -> str:
    """aiohttp's own wording can include the proxy's URL, password and all."""
    if isinstance(error, aiohttp.ClientResponseError):
        return f"HTTP {error.status} {error.message[:100]}"
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return str(error.certificate_error)
    if isinstance(error, aiohttp.ClientConnectorError):
        return str(error.os_error) or type(error.os_error).__name__
    if isinstance(error, aiohttp.ClientPayloadError):
        return "the answer was cut short"
    return str(error)[:200] or type(error).__name__


async def _read_up_to(body: Body, most: int) -> bytes:
    data = bytearray()
    async for chunk in body:
        data += chunk
        if len(data) > most:
            break
    return bytes(data)


async def _refusal(response: aiohttp.ClientResponse) -> ApiError:
    body = await _read_up_to(response.content.iter_any(), _MAX_SMALL_BODY)
    status = pb.Status(message=(response.reason or "").encode(errors="replace").decode())
    with suppress(WireError, msgspec.DecodeError, UnicodeError):  # A proxy's page says no more than that.
        if response.content_type == PROTOBUF:
            status = unwrap(pb.Status, body)
        else:
            status.message = msgspec.json.decode(body, type=_JsonStatus).message
    status.code = response.status
    header = response.headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        seconds = int(header) if header.isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
        status.details.retryAfterSeconds = round(min(max(seconds, 0), _MAX_RETRY_AFTER))
    return status_error(status)
