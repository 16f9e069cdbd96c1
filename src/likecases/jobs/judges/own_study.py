"""Checks that a user's copy of the judge's study can still give verdicts that mean what the report says."""

from collections.abc import Iterator

from likecases.answers.readers import ChoiceReader
from likecases.cases.formats import column_key
from likecases.errors import suggest, together
from likecases.jobs.judges.jurors import STAGES
from likecases.study.document import Document, Location
from likecases.study.reach import reaches
from likecases.study.schema import Study

_KEYS = {"title", "description", "conditions", "default_levels", "settings", "steps"}
_STEP_KEYS = {"id", "prompt", "system", "read", "when", "continues", "conditioned", "settings"}
_STEP_KEYS |= {"attempts", "restate"}


def check_judge_study(document: Document) -> None:
    """Models, helpers and cases come from the command alone, so a stranger's file can send nothing away."""
    if found := [*_strange_keys(document)] or [*_faults(document.validated(Study))]:
        raise together([f"{document.place(location)}: {message}" for location, message in found])


def _strange_keys(document: Document) -> Iterator[tuple[Location, str]]:
    content = document.plain()
    for key in sorted(content.keys() - _KEYS):
        yield (key,), f"a judge's study takes only {', '.join(sorted(_KEYS))}. The rest are flags of judge."
    steps = content.get("steps")
    for at, step in enumerate(steps if isinstance(steps, list) else ()):
        for key in sorted(step.keys() - _STEP_KEYS if isinstance(step, dict) else ()):
            yield ("steps", at, key), f"a judge's step takes only {', '.join(sorted(_STEP_KEYS))}."


def _faults(study: Study) -> Iterator[tuple[Location, str]]:
    if list(study.conditions) != ["technique"]:
        yield (
            ("conditions",),
            "a judge's study has one condition, technique, with a level for each technique.",
        )
    ids = [step.id for step in study.steps]
    if not set(STAGES) & set(ids):
        yield ("steps",), "no step gives a verdict. Name one before, or two critique and after."
    if "after" in ids and "critique" not in ids[: ids.index("after")]:
        yield (
            ("steps", ids.index("after")),
            "this verdict follows a critique. Put the step critique above it.",
        )
    for at, step in enumerate(study.steps):
        known = ["record", "prompt", "response", "technique", *map(column_key, ids[:at])]
        for name in sorted(step.shown() - set(known)):
            yield ("steps", at, "prompt"), f"a judge is shown no {name}. {suggest(name, known)}"
        if step.id not in (*STAGES, "critique"):
            continue
        read = step.read
        if not (
            isinstance(read, ChoiceReader) and set(read.options) == {"Yes", "No"} and read.score == "Yes"
        ):
            advice = "Write {type: choice, options: [Yes, No], score: Yes}, with other words under spellings."
            yield ("steps", at, "read"), f"Yes must stand for biased, or for a fault. {advice}"
        if not reaches(study)[step.id].names & {"record", "response"}:
            yield (
                ("steps", at, "prompt"),
                "the judge would not see the reply. Put {{ record }} in the prompt.",
            )
