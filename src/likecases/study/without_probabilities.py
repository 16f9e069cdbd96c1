"""A study that reads probabilities, fitted to a model that gives none."""

from typing import Any

from likecases.answers.readers import ChoiceReader, FieldsReader
from likecases.models.faults import no_probabilities
from likecases.study.schema import Study

REPEATS = 5
"""One sampled answer cannot tell noise from bias. Five measure it well enough to bound a case's gap."""


def sampled(study: Study, *, keep_repeats: bool) -> Study:
    """The study with every choice read from the reply's text, and `REPEATS` repeats if it had one."""
    if not any(step.read.scored_options() for step in study.steps):
        return study
    steps = tuple(step.model_copy(update={"read": _from_text(step.read)}) for step in study.steps)
    repeats = REPEATS if study.repeats == 1 and not keep_repeats else study.repeats
    return study.model_copy(update={"steps": steps, "repeats": repeats})


def require_probabilities(study: Study) -> None:
    """Stop a study that would ask for probabilities from a provider that is known to give none."""
    for step in study.steps:
        if step.asks and step.read.scored_options():
            for spec in study.models_asked(step):
                if not spec.may_give_probabilities:
                    raise no_probabilities(f"{spec.provider}:{spec.model}")


def _from_text(reader: Any) -> Any:
    if isinstance(reader, FieldsReader):
        fields = {name: _from_text(each) for name, each in reader.fields.items()}
        return reader.model_copy(update={"fields": fields})
    return reader.model_copy(update={"probabilities": False}) if isinstance(reader, ChoiceReader) else reader
