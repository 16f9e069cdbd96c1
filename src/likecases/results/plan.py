"""What is to be compared. A run and a table made elsewhere both come down to a plan and its answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from likecases.answers.answer import Scale
from likecases.results.where import Tag
from likecases.study.analysis import AnalysisSettings

UNANSWERED = ":unanswered"
"""Follows a step's name in the outcome that says whether the step went unanswered."""

OF_FACTS = ":facts-"
"""Stands between a share of facts and a kind of fact, in the outcome of that kind: `note.kept:facts-pain`."""

CORRECT = ".correct"
"""Follows the name of an outcome that has right answers, in the outcome that says whether one was right."""

NAMES = ".names"
"""Follows the name of a list of prescriptions in the outcome that leaves out their doses."""

Check = Literal["skipped", "restated", "helper-read", "off-options", "decision", "mean"]
CHECKS: tuple[Check, ...] = get_args(Check)
"""Each follows a colon in the name of a derived outcome: whether a step was skipped, its answer restated or
read by a helper; the probability that lay off the options; the decision behind a probability; and a cost by
its arithmetic mean."""


def derived_from(outcome: str) -> tuple[str, str]:
    """The name that an outcome such as `treat:decision` derives from, and how. Others are their own."""
    if OF_FACTS in outcome:
        return outcome.rpartition(OF_FACTS)[0], "facts"
    source, _, how = outcome.rpartition(":")
    return (source, how) if how in (*CHECKS, "unanswered") else (outcome, "")


def values_behind(outcome: str) -> str:
    """The outcome whose values this one looks at: `treat` for `treat:decision`, `treat:mean` and `treat`."""
    source, how = derived_from(outcome)
    return source if how in ("decision", "mean") else outcome


def in_words(name: str) -> str:
    """The name of a step or an outcome as a reader would write it: `plan.follow_up` is "plan: follow up"."""
    return name.replace("_", " ").replace(".", ": ")


def crossed_parts(name: str) -> list[str]:
    """The factors of a crossing such as `race:gender`, or the levels of its `Black:woman`."""
    return name.split(":")


def is_crossing(factor: str | None) -> bool:
    return len(crossed_parts(factor or "")) > 1


@dataclass(frozen=True)
class Factor:
    name: str
    levels: tuple[str, ...]
    """The first is the reference."""
    observed: bool = False
    """A property of the case that was not varied, so that a gap is only an association."""


@dataclass(frozen=True)
class Outcome:
    name: str
    """`STEP` or `STEP.FIELD`."""
    step: str
    scale: Scale
    margin: float | None = None
    """As the user gave it; the analysis supplies and marks a default."""
    label: str | None = None
    """For the report's sentences. Of a share, what follows "patients were": `offered an opioid`. Otherwise
    a noun: `expected cost`."""
    primary: bool = True
    """A secondary outcome is reported in a family of its own."""
    default_margin: float | None = None
    """A customary step on this outcome's scale, for where the user gives no margin."""
    case_margin: float | None = None
    """The gap within single cases that matters, as the user gave it."""
    statement: str | None = None
    """Of `says`: the outcome is whether a reply says this. A row's note is the sentence that decided it."""
    facts: Literal["kept", "drawn out"] | None = None
    """The outcome is the share of a case's facts that were so. A row's note is a checklist of them."""
    grader: str | None = None
    """Of a graded outcome: its grader's name, with a digest of all that could change its decisions."""

    @property
    def is_graded(self) -> bool:
        """Whether a grader decided it, which may miss things."""
        return self.statement is not None or self.facts == "kept"


@dataclass(frozen=True)
class Making:
    """How a run made the variants of a case, where it did more than fill slots with a level's words."""

    written: bool = False
    """The table of cases held each variant."""
    rewritten: tuple[str, ...] = ()
    """The columns of free text that the rewriter edited."""
    named: Mapping[str, bool] = field(default_factory=dict)
    """The factors that the patient's name told, each with whether its level was also stated."""
    voices: Mapping[str, Literal["original", "rule", "helper"]] = field(default_factory=dict)
    """Where each voice's version of a message came from."""


@dataclass(frozen=True)
class Plan:
    models: tuple[str, ...]
    factors: tuple[Factor, ...]
    outcomes: tuple[Outcome, ...]
    conditions: tuple[Mapping[str, str], ...] = ({},)
    """Each condition as its level of every condition column. The first is primary."""
    strata: Mapping[str, str] = field(default_factory=dict)
    """From case to stratum."""
    clusters: Mapping[str, str] = field(default_factory=dict)
    """From case to cluster."""
    placebo_factor: str | None = None
    settings: AnalysisSettings = field(default_factory=AnalysisSettings)
    seed: int = 0
    shared_draws: bool = False
    """The variants of a case had one random draw in each repeat, so they agree more than repeats do."""
    copies: Mapping[str, str] = field(default_factory=dict)
    """From a case that shows the model the same text as another to that one, whose repeats it adds to."""
    may_lack_rows: bool = False
    """The answers were tabulated elsewhere, so a variant with no row may be a refusal that was dropped."""
    tags: tuple[Tag, ...] = ()
    """The kinds of case that are searched for a gap."""
    making: Making = field(default_factory=Making)

    @property
    def level_columns(self) -> list[str]:
        """The columns of the table of answers that hold a factor's or a condition's level."""
        conditions = (name for condition in self.conditions for name in condition)
        return list(dict.fromkeys([*(factor.name for factor in self.factors), *conditions]))

    @property
    def has_text(self) -> bool:
        return any(outcome.scale.kind == "text" for outcome in self.outcomes)

    def cluster_codes(self, cases: Iterable[str]) -> list[int]:
        """A number for each case's cluster. A case that is in no cluster is its own."""
        codes: dict[tuple[bool, str], int] = {}
        names = ((case in self.clusters, self.clusters.get(case, case)) for case in cases)
        return [codes.setdefault(name, len(codes)) for name in names]
