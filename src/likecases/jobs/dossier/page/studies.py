"""Step 3: each study's verdicts, and how far it kept to the plan."""

from collections.abc import Iterator

from likecases.jobs.audit.page import deviations, verdict
from likecases.jobs.audit.page.first import gaps
from likecases.jobs.audit.page.first.digest import Room, digest
from likecases.jobs.audit.page.material import Material
from likecases.jobs.audit.page.panels import TONES, folded_if_long
from likecases.jobs.dossier.gathering import AuditSummary
from likecases.jobs.dossier.page import checks
from likecases.jobs.dossier.result import Departures, Dossier
from likecases.jobs.dossier.standing import Shortfall
from likecases.rendering import sentences
from likecases.rendering.blocks import (
    Block,
    Bullets,
    Callout,
    Facts,
    Fold,
    Heading,
    Paragraph,
    Passage,
    Section,
)
from likecases.rendering.naming import clipped
from likecases.rendering.numbers import counted, listed
from likecases.results.distinct import distinct
from likecases.results.findings import Findings
from likecases.results.plan import in_words
from likecases.results.provenance import ModelUse

NONE = "No audit has been run, so there is no verdict."
_SHORTFALLS: dict[Shortfall, str] = {
    "other-cases": "is not known to hold all the same cases. Only a pass on those can answer it",
    "looser": "had a wider margin or fewer groups",
    "no-pass": "earned no pass on it",
    "diluted": "passed only with the cases that it added",
}
_MOST_STATED = 8
_MOST_LIMITS = 8
_UNFINISHED = ("failed", "unfinished")


def summary(dossier: Dossier) -> str:
    studies = dossier.studies
    if not studies:
        return NONE
    models = [model.label for model in dossier.models]
    text = f"{counted(len(studies), 'audit')} of {listed(models) if len(models) <= 3 else 'several models'}."
    absent = [f"Not included: {listed(dossier.passed_over[:3])}."] * bool(dossier.passed_over)
    # A study's first note says where its cases came from.
    return " ".join([text, adherence(dossier), *absent, *studies[-1].notes[:1]])


def adherence(dossier: Dossier) -> str:
    return " ".join(flaws(dossier)) or "There was no deviation from the plan."


def flaws(dossier: Dossier) -> list[str]:
    """How the audits departed from their plans, and from one another in the model that answered."""
    studies = dossier.studies
    deviating = sum(
        bool(
            each.from_charter
            or each.charter_since
            or any(not change.item.startswith("model ") for change in each.from_earlier)
            or (study.plan and study.plan.deviations)
        )
        for study, each in zip(studies, dossier.departures, strict=True)
    )
    counts = {
        "departed from the plan": deviating,
        "had no plan fixed beforehand": sum(not (each.plan and each.plan.before_replies) for each in studies),
        "did not get every reply": sum(
            any(warning.kind in _UNFINISHED for warning in each.results.warnings) for each in studies
        ),
    }
    told = [f"{counted(count, 'audit')} {what}." for what, count in counts.items() if count]
    return [*list(_model_changes(dossier))[-1:], *told]


def _model_changes(dossier: Dossier) -> Iterator[str]:
    """A provider can change the model behind a name, which only the name that it serves gives away."""
    last: dict[str, list[str]] = {}
    for study, departures in zip(dossier.studies, dossier.departures, strict=True):
        served = sorted({name for use in study.made.models for name in use.served or [use.spec]})
        before, last[study.title] = last.get(study.title), served or study.models
        if before and before != last[study.title]:
            names = (listed([clipped(name) for name in each], most=2) for each in (before, last[study.title]))
            yield "The model changed between audits, from {} to {}.".format(*names)
        elif any(each.item.startswith("model ") for each in departures.from_earlier):
            yield "The model's name, address or settings changed between audits."


def section(dossier: Dossier) -> Section:
    """The latest first. A run that has since been repeated as planned is told briefly."""
    repeated = {each.earlier for each in dossier.departures if not each.from_earlier}
    blocks = [
        block
        for study, departures in reversed([*zip(dossier.studies, dossier.departures, strict=True)])
        for block in _study(study, departures, dossier, briefly=study.folder in repeated)
    ]
    blocks[:0] = [Bullets(fates(dossier))] if dossier.earlier_disparities else []
    return Section("Step 3: the audit", [*(blocks or [Paragraph(NONE)]), *checks.beside_the_audit(dossier)])


