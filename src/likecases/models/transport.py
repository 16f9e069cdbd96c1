"""Faults of the connection, which the openai and anthropic SDKs report alike."""

from likecases.models.faults import Server, TryAgain

CONNECT_SECONDS = 10.0


def connection_fault(error: Exception, server: Server) -> TryAgain:
    """Tell a server that cannot be reached from a connection that broke."""
    import httpx2

    cause = error.__cause__ or error
    detail = server.quote(str(cause)).rstrip(".") or type(cause).__name__
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return TryAgain(f"could not connect ({detail})", "unreachable")
    return TryAgain(f"the connection broke ({detail})")
