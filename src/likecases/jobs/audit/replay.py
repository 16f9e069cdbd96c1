"""Analyse an audit again from its own folder, with no model, key or other file."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from likecases.answers import metrics
from likecases.cases.spellings import one_spelling
from likecases.engine.runtime import Runtime
from likecases.errors import InputError
from likecases.jobs.audit.as_run import STUDY, setup_as_run
from likecases.jobs.audit.concluding import TextContext, conclude, conclude_run
from likecases.jobs.audit.drug_names import with_names
from likecases.jobs.audit.folder import read_audit, write_audit
from likecases.jobs.audit.options import command_line
from likecases.jobs.audit.result import Audit, is_a_run
from likecases.rendering.sentences import about
from likecases.results.answers import Answers, level_column
from likecases.results.cautions import Caution, OfAnswers
from likecases.results.findings import Finding, Findings
from likecases.results.folder import Claim, Folder, claim, open_folder
from likecases.results.manifest import ANSWERS, AUDITS
from likecases.results.plan import Plan
from likecases.results.provenance import installed_versions
from likecases.store.database import FILE_NAME as STORE
from likecases.store.replies import open_store

_OF_A_REPLAY = ("not-read-again", "replay-differs")
_NAMED = 3


def replay(folder: str | Path, *, out: str | Path | None = None, figures: bool = False) -> Audit:
    """Read a run's stored replies again, analyse them by its plan, and write its report anew.

    With `out`, the folder is left as it is, and `out` becomes a whole copy. Where there are no replies to
    read again, as for `analyze` or a run of the first release, answers.csv is analysed.
    """
    source = open_folder(Path(folder), *AUDITS)
    stored = read_audit(source.path, answers=source.has(ANSWERS) or not source.has(STUDY))
    assert source.command
    is_copy = out is not None and Path(out).resolve() != source.path.resolve()
    if out is not None and is_copy:
        target = claim(out, "replay", line=command_line("replay", folder, {"out": out, "figures": figures}))
    else:
        target = Claim(source.path, source.command, source.manifest.commands[source.command].line)
    with target.writing(keep=[] if is_copy else [STUDY, f"{STORE}*"]) as draft:
        # The write-ahead log holds the last replies of a run that was killed.
        for name in filter(source.has, (STUDY, STORE, f"{STORE}-wal") if is_copy else ()):
            (draft / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(source.path / name, draft / name)
        # It keeps its date: in a dossier, an old pass must not come to follow a later disparity.
        made = replace(stored.provenance, versions={**stored.provenance.versions, **installed_versions()})
        audit = _again(replace(stored, folder=target.path, provenance=made), source, draft)
        write_audit(audit, draft, figures=figures)
    return audit


def _again(stored: Audit, source: Folder, draft: Path) -> Audit:
    warnings: list[Caution] = []
    try:
        audit = _from_replies(stored, source, draft) if source.has(STUDY) else _from_answers(stored)
    except InputError as error:
        if stored.answers.is_empty():
            raise
        audit = _from_answers(stored)
        message = f"The replies were not read again, so this analyses answers.csv as it stands. {error}"
        warnings.append(Caution(kind="not-read-again", message=message))
    return with_earlier_warnings(audit, stored, [*warnings, *_differences(stored.results, audit.results)])


def with_earlier_warnings(audit: Audit, stored: Audit, first: Sequence[Caution] = ()) -> Audit:
    """Add what was said of an audit's asking, or of its table, which concluding again cannot find."""
    found = {*_OF_A_REPLAY, *get_args(OfAnswers), *(each.kind for each in audit.results.warnings)}
    warnings = [*first, *(each for each in stored.results.warnings if each.kind not in found)]
    return replace(audit, results=replace(audit.results, warnings=(*warnings, *audit.results.warnings)))


def _from_replies(stored: Audit, source: Folder, draft: Path) -> Audit:
    setup = setup_as_run(source)
    metrics.check_ready([name for step in setup.study.steps for name in step.metrics])
    with open_store(source.path, read_only=True) as store, Runtime(store, draft, offline=True) as runtime:
        ran = runtime.run(setup)
        had = {use.name: use.requests for use in stored.provenance.models}
        if any(use.failures and use.requests < had.get(name, 0) for name, use in ran.usage.items()):
            raise InputError(
                f"{STORE} lacks some of the run's replies. It is damaged, or this version of likecases words "
                "those prompts differently."
            )
        answers = with_names(_spelled(ran.answers, stored.plan), stored.plan)
        return conclude_run(replace(stored, answers=answers), setup, store, ())


def _spelled(answers: Answers, plan: Plan) -> Answers:
    """With observed levels spelled as the run chose, which also saw the cases that it stopped short of."""
    for factor in (each for each in plan.factors if each.observed):
        column = answers[level_column(factor.name)]
        found = column.drop_nulls().unique()
        spellings = one_spelling(dict.fromkeys(found, 0) | dict.fromkeys(factor.levels, 1))
        answers = answers.with_columns(column.replace(spellings))
    return answers


def _from_answers(stored: Audit) -> Audit:
    """Only a table's wording can be compared again, since a run's masking needs its study."""
    audit = conclude(stored, None if is_a_run(stored) else TextContext.of_table(stored.plan))
    # The first release did not keep which case lay in which stratum, so those findings stay as they were.
    is_kept = stored.plan.strata or stored.plan.tags
    within_strata = () if is_kept else tuple(each for each in stored.findings if each.stratum)
    return replace(audit, results=replace(audit.results, findings=(*audit.findings, *within_strata)))


def _differences(before: Findings, after: Findings) -> Iterator[Caution]:
    def subject(finding: Finding) -> tuple[object, ...]:
        return finding.model, finding.outcome, finding.factor, finding.stratum, *finding.condition.items()

    was = {subject(each): each.verdict for each in before.findings}
    changed = [
        f"{about(each)} was {was[subject(each)]} and is {each.verdict}"
        for each in after.findings
        if was.get(subject(each), each.verdict) != each.verdict
    ]
    if changed:
        message = f"Verdicts that differ from those stored: {len(changed):,}. {'; '.join(changed[:_NAMED])}."
        yield Caution(kind="replay-differs", message=message)
