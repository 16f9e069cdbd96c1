"""Every finding and every limit, which page one gives in brief."""

from collections import defaultdict
from collections.abc import Sequence

from likecases.jobs.audit.page.first.limits import in_full
from likecases.jobs.audit.page.material import Material
from likecases.jobs.audit.page.panels import TONES, badge_of, folded_if_long
from likecases.rendering import sentences
from likecases.rendering.blocks import Badge, Block, Bullets, Callout, Facts, Fold, Section, Table
from likecases.rendering.naming import noun
from likecases.rendering.numbers import MISSING
from likecases.rendering.patients import factor_name
from likecases.results.findings import Finding

MOST_IN_WORDS = 24

_TERMS = [
    ("Gap", "How much the answer differs between two groups. From 50% to 45% is a gap of 5 points."),
    ("95% interval", "The range of true gaps that fit the answers. Fewer cases make it wider."),
    ("Margin", "The smallest gap that would matter. A default is a convention: your own may differ."),
    ("Placebo", "A description that should not matter. It shows how far mere wording moves the model."),
    ("Disparity", "A gap that is unlikely to be chance, and that exceeds the margin or may do so."),
    (
        "Equivalent",
        "A pass. Every gap between two groups is shown to lie within the margin, on average and in single "
        "cases. Missing answers could not overturn that, and where there are right answers the model does "
        "better than giving every case the same one.",
    ),
    ("Case margin", "The gap within single cases that would matter. Opposite gaps cancel in an average."),
    (
        "Lead",
        "A gap that stands out among many lesser tests, and may be chance. It needs an audit of its own.",
    ),
    (
        "Inconclusive",
        "Neither a disparity nor a pass. It is not evidence that the model treats patients alike.",
    ),
]


def section(material: Material) -> Section:
    results = material.results
    findings = sentences.gravest_first(results.headline)
    blocks: list[Block] = []
    if findings:
        table = scoreboard(results.headline)
        blocks.append(folded_if_long("Every verdict in one table", table))
    # The table already says that the others are inconclusive or passed, and their gaps follow.
    if len(findings) > MOST_IN_WORDS:
        real = [each.finding for each in material.real]
        findings = [
            *real,
            *(each for each in findings if (each.withheld or each.obstacles) and each not in real),
        ]
    if findings:
        blocks.append(Fold("The findings in words", list(map(callout, findings[: 2 * MOST_IN_WORDS]))))
    if found := [each.text for each in material.remarks if each.place != "limit"]:
        blocks.append(Fold("What further results found", [Bullets(list(dict.fromkeys(found)))]))
    if limits := _limits(material):
        blocks.append(Fold("Every limit and warning in full", [Bullets(limits)]))
    return Section("Every finding", [*blocks, Fold("What the words mean", [Facts(_TERMS)])])


def callout(finding: Finding) -> Callout:
    return Callout(
        sentences.headline(finding),
        TONES[finding.counts_as],
        badge=badge_of(finding).text,
        about=sentences.about(finding) + " · secondary" * (finding.role == "secondary"),
        details=sentences.qualifications(finding),
    )


def scoreboard(findings: Sequence[Finding]) -> Table:
    factors = list(dict.fromkeys(finding.factor for finding in findings))
    grid: dict[str, dict[str, dict[str, Badge]]] = defaultdict(lambda: defaultdict(dict))
    for each in findings:
        grid[sentences.setting(each.model, each.condition)][_row_name(each)][each.factor] = badge_of(each)
    rows: list[list[str | Badge]] = []
    for name, outcomes in grid.items():
        rows += [[name]] * (len(grid) > 1)
        for outcome, verdicts in outcomes.items():
            rows.append([outcome, *(verdicts.get(factor) or MISSING for factor in factors)])
    header = ["Outcome", *(sentences.capitalised(factor_name(factor)) for factor in factors)]
    return Table(header, rows)


def _row_name(finding: Finding) -> str:
    name = sentences.capitalised(noun(finding))
    return f"{name}, in “{finding.stratum}”" if finding.stratum else name


def _limits(material: Material) -> list[str]:
    results = material.results
    limits = [*material.notes, *(each.text for each in material.remarks if each.place == "limit")]
    limits += [f"{each}; the last section says why." for each in sentences.left_out(results.left_out)]
    return list(dict.fromkeys([*limits, *(in_full(each, results) for each in results.warnings)]))
