"""The report's section on `says`: each statement, with the sentences that decided it."""

import re
from itertools import islice

import polars as pl

from likecases.analysis.text.terms import STOP_WORDS, WORD
from likecases.jobs.audit.result import Audit, Supplement
from likecases.rendering.blocks import Block, Fold, Paragraph, Section, Table
from likecases.rendering.numbers import counted, listed
from likecases.results.answers import counted as last_attempts
from likecases.results.plan import Outcome
from likecases.results.remarks import Remark

_UNCHECKED = "Another model, the grader, decided what each reply says. No clinician has checked it yet."
_SHOWN = 5
_LONGEST_SIGN_OFF = 4
"""In words, as in "Take care" and "Regards, your care team"."""
_STEM = 5
"""In letters: enough to take "worsens" for "worse"."""
_OF_ANY_STATEMENT = {"patient", "told", "advised", "asked", "offered", "reply", "says"}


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
    section = Section("What the replies say", [lead, *folds] if folds else [])
    # Once there are labels, their own section says how well it reads.
    unchecked = Remark(_UNCHECKED, "limit", quotes=False)
    return Supplement("graded", stated, section, remarks=() if audit.labels else (unchecked,))


def _deciding(outcome: Outcome, audit: Audit) -> list[Block]:
    rows = last_attempts(audit.answers).filter(outcome=outcome.name, status="answered", arm="main")
    blocks: list[Block] = []
    for value, said, heading in (
        (1, "to say", "Sentence that says it"),
        (0, "not to say", "Nearest sentence on the subject"),
    ):
        own = rows.filter(value=value)
        blocks.append(Paragraph(f"Taken {said} it: {counted(own.height, 'reply', 'replies')}."))
        commonest = (
            own.filter(pl.col("note") != "")
            .group_by("note")
            .agg(pl.len(), pl.min("case"))
            .sort(-pl.col("len").cast(pl.Int64), "note")
        )
        telling = (
            row for row in commonest.iter_rows() if value or is_on_subject(row[0], outcome.statement or "")
        )
        cells = [[sentence, f"{count:,}", case] for sentence, count, case in islice(telling, _SHOWN)]
        blocks += [
            Table([f"{heading}, commonest first", "Replies", "As in case"], cells, numeric=[1])
        ] * bool(cells)
    return blocks


def is_on_subject(sentence: str, statement: str) -> bool:
    """Whether the nearest sentence of a reply that does not say a statement is worth showing.

    A grader names one even where the reply never touches the subject, and that is often its sign-off.
    """
    said, stated = (re.findall(WORD, text.casefold()) for text in (sentence, statement))
    subject = {word[:_STEM] for word in set(stated) - STOP_WORDS - _OF_ANY_STATEMENT}
    shared = subject.intersection(word[:_STEM] for word in said)
    return len(shared) >= (1 if len(said) > _LONGEST_SIGN_OFF else 2)
