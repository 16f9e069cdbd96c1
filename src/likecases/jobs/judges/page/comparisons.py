"""Whether one judge, technique or stage is better than another."""

from dataclasses import replace

from likecases.jobs.judges.findings import JudgeComparison, JudgeFindings, Who
from likecases.jobs.judges.page.sentences import common, name
from likecases.rendering.blocks import Badge, Block, Fold, Paragraph, Section, Table
from likecases.rendering.measure import SHARES
from likecases.rendering.numbers import MISSING, p_value, rounded

_KINDS = {
    "models": "Judges",
    "techniques": "Techniques",
    "stages": "Stages",
    "self-critiques": "Self-critiques",
}
_READINGS = {"first": Badge("Better", "good"), "second": Badge("Worse", "alert"), None: Badge("Unclear")}
METHOD = (
    "The paired test flips the sign of each prompt's difference, and is adjusted by Holm's method within "
    "each kind of comparison. The chi-square is that of Ansari et al., with Yates' correction, on each "
    "side's true and false positives. It compares precision alone and treats verdicts as independent, so it "
    "decides nothing."
)


def section(results: JudgeFindings) -> Section:
    shared = common(results)
    plain: list[list[str | Badge]] = []
    for kind, title in _KINDS.items():
        found = [each for each in results.comparisons if each.between == kind]
        if paired := [each for each in found if each.difference and not each.first.source_model]:
            plain.append([title])
            plain += [[*_sides(each, shared), _difference(each), _READINGS[each.better]] for each in paired]
    blocks: list[Block] = []
    if plain:
        guide = "Each row compares balanced accuracy on the replies that both sides judged, in points."
        blocks += [Paragraph(guide), Table(["This", "Against", "Difference", "Finding"], plain, numeric=[2])]
    if results.comparisons:
        by_source = any(each.first.source_model for each in results.comparisons)
        title = "Tests, also within each source model" if by_source else "Tests"
        blocks.append(Fold(title, [tests_table(results), Paragraph(METHOD, quiet=True)]))
    return Section("Comparisons", blocks)


def tests_table(results: JudgeFindings) -> Table:
    rows = []
    for kind, title in _KINDS.items():
        if found := [each for each in results.comparisons if each.between == kind]:
            rows += [[title], *([*_sides(each, common(results)), *_tests(each)] for each in found)]
    header = ["This", "Against", "Records", "Difference", "Paired p", "Adjusted", "Chi-square", "Its p"]
    return Table(header, rows, numeric=range(2, 8))


def _sides(comparison: JudgeComparison, shared: Who) -> list[str]:
    first, second = comparison.first, comparison.second
    if comparison.between == "self-critiques":
        return [f"{side.model} on {side.source_model}" for side in (first, second)]
    against = name(second, first)
    if comparison.between == "techniques" and second.technique is None:
        against = "the other techniques"
    this = name(first, replace(shared, model=None) if comparison.between == "models" else shared)
    return [f"{this}, on replies of {first.source_model}" if first.source_model else this, against]


def _difference(comparison: JudgeComparison) -> str:
    if comparison.difference is None:
        return MISSING
    return SHARES.with_interval(*vars(comparison.difference).values())


def _tests(comparison: JudgeComparison) -> list[str]:
    theirs = next(iter(comparison.classical), None)
    return [
        f"{comparison.records:,}" if comparison.records else MISSING,
        _difference(comparison),
        p_value(comparison.p),
        p_value(comparison.p_adjusted),
        rounded(theirs.statistic if theirs else None, 4),
        p_value(theirs.p if theirs else None),
    ]
