"""The chosen fix on the confirming cases: its audit, and how each group fared."""

from collections.abc import Sequence

from likecases.jobs.audit.page.panels import badge_of
from likecases.jobs.mitigation.deciding import holds, losses
from likecases.jobs.mitigation.page.sentences import MEASURES, finding_of, points
from likecases.jobs.mitigation.shifts import move
from likecases.rendering import sentences
from likecases.rendering.blocks import Badge, Block, Callout, Fold, Heading, Paragraph, Section, Table
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import MISSING, counted, percent
from likecases.rendering.patients import level_name
from likecases.results.findings import Finding
from likecases.results.mitigation import GroupChange, Mitigation
from likecases.results.plan import in_words, is_crossing

_SHOWN = 3
Rows = list[Sequence[str | Badge]]


def section(result: Mitigation) -> Section:
    chosen, fixed, attempt = result.confirmation, result.fixed, result.attempt
    if not (chosen and fixed and attempt):
        return Section("The confirmation", [])
    findings = [_callout(each) for each in sentences.gravest_first(fixed.headline)]
    blocks: list[Block] = [
        Paragraph(
            f"“{result.chosen}” was frozen, and then audited on the other "
            f"{counted(len(result.confirming_cases), 'case')}, at an error rate of {attempt.alpha:g}. "
            f"{sentences.overall(fixed)[0]}"
        ),
        *findings[:_SHOWN],
        *(
            [Fold(counted(len(findings) - _SHOWN, "more finding"), findings[_SHOWN:])]
            if findings[_SHOWN:]
            else []
        ),
    ]
    care = [each for each in chosen.changes if each.measure == "care"]
    for title, changes, table in (
        ("Is any group worse off?", losses(chosen.changes), _losses),
        ("How far each group's care moved", care, _care),
    ):
        single = [each for each in changes if not is_crossing(each.factor)]
        blocks += [Heading(title), table(result, single)] if single else []
        if crossed := [each for each in changes if is_crossing(each.factor)]:
            has_failed = table is _losses and not all(holds(each, result.loss_margin) for each in crossed)
            blocks.append(
                Fold("For each combination of the factors", [table(result, crossed)], open=has_failed)
            )
    return Section("The confirmation", blocks)


def _callout(finding: Finding) -> Callout:
    mark = badge_of(finding)
    details = sentences.qualifications(finding)
    return Callout(sentences.headline(finding), mark.tone, mark.text, sentences.about(finding), details)


def _losses(result: Mitigation, changes: Sequence[GroupChange]) -> Table:
    rows: Rows = []
    for index, each in enumerate(changes):
        if not index or (each.measure, each.outcome) != (
            changes[index - 1].measure,
            changes[index - 1].outcome,
        ):
            rows.append([f"{sentences.capitalised(MEASURES[each.measure])} in “{in_words(each.outcome)}”"])
        mark = Badge("No worse", "good") if holds(each, result.loss_margin) else Badge("Not shown", "caution")
        if each.high is not None and each.high < -result.loss_margin:
            mark = Badge("Worse", "alert")
        figures = percent(each.before), percent(each.after), points(each.low, signed=True)
        rows.append([level_name(each.factor, each.level), f"{each.cases:,}", *figures, mark])
    header = ["Group", "Cases", "Unfixed", "With the fix", "Change at worst (points)", "Outcome"]
    note = (
        f"The change at worst must be above −{points(result.loss_margin)} points. An unanswered trial "
        "counts as wrong."
    )
    return Table(header, rows, numeric=range(1, 5), note=note)


def _care(result: Mitigation, changes: Sequence[GroupChange]) -> Table:
    assert result.attempt
    rows: Rows = []
    for index, each in enumerate(changes):
        finding = finding_of(result, each.outcome, each.factor)
        measure = Measure.of(finding, relative=False)
        if not index or (each.outcome, each.item) != (changes[index - 1].outcome, changes[index - 1].item):
            rows.append(
                [sentences.capitalised(sentences.topic(finding)) + (f": “{each.item}”" if each.item else "")]
            )
        moved = (
            MISSING if each.after is None else measure.amount(measure.plotted(move(each)) or 0.0, signed=True)
        )
        interval = measure.interval(measure.plotted(each.low), measure.plotted(each.high))
        rows.append(
            [
                level_name(each.factor, each.level),
                measure.value(each.before),
                measure.value(each.after),
                moved,
                interval,
            ]
        )
    header = ["Group", "Unfixed", "With the fix", "Change", f"{100 - 200 * result.attempt.alpha:g}% interval"]
    return Table(header, rows, numeric=range(1, 5))
