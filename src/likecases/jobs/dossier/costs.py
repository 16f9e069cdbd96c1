"""The two ways of deciding wrongly, priced with the committee's figures and the audit's uncertainty.

Adopting a model costs the harm of its gaps: all of each, however it stands to its margin. Rejecting one costs
its benefit, if it is fair. The audit's verdict says whether there may be advice, and the money says which.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from likecases.cases.formats import column_key
from likecases.errors import InputError, suggest
from likecases.jobs.audit.charter_agreement import named_by
from likecases.jobs.dossier.models import Evidence, require_one_study
from likecases.jobs.dossier.standing import Standing
from likecases.rendering.naming import noun
from likecases.rendering.patients import factor_name
from likecases.results.distinct import distinct
from likecases.results.findings import Contrast, Finding, Verdict
from likecases.results.plan import crossed_parts
from likecases.statistics.settling import two_figures
from likecases.statistics.uncertain_gap import UncertainGap, growth_to_settle
from likecases.study.charter.sheets import Charter, Stake

Advice = Literal["adopting", "rejecting", "unclear"]

_CERTAIN = 0.999


class Range(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class PricedGap:
    """One row of the charter's Stakes, priced from the finding that stands."""

    stake: Stake
    folder: str
    finding: Finding = None  # type: ignore[assignment]
    """A dossier of the first release did not keep it."""
    contrast: Contrast
    patients: float
    """A year, for whom the model's answer is followed."""
    affected: float | None
    """A year: the net number who get another answer. Only a share has one; a number shifts for them all."""
    affected_range: Range | None
    chance: Range
    """That the true gap lies beyond the margin."""
    harm: Range
    """A year: the 95% interval of the gap's size, in money."""
    likely_harm: float | None = None
    """The same at the gap that was seen."""
    worst_harm: float | None = None
    """The most that cannot be ruled out, allowing for rare large gaps and missing answers."""
    break_even_gap: float | None
    """The gap at which this harm alone would equal the benefit."""


@dataclass(frozen=True)
class Unpriced:
    """A row of Stakes that no audit can price."""

    stake: Stake
    reason: str


@dataclass(frozen=True, kw_only=True)
class Weighing:
    """One model's harm against its benefit. A dossier of the first release kept no field with a default."""

    model: str
    gaps: tuple[PricedGap, ...]
    unpriced: tuple[Unpriced, ...]
    other_disparities: tuple[str, ...]
    """Shown by the audit, with no row to price them."""
    other_inconclusive: int
    chance_of_bias: Range
    """That any priced gap lies beyond its margin."""
    adopting: Range
    """The harm a year of all the priced gaps, from the ends of their intervals."""
    rejecting: Range | None
    """The expected cost a year of rejecting a fair one. None until the benefit is given."""
    cheaper: Advice
    break_even_benefit: tuple[float | None, float | None]
    """Rejecting is cheaper below the first, and adopting above the second. None: at no benefit, as shown."""
    within_tolerance: bool | None
    """None where no tolerance is set, or the range of the chance straddles it."""
    disparities_in_words: tuple[str, ...] = ()
    """`other_disparities` as a reader would name them, each once."""
    verdict: Verdict | None = None
    """The gravest that stands of this model, over all its audits."""
    likely_harm: float | None = None
    cases_needed: int | None = None
    """About how many cases in all would allow advice, or how many at least if something is `withheld`."""
    withheld: tuple[Finding, ...] = ()
    """The findings that are kept from a pass by something other than their average gaps."""


