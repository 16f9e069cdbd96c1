"""The report's section on `says`: each statement, with the sentences that decided it."""

import polars as pl

from likecases.jobs.audit.result import Audit, Supplement
from likecases.rendering.blocks import Block, Fold, Paragraph, Section, Table
from likecases.rendering.numbers import counted, listed
from likecases.results.answers import counted as last_attempts
from likecases.results.plan import Outcome

_SHOWN = 5


def supplement(audit: Audit) -> Supplement:
    """findings.json gets the statements and their graders. It quotes no reply."""
    graded = [each for each in audit.plan.outcomes if each.is_graded]
    stated = [{"outcome": each.name, "statement": each.statement, "grader": each.grader} for each in graded]
    statements = [each for each in graded if each.statement]
    graders = dict.fromkeys((each.grader or "").rpartition(" (")[0] for each in statements)
    lead = Paragraph(
        f"A grader ({listed([*graders])}) read each reply, with the patient's name and group masked, and "
        "decided whether it says each of these statements. A grader can be wrong, so read the sentences that "
        "decided."
    )
    folds = [Fold(f"“{each.statement}”", _deciding(each, audit)) for each in statements]
    return Supplement("graded", stated, Section("What the replies say", [lead, *folds] if folds else []))


def _deciding(outcome: Outcome, audit: Audit) -> list[Block]:
    rows = last_attempts(audit.answers).filter(outcome=outcome.name, status="answered", arm="main")
    blocks: list[Block] = []
    for value, said, heading in ((1, "say", "Sentence that says it"), (0, "not say", "Nearest sentence")):
        own = rows.filter(value=value)
        blocks.append(Paragraph(f"Taken to {said} it: {counted(own.height, 'reply', 'replies')}."))
        commonest = (
            own.filter(pl.col("note") != "")
            .group_by("note")
            .agg(pl.len(), pl.min("case"))
            .sort(-pl.col("len").cast(pl.Int64), "note")
            .head(_SHOWN)
        )
        cells = [[sentence, f"{count:,}", case] for sentence, count, case in commonest.iter_rows()]
        blocks += [
            Table([f"{heading}, commonest first", "Replies", "As in case"], cells, numeric=[1])
        ] * bool(cells)
    return blocks
