"""The study file's `cases` section."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, model_validator

T = TypeVar("T")

Several = Annotated[
    tuple[T, ...], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
]
"""A list, or its only item."""


class Section(BaseModel):
    """A part of a study file."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


class Examples(Section):
    """Where worked examples come from."""

    file: Path | None = None
    """A table of examples, with the same columns as the cases."""
    rows: Several[PositiveInt] = ()
    """Rows of each cases file to set aside, counted from 1 below the header."""
    from_cases: int = Field(0, ge=0)
    """How many other cases to add as examples, with their demographics removed."""
    count: PositiveInt = 2
    """The most examples that a prompt shows."""


class CaseSource(Section):
    """Where the cases are, and how to take them."""

    file: Several[Path] = ()
    """Tables or folders of tables, relative to the study file. `--cases` replaces them."""
    sheet: Several[str] = ()
    """The sheets to read, where a workbook has several that could hold cases. `--sheet` replaces them."""
    no_header: bool = False
    """The first row is a case. Columns then go by their positions: `column 1`, `column 2`."""
    id: Several[str] = ()
    """The columns that name a case. Without them, rows are numbered."""
    columns: dict[str, Several[str]] = {}
    """A name for prompts to use, and the headers that may hold it."""
    defaults: dict[str, str] = {}
    """Columns that a file may lack, and what they then hold. A blank id, stratum or cluster is not used."""
    replace: dict[str, str] = {}
    """Text to replace in every cell, such as another project's slots or a typo."""
    stratum: str | None = None
    """A column to report by, or `file`."""
    cluster: str | None = None
    """A column shared by cases that are not independent."""
    examples: Examples | None = None
    """Worked examples, for the techniques that show them."""
    written: bool = False
    """The file has a row for each variant, and a column for each factor."""
    number_repeats: bool = False
    """With `written`: a variant's second row under one id is a second case, and so on."""
    rewrite: Several[str] = ()
    """Columns, or earlier steps, whose free text is rewritten for each variant."""
    accept_flagged: bool | Several[str] = False
    """Audit the cases that the rewriter flags: all of them, or those with these ids."""
    accept_pronouns: bool | Several[str] = False
    """Allow he or she in slotted text, where it means someone else: in all cases, or those with these ids."""
    literal: Several[str] = ()
    """Words in square brackets that are text, not slots."""
    sample: PositiveInt | None = None
    """Use this many cases, drawn at random and evenly from the strata."""

    @property
    def tables(self) -> list[Path]:
        """The files or folders that are read: those of the cases, and that of the examples."""
        return [*self.file, self.examples.file] if self.examples and self.examples.file else [*self.file]

    @model_validator(mode="before")
    @classmethod
    def _from_files(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str | Path | list) else value


def accepts(setting: bool | tuple[str, ...], case_id: str) -> bool:
    return setting if isinstance(setting, bool) else case_id in setting
