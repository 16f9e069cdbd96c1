"""Where the studies that were run differ from what the charter agreed."""

import math
from collections.abc import Iterable, Iterator

from likecases.analysis.findings import Finding, Findings
from likecases.cases.formats import column_key
from likecases.study.charter.sheets import Charter, Hypothesis, Stake


def is_about(finding: Finding, row: Hypothesis | Stake) -> bool:
    """Whether a row of the charter names this finding over all cases."""
    named = column_key(row.outcome), column_key(row.factor)
    return finding.stratum is None and (column_key(finding.outcome), column_key(finding.factor)) == named


def disagreements(charter: Charter, results: Findings) -> Iterator[str]:
    alpha = charter.terms.alpha
    if alpha is not None and not math.isclose(alpha, results.alpha):
        yield f"The charter sets alpha at {alpha:g}, but the study was tested at {results.alpha:g}."
    for row in charter.hypotheses:
        used = {finding.margin for finding in results.findings if is_about(finding, row)}
        for margin in used if row.margin is not None else ():
            if margin is None or not math.isclose(margin, row.margin or 0):
                yield (
                    f"The charter sets the margin of {row.outcome} by {row.factor} at {row.margin:g}, but "
                    f"the study used {'none' if margin is None else format(margin, 'g')}."
                )


def untested(charter: Charter, findings: Iterable[Finding]) -> list[Hypothesis]:
    tested = [finding for finding in findings if finding.seen != "too-few-answers"]
    return [row for row in charter.hypotheses if not any(is_about(finding, row) for finding in tested)]
