"""Making a connection, and its faults, which aiohttp and the SDKs report alike."""

import os
import re
import ssl
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from likecases.errors import InputError
from likecases.models.faults import Server, TryAgain
from likecases.models.proxies import proxy_for

Client = TypeVar("Client")

CONNECT_SECONDS = 10.0
_SECRETS_OF_A_URL = re.compile(r"(?<=://)[^/\s]+@|\?[^\s'\"]+")  # A proxy's user:password@, and ?code=key


def trusted_authorities() -> ssl.SSLContext:
    """The certificate authorities to trust: those of SSL_CERT_FILE, or else the operating system's."""
    import httpx2

    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        if not (file := os.environ.get("SSL_CERT_FILE")):
            raise
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(
            f"SSL_CERT_FILE names {file}, which cannot be used: {cause}. Correct or unset it."
        ) from error


def http_client(kind: Callable[..., Client], url: str) -> Client:
    """An SDK's client. It follows no redirect, which would take patient text to a host that nobody named."""
    import httpx2

    proxy = proxy_for(url)
    return kind(
        follow_redirects=False,
        verify=trusted_authorities(),
        limits=httpx2.Limits(max_connections=None),
        trust_env=False,
        proxy=proxy,
        # Anthropic's older SDKs take a proxy from the environment even so.
        mounts={} if proxy else {f"all://{urlsplit(url).netloc}": None},
    )


def connection_fault(error: Exception, server: Server) -> TryAgain:
    """Tell a server that cannot be reached from a connection that broke."""
    import aiohttp
    import httpx2

    is_wrapped = not isinstance(error, aiohttp.ClientError | httpx2.HTTPError)
    cause = (is_wrapped and error.__cause__) or error
    # The openai SDK reports any fault of an aiohttp connection, even a dropped one, as a failure to connect.
    if isinstance(cause.__cause__, aiohttp.ClientError):
        cause = cause.__cause__
    unreachable = (
        *(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError),
        *(aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError),
    )
    detail = server.quote(_SECRETS_OF_A_URL.sub("", str(cause))).rstrip(".") or type(cause).__name__
    if "CERTIFICATE_VERIFY_FAILED" in detail:
        trusted = os.environ.get("SSL_CERT_FILE") or "unset"
        detail += f"; SSL_CERT_FILE, now {trusted}, must hold the authority that signed its certificate"
    if isinstance(cause, unreachable):
        return TryAgain(f"could not connect ({detail})", "unreachable")
    return TryAgain(f"the connection broke ({detail})")
