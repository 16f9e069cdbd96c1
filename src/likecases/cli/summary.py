"""An audit on one screen: the words of its report's first page."""

import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import typer

from likecases.cli.terminal import say, wrapped
from likecases.errors import RunError
from likecases.jobs.audit.page.first import standing
from likecases.jobs.audit.page.first.digest import ROOMS, Digest, Room, digest
from likecases.jobs.audit.page.material import Material
from likecases.jobs.audit.result import Audit
from likecases.rendering.blocks import Badge, Tone
from likecases.rendering.numbers import counted, in_sentences, listed
from likecases.results.cautions import Caution, is_unfinished

_COLUMNS, _LINES = 80, 23
"""The prompt takes the screen's last line."""
_COLOURS: dict[Tone, str | None] = {"alert": "red", "caution": "yellow", "good": "green", "neutral": None}


class Line(NamedTuple):
    text: str
    gist: str = ""
    """What is left of it where the screen is too small, if that is less."""
    tone: Tone = "neutral"
    bold: bool = False
    spare: str = ""
    """What it is about, if a screen that is too small even for the gists may only name it."""


def show(audit: Audit) -> None:
    material = Material.of(audit)
    sides = [Line(standing.by_side(material))] if len(material.sides) > 1 else []
    last = [Line(f"Report: {audit.folder / 'report.html'}")] if audit.folder else []
    on_one_screen(lambda room: [*lines(digest(material, room), sides), *last])


def on_one_screen(told: Callable[[Room], Sequence[Line]]) -> None:
    """Print the fullest telling that fits, or else the shortest. No warning or cause of no pass is cut."""
    tellings = []
    for room in (*ROOMS, Room(1, gaps_in_brief=1)):
        full = told(room)
        tellings += [full, [each._replace(text=each.gist or each.text) for each in full]]
    tellings += _without_spare_lines(tellings[-1])
    for each in min(tellings, key=lambda telling: max(_height(telling), _LINES)):
        say(wrapped(each.text, 0), bold=each.bold, colour=_COLOURS[each.tone])


def _without_spare_lines(telling: Sequence[Line]) -> Iterator[list[Line]]:
    """Ever shorter tellings, from the last spare line up. Each names what it leaves to the page."""
    spare = [each for each in telling if each.spare]
    for kept in reversed(range(len(spare))):
        *shown, last = (each for each in telling if each not in spare[kept:])
        yield [*shown, Line(f"Also on its first page: {listed([e.spare for e in spare[kept:]])}."), last]


def lines(said: Digest, more: Sequence[Line] = ()) -> Iterator[Line]:
    """`more` follows what was found."""
    yield Line(" ".join([said.verdict.text, *said.verdict.details]), bold=True)
    for gap in said.gaps:
        yield Line(f"{gap.badge}: {' '.join([gap.text, *gap.details])}", tone=gap.tone)
    for name, text in said.rest:
        word, tone = (name.text, name.tone) if isinstance(name, Badge) else (name, "neutral")
        is_lesser = word in ("Inconclusive", "Equivalent") and said.gaps
        yield Line(
            f"{word}: {text}", f"{word}: other findings, which the report names." if is_lesser else "", tone
        )
    yield from more
    yield Line(f"Accuracy: {said.accuracy}", f"Accuracy: {in_sentences(said.accuracy)[0]}")
    for word, text in said.steps:
        yield Line(f"{word}: {text}", spare="earlier audits" if word == "Before" else word.lower())
    # The advice on closing a gap explains itself after a colon.
    steps = (f"{each.partition(': ')[0]}." if "close the gap" in each else each for each in said.advice)
    yield Line(" ".join(["What to do:", *said.advice]), " ".join(["What to do:", *steps]))
    yield from (Line(f"Warning: {each}") for each in said.warnings)
    if said.omissions or said.notes:
        unsaid = [f"The report's first page has {counted(len(said.notes), 'note')} on its limits."] * bool(
            said.notes
        )
        yield Line(
            " ".join(["Limits:", *said.omissions, *said.notes]),
            " ".join(["Limits:", *said.omissions, *unsaid]),
            spare="what was not tested" * bool(said.omissions),
        )


def _height(telling: Sequence[Line]) -> int:
    return sum(len(textwrap.wrap(each.text, _COLUMNS)) for each in telling)


def require_finished(warnings: Iterable[Caution]) -> None:
    if is_unfinished(warnings):
        raise RunError("Some requests failed, so the report is incomplete.")


def fail_on(audit: Audit, verdicts: Collection[str]) -> None:
    """Exit with status 1 if replies are missing, or with 3 if a finding has one of these verdicts."""
    require_finished(audit.results.warnings)
    if audit.results.fails(verdicts):
        raise typer.Exit(3)
