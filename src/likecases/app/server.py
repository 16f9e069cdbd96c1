"""Serving the app on loopback, until it is interrupted."""

import logging
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from waitress.server import create_server

from likecases.app.application import MOST_BYTES, application
from likecases.app.guards import LOOPBACK, Guard
from likecases.app.work import Work
from likecases.app.workspace import Workspace
from likecases.errors import InputError


def serve(folder: Path, *, port: int, browser: bool, say: Callable[[str], None]) -> None:
    """A `port` of 0 is any that is free. On an interrupt, the replies on their way are stored first."""
    workspace, work = Workspace.opened(folder), Work()
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from error
    guard, origin = Guard(application(workspace, work)), f"http://{LOOPBACK}:{listener.getsockname()[1]}"
    # Above these sizes waitress would keep a body, which is patients' text, in the shared temporary folder.
    in_memory: dict[str, Any] = {"inbuf_overflow": 2 * MOST_BYTES, "outbuf_overflow": 2**40}
    server = create_server(
        guard, sockets=[listener], threads=8, max_request_body_size=2 * MOST_BYTES, **in_memory
    )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # A process that is started in the background would otherwise ignore the first.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.default_int_handler)
    say(f"Open this address in a browser on this computer:\n\n  {origin}/{guard.secret}/\n")
    say(f"Audits are kept in {workspace.root}. Leave this window open while you work, and end with Ctrl-C.")
    if browser:
        threading.Thread(target=webbrowser.open, args=[f"{origin}/{guard.ticket()}/"], daemon=True).start()
    server.run()  # It returns on an interrupt.
    if work.running():
        say("Storing the replies that are on their way. Start the app again to go on.")
    work.stop_all()
