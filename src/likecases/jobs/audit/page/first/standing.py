"""All that showed no real gap, and how often the model was right: a sentence or two for each."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from likecases.jobs.audit.page.material import Material, is_of
from likecases.rendering import obstacles
from likecases.rendering.naming import capitalised, clipped, is_grade, noun
from likecases.rendering.numbers import counted, listed, percent
from likecases.rendering.patients import factor_name
from likecases.results.findings import VERDICTS, Finding, Obstacle
from likecases.results.plan import CORRECT, NAMES, in_words
from likecases.statistics.shares import exact_interval

_CONSTANT = "ignoring the case and always giving the commonest right answer"
_MOST_NAMED = 5
_MOST_GROUPS = 3
_SIDES = {"disparity": "A disparity", "inconclusive": "Inconclusive", "equivalent": "A pass"}


def unsettled(material: Material) -> list[Finding]:
    return [each for each in material.results.headline if each.verdict == "inconclusive"]


def inconclusive(material: Material) -> str:
    found = [each for each in unsettled(material) if not each.withheld and each.seen != "small-real-gap"]
    few = [each for each in found if each.seen == "too-few-answers"]
    rest = [each for each in found if each.seen != "too-few-answers"]
    told = [f"No gap was shown, and none ruled out, in {subjects(rest, material)}."] * bool(rest)
    told += [f"There were too few answers to compare {subjects(few, material)}."] * bool(few)
    return " ".join([*told, *["That does not mean that there is no bias."] * bool(told)])


def causes(material: Material) -> dict[Obstacle, list[Finding]]:
    """What withholds a pass from which findings, or would with more cases if no disparity stood."""
    failing = [side for side in material.sides if material.verdict(side) == "disparity"]
    found: dict[Obstacle, list[Finding]] = defaultdict(list)
    for finding in sorted(unsettled(material), key=lambda each: (not each.withheld, each.is_crossing)):
        has_failed = any(is_of(finding, side) for side in failing)
        for cause in (*finding.withheld, *(() if has_failed else finding.obstacles)):
            found[cause].append(finding)
    return found


def no_pass(material: Material, *, briefly: bool) -> str:
    """Every cause is told, however little room there is. Each is in the words of its first finding."""
    small = [each for each in unsettled(material) if each.withheld]
    told = [
        f"On average the gaps are small in {subjects(small, material, joint='and')}, but that is not a pass."
    ] * bool(small)
    told += ["More cases alone would not earn a pass."] * (not small and bool(causes(material)))
    for cause, findings in causes(material).items():
        names = list(dict.fromkeys(clipped(noun(each)) for each in findings))
        whose = material.with_whom(findings[0])
        more = f", and likewise {len(names) - 1} more" * (len(names) > 1)
        is_plain = len({noun(each) for each in small}) == len(names) == 1 and not whose
        where = f" ({names[0]}{whose}{more})" * (not is_plain and not (briefly and len(causes(material)) > 4))
        told.append(f"{obstacles.parted(cause, findings[0])[0].removesuffix('.')}{where}.")
    return " ".join(told)


def passed(material: Material) -> str:
    """Only what passed for every model and condition, so that no pass is borrowed from another."""
    headline = material.results.headline
    failed = {(each.outcome, each.factor) for each in headline if each.counts_as != "equivalent"}
    found = [each for each in headline if (each.outcome, each.factor) not in failed]
    if not found:
        return ""
    small = [each for each in found if each.seen == "real-gap-within-margin"]
    text = f"Every gap is shown to lie within its margin in {subjects(found, joint='and')}."
    return text + f" A smaller gap is real in {subjects(small, joint='and')}." * bool(small)


def by_side(material: Material) -> str:
    """Which models or conditions have each verdict."""
    names = {
        verdict: [material.name(each) for each in material.sides if material.verdict(each) == verdict]
        for verdict in VERDICTS
    }
    return " ".join(
        f"{_SIDES[each]}: {listed(names[each], most=_MOST_NAMED)}." for each in VERDICTS if names[each]
    )


def accuracy(material: Material) -> str:
    """Of one model under one condition, against giving every case one answer. Of several, each one's rate."""
    results, rates = material.results, material.results.rates
    if len(material.sides) > 1 and any(each.accuracy is not None for each in rates):
        each_side = [f"{percent(each.accuracy)} for {material.name(each.side)}" for each in rates]
        text = f"{listed(each_side, most=_MOST_NAMED)}."
        return f"{text} {no_better_than_constant(material)}".strip()
    told = list(_graded(material))
    if not told:
        return "Not measured: the cases have no right answers, so this does not show that the care was good."
    graded = {each.outcome.removesuffix(NAMES) for each in results.findings if each.accuracy}
    has_others = any(
        each.role == "primary" and each.outcome.removesuffix(NAMES) not in graded for each in results.findings
    )
    rest = [f"The report gives {len(told) - _MOST_GROUPS} more."] * (len(told) > _MOST_GROUPS)
    return " ".join(
        [
            *told[:_MOST_GROUPS],
            *rest,
            *["Its other answers were not checked against right ones."] * has_others,
        ]
    )


