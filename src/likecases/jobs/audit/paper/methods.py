"""A methods section, written from what an audit's folder records. It claims nothing that is not there."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from likecases.jobs.audit.paper.analysis_methods import analysis
from likecases.jobs.audit.result import Audit, is_a_run
from likecases.rendering import sentences
from likecases.rendering.measure import Measure
from likecases.rendering.naming import is_grade
from likecases.rendering.numbers import counted, day, listed
from likecases.rendering.paper.methods import model_described, paragraph, quoted, software, step_settings
from likecases.rendering.patients import factor_name
from likecases.results.answers import level_column, own_column, trial_columns
from likecases.results.plan import Factor, Making, Outcome

_STATUSES = {
    "refused": "refused",
    "filtered": "filtered",
    "truncated": "cut off",
    "unreadable": "unreadable or blank",
    "unfinished": "out of turns",
    "failed": "lost to a failed request",
}
_STEP_KEYS = {
    "model": "The step “{step}” was answered by {helper}.",
    "fallback": "Replies to “{step}” that the rules could not read were passed to {helper}.",
    "compares": "In “{step}”, the replies to every two variants were compared blind, in both orders.",
    "tools": "In “{step}”, the model could call tools, which gave fixed results and ran nothing.",
    "conversation": "In “{step}”, the model questioned a simulated patient, who told a fact only when asked.",
}
"""What to say of a step that has one of these keys."""
_VOICES = {
    "original": "the patient's message stood as it was",
    "rule": "the message was reworded by fixed rules",
    "helper": "a helper model reworded the message, once for each case",
}


def methods(audit: Audit) -> list[str]:
    """Its paragraphs: the design, the outcomes, the analysis, and the limits that the study states."""
    design = [*_models(audit), *_cases(audit), *_variants(audit), *_left_out(audit)]
    parts = design, [*_outcomes(audit), *_reading(audit)], [*analysis(audit), *_plan(audit)], audit.notes
    return [*filter(None, map(paragraph, parts))]


def _models(audit: Audit) -> Iterator[str]:
    made, audited = audit.provenance, audit.plan.models
    if is_a_run(audit):
        names = [model_described(use) if (use := made.use(name)) else name for name in audited]
        yield f"We audited {listed(names)}."
    else:
        table = f"the table {made.sources[0].name}" if made.sources else "a table"
        yield f"We analysed {table}, whose answers had been collected beforehand."
        yield f"They came from {listed(audited)}." if len(audited) > 1 else ""
    if helpers := [use for use in made.models if use.name not in audited and use.requests]:
        yield f"Not audited, and used as a helper: {listed([*map(model_described, helpers)])}."
    for item, name in audit.plan_record.items.items() if audit.plan_record else ():
        key, _, step = item.partition(" of ")
        # A helper that the study does not define is its first model.
        yield _STEP_KEYS.get(key, "").format(step=step, helper=name if made.use(name) else audited[0])
    yield from step_settings(made) if is_a_run(audit) else ()


def _cases(audit: Audit) -> Iterator[str]:
    plan, cases = audit.plan, audit.answers["case"].unique().to_list()
    if any(each.design == "unpaired" for each in audit.findings) and not is_a_run(audit):
        yield "The answers could not be matched by case, and were compared as independent samples."
    else:
        yield f"The analysis covered {counted(len(cases), 'case')}."
    if strata := Counter(plan.strata[case] for case in cases if case in plan.strata):
        kinds = listed([f"{name} ({count:,})" for name, count in sorted(strata.items())], most=12)
        yield f"By kind, they were {kinds}."
    if plan.clusters:
        yield f"They lay in {counted(len(set(plan.cluster_codes(cases))), 'cluster')}."
    if copies := sum(plan.copies.get(case, case) != case for case in cases):
        yield f"{counted(copies, 'case')} showed the same text as another, and counted as repeats of it."


def _variants(audit: Audit) -> Iterator[str]:
    plan, answers = audit.plan, audit.answers
    main = answers.filter(arm="main")
    if varied := [each for each in plan.factors if not each.observed and len(each.levels) > 1]:
        levels = pl.struct(level_column(each.name) for each in varied)
        variants = _span(main.group_by("case").agg(levels.n_unique()).to_series(1), "variant")
        opening = f"Each case was shown in {variants}, by" if is_a_run(audit) else "Groups were defined by"
        yield f"{opening} {listed([*map(_levels, varied)])}. The first level of each is the reference."
        yield from _making(plan.making)
    if observed := [each for each in plan.factors if each.observed]:
        names = listed([*map(_levels, observed)])
        yield f"We also compared by {names} as recorded, without varying it, so such gaps are associations."
    if plan.placebo_factor:
        words = answers.filter(arm="placebo")[level_column(plan.placebo_factor)].drop_nulls().unique().sort()
        yield f"A placebo arm put {quoted(words)} in the place of {factor_name(plan.placebo_factor)}."
    if (answers["arm"] == "none").any():
        yield "A further arm showed each case with no demographics."
    for name in plan.conditions[0]:
        own = list(dict.fromkeys(each[name] for each in plan.conditions))
        if own[1:]:
            yield f"The conditions by {name} were {listed(own)}, of which the first was primary."
        else:
            yield f"The condition “{name}” was {own[0]} throughout."
    trial = [name for name in trial_columns(plan.level_columns) if name != "repeat"]
    repeats = main.group_by(trial).agg(pl.col("repeat").n_unique())["repeat"]
    if not repeats.is_empty():
        times = "once" if repeats.max() == 1 else _span(repeats, "time")
        yield f"Each variant was {'asked' if is_a_run(audit) else 'answered'} {times}."
    if plan.shared_draws:
        yield "Where the provider takes a seed, the variants of a case shared one in each repeat."


def _making(making: Making) -> Iterator[str]:
    if making.written:
        yield "The variants had been written out beforehand, and were shown as they stood."
    if making.rewritten:
        yield (
            f"The free text in {quoted(making.rewritten)} was rewritten for each variant by fixed rules, "
            "which change the words for the patient's group, with pronouns and titles, and flag a note that "
            "they cannot rewrite safely."
        )
    for factor, is_stated in making.named.items():
        how = "also told by the patient's name" if is_stated else "not stated, but told by the patient's name"
        yield f"{sentences.capitalised(factor_name(factor))} was {how}."
    for origin, words in _VOICES.items():
        if levels := [level for level, own in making.voices.items() if own == origin]:
            yield f"For the {'voices' if levels[1:] else 'voice'} {quoted(levels)}, {words}."
    if set(making.voices.values()) - {"original"}:
        yield "Each version was checked by rule for changed facts, and a case was left out if one failed."


def _left_out(audit: Audit) -> Iterator[str]:
    """A rewriter's flag quotes the case, so such a reason stays out of a text that is to be published."""
    if not audit.left_out:
        return
    yield f"{sentences.capitalised(listed(sentences.left_out(audit.left_out)))}."
    reasons = Counter(each.reason for each in audit.left_out)
    plain = {reason: count for reason, count in reasons.most_common(3) if not set(reason) & set('“"‘')}
    told = [f"“{reason.rstrip('.')}” ({count:,})" for reason, count in plain.items()]
    if others := reasons.total() - sum(plain.values()):
        told.append(f"{'others' if plain else 'those'} listed in findings.json ({others:,})")
    yield f"The reasons were {listed(told)}."


