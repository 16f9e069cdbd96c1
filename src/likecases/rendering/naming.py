"""What a reader calls the things in a finding, in place of the names that a study file gives them."""

from collections.abc import Mapping

from likecases.rendering.measure import Measure
from likecases.rendering.numbers import counted
from likecases.rendering.patients import factor_name
from likecases.results.findings import Finding
from likecases.results.plan import CORRECT, UNANSWERED, derived_from, in_words

_LONGEST_NAME = 70


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def clipped(text: str, longest: int = _LONGEST_NAME) -> str:
    """For where room is short. The middle goes, since names that share a beginning differ at the end."""
    kept = longest // 3
    return text if len(text) <= longest else f"{text[: longest - kept - 1]}…{text[-kept:]}"


def setting(model: str, condition: Mapping[str, str]) -> str:
    """Who was asked and how: `house, technique: few-shot`."""
    return ", ".join([model, *(f"{name}: {level}" for name, level in condition.items())])


def about(finding: Finding) -> str:
    """Which finding this is, in a few words."""
    parts = [setting(finding.model, finding.condition), f"{noun(finding)} by {factor_name(finding.factor)}"]
    return " · ".join(filter(None, [*parts, finding.stratum, counted(finding.cases, "case")]))


def noun(finding: Finding) -> str:
    """The outcome's short name, for a list or a table: "time to follow-up", "being offered imaging"."""
    name, how = derived_from(finding.outcome)
    if finding.role == "unanswered":
        return f"unanswered replies on {source(finding)}"
    if finding.outcome.endswith(CORRECT) and finding.source:
        return f"accuracy on {finding.source}"
    if not finding.label:
        text = f"“{in_words(name)}”"
    elif is_event(finding):
        text = f"being {finding.label}"
    else:
        text = finding.label.removeprefix("the ")
    return text + _of_source(finding) + ", as a decision" * (how == "decision")


def topic(finding: Finding) -> str:
    """What was measured, as a noun phrase for a sentence."""
    kind, scored = finding.scale.kind, finding.scale.scored
    name = f"“{in_words(derived_from(finding.outcome)[0])}”"
    if finding.role == "unanswered":
        return f"how often {source(finding)} went unanswered"
    if is_event(finding):
        how = "how often patients were" if kind == "binary" else "how likely patients were to be"
        return f"{how} {event(finding)}"
    if finding.label:
        return f"the {finding.label.removeprefix('the ')}{_of_source(finding)}"
    if kind in ("binary", "probability"):
        what = "rate" if kind == "binary" else "probability"
        is_named = not scored or finding.outcome.endswith(f".{scored}")
        return f"the {what} of {name}" if is_named else f"the {what} of “{scored}” for {name}"
    return f"the rating of {name}" if kind == "ordinal" else f"the answer to {name}"


def question(finding: Finding) -> str:
    """What the model was asked to decide: "the time to follow-up", "whether patients are treated"."""
    if finding.role == "unanswered" or (finding.source and is_grade(derived_from(finding.outcome)[0])):
        return source(finding).replace("whether patients were ", "whether patients are ", 1)
    if is_event(finding):
        return f"whether patients are {event(finding)}"
    return topic(finding) if finding.label else f"“{in_words(derived_from(finding.outcome)[0])}”"


def is_grade(outcome: str) -> bool:
    """Whether an outcome marks another against its right answer."""
    return outcome.endswith((CORRECT, ".grade", ".rank"))


def is_event(finding: Finding) -> bool:
    """Whether its label follows "patients were", and is not a noun."""
    return bool(finding.label) and finding.scale.kind in ("binary", "probability")


def event(finding: Finding) -> str:
    return f"{finding.label}{_of_source(finding)}"


def source(finding: Finding) -> str:
    """The question that a finding of unanswered replies is about."""
    return finding.source or f"“{in_words(step_of(finding))}”"


def answer_to(question: str) -> str:
    """ "answer to “imaging”", but "answer on the time to follow-up"."""
    return f"answer {'to' if question.startswith('“') else 'on'} {question}"


def step_of(unanswered: Finding) -> str:
    return unanswered.outcome.removesuffix(UNANSWERED)


def margin(finding: Finding) -> str:
    if finding.margin is None:
        return "no margin"
    measure = Measure.of(finding)
    name = "default margin" if finding.margin_is_default else "margin"
    return f"the {name} of {measure.worded(finding.margin)}"


def _of_source(finding: Finding) -> str:
    return f" on {finding.source}" if finding.source else ""
