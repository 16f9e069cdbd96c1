"""What a study's graders would do and download, worked out without opening them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from likecases.answers.statements import quoting
from likecases.cases.case import Case
from likecases.cases.formats import column_key
from likecases.engine.trial import trials_of
from likecases.models.entailment import EntailmentSpec
from likecases.models.local.spec import CheckpointSpec
from likecases.models.spec import ModelSpec
from likecases.models.tokens import CHARACTERS_PER_TOKEN
from likecases.study.setup import Setup
from likecases.study.steps import Step

_FACTS_DRAWN = 10
"""A guess, where a step is still to draw them."""
_REPLY_TOKENS = 300
"""A guess at a reply and a statement."""


@dataclass(frozen=True)
class GraderWork:
    name: str
    spec: str
    decisions: int
    """One for each reply and each statement or fact."""
    input_tokens: int
    """Of a chat model, for which each decision is a request. An entailment model has none."""
    downloads: tuple[str, ...]
    """The models that are not yet on this computer."""


def grader_work(setup: Setup, sample: Sequence[Case]) -> tuple[GraderWork, ...]:
    """Of all the study's cases, going by a sample of them."""
    study, decisions = setup.study, Counter[str]()
    for step in (each for each in study.steps if each.graded_scales()):
        if step.grader_name in study.helpers or study.models:
            counts = (len(trials_of(setup, case)) * _claims(setup, step, case) for case in sample)
            decisions[study.helper(step.grader_name)[0]] += sum(counts)
    times, specs = len(setup.cases) / len(sample) * max(1, len(study.models)), study.models | study.helpers
    return tuple(_work(name, specs[name], round(count * times)) for name, count in decisions.items())


def _claims(setup: Setup, step: Step, case: Case) -> int:
    if not step.keeps:
        return len(step.says)
    if any(column_key(each.id) == column_key(step.keeps) for each in setup.study.steps):
        return len(step.says) + _FACTS_DRAWN
    masked = setup.masked(case)
    return len(step.says) + len(masked.facts(masked.cell(step.keeps, case)))


def _work(name: str, spec: ModelSpec, decisions: int) -> GraderWork:
    each = len(quoting.question("", "")) / CHARACTERS_PER_TOKEN + _REPLY_TOKENS
    tokens = 0 if isinstance(spec, EntailmentSpec) else round(decisions * each)
    return GraderWork(name, f"{spec.provider}:{spec.model}", decisions, tokens, tuple(_downloads(spec)))


def _downloads(spec: ModelSpec) -> Iterator[str]:
    if not isinstance(spec, CheckpointSpec):
        return
    spec.require_extra()
    from huggingface_hub import try_to_load_from_cache

    for each in (spec, spec.embedder_spec()) if isinstance(spec, EntailmentSpec) else (spec,):
        # No name on the Hub starts with a dot or a slash.
        is_folder = Path(each.model).is_dir() or each.model.startswith((".", "/", "~"))
        if not (is_folder or try_to_load_from_cache(each.model, "config.json", revision=each.revision)):
            yield each.model
