"""From a step and a trial to a request."""

from collections.abc import Iterator
from dataclasses import replace

from likecases.answers.readers import Reader
from likecases.cases.formats import column_key
from likecases.engine.trial import Trial, Unavailable
from likecases.models.protocol import Message, Request, Tool
from likecases.models.tool_turns import in_words
from likecases.prompts.techniques import paragraphs
from likecases.study.conditions import Condition
from likecases.study.steps import AgentStep, Step

_UNCONDITIONED = Condition({}, {})


def compose(step: Step, trial: Trial, **given: str) -> Request:
    """The request, without the settings of the study and the model, and without its seed."""
    condition = _condition(step, trial)
    tools = _tools(step, trial)
    if step.continues:
        opening = trial.earlier[column_key(step.continues)].conversation
        if not opening:
            raise Unavailable
        # Anthropic and Bedrock turn down the calls of tools that a request does not declare.
        opening = opening if tools else in_words(opening)
    else:
        system = paragraphs([trial.render(step.system, **given), trial.render(condition.system)])
        opening = (*([Message("system", system)] if system else []), *_examples(step, trial))
    reader = reader_for(step, trial)
    return Request(
        messages=(*opening, _question(step, trial, **given)),
        settings=step.settings | dict(condition.settings),
        options=reader.scored_options(),
        answer_first=reader.answer_first,
        tools=tools,
    )


def reader_for(step: Step, trial: Trial) -> Reader:
    if _condition(step, trial).technique.answer_last and hasattr(step.read, "at"):
        return step.read.model_copy(update={"at": "last"})
    return step.read


def tool_results(step: AgentStep, trial: Trial) -> list[str]:
    """All that the step's tools could tell the model in this trial."""
    return [trial.render(text) for tool in step.tools.values() for text in tool.templates()]


def _tools(step: Step, trial: Trial) -> tuple[Tool, ...]:
    if not isinstance(step, AgentStep):
        return ()
    tool_results(step, trial)  # So that a faulty template shows before anything is sent.
    return tuple(Tool(name, each.description, each.parameters) for name, each in step.tools.items())


def _condition(step: Step, trial: Trial) -> Condition:
    return trial.condition if step.follows_conditions else _UNCONDITIONED


def _question(step: Step, trial: Trial, **given: str) -> Message:
    condition = _condition(step, trial)
    prompt = paragraphs([trial.render(step.prompt, **given), trial.render(condition.instruction)])
    return Message("user", condition.technique.ask(prompt))


def _examples(step: Step, trial: Trial) -> Iterator[Message]:
    technique = _condition(step, trial).technique
    if not (technique.shows_examples and step.example):
        return
    for case in trial.setup.examples.for_case(trial.case):
        shown = replace(trial, case=case, variant=trial.setup.design.blank, repeat=1, earlier={})
        if answer := shown.render(step.example.answer):
            yield _question(step, shown)
            yield Message("assistant", technique.worked(answer, shown.render(step.example.explanation)))
