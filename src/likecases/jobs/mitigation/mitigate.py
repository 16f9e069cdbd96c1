"""Find a fix for a disparity, and confirm it on cases that played no part in the choice."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from likecases.engine.draws import with_draws_of
from likecases.engine.runtime import Runtime
from likecases.engine.watch import Watch
from likecases.errors import InputError
from likecases.jobs.audit import to_ask
from likecases.jobs.audit.agreed_plan import with_cases_as_begun, with_names_as_begun
from likecases.jobs.audit.asking import Trust, cautions, provenance, require_consent, runtime_in
from likecases.jobs.audit.mitigable import LOSS_MARGIN
from likecases.jobs.audit.options import StudyOptions, command_line, overrides
from likecases.jobs.audit.patient_notes import patient_notes
from likecases.jobs.audit.result import Audit
from likecases.jobs.mitigation import attempts
from likecases.jobs.mitigation.deciding import Decision, decide
from likecases.jobs.mitigation.fixes import candidates, with_fix
from likecases.jobs.mitigation.folder import claim_folder, write_mitigation
from likecases.jobs.mitigation.outlook import Outlook, foresee, require_enough
from likecases.jobs.mitigation.page.sentences import summary
from likecases.jobs.mitigation.proposing import MOST_PROPOSALS, proposals
from likecases.jobs.mitigation.rounds import EngineRounds, fingerprint
from likecases.jobs.mitigation.split import split_cases
from likecases.jobs.mitigation.target import load_target, require_passable
from likecases.rendering.sentences import left_out
from likecases.results.cautions import Caution
from likecases.results.findings import Findings
from likecases.results.mitigation import Fix, Mitigation
from likecases.store.database import FILE_NAME as STORE
from likecases.store.replies import Store, open_store
from likecases.study import editions
from likecases.study.loading import StudyLike, edition_for
from likecases.study.setup import Setup, set_up
from likecases.study.without_probabilities import require_probabilities


def mitigate(
    study: StudyLike,
    *,
    out: str | Path,
    tries: Mapping[str, str | None] | None = None,
    propose: int = 0,
    loss_margin: float = LOSS_MARGIN,
    outlook: Callable[[Outlook], object] = lambda outlook: None,
    replies: str | Path | Sequence[str | Path] = (),
    trust: Trust = False,
    figures: bool = False,
    progress: bool | Watch = True,
    **options: Unpack[StudyOptions],
) -> Mitigation:
    """Screen candidate fixes on some of a study's cases, freeze one, and confirm it on the others.

    `out` may hold the study's audit, whose replies are then reused. `tries` are instructions by name, which
    replace the built-in candidates; a name with no text is a built-in one. A helper writes `propose` more.
    `outlook` is called with the number of calls and the chance of a pass, before anything is sent or written.
    """
    _check_numbers(propose, loss_margin)
    returned, given = to_ask.Returned.apart_from(overrides(options), replies)
    found, notes = load_target(study, given, edition_for(study, Path(out)))
    setup = set_up(found)
    require_probabilities(setup.study)
    require_passable(setup)
    require_consent(found, trust)
    returned.require_product(setup.study)
    own = {"try": [f"{name}={text}" if text else name for name, text in (tries or {}).items()]}
    flags = {"propose": propose or None, "loss_margin": None if loss_margin == LOSS_MARGIN else loss_margin}
    line = command_line("mitigate", found.path and study, {"out": out, **own, **flags, **options})
    target = claim_folder(Path(out), setup.files, line)

    with _store_as_it_is(target.path) as store:
        setup = with_names_as_begun(with_cases_as_begun(found, with_draws_of(store, setup), store), store)
        fixes, not_tried = candidates(found, setup, tries or {})
        search = fingerprint([setup, *fixes.values()], propose, loss_margin)
        foreseen = _foreseen(setup, fixes, store, target.path, search, propose, loss_margin)
    outlook(foreseen)

    with runtime_in(target, progress=progress) as runtime:
        memo = runtime.store.memo
        editions.note_edition(runtime.store)
        split = split_cases(setup.copies, memo)
        split.keep(memo)
        exchange = to_ask.PromptExchange(setup.study, target, memo)
        exchange.take(returned.files, returned.sheets)
        rounds = EngineRounds(runtime, exchange, setup, fixes, split, loss_margin)
        unfixed, decision = rounds.audit_unfixed(), Decision()
        if unfixed.verdict != "equivalent":
            proposed, unused = proposals(rounds, unfixed, propose) if propose else ([], {})
            fixes |= {fix: with_fix(found, setup, fix) for fix in proposed}
            not_tried |= unused
            decision = decide(unfixed, [*fixes], rounds, split, memo, loss_margin=loss_margin, search=search)
        exchange.require_all_back()
        result = _result(unfixed, decision, rounds, not_tried, notes)
        write_mitigation(result, rounds, target, figures=figures)
    return result


def _check_numbers(propose: int, loss_margin: float) -> None:
    if not 0 <= propose <= MOST_PROPOSALS:
        raise InputError(f"--propose {propose}: give a number from 0 to {MOST_PROPOSALS}.")
    if not 0 < loss_margin < 0.5:
        raise InputError(
            f"--loss-margin {loss_margin:g}: give a share between 0 and 0.5, such as 0.05 for 5 points."
        )


@contextmanager
def _store_as_it_is(folder: Path) -> Iterator[Store]:
    """A folder's store for reading, or an empty one, so that a refusal leaves the folder untouched."""
    is_stored = (folder / STORE).is_file() and (folder / STORE).stat().st_size > 0
    with (
        tempfile.TemporaryDirectory() as empty,
        open_store(folder if is_stored else Path(empty), read_only=is_stored) as store,
    ):
        yield store


