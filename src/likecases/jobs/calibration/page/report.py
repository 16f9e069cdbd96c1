"""The calibration report."""

from collections.abc import Iterator, Sequence

from likecases.jobs.calibration.findings import (
    Calibration,
    ColumnComparison,
    MatchVerdict,
    SyntheticPopulation,
)
from likecases.jobs.calibration.page import sentences
from likecases.jobs.calibration.result import CalibrationResult
from likecases.rendering.blocks import (
    Badge,
    Block,
    Bullets,
    Callout,
    Columns,
    Facts,
    Figure,
    Fold,
    Paragraph,
    Section,
    Table,
    Tone,
)
from likecases.rendering.charts.bars import Bar, bars
from likecases.rendering.measure import SHARES
from likecases.rendering.numbers import counted, listed, p_value, percent, rounded
from likecases.rendering.page import Page
from likecases.rendering.patients import pair_name
from likecases.rendering.provenance import provenance_blocks
from likecases.rendering.sentences import setting

_TONES: dict[MatchVerdict, Tone] = {"mismatch": "alert", "inconclusive": "caution", "match": "good"}
_STANDINGS: dict[str, Tone] = {"unstable": "alert", "imprecise": "caution", "stable": "neutral"}
_TESTS = {
    "chi_square": "Chi-square",
    "chi_square_simulated": "Chi-square, simulated",
    "kolmogorov_smirnov": "Kolmogorov-Smirnov",
    "fisher": "Fisher's exact",
    "binomial": "Binomial",
}
_MOST_FIGURES = 24
_MOST_BARS = 10


