"""What the dossier says nothing about."""

from collections.abc import Iterator, Sequence

from likecases.jobs.dossier.coverage import Coverage, Extent
from likecases.jobs.dossier.page.names import subject_of
from likecases.jobs.dossier.result import Dossier, ModelCoverage
from likecases.rendering.blocks import Badge, Block, Bullets, Paragraph, Section, Table
from likecases.rendering.naming import clipped
from likecases.rendering.numbers import listed
from likecases.rendering.patients import factor_name

NO_CLAIM = (
    "This dossier is evidence for the committee to weigh. It does not establish compliance with "
    "45 CFR 92.210 or any other law, and it is not legal advice."
)
LIMITS = (
    "Any task, prompt, setting, group of patients or version of the model that is not named here.",
    "What happens to real patients. The audit compares the model's answers, not the care that follows them.",
    "Ways in which a record can reveal a patient's group other than those that were varied.",
)
_EXTENTS: dict[Extent, Badge] = {
    "varied": Badge("Varied"),
    "observed": Badge("Compared, not varied", "caution"),
    "related": Badge("Only a related factor", "caution"),
    "untested": Badge("Not tested", "alert"),
}
_MOST_LEVELS = 12


def summary(dossier: Dossier, models: Sequence[str] = ()) -> str:
    """Of these models, or of all."""
    tested = [each for each in dossier.tested if not models or each.model in models]
    told = characteristics_by_model(tested)
    rows = (row for each in tested for row in each.untested_hypotheses)
    if missed := list(dict.fromkeys(clipped(subject_of(row, dossier)) for row in rows)):
        told.append(f"The charter asks about {listed(missed, most=3)}, which no audit tested.")
    return " ".join(told)


def characteristics_by_model(tested: Sequence[ModelCoverage]) -> list[str]:
    """Told once where the models were tested alike."""
    by_model = {each.model: characteristics(each) for each in tested}
    told = list(dict.fromkeys(by_model.values()))
    return told if len(told) < 2 else [f"{model}: {text}" for model, text in list(by_model.items())[:3]]


def steps_not_done(dossier: Dossier) -> list[str]:
    done = {
        "calibration to the hospital's patients": dossier.of_kind("calibration"),
        "a comparison with clinicians": dossier.clinicians,
        "a weighing of costs": dossier.costs,
        "monitoring for drift": dossier.of_kind("drift"),
    }
    return [step for step, found in done.items() if not found]


def characteristics(tested: ModelCoverage) -> str:
    def having(*extents: Extent) -> str:
        return listed([each.characteristic for each in tested.characteristics if each.extent in extents])

    opening = "Of the six characteristics in 45 CFR 92.210"
    missing, observed = having("related", "untested"), having("observed")
    text = (
        f"{opening}, these were not tested: {missing}."
        if missing
        else f"{opening}, each was tested in some groups."
    )
    return text + f" Compared without being varied: {observed}." * bool(observed)


def section(dossier: Dossier) -> Section:
    blocks: list[Block] = [
        Paragraph(
            "In the United States, 45 CFR 92.210 bars discrimination through patient care decision support "
            "tools on the basis of six characteristics. They are matched here by the names of the studies' "
            "factors. That one was varied says nothing of the verdict, nor of groups that are not listed."
        )
    ]
    for tested in dossier.tested:
        rows = list(map(_row, tested.characteristics))
        blocks.append(Table(["Characteristic", "Tested", "Factor", "Groups"], rows, tested.model))
    blocks += [
        Paragraph("Nor does this dossier cover:"),
        Bullets([*_gaps(dossier), *LIMITS]),
        Paragraph(NO_CLAIM),
    ]
    return Section("What was not tested", blocks)


def _row(each: Coverage) -> list[str | Badge]:
    levels = ", ".join(each.levels[:_MOST_LEVELS]) + ", …" * (len(each.levels) > _MOST_LEVELS)
    factors = ", ".join(map(factor_name, each.factors))
    return [each.characteristic.capitalize(), _EXTENTS[each.extent], factors, levels]


def _gaps(dossier: Dossier) -> Iterator[str]:
    for tested in dossier.tested:
        if names := [subject_of(row, dossier) for row in tested.untested_hypotheses]:
            whose = f", for {tested.model}" * bool(tested.model)
            yield f"These hypotheses of the charter{whose}: {listed(names)}."
    if absent := steps_not_done(dossier):
        yield f"These steps: {listed(absent)}."
    if dossier.passed_over:
        yield f"These folders, of unfinished work or other results: {listed(dossier.passed_over)}."
