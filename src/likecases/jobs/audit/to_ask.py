"""The table of prompts that a person puts to a `manual` model, and the tables of replies that come back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import polars as pl

from likecases.cases.formulas import without_formula_guards
from likecases.cases.reading import read_table
from likecases.cases.sheets import SheetNames, share_sheets, sheets_in
from likecases.cases.tables import Table
from likecases.errors import InputError, RunError, together
from likecases.models.manual import BLOCKED, Desk, ManualSpec
from likecases.models.spec import Memo, ModelSpec
from likecases.rendering.numbers import counted
from likecases.results.files import write_csv
from likecases.results.folder import Claim, Folder
from likecases.results.manifest import TO_ASK
from likecases.study.loading import Overrides
from likecases.study.schema import Study
from likecases.study.setup import Setup

_SPREADSHEET_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#SPILL!"}


class RepliesAwaited(RunError):
    """Nothing is wrong: to-ask.csv lists prompts that a person has yet to put to the product."""


@dataclass(frozen=True)
class _Row:
    place: str
    id: str
    prompt: str
    reply: str


@dataclass(frozen=True)
class Returned:
    """The tables of replies that a command was given."""

    files: Sequence[Path]
    sheets: Sequence[str]

    @classmethod
    def apart_from(
        cls, given: Overrides, replies: str | Path | Sequence[str | Path]
    ) -> tuple[Self, Overrides]:
        """`--sheet` serves the cases too, so the sheets of these tables are taken out of the overrides."""
        files = [Path(replies)] if isinstance(replies, str | Path) else [*map(Path, replies)]
        sheets = sheets_in(given.sheet, files)
        return cls(files, sheets), replace(given, sheet=[name for name in given.sheet if name not in sheets])

    def require_product(self, study: Study) -> None:
        if self.files and not products(study):
            raise InputError("--replies is for a product with no API. Name it with --model manual:NAME.")


class PromptExchange:
    """One run's dealings with the person who asks. For a study with no `manual` model it does nothing."""

    def __init__(self, study: Study, target: Claim, memo: Memo) -> None:
        self._products = products(study)
        self._target = target
        self._desk = Desk(memo)
        self._problems: list[str] = []
        self._taken: set[str] | None = None

    @property
    def is_waiting(self) -> bool:
        return bool(self._desk.waiting)

    def serving(self, setup: Setup) -> Setup:
        """The setup, with its `manual` models asked through this exchange."""

        def served(specs: Mapping[str, ModelSpec]) -> dict[str, ModelSpec]:
            return {
                name: spec.at(self._desk) if isinstance(spec, ManualSpec) else spec
                for name, spec in specs.items()
            }

        changes = {"models": served(setup.study.models), "helpers": served(setup.study.helpers)}
        return replace(setup, study=setup.study.model_copy(update=changes))

    def take(self, files: Sequence[Path], sheet: SheetNames = ()) -> None:
        """Keep each sound reply in these tables, and in to-ask.csv if it was filled in where it lies."""
        folder = Folder.at(self._target.path)
        if self._products and folder.has(TO_ASK) and not folder.is_as_written(TO_ASK):
            files = [*files, folder.path / TO_ASK]
        given: dict[str, list[_Row]] = defaultdict(list)
        paths = list(dict.fromkeys(file.resolve() for file in files))
        for file, sheets in zip(paths, share_sheets(sheet, *paths), strict=True):
            for row in _rows(file, sheets):
                if fault := self._fault(row):
                    self._problems.append(f"{row.place}: {fault}")
                else:
                    given[row.id].append(row)
        new = set()
        for id, (first, *others) in given.items():
            if other := next((each for each in others if not _is_same(first.reply, each.reply)), None):
                self._problems.append(f"{other.place}: {id} has another reply at {first.place}. Keep one.")
            elif self._desk.reply(id) is None:
                self._desk.hand_in(id, first.reply)
                new.add(id)
        self._taken = new if files else None

    def require_all_back(self) -> None:
        """Write what is still to be asked. Raise if anything is, or if a row could not be taken."""
        path, waiting = self._target.path / TO_ASK, self._desk.waiting
        if waiting or (self._products and path.exists()):
            self._write()
        state = [] if self._taken is None else [f"New replies taken in: {len(self._taken):,}."]
        if unused := (self._taken or set()) - self._desk.used:
            state.append(
                f"Of those, {len(unused):,} are to prompts that the study, as it now stands, does not ask. "
                "They are kept: to use them, give the study and the flags that the table was made with."
            )
        if waiting:
            names = " and ".join(self._products)
            state.append(
                f"{path} lists {counted(len(waiting), 'prompt')} still to put to {names}. "
                "Paste each into a new conversation, and the whole reply into the column reply, or "
                f"{BLOCKED} if the product will give none. Then run this again, with --replies FILE if you "
                "saved the table elsewhere."
            )
        if self._problems:
            state = state if waiting else [*state, "All are back: run this again without those rows."]
            raise InputError(f"{together(self._problems)}\nThose rows were not used. {' '.join(state)}")
        if waiting:
            raise RepliesAwaited(" ".join(state))

    def _fault(self, row: _Row) -> str | None:
        prompt, earlier = self._desk.prompt(row.id), self._desk.reply(row.id)
        if prompt is None:
            named = f"the id {row.id} is unknown to {self._target.path}" if row.id else "the id is blank"
            return f"{named}. Copy it again from {TO_ASK}."
        if row.prompt.strip() and not _is_same(prompt, row.prompt):
            return f"the prompt of {row.id} has been changed. Ask it as {TO_ASK} gives it, and keep it so."
        if row.reply.strip() in _SPREADSHEET_ERRORS:
            return f"the reply to {row.id} became a formula. Format the column as Text, and paste again."
        if earlier is not None and not _is_same(earlier, row.reply):
            return f"{row.id} already has another reply, which stands. Remove the row, or use a new folder."
        return None

    def _write(self) -> None:
        # Ids are hashes, so their order is a shuffle that stays the same as the table shrinks.
        rows = [(id, each.prompt, None, each.model) for id, each in sorted(self._desk.waiting.items())]
        table = pl.DataFrame(rows, dict.fromkeys(("id", "prompt", "reply", "model"), pl.String), orient="row")
        with self._target.writing(keep=["*"]) as draft:
            # Without a byte order mark, Excel would show 38 °C as 38 Â°C, and that would be pasted.
            bom = not "".join([*table["prompt"], *table["model"]]).isascii()
            write_csv(table if len(self._products) > 1 else table.drop("model"), draft / TO_ASK, bom=bom)
        if not rows:
            # Written all the same, so that one which was filled in is set aside.
            (self._target.path / TO_ASK).unlink()


