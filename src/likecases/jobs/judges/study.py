"""The judge's study, bundled or the user's own, fitted to the options of `likecases judge`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from likecases.cases.case import Case, draw
from likecases.cases.formats import column_key
from likecases.cases.loading import Loaded
from likecases.cases.records import ReplyRecord
from likecases.errors import InputError, suggest
from likecases.jobs.judges.jurors import STAGES
from likecases.jobs.judges.own_study import check_judge_study
from likecases.models.spec import ModelSpec, Price
from likecases.study.document import Document
from likecases.study.loading import LoadedStudy, Overrides, load_study
from likecases.study.schema import DEFAULT_HELPER, Study
from likecases.study.setup import Setup, set_up
from likecases.study.steps import Step, names_in

Prices = Mapping[str, tuple[float, float]]
"""What a million tokens cost, in and out, by model. The name `*` stands for every other model."""

_STEPS = {"before": ("before",), "after": ("critique", "after")}


def judge_study(
    path: Path, overrides: Overrides, stages: Sequence[str], *, probabilities: bool
) -> tuple[LoadedStudy, list[str]]:
    """The study with only the steps that these stages need, and the stages: by default all that it has.

    `overrides.helper` is the critic. Without one, each judge is its own.
    """
    if not overrides.models:
        raise InputError("Name a judge with --model provider:model.")
    if not path.is_file():
        raise InputError(f"--study {path} is no file. Start one with: likecases init FOLDER --study judge")
    check_judge_study(Document.read(path))
    found = load_study(path, overrides)
    known = [stage for stage in STAGES if any(step.id == stage for step in found.study.steps)]
    if unknown := [stage for stage in stages if stage not in known]:
        raise InputError(f"There is no stage {unknown[0]}. {suggest(unknown[0], known)}")
    stages = [stage for stage in known if stage in (stages or known)]
    if overrides.helper and "after" not in stages:
        raise InputError(
            "--critic takes part only in the stage after. Add that stage, or leave out --critic."
        )
    critic = found.study.helpers.get(DEFAULT_HELPER)
    helpers = {f"{critic.model} (critic)": critic} if critic else {}
    wanted = _needed(found.study, {step for stage in stages for step in _STEPS[stage]})

    def fitted(step: Step) -> Step:
        if critic and step.id in _STEPS["after"]:
            # A helper would otherwise be asked without the technique.
            step = step.model_copy(
                update={"model": next(iter(helpers)), "conditioned": step.follows_conditions}
            )
        if probabilities and step.id in STAGES:
            step = step.model_copy(update={"read": step.read.model_copy(update={"probabilities": True})})
        return step

    steps = tuple(fitted(step) for step in found.study.steps if column_key(step.id) in wanted)
    return replace(found, study=found.study.model_copy(update={"steps": steps, "helpers": helpers})), stages


def _needed(study: Study, ids: set[str]) -> set[str]:
    """These steps, with the earlier ones that they or a technique quote, test or continue."""
    levels = study.conditions["technique"].values()
    ids = ids.union(*(names_in(f"{each.text or ''}{each.system}{each.instruction}") for each in levels))
    for step in reversed(study.steps):
        if column_key(step.id) in ids:
            ids |= step.shown() | step.tested() | set(map(column_key, step.builds_on().values()))
    return ids


def priced(found: LoadedStudy, prices: Prices, budget: float | None) -> LoadedStudy:
    study = found.study
    if not isinstance(prices, Mapping):
        raise InputError(f'price is {prices!r}. Give it by model, as {{"gpt-5.4": (2, 8)}}, or "*" for all.')
    known = [*study.models, *(spec.model for spec in study.helpers.values())]
    if unknown := [name for name in prices if name not in (*known, "*")]:
        raise InputError(f"--price names {unknown[0]}, which is no judge. {suggest(unknown[0], known)}")
    if budget is not None and not budget > 0:
        raise InputError("--budget must be above 0.")

    def with_price(name: str, spec: ModelSpec) -> ModelSpec:
        if given := prices.get(name) or prices.get(spec.model) or prices.get("*"):
            try:
                sent, received = given
                return spec.model_copy(update={"price": Price(input=sent, output=received)})
            except (TypeError, ValueError) as error:
                raise InputError(f"The price of {name} must be two numbers of 0 or more.") from error
        if budget and not spec.price and spec.provider != "local":
            raise InputError(f"--budget needs the price of {name}. Give --price {spec.model}=IN,OUT.")
        return spec

    changes = {
        key: {name: with_price(name, spec) for name, spec in specs.items()}
        for key, specs in (("models", study.models), ("helpers", study.helpers))
    }
    return replace(found, study=study.model_copy(update={**changes, "budget": budget}))


def judge_setup(found: LoadedStudy, records: Sequence[ReplyRecord]) -> Setup:
    """The engine is given each record's text and nothing else."""
    cases = tuple(
        Case(
            each.id,
            f"record {each.id}",
            {"record": each.shown, "prompt": each.prompt, "response": each.response},
        )
        for each in records
    )
    setup = set_up(found, Loaded(cases))
    # Prompts come in random order, and the replies to one prompt together, since they share a prefix.
    place = {record.id: draw(found.study.seed, "order", record.prompt) for record in records}
    return replace(setup, cases=sorted(setup.cases, key=lambda case: place[case.id]))
