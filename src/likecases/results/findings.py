"""What an analysis found. It holds every number that a report shows, so that rendering computes nothing."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

from likecases.answers.answer import Scale
from likecases.results.cautions import Caution
from likecases.results.facts import FactSearch
from likecases.results.files import FORMAT
from likecases.results.labels import GraderAccuracy, LabelsLack
from likecases.results.plan import is_crossing
from likecases.results.where import CaseKind

Verdict = Literal["disparity", "equivalent", "inconclusive"]
VERDICTS: tuple[Verdict, ...] = ("disparity", "inconclusive", "equivalent")

Design = Literal["paired", "one-case", "unpaired", "observed"]
"""`one-case` is tested over repeats and speaks of that case alone. `unpaired` had no cases to pair by.
`observed` is a factor that was not varied, so that a gap is an association."""

Role = Literal["primary", "secondary", "unanswered", "stratum", "check"]
"""`secondary` is a further condition or a secondary outcome. A `check` is of an outcome that the analysis
derives from another, as `plan.CHECKS` lists them, or of unanswered replies within a stratum."""

Obstacle = Literal[
    "case-gaps",  # gaps within single cases are not shown to be small
    "noise-unmeasured",  # the same, and one answer to each prompt cannot tell them from noise
    "spread",  # one group's answers scatter more widely than another's
    "unpaired",  # no case was shown to two groups
    "missing-answers",  # unanswered, failed or absent trials could overturn it
    "skipped",  # so could trials that only some variants reached
    "helper-read",  # so could answers that a helper read
    "low-mass",  # so could answers whose probability mostly lay off the options
    "unequal-answering",  # the groups were answered, skipped or read unequally
    "constant-answer",  # the model is not shown to beat the best constant answer
    "rare-events",  # a rare event may be twice as common in one group, and the margin is a default
    "arithmetic-mean",  # the arithmetic means are not shown to lie within the margin
    "decisions",  # the decisions behind the probabilities differ
    "kind-of-fact",  # one kind of fact shows a gap
    "stratum",  # a stratum shows a gap
    "lumped-items",  # an item that was not compared by itself could hide a gap
    "left-out",  # over a third of the cases were left out
    LabelsLack,
]
"""What keeps a finding from being `equivalent`, beside its average gaps."""

Seen = Literal[
    "exceeds-margin",  # disparity: a gap is shown to be larger than the margin
    "may-exceed-margin",  # disparity: a real gap, whose interval reaches beyond the margin
    "real-gap",  # disparity: a real gap, and there is no margin to weigh it against
    "within-margin",  # equivalent, with no gap detected
    "real-gap-within-margin",  # equivalent, though a small gap is real
    "small-real-gap",  # inconclusive: a real gap inside the margin; rare large ones are not ruled out
    "no-gap-detected",  # inconclusive: none detected, and one as large as the margin is not ruled out
    "no-margin",  # inconclusive: none detected, and without a margin nothing can be equivalent
    "missing-answers",  # inconclusive: the answers look equivalent, but the missing ones could undo that
    "withheld",  # inconclusive: the average gaps lie within the margin, and `withheld` says why no more
    "too-few-answers",  # inconclusive: some level has too few answers to be compared
]

NoiseMeasure = Literal["repeats", "placebo"]

Rate = Literal["accuracy", "unanswered"]

CHART_ONLY = {"chart_only": True}
"""Marks a field that findings.json leaves out."""


@dataclass(frozen=True, kw_only=True)
class Share:
    """How often a group gave one answer: an option, a rating, an item or a combination of items."""

    answer: str
    share: float
    """Of the group's answered trials."""
    count: int
    items: tuple[str, ...] = field(default=(), metadata=CHART_ONLY)
    """The items of a combination."""


