"""Writing to the terminal. Users' text can move no cursor and change no colour."""

import re
import shutil
import sys
import textwrap

import typer

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(text: str = "", *, error: bool = False, bold: bool = False, colour: str | None = None) -> None:
    encoding = (sys.stderr if error else sys.stdout).encoding or "utf-8"
    printable = _CONTROL.sub("?", text).encode(encoding, errors="replace").decode(encoding)
    typer.secho(printable, err=error, bold=bold or None, fg=colour)


def wrapped(text: str, indent: int) -> str:
    """Indented, and folded to the terminal's width if there is a terminal."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    margin = " " * indent
    folder = textwrap.TextWrapper(width, initial_indent=margin, subsequent_indent=margin)
    return "\n".join(folder.fill(line) for line in text.splitlines())