def weigh(charter: Charter, standing: Standing) -> Weighing:
    priced = [_price(charter, stake, standing) for stake in charter.stakes]
    gaps = tuple(each for each in priced if isinstance(each, PricedGap))
    unpriced = tuple(each for each in priced if isinstance(each, Unpriced))
    headline = [each for topic in standing.topics for each in topic.findings if each.in_headline]
    unsure = [each for each in headline if each.counts_as == "inconclusive"]
    worded, others = _unpriced_disparities(standing, gaps)
    # Fréchet's bounds, which hold however the gaps depend on each other.
    chance = Range(
        max((each.chance.low for each in gaps), default=0.0),
        min(1.0, sum(each.chance.high for each in gaps)) if gaps else 1.0,
    )
    adopting = Range(sum(each.harm.low for each in gaps), sum(each.harm.high for each in gaps))
    worst = sum(each.worst_harm or 0.0 for each in gaps)
    benefit, tolerated = charter.costs.benefit, charter.terms.tolerated_chance
    rejecting = Range(benefit * (1 - chance.high), benefit * (1 - chance.low)) if benefit else None
    is_settled = standing.verdict in ("disparity", "equivalent")
    # What is not priced can only add to the harm, so it can undo a case for adopting and no other.
    may_adopt = standing.verdict == "equivalent" and not unpriced
    cheaper: Advice = "unclear"
    if rejecting and is_settled and rejecting.high < adopting.low:
        cheaper = "rejecting"
    elif rejecting and may_adopt and worst < rejecting.low:
        cheaper = "adopting"
    within = None
    if tolerated and is_settled and chance.low > tolerated:
        within = False
    elif tolerated and may_adopt and chance.high <= tolerated:
        within = True
    is_open = cheaper == "unclear" and standing.verdict != "disparity"
    return Weighing(
        model=standing.model.label,
        gaps=gaps,
        unpriced=unpriced,
        other_disparities=tuple(
            dict.fromkeys([*worded, *(f"{each.outcome} by {each.factor}" for each in others)])
        ),
        disparities_in_words=(
            *worded,
            *dict.fromkeys(
                f"{noun(each.finding)} by {factor_name(each.finding.factor)}" for each in distinct(others)
            ),
        ),
        other_inconclusive=sum(all(gap.finding is not each for gap in gaps) for each in unsure),
        chance_of_bias=chance,
        adopting=adopting,
        rejecting=rejecting,
        cheaper=cheaper,
        break_even_benefit=(
            _break_even(adopting.low, chance.low) if is_settled else 0.0,
            _break_even(worst, chance.high) if may_adopt else None,
        ),
        within_tolerance=within,
        verdict=standing.verdict,
        likely_harm=sum(each.likely_harm or 0.0 for each in gaps),
        cases_needed=_cases_needed(gaps, unsure, benefit) if is_open else None,
        withheld=tuple(each for each in unsure if each.withheld or each.obstacles),
    )


def _break_even(harm: float, chance: float) -> float | None:
    return harm / (1 - chance) if chance < _CERTAIN else None


def _price(charter: Charter, stake: Stake, standing: Standing) -> PricedGap | Unpriced:
    """Under each study's first condition. Of several disparities that stand, the costliest counts."""
    found = [
        (topic.evidence, named[0])
        for topic in standing.topics
        if (named := named_by(stake, topic.evidence.study.title, topic.evidence.results))
        and any(each is named[0] for each in topic.findings)
    ]
    require_one_study(stake, f"{stake.outcome} by {stake.factor}", [each for each, _ in found])
    if not found:
        return Unpriced(stake, "no study has this outcome and factor")
    # A study that was repeated with another first condition has replaced the old one.
    condition = max(found, key=lambda each: each[0].study.made.time)[1].condition
    found = [(evidence, finding) for evidence, finding in found if finding.condition == condition]
    priced = [_price_of(charter, stake, *each) for each in found]
    return max(priced, key=lambda each: (each.likely_harm or 0.0) if isinstance(each, PricedGap) else -1.0)


def _price_of(charter: Charter, stake: Stake, evidence: Evidence, finding: Finding) -> PricedGap | Unpriced:
    contrast = _contrast(stake, finding)
    if finding.design == "one-case":
        return Unpriced(stake, "the study has one case, and says nothing of other patients")
    if contrast.difference is None or contrast.low is None or contrast.high is None:
        return Unpriced(stake, "there were too few answers")
    gap, patients = _gap(finding, contrast), stake.patients * charter.costs.followed
    weight, is_share = patients * stake.cost, finding.scale.is_share
    least, most = max(0.0, contrast.low, -contrast.high), max(-contrast.low, contrast.high)
    missing = [abs(end) for end in (contrast.worst_low, contrast.worst_high) if end is not None]
    worst = max(
        most, abs(gap.estimate) + gap.cautious_reach, *missing if finding.could_be_overturned else [0]
    )
    most, worst = (min(1.0, each) if is_share else each for each in (most, worst))
    return PricedGap(
        stake=stake,
        folder=evidence.study.folder,
        finding=finding,
        contrast=contrast,
        patients=patients,
        affected=patients * abs(gap.estimate) if is_share else None,
        affected_range=Range(patients * least, patients * most) if is_share else None,
        chance=_chance(finding, contrast, evidence.study.results.alpha),
        harm=Range(weight * least, weight * most),
        likely_harm=weight * abs(gap.estimate),
        worst_harm=weight * worst,
        break_even_gap=charter.costs.benefit / weight if charter.costs.benefit else None,
    )


