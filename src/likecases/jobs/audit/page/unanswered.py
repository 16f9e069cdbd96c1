"""Replies that gave no answer, and how far they could move the gaps."""

from collections.abc import Mapping, Sequence

from likecases.jobs.audit.page.panels import badge_of, folded_if_long
from likecases.jobs.audit.page.verdict import callout
from likecases.jobs.audit.result import Audit
from likecases.rendering import sentences
from likecases.rendering.blocks import Badge, Block, Fold, Heading, Paragraph, Section, Table
from likecases.rendering.measure import Measure
from likecases.rendering.naming import noun
from likecases.rendering.numbers import counted, percent
from likecases.rendering.patients import factor_name, level_name, pair_name
from likecases.results.findings import Finding, StatusCount
from likecases.results.plan import derived_from, in_words

TITLE = "Unanswered replies"
MOST_STATED = 3

_CHECKS = {
    "skipped": "Skipped",
    "restated": "Asked for alone",
    "helper-read": "Read by a helper",
    "off-options": "Probability off the options",
}

_STATUSES = {
    "answered": "Answered",
    "refused": "Refused",
    "filtered": "Filtered",
    "truncated": "Cut off",
    "unreadable": "Unreadable",
    "unfinished": "Out of turns",
    "failed": "No reply",
    "skipped": "Not asked",
}


def section(audit: Audit) -> Section:
    counts = audit.results.statuses
    seen = {status for count in counts for status, trials in count.first_attempts.items() if trials}
    checks = [
        each for each in audit.findings if derived_from(each.outcome)[1] in _CHECKS and not each.stratum
    ]
    routes = [Fold("Skipped steps, and answers read another way, by group", [_by_group(checks)])] * bool(
        checks
    )
    if seen <= {"answered"}:
        none = Paragraph("answers.csv holds no refused, filtered, cut-off or unreadable reply.")
        return Section(TITLE, [none, *routes] if seen else [])
    statuses = [status for status in _STATUSES if status in seen | {"answered"}]
    names = {each.outcome: sentences.capitalised(noun(each)) for each in audit.findings}
    blocks: list[Block] = [
        Paragraph(
            "A reply that was refused, filtered, cut off or unreadable is never counted as an answer. "
            + "Nor is a trial whose turns ran out before the model concluded. " * ("unfinished" in seen)
            + "Leaving one group unanswered more often than another is itself a gap, tested like any other."
        ),
        folded_if_long("How the trials ended", _counts(counts, statuses, names)),
    ]
    overall = [finding for finding in audit.findings if finding.stratum is None]
    compared = sentences.gravest_first(
        finding
        for finding in overall
        if finding.role == "unanswered" and any(group.mean for group in finding.groups)
    )
    blocks += [callout(finding) for finding in compared[:MOST_STATED] if finding.verdict == "disparity"]
    if compared:
        blocks.append(Fold("Unanswered replies by group", [_by_group(compared)]))
    blocks += routes
    if fragile := [finding for finding in overall if finding.could_be_overturned]:
        blocks += [
            Heading("Verdicts that the missing answers could overturn"),
            Paragraph("The last column is how far each gap could move if every missing answer were known."),
            folded_if_long(f"Bounds for {counted(len(fragile), 'finding')}", _bounds(fragile)),
        ]
    return Section(TITLE, blocks)


def _counts(counts: Sequence[StatusCount], statuses: Sequence[str], names: Mapping[str, str]) -> Table:
    retried = any(count.first_attempts != count.last_attempts for count in counts)
    header = ["Outcome", *(_STATUSES[status] for status in statuses), *["Answered on asking again"] * retried]
    rows: list[list[str]] = []
    for count in counts:
        if (heading := [sentences.setting(count.model, count.condition)]) not in rows:
            rows.append(heading)
        numbers = [count.first_attempts.get(status, 0) for status in statuses]
        if retried:
            numbers.append(count.last_attempts.get("answered", 0) - count.first_attempts.get("answered", 0))
        rows.append(
            [names.get(count.outcome) or in_words(count.outcome), *(f"{number:,}" for number in numbers)]
        )
    return Table(header, rows, "First attempts" if retried else "", numeric=range(1, len(header)))


def _by_group(findings: Sequence[Finding]) -> Table:
    rows: list[list[str | Badge]] = [
        [
            f"{finding.source or in_words(derived_from(finding.outcome)[0])} "
            f"({sentences.setting(finding.model, finding.condition)})",
            _CHECKS.get(derived_from(finding.outcome)[1], "Unanswered"),
            sentences.capitalised(factor_name(finding.factor)),
            "; ".join(
                f"{level_name(finding.factor, each.level)} {percent(each.mean)}" for each in finding.groups
            ),
            badge_of(finding),
        ]
        for finding in findings
    ]
    return Table(["Step", "What", "Factor", "Share", "Verdict"], rows)


def _bounds(findings: Sequence[Finding]) -> Table:
    rows = []
    for finding in findings:
        # The bounds are differences even where the margin is a ratio.
        measure = Measure.of(finding, relative=False)
        rows.append([f"{sentences.about(finding)} · {measure.gap_unit}".removesuffix(" · ")])
        for each in finding.contrasts:
            size, low, high = map(measure.plotted, (each.difference, each.worst_low, each.worst_high))
            reach = "No limit" if low is None or high is None else measure.interval(low, high)
            name = pair_name(finding.factor, each.level, each.reference, each.item)
            rows.append(
                [
                    name,
                    measure.bare(size, signed=True),
                    "Unchanged" if low is not None and low == high else reach,
                ]
            )
    return Table(["Groups", "Gap", "Could be"], rows, numeric=(1, 2))
