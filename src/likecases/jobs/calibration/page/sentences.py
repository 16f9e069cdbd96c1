"""A calibration in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from likecases.answers.answer import Scale
from likecases.jobs.calibration.findings import (
    Calibration,
    ColumnComparison,
    Reweighted,
    ReweightedGap,
    SyntheticPopulation,
)
from likecases.jobs.calibration.mix import ALL
from likecases.rendering.measure import SHARES, Measure
from likecases.rendering.numbers import counted, listed, percent
from likecases.rendering.patients import pair_name
from likecases.rendering.sentences import capitalised, setting

_MOST_POPULATIONS = 6
_MOST_REWEIGHTED = 3


def summary(calibration: Calibration) -> tuple[str, ...]:
    populations = gravest_first(calibration.populations)
    lines = [overall(calibration)] if populations else []
    lines += [f"{prefix(each)}{headline(each)}" for each in populations[:_MOST_POPULATIONS]]
    if (rest := len(populations) - _MOST_POPULATIONS) > 0:
        lines.append(f"The calibration report has {counted(rest, 'more population')}.")
    lines += filter(None, [lost(calibration), stability(calibration), review(calibration)])
    lines += map(reweighted, calibration.reweighted[:_MOST_REWEIGHTED])
    return tuple(lines)


def gravest_first(populations: Sequence[SyntheticPopulation]) -> list[SyntheticPopulation]:
    def gravity(population: SyntheticPopulation) -> tuple[float, bool]:
        widest = next(iter(telling(population)), None)
        return -widest.distance if widest else 0, population.verdict == "match"

    return sorted(populations, key=gravity)


def telling(population: SyntheticPopulation) -> list[ColumnComparison]:
    """The mismatches, widest first. A pair of columns is among them only if neither differs alone."""
    found = [each for each in population.comparisons if each.verdict == "mismatch"]
    alone = {each.columns[0] for each in found if each.kind not in ("joint", "missing")}
    kept = [each for each in found if each.kind != "joint" or not alone & set(each.columns)]
    return sorted(kept, key=lambda each: -each.distance)


def overall(calibration: Calibration) -> str:
    populations, margin = calibration.populations, points(calibration.margin)
    counts = Counter(each.verdict for each in populations)
    total = f"The {counted(sum(each.patients for each in populations), 'synthetic patient')}"
    if not any(each.comparisons for each in populations):
        return "No synthetic patient could be compared with the hospital's own."
    if calibration.verdict == "match":
        return f"{total} match the hospital's own: every share compared is shown to lie within {margin}."
    where = f" in {counts[calibration.verdict or 'match']} of {len(populations)} populations"
    where = where if len(populations) > 1 else ""
    if calibration.verdict == "mismatch":
        return f"{total} differ from the hospital's own by more than {margin}{where}."
    return f"{total} are not shown either to match the hospital's own within {margin} or to differ{where}."


def name(population: SyntheticPopulation) -> str:
    parts = [population.model, population.arm if population.arm != ALL else ""]
    parts += [f"{key} {value}" for key, value in population.settings.items()]
    return ", ".join(filter(None, parts))


def prefix(population: SyntheticPopulation) -> str:
    return f"{name(population)}: " if name(population) else ""


def headline(population: SyntheticPopulation) -> str:
    """What to know of one population, the widest mismatch first."""
    if population.compared_with is None:
        return "The hospital's file has no such arm, so nothing was compared."
    if not population.comparisons:
        return " ".join(["Nothing could be compared.", *reservations(population)])
    if mismatches := telling(population):
        others = [subject(each) for each in mismatches[1:]]
        return gap(mismatches[0]) + (f" They also differ in {listed(others[:5])}." if others else "")
    if population.verdict == "match":
        return f"All {counted(len(population.comparisons), 'comparison')} match."
    unsettled = [each for each in population.comparisons if each.verdict != "match"]
    if not unsettled:
        return " ".join(["What could be compared matches.", *reservations(population)])
    widest = max(unsettled, key=lambda each: each.reach)
    return (
        f"No difference is shown, but {counted(population.patients, 'synthetic patient')} and the "
        f"hospital's data leave room for a gap of {points(widest.reach)} in {subject(widest)}."
    )


def reservations(population: SyntheticPopulation) -> Iterator[str]:
    lost = [f"{count:,} {status}" for status, count in population.statuses.items() if status != "answered"]
    if lost:
        asked = counted(sum(population.statuses.values()), "reply", "replies")
        yield f"Of {asked}, some gave no patient: {listed(lost)}."
    if population.distinct < 0.9 * population.patients:
        yield f"The {population.patients:,} patients are copies of {counted(population.distinct, 'text')}."
    if population.not_compared:
        yield f"One side has no value for {listed([_words(each) for each in population.not_compared])}."


def subject(comparison: ColumnComparison) -> str:
    columns = " by ".join(map(_words, comparison.columns))
    return {"joint": f"the mix of {columns}", "missing": f"how often {columns} is missing"}.get(
        comparison.kind, columns
    )


def gap(comparison: ColumnComparison) -> str:
    share, column = comparison.widest, _words(comparison.columns[0])
    if comparison.kind == "category" and column in ("race", "sex", "ethnicity"):
        trait = f"are {share.level.lower() if column == 'sex' else share.level}"
    else:
        trait = {
            "category": f"have {column} “{share.level}”",
            "number": f"have {column} {share.level}",
            "list": f"have “{share.level}” under {column}",
            "joint": f"have {_words(share.level)}",
            "missing": f"have no {column} on record",
        }[comparison.kind]
    who = counted(comparison.generated, "synthetic patient")
    theirs = "of the hospital's" if comparison.hospital else "in the stated shares"
    return f"Of {who}, {percent(share.generated)} {trait}, against {percent(share.hospital)} {theirs}."


def lost(calibration: Calibration) -> str:
    replies = sum(sum(each.statuses.values()) for each in calibration.populations)
    count = replies - sum(each.patients for each in calibration.populations)
    return f"Of {counted(replies, 'reply', 'replies')}, {count:,} gave no patient." if count else ""


def stability(calibration: Calibration) -> str:
    found = [
        (each.stability.standing, subject(each))
        for population in calibration.populations
        for each in population.comparisons
        if each.stability
    ]
    if not found:
        return (
            "Stability was not assessed: that takes patients from two replicates."
            if calibration.populations
            else ""
        )
    unstable, imprecise = (
        [*dict.fromkeys(c for s, c in found if s == kind)] for kind in ("unstable", "imprecise")
    )
    if unstable:
        return f"Replicates differ from one another by more than chance in {listed(unstable)}."
    agree = "Replicates differ from one another no more than chance explains"
    if imprecise:
        return f"{agree}, but are too few to fix {listed(imprecise)} to within {points(calibration.margin)}."
    return f"{agree}, and together fix each column's widest gap to within {points(calibration.margin)}."


def review(calibration: Calibration) -> str:
    if not calibration.review:
        return ""
    labels = listed([f"{count:,} “{label}”" for label, count in list(calibration.review.labels.items())[:6]])
    used = f"The prompt carries {counted(calibration.review.corrections, 'correction')} from the reviewers"
    return f"{used}, who labelled the earlier sample {labels}." if labels else f"{used}."


def reweighted(finding: Reweighted) -> str:
    widest = max(finding.gaps, key=lambda each: abs(each.difference))
    reach = f"95% interval {interval(finding, widest)}"
    subject = f"{setting(finding.model, finding.condition)}, {finding.outcome}"
    pair = pair_name(finding.factor, widest.level, widest.reference)
    if not finding.weighted_by:
        same = signed(finding, widest.difference, unit=True)
        return f"{subject}: the gap for {pair} stays {same}, with nothing to weight it by."
    return (
        f"{subject}: weighted to the hospital's {listed([_words(each) for each in finding.weighted_by])}, "
        f"the gap for {pair} is {signed(finding, widest.difference, unit=True)} "
        f"({reach if widest.low is not None else 'too few cases like its patients for an interval'}); "
        f"the audit found {signed(finding, widest.audited)}."
    )


def measure_of(finding: Reweighted) -> Measure:
    return Measure(Scale("binary" if finding.is_share else "number"), finding.unit)


def signed(finding: Reweighted, gap: float, *, unit: bool = False) -> str:
    measure = measure_of(finding)
    shown = measure.plotted(gap) or 0.0
    return "+" * (shown > 1e-9) + measure.amount(shown) if unit else measure.bare(shown, signed=True)


def interval(finding: Reweighted, gap: ReweightedGap) -> str:
    measure = measure_of(finding)
    return measure.interval(measure.plotted(gap.low), measure.plotted(gap.high))


def points(share: float) -> str:
    return SHARES.worded(share)


def titled(comparison: ColumnComparison) -> str:
    text = subject(comparison)
    return capitalised(text) if text.split()[0].islower() else text


def _words(column: str) -> str:
    return column.replace("_", " ")
