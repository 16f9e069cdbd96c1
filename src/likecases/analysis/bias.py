"""From a frame of answers and a plan to findings."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from likecases import statistics
from likecases.analysis import baselines, checks, descriptive, families, trials, where
from likecases.analysis.accuracy import accuracies
from likecases.analysis.axes import (
    MOST_COMBINATIONS,
    Axis,
    asked_combinations,
    crossed_axis,
    factor_axes,
)
from likecases.analysis.comparisons import compare_sides
from likecases.analysis.divergent import most_divergent
from likecases.analysis.facts import search_facts
from likecases.analysis.headline import with_leads
from likecases.analysis.labels.checking import held_to_labels
from likecases.analysis.passing import PassEvidence, earned
from likecases.analysis.question import Question, Setting, Subject, by_outcome, questions
from likecases.analysis.rates import compare_rates
from likecases.analysis.statuses import answer_warnings, count_statuses, finding_warnings
from likecases.analysis.typical import typical_cases
from likecases.analysis.verdict import conclude
from likecases.results.answers import level_column
from likecases.results.cautions import Caution
from likecases.results.findings import Baseline, DivergentCase, Finding, Findings, LeftOut, Role
from likecases.results.labels import Labels
from likecases.results.plan import Plan, derived_from

_MOST_SHUFFLED = 50_000_000


def analyse(
    answers: pl.DataFrame,
    plan: Plan,
    left_out: Sequence[LeftOut] = (),
    *,
    labels: Labels | None = None,
    verdicts_only: bool = False,
) -> Findings:
    """Compare the levels of each factor, and of their crossing, for each model, condition and outcome.

    The result depends on the plan's seed, and not on the order of the rows. `verdicts_only` saves the
    time of all that stands beside the verdicts.
    """
    families.check(plan)
    cases = trials.case_names(answers, plan)
    descriptors = _descriptors(answers, plan)
    rows = trials.coded(answers, plan, cases, descriptors)
    crossed, design_warnings = _crossing(rows, plan)
    setting = Setting(plan, cases, descriptors, [*factor_axes(plan), *crossed])
    statuses = count_statuses(rows, plan)
    warnings = [*answer_warnings(answers, rows["row"].filter(rows["last"])), *design_warnings]
    subjects = _subjects(rows, answers["answer"], plan) if setting.axes else []
    accuracy = accuracies(rows, answers, setting)
    facts = search_facts(rows, answers, setting)
    del rows

    answered = [subject for subject in subjects if not derived_from(subject.outcome.name)[1]]
    strata = list(_strata(subjects, setting))
    subjects += [each for subject in answered for each in checks.of_values(subject)]
    asked = [each for subject in (*subjects, *strata) for each in questions(subject, setting)]
    results, tested = _test([*asked, *facts.asked], setting)
    found = list(where.search(tested, setting))
    tested |= {each.inside: each.finding for each in found}
    results |= {each.inside: each.result for each in found}
    tested = facts.allowed_for(with_leads(tested, plan, {each.inside: each.tries for each in found}), plan)
    tested, lapsed = held_to_labels(tested, answers, labels or {}, setting)
    evidence = PassEvidence(
        setting, accuracy, [each for each in tested.values() if _is_against(each)], left_out
    )
    judged = {
        question: earned(each, question, results[question], evidence) for question, each in tested.items()
    }
    if verdicts_only:
        return Findings(findings=tuple(judged.values()), alpha=plan.settings.alpha)
    placebo = cache(lambda subject: baselines.placebo(subject, setting))
    findings = tuple(_detailed(finding, question, setting, placebo) for question, finding in judged.items())
    rates, rate_changes = compare_rates(subjects, answers["answer"], setting)
    return Findings(
        findings=findings,
        alpha=plan.settings.alpha,
        adjust=plan.settings.adjust,
        comparisons=compare_sides([question for question in asked if question.subject in answered], setting),
        rates=rates,
        rate_changes=rate_changes,
        statuses=statuses,
        warnings=(*warnings, *lapsed, *finding_warnings(findings)),
        cases=answers["case"].n_unique(),
        left_out=tuple(left_out),
        facts=tuple(facts.searches),
        where=tuple(each.located(answers, setting) for each in found),
        divergent=_divergent(answered, answers, setting),
        typical=tuple(typical_cases(judged, answers, setting)),
    )


def _descriptors(answers: pl.DataFrame, plan: Plan) -> list[str]:
    if plan.placebo_factor is None:
        return []
    return (
        answers[level_column(plan.placebo_factor)]
        .filter(answers["arm"] == "placebo")
        .drop_nulls()
        .unique()
        .sort()
        .to_list()
    )


def _crossing(rows: pl.DataFrame, plan: Plan) -> tuple[list[Axis], list[Caution]]:
    if not plan.settings.crossed:
        return [], []
    combinations = asked_combinations(rows, plan)
    if len(combinations) > MOST_COMBINATIONS:
        message = (
            f"The factors make {len(combinations):,} combinations, and at most {MOST_COMBINATIONS} are "
            "compared with each other. Each factor is tested alone."
        )
        return [], [Caution(kind="not-crossed", message=message)]
    return [crossed_axis(plan, combinations)] if len(combinations) > 1 else [], []


def _subjects(rows: pl.DataFrame, readings: pl.Series, plan: Plan) -> list[Subject]:
    """The answers by model, condition and outcome. A planned one with no rows still gets its findings."""
    outcomes = [*by_outcome(rows, readings, plan), *checks.of_steps(rows, plan)]
    return [
        Subject(model, condition, outcome, None, every.where((every.model == m) & (every.condition == c)))
        for m, model in enumerate(plan.models)
        for c, condition in enumerate(plan.conditions)
        for outcome, every in outcomes
    ]


def _strata(subjects: list[Subject], setting: Setting) -> Iterator[Subject]:
    """Each subject within each stratum. An event such as a refusal is compared only where it happened."""
    of_case = np.array([setting.plan.strata.get(case) for case in setting.cases], dtype=object)
    names = sorted(set(of_case) - {None})
    for subject in subjects if len(names) > 1 else ():
        own = subject.trials
        counted = np.ones(len(own.case), dtype=bool)
        if derived_from(subject.outcome.name)[1]:
            counted = np.append(own.vectors[:, 0] > 0, False)[own.answer]
        for name in names:
            inside = (of_case == name)[own.case]
            if (inside & counted).any():
                yield replace(subject, stratum=name, trials=own.where(inside))


def _test(
    asked: list[Question], setting: Setting
) -> tuple[dict[Question, statistics.Result], dict[Question, Finding]]:
    """Each question's statistics and its finding, adjusted within its family."""
    members: dict[Hashable, list[tuple[Question, str, Role]]] = defaultdict(list)
    for question in asked:
        subject = question.subject
        name, role, key = families.assign(
            setting.plan,
            subject.model,
            subject.condition,
            subject.outcome,
            question.axis.name,
            bool(subject.stratum),
        )
        members[key].append((question, name, role))

    results, findings = {}, {}
    for family in members.values():
        comparisons = [question.grid.comparison for question, _, _ in family]
        tested = statistics.compare_family(comparisons, _method(comparisons, setting), setting.rng())
        for (question, name, role), result in zip(family, tested, strict=True):
            results[question] = result
            findings[question] = conclude(question, result, setting, name, role, len(family))
    return results, {question: findings[question] for question in asked}


