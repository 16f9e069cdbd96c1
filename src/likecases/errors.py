"""The errors that are meant for users."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_SHOWN = 10


class LikecasesError(Exception):
    """Something that a user can put right; the message says how."""


class InputError(LikecasesError):
    """A file or an option is wrong. The command exits with status 2."""


class RunError(LikecasesError):
    """The work could not finish, and running it again resumes. The command exits with status 1."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likely one, or else all of them."""
    names = {name.casefold(): name for name in known}
    if close := get_close_matches(wrong.casefold(), names, n=1):
        return f"Did you mean {names[close[0]]}?"
    return f"Choose from: {', '.join(names.values())}." if names else "There are none to choose from."


def together(problems: Sequence[str]) -> InputError:
    """One error for several problems, so that they can all be mended at once."""
    more = [f"... and {len(problems) - _SHOWN:,} more."] if len(problems) > _SHOWN else []
    return InputError("\n".join([*problems[:_SHOWN], *more]))