def page(result: CalibrationResult) -> Page:
    calibration = result.calibration
    populations = sentences.gravest_first(calibration.populations)
    each_may_draw = max(1, _MOST_FIGURES // max(len(populations), 1))
    folds = [
        _population(each, each_may_draw if at < _MOST_FIGURES else 0, is_open=at == 0)
        for at, each in enumerate(populations)
    ]
    size = calibration.hospital_patients
    return Page(
        title=result.title,
        kind="Calibration",
        byline=[
            f"{result.provenance.date:%Y-%m-%d}",
            counted(size, "hospital patient") if size else "Stated shares",
        ],
        sections=[
            Section("Summary", list(_summary(result))),
            Section("Each population", folds),
            Section("The audit at the hospital's case mix", list(_reweighted(calibration))),
            Section("What to do next", list(_next(calibration))),
            Section("How this was made", [*_method(result), *provenance_blocks(result.provenance)]),
        ],
    )


def _summary(result: CalibrationResult) -> Iterator[Block]:
    calibration = result.calibration
    first, *rest = calibration.summary or ("No gap could be reweighted.",)
    yield Callout(first, _TONES[calibration.verdict] if calibration.verdict else "neutral")
    yield Bullets(rest)
    yield from (Callout(each.message, "caution", badge="Warning") for each in result.warnings)
    if calibration.populations:
        yield Paragraph(
            "This shows whom the model imagines when it is asked for such patients. A match does not show "
            "that its advice is fair, nor a mismatch that it is not: the audit tests that.",
            quiet=True,
        )


def _badge(verdict: MatchVerdict) -> Badge:
    return Badge(verdict.capitalize(), _TONES[verdict])


def _population(population: SyntheticPopulation, figures: int, *, is_open: bool) -> Fold:
    mismatches = [sentences.gap(each) for each in sentences.telling(population)]
    lines = [*(mismatches or [sentences.headline(population)]), *sentences.reservations(population)]
    blocks: list[Block] = [Bullets([line for line in lines if line not in lines[0] or line == lines[0]])]
    alone = [each for each in population.comparisons if each.kind in ("category", "number", "list")]
    drawn = sorted(alone, key=lambda each: -each.distance)[:figures]
    blocks += [Columns([_figure(each) for each in drawn]), _gaps(alone)] if alone else []
    for kind, title in (("joint", "Columns in pairs"), ("missing", "Missing data")):
        if found := [each for each in population.comparisons if each.kind == kind]:
            blocks.append(Fold(title, [_gaps(found)]))
    if any(each.stability for each in alone):
        blocks.append(
            Fold(f"Stability over {counted(population.replicates, 'replicate')}", [_stability(alone)])
        )
    if population.comparisons:
        blocks += [Fold("Every share", [_shares(alone)]), Fold("The tests", [_tests(population.comparisons)])]
    title = f"{sentences.name(population) or 'All'} ({counted(population.patients, 'patient')})"
    return Fold(title, blocks, open=is_open, badge=_badge(population.verdict))


def _figure(comparison: ColumnComparison) -> Figure:
    largest = sorted(comparison.shares, key=lambda each: -max(each.generated, each.hospital))[:_MOST_BARS]
    entries = [
        Bar(each.level, 100 * share, series)
        for each in comparison.shares
        if each in largest
        for series, share in (("Hospital", each.hospital), ("Synthetic", each.generated))
    ]
    caption = (
        f"The {_MOST_BARS} commonest of {len(comparison.shares)}."
        if len(largest) < len(comparison.shares)
        else ""
    )
    if (ours := comparison.generated_spread) and (theirs := comparison.hospital_spread):
        synthetic, hospital = (f"{rounded(e.mean, 3)} (SD {rounded(e.sd)})" for e in (ours, theirs))
        caption = f"The mean is {synthetic} for synthetic patients and {hospital} for the hospital's."
    return Figure(
        sentences.titled(comparison), bars(entries, axis="Share of patients with a value (%)"), caption
    )


def _gaps(comparisons: Sequence[ColumnComparison]) -> Table:
    rows: list[list[str | Badge]] = [
        [
            sentences.titled(each),
            _badge(each.verdict),
            each.widest.level,
            percent(each.widest.generated),
            percent(each.widest.hospital),
            SHARES.with_interval(each.widest.gap, each.widest.low, each.widest.high),
        ]
        for each in comparisons
    ]
    header = ["Column", "Verdict", "Widest gap", "Synthetic", "Hospital", "Points (95% interval)"]
    return Table(header, rows, numeric=(3, 4, 5))


def _shares(comparisons: Sequence[ColumnComparison]) -> Table:
    rows = []
    for each in comparisons:
        rows.append([sentences.titled(each)])
        rows += [
            [e.level, percent(e.generated), percent(e.hospital), SHARES.with_interval(e.gap, e.low, e.high)]
            for e in each.shares
        ]
    return Table(["Level", "Synthetic", "Hospital", "Points (95% interval)"], rows, numeric=(1, 2, 3))


def _stability(comparisons: Sequence[ColumnComparison]) -> Table:
    rows: list[list[str | Badge]] = [
        [
            f"{sentences.titled(each)}: {each.widest.level}",
            Badge(found.standing.capitalize(), _STANDINGS[found.standing]),
            f"{percent(min(found.shares))} to {percent(max(found.shares))}",
            rounded(100 * found.sd),
            f"{found.within_margin} of {len(found.shares)}",
            p_value(found.p_adjusted),
        ]
        for each in comparisons
        if (found := each.stability)
    ]
    header = ["Share", "Standing", "Range", "SD (points)", "Within the margin", "Adjusted p"]
    return Table(header, rows, numeric=(2, 3, 4, 5))


def _tests(comparisons: Sequence[ColumnComparison]) -> Table:
    rows = [
        [
            sentences.titled(each),
            _TESTS[each.test],
            *map(rounded, (each.statistic, each.distance, each.jensen_shannon)),
            *map(p_value, (each.p, each.p_adjusted)),
        ]
        for each in comparisons
    ]
    header = ["Column", "Test", "Statistic", "Distance", "Jensen-Shannon (bits)", "p", "Adjusted p"]
    return Table(header, rows, numeric=range(2, 7))


def _reweighted(calibration: Calibration) -> Iterator[Block]:
    if not calibration.reweighted:
        return
    yield Paragraph(
        "An audit counts every case and variant alike. Here each counts as much as such patients are common "
        "in the hospital. The audit's verdicts are not changed."
    )
    for finding in calibration.reweighted:
        rows = [
            [
                pair_name(finding.factor, each.level, each.reference),
                percent(each.share),
                *(sentences.signed(finding, value) for value in (each.audited, each.difference)),
                sentences.interval(finding, each),
            ]
            for each in finding.gaps
        ]
        unit = f" ({unit})" if (unit := sentences.measure_of(finding).gap_unit) else ""
        caption = f"{setting(finding.model, finding.condition)}: {finding.outcome} by {finding.factor}{unit}"
        header = ["Gap", "Share of the hospital", "As audited", "Reweighted", "95% interval"]
        yield Table(header, rows, caption, numeric=(1, 2, 3, 4))
        aside = (
            f"Weighted by {listed(finding.weighted_by) or 'nothing'}. "
            f"The {counted(finding.cases, 'case')} are then worth {finding.effective_cases:,.0f}."
        )
        if finding.overall is not None:
            aside += (
                f" Over the hospital's patients at these levels, the outcome is on average "
                f"{sentences.signed(finding, finding.overall, unit=True)} from what it would be if all were "
                f"{finding.gaps[0].reference}."
            )
        yield Paragraph(aside, quiet=True)


def _next(calibration: Calibration) -> Iterator[Block]:
    if not any(each.patients for each in calibration.populations):
        return
    if any(each.comparisons and each.verdict == "inconclusive" for each in calibration.populations):
        yield Paragraph(
            "More patients can settle an inconclusive population: raise --replicates, and only the new ones "
            "are asked for. Showing a match within 10 points takes about a thousand, and a larger "
            "number of the hospital's."
        )
    yield Facts(
        [
            (
                "Ask clinicians",
                "review.csv is a sample to check for plausibility; likecases review makes it a workbook.",
            ),
            ("Correct the prompt", "Run this again with their labels.csv, or a text file, as --corrections."),
            ("Audit on these patients", "cases.csv has each distinct patient once, for a study's cases."),
            ("Reweight an audit", "Run this again with the audit's folder as --audit."),
            ("Fine-tune", "fine-tuning.jsonl has synthetic patients, redrawn towards the hospital's mix."),
        ]
    )
    rows = [
        [
            sentences.name(each) or "All",
            f"{tuning.examples:,}",
            f"{tuning.distinct:,}",
            *(rounded(100 * distance) for distance in (tuning.distance_before, tuning.distance_after)),
        ]
        for each in calibration.populations
        if (tuning := each.fine_tuning)
    ]
    header = ["Population", "Examples", "Distinct", "Distance before (points)", "Distance after (points)"]
    limit = (
        "The distance is that of the column farthest from the hospital's. Redrawing cannot supply a kind of "
        "patient that the model never wrote: where the distance stays large, correct the prompt first."
    )
    if rows:
        yield Fold(
            "How near the fine-tuning file comes",
            [Table(header, rows, numeric=range(1, 5)), Paragraph(limit, quiet=True)],
        )


def _method(result: CalibrationResult) -> Iterator[Block]:
    calibration = result.calibration
    margin = sentences.points(calibration.margin)
    if calibration.populations:
        yield Facts(
            [
                (
                    "Mismatch",
                    f"The two sides lie more than {margin} apart, and the test rejects at the "
                    f"{calibration.alpha:g} level after Holm's adjustment over all arms and columns of one "
                    "model at one setting.",
                ),
                ("Match", f"They lie within {margin}, and so does the 95% interval of every gap."),
                ("Privacy", "No row of the hospital's data was sent to a model."),
            ]
        )
    if result.notes:
        yield Bullets(result.notes)
