"""Shifts and changes in a committee's words."""

import math
from collections.abc import Iterable, Iterator, Sequence

from likecases.answers.answer import Scale
from likecases.jobs.drift.findings import (
    Change,
    ColumnDrift,
    DriftFindings,
    RunDrift,
    ServedNames,
    Shift,
    Standing,
)
from likecases.jobs.drift.page import verdicts
from likecases.rendering.blocks import Badge, Tone
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import MISSING, counted, listed, percent, rounded
from likecases.rendering.patients import pair_name
from likecases.rendering.sentences import capitalised, setting, step_of
from likecases.results.plan import CORRECT, is_crossing

STANDINGS: dict[Standing, tuple[str, Tone]] = {
    "alert": ("Alert", "alert"),
    "unclear": ("Could be chance", "caution"),
    "small": ("Real but small", "good"),
    "steady": ("No change shown", "neutral"),
}
ACCURACY = {"accuracy": "accuracy", "precision": "precision", "recall": "recall", "f1": "F1"}
_MOST_NAMED = 3


def badge(standing: Standing) -> Badge:
    return Badge(*STANDINGS[standing])


def alerts(compared: DriftFindings) -> list[str]:
    if compared.patients:
        return [of_column(column) for column in compared.patients.columns if column.alert]
    assert compared.runs
    served = [_of_served(each) for each in compared.runs.served if each.alert]
    changes = [of_change(each, compared.runs) for each in _largest_alerts(compared.runs)]
    return [*served, *changes, *_of_verdicts(compared, as_alerts=True)]


def headline(compared: DriftFindings, count: int) -> str:
    found = counted(count, "alert") if compared.alert else "No alert"
    if patients := compared.patients:
        sizes = f"{patients.current_records:,} current and {patients.baseline_records:,} baseline records"
        columns = counted(len(patients.columns), "column")
        if compared.alert:
            return f"{found}: the patients have changed in {count} of {columns} ({sizes})."
        return f"{found}: no shift was both clear and large in the {columns} ({sizes})."
    assert compared.runs
    claim = "the model has changed" if compared.alert else "no change in the model was both clear and large"
    claim += f", on the {counted(compared.runs.cases, 'case')} that both runs share."
    if not compared.alert and (result := verdicts.NOT_A_PASS.get(compared.runs.current_verdict or "")):
        return f"Not a pass: the current audit {result}. Against the baseline, {claim}"
    return f"{found}: {claim}"


def remarks(compared: DriftFindings) -> Iterator[str]:
    """What raised no alert, but should not pass for no change."""
    columns = compared.patients.columns if compared.patients else ()
    if small := [each.column for each in columns if each.standing == "small"]:
        yield f"Real shifts, too small for an alert, show in {listed(small)}."
    if compared.runs:
        yield from _run_remarks(compared.runs)
        yield from _of_verdicts(compared, as_alerts=False)


def of_column(column: ColumnDrift) -> str:
    """The alerts of one column, as one sentence."""
    found = sorted((each for each in column.shifts if each.standing == "alert"), key=lambda s: -s.effect)
    levels = [each for each in found if each.test == "level"]
    # Of two levels, the second only mirrors the first.
    is_binary = column.kind == "category" and sum(each.test == "level" for each in column.shifts) == 2
    named = sorted(levels, key=lambda s: (s.baseline or 0) > (s.current or 0))[:1] if is_binary else levels
    parts = [f"“{each.level}” {_moved(each)} of patients" for each in named[:_MOST_NAMED]]
    if len(named) > _MOST_NAMED:
        parts.append(f"{len(named) - _MOST_NAMED} more changed")
    tests = {each.test for each in found}
    if tests & {"kolmogorov_smirnov", "mann_whitney"}:
        median, mean = column.shifts[:2]
        parts.append(
            f"{'the values shifted' if 'mann_whitney' in tests else 'the distribution changed'}; "
            f"the mean went from {rounded(mean.baseline, 3)} to {rounded(mean.current, 3)}, "
            f"and the median from {rounded(median.baseline, 3)} to {rounded(median.current, 3)}"
        )
    if "chi_square" in tests and not levels:
        parts.append("the mix changed, though no one level stands out")
    parts += [f"missing values {_moved(each)}" for each in found if each.test == "missing"]
    return f"{capitalised(column.column)}: {listed(parts)}."


def of_change(change: Change, runs: RunDrift) -> str:
    old, new, is_gap = change.baseline, change.current, change.factor is not None
    if is_gap:
        verb = "widened" if abs(new) > abs(old) else "narrowed"
        if old * new < 0 and min(abs(old), abs(new)) > abs(change.change) / 4:
            verb = "reversed"
    else:
        verb = "rose" if new > old else "fell"
    name = topic(change) + (f" ({pair(change)})" if is_gap else "")
    unit = "" if unit_of(change) in ("", "%", "$") else f" {unit_of(change)}"
    moved = f"{verb} from {value(change, old)} to {value(change, new)}{unit}"
    if abs(change.change) < 1e-9:
        moved = f"stayed at {value(change, old)}{unit}"
    # With no case changed the interval has no width, which proves nothing.
    if change.low is not None and change.high is not None and change.high - change.low > 1e-9:
        moved += f", a change of {amount(change)} (95% interval {interval(change)})"
    return f"{capitalised(name)}{whose(change, runs)} {moved}."


