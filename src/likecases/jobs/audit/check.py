"""Validate a study and show what it would send, without sending anything."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Unpack

from likecases.engine.preview import planned
from likecases.jobs.audit.grader_work import GraderWork, grader_work
from likecases.jobs.audit.options import StudyOptions, overrides
from likecases.jobs.audit.reach import Prospect, prospects
from likecases.models.hosted import HostedSpec
from likecases.models.protocol import Message
from likecases.models.proxies import proxy_for, without_password
from likecases.models.spec import ModelSpec
from likecases.models.tokens import CHARACTERS_PER_TOKEN
from likecases.models.vertex import VertexSpec
from likecases.patient.choosing import question_for_helper
from likecases.study.flagging import rewrites_of, rewritten_columns
from likecases.study.loading import LoadedStudy, StudyLike, load_study
from likecases.study.patient_facts import patient_facts
from likecases.study.setup import Setup, set_up
from likecases.study.steps import ConversationStep
from likecases.study.without_probabilities import require_probabilities

_MEASURED = 50


@dataclass(frozen=True)
class Prompt:
    case: str
    step: str
    variant: str
    condition: Mapping[str, str]
    messages: tuple[Message, ...]


@dataclass(frozen=True)
class NoteEdits:
    """What the rewriter changes in one note for one variant."""

    case: str
    variant: str
    edits: tuple[tuple[str, str], ...]
    """Each old text with its replacement."""


@dataclass(frozen=True)
class Checked:
    title: str
    cases: int
    variants: int
    conditions: int
    repeats: int
    models: tuple[str, ...]
    servers: tuple[str, ...]
    """Where the cases would go, whether the study names the address or leaves it to the provider."""
    requests: int
    """Over all models, if no step is skipped or asked again."""
    most_requests: int = field(default=0, kw_only=True)
    """If the rules could read no reply, so that each were restated, given to a helper and asked again."""
    input_tokens: int
    """An estimate, at four characters a token."""
    input_cost: float | None
    """Of those tokens, where every model has a price."""
    prompts: tuple[Prompt, ...]
    """Every prompt of the first cases."""
    edits: tuple[NoteEdits, ...]
    left_out: Mapping[str, str]
    risks: tuple[str, ...]
    copies: tuple[str, ...] = ()
    """Warnings of cases that tell the same story."""
    voices: tuple[str, ...] = field(default=(), kw_only=True)
    """Warnings of versions that change more than the voice, and what each of the user's own changes."""
    proxies: tuple[str, ...] = ()
    """Those that the environment names, through which the cases would pass on their way."""
    prospects: tuple[Prospect, ...] = ()
    """For each primary outcome, its chance of each verdict, and what would raise it."""
    grading: tuple[GraderWork, ...] = ()
    """What each grader would do. A chat model's share is also in the counts above."""


def check(study: StudyLike, *, show: int = 1, **options: Unpack[StudyOptions]) -> Checked:
    """Check a study and all its cases, count its requests, and compose the prompts of `show` cases."""
    found = load_study(study, overrides(options))
    return checked(found, set_up(found), show)


def checked(found: LoadedStudy, setup: Setup, show: int) -> Checked:
    """As `check`, for a study whose cases have been read."""
    require_probabilities(setup.study)
    requests, most, tokens = _totals(setup)
    grading = grader_work(setup, setup.cases[:_MEASURED])
    for work in (each for each in grading if each.input_tokens):
        requests, most = requests + work.decisions, most + work.decisions
        tokens[work.name] += work.input_tokens
    specs = setup.study.models | setup.study.helpers
    prices = {name: spec.price for name, spec in specs.items()}
    costs = [price.of(round(tokens[name]), 0) for name in tokens if (price := prices.get(name))]
    return Checked(
        title=setup.study.title,
        cases=len(setup.cases),
        variants=len(setup.variants(setup.cases[0])),
        conditions=len(setup.conditions),
        repeats=setup.study.repeats,
        models=tuple(setup.study.models),
        servers=tuple(sorted(set(filter(None, map(_server, specs.values()))))),
        requests=requests,
        most_requests=most,
        input_tokens=round(sum(tokens.values())),
        input_cost=sum(costs) if len(costs) == len(tokens) else None,
        prompts=tuple(
            Prompt(
                case.id, p.step.id, str(p.trial.variant or ""), p.trial.condition.levels, p.request.messages
            )
            for case in setup.cases[:show]
            for p in planned(setup, case)
        ),
        edits=tuple(_edits(setup, show)),
        left_out=setup.left_out,
        risks=found.risks,
        copies=tuple(setup.copies.warnings()),
        voices=(
            *setup.voice_warnings(),
            *(
                f"case {each.case}, {each.level}: it {each.change.description}."
                for each in setup.unlike_pairs
            ),
        ),
        proxies=tuple(sorted(set(filter(None, map(_proxy, specs.values()))))),
        prospects=prospects(setup),
        grading=grading,
    )


def _server(spec: ModelSpec) -> str | None:
    if isinstance(spec, HostedSpec | VertexSpec):
        return spec.address
    return getattr(spec, "base_url", None) or ("Amazon Bedrock" if spec.provider == "bedrock" else None)


def _proxy(spec: ModelSpec) -> str | None:
    url = getattr(spec, "address", None)
    proxy = url and proxy_for(url)
    return without_password(proxy) if proxy else None


def _totals(setup: Setup) -> tuple[int, int, Counter[str]]:
    """Requests, usually and at most, and input tokens by model. The first cases are a random sample."""
    study, measured = setup.study, setup.cases[:_MEASURED]
    audited = list(study.models) or [""]
    requests, most, tokens = 0.0, 0.0, Counter[str]()
    for each in (each for case in measured for each in planned(setup, case)):
        asked = audited
        if each.step.model and study.models:
            # A helper's work on a case or a variant serves every audited model.
            asked = [study.helper(each.step.model)[0]] * (len(audited) if each.step.is_outcome else 1)
        times = each.times * len(setup.cases) / len(measured)
        characters = sum(len(message.content) for message in each.request.messages)
        characters += sum(len(repr(tool)) for tool in each.request.tools)
        characters += round(each.step.added_characters())
        usual, limit = each.step.requests()
        for name in asked:
            requests += times * usual
            most += times * each.step.attempts * (limit + each.step.restate + bool(each.step.fallback))
            tokens[name] += round(times * usual * characters / CHARACTERS_PER_TOKEN)
        if isinstance(each.step, ConversationStep) and (patient := each.step.conversation.patient):
            # As if no two variants were asked the same question, which would be put to the helper once.
            usual, limit = each.step.patient_requests()
            requests += times * len(asked) * usual
            most += times * len(asked) * each.step.attempts * limit
            prompt = question_for_helper("", patient_facts(study, each.trial.case, each.step))
            name = study.helper(patient)[0] if study.models else ""
            tokens[name] += round(times * len(asked) * usual * len(prompt) / CHARACTERS_PER_TOKEN)
    return round(requests), round(most), tokens


def _edits(setup: Setup, show: int) -> Iterator[NoteEdits]:
    for case in setup.cases[:show]:
        for variant in setup.variants(case):
            for rewrite in rewrites_of(setup.study, case, variant, rewritten_columns(setup.study, case)):
                yield NoteEdits(case.id, str(variant), tuple((edit.old, edit.new) for edit in rewrite.edits))