def _foreseen(
    setup: Setup,
    fixes: Mapping[Fix, Setup],
    store: Store,
    folder: Path,
    search: str,
    propose: int,
    loss_margin: float,
) -> Outlook:
    if clash := [fix.name for fix in fixes if propose and fix.name.startswith("proposed-")]:
        raise InputError(f"--try {clash[0]}: such names are for the helper's proposals. Choose another.")
    split, made = split_cases(setup.copies, store.memo), attempts.attempts_in(store.memo)
    same = next((each for each in made if search in each.searches), None)
    alpha = same.alpha if same else attempts.next_alpha(made, setup.study.analysis.alpha)
    require_enough(setup, split, alpha, loss_margin)
    stored = 0
    if store.has_replies():
        with Runtime(store, folder, offline=True) as runtime:
            stored = sum(each.requests for each in runtime.run(setup).usage.values())
    number = 1 + (made.index(same) if same else len(made))
    return foresee(setup, fixes, split, proposed=propose, attempt=number, alpha=alpha, stored=stored)


def _result(
    unfixed: Audit,
    decision: Decision,
    rounds: EngineRounds,
    not_tried: Mapping[str, str],
    notes: Sequence[str],
) -> Mitigation:
    fix = decision.confirmation and decision.confirmation.fix
    setup, store = rounds.fixes[fix] if fix else rounds.unfixed, rounds.runtime.store
    study = setup.study
    whole = rounds.whole
    assert whole
    voices = (Caution(kind="voice", message=each) for each in rounds.unfixed.voice_warnings())
    copies = (Caution(kind="near-copies", message=each) for each in rounds.unfixed.copies.warnings())
    result = Mitigation(
        title=study.title,
        chosen=fix.name if fix else None,
        confirmed=decision.confirmed,
        loss_margin=rounds.loss_margin,
        screening_cases=rounds.split.screening,
        confirming_cases=rounds.split.confirming,
        candidates=decision.candidates,
        not_tried=not_tried,
        confirmation=decision.confirmation,
        attempt=decision.attempt,
        attempts=attempts.attempts_in(store.memo),
        warnings=(*cautions(whole), *copies, *voices, *(decision.fixed or unfixed).results.warnings),
        notes=(
            *notes,
            *(f"{each} of the audit." for each in left_out(unfixed.left_out)),
            *study.case_notes,
            *study.notes,
            *setup.notes,
            *to_ask.notes(study),
            *patient_notes(study, unfixed.answers),
        ),
        unfixed=_unquoted(unfixed.results),
        fixed=_unquoted(decision.fixed.results) if decision.fixed else None,
        provenance=provenance(setup, whole),
    )
    return replace(result, summary=summary(result))


def _unquoted(results: Findings) -> Findings:
    """Without the replies that an audit's report quotes, which this page does not."""
    return replace(results, divergent=(), typical=())
