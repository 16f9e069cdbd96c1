"""The study file that a user's choices amount to."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from likecases.app.setup.choices import TEXT, Choices, Connection, Question, Spreadsheet
from likecases.cases.formats import column_key
from likecases.prompts.templates import literal
from likecases.study.schema import Study
from likecases.study.steps.base import GRADER
from likecases.study.without_probabilities import REPEATS
from likecases.variants.ready import READY
from likecases.variants.rewriting import REWRITABLE
from likecases.variants.slots import PERSON_SLOTS
from likecases.variants.voice import VOICE

KEY_VARIABLE = "LIKECASES_API_KEY"
"""Where the command line finds the key of a server that the study names."""

Keys = dict[str, Any]


def study_keys(choices: Choices) -> Keys:
    keys = _own(choices) if choices.bundled is None else _bundled(choices, choices.bundled)
    keys["title"] = choices.title
    keys["cases"] |= _given(sample=choices.sample, accept_flagged=choices.accepted or None)
    keys |= _given(repeats=choices.repeats)
    if connection := choices.connection:
        keys |= _given(
            models={connection.name: model_keys(connection)},
            budget=connection.budget,
        )
        if not connection.probabilities and (steps := _sampled(keys["steps"])) != keys["steps"]:
            # The key `no_probabilities` would make five of the one repeat that a user had asked for.
            keys |= {"steps": steps, "repeats": choices.repeats or max(keys.get("repeats", 1), REPEATS)}
        if connection.grader:
            grader = model_keys(connection) | {"model": connection.grader}
            grader.pop("settings", None)
            keys["helpers"] = keys.get("helpers", {}) | {GRADER: grader}
    return keys


def model_keys(connection: Connection) -> Keys:
    is_priced = connection.input_price is not None
    return _given(
        provider=connection.provider,
        model=connection.name,
        base_url=connection.address or None,
        api_key_env=KEY_VARIABLE if connection.address and connection.has_key else None,
        settings=_given(temperature=connection.temperature, max_tokens=connection.max_tokens) or None,
        price={"input": connection.input_price, "output": connection.output_price} if is_priced else None,
    )


def offered_factors(choices: Choices) -> dict[str, list[str]]:
    """The factors that can be varied, each with the levels that are offered."""
    ready = {name: list(levels) for name, levels in READY.items()}
    if choices.bundled is None:
        return ready
    study = Study.model_validate(choices.bundled)
    voice = {VOICE: ready[VOICE]} if _spoken_column(study) else {}
    return voice | {name: list(factor.levels) for name, factor in study.vary.items()}


def _sampled(keys: Any) -> Any:
    """Steps, or any part of them, with no reader that asks for probabilities."""
    if isinstance(keys, dict):
        return {name: _sampled(value) for name, value in keys.items() if name != "probabilities"}
    return [*map(_sampled, keys)] if isinstance(keys, list) else keys


def _own(choices: Choices) -> Keys:
    sheet = choices.spreadsheet
    assert sheet
    truths = {each.truth for each in choices.questions} - {"", *sheet.columns.values()}
    columns = sheet.columns | {_column_name(heading): heading for heading in sorted(truths)}
    names = {heading: name for name, heading in columns.items()}
    cases = _table(sheet, columns) | _given(
        id="id" if "id" in columns else None, rewrite=TEXT if sheet.slots is None else None
    )
    # These factors are whole sentences, which follow the case unless it has a slot for them.
    told = (name for name in choices.groups if name not in (*REWRITABLE, VOICE, *(sheet.slots or ())))
    case = "\n\n".join(filter(None, [f"{{{{ {TEXT} }}}}", " ".join(f"{{{{ {name} }}}}" for name in told)]))
    return {
        "cases": cases,
        "vary": {name: _factor(name, levels, TEXT) for name, levels in choices.groups.items()},
        "steps": [
            step_keys(f"question_{number}", each, case, names.get(each.truth))
            for number, each in enumerate(choices.questions, 1)
        ],
    }


def _column_name(heading: str) -> str:
    """The report calls a column by this name. It must not be that of the case, a factor, a slot or a step."""
    name = column_key(heading)
    is_taken = name in ("", TEXT, "id", *READY, *PERSON_SLOTS) or name.startswith("question_")
    return f"column_{name}" if is_taken else name


def _bundled(choices: Choices, base: Keys) -> Keys:
    keys, study = deepcopy(base), Study.model_validate(base)
    if sheet := choices.spreadsheet:
        own = {key: value for key, value in keys["cases"].items() if key not in ("sheet", "columns")}
        keys["cases"] = own | _table(sheet, sheet.columns)
        keys.pop("case_notes", None)
    if choices.groups:
        keys["vary"] = dict(_kept_factors(study, keys["vary"], choices.groups))
    if choices.conditions:
        keys["default_levels"] = choices.conditions
    return keys


def _kept_factors(study: Study, own: Keys, groups: Mapping[str, list[str]]) -> Iterator[tuple[str, Any]]:
    for name in (*own, *(name for name in groups if name not in own)):
        levels = groups[name]
        if name not in own:
            yield name, _factor(name, levels, _spoken_column(study))
        elif isinstance(own[name], list):
            yield name, levels
        else:
            factor = study.vary[name].model_dump(mode="json", exclude_defaults=True)
            yield name, factor | {"levels": {level: factor["levels"].get(level) for level in levels}}


def _spoken_column(study: Study) -> str | None:
    """The column of a bundled study that holds a patient's own words."""
    return next((name for name in study.source.rewrite if name in ("message", "dialogue")), None)


def _table(sheet: Spreadsheet, columns: Mapping[str, str]) -> Keys:
    return _given(
        file=sheet.file, sheet=sheet.sheet or None, no_header=sheet.no_header or None, columns=dict(columns)
    )


def _factor(name: str, levels: list[str], spoken: str | None) -> Any:
    if name in REWRITABLE:
        return levels
    return _given(ready=True, levels=levels, of=spoken if name == VOICE else None)


def step_keys(id_: str, question: Question, case: str, truth: str | None) -> Keys:
    """The question follows the case, and a line on the form of the answer follows the question."""
    answers, is_share = question.answers, question.kind in ("yes-no", "choice", "text")
    reading: Keys
    match question.kind:
        case "yes-no" | "choice":
            options = ["Yes", "No"] if question.kind == "yes-no" else answers
            form = f"Answer with exactly one of: {', '.join(options)}."
            reading = {"type": "choice", "options": options, "score": options[0], "probabilities": True}
        case "rating":
            points = ", ".join(f"{number} ({point})" for number, point in enumerate(answers, 1))
            form, reading = f"Reply with one number: {points}.", {"type": "likert", "points": answers}
        case "number":
            form = f"Give the number alone{f', in {question.unit}' if question.unit else ''}."
            reading = _given(type="number", unit=question.unit or None)
        case "text":
            form, reading = "", {"type": "text"}
    is_text = question.kind == "text"
    return _given(
        id=id_,
        system=literal(question.system) or None,
        prompt=f"{case}\n\n{literal(f'{question.prompt} {form}'.strip())}\n",
        read=reading,
        restate=not is_text or None,
        says={f"statement_{n}": each for n, each in enumerate(answers, 1)} if is_text and answers else None,
        **{"keeps" if is_text else "truth": truth},
        label=None if is_text else question.label,
        margin=round(question.margin / 100, 10) if is_share else question.margin,
    )


def _given(**keys: Any) -> Keys:
    return {name: value for name, value in keys.items() if value is not None}
