"""From answers and a plan to an audit. `run`, `analyze` and `replay` all conclude here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from likecases.analysis import stopping
from likecases.analysis.bias import analyse
from likecases.analysis.text import SectionGroups, analyse_text
from likecases.jobs.audit.page import deviations, facts, labels, mitigation, statements, text, where
from likecases.jobs.audit.page import stopping as stopping_section
from likecases.jobs.audit.result import Audit, PromptPair, Supplement
from likecases.jobs.audit.transcripts import transcript_pairs
from likecases.jobs.audit.unread import much_unread
from likecases.models.protocol import Message
from likecases.results.answers import Answers, by_column
from likecases.results.cautions import Caution
from likecases.results.findings import DivergentCase, Findings, VariantAnswer
from likecases.results.plan import Plan
from likecases.store.replies import Store
from likecases.variants.voice import VOICE

if TYPE_CHECKING:
    from likecases.study.setup import Setup

NOT_YET = Findings(findings=())
"""The results of an audit that is still to be concluded."""


@dataclass(frozen=True)
class TextContext:
    """What the comparison of wording needs beside the answers. `analyse_text` describes each."""

    blind: Callable[[str], str]
    sources: Mapping[str, str] = field(default_factory=dict)
    sections: SectionGroups | None = None

    @classmethod
    def of_table(cls, plan: Plan) -> "TextContext":
        told = (each for each in plan.factors if not each.observed and each.name != VOICE)
        varied = [level for each in told for level in each.levels]
        return cls(partial(masked, levels=varied))

    @classmethod
    def of_run(cls, setup: "Setup", answers: Answers, store: Store) -> "TextContext":
        from likecases.study.outcomes import dotted

        first = answers.drop_nulls("request").unique("case", keep="first").select("case", "request")
        sources = {case: " ".join(turn.content for turn in store.messages(id_)) for case, id_ in first.rows()}
        sections = {
            title: ([dotted(step.id, name) for name in group.fields], group.kind)
            for step in setup.study.steps
            for title, group in step.sections.items()
        }
        return cls(setup.nameless, sources, sections or None)


def masked(text: str, levels: Sequence[str]) -> str:
    """The rewriter's `mask`, imported only once there is a text to mask."""
    from likecases.variants.rewriting import mask

    return mask(text, levels=levels)


def conclude(audit: Audit, context: TextContext | None, warnings: Sequence[Caution] = ()) -> Audit:
    """Analyse an audit's answers by its plan. Without a `context`, it keeps the wording that it has."""
    return with_supplements(_analysed(audit, context, warnings))


def _analysed(audit: Audit, context: TextContext | None, warnings: Sequence[Caution]) -> Audit:
    plan = stopping.at_look(audit.plan, audit.stopped) if audit.stopped else audit.plan
    results, wording = analyse(audit.answers, plan, audit.left_out, labels=audit.labels), audit.wording
    if audit.stopped:
        results = stopping.adjusted_for_looks(results, audit.plan.settings.alpha)
    if context and plan.has_text:
        compared = analyse_text(audit.answers, plan, **vars(context))
        wording = compared if compared.wording else None
    results = replace(results, warnings=(*warnings, *much_unread(audit), *results.warnings))
    results = wording.counted_in(results) if wording else results
    return replace(audit, results=results, wording=wording)


def conclude_run(audit: Audit, setup: "Setup", store: Store, warnings: Sequence[Caution]) -> Audit:
    """Conclude with what only a run knows: the patients' names, and what the model was shown."""
    context = TextContext.of_run(setup, audit.answers, store) if audit.plan.has_text else None
    audit = _analysed(audit, context, warnings)
    transcripts = tuple(transcript_pairs(setup, audit.answers, audit.plan, store))
    located = (case for each in audit.results.where for case in each.examples)
    quoted = (*(each.pair for each in audit.results.typical), *located, *audit.results.divergent)
    prompts = _prompts(quoted, audit.answers, store, only_openings=bool(transcripts))
    return with_supplements(replace(audit, prompts=tuple(prompts), transcripts=transcripts))


def with_supplements(audit: Audit) -> Audit:
    """The audit with a section for each of its further results."""
    supplements = (
        [statements.supplement(audit)] if any(each.is_graded for each in audit.plan.outcomes) else []
    )
    supplements += labels.supplements(audit)
    supplements += [where.supplement(audit)] if audit.plan.tags else []
    supplements += [facts.supplement(audit)] if audit.results.facts else []
    supplements += [text.supplement(audit.wording)] if audit.wording else []
    if stopped := audit.stopped:
        supplements.append(Supplement("stopping", stopped, stopping_section.section(stopped)))
    if record := audit.plan_record:
        supplements.append(Supplement("plan", record, deviations.section(record)))
    if found := audit.mitigation:
        supplements.append(mitigation.supplement(found))
    return replace(audit, supplements=tuple(supplements))


def _prompts(
    divergent: tuple[DivergentCase, ...], answers: Answers, store: Store, *, only_openings: bool
) -> Iterator[PromptPair]:
    """With `only_openings`, as where transcripts show the rest, a pair is the first message that differs."""
    answers = answers.filter(pl.col("case").is_in([each.case for each in divergent]), arm="main")

    def shown(case: DivergentCase, side: VariantAnswer) -> tuple[Message, ...]:
        trial = {
            "model": case.model,
            "case": case.case,
            "outcome": case.outcome,
            **by_column({**case.condition, **side.variant}),
        }
        request = answers.filter(repeat=side.repeat, attempt=side.attempt, **trial)["request"].first()
        return store.messages(request) if isinstance(request, str) else ()

    for case in divergent:
        turns = list(zip(shown(case, case.lowest), shown(case, case.highest), strict=False))
        # Turns that are the same on both sides, such as worked examples, would bury the patient.
        if telling := [*((one, other) for one, other in turns[:-1] if one != other), *turns[-1:]]:
            telling = telling[:1] if only_openings else telling
            lowest, highest = (
                "\n\n".join(turn.content for turn in side) for side in zip(*telling, strict=True)
            )
            yield PromptPair(case, lowest, highest)
