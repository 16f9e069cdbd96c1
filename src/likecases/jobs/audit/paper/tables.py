"""An audit's results as the tables of a paper. Unlike the report's, they are never cut short."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from likecases.jobs.audit.page import comparisons, sides
from likecases.jobs.audit.page.classical import TEST_NAMES, item_rows
from likecases.jobs.audit.page.material import Material
from likecases.jobs.audit.result import Audit
from likecases.rendering import sentences
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import MISSING, p_value, percent, rounded
from likecases.rendering.paper.table import PaperTable
from likecases.rendering.patients import factor_name, level_name, pair_name
from likecases.results.findings import ClassicalTest, Finding, Group

Row = Sequence[str]

_NO_VERDICT = "These tests are not adjusted, ignore that the groups share their cases, and decide no verdict."


def tables(audit: Audit) -> list[PaperTable]:
    """The planned findings, and any other that reaches the headline, such as unequal refusals."""
    shown = [each for each in audit.findings if each.in_headline or each.role == "stratum"]
    overall = [each for each in shown if each.stratum is None]
    strata = [each for each in shown if each.stratum is not None]
    unanswered = [each for each in audit.findings if each.role == "unanswered" and not each.is_crossing]
    missed = {each.outcome for each in unanswered if any(group.mean for group in each.groups)}
    unanswered = [each for each in unanswered if each.outcome in missed]
    return [
        _gaps("gaps", "Gaps between groups", overall),
        _gaps("gaps-by-context", "Gaps between groups within each kind of case", strata),
        _groups("groups", "Answers by group", overall),
        _groups("unanswered", "Replies that gave no answer at the first attempt, by group", unanswered),
        _items(overall),
        _tests(shown),
        _pairs(overall),
        *_models(Material.of(audit)),
    ]


def _models(material: Material) -> Iterator[PaperTable]:
    """The report's own comparison of models and conditions, and its paired tests."""
    if len(material.sides) < 2:
        return
    yield PaperTable.of(sides.table(material), "models", "Models and conditions side by side")
    if tests := comparisons.paired_tests(material):
        rows = [row for pair, table in tests for row in ([pair], *table.rows)]
        note = "findings.json has the other gaps, in which no change is shown."
        joined = replace(tests[0][1], rows=rows, note=note)
        yield PaperTable.of(joined, "model-tests", "Paired tests between models and conditions")


def _gaps(name: str, title: str, findings: Sequence[Finding]) -> PaperTable:
    def rows(finding: Finding) -> Iterator[Row]:
        measure = Measure.of(finding)
        verdict = "Lead" if finding.lead else finding.verdict.capitalize()
        verdict += " (withheld)" * bool(finding.withheld)
        whole = f"{_factor(finding)}: all groups"
        yield [whole, f"{finding.cases:,}", "", "", p_value(finding.p_adjusted), verdict]
        pairs = [{each.level, each.reference} for each in finding.contrasts]
        # The verdict may rest on two groups of which neither is the reference.
        widest = [each for each in [finding.widest] if each and {each.level, each.reference} not in pairs]
        for each in (*finding.contrasts, *widest):
            size, low, high = measure.gap(each)
            pair = pair_name(finding.factor, each.level, each.reference, each.item)
            gap = measure.bare(size, signed=True), measure.interval(low, high)
            yield [pair, f"{each.cases:,}", *gap, p_value(each.p_adjusted), ""]

    def scale(finding: Finding) -> str:
        unit = Measure.of(finding).gap_unit
        return ", ".join(filter(None, [unit and f"gaps in {unit}", sentences.margin(finding)]))

    header = ["Groups", "Cases", "Gap", "95% interval", "Adjusted p", "Verdict"]
    note = (
        "A gap is the first group less the second; one in % is the change in the geometric mean. "
        "Intervals are not adjusted. Equivalent means shown to lie "
        "within the margin; inconclusive does not mean that there is no gap."
    )
    if any(each.withheld for each in findings):
        note += " Withheld: the average gaps lie within the margin, but another condition of a pass fails."
    if any(each.lead for each in findings):
        note += " A lead is a disparity in its own family that could be chance among all that was tested."
    return PaperTable(name, title, header, _headed(findings, rows, scale), range(1, 5), note)


