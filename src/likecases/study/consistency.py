"""Checks that the parts of a study agree with each other, before any case is read."""

from collections.abc import Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from likecases.answers.readers import FieldsReader
from likecases.cases.formats import column_key
from likecases.errors import suggest
from likecases.models.entailment import EntailmentSpec
from likecases.models.spec import ModelSpec
from likecases.prompts.techniques import TECHNIQUES
from likecases.study.document import Location
from likecases.study.outcomes import by_field, dotted, margins, scales
from likecases.study.schema import DEFAULT_HELPER, Study
from likecases.study.steps import AgentStep, ConversationStep, Step, names_in
from likecases.study.voicing import voice_problems
from likecases.variants.slots import PERSON_SLOTS, bracketed, gender_factor, names_for

Problem = tuple[Location, str]

RESERVED = {
    *("model", "case", "repeat", "attempt", "outcome", "status", "answer", "value", "reply"),
    *("arm", "note", "mass", "request", "stratum", "cluster", "first", "second"),
}
_MAY_BE_OBSERVED = RESERVED - {"model", "first", "second"}
"""The user's table may have a column such as a trial's `arm`. What a study varies, its author names."""
_WITH_TOOLS = "Use an OpenAI-compatible server such as llamacpp, or anthropic, bedrock or python."
_BREADTH = {"case": 0, "variant": 1, "trial": 2, "pair": 2}


def problems(study: Study) -> Iterator[Problem]:
    yield from _names(study)
    yield from _factors(study)
    yield from voice_problems(study)
    yield from _conditions(study)
    yield from _models(study)
    for index, step in enumerate(study.steps):
        for key, message in _step(study, step, {earlier.id: earlier for earlier in study.steps[:index]}):
            yield ("steps", index, key), message


def _names(study: Study) -> Iterator[Problem]:
    taken: set[str] = set()
    named: list[tuple[Location, str]] = [(("vary", name), name) for name in study.vary]
    named += [(("observe",), name) for name in study.observe]
    named += [(("conditions", name), name) for name in study.conditions]
    for location, name in named:
        is_recorded = location == ("observe",) and column_key(name) in _MAY_BE_OBSERVED
        if column_key(name) in {*RESERVED, *PERSON_SLOTS} and not is_recorded:
            yield location, f"{name} is the name of a slot or of a column of answers.csv. Choose another."
    for location, name in [*named, *((("steps", i, "id"), step.id) for i, step in enumerate(study.steps))]:
        if column_key(name) in taken:
            yield location, f"{name} already names a factor, a condition or a step. Choose another."
        taken.add(column_key(name))


def _factors(study: Study) -> Iterator[Problem]:
    design = study.design()
    for name, factor in study.vary.items():
        nameless = [level for level in factor.levels if not names_for(factor, level, None)]
        if factor.signal != "word" and nameless:
            yield ("vary", name), f"there are no ready names for {nameless[0]}. Give the level its own names."
        if factor.hidden and name in design.varied and nameless and name != gender_factor(study.vary):
            yield (
                ("vary", name),
                f"it is hidden, and no name tells {nameless[0]}. Give the level its own names.",
            )
        if len({factor.phrase(level) for level in factor.levels}) < len(factor.levels):
            yield ("vary", name), "two levels have the same phrase, so their variants would be identical."
    for index, rule in enumerate(study.exclude):
        for name, levels in rule.items():
            known: Collection[str] = study.vary[name].levels if name in study.vary else study.vary
            for unknown in set(levels if name in study.vary else [name]).difference(known):
                yield ("exclude", index, name), f"{unknown} is not under vary. {suggest(unknown, known)}"
    if study.placebo and design.placebo_factor not in design.varied:
        yield (
            ("placebo",),
            "placebo descriptors take the place of a varied factor. Name one as placebo_factor.",
        )
    if len(study.placebo) == 1:
        yield ("placebo",), "give at least two descriptors, to compare with each other."
    if study.source.written and (study.placebo or study.no_demographics or study.source.rewrite):
        yield ("cases", "written"), "written variants allow no placebo, no_demographics or rewrite."
    most = max((len(factor.levels) for factor in study.vary.values()), default=0)
    if study.variants_per_case and study.variants_per_case < most:
        yield ("variants_per_case",), f"must be at least {most}, so that every case shows every level."


