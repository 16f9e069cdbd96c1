"""A helper's work on a table's replies, as a study of one step, so that its own replies are stored."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from likecases.cases.case import Case
from likecases.cases.loading import Loaded
from likecases.jobs.audit.asking import cautions, provenance, runtime_in
from likecases.results.answers import Answers
from likecases.results.cautions import Caution
from likecases.results.folder import Claim
from likecases.results.provenance import ModelUse
from likecases.study.loading import LoadedStudy, ModelLike, Overrides, load_study
from likecases.study.setup import set_up

STEP = "reading"
_STEP = {"id": STEP, "prompt": "{{ question }}"}


@dataclass(frozen=True)
class Helped:
    answers: Answers
    uses: tuple[ModelUse, ...] = ()
    warnings: tuple[Caution, ...] = ()


def helper_study(
    model: ModelLike, base_url: str | None, api_key_env: str | None, role: str = "helper", **step_keys: Any
) -> LoadedStudy:
    """A study that puts each case's `question` to the helper. A local one is read greedily."""
    study = {"steps": [_STEP | step_keys], "draws": "separate"}
    given = Overrides(models=[model], base_url=base_url, api_key_env=api_key_env)
    [spec] = load_study(study, given).study.models.values()
    settings = {"temperature": 0} if spec.provider == "local" else {}
    return load_study(
        {**study, "settings": settings, "models": {f"{spec.model} ({role})": spec}}, Overrides()
    )


def put_to(helper: LoadedStudy, cases: Iterable[Mapping[str, str]], out: Claim, *, progress: bool) -> Helped:
    """The study's answers for the cases with these columns, each under its `id_of`. Equal ones go once."""
    distinct = {id_of(columns): columns for columns in cases}
    setup = set_up(helper, Loaded(tuple(Case(id_, "a reply", each) for id_, each in distinct.items())))
    with runtime_in(out, progress=progress) as runtime:
        ran = runtime.run(setup)
    return Helped(ran.answers, provenance(setup, ran).models, tuple(cautions(ran)))


def id_of(columns: Mapping[str, str]) -> str:
    """A case is its own name, so its reply is found again wherever its row has moved to."""
    return hashlib.sha256("\0".join(columns.values()).encode(errors="replace")).hexdigest()[:24]
