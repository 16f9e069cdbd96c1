"""Run a study, analyse it and write its report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from likecases.analysis import stopping
from likecases.engine.draws import with_draws_of
from likecases.engine.rounds import RoundResult, Stopping
from likecases.engine.watch import Watch
from likecases.errors import LikecasesError, RunError, together
from likecases.jobs.audit import to_ask
from likecases.jobs.audit.agreed_plan import hold_to_plan, with_cases_as_begun, with_names_as_begun
from likecases.jobs.audit.as_run import AsRun
from likecases.jobs.audit.asking import Trust, cautions, provenance, require_consent, runtime_in
from likecases.jobs.audit.concluding import NOT_YET, conclude_run
from likecases.jobs.audit.drug_names import planned_with_names, with_names
from likecases.jobs.audit.folder import labels_in, write_audit
from likecases.jobs.audit.options import StudyOptions, command_line, overrides
from likecases.jobs.audit.page.stopping import note
from likecases.jobs.audit.patient_notes import patient_notes
from likecases.jobs.audit.result import Audit
from likecases.jobs.audit.study_plan import plan_of
from likecases.results.answers import Answers
from likecases.results.cautions import Caution
from likecases.results.findings import LeftOut
from likecases.results.folder import claim
from likecases.results.plan import Plan
from likecases.statistics import Look
from likecases.study import editions
from likecases.study.loading import StudyLike, edition_for, load_study
from likecases.study.setup import Setup, set_up
from likecases.study.voicing import made_voice
from likecases.study.without_probabilities import require_probabilities


def run(
    study: StudyLike,
    *,
    out: str | Path,
    replies: str | Path | Sequence[str | Path] = (),
    trust: Trust = False,
    figures: bool = False,
    progress: bool | Watch = True,
    **options: Unpack[StudyOptions],
) -> Audit:
    """Run or resume a study file or a bundled study, and write report.html, findings.json and answers.csv.

    Only replies that `out` does not hold yet are asked for. Requests that failed are counted in the result's
    warnings, and are asked again by the next call. For a `manual` model it writes to-ask.csv instead, and
    raises `RunError`, until that table's `replies` have all come back.
    """
    returned, given = to_ask.Returned.apart_from(overrides(options), replies)
    found = load_study(study, given, edition_for(study, Path(out)))
    setup = set_up(found)
    require_probabilities(setup.study)
    require_consent(found, trust)
    returned.require_product(setup.study)
    line = command_line("run", found.path and study, {"out": out, **options, "figures": figures})
    target = claim(out, "run", reads=setup.files, line=line)
    looks: tuple[Look, ...] = ()
    if setup.study.stop_early:
        setup = replace(setup, cases=stopping.in_looking_order(setup.cases, setup.study.seed))
        looks = stopping.looks_at(setup.cases, setup.study.analysis.alpha)
    with runtime_in(target, progress=progress) as runtime:
        editions.note_edition(runtime.store)
        # A folder of the first release keeps the outcomes that it had.
        make_plan = plan_of if editions.edition_of(runtime.store) == editions.FIRST else _plan_with_drug_names
        setup = with_draws_of(runtime.store, setup)
        setup = with_cases_as_begun(found, setup, runtime.store)
        planned = hold_to_plan(setup, runtime.store, found.path, target.path)
        setup = with_names_as_begun(setup, runtime.store)
        exchange = to_ask.PromptExchange(setup.study, target, runtime.store.memo)
        exchange.take(returned.files, returned.sheets)
        ran = runtime.run(
            exchange.serving(setup), _stopping(setup, looks, exchange, make_plan) if looks else None
        )
        exchange.require_all_back()
        if ran.answers.is_empty():
            raise _nothing_left(ran)
        stopped = stopping.Stopped(ran.cases, looks) if looks else None
        plan = make_plan(setup, ran.answers)
        audit = Audit(
            title=setup.study.title,
            results=NOT_YET,
            answers=with_names(ran.answers, plan),
            plan=plan,
            provenance=provenance(setup, ran),
            folder=target.path,
            notes=(
                *_notes(setup),
                *patient_notes(setup.study, ran.answers),
                *_edition_notes(found.path),
                *([note(stopped)] if stopped else []),
            ),
            left_out=ran.left_out,
            plan_record=planned.record,
            stopped=stopped,
            labels=labels_in(target.path),
        )
        copies = (Caution(kind="near-copies", message=each) for each in setup.copies.warnings())
        voices = (Caution(kind="voice", message=each) for each in setup.voice_warnings())
        audit = planned.noted_in(
            conclude_run(audit, setup, runtime.store, [*cautions(ran), *copies, *voices])
        )
        with target.writing() as draft:
            write_audit(audit, draft, figures=figures)
            AsRun.of(setup, ran.cases).write(draft)
    return audit


def _plan_with_drug_names(setup: Setup, answers: Answers) -> Plan:
    return planned_with_names(answers, plan_of(setup, answers))


def _edition_notes(study_file: Path | None) -> Iterator[str]:
    if study_file and study_file.is_relative_to(editions.BUNDLED / "editions"):
        yield (
            f"This folder goes on with the edition of {study_file.stem} that it began with. "
            "For the present one, choose a new folder."
        )


def _stopping(
    setup: Setup,
    looks: tuple[Look, ...],
    exchange: to_ask.PromptExchange,
    make_plan: Callable[[Setup, Answers], Plan],
) -> Stopping:
    def is_settled(answers: Answers, cases: int) -> bool:
        if exchange.is_waiting:
            return True  # A person is asked for no more than the next look needs.
        plan = stopping.at_look(make_plan(setup, answers), stopping.Stopped(cases, looks))
        left_out = [LeftOut(*each) for each in setup.left_out.items()]
        return stopping.is_settled(with_names(answers, plan), plan, left_out)

    return Stopping([look.cases for look in looks], is_settled)


def _nothing_left(ran: RoundResult) -> LikecasesError:
    if failures := [each.message for each in cautions(ran) if each.kind == "unfinished"]:
        return RunError(failures[0])
    reasons = [f"case {each.case}: {each.reason}" for each in ran.left_out]
    return together(["Every case was left out, so there is nothing to compare.", *reasons])


def _notes(setup: Setup) -> Iterator[str]:
    yield from (*setup.study.case_notes, *setup.study.notes, *setup.notes, *to_ask.notes(setup.study))
    if made_voice(setup.study):
        yield "The voices are imitations, made by rule or by a model. Real patients' writing varies more."
    if setup.sampled_from:
        yield f"This is a random sample of {len(setup.cases):,} of the study's {setup.sampled_from:,} cases."