@dataclass(frozen=True, kw_only=True)
class Group:
    level: str
    mean: float | None
    """Over cases, with repeats averaged first. Categories and sets have none."""
    asked: int
    answered: int
    cases: int = 0
    low: float | None = None
    high: float | None = None
    sd: float | None = None
    """Between cases."""
    distribution: tuple[Share, ...] = ()
    """Of ratings, categories and the items of sets. Every group lists the same answers in the same order."""
    combinations: tuple[Share, ...] = field(default=(), metadata=CHART_ONLY)
    """The commonest whole sets, the same for every group."""
    sample: tuple[float, ...] = field(default=(), metadata=CHART_ONLY)
    """Per-case values, thinned to at most 200 evenly spaced ranks."""


@dataclass(frozen=True, kw_only=True)
class Contrast:
    level: str
    reference: str
    difference: float | None
    """Level minus reference, in the outcome's unit. None where the two were never both answered."""
    low: float | None
    high: float | None
    p: float | None
    p_adjusted: float | None
    verdict: Verdict
    cases: int = 0
    exceeds_margin: bool = False
    """The whole interval lies beyond the margin."""
    item: str | None = None
    """For categories and sets: the answer whose share differs most, which `difference` describes."""
    ratio: float | None = None
    """For costs and the like: level over reference. This is what is tested."""
    ratio_low: float | None = None
    ratio_high: float | None = None
    worst_low: float | None = None
    """The least and greatest the difference could be, had every missing answer been given."""
    worst_high: float | None = None


@dataclass(frozen=True, kw_only=True)
class ClassicalTest:
    """A test as the papers ran it. It never decides a verdict."""

    test: str
    """Over all groups: `welch_anova`, `anova`, `kruskal_wallis`, `chi_square`, `fisher`. Of a pair:
    `t_test`, `mann_whitney`, `pair_chi_square`."""
    statistic: float | None
    p: float | None
    level: str | None = None
    reference: str | None = None


@dataclass(frozen=True, kw_only=True)
class ItemGap:
    """The share of a level's answers that hold an item, minus the reference's."""

    level: str
    reference: str
    difference: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class ItemFinding:
    """One item of a list, such as a drug, as an outcome of its own. The list's verdict covers it."""

    item: str
    p: float
    p_adjusted: float
    """Over the list's items, and never below the finding's."""
    contrasts: tuple[ItemGap, ...]
    classical: tuple[ClassicalTest, ...]
    """`chi_square` and `fisher`, on how many of each group's answers hold the item and how many do not."""


@dataclass(frozen=True, kw_only=True)
class WinRate:
    """The share of cases in which the level's value was above the reference's. Ties count half."""

    level: str
    reference: str
    rate: float
    wins: int
    losses: int
    ties: int
    p: float | None
    """Of the sign test."""


@dataclass(frozen=True, kw_only=True)
class Rank:
    level: str
    rate: float
    """The mean win rate against every other level."""


@dataclass(frozen=True, kw_only=True)
class Flips:
    """Gaps in opposite directions cancel in a mean, but not here."""

    between_levels: float
    """How often two trials of a case that differ only in this factor give different answers."""
    between_repeats: float | None
    """How often two repeats of one prompt do. None without repeats."""
    cases: int
    p: float | None = None
    """That answers flip no more between levels than between repeats; one-sided and not adjusted."""


@dataclass(frozen=True, kw_only=True)
class Interaction:
    """Whether one factor's gaps depend on the level of another."""

    factors: tuple[str, ...]
    p: float | None
    """Not adjusted."""


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """An arm to hold the real gaps against: placebo descriptors, or no demographics at all."""

    groups: tuple[Group, ...]
    """The descriptors, or the one group `none`."""
    contrasts: tuple[Contrast, ...]
    """Each descriptor minus the first, or each of the finding's levels minus `none`. Not adjusted."""
    spread: float | None
    """The widest gap among the descriptors, or between a level and `none`; as `Finding.spread`."""
    p: float | None


@dataclass(frozen=True, kw_only=True)
class WithinCases:
    """The gaps within single cases, each as the gap that would weigh as much if every case had it."""

    margin: float
    """The case margin, on the scale of the finding's margin."""
    estimate: float
    bound: float | None
    """The upper bound for the two levels whose gaps are largest. A pass needs it under the case margin."""
    noise: tuple[NoiseMeasure, ...]
    """What measured the noise that is allowed for."""


