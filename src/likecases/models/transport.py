"""Faults of the connection, which the openai and anthropic SDKs report alike."""

from likecases.models.faults import Server, TryAgain

CONNECT_SECONDS = 10.0


def connection_fault(error: Exception, server: Server) -> TryAgain:
    """Tell a server that cannot be reached from a connection that broke."""
    import aiohttp
    import httpx2

    cause = error.__cause__ or error
    # The openai SDK reports any fault of an aiohttp connection, even a dropped one, as a failure to connect.
    if isinstance(cause.__cause__, aiohttp.ClientError):
        cause = cause.__cause__
    unreachable = (
        *(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError),
        *(aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError),
    )
    detail = server.quote(str(cause)).rstrip(".") or type(cause).__name__
    if isinstance(cause, unreachable):
        return TryAgain(f"could not connect ({detail})", "unreachable")
    return TryAgain(f"the connection broke ({detail})")
