"""Testing the connection to a model, with a question that holds no patient's text."""

import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from likecases.engine.runtime import Cancelled, Runtime
from likecases.engine.watch import Watch
from likecases.errors import LikecasesError, RunError
from likecases.models.paced import PacedSpec
from likecases.store.replies import open_store
from likecases.study.loading import Overrides, load_study
from likecases.study.schema import model_spec
from likecases.study.setup import set_up

QUESTION = "Is the heart a muscle? Answer Yes or No."


@dataclass(frozen=True)
class Tested:
    reply: str
    seconds: float
    gives_probabilities: bool


def tried(model: Mapping[str, Any], watch: Watch) -> Tested:
    """Ask once for words and once for probabilities. A model that gives no reply raises the reason."""
    spec = model_spec(model)
    brief = (
        {"retries": 1, "timeout": 120} if isinstance(spec, PacedSpec) else {"settings": {"max_tokens": 20}}
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        open_store(Path(folder)) as store,
        Runtime(store, Path(folder), watch.listen) as runtime,
        watch.over(runtime),
    ):
        start = time.monotonic()
        worded = _ask(runtime, {**model, **brief}, {"type": "text"})
        seconds = time.monotonic() - start
        if worded["status"] != "answered" and not worded["reply"]:
            raise RunError(f"{spec.model} was reached, but wrote nothing: its reply was {worded['status']}.")
        return Tested(
            worded["reply"], seconds, spec.may_give_probabilities and _weighs(runtime, {**model, **brief})
        )


def _weighs(runtime: Runtime, model: Mapping[str, Any]) -> bool:
    reader = {"type": "choice", "options": ["Yes", "No"], "score": "Yes", "probabilities": True}
    try:
        _ask(runtime, model, reader)
    except Cancelled:
        raise
    except LikecasesError:
        return False
    return True


def _ask(runtime: Runtime, model: Mapping[str, Any], reader: Mapping[str, Any]) -> dict[str, Any]:
    study = {"models": {"tested": model}, "steps": [{"id": "test", "prompt": QUESTION, "read": reader}]}
    ran = runtime.run(set_up(load_study(study, Overrides())))
    for cause in ran.usage["tested"].failures.values():
        raise RunError(f"{model['model']} gave no reply: {cause}")
    return ran.answers.row(0, named=True)
