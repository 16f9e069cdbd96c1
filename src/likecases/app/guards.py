"""Who may reach the app. It holds patients' text, and any page in the same browser can send it requests."""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

LOOPBACK = "127.0.0.1"

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
"""For a report's file, which may have come from a stranger: no script of its own runs."""

_NO_SECRET = (
    "This address lacks the app's secret, or has that of an earlier start. "
    "Open the whole address that likecases printed when it last started. Nothing has been lost."
)


class Guard:
    """Lets a request through only under this computer's name, from the app's own pages, and with the secret.

    The secret is the first part of every path. A cookie would be sent to every other port of this computer.
    """

    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self.secret = secrets.token_urlsafe(24)
        self._tickets: set[str] = set()

    def ticket(self) -> str:
        """A stand-in for the secret that works once, for a command line, which other users can read."""
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        return ticket

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        first, slash, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if refusal := _foreign(Request(environ)):
            response = Response(refusal, 403, HEADERS)
        elif secrets.compare_digest(first.encode(), self.secret.encode()):
            inner = {**environ, "SCRIPT_NAME": f"/{self.secret}", "PATH_INFO": slash + rest}
            return self._application(inner, start_response)
        elif first in self._tickets:
            self._tickets.discard(first)
            response = redirect(f"/{self.secret}/")
        else:
            response = Response(_NO_SECRET, 403, HEADERS)
        return response(environ, start_response)


def _foreign(request: Request) -> str | None:
    """Why a request is not one of this computer's browser, on a page of the app's."""
    host, port = request.headers.get("Host", ""), request.environ["SERVER_PORT"]
    if host not in (f"{LOOPBACK}:{port}", f"localhost:{port}"):
        return f"The app answers only at {LOOPBACK}:{port}. Open the address that likecases printed."
    is_other_origin = request.headers.get("Origin", f"http://{host}") != f"http://{host}"
    is_other_site = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    # The address may be opened from a link, as in a notebook's terminal.
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    if is_other_origin or (is_other_site and not is_link):
        return "The app takes requests from its own pages only."
    return None