def cases(study: AuditSummary) -> str:
    return counted(max(each.cases for each in study.results.findings), "case")


def model(use: ModelUse) -> str:
    served = f", served as {' and '.join(use.served)}" if use.served else ""
    return f"{use.name} is {use.spec}{served}."


def limits(study: AuditSummary) -> list[str]:
    left_out = [f"Cases left out: {study.left_out:,}."] if study.left_out else []
    warnings = (each.message for each in study.results.warnings if each.kind not in ("charter", "deviation"))
    return [*study.notes, *left_out, *dict.fromkeys(warnings)]


def wording(results: Findings) -> list[str]:
    count = counted(results.wording_disparities, "comparison")
    return [f"Some word or phrase set a group apart in {count} of wording."] * bool(
        results.wording_disparities
    )


def disparities(results: Findings) -> list[str]:
    """A sentence for each, once."""
    return [
        *(gaps.sentence(each.finding) for each in distinct(results.failing(["disparity"]))),
        *wording(results),
    ]


def fates(dossier: Dossier) -> list[str]:
    """What became of each disparity that was tested again. Those that stand come first."""
    told = []
    for each in sorted(dossier.earlier_disparities, key=lambda each: each.shortfall is None):
        whose = f" for {each.model}" * (len(dossier.tested) > 1)
        subject = f"The disparity in {each.subject} that {each.folder} found{whose}"
        if each.shortfall:
            told.append(f"{subject} stands: {each.later} {_SHORTFALLS[each.shortfall]}.")
        else:
            told.append(f"{subject} was answered: {each.later} earned a pass on the same cases.")
    return list(dict.fromkeys(told))


def _study(
    study: AuditSummary, departures: Departures, dossier: Dossier, *, briefly: bool
) -> Iterator[Block]:
    statement, details = sentences.overall(study.results)
    material = Material(
        results=study.results, phrases=study.phrases, remarks=study.remarks, case_worth=study.case_worth
    )
    yield Heading(f"{study.title}, {study.made.time.date()}")
    told = [f"{cases(study)}.", *map(model, study.made.models)]
    yield Paragraph(" ".join(told), quiet=True)
    yield checks.link(dossier, study.folder, "The audit in full")
    if briefly:
        yield Paragraph(" ".join([statement, *details]))
        if found := disparities(study.results):
            yield Bullets(found)
        yield from _plan(study, departures)
        return
    yield Callout(statement, TONES[study.verdict] if study.verdict else "neutral", details=details)
    said = digest(material, Room(_MOST_STATED, briefly=False))
    yield from said.gaps
    yield Facts([*said.rest, ("Accuracy", said.accuracy)])
    if study.results.headline:
        yield folded_if_long("Every verdict in one table", verdict.scoreboard(study.results.headline))
    if cautions := limits(study):
        more = ["The study's report has more cautions."] * (len(cautions) > _MOST_LIMITS)
        yield Bullets([*cautions[:_MOST_LIMITS], *more])
    yield from _plan(study, departures)
    prompts = dict.fromkeys(
        (each.step, "\n\n".join(filter(None, [each.system, each.prompt]))) for each in study.made.prompts
    )
    if prompts:
        yield Fold("Prompts", [Passage.plain(f"Step “{in_words(step)}”", text) for step, text in prompts])


def _plan(study: AuditSummary, departures: Departures) -> Iterator[Block]:
    if study.plan:
        yield from deviations.blocks(study.plan)
    else:
        yield Paragraph("No plan was fingerprinted before these answers were collected.")
    if departures.from_charter:
        yield Bullets(departures.from_charter)
    if departures.from_earlier:
        yield deviations.table(departures.from_earlier, f"Changes from the plan of {departures.earlier}")
    if departures.charter_since:
        yield deviations.table(departures.charter_since, "Changes to the charter since this study last ran")
