"""From the charter and the output folders to a dossier."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from likecases.cases.formats import column_key
from likecases.cases.tables import Table
from likecases.jobs.audit.charter_agreement import disagreements, named_by
from likecases.jobs.audit.deviations import Deviation, changes
from likecases.jobs.audit.folder import read_audit
from likecases.jobs.dossier import clinician_table, clinicians
from likecases.jobs.dossier.clinicians import TaskResult
from likecases.jobs.dossier.costs import weigh
from likecases.jobs.dossier.coverage import coverage
from likecases.jobs.dossier.gathering import AuditSummary, Gathered
from likecases.jobs.dossier.mitigations import mitigations_in
from likecases.jobs.dossier.models import AuditedModel, Evidence, models_of, require_one_study
from likecases.jobs.dossier.result import Departures, Dossier, ModelCoverage
from likecases.jobs.dossier.standing import standing_of
from likecases.study.charter.sheets import Charter, Hypothesis, Task, is_of
from likecases.study.fingerprint import CHARTER, charter_items


def assemble(
    charter: Charter,
    beside: Path,
    gathered: Gathered,
    today: datetime.date,
    sheets: Mapping[str, Sequence[str]],
) -> Dossier:
    """The charter's files are relative to the folder `beside`, and `sheets` are those named for each."""
    models = models_of(gathered.studies)
    open_audit = cache(lambda folder: read_audit(gathered.paths[folder]))
    standings = [standing_of(model, open_audit) for model in models]
    tables = (clinician_table.open_table(task, beside, sheets[task.file]) for task in charter.tasks)
    compared = [
        list(_compare(task, table, charter, models, gathered))
        for task, table in zip(charter.tasks, tables, strict=True)
    ]
    return Dossier(
        date=today,
        charter=charter,
        studies=gathered.studies,
        checks=gathered.checks,
        departures=tuple(_departures(charter, gathered.studies, today)),
        clinicians=tuple(result for results in compared for result in results),
        tasks_not_run=tuple(task for task, done in zip(charter.tasks, compared, strict=True) if not done),
        costs=tuple(weigh(charter, each) for each in standings if charter.stakes),
        tested=tuple(_tested(charter, model) for model in models or [AuditedModel("", ())]),
        passed_over=gathered.passed_over,
        mitigations=mitigations_in(gathered.paths),
        earlier_disparities=tuple(each for standing in standings for each in standing.earlier),
        standing=tuple(each for standing in standings for each in standing.by_audit()),
    )


def _tested(charter: Charter, model: AuditedModel) -> ModelCoverage:
    def is_tested(row: Hypothesis) -> bool:
        named = (named_by(row, each.study.title, each.results) for each in model.evidence)
        return any(finding.seen != "too-few-answers" for each in named for finding in each)

    return ModelCoverage(
        model=model.label,
        characteristics=coverage(model.compared),
        untested_hypotheses=tuple(row for row in charter.hypotheses if not is_tested(row)),
    )


def _departures(
    charter: Charter, studies: Sequence[AuditSummary], today: datetime.date
) -> Iterator[Departures]:
    """A fresh folder starts a fresh plan, so a re-audit's is also held against the run before it.

    That is the last run of the same models, or else of others.
    """
    for index, study in enumerate(studies):
        items = study.plan.items if study.plan else {}
        agreed = {name: value for name, value in items.items() if name.startswith(CHARTER)}
        has_charter = charter != Charter()
        since = changes(agreed, charter_items(charter, study.title), today) if items and has_charter else ()
        before = [each for each in studies[:index] if each.title == study.title and each.plan and items]
        before = [each for each in before if each.models == study.models] or before
        earlier = before[-1] if before else None
        yield Departures(
            folder=study.folder,
            from_charter=tuple(disagreements(charter, study.title, study.results)),
            charter_since=since,
            earlier=earlier.folder if earlier else None,
            from_earlier=_replanned(earlier, study) if earlier else (),
        )


def _replanned(earlier: AuditSummary, later: AuditSummary) -> tuple[Deviation, ...]:
    before, after = (each.plan.items if each.plan else {} for each in (earlier, later))
    return changes(before, after, later.made.time.date())


def _compare(
    task: Task, table: Table, charter: Charter, models: Sequence[AuditedModel], gathered: Gathered
) -> Iterator[TaskResult]:
    alpha = charter.terms.alpha or 0.05
    findings = [finding for study in gathered.studies for finding in study.results.findings]
    references = {each.factor.casefold(): each.groups[0].level for each in findings if each.groups}
    if not task.outcome:
        rows = clinician_table.rows_of(task, table)
        yield clinicians.compare(task, rows, alpha=alpha, references=references)
    for model in models if task.outcome else ():
        if evidence := _latest_with(task, model):
            folder = evidence.study.folder
            rows = clinician_table.rows_with_replies(task, table, evidence, gathered.paths[folder])
            yield clinicians.compare(
                task, rows, alpha=alpha, references=references, model=model.label, folder=folder
            )


def _latest_with(task: Task, model: AuditedModel) -> Evidence | None:
    having = [
        each
        for each in model.evidence
        if is_of(task, each.study.title)
        and column_key(task.outcome) in (column_key(asked.outcome) for asked in each.study.results.statuses)
    ]
    require_one_study(task, task.outcome, having)
    return having[-1] if having else None