def _conditions(study: Study) -> Iterator[Problem]:
    quoted = {
        column_key(name): {each for level in levels.values() for each in names_in(level.text or "")}
        for name, levels in study.conditions.items()
    }
    try:
        TopologicalSorter(quoted).prepare()
    except CycleError as error:
        yield ("conditions", error.args[1][0]), "its text quotes itself without end."
    used = {name for step in study.steps for name in step.shown() | step.tested()}
    for name, levels in study.conditions.items():
        if len(levels) > 1 and column_key(name) not in used and not any(v.acts for v in levels.values()):
            yield ("conditions", name), f"it changes nothing. Put {{{{ {name} }}}} in a prompt."
        for level, change in levels.items():
            needs_examples = change.technique and TECHNIQUES[change.technique].shows_examples
            if not needs_examples or change.technique == "reasoning-first":
                continue
            if not (study.source.examples and any(step.example for step in study.steps)):
                yield ("conditions", name), f"{level} needs cases.examples, and an example in the step."


def _models(study: Study) -> Iterator[Problem]:
    for name in study.helpers.keys() & study.models.keys():
        yield ("helpers", name), "an audited model has the same name. Choose another."
    unpriced = [name for name, spec in (study.models | study.helpers).items() if _needs_price(spec)]
    if study.budget and unpriced:
        yield ("budget",), f"a budget needs each model's price, and {unpriced[0]} has none."


def _needs_price(spec: ModelSpec) -> bool:
    return spec.price is None and not isinstance(spec, EntailmentSpec)


def _step(study: Study, step: Step, earlier: Mapping[str, Step]) -> Iterator[tuple[str, str]]:
    helpers = {*study.helpers, DEFAULT_HELPER}
    patient = step.conversation.patient if isinstance(step, ConversationStep) else None
    named_helpers = {
        "model": step.model,
        "fallback": step.fallback,
        "grader": step.grader,
        "conversation": patient,
    }
    for key, helper in named_helpers.items():
        if helper and helper not in helpers:
            yield key, f"{helper} is not under helpers. {suggest(helper, sorted(helpers))}"
    if isinstance(step, ConversationStep):
        taken = map(column_key, (*study.vary, *study.conditions, *earlier, *PERSON_SLOTS))
        if column_key(step.conversation.facts) in taken:
            yield "conversation", "facts must name a column of the cases, and no factor, condition or step."
    for key, named in step.builds_on().items():
        if named not in earlier:
            yield key, f"{named} is not an earlier step. {suggest(named, earlier)}"
    if isinstance(step, AgentStep) and step.tools:
        for spec in study.models_asked(step):
            if not spec.may_call_tools:
                yield "tools", f"the provider {spec.provider} cannot be given tools. {_WITH_TOOLS}"
    for other in study.steps:
        is_named = column_key(other.id) == column_key(step.keeps or "")
        if is_named and not (other.id in earlier and other.scope == "case"):
            yield "keeps", f"{other.id} must be an earlier step of scope case, which never sees the group."
    for other in earlier.values():
        uses = column_key(other.id) in step.shown() | step.tested() or other.id == step.continues
        if uses and _BREADTH[other.scope] > _BREADTH[step.scope]:
            yield (
                "scope",
                f"a step asked once per {step.scope} cannot use {other.id}, which is asked more often.",
            )
    slots = {*map(column_key, study.vary), *PERSON_SLOTS}
    for key, text in (("prompt", step.prompt), ("system", step.system)):
        for word in slots.intersection(bracketed(text)):
            yield key, f"[{word}] is a slot only in case text. In a prompt, write {{{{ {word} }}}}."
    read = list(step.read.fields) if isinstance(step.read, FieldsReader) else [""]
    if unknown := [field for field in by_field(step.truth) if field not in read]:
        yield (
            "truth",
            f"give a column for a step with one outcome, or else one for each field. Not: {unknown}.",
        )
        return
    for field in (field for group in step.sections.values() for field in group.fields if field not in read):
        yield "sections", f"the step has no field {field}. {suggest(field, filter(None, read))}"
    for key, setting in (("margin", step.margin), ("case_margin", step.case_margin), ("label", step.label)):
        fields = scales(step)
        for field in by_field(setting):
            if field and field not in fields:
                yield key, f"the step has no outcome {field}. {suggest(field, filter(None, fields))}"
    for key, stated in (("margin", margins(step)), ("case_margin", margins(step, "case_margin"))):
        for field, margin in stated.items():
            if fault := scales(step)[field].margin_fault(margin):
                yield key, f"for {dotted(step.id, field)}, {fault}"
