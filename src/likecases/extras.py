"""Optional dependencies."""

from importlib.util import find_spec

from likecases.errors import InputError


def require(extra: str, *modules: str, needed_by: str = "This") -> None:
    """Stop with the command that installs `extra`, unless all of its `modules` can be imported."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise InputError(
            f"{needed_by} needs {' and '.join(missing)}, from the '{extra}' extra. "
            f'In your copy of likecases, run: pip install ".[{extra}]"'
        )