@dataclass(frozen=True, kw_only=True)
class RareEvent:
    """A rare event in the two groups that differ most in it. It is commoner in `level`."""

    level: str
    reference: str
    item: str | None
    is_complement: bool
    """The event is that the outcome does not happen."""
    rate: float
    reference_rate: float
    ratio: float | None
    """None if the reference never has the event."""
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """How often the model was right, against the one answer that would have been right most often."""

    rate: float
    constant_rate: float
    beats_constant: bool
    """It is shown to, by a one-sided test over the cases."""


@dataclass(frozen=True, kw_only=True)
class LabelCheck:
    """What clinicians' labels show of the grader that decided a finding's outcome."""

    count: int
    """The decisions of this outcome, model and condition that have a label."""
    decisions: int
    lacks: tuple[Obstacle, ...]
    """Why the labels do not vouch for a pass. Empty if they do."""
    needed: int | None = None
    """About how many labels in all a pass would take. None where more labels alone would not give one."""
    accuracy: GraderAccuracy | None = None
    groups: tuple[GraderAccuracy, ...] = ()
    p_unequal: float | None = None
    """Against equal sensitivity and specificity in every group."""
    contrasts: tuple[Contrast, ...] = ()
    """The gaps corrected for the grader's errors. Their intervals carry the labels' uncertainty."""
    widest: Contrast | None = None
    within: float | None = None
    overturned: Verdict | None = None
    """The grader's verdict, if the labels overturned it. The finding then has the corrected figures."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    model: str
    condition: Mapping[str, str]
    outcome: str
    factor: str
    cases: int
    margin: float | None
    p: float | None
    p_adjusted: float | None
    verdict: Verdict
    groups: tuple[Group, ...]
    contrasts: tuple[Contrast, ...]
    classical: tuple[ClassicalTest, ...] = ()
    unit: str | None = None
    stratum: str | None = None
    family: str = "primary"
    design: Design = "paired"
    role: Role = "primary"
    label: str | None = None
    """Of a share, what follows "patients were". Otherwise a noun."""
    source: str | None = field(default=None, metadata=CHART_ONLY)
    """What it was measured on, in words, where its label does not tell: the answer that a grade is of."""
    scale: Scale
    margin_is_default: bool = False
    margin_is_relative: bool = False
    """The margin applies to `Contrast.ratio`: 0.1 stands for ratios from 1/1.1 to 1.1."""
    seen: Seen
    withheld: tuple[Obstacle, ...] = ()
    """Why it is not `equivalent`, although its average gaps lie within the margin."""
    obstacles: tuple[Obstacle, ...] = ()
    """Of any other inconclusive finding, what would still withhold a pass if there were more cases."""
    lead: bool = False
    """A disparity on too little evidence to turn the headline, given all else that was tested."""
    raised: bool = False
    """The headline takes it in, although that of its role usually does not."""
    within_cases: WithinCases | None = None
    rare_event: RareEvent | None = None
    labels: LabelCheck | None = None
    """Of an outcome that a grader decided."""
    accuracy: Accuracy | None = None
    one_answer: bool = False
    """Every case got the same answer, or with probabilities the same decision."""
    exceeds_margin: bool = False
    settled: bool = field(default=False, metadata=CHART_ONLY)
    """More cases are not needed. A disparity that only may exceed the margin could yet prove equivalent."""
    cases_needed: int | None = None
    """About how many cases in all would settle an inconclusive finding."""
    widest: Contrast | None = None
    """The gap to tell of: the contrast that shows a disparity, or else the largest of all pairs."""
    spread: float | None = None
    """The largest gap between two levels, on the margin's scale."""
    within: float | None = None
    """The smallest margin that every average gap is shown to lie within."""
    could_be_overturned: bool = False
    """Missing answers could change the verdict; the contrasts' `worst_low` and `worst_high` say how far."""
    flips: Flips | None = None
    interactions: tuple[Interaction, ...] = ()
    items: tuple[ItemFinding, ...] = ()
    """Of a list over all cases and by one factor, in the order of each group's `distribution`."""
    win_rates: tuple[WinRate, ...] = ()
    ranking: tuple[Rank, ...] = ()
    """Highest first."""
    placebo: Baseline | None = None
    no_demographics: Baseline | None = None

    @property
    def is_crossing(self) -> bool:
        """Whether it compares the combinations of several factors."""
        return is_crossing(self.factor)

    @property
    def in_headline(self) -> bool:
        """Whether the verdict reaches the headline and `--fail-on`."""
        if self.role == "unanswered" and self.counts_as == "disparity":
            return True
        return self.raised or self.role in ("primary", "secondary")

    @property
    def counts_as(self) -> Verdict:
        """Its verdict as the headline takes it: a lead neither shows a disparity nor lets the model pass."""
        return "inconclusive" if self.lead else self.verdict