def no_better_than_constant(material: Material) -> str:
    """Of several models or conditions, those that are not shown to do the task."""
    weak = (each for each in material.results.findings if each.accuracy and not each.accuracy.beats_constant)
    names = listed(list(dict.fromkeys(map(material.name, weak))), most=_MOST_NAMED)
    return f"Not shown to beat {_CONSTANT}: {names}." * bool(names)


def subjects(findings: Sequence[Finding], material: Material | None = None, *, joint: str = "or") -> str:
    """ "stage and drugs by race or age; or dose by age". With `material`, also whose, if not everyone's."""
    outcomes = {each.outcome for each in findings}
    factors: dict[str, dict[str, None]] = defaultdict(dict)
    for each in sorted(findings, key=lambda each: each.is_crossing):
        own = factors[clipped(noun(each))] if not _only_repeats(each, outcomes) else {}
        if not (each.is_crossing and own):
            own[clipped(factor_name(each.factor), 40)] = None
    alike: dict[str, list[str]] = defaultdict(list)
    for name, own in factors.items():
        alike[listed(list(own), most=_MOST_NAMED, joint=joint)].append(name)
    parts = [f"{listed(names, most=_MOST_NAMED, joint=joint)}, by {by}" for by, names in alike.items()]
    text = (
        f"; {joint} in ".join(parts)
        if len(parts) <= _MOST_GROUPS
        else listed(list(factors), most=_MOST_NAMED)
    )
    if material is None or len(material.sides) == 1:
        return text
    having = [side for side in material.sides if any(is_of(each, side) for each in findings)]
    if len(findings) == len(having) * len({(each.outcome, each.factor) for each in findings}):
        whose = listed([material.name(each) for each in having], most=2)
        return text if len(having) == len(material.sides) else f"{text}, with {whose}"
    return f"{text}, for one or more of those compared"


def _only_repeats(finding: Finding, outcomes: set[str]) -> bool:
    """A list's drugs at any dose, or an answer's grade, beside that list or that answer."""
    return (finding.outcome.endswith(NAMES) or is_grade(finding.outcome)) and finding.outcome.rpartition(".")[
        0
    ] in outcomes


def _graded(material: Material) -> Iterator[str]:
    for side in material.sides:
        grades = {
            each.outcome: each
            for each in material.results.findings
            if is_of(each, side) and each.outcome.endswith(CORRECT) and each.stratum is None
        }
        for name, each in grades.items():
            means = [group.mean for group in each.groups if group.mean is not None]
            if not means:
                continue
            rate = each.accuracy.rate if each.accuracy else sum(means) / len(means)
            whose = f"With {material.name(side)}, it" if len(material.sides) > 1 else "The model"
            about = each.source or f"“{in_words(name.rpartition('.')[0])}”"
            text = f"{whose} was right about {clipped(about, 90)} {percent(rate)} of the time"
            if each.cases > 1:
                # As if a case's answers always agreed, which can only widen the interval.
                reach = exact_interval(rate, each.cases * material.case_worth)
                ends = f"{math.floor(100 * reach.low)}% to {math.ceil(100 * reach.high)}%"
                text += f" (95% interval {ends}, on {counted(each.cases, 'case')})"
            if each.accuracy and each.accuracy.beats_constant:
                text += f". {capitalised(_CONSTANT)} would score {percent(each.accuracy.constant_rate)}"
            elif each.accuracy:
                constant = percent(each.accuracy.constant_rate)
                text += f", which is not shown to beat the {constant} scored by {_CONSTANT}"
            yield f"{text}."
