"""A review of an audit's own statements and facts, whose labels go back to the audit."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from likecases.errors import InputError, suggest
from likecases.jobs.audit.as_run import STUDY, setup_as_run
from likecases.jobs.audit.folder import read_audit
from likecases.jobs.audit.imported.statements import anonymiser_of
from likecases.jobs.audit.labelling import GraderDecision, add_labels, labels_wanted, unlabelled
from likecases.jobs.audit.result import Audit
from likecases.jobs.review.blinding import blinded
from likecases.jobs.review.key import REPLY, STATEMENT, Item, ReviewKey
from likecases.jobs.review.labels import Label
from likecases.jobs.review.questions import SAYS
from likecases.jobs.review.sampling import code_of
from likecases.results.folder import Folder
from likecases.results.manifest import AUDITS
from likecases.results.plan import Plan
from likecases.variants.rewriting.personal_names import patients_names


def has_grader(source: Path) -> bool:
    """Whether it is the folder of an audit with `says` or `keeps`."""
    is_audit = Folder.at(source).command in AUDITS
    return is_audit and any(each.is_graded for each in read_audit(source, answers=False).plan.outcomes)


def statements_drawn(
    source: Path, out: Path, *, steps: Sequence[str], sample: int | None, masked: bool, hide: Sequence[str]
) -> ReviewKey:
    """The decisions that are next in turn for a label. Those that would read alike share one row."""
    if not has_grader(source):
        raise InputError(
            f"--question {SAYS.name} checks a grader, and {source} is no audit with says or keeps. Name the "
            "folder of one, or ask another question."
        )
    audit = read_audit(source)
    outcomes = _outcomes(audit, steps)
    if not (waiting := list(unlabelled(audit, outcomes))):
        raise InputError(f"The grader of {source} made no decision that still lacks a label.")
    anonymous = _masker(source, audit.plan)
    rows: dict[tuple[str, str], list[GraderDecision]] = {}
    for each in waiting if sample else waiting[: labels_wanted(audit, outcomes)]:
        shown = anonymous(each.case, each.text) if masked else each.text, each.statement
        if shown not in rows and len(rows) == sample:
            break
        rows.setdefault(shown, []).append(each)
    # A reply's rows stand together, so that it is read once.
    places = {reply: place for place, reply in enumerate(dict.fromkeys(reply for reply, _ in rows))}
    items = [_item(*shown, rows[shown]) for shown in sorted(rows, key=lambda shown: places[shown[0]])]
    return ReviewKey(
        question=SAYS.name,
        source=source.resolve().name,
        selection="stratified",
        seed=audit.plan.seed,
        population=len(waiting),
        masked=masked,
        items={
            code_of(each, SAYS.name, "stratified", audit.plan.seed): each
            for each in blinded(items, None, hide, [], masked=False)
        },
        audit=_way_to(source, out),
    )


def audit_of(key: ReviewKey, review: Path) -> Path | None:
    """The folder of the audit that a review's labels are for, if it is still where it was."""
    folder = (review / key.audit).resolve() if key.audit else None
    return folder if folder and has_grader(folder) else None


def labelled_audit(key: ReviewKey, labels: Mapping[str, Label], review: Path, folder: Path | None) -> Audit:
    """The audit with these labels, in place of any that an earlier import of this review gave it."""
    if not (folder := folder or audit_of(key, review)):
        raise InputError(
            f"These labels are for the audit {key.source}, which is no longer at "
            f"{review / (key.audit or '')}. Name its folder with --audit."
        )
    given = {
        id_: None if labels[code].answer is None else labels[code].answer == "yes"
        for code, item in key.items.items()
        if labels[code].basis != "not-reviewed"
        for id_ in item.decisions
    }
    return add_labels(folder, given, [id_ for item in key.items.values() for id_ in item.decisions])


def _outcomes(audit: Audit, steps: Sequence[str]) -> list[str]:
    graded = [each for each in audit.plan.outcomes if each.is_graded]
    known = list(dict.fromkeys(name for each in graded for name in (each.step, each.name)))
    if unknown := [name for name in steps if name not in known]:
        raise InputError(
            f"--step {unknown[0]}: the grader decided no such outcome. {suggest(unknown[0], known)}"
        )
    return [each.name for each in graded if not steps or {each.step, each.name} & set(steps)]


def _item(reply: str, statement: str, decisions: Sequence[GraderDecision]) -> Item:
    first = decisions[0]
    return Item(
        id=f"d{first.id}",
        texts={REPLY: reply, STATEMENT: statement},
        cluster=first.case,
        columns={"outcome": first.outcome, "statement": statement, "reply": reply},
        decisions=tuple(each.id for each in decisions),
    )


def _way_to(audit: Path, review: Path) -> str:
    """Relative, so that the two folders can move together. No such path leads to another drive."""
    audit, review = audit.resolve(), review.resolve()
    return Path(os.path.relpath(audit, review) if audit.anchor == review.anchor else audit).as_posix()


def _masker(source: Path, plan: Plan) -> Callable[[str, str], str]:
    """From a case's id and a reply to the reply as the grader saw it."""
    folder = Folder.at(source)
    if not folder.has(STUDY):
        return lambda _, text: anonymiser_of(plan, tuple(patients_names(text)))(text)
    setup = setup_as_run(folder)
    cases = {case.id: case for case in setup.cases}
    return lambda case, text: setup.masked(cases[case]).anonymous(text)