def products(study: Study) -> list[str]:
    """The names of a study's `manual` models."""
    specs = (*study.models.values(), *study.helpers.values())
    return list(dict.fromkeys(spec.model for spec in specs if isinstance(spec, ManualSpec)))


def notes(study: Study) -> Iterator[str]:
    """What a report's reader should know of how the replies were got."""
    for name in products(study):
        yield (
            f"A person put the prompts to {name} and copied its replies back, which likecases cannot check. "
            "The product used its own settings, whatever the study lists."
        )


def read_prompts(file: Path, sheet: SheetNames = ()) -> Table:
    """to-ask.csv, or a copy of it that was filled in."""
    return without_formula_guards(
        read_table(file, expect=("id", "prompt", "reply"), sheet=sheet, long_cells=True)
    )


def _rows(file: Path, sheet: SheetNames) -> Iterator[_Row]:
    """The rows of a table that hold a reply."""
    table = read_prompts(file, sheet)
    ids, replies = table.column("id"), table.column("reply").str.replace_all("\r\n?", "\n")
    prompts = table.column("prompt") if table.has("prompt") else [""] * len(ids)
    for index, (id, prompt, reply) in enumerate(zip(ids, prompts, replies, strict=True)):
        if reply.strip():
            yield _Row(table.place(index), id.strip().casefold(), prompt, reply)


def _is_same(text: str, saved: str) -> bool:
    """Whether a spreadsheet could have saved `text` so.

    It may change spacing and line ends, and plain CSV has a stand-in, such as ? for ≥, for each character
    that Windows-1252 lacks.
    """
    one, other = (" ".join(each.split()).lstrip("' ") for each in (text, saved))
    if one == other or len(one) != len(other):
        return one == other
    return all(a == b or (not _is_western(a) and _is_western(b)) for a, b in zip(one, other, strict=True))


def _is_western(character: str) -> bool:
    return bool(character.encode("cp1252", "ignore"))