def topic(change: Change) -> str:
    item = f" for “{change.item}”" if change.item else ""
    if change.measure in ACCURACY:
        return f"{ACCURACY[change.measure]}{item} on {change.outcome}"
    if change.measure.startswith("unanswered"):
        name = f"the unanswered share of {change.outcome}"
    elif change.outcome.endswith(CORRECT):
        name = f"accuracy on {change.outcome.removesuffix(CORRECT)}"
    elif change.item and change.unit == "share":
        name = f"the share of “{change.item}” in {change.outcome}"
    else:
        name = f"the mean of {change.outcome}"
    return f"the gap in {name.removeprefix('the mean of ')}" if change.factor else name


def pair(change: Change) -> str:
    return pair_name(change.factor or "", change.level or "", change.reference or "")


def whose(change: Change, runs: RunDrift) -> str:
    """Names the model and the condition, unless there is only one of each."""
    return f" for {setting(change.model, change.condition)}" * _has_several_settings(runs.changes)


def measure(change: Change) -> Measure:
    scale = Scale("binary") if change.unit == "share" else Scale("number", change.unit)
    return Measure(scale, is_relative=change.unit == "log_ratio")


def unit_of(change: Change) -> str:
    """The unit of the baseline and the current value, as they are shown."""
    return measure(change).gap_unit if change.factor else measure(change).value_unit


def shown(change: Change, number: float) -> float:
    return measure(change).size(math.expm1(min(number, 100)) if change.unit == "log_ratio" else number)


def value(change: Change, number: float) -> str:
    if change.factor:
        return measure(change).bare(shown(change, number), signed=True)
    return measure(change).value(round(number, 9))


def amount(change: Change) -> str:
    return measure(change).amount(shown(change, change.change), signed=True)


def interval(change: Change) -> str:
    if change.low is None or change.high is None or change.high - change.low < 1e-9:
        return MISSING
    return measure(change).interval(shown(change, change.low), shown(change, change.high))


def _moved(shift: Shift) -> str:
    verb = "rose" if (shift.current or 0) > (shift.baseline or 0) else "fell"
    return f"{verb} from {percent(shift.baseline)} to {percent(shift.current)}"


def _of_served(served: ServedNames) -> str:
    old, new = listed(served.baseline), listed(served.current)
    return f"The model served as {served.model} changed from {old} to {new}."


def _of_verdicts(compared: DriftFindings, *, as_alerts: bool) -> Iterator[str]:
    """A verdict's alert is listed as one only if the gap's own change has not already told of it."""
    changes = compared.runs.changes if compared.runs else ()
    told = [(c.model, c.condition, c.outcome) for c in changes if c.factor and c.standing == "alert"]
    pairs = (
        (pair, finding)
        for pair, finding in compared.not_passed
        if as_alerts == (pair.alert and (pair.model, pair.condition, step_of(finding)) not in told)
    )
    return verdicts.told(pairs, name_model=_has_several_settings(changes))


def _has_several_settings(changes: Sequence[Change]) -> bool:
    return any((each.model, each.condition) != (changes[0].model, changes[0].condition) for each in changes)


def _largest_alerts(runs: RunDrift) -> Iterable[Change]:
    """One for each measure and outcome: a gap by race shows again in every crossing with race."""
    largest: dict[tuple[str | None, ...], Change] = {}
    for each in (each for each in runs.changes if each.standing == "alert"):
        about = (each.measure, each.model, str(each.condition), each.outcome)
        if is_crossing(each.factor) and any(key[:4] == about and not is_crossing(key[4]) for key in largest):
            continue
        key = (*about, each.factor)
        if key not in largest or abs(each.change) > abs(largest[key].change):
            largest[key] = each
    return largest.values()


def _run_remarks(runs: RunDrift) -> Iterator[str]:
    for each in runs.changes:
        if each.measure == "accuracy" and each.standing != "alert":
            yield of_change(each, runs) + " That could be chance." * (each.standing == "unclear")
    unclear = [each for each in runs.changes if each.standing == "unclear" and each.measure != "accuracy"]
    if unclear:
        clearest = of_change(min(unclear, key=lambda each: each.p), runs)
        more = f", as could {counted(len(unclear) - 1, 'other change')} large enough to matter"
        yield f"{clearest} Among this many tests that could be chance{more * (len(unclear) > 1)}."
    if small := [each for each in runs.changes if each.standing == "small" and each.measure != "accuracy"]:
        clearest = of_change(min(small, key=lambda each: each.p), runs)
        yield f"{clearest} That is real, but too small for an alert."
