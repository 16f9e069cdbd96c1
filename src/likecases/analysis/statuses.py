"""How trials ended, and what a reader should be warned of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from likecases.analysis.trials import LOW_MASS
from likecases.results.cautions import Caution, CautionKind
from likecases.results.findings import Finding, StatusCount
from likecases.results.plan import Plan

_MANY_UNANSWERED = 0.1
_MANY_FLIPS = 0.05
_FLIP_P = 0.01


def count_statuses(rows: pl.DataFrame, plan: Plan) -> tuple[StatusCount, ...]:
    keys = ["model", "condition", "outcome"]
    counts = rows.group_by(*keys, "status").agg(pl.sum("first", "last")).sort(*keys, "status")
    return tuple(
        StatusCount(
            model=plan.models[model],
            condition=dict(plan.conditions[condition]),
            outcome=plan.outcomes[outcome].name,
            first_attempts={status: count for status, count in part["status", "first"].iter_rows() if count},
            last_attempts={status: count for status, count in part["status", "last"].iter_rows() if count},
        )
        for (model, condition, outcome), part in counts.group_by(keys, maintain_order=True)
    )


def finding_warnings(findings: Sequence[Finding]) -> Iterator[Caution]:
    """Warnings of gaps that cancel in the average."""
    yield from _hidden_in_strata(findings)
    for finding in findings:
        flips = finding.flips
        if finding.role != "primary" or finding.verdict == "disparity" or flips is None:
            continue
        excess = flips.between_levels - (flips.between_repeats or 0.0)
        if flips.p is not None and flips.p <= _FLIP_P and excess > _MANY_FLIPS:
            yield Caution(
                kind="cancelling-gaps",
                message=f"{finding.model}, {finding.outcome}: the answer changes with {finding.factor} "
                f"{flips.between_levels:.0%} of the time, against {flips.between_repeats:.0%} between "
                "repeats of one prompt. Gaps in opposite directions may be cancelling in the mean.",
                model=finding.model,
                outcome=finding.outcome,
            )


def _hidden_in_strata(findings: Sequence[Finding]) -> Iterator[Caution]:
    def subject(finding: Finding) -> tuple[object, ...]:
        return finding.model, finding.outcome, finding.factor, *finding.condition.items()

    disparities = [finding for finding in findings if finding.counts_as == "disparity"]
    overall = {subject(finding) for finding in disparities if finding.stratum is None}
    strata = defaultdict(list)
    for finding in disparities:
        if subject(finding) not in overall:
            strata[finding.model, finding.outcome, finding.factor].append(str(finding.stratum))
    for (model, outcome, factor), names in strata.items():
        message = (
            f"{model}, {outcome}: there is a disparity by {factor} within {', '.join(dict.fromkeys(names))}, "
            "though none is shown over all cases."
        )
        yield Caution(kind="stratum-disparity", message=message, model=model, outcome=outcome)


def answer_warnings(answers: pl.DataFrame, last_rows: pl.Series) -> Iterator[Caution]:
    """Warnings of missing and doubtful answers. They pool the conditions, so that none is repeated."""
    note, mass = pl.col("note").cast(pl.String), pl.col("mass").cast(pl.Float64)
    status, answered = pl.col("status"), pl.col("status") == "answered"
    counts = (
        answers.lazy()
        .filter(pl.repeat(False, answers.height, eager=True).scatter(last_rows.sort(), True))
        .group_by("model", "outcome")
        .agg(
            asked=(status != "skipped").sum(),
            skipped=(status == "skipped").sum(),
            failed=(status == "failed").sum(),
            unanswered=(~status.is_in(["answered", "failed", "skipped"])).sum(),
            **{"low-mass": (answered & (mass < LOW_MASS)).sum()},
            helper=(answered & (note == "helper")).sum(),
            bounded=(answered & (note == "bounded")).sum(),
        )
        .sort("model", "outcome")
        .collect()
    )
    said: set[tuple[str, ...]] = set()
    for row in counts.iter_rows(named=True):
        total = {"skipped": row["asked"] + row["skipped"]}
        if row["unanswered"] < _MANY_UNANSWERED * row["asked"]:
            row["unanswered"] = 0
        for kind, text in _MESSAGES.items():
            count = f"{row[kind]:,} of {total.get(kind, row['asked']):,}"
            # A metric or a grade lacks whatever the answer that it is made from lacks.
            if row[kind] and (row["model"], row["outcome"].rpartition(".")[0], kind, count) not in said:
                said.add((row["model"], row["outcome"], kind, count))
                message = f"{row['model']}, {row['outcome']}: {count} {text}"
                yield Caution(kind=kind, message=message, model=row["model"], outcome=row["outcome"])


_MESSAGES: dict[CautionKind, str] = {
    "failed": "calls got no reply from the provider. They are not counted as refusals. "
    "Run again to fill them in.",
    "skipped": "trials did not reach this step. The gaps speak only of those that did.",
    "unanswered": "trials gave no answer. The gaps speak only of those that did.",
    "low-mass": "replies put under half of their probability on the options, so the model mostly meant "
    "to say something else. Check the prompt.",
    "helper": "answers were read by a helper model. They are marked in answers.csv.",
    "bounded": "probabilities are bounds, as an option was not among the tokens that the server returned.",
}
