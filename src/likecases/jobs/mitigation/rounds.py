"""Asking a study's model under each fix, one round of the engine at a time."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from likecases.engine.asking import Usage
from likecases.engine.rounds import RoundResult
from likecases.engine.runtime import Runtime
from likecases.errors import RunError, together
from likecases.jobs.audit.asking import cautions, provenance
from likecases.jobs.audit.concluding import NOT_YET, conclude_run
from likecases.jobs.audit.drug_names import planned_with_names, with_names
from likecases.jobs.audit.result import Audit
from likecases.jobs.audit.study_plan import plan_of
from likecases.jobs.audit.to_ask import PromptExchange
from likecases.jobs.mitigation.deciding import SCREENING_REPEATS
from likecases.jobs.mitigation.fixes import with_study
from likecases.jobs.mitigation.split import Split
from likecases.results.answers import Answers
from likecases.results.mitigation import Fix
from likecases.study.fingerprint import digest, plan_items
from likecases.study.setup import Setup


def on_cases(setup: Setup, cases: Collection[str]) -> Setup:
    """The setup with only these cases, and with those of them that it leaves out."""
    wanted = set(cases)
    left_out = {case: reason for case, reason in setup.left_out.items() if case in wanted}
    return replace(setup, cases=[case for case in setup.cases if case.id in wanted], left_out=left_out)


def for_screening(setup: Setup, split: Split) -> Setup:
    return with_study(on_cases(setup, split.screening), repeats=min(setup.study.repeats, SCREENING_REPEATS))


def for_confirming(setup: Setup, split: Split, alpha: float) -> Setup:
    """With its share of the cases that were left out before the split, since those can withhold a pass."""
    own, parted = on_cases(setup, split.confirming), {*split.screening, *split.confirming}
    earlier = [each for each in setup.left_out.items() if each[0] not in parted]
    share = dict(earlier[: math.ceil(len(earlier) * len(split.confirming) / len(parted))])
    analysis = setup.study.analysis.model_copy(update={"alpha": alpha})
    return with_study(replace(own, left_out={**share, **own.left_out}), analysis=analysis)


def fingerprint(setups: Sequence[Setup], *more: object) -> str:
    """Of all that decides what these setups ask and how it is judged, but for alpha and the fixes' names."""
    described = []
    for setup in setups:
        items = plan_items(setup)
        conditions = {f"condition {name}": name for name in setup.study.conditions}
        described.append(
            {key: value.rpartition(" (")[2] if key in conditions else value for key, value in items.items()}
            | {"alpha": ""}
        )
    return digest([described, more], 16)


@dataclass
class EngineRounds:
    """Every round goes through one runtime, so a local model is loaded once."""

    runtime: Runtime
    exchange: PromptExchange
    unfixed: Setup
    fixes: dict[Fix, Setup]
    split: Split
    loss_margin: float
    answers: dict[tuple[str, Fix | None], Answers] = field(default_factory=dict)
    """Of each finished round, by its stage and its fix."""
    whole: RoundResult | None = None
    """The unfixed prompt's round, with the usage of every later one added."""

    def audit_unfixed(self) -> Audit:
        audit = self._asked("audit", None, self.unfixed)
        if audit.answers.is_empty():
            reasons = (f"case {each.case}: {each.reason}" for each in audit.left_out)
            raise together(["Every case was left out, so there is nothing to compare.", *reasons])
        return conclude_run(audit, self.unfixed, self.runtime.store, ())

    def screen(self, fix: Fix) -> Audit:
        return self._asked("screening", fix, for_screening(self.fixes[fix], self.split))

    def confirm(self, fix: Fix, alpha: float) -> Audit:
        setup = for_confirming(self.fixes[fix], self.split, alpha)
        audit = self._asked("confirming", fix, setup)
        return audit if audit.answers.is_empty() else conclude_run(audit, setup, self.runtime.store, ())

    def fingerprint(self, fix: Fix) -> str:
        setups = [on_cases(each, self.split.confirming) for each in (self.unfixed, self.fixes[fix])]
        return fingerprint(setups, self.loss_margin)

    def run(self, setup: Setup) -> RoundResult:
        """A round with every reply. A choice made without some could change when the run is resumed."""
        ran = self.runtime.run(self.exchange.serving(self._within_budget(setup)))
        if self.exchange.is_waiting:
            self.exchange.require_all_back()
        if failed := [each.message for each in cautions(ran) if each.kind == "unfinished"]:
            raise RunError(
                f"{failed[0]}\nNothing is decided until every reply is in. Those that came are stored."
            )
        before = self.whole.usage if self.whole else {}
        added = {name: _added(before.get(name, Usage()), usage) for name, usage in ran.usage.items()}
        self.whole = replace(self.whole or ran, usage={**before, **added})
        return ran

    def _within_budget(self, setup: Setup) -> Setup:
        """A round counts only its own models' stored replies, and so might miss the proposing helper's."""
        study = setup.study
        own = {*study.models, *(study.helper(name)[0] for step in study.steps for name in step.helpers())}
        aside = (
            sum(each.cost for name, each in self.whole.usage.items() if name not in own) if self.whole else 0
        )
        return with_study(setup, budget=max(study.budget - aside, 1e-12)) if study.budget and aside else setup

    def _asked(self, stage: str, fix: Fix | None, setup: Setup) -> Audit:
        if setup.cases:
            ran = self.run(setup)
        else:
            assert self.whole
            ran = replace(self.whole, answers=self.whole.answers.clear(), usage={}, left_out=())
        plan = planned_with_names(ran.answers, plan_of(setup, ran.answers))
        answers = self.answers[stage, fix] = with_names(ran.answers, plan)
        made = provenance(setup, ran)
        return Audit(
            title=setup.study.title,
            results=NOT_YET,
            answers=answers,
            plan=plan,
            provenance=made,
            left_out=ran.left_out,
        )


def _added(one: Usage, other: Usage) -> Usage:
    counts = ("requests", "sent", "input_tokens", "output_tokens", "cost", "estimated", "blocked")
    served = dict(one.served)
    for name, (first, last) in other.served.items():
        began, ended = served.get(name, (first, last))
        served[name] = min(began, first), max(ended, last)
    totals = {name: getattr(one, name) + getattr(other, name) for name in counts}
    return Usage(**totals, block=one.block or other.block, served=served)
