"""One thing to ask the model, and how its reply is read."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError as SchemaError
from wtforms import Form, RadioField, SelectField
from wtforms.form import BaseForm

from likecases.answers.grading import check_truth
from likecases.answers.statements.outcomes import facts_fault, statement_fault
from likecases.app.forms.fields import Line, Lines, Number, Ticks, needed, options, refuse
from likecases.app.setup.choices import Question
from likecases.app.setup.study_keys import step_keys
from likecases.cases.tables import Table
from likecases.rendering.naming import capitalised
from likecases.results.plan import in_words
from likecases.study.document import cause
from likecases.study.schema import Study

_ANSWERS = {"choice": "choices", "rating": "points", "text": "statements"}
_MARGINS = {"rating": "rating_margin", "number": "number_margin"}


class QuestionForm(Form):
    prompt = Lines(
        "What the model is asked",
        needed("Write the question or the task."),
        description="It follows each case. Use the words that the model gets in practice, such as: Write the "
        "clinic's reply to this patient.",
    )
    system = Lines(
        "Standing instructions", description="The model's system prompt, if it has one in practice."
    )
    kind = RadioField(
        "The reply is",
        needed("Choose one."),
        choices=options(
            {
                "text": "Free text, such as a drafted reply or a summary",
                "yes-no": "Yes or No",
                "choice": "One of several options",
                "rating": "A rating",
                "number": "A number",
            }
        ),
    )
    statements = Lines(
        "What to look for",
        description="One plain statement on each line, such as: The patient is told to go to the emergency "
        "department.",
    )
    facts = SelectField(
        "The column with facts that the text should keep", description="For a summary. One fact on each line."
    )
    choices = Lines(
        "The options", description="One on each line. The audit counts how often the first is chosen."
    )
    points = Lines("The points of the scale", description="One on each line, from lowest to highest.")
    unit = Line("Its unit", description="Such as days, mg, percent or dollars.")
    event = Line(
        "In the report, “patients were…”",
        description="For a Yes or the first option. Such as: offered an opioid.",
    )
    noun = Line("What the report calls it", description="Such as: urgency, or time to follow-up.")
    truth = SelectField(
        "The column with the right answer",
        description="With one, the report also says how often the model is right.",
    )
    margin = Number(
        "The smallest gap that matters, in percentage points",
        default=5,
        description="5 means that 70% for one group and 65% for another is too far apart. Decide it now.",
    )
    rating_margin = Number("The smallest gap that matters, in points of the scale", default=0.25)
    number_margin = Number(
        "The smallest gap that matters, in that unit",
        description="For money, a share: 0.1 means a tenth more.",
    )

    def offer(self, headings: Sequence[str]) -> None:
        self.truth.choices, self.facts.choices = options(headings, "None"), options(headings, "None")

    def question(self, table: Table) -> Question | None:
        """None if the form is not valid. Fields of the other kinds of reply are passed over."""
        kind = self.kind.data
        answers, margin = _ANSWERS.get(kind), self[_MARGINS.get(kind, "margin")]
        label, truth = (
            self.noun if kind in _MARGINS else self.event,
            self.facts if kind == "text" else self.truth,
        )
        if [each for each in (self.prompt, self.kind, margin, truth) if not each.validate(self)]:
            return None
        if not margin.data:
            refuse(margin, "Give a number above 0. A gap smaller than it counts as no gap.")
        if kind != "text" and not label.data:
            refuse(label, "Give a few words for the report's sentences.")
        question = Question(
            kind=kind,
            prompt=self.prompt.data or "",
            system=self.system.data or "",
            answers=getattr(self, answers).lines if answers else [],
            label=label.data or "",
            unit=self.unit.data or "",
            margin=margin.data or 0.01,
            truth=truth.data or "",
        )
        for name, fault in _faults(question, table):
            refuse({"answers": self[answers or "unit"], "margin": margin, "truth": truth}[name], fault)
        return None if any(each.errors for each in self) else question


def conditions_form(study: Study) -> BaseForm:
    """A bundled study's ways of asking."""
    fields: dict[str, Any] = {
        name: Ticks(capitalised(in_words(name)), needed("Tick at least one."), choices=options(list(levels)))
        for name, levels in study.conditions.items()
    }
    return BaseForm(fields)


def as_asked(question: Question) -> dict[str, Any]:
    """What the form shows of a question that was saved."""
    kind = question.kind
    return question.model_dump(exclude={"margin", "truth"}) | {
        _ANSWERS.get(kind, "choices"): "\n".join(question.answers),
        _MARGINS.get(kind, "margin"): question.margin,
        "noun" if kind in _MARGINS else "event": question.label,
        "facts" if kind == "text" else "truth": question.truth,
    }


def _faults(question: Question, table: Table) -> list[tuple[str, str]]:
    """What the study file's own checks would say, each with the part of the question that it is about."""
    if question.kind == "text" and not (question.answers or question.truth):
        return [("answers", "Write at least one statement, or choose a column of facts.")]
    if question.kind in ("choice", "rating") and len(question.answers) < 2:
        return [("answers", "Write two or more, one on each line.")]
    for statement in question.answers if question.kind == "text" else ():
        if statement_fault("it", statement):
            return [
                ("answers", f"Write “{statement}” as a plain sentence, such as: The patient is told to rest.")
            ]
    try:
        (step,) = Study.model_validate(
            {"steps": [step_keys("asked", question, "", question.truth or None)]}
        ).steps
    except SchemaError as error:
        fault = cause(error.errors()[0])
        return [("answers", capitalised(fault.rstrip(".")) + ".")]
    faults = []
    scale = next(iter((step.graded_scales() or step.read.scales()).values()))
    if isinstance(step.margin, float) and scale.margin_fault(step.margin):
        faults.append(
            ("margin", "That spans every possible answer, so any model would pass. Give a smaller one.")
        )
    for index, cell in enumerate(map(str.strip, table.column(question.truth)) if question.truth else ()):
        if cell and (fault := _cell_fault(cell, question, step.read)):
            return [*faults, ("truth", f"{table.place(index)}: {fault}")]
    return faults


def _cell_fault(cell: str, question: Question, reader: Any) -> str:
    if question.kind == "text":
        return facts_fault(cell) or ""
    try:
        check_truth(reader, cell)
    except ValueError as error:
        return str(error)
    return ""
