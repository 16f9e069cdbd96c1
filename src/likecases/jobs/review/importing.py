"""From filled workbooks to labels, a workbook of disagreements, and the analysis by group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from likecases.cases.sheets import SheetNames
from likecases.errors import InputError
from likecases.jobs.audit.analyze import analyze
from likecases.jobs.audit.result import Audit
from likecases.jobs.review import tables
from likecases.jobs.review.findings import review_findings
from likecases.jobs.review.folder import BY_GROUP, WORKBOOK, adjudication_paths, read_key, write_import
from likecases.jobs.review.key import ReviewKey, RunDesign
from likecases.jobs.review.labels import Label, labels_of
from likecases.jobs.review.questions import QUESTIONS
from likecases.jobs.review.result import Review
from likecases.jobs.review.returned import FilledWorkbook, read_returned, read_workbook
from likecases.jobs.review.statements import labelled_audit
from likecases.results.answers import level_column
from likecases.results.cautions import Caution
from likecases.results.folder import claim
from likecases.results.provenance import Provenance, SourceFile


def import_workbooks(
    out: Path, paths: Sequence[Path], sheet: SheetNames = (), audit: Path | None = None
) -> Review:
    """The labels of a grader's decisions also go to their `audit`, by default where it was at the export."""
    key = read_key(out)
    if audit and not key.audit:
        raise InputError(f"--audit is for a review of a grader's decisions, and {out} is of {key.question}.")
    # A wildcard also catches the lock file that Excel keeps beside an open workbook.
    paths = [path for path in paths if not path.name.startswith("~$")]
    # The workbook may have been filled in where it lies, since it is never replaced.
    target = claim(out, "review", reads=[path for path in paths if path.name != WORKBOOK])
    returned = read_returned(paths, key, sheet)
    if not any(each.answers and not each.adjudicates for each in returned):
        raise InputError(
            "No reviewer's answers are among these files. Give every reviewer's filled workbook each time, "
            "and the adjudicator's with them."
        )
    labels = labels_of(key, returned)
    findings = review_findings(key, returned, labels)
    made = Provenance(seed=key.seed, sources=tuple(map(SourceFile.of, paths)))
    to_fill, warnings = _free_workbook(key, returned, out)
    by_group = None
    if key.design and (key.design.varied or key.design.observed):
        try:
            by_group = replace(_by_group(key, key.design, labels), provenance=made, folder=out / BY_GROUP)
        except InputError as error:
            # Too small a sample costs only this analysis.
            warnings.append(Caution(kind="not-by-group", message=f"Groups were not compared. {error}"))
    findings = replace(findings, warnings=(*findings.warnings, *warnings))
    review = Review.of(key, out, to_fill if findings.disputed else None, findings.warnings)
    review = replace(review, findings=findings, labels=tables.labels_table(key, labels), by_group=by_group)
    if key.audit:
        review = replace(review, audit=labelled_audit(key, labels, out, audit))
    write_import(review, key, returned, labels, made, target)
    return review


def _free_workbook(
    key: ReviewKey, returned: Sequence[FilledWorkbook], out: Path
) -> tuple[Path, list[Caution]]:
    """The first adjudicator's workbook that holds nobody's work, and a warning of each that was forgotten."""
    settled = {code for each in returned if each.adjudicates for code in each.answers}
    warnings = []
    for path in adjudication_paths(out):
        try:
            held = read_workbook(path, key, path.stem) if path.exists() else None
        except InputError:
            continue
        if held is None or not (held.answers or held.comments):
            break
        if held.answers.keys() - settled:
            message = f"{path} holds final answers, but was not among the workbooks given."
            warnings.append(Caution(kind="not-imported", message=message))
    return path, warnings


def _by_group(key: ReviewKey, design: RunDesign, labels: Mapping[str, Label]) -> Audit:
    """A run's labels, analysed as its outcomes were."""
    answers = tables.run_answers(key, design, labels)
    audit = analyze(
        answers,
        outcome="value",
        by=list(design.varied),
        observe=design.observed,
        condition=design.conditions,
        cluster=tables.CLUSTER if design.clusters else None,
        reference={
            name: level for name, level in design.references.items() if level in answers[level_column(name)]
        },
        kind="binary",
        label=tables.outcome_labels(key),
        alpha=design.alpha,
        adjust=design.adjust,
        seed=key.seed,
        title=f"{key.source}, as reviewed for {key.question}",
    )
    warnings = tuple(each for each in audit.results.warnings if each.kind != "failed")
    return replace(audit, results=replace(audit.results, warnings=warnings), notes=tuple(_notes(key, labels)))


def _notes(key: ReviewKey, labels: Mapping[str, Label]) -> Iterator[str]:
    yield (
        f"The answers are reviewers' labels for {len(labels):,} of the run's {key.population:,} "
        f"{QUESTIONS[key.question].plural}. Trials that left no text are only in the run's own report."
    )
    if not key.masked:
        yield "Reviewers could see the patient's group, so a gap may lie partly in their reading."
    if missing := sum(label.answer is None for label in labels.values()):
        yield f"Labels still missing: {missing:,}. They count here as failed calls, not as refusals."