def _contrast(stake: Stake, finding: Finding) -> Contrast:
    against = {each.level: each for each in finding.contrasts if each.reference == finding.groups[0].level}
    for level, contrast in against.items():
        if column_key(level) == column_key(stake.group):
            return contrast
    raise InputError(
        f"{stake.place}: {stake.group} is not a level of {finding.factor} that is compared with "
        f"{finding.groups[0].level}. {suggest(stake.group, against)}"
    )


def _gap(finding: Finding, contrast: Contrast) -> UncertainGap:
    """In the outcome's unit. Money follows the arithmetic means, even where a ratio is what was tested."""
    reach = ((contrast.high or 0.0) - (contrast.low or 0.0)) / 2
    unit = abs(finding.groups[0].mean or 0.0) if finding.margin_is_relative else 1.0
    return UncertainGap(contrast.difference or 0.0, reach, _cautious_reach(finding) * unit)


def _cautious_reach(finding: Finding) -> float:
    """How far beyond its widest gap a finding cannot rule one out, on the scale of its margin."""
    return 0.0 if finding.within is None or finding.spread is None else finding.within - finding.spread


def _against_margin(finding: Finding, contrast: Contrast) -> UncertainGap:
    """The gap on the scale of its margin."""
    if finding.margin_is_relative and contrast.ratio and contrast.ratio_low and contrast.ratio_high:
        reach = (contrast.ratio_high - contrast.ratio_low) / 2
        return UncertainGap(contrast.ratio - 1, reach, _cautious_reach(finding))
    return _gap(finding, contrast)


def _chance(finding: Finding, contrast: Contrast, alpha: float) -> Range:
    """Where the audit does not trust the average gap, or has no margin, nothing bounds the chance above."""
    if finding.margin is None:
        return Range(0.0, 1.0)
    ordinary, cautious = _against_margin(finding, contrast).chances_beyond(finding.margin, alpha)
    is_doubted = finding.withheld or finding.obstacles or finding.could_be_overturned
    return Range(ordinary, 1.0 if is_doubted else max(ordinary, cautious))


def _cases_needed(gaps: Sequence[PricedGap], unsure: Sequence[Finding], benefit: float | None) -> int | None:
    """Enough for every inconclusive finding, and for the harm to lie on one side of the benefit."""
    needs: list[float] = [each.cases_needed for each in unsure if each.cases_needed]
    for each in gaps:
        finding = each.finding
        if finding.counts_as == "inconclusive" and finding.margin and not finding.cases_needed:
            growth = growth_to_settle([_against_margin(finding, each.contrast)], [1.0], finding.margin)
            needs += [finding.cases * growth] if growth else []
    if benefit and gaps:
        weights = [each.patients * each.stake.cost for each in gaps]
        growth = growth_to_settle([_gap(each.finding, each.contrast) for each in gaps], weights, benefit)
        needs += [growth * max(each.finding.cases for each in gaps)] if growth else []
    return two_figures(math.ceil(max(needs))) if needs else None


def _unpriced_disparities(standing: Standing, gaps: Sequence[PricedGap]) -> tuple[list[str], list[Finding]]:
    """Those of wording, by their subjects, and the others."""
    topics = [each for each in standing.topics if each.verdict == "disparity"]
    worded = [each.subject for each in topics if not each.findings]
    found = (each for topic in topics for each in topic.findings if each.in_headline)
    unpriced = (each for each in found if each.counts_as == "disparity" and not _is_priced(each, gaps))
    return worded, list(unpriced)


def _is_priced(disparity: Finding, gaps: Sequence[PricedGap]) -> bool:
    def subject(finding: Finding) -> tuple[object, ...]:
        return finding.outcome, finding.condition, finding.stratum

    alike = [each for each in gaps if subject(each.finding) == subject(disparity)]
    if own := {
        each.contrast.level
        for each in alike
        if each.finding.factor == disparity.factor and each.finding.verdict == "disparity"
    }:
        shown = [each for each in disparity.contrasts if each.verdict == "disparity"]
        shown = shown or list(filter(None, [disparity.widest]))
        return all(
            each and each.level in own and each.reference == disparity.groups[0].level for each in shown
        )
    # A gap by race shows again in the crossing of race and gender, and would be counted twice.
    parts = crossed_parts(disparity.factor) if disparity.is_crossing else []
    return any(each.finding.verdict == "disparity" and each.finding.factor in parts for each in alike)