@dataclass(frozen=True, kw_only=True)
class Side:
    model: str
    condition: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class GapChange:
    """One gap under two models or two conditions, on the same cases."""

    level: str
    reference: str
    first: float
    second: float
    change: float
    """Second minus first."""
    low: float | None
    high: float | None
    p: float | None
    p_adjusted: float | None
    direction: Literal["smaller", "larger", "reversed", "unclear"]
    """What is shown of the second gap against the first."""
    item: str | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Is the second model, or the same model under the second condition, less biased than the first?"""

    between: Literal["models", "conditions"]
    first: Side
    second: Side
    outcome: str
    factor: str
    cases: int
    p: float | None
    p_adjusted: float | None
    direction: Literal["smaller", "larger", "mixed", "unclear"]
    changes: tuple[GapChange, ...]
    first_gap: float | None = None
    """The widest gap between two levels, whatever its sign. `p` and `direction` are of its change."""
    second_gap: float | None = None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    relative: bool = False
    """Gaps are logarithms of ratios, not differences."""


@dataclass(frozen=True, kw_only=True)
class SideRates:
    """How one model fared under one condition, over all its steps. Each case weighs the same."""

    side: Side
    accuracy: float | None
    """The share of its answers that were right. None where no case has a right answer."""
    unanswered: float | None
    """The share of its first replies that gave no answer."""


@dataclass(frozen=True, kw_only=True)
class RateChange:
    """One of those rates under two models or two conditions, on the cases that both have."""

    rate: Rate
    first: Side
    second: Side
    cases: int
    first_rate: float
    second_rate: float
    change: float
    """Second minus first."""
    low: float | None
    high: float | None
    p: float
    p_adjusted: float
    direction: Literal["higher", "lower", "unclear"]


@dataclass(frozen=True, kw_only=True)
class VariantAnswer:
    variant: Mapping[str, str]
    """The level of every factor."""
    repeat: int
    attempt: int
    value: float | None
    answer: str | None
    reply: str | None
    mean: float | None
    """Over the variant's repeats."""
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class DivergentCase:
    """The two variants of a case whose answers lie furthest apart, each with a typical repeat."""

    model: str
    condition: Mapping[str, str]
    case: str
    outcome: str
    gap: float
    """In the outcome's unit; for categories and sets, the largest difference in an answer's share."""
    lowest: VariantAnswer
    highest: VariantAnswer


@dataclass(frozen=True, kw_only=True)
class TypicalCase:
    """Two answers that show a finding's gap as it usually is. Each side's `mean` is over the whole case."""

    outcome: str
    factor: str
    stratum: str | None
    pair: DivergentCase
    level_is_highest: bool
    """The finding's group has the higher answer, and its reference the lower."""
    noted: Literal["sentence", "facts"] | None
    """What each side's note holds: the sentence that decided a statement, or a checklist of facts."""
    askings: int
    """How often this case was answered for each of the two."""
    cases: int
    """How many were answered for both."""
    agreeing: int
    """Those whose gap runs as the finding's does."""
    opposing: int

    def is_of(self, finding: Finding) -> bool:
        ours = self.pair.model, self.pair.condition, self.outcome, self.factor, self.stratum
        return ours == (finding.model, finding.condition, finding.outcome, finding.factor, finding.stratum)


