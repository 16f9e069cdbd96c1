"""What a member of the committee reads if they read one page: it is about the models last audited."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from likecases.jobs.audit.page import first
from likecases.jobs.audit.page.first import standing
from likecases.jobs.audit.page.first.digest import Digest, Room, digest
from likecases.jobs.audit.page.material import Material
from likecases.jobs.dossier.page import (
    advice,
    charter,
    checks,
    clinicians,
    costs,
    decision,
    earlier,
    mitigations,
    movements,
    studies,
    untested,
)
from likecases.jobs.dossier.page.current import current
from likecases.jobs.dossier.result import Dossier
from likecases.rendering.blocks import Badge, Block, Callout, Facts, Paragraph, Section
from likecases.rendering.naming import clipped
from likecases.rendering.numbers import listed
from likecases.results.remarks import Remark
from likecases.study.charter.sheets import Charter

_LONGEST, _LONGEST_IN_BRIEF = 700, 450


def section(dossier: Dossier, byline: Sequence[str]) -> Section:
    material = current(dossier, dossier.current_models)
    pictured, notice = first.illustration(material), dossier.charter.terms.notice

    def blocks(room: Room) -> list[Block]:
        said = told(dossier, material, room)
        return [
            *[Paragraph(f"Notice: {clipped(notice, _LONGEST_IN_BRIEF)}", quiet=True)] * bool(notice),
            said.verdict,
            *said.gaps,
            *pictured,
            Facts([*said.rest, ("Accuracy", said.accuracy), *said.steps]),
            first.next_step(said.advice),
            Facts(first.limits(said)),
            Paragraph(f"{first.TERMS} {untested.NO_CLAIM}", quiet=True),
        ]

    return first.fitted("For the committee", blocks, dossier.title, byline)


def told(dossier: Dossier, material: Material, room: Room) -> Digest:
    """The words of an audit's first page, with what the other steps add to each part."""
    tried = mitigations.summary(dossier)
    # The latest mitigation takes the place of the advice to run one, if it is of a model on this page.
    is_advice = bool(dossier.studies) and any(
        each.model in dossier.studies[-1].models for each in dossier.mitigations[-1:]
    )
    if is_advice:
        others = [each for each in material.remarks if each.place != "next"]
        material = replace(material, remarks=[*others, Remark(f"A fix was sought for {tried}", "next")])
    is_latest = len(dossier.studies) > 1 and _audits_joined(dossier) == 1
    said = digest(material, room, called="The latest audit" if is_latest else "The audit")
    longest = _LONGEST_IN_BRIEF if room.briefly else _LONGEST
    since = movements.since(dossier, material)
    steps = [
        ("Before", earlier.summary(dossier, since) if dossier.studies else ""),
        ("Clinicians", clinicians.summary(dossier) if dossier.clinicians else ""),
        ("Mitigation", "" if is_advice else tried),
        ("Costs", costs.summary(dossier) if dossier.costs else ""),
        ("Monitoring", checks.summary(dossier, "drift", since) if dossier.of_kind("drift") else ""),
        ("Patient mix", checks.summary(dossier, "calibration") if dossier.of_kind("calibration") else ""),
        ("Decision", decision.summary(dossier)),
    ]
    sides: list[tuple[str | Badge, str]] = [("Each", standing.by_side(material))] * (len(material.sides) > 1)
    review = ["Have the committee review its last decision, which is older than these results."]
    chief, *further = said.advice if dossier.studies else ["Audit the model with `likecases run`."]
    return replace(
        said,
        verdict=earlier.with_worsening(_verdict(dossier, material, said.verdict), dossier, since),
        rest=[*said.rest, *sides],
        accuracy=said.accuracy if dossier.studies else "Not measured.",
        steps=[(name, clipped(text, longest)) for name, text in steps if text],
        advice=[
            chief,
            *advice.of_accuracy(dossier, since),
            *advice.of_costs(dossier),
            *further,
            *review * bool(dossier.newer_than_decision),
        ],
        warnings=[*said.warnings, *(clipped(each, longest) for each in studies.flaws(dossier))],
        omissions=[clipped(each, longest) for each in _limits(dossier)],
    )


def steps(dossier: Dossier) -> Section:
    standings = [
        ("1. Charter", charter.summary(dossier)),
        ("2. Calibration", checks.summary(dossier, "calibration")),
        ("3. Audit", studies.summary(dossier)),
        *[("3. Mitigation", mitigations.summary(dossier))] * bool(dossier.mitigations),
        ("4. Clinicians", clinicians.summary(dossier)),
        ("4. Costs", costs.summary(dossier)),
        ("4. Decision", decision.summary(dossier)),
        ("5. Monitoring", checks.summary(dossier, "drift")),
        ("Not tested", untested.summary(dossier)),
    ]
    return Section("The five steps", [Facts(standings)])


def _verdict(dossier: Dossier, material: Material, own: Callout) -> Callout:
    """A pass does not wipe out what an earlier audit found, of this model or of another."""
    if not dossier.studies:
        return Callout(studies.NONE)
    models = listed([clipped(each, 48) for each in dossier.current_models], most=2)
    details = list(own.details)
    if (audits := _audits_joined(dossier)) > 1:
        details.insert(1, f"It joins what stands of {audits} audits.")
    if dossier.verdict == material.results.verdict:
        return replace(own, details=details)
    having = sum(study.verdict == dossier.verdict for study in dossier.studies)
    found = "found a disparity" if dossier.verdict == "disparity" else "could not rule a disparity out"
    graver = f"Earlier, {having} of the {len(dossier.studies)} audits {found}: see below."
    return Callout(f"{models}: {own.text}", "caution", details=[graver, *details])


def _audits_joined(dossier: Dossier) -> int:
    return len({each.folder for each in dossier.standing if each.model in dossier.current_models})


def _limits(dossier: Dossier) -> Iterator[str]:
    yield untested.summary(dossier, dossier.current_models)
    if dossier.passed_over:
        yield f"Not included: {listed(dossier.passed_over, most=3)}."
    if dossier.charter == Charter():
        yield charter.summary(dossier)
    elif dossier.charter.missing_roles:
        yield charter.roles_missing(dossier.charter)
    if absent := untested.steps_not_done(dossier):
        yield f"Not yet done: {listed(absent)}."
