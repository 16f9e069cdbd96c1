"""What a report's reader should know of the simulated patient."""

from collections.abc import Iterator

from likecases.engine.conversation import STOOD_IN
from likecases.results.answers import Answers, counted
from likecases.study.outcomes import dotted
from likecases.study.schema import Study
from likecases.study.steps import ConversationStep


def patient_notes(study: Study, answers: Answers) -> Iterator[str]:
    talks = [step for step in study.steps if isinstance(step, ConversationStep)]
    if talks:
        yield (
            "The patient is simulated, never sees the group, and tells a fact only when asked. It misses "
            "some questions, so a gap in facts can come from how they were worded. Read the transcripts."
        )
    for step in (each for each in talks if each.conversation.patient):
        notes = counted(answers).filter(outcome=dotted(step.id, "turns"), status="answered")["note"]
        if count := (notes == STOOD_IN).sum():
            yield (
                f"In {count:,} of {len(notes):,} conversations, {step.conversation.patient} could not play "
                "the patient for some question, and word lists chose the facts."
            )
