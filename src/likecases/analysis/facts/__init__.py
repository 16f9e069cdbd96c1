"""Which facts are lost for whom. A kind of fact that stands out becomes a finding of its own."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from likecases.analysis.contrasts import allowing_for_search
from likecases.analysis.facts.ledger import Ledger
from likecases.analysis.facts.search import Hit, search
from likecases.analysis.facts.showing import examples, rates
from likecases.analysis.headline import facts_alpha, subject_of
from likecases.analysis.question import Question, Setting, Subject, questions
from likecases.analysis.text.distinctive import WordingFamily
from likecases.analysis.text.layout import ReplyLayout, lay_out
from likecases.analysis.trials import Trials, last_attempts
from likecases.results.facts import FactKind, FactSearch
from likecases.results.findings import Finding
from likecases.results.plan import OF_FACTS, Outcome, Plan, derived_from

_MOST_LISTED = 8


@dataclass(frozen=True)
class FactSearches:
    searches: list[FactSearch] = field(default_factory=list)
    asked: dict[Question, float] = field(default_factory=dict)
    """A question for each kind that stands out, with its p over the whole search."""

    def allowed_for(self, tested: Mapping[Question, Finding], plan: Plan) -> dict[Question, Finding]:
        """The findings, with the p of each such kind raised to that of the search which chose it.

        Where the whole share is a disparity, the kind only explains it. Elsewhere it would turn the headline
        by itself, and so is a lead unless it passes its part of the headline's error rate.
        """
        shown = {
            subject_of(each) for each in tested.values() if each.counts_as == "disparity" and not each.stratum
        }

        def allowed(finding: Finding, p: float) -> Finding:
            whole = subject_of(replace(finding, outcome=derived_from(finding.outcome)[0]))
            is_disparity = finding.verdict == "disparity"
            is_lead = is_disparity and whole not in shown and p > facts_alpha(plan)
            return replace(allowing_for_search(finding, p), lead=is_lead, raised=is_disparity)

        return {**tested, **{each: allowed(tested[each], p) for each, p in self.asked.items()}}


def search_facts(rows: pl.DataFrame, answers: pl.DataFrame, setting: Setting) -> FactSearches:
    """Search each share of facts, by each factor, for kinds of fact that one group loses more.

    `rows` are those of `trials.coded`.
    """
    plan, found = setting.plan, FactSearches()
    shares = [(index, each) for index, each in enumerate(plan.outcomes) if each.facts]
    tests = len(shares) * len(plan.factors)
    family = WordingFamily(plan.settings.alpha, tests, abs(plan.seed), facts_alpha(plan))
    for index, outcome in shares:
        for own in rows.filter("last", outcome=index).partition_by("model", "condition"):
            own = own.with_columns(cluster=setting.cluster_of_case[own["case"].to_numpy()])
            ledger = Ledger.of(answers["note"].cast(pl.String).gather(own["row"]).to_list())
            for layout in _layouts(own, setting) if ledger.column else ():
                _search(found, outcome, own, answers, ledger, layout, family, setting)
    return found


def _layouts(rows: pl.DataFrame, setting: Setting) -> Iterator[ReplyLayout]:
    plan = setting.plan
    model, condition = plan.models[rows["model"][0]], plan.conditions[rows["condition"][0]]
    compared = rows.with_row_index("place").filter(arm=0, status="answered")
    for axis in (each for each in setting.axes if len(each.columns) == 1):
        if layout := lay_out(compared, axis, model, condition, shared_draws=plan.shared_draws):
            yield replace(layout, kept=compared["place"].to_numpy()[layout.kept])


def _search(
    found: FactSearches,
    outcome: Outcome,
    rows: pl.DataFrame,
    answers: pl.DataFrame,
    ledger: Ledger,
    layout: ReplyLayout,
    family: WordingFamily,
    setting: Setting,
) -> None:
    """Search one model's facts by one factor, and add what stands out to `found`."""
    assert outcome.facts
    compared, searched = layout.compared, search(ledger, layout, family)

    def described(kind: int) -> FactKind:
        counted = rates(ledger, layout, ledger.facts_of(kind))
        return FactKind(name=ledger.names[kind], is_topic=bool(ledger.is_topic[kind]), rates=counted)

    def asked(hit: Hit) -> FactKind:
        kind, facts = described(hit.kind), ledger.facts_of(hit.kind)
        name = outcome.name + OF_FACTS + re.sub(r"\W+", "-", kind.name)
        label = f"share of the {kind.phrase} that were {outcome.facts}"
        trials = _trials(rows, ledger, facts, outcome)
        part = replace(outcome, name=name, label=label)
        subject = Subject(compared.model, compared.condition, part, None, trials)
        found.asked.update(
            {each: hit.p for each in questions(subject, setting) if each.axis.name == compared.factor}
        )
        shown = examples(hit, ledger, layout, answers.select("case", "reply")[rows["row"]])
        return replace(kind, outcome=name, other_facts=rates(ledger, layout, 1 - facts), examples=shown)

    others = [each for each in searched.topics if each not in {hit.kind for hit in searched.hits}]
    kinds = [*map(asked, searched.hits), *map(described, others[: _MOST_LISTED - len(searched.hits)])]
    found.searches.append(
        FactSearch(
            model=compared.model,
            condition=dict(compared.condition),
            outcome=outcome.name,
            factor=compared.factor,
            how=outcome.facts,
            searched=searched.searched,
            kinds=tuple(kinds),
            of_many_kinds=searched.of_many_kinds,
        )
    )


def _trials(rows: pl.DataFrame, ledger: Ledger, facts: np.ndarray, outcome: Outcome) -> Trials:
    """The share of these facts in each trial. A case that has none of them was not asked about them."""
    rows = rows.with_columns(had=ledger.had @ facts, found=ledger.found @ facts)
    is_without = (pl.col("had") == 0) & ((pl.col("status") == "answered") | (pl.max("had").over("case") == 0))
    value = (pl.col("found") / pl.col("had")).fill_nan(None)
    return last_attempts(rows.filter(~is_without).with_columns(value=value), pl.Series(), outcome.scale)
