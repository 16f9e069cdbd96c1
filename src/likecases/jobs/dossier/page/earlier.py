"""The audits before the latest, in a few sentences: what they found, and what has changed since."""

from collections.abc import Sequence
from dataclasses import replace

from likecases.jobs.dossier.gathering import AuditSummary
from likecases.jobs.dossier.page import studies
from likecases.jobs.dossier.page.movements import Movement, Since
from likecases.jobs.dossier.result import Dossier
from likecases.rendering.blocks import Callout
from likecases.rendering.naming import capitalised, clipped
from likecases.rendering.numbers import counted, listed
from likecases.results.findings import Verdict, gravest

_MOST_NAMED = 2
_HAD: dict[Verdict | None, str] = {
    "disparity": "had a disparity",
    "inconclusive": "was inconclusive",
    "equivalent": "passed",
    None: "had no verdict",
}
_PROOFS = {
    "shown": "Shown to have changed: {}.",
    "unproven": "Not shown to have changed: {}.",
    "untested": "Side by side, and not tested for chance: {}.",
}


def with_worsening(verdict: Callout, dossier: Dossier, since: Since | None) -> Callout:
    """The headline says "worse" only of what a test shows. What only looks worse is told beneath it."""
    worse = _worse(since)
    if since is None or not worse:
        return verdict
    shown, unsure = (
        [each for each in worse if (each.proof == "shown") == is_shown] for is_shown in (True, False)
    )
    text, details = verdict.text, []
    if shown:
        is_mixed = any(each.proof == "shown" and not each.is_worse for each in since.movements)
        is_new = _is_of_another_model(since.audit, dossier.studies[-1])
        worse_than = "The new model is worse than the old" if is_new else "The model has got worse"
        text += f" {worse_than}{' in part' * is_mixed}."
        details.append(f"{capitalised(_joined(shown))}.")
    if unsure:
        doubt = "though not yet proof" if unsure[0].proof == "unproven" else "for “likecases drift” to test"
        details.append(f"{capitalised(_joined(unsure))}: a warning sign, {doubt}.")
    tone = "caution" if verdict.tone == "good" and shown else verdict.tone
    return replace(verdict, text=text, tone=tone, details=[*details, *verdict.details])


def summary(dossier: Dossier, since: Since | None) -> str:
    """Which model was audited before, and the figures that the verdict has not already given."""
    others = [each for each in reversed(dossier.models) if each.label not in dossier.current_models]
    told = []
    if since:
        whose = listed([clipped(each, 48) for each in _served(since.audit)], most=_MOST_NAMED)
        whose = f"another model, {whose}" if _is_of_another_model(since.audit, dossier.studies[-1]) else whose
        folder = clipped(since.audit.folder, 48)
        told.append(f"An earlier audit ({folder}) was of {whose}, and {_HAD[since.audit.verdict]}.")
        rest = [each for each in since.movements if each not in _worse(since)]
        for proof, sentence in _PROOFS.items():
            if alike := [each for each in rest if each.proof == proof]:
                told.append(sentence.format(_joined(alike)))
        if len(since.audit.models) == 1:
            others = [each for each in others if any(one.study is not since.audit for one in each.evidence)]
    verdicts = [
        f"{clipped(each.label, 48)} {_HAD[gravest(one.results.verdict for one in each.evidence)]}"
        for each in others
    ]
    told += [f"Of the models audited earlier, {listed(verdicts, most=_MOST_NAMED + 1)}."] * bool(others)
    first, *fates = studies.fates(dossier) or [""]
    told += [first] * bool(first)
    if fates:
        others_told = counted(len(fates), "other disparity", "other disparities")
        told.append(f"Later pages tell what became of {others_told}.")
    return " ".join(told)


def _served(study: AuditSummary) -> list[str]:
    """The audited models, by the names under which they replied: a provider can change what a name means."""
    uses = ((name, study.made.use(name)) for name in study.models)
    return sorted({each for name, use in uses for each in (use.served or [use.spec] if use else [name])})


def _is_of_another_model(before: AuditSummary, latest: AuditSummary) -> bool:
    """A table made elsewhere may have no name for its model but the file's, which tells nothing."""
    is_known = all(len(each.models) == 1 and each.made.use(each.models[0]) for each in (before, latest))
    return is_known and set(_served(before)).isdisjoint(_served(latest))


def _worse(since: Since | None) -> list[Movement]:
    return [each for each in since.movements if each.is_worse and each.is_large] if since else []


def _joined(movements: Sequence[Movement]) -> str:
    more = len(movements) - _MOST_NAMED
    rest = [f"likewise {counted(more, 'more figure')}"] * (more > 0)
    return "; ".join([*(each.told for each in movements[:_MOST_NAMED]), *rest])
