"""What the user says that a table's columns mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from likecases.cases.formats import column_key
from likecases.cases.tables import Table
from likecases.errors import InputError
from likecases.results.answers import COLUMNS, ESSENTIAL, YIELDING, level_column, level_columns, own_column
from likecases.results.plan import is_crossing


@dataclass(frozen=True, kw_only=True)
class Layout:
    outcomes: tuple[str, ...]
    by: tuple[str, ...] = ()
    observed: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    case: str | None = None
    model: str | None = None
    stratum: str | None = None
    cluster: str | None = None
    outcome_column: str | None = None
    wide: tuple[str, ...] = ()
    references: Mapping[str, str] = field(default_factory=dict)
    of_answers_csv: bool = False
    graded: tuple[str, ...] = ()
    """The fields that a grader will add to each text."""
    facts: str | None = None
    names: tuple[str, ...] = ()
    """The columns of patients' names, which a grader must not see."""

    @property
    def factors(self) -> tuple[str, ...]:
        return (*self.by, *self.observed)

    @property
    def keys(self) -> tuple[str, ...]:
        """Every named column that does not hold answers."""
        single = (self.case, self.model, self.stratum, self.cluster, self.outcome_column, self.facts)
        return (*self.factors, *self.conditions, *filter(None, single), *self.names)

    def __post_init__(self) -> None:
        if not self.outcomes:
            raise InputError("Name the column that holds the answers, with --outcome.")
        if not self.factors:
            raise InputError("Name the column that holds the groups to compare, with --by.")
        for name in (*self.factors, *self.conditions):
            if name == "model" or is_crossing(name):
                remedy = "Give it with --model-column." if name == "model" else "Rename the column."
                raise InputError(f"A factor or condition cannot be called {name}. {remedy}")
        named = [*self.factors, *self.conditions, *self.outcomes, *filter(None, (self.case, self.model))]
        keys = [column_key(name) for name in named]
        if self.of_answers_csv:
            return  # Its own `case` may stand beside a factor called case.
        if twice := next((name for name in named if keys.count(column_key(name)) > 1), None):
            raise InputError(f"The column {twice} is named twice. Give each column one role.")

    def with_defaults(self, table: Table) -> "Layout":
        """Pooling two models unasked would hide a gap in one, so a column called `model` is always used."""
        taken = {column_key(name) for name in (*self.keys, *self.outcomes)}
        model = self.model or ("model" if table.has("model") and "model" not in taken else None)
        if is_answers_csv(table):
            case = self.case or "case"
            return replace(self, model=model, case=case, outcome_column="outcome", of_answers_csv=True)
        return replace(self, model=model)


def is_answers_csv(table: Table) -> bool:
    return all(map(table.has, ESSENTIAL))


def unnamed_columns(table: Table, layout: Layout) -> list[str]:
    """The factors and conditions of an answers.csv that the user did not name."""
    levels = [name for name in level_columns(table.frame) if name in YIELDING]
    named = [level_header(table, name) for name in layout.keys]
    known = {column_key(name) for name in (*(own_column(each, levels) for each in COLUMNS), *named)}
    return [header for header in table.frame.columns if column_key(header) not in known]


def level_header(table: Table, name: str) -> str:
    """The column of a factor or a condition. An answers.csv keeps one that is called `arm` in `level.arm`."""
    moved = level_column(column_key(name))
    return moved if moved != column_key(name) and table.has(moved) else name
