"""The options that several functions share."""

import json
import shlex
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from likecases.cases.sheets import listed
from likecases.errors import InputError, suggest
from likecases.study.loading import ModelLike, Overrides

T = TypeVar("T")


class StudyOptions(TypedDict, total=False):
    """Each takes the place of what the study says, as the flag of the same name does."""

    model: ModelLike | Sequence[ModelLike]
    helper: ModelLike | None
    grader: ModelLike | None
    base_url: str | None
    api_key_env: str | None
    cases: str | Path | Sequence[str | Path]
    sheet: str | Sequence[str] | None
    no_header: bool
    sample: int | None
    repeats: int | None
    seed: int | None
    no_probabilities: bool | None
    draws: str | None
    budget: float | None
    workers: int | str | Mapping[str, Any] | None
    accept_flagged: bool
    stop_early: bool | None
    vary: Mapping[str, Any]
    condition: Mapping[str, str | float | Sequence[str | float]]
    setting: Mapping[str, Any]


def several(given: T | Sequence[T]) -> list[T]:
    """Lets a caller give one item without a list around it."""
    return list(given) if isinstance(given, list | tuple) else [given]  # type: ignore[list-item]


def overrides(options: StudyOptions) -> Overrides:
    if unknown := options.keys() - StudyOptions.__annotations__.keys():
        advice = suggest(min(unknown), StudyOptions.__annotations__)
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}. {advice}")
    cases: list[Any] = several(options.get("cases", ()))
    if not all(isinstance(each, str | PathLike) for each in cases):
        raise InputError("cases takes the paths of tables. Save a data frame as CSV, and give that file.")
    conditions: Mapping[str, Any] = options.get("condition", {})
    return Overrides(
        models=several(options.get("model", ())),
        helper=options.get("helper"),
        grader=options.get("grader"),
        base_url=options.get("base_url"),
        api_key_env=options.get("api_key_env"),
        cases=cases,
        sheet=listed(options.get("sheet")),
        no_header=options.get("no_header", False),
        sample=options.get("sample"),
        accept_flagged=options.get("accept_flagged", False),
        vary=options.get("vary", {}),
        conditions={name: several(levels) for name, levels in conditions.items()},
        settings=options.get("setting", {}),
        keys={
            key: options.get(key)
            for key in ("repeats", "seed", "draws", "no_probabilities", "budget", "workers", "stop_early")
        },
    )


def command_line(command: str, argument: object, options: Mapping[str, Any]) -> str:
    """The command that does what a function did with these options. A study given as keys has no name."""
    words = ["likecases", command, str(argument or "STUDY")]
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in [] if given is None or given is False else several(given):
            if name in ("vary", "condition", "setting"):
                words += (word for key in value for word in (flag, f"{key}={_typed(name, value[key])}"))
            else:
                words += [flag] if value is True else [flag, _typed(name, value)]
    return shlex.join(words)


def _typed(option: str, value: Any) -> str:
    """A model goes by its name alone: its other keys could hold a secret."""
    if option in ("model", "helper", "grader") and not isinstance(value, str):
        return "{provider}:{model}".format_map(dict(value))
    if option != "setting" and isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value) if isinstance(value, str | PathLike) else json.dumps(value, default=str)
