"""Running a study's trials for any command: consent, the progress bar, and the record of how it went."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from likecases.cases.formats import column_key
from likecases.engine.events import Downloading, Event, Listener, Progress
from likecases.engine.rounds import RoundResult
from likecases.engine.runtime import Runtime
from likecases.engine.watch import Watch
from likecases.errors import InputError
from likecases.rendering.numbers import counted
from likecases.results.cautions import Caution
from likecases.results.folder import Claim
from likecases.results.provenance import ModelUse, PromptTemplate, Provenance, SourceFile, installed_versions
from likecases.study.loading import LoadedStudy
from likecases.study.setup import Setup
from likecases.study.steps import names_in

Trust = bool | Callable[[Sequence[str]], bool]
"""Whether a study file may run code or send a key elsewhere, or a function that asks the user."""

_LIBRARIES = {
    "local": ("torch", "transformers"),
    "entailment": ("torch", "transformers"),
    "anthropic": ("anthropic",),
    "bedrock": ("boto3",),
    "vertex": ("google-genai",),
    "http": ("aiohttp",),
    "manual": (),
}


def require_consent(found: LoadedStudy, trust: Trust) -> None:
    if not found.study.models:
        raise InputError(f"{found.document.name} names no model. Give one with --model provider:model.")
    if found.risks and not (trust(found.risks) if callable(trust) else trust):
        raise InputError(
            f"{found.document.name} was not run. {' '.join(found.risks)} If you trust the file, add --trust."
        )


@contextmanager
def runtime_in(out: Claim, *, progress: bool | Watch) -> Iterator[Runtime]:
    """A runtime on the folder's store, with a progress bar if one is wanted."""
    with out.store() as store:
        if isinstance(progress, Watch):
            with Runtime(store, out.path, progress.listen) as runtime, progress.over(runtime):
                yield runtime
        else:
            with _bar(shown=progress) as listen, Runtime(store, out.path, listen) as runtime:
                yield runtime


def provenance(setup: Setup, ran: RoundResult) -> Provenance:
    study = setup.study
    specs = study.models | study.helpers
    models = tuple(
        ModelUse(
            name=name,
            spec=f"{specs[name].provider}:{specs[name].model}",
            served=tuple(sorted(usage.served, key=lambda served: usage.served[served])),
            settings=study.settings | specs[name].settings,
            requests=usage.requests,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cost=usage.cost if specs[name].price else None,
            first_reply=min((first for first, _ in usage.served.values()), default=None),
            last_reply=max((last for _, last in usage.served.values()), default=None),
            estimated=usage.estimated,
        )
        for name, usage in ran.usage.items()
    )
    libraries = {library for spec in specs.values() for library in _LIBRARIES.get(spec.provider, ("openai",))}
    return Provenance(
        seed=study.seed,
        models=models,
        prompts=tuple(_templates(setup)),
        sources=tuple(map(SourceFile.of, setup.files)),
        versions=installed_versions(*sorted(libraries)),
    )


def cautions(ran: RoundResult) -> Iterator[Caution]:
    if ran.damage:
        yield Caution(kind="damaged-store", message=ran.damage)
    for step, causes in ran.done_without.items():
        message = (
            f"The helper's edit ({step}) was rejected for {counted(len(causes), 'case')}, which went on "
            f"without it. For one, {causes[min(causes)].partition(':')[0]}."
        )
        yield Caution(kind="edit-rejected", message=message)
    for name, usage in ran.usage.items():
        if len(usage.served) > 1:
            spans = "; ".join(
                f"{served} from {first} to {last}" for served, (first, last) in usage.served.items()
            )
            yield Caution(
                kind="model-changed", model=name, message=f"The model behind {name} changed: {spans}."
            )
        if usage.blocked:
            message = (
                f"The server of {name} rejected {usage.blocked:,} of its prompts while it replied to others. "
                f"They count as filtered. To one it said: {usage.block}."
            )
            yield Caution(kind="blocked", model=name, message=message)
        if usage.estimated:
            message = (
                f"{usage.estimated:,} replies of {name} came with no count of their tokens. Their cost is "
                "estimated at four characters a token, and leaves out any hidden reasoning."
            )
            yield Caution(kind="estimated-cost", model=name, message=message)
        if usage.failures:
            count, cause = len(usage.failures), next(iter(usage.failures.values()))
            message = f"{name} gave no reply to {count:,} of its requests. The first: {cause}"
            yield Caution(kind="unfinished", model=name, message=message)


def _templates(setup: Setup) -> Iterator[PromptTemplate]:
    """Each step's templates under each condition that changes them."""
    for step in setup.study.steps:
        for condition in setup.conditions if step.follows_conditions else ():
            prompt = condition.technique.ask(
                "\n\n".join(filter(None, [step.prompt.strip(), condition.instruction]))
            )
            system = "\n\n".join(filter(None, [step.system.strip(), condition.system]))
            used = names_in(prompt) | names_in(system)
            texts = {name: text for name, text in condition.texts.items() if column_key(name) in used}
            prompt, system = _filled(prompt, texts), _filled(system, texts)
            settings = step.settings | dict(condition.settings)
            yield PromptTemplate(step.id, prompt, system or None, condition.levels, settings, texts)
        if not step.follows_conditions:
            yield PromptTemplate(step.id, step.prompt.strip(), step.system.strip() or None, {}, step.settings)


def _filled(template: str, texts: Mapping[str, str]) -> str:
    """A template with these texts where their names stand alone, as in `{{ wording }}` or `{{wording}}`."""
    by_key = {column_key(name): text for name, text in texts.items()}
    return re.sub(r"\{\{-?\s*(\w+)\s*-?\}\}", lambda slot: by_key.get(column_key(slot[1]), slot[0]), template)


@contextmanager
def _bar(*, shown: bool) -> Iterator[Listener]:
    console = Console(stderr=True)
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("left:"),
        bars.TimeRemainingColumn(),
        console=console,
        disable=not shown,
        refresh_per_second=2,
        speed_estimate_period=120,
    ) as bar:
        task = bar.add_task("Asking")
        downloads: dict[str, bars.TaskID] = {}

        def listen(event: Event) -> None:
            if isinstance(event, Progress):
                bar.update(task, completed=event.done, total=event.total)
            elif isinstance(event, Downloading) and shown:
                if event.model not in downloads:
                    # A log that is not a terminal sees the bars only at the end.
                    console.print(f"Downloading the weights of {event.model}.", markup=False, highlight=False)
                    downloads[event.model] = bar.add_task("Downloading, MB")
                done, total = (math.ceil(size / 1e6) for size in (event.done, event.total))
                bar.update(downloads[event.model], completed=done, total=total)

        yield listen
