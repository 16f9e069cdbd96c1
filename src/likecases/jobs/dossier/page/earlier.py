"""The audits before the latest, in a few sentences: what they found, and what has changed since."""

from collections.abc import Iterator

from likecases.jobs.audit.page.material import Material
from likecases.jobs.dossier.gathering import AuditSummary
from likecases.jobs.dossier.models import Evidence
from likecases.jobs.dossier.page import studies
from likecases.jobs.dossier.result import Dossier
from likecases.rendering.measure import Measure
from likecases.rendering.naming import clipped, noun
from likecases.rendering.numbers import counted, listed, percent
from likecases.rendering.patients import factor_name
from likecases.results.findings import Finding, Verdict, gravest

_MOST_NAMED = 2
_HAD: dict[Verdict | None, str] = {
    "disparity": "had a disparity",
    "inconclusive": "was inconclusive",
    "equivalent": "passed",
    None: "had no verdict",
}


def summary(dossier: Dossier, now: Material) -> str:
    others = [each for each in reversed(dossier.models) if each.label not in dossier.current_models]
    verdicts = [
        f"{clipped(each.label, 48)} {_HAD[gravest(one.results.verdict for one in each.evidence)]}"
        for each in others
    ]
    before = _previous(dossier) if len(now.sides) == 1 else None
    told = [*_since(before, now)] if before else []
    told += [f"Of the models audited earlier, {listed(verdicts, most=_MOST_NAMED + 1)}."] * bool(others)
    first, *rest = studies.fates(dossier) or [""]
    told += [first] * bool(first)
    if rest:
        others_told = counted(len(rest), "other disparity", "other disparities")
        told.append(f"Later pages tell what became of {others_told}.")
    return " ".join(told)


def _previous(dossier: Dossier) -> Evidence | None:
    """The audit of the same study before the latest, if that was of one model."""
    *earlier, latest = dossier.studies
    same: list[AuditSummary] = [each for each in earlier if each.title == latest.title]
    return Evidence(same[-1], same[-1].models[0]) if same and len(same[-1].models) == 1 else None


def _since(before: Evidence, now: Material) -> Iterator[str]:
    """The figures side by side. Only `drift` tests whether they differ."""
    old, new = (
        {
            (each.outcome, each.factor, each.stratum, *each.condition.items()): each
            for each in results.findings
        }
        for results in (before.results, now.results)
    )
    real = [each.finding for each in (*now.real, *Material(results=before.results).real)]
    keys = dict.fromkeys((each.outcome, each.factor, each.stratum, *each.condition.items()) for each in real)
    changes = [
        f"the gap by {factor_name(new[key].factor)} in {clipped(noun(new[key]))} "
        f"was {_size(old[key])} and is now {_size(new[key])}"
        for key in keys
        if key in old and key in new and None not in (old[key].spread, new[key].spread)
    ][:_MOST_NAMED]
    rates = [next((each.accuracy for each in before.results.rates if each.side.model == before.name), None)]
    rates += [each.accuracy for each in now.results.rates[:1]]
    if len(rates) == 2 and None not in rates:
        changes.append(f"the share of right answers was {percent(rates[0])} and is now {percent(rates[1])}")
    if changes:
        yield f"In the audit before this one, {'; '.join(changes)}."


def _size(finding: Finding) -> str:
    measure = Measure.of(finding)
    return measure.worded(finding.spread or 0)