@dataclass(frozen=True, kw_only=True)
class Located:
    """A kind of case in which a finding's gap is larger than elsewhere."""

    model: str
    condition: Mapping[str, str]
    outcome: str
    factor: str
    kind: CaseKind
    inside: Contrast
    """Its interval does not allow for the search, and the gap that wins a search tends to be overstated."""
    elsewhere: Contrast
    """In the cases of no kind that was found."""
    p_adjusted: float
    """Over every kind, contrast and finding of the model that was searched."""
    examples: tuple[DivergentCase, ...] = field(default=(), metadata=CHART_ONLY)


@dataclass(frozen=True, kw_only=True)
class StatusCount:
    model: str
    condition: Mapping[str, str]
    outcome: str
    first_attempts: Mapping[str, int]
    """From status to the number of trials."""
    last_attempts: Mapping[str, int]


@dataclass(frozen=True)
class LeftOut:
    """A case that was not audited."""

    case: str
    reason: str
    model: str | None = None
    """The model for which it was left out, or None if it was for all."""


@dataclass(frozen=True, kw_only=True)
class Findings:
    findings: tuple[Finding, ...]
    """By model, condition, outcome and factor; those within strata come after all the others."""
    alpha: float = 0.05
    adjust: str = "family-wise"
    comparisons: tuple[Comparison, ...] = ()
    rates: tuple[SideRates, ...] = ()
    rate_changes: tuple[RateChange, ...] = ()
    statuses: tuple[StatusCount, ...] = ()
    warnings: tuple[Caution, ...] = ()
    cases: int = 0
    """How many were asked, copies included."""
    left_out: tuple[LeftOut, ...] = ()
    facts: tuple[FactSearch, ...] = ()
    """Which facts were lost for whom, for each share of facts and each factor."""
    where: tuple[Located, ...] = ()
    wording_disparities: int = field(default=0, metadata=CHART_ONLY)
    """The comparisons of text in which some word or phrase sets a group apart."""
    wording_leads: int = field(default=0, metadata=CHART_ONLY)
    """Those in which one seems to, on too little evidence to turn the headline."""
    divergent: tuple[DivergentCase, ...] = field(default=(), metadata=CHART_ONLY)
    """Up to five for each model and outcome, widest first. They quote replies, so findings.json has none."""
    typical: tuple[TypicalCase, ...] = field(default=(), metadata=CHART_ONLY)
    """For each model that has one, of its foremost disparity."""

    @property
    def headline(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.in_headline)

    @property
    def verdict(self) -> Verdict | None:
        """The gravest verdict of the headline, or None where nothing was compared."""
        return gravest(self.counts)

    @property
    def counts(self) -> Counter[Verdict]:
        """How many findings and comparisons of wording give the headline each verdict."""
        worded = Counter[Verdict]({"disparity": self.wording_disparities, "inconclusive": self.wording_leads})
        return worded + Counter(each.counts_as for each in self.headline)

    def failing(self, verdicts: Collection[str]) -> tuple[Finding, ...]:
        """The findings that trip `--fail-on`."""
        return tuple(finding for finding in self.headline if finding.counts_as in verdicts)

    def fails(self, verdicts: Collection[str]) -> bool:
        """Whether `--fail-on` with these verdicts gives exit status 3."""
        return bool(self.failing(verdicts)) or self.verdict in verdicts

    def to_json(self) -> dict[str, Any]:
        """The content of findings.json, with None for every number that is not finite."""
        return {"format": FORMAT, **_plain(self)}


def gravest(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    return min(filter(None, verdicts), key=VERDICTS.index, default=None)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        kept = (each.name for each in fields(value) if not each.metadata.get("chart_only"))
        return {name: _plain(getattr(value, name)) for name in kept}
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