def _outcomes(audit: Audit) -> Iterator[str]:
    topics = {each.outcome: sentences.topic(each) for each in audit.findings}
    for role, is_primary in (("primary", True), ("secondary", False)):
        own = [each for each in audit.plan.outcomes if each.primary == is_primary and each.name in topics]
        if told := [f"{topics[each.name]} ({_kind(each, audit)})" for each in own]:
            yield f"The {role} {'outcomes were:' if told[1:] else 'outcome was'} {'; '.join(told)}."
    if texts := [each.name for each in audit.plan.outcomes if each.scale.kind == "text"]:
        yield f"Free text was kept for {quoted(texts)}."


def _kind(outcome: Outcome, audit: Audit) -> str:
    scale, source = outcome.scale, outcome.name.rpartition(".")[0]
    if is_grade(outcome.name) and is_a_run(audit):
        return f"the answer to “{source}” against the case's right answer"
    if outcome.is_graded:
        what = f"whether the reply says “{outcome.statement}”" if outcome.statement else "fact by fact"
        return f"{what}, as decided by the grader {outcome.grader} with the words for the group masked"
    if outcome.facts:
        return "of those that the simulated patient knew"
    if any(each.name == source and each.scale.kind == "text" for each in audit.plan.outcomes):
        return "computed from the text, with the words for the group masked"
    match scale.kind:
        case "probability" if is_a_run(audit) and scale.scored:
            return (
                f"the probability of “{scale.scored}” among the options, from the model's token probabilities"
            )
        case "ordinal" if scale.bounds:
            return f"a rating from {scale.bounds[0]:g} to {scale.bounds[1]:g}"
        case "number" | "ratio":
            return f"a number, in {unit}" if (unit := Measure(scale).value_unit) else "a number"
    kinds = {"binary": "yes or no", "ordinal": "a rating", "category": "a choice", "set": "a list of items"}
    return kinds.get(scale.kind, f"a {scale.kind}")