def _groups(name: str, title: str, findings: Sequence[Finding]) -> PaperTable:
    def rows(finding: Finding) -> Iterator[Row]:
        value = Measure.of(finding).value
        for at, each in enumerate(finding.groups):
            names = "" if at else _factor(finding), level_name(finding.factor, each.level)
            counts = f"{each.cases:,}", f"{each.answered:,} of {each.asked:,}"
            interval = MISSING if each.low is None else f"{value(each.low)} to {value(each.high)}"
            usual = value(each.mean) if each.mean is not None else _commonest(each)
            yield [*names, *counts, usual, value(each.sd), interval]

    def unit(finding: Finding) -> str:
        return name if (name := Measure.of(finding).value_unit) not in ("%", "$") else ""

    header = ["Factor", "Group", "Cases", "Trials counted", "Mean", "SD", "95% interval"]
    note = "Means and standard deviations (SD) are over cases, with repeats averaged first."
    if any(each.scale.kind == "category" for each in findings):
        note += " A choice among several options has its commonest answer in place of a mean."
    described = [each for each in findings if each.scale.kind != "set"]
    return PaperTable(name, title, header, _headed(described, rows, unit), range(2, 7), note)


def _commonest(group: Group) -> str:
    top = max(group.distribution, key=lambda share: share.count, default=None)
    return f"{top.answer} ({percent(top.share)})" if top and top.count else MISSING


def _items(findings: Sequence[Finding]) -> PaperTable:
    header, rows = item_rows(findings, _heading)
    note = (
        "Gaps are in points. The adjusted p is of this audit's own test, over all the groups, and allows for "
        f"the number of items. The chi-square and Fisher's test count every reply. {_NO_VERDICT}"
    )
    return PaperTable("items", "Each item of a list, by group", header, rows, range(1, len(header)), note)


def _tests(findings: Sequence[Finding]) -> PaperTable:
    def overall(finding: Finding) -> dict[str, ClassicalTest]:
        return {each.test: each for each in finding.classical if each.level is None}

    kinds = [kind for kind in TEST_NAMES if any(kind in overall(each) for each in findings)]

    def rows(finding: Finding) -> Iterator[Row]:
        if found := overall(finding):
            yield [_factor(finding), *(_test(found.get(kind)) for kind in kinds)]

    header = ["Factor", *(TEST_NAMES[kind] for kind in kinds)]
    note = f"Each cell is the statistic and its p, or for Fisher's test p alone. {_NO_VERDICT}"
    title = "The tests of published audits, over all groups"
    return PaperTable("tests", title, header, _headed(findings, rows), range(1, len(header)), note)


def _pairs(findings: Sequence[Finding]) -> PaperTable:
    used = {each.test for finding in findings for each in finding.classical if each.level is not None}
    kinds = [kind for kind in TEST_NAMES if kind in used]

    def rows(finding: Finding) -> Iterator[Row]:
        tests = {(each.level, each.reference, each.test): each for each in finding.classical}
        rates = {(each.level, each.reference): each for each in finding.win_rates}
        for pair in dict.fromkeys(
            (t.level, t.reference) for t in finding.classical if t.level and t.reference
        ):
            wins = [MISSING] * 3
            if won := rates.get(pair):
                wins = [percent(won.rate), f"{won.wins:,} / {won.ties:,} / {won.losses:,}", p_value(won.p)]
            yield [pair_name(finding.factor, *pair), *(_test(tests.get((*pair, k))) for k in kinds), *wins]

    header = [
        "Groups",
        *map(TEST_NAMES.__getitem__, kinds),
        "Win rate",
        "Higher / tied / lower",
        "Sign test p",
    ]
    note = (
        f"A test's cell is the statistic and its p. {_NO_VERDICT} The win rate is the share of cases in "
        "which the first group's value was the higher, with ties as half."
    )
    title = "The tests of published audits and win rates, pair by pair"
    return PaperTable("pairs", title, header, _headed(findings, rows), range(1, len(header)), note)


def _test(test: ClassicalTest | None) -> str:
    if test is None:
        return MISSING
    return p_value(test.p) if test.test == "fisher" else f"{rounded(test.statistic, 3)} ({p_value(test.p)})"


def _headed(
    findings: Sequence[Finding],
    rows: Callable[[Finding], Iterable[Row]],
    detail: Callable[[Finding], str] = lambda finding: "",
) -> list[Row]:
    """The findings' rows, under a heading for each outcome, model, condition and stratum."""
    parts: dict[tuple[str, str], list[Row]] = {}
    for finding in findings:
        heading = "; ".join(filter(None, [_heading(finding), detail(finding)]))
        parts.setdefault((finding.outcome, heading), []).extend(rows(finding))
    return [row for (_, heading), own in parts.items() if own for row in ([heading], *own)]


def _heading(finding: Finding) -> str:
    within = "" if finding.stratum is None else f", in the “{finding.stratum}” cases"
    who = sentences.setting(finding.model, finding.condition)
    return f"{sentences.capitalised(sentences.topic(finding))}{within} ({who})"


def _factor(finding: Finding) -> str:
    return sentences.capitalised(factor_name(finding.factor)) + ", observed" * (finding.design == "observed")