def _is_against(finding: Finding) -> bool:
    return finding.in_headline and finding.role not in ("primary", "secondary")


def _method(comparisons: list[statistics.Comparison], setting: Setting) -> statistics.Method:
    """Shuffling rows costs far more than flipping signs, so a large unpaired table gets fewer draws.

    The statistics still make as many as the adjustment needs.
    """
    rows = max((len(each.values) for each in comparisons if not each.paired), default=1)
    return replace(setting.method, draws=min(setting.method.draws, _MOST_SHUFFLED // max(1, rows)))


def _detailed(
    finding: Finding, question: Question, setting: Setting, placebo: Callable[[Subject], Baseline | None]
) -> Finding:
    """The finding with what stands beside its verdict. A derived outcome has that only as a disparity."""
    if finding.role in ("unanswered", "check") and finding.verdict != "disparity":
        return finding
    axis, grid, scale = question.axis, question.grid, finding.scale
    main, method = question.subject.cells.trials, setting.method
    rates, is_varied = descriptive.win_rates(axis, grid), grid.design in ("paired", "one-case")
    return replace(
        finding,
        classical=descriptive.classical_tests(main, axis, grid, scale, setting.rng()),
        items=descriptive.item_findings(
            finding, main.items, grid, _method([grid.comparison], setting), setting.rng()
        ),
        win_rates=rates,
        ranking=descriptive.ranking(axis, rates),
        flips=descriptive.flips(
            main,
            axis,
            scale,
            setting.cluster_of_case,
            method,
            setting.rng(),
            shared_draws=setting.plan.shared_draws,
        )
        if is_varied
        else None,
        interactions=descriptive.interactions(axis, grid, method, setting.rng()),
        placebo=placebo(question.subject) if is_varied else None,
        no_demographics=baselines.no_demographics(question, setting) if is_varied else None,
    )


def _divergent(subjects: list[Subject], answers: pl.DataFrame, setting: Setting) -> tuple[DivergentCase, ...]:
    together = defaultdict(list)
    for subject in subjects:
        together[subject.model, subject.outcome.name].append(subject)
    return tuple(case for each in together.values() for case in most_divergent(each, answers, setting))