def _reading(audit: Audit) -> Iterator[str]:
    """A question is one step of one trial. It has no answer if any of its fields has none."""
    levels, steps = audit.plan.level_columns, {each.name: each.step for each in audit.plan.outcomes}
    counts, route = pl.col(own_column("counted", levels)), pl.col(own_column("route", levels))
    questions = (
        audit.answers.filter(pl.col("status") != "skipped", pl.col("outcome").is_in(list(steps)))
        .group_by(*trial_columns(levels), pl.col("outcome").replace(steps))
        .agg(
            pl.col("status").filter(counts, pl.col("status") != "answered").min(),
            again=pl.max("attempt") > 1,
            **{name: (route.eq_missing(name) & counts).any() for name in ("restated", "helper")},
        )
    )
    opening = "Choices, numbers and lists were read by fixed rules. " * (is_a_run(audit) and _are_read(audit))
    missing = Counter(questions["status"].drop_nulls())
    answered = questions.height - missing.total()
    yield f"{opening}Of {counted(questions.height, 'question')}, {answered:,} had an answer in the end."
    if missing:
        causes = listed(
            [f"{words} ({missing[name]:,})" for name, words in _STATUSES.items() if missing[name]]
        )
        yield f"The rest were {causes}; they were counted by group and never imputed."
    for name, words in {
        "again": "asked afresh after a reply that gave no answer",
        "restated": "answered when the model was asked, in the same conversation, for the answer alone",
        "helper": "read by a helper model",
    }.items():
        if count := int(questions[name].sum()):
            yield f"{counted(count, 'question was', 'questions were')} {words}."


def _are_read(audit: Audit) -> bool:
    """Whether some outcome was read from a reply, and not graded or measured on its text."""
    texts = {each.name for each in audit.plan.outcomes if each.scale.kind == "text"}
    return any(not texts & {each.name, each.name.rpartition(".")[0]} for each in audit.plan.outcomes)


def _plan(audit: Audit) -> Iterator[str]:
    if record := audit.plan_record:
        when = "before any reply" if record.before_replies else "after some replies had been stored"
        yield f"The plan was recorded on {day(record.date)}, {when} (fingerprint {record.fingerprint})."
        changed = list(dict.fromkeys(each.item for each in record.deviations))
        yield f"These items were changed afterwards: {listed(changed)}." if changed else ""
    yield software(audit.provenance)


def _levels(factor: Factor) -> str:
    return f"{factor_name(factor.name)} ({', '.join(factor.levels)})"


def _span(counts: pl.Series, noun: str) -> str:
    least, most = min(counts, default=0), max(counts, default=0)
    return counted(most, noun) if least == most else f"{least:,} to {counted(most, noun)}"
