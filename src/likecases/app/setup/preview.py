"""What an audit's study file would send, and where, worked out before anything is sent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from likecases.app.workspace import AuditFolder, Workspace
from likecases.cases.case import Case
from likecases.cases.loading import shuffled, tables_in
from likecases.engine.preview import planned
from likecases.errors import InputError
from likecases.jobs.audit.check import Checked, checked
from likecases.jobs.audit.page.changes import against_first
from likecases.models.entailment import EntailmentSpec
from likecases.models.local.spec import CheckpointSpec
from likecases.models.manual import ManualSpec, as_one_text
from likecases.models.proxies import is_loopback
from likecases.rendering.blocks import Passage
from likecases.results.provenance import sha256
from likecases.study.case_checks import CaseChecks
from likecases.study.flagging import rewrites_of, rewritten_columns
from likecases.study.loading import LoadedStudy, Overrides, load_study
from likecases.study.schema import Study
from likecases.study.setup import Setup, read_cases, set_up

MOST_VARIANTS = 24
_TOKENS_IN_100_WORDS = 133


@dataclass(frozen=True)
class Preview:
    found: LoadedStudy
    cases: Sequence[Case]
    """All of them, in the order in which they are asked."""
    setup: Setup | None
    """None where every note is flagged, and none has been accepted."""
    checked: Checked | None

    @property
    def unsettled(self) -> list[Case]:
        """The cases that are left out, with those that would be if they had not been accepted."""
        accepted = self.found.study.source.accept_flagged
        ids = (
            {*self.setup.left_out, *(accepted if isinstance(accepted, tuple) else ())} if self.setup else None
        )
        return [case for case in self.cases if ids is None or case.id in ids]


@dataclass(frozen=True)
class FlaggedNote:
    id: str
    place: str
    reasons: str
    can_accept: bool
    versions: Sequence[Passage]


def study_in(workspace: Workspace, audit: AuditFolder) -> LoadedStudy:
    """The audit's study, unless it reads a table that lies outside the workspace."""
    found = load_study(audit.study, Overrides())
    for table in _tables(found.study, workspace):
        workspace.inside(table)
    return found


def preview(workspace: Workspace, audit: AuditFolder) -> Preview:
    tables = _tables(study_in(workspace, audit).study, workspace)
    return _preview(audit.study, tuple(sha256(each) for each in (audit.study, *tables) if each.is_file()))


@lru_cache(maxsize=2)
def _preview(study_file: Path, checksums: tuple[str, ...]) -> Preview:
    """Rewriting a thousand notes takes a while, and each page of the preview needs them."""
    found = load_study(study_file, Overrides())
    study, source = found.study, found.study.source
    loaded = read_cases(found, CaseChecks(study, found.document.place).columns)
    cases = shuffled(loaded.cases, study.seed)
    try:
        setup = set_up(found, loaded)
    except InputError:
        # This raises again, unless the only fault was that every note is flagged.
        accepting = study.model_copy(update={"cases": source.model_copy(update={"accept_flagged": True})})
        set_up(replace(found, study=accepting), loaded)
        return Preview(found, cases, None, None)
    return Preview(found, cases, setup, checked(found, setup, show=0))


def prompts(setup: Setup, case: Case) -> Iterator[tuple[str, Sequence[Passage], int]]:
    """For each step, the case's variants with their changes marked, and how many more there are."""
    first = (each for each in planned(setup, case) if each.trial.condition == setup.conditions[0])
    for step, group in groupby(first, key=lambda each: each.step.id):
        texts = [
            (str(each.trial.variant or "Every variant"), as_one_text(each.request.messages)) for each in group
        ]
        yield step, against_first(texts[:MOST_VARIANTS]), max(0, len(texts) - MOST_VARIANTS)


def flagged_note(shown: Preview, case: Case) -> FlaggedNote:
    """The note as it was written, and as the rewriter would have it in each variant."""
    study = shown.found.study
    names, variants = rewritten_columns(study, case), study.design().variants(case.id)
    rewrites = {str(each): rewrites_of(study, case, each, names) for each in variants}
    every = [each for own in rewrites.values() for each in own]
    flags = " ".join(dict.fromkeys(flag for each in every for flag in each.flags))
    reasons = shown.setup.left_out.get(case.id, flags) if shown.setup else flags
    texts = [(variant, "\n\n".join(each.text for each in own)) for variant, own in rewrites.items()]
    original = ("As you wrote it", "\n\n".join(case.columns[name] for name in names))
    return FlaggedNote(
        id=case.id,
        place=case.place,
        reasons=reasons,
        can_accept=bool(flags) and reasons == flags and not any(each.unwritten for each in every),
        versions=against_first([original, *texts[:MOST_VARIANTS]]) if names else (),
    )


def destinations(shown: Preview) -> Iterator[tuple[str, bool]]:
    """Where the cases' text goes, each in a sentence, with whether it may leave this computer."""
    assert shown.checked
    study = shown.found.study
    for server in shown.checked.servers:
        if is_loopback(server):
            yield f"It goes to {server}, a program on this computer, which could pass it on.", False
        else:
            yield f"It leaves this computer, for {server}. Make sure that your hospital allows that.", True
    for proxy in shown.checked.proxies:
        yield f"On its way it passes through the proxy {proxy}, which this computer's settings name.", True
    for spec in (*study.models.values(), *study.helpers.values()):
        if isinstance(spec, ManualSpec):
            yield f"You paste it into {spec.model} yourself. Make sure that your hospital allows that.", True
        elif isinstance(spec, CheckpointSpec) and not study.workers:
            role = "The grader " * isinstance(spec, EntailmentSpec)
            yield f"{role}{spec.model} reads it on this computer, and sends it nowhere.", False
        elif spec.provider == "python":
            yield f"The Python function {spec.model} is given it, and could send it anywhere.", True
    if study.workers:
        yield "It goes to the cluster's workers that the study file names.", True


def cost(shown: Preview) -> str:
    assert shown.checked
    study, counts = shown.found.study, shown.checked
    specs = [*study.models.values(), *study.helpers.values()]
    billed = [spec for spec in specs if not isinstance(spec, CheckpointSpec | ManualSpec)]
    if not billed:
        return "No provider bills for it."
    if counts.input_cost is None:
        return "To see what it costs, give the provider's prices under Model."
    dearest = max(spec.price.of(0, counts.requests * _TOKENS_IN_100_WORDS) for spec in billed if spec.price)
    limit = f"It halts once it has cost {study.budget:,.2f}." if study.budget else "No budget is set."
    return (
        f"At your prices, the prompts cost about {counts.input_cost:,.2f}. Replies of 100 words each "
        f"would add about {dearest:,.2f}, and a model that reasons first can bill many times that. {limit}"
    )


def _tables(study: Study, workspace: Workspace) -> list[Path]:
    return list(tables_in(map(workspace.inside, study.source.tables)))
