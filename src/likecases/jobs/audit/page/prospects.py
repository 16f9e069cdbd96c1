"""What `check` says of the verdicts that a study can reach, and of its grader's work."""

from collections.abc import Callable, Iterator, Sequence

from likecases.jobs.audit.grader_work import GraderWork
from likecases.jobs.audit.reach import GAP_IN_MARGINS, MOST_CASES, Answering, Change, Prospect, VerdictChance
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import counted, listed, percent
from likecases.statistics.corrected_gaps import ASSUMED_ERRORS
from likecases.statistics.settling import POWER

_ANSWERING: dict[Answering, str] = {
    "probabilities": "probabilities",
    "steady": "the same answer each time",
    "sampled": "sampled, with no noise shared between variants",
    "shared": "sampled with shared draws",
}
_REMEDIES: dict[Change, str] = {
    "cases": "about {cases}",
    "repeats": "{repeats} repeats of about {cases}",
    "shared-draws": "shared draws on about {cases}, if the server follows the seed",
    "probabilities": "probabilities on about {cases}, if the model gives them",
}
_ASSUMED = (
    "These are rough. They assume a model that answers every time, moves by 3% of the scale between the "
    "variants of a case, and, if sampled, often changes its answer when asked again. A scale with no ends is "
    "taken to span 20 margins. A steadier model needs less: run a pilot, and `likecases power` measures it."
)


def told(prospects: Sequence[Prospect], name: Callable[[str], str] = str) -> dict[str, list[str]]:
    """What each outcome can come to, under a heading. Those that have the same prospect share one."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for each in prospects:
        alike.setdefault((_design(each), *_verdicts(each)), []).append(name(each.outcome))
    return {f"{listed(outcomes)} ({design})": lines for (design, *lines), outcomes in alike.items()}


def assumptions(prospects: Sequence[Prospect]) -> str | None:
    """What the chances rest on, if any is given."""
    return _ASSUMED if any(each.groups and each.margin for each in prospects) else None


def odds(chance: float) -> str:
    """A rough chance, to the nearest 5%."""
    return (
        "under 5%" if chance < 0.05 else "over 95%" if chance > 0.95 else f"about {round(chance * 20) * 5}%"
    )


def grading(work: GraderWork) -> str:
    text = f"The grader {work.spec} would make up to {counted(work.decisions, 'decision')}"
    if work.input_tokens:
        return f"{text}, which are among those requests. It sees each reply with the group masked."
    fetched = f" The first run downloads {listed(work.downloads)} from the Hugging Face Hub."
    return (
        f"{text} on this computer, and fewer where replies share sentences.{fetched * bool(work.downloads)}"
    )


def _design(prospect: Prospect) -> str:
    groups = [counted(prospect.groups, "group")] * bool(prospect.groups)
    return ", ".join([counted(prospect.cases, "distinct case"), *groups, _ANSWERING[prospect.answering]])


def _verdicts(prospect: Prospect) -> Iterator[str]:
    if prospect.labels:
        yield (
            "A grader decides it, so it cannot pass until clinicians have checked that grader, with "
            f"`likecases review`. If it errs {percent(ASSUMED_ERRORS)} of the time, that takes about "
            f"{counted(prospect.labels, 'label')} for each outcome and model. A disparity needs none."
        )
    if prospect.margin is None:
        yield "equivalent: never, since it has no margin. Give the step a margin."
    if not prospect.groups:
        yield "No chance is estimated, since groups are not compared within several cases."
    elif prospect.margin is None and prospect.disparity.remedies:
        yield f"disparity: never, with under {counted(prospect.disparity.remedies[0].cases, 'case')}."
    elif prospect.margin is None:
        yield "disparity: within reach, for a gap that is large beside the noise."
    else:
        measure = Measure(prospect.scale, is_relative=prospect.margin_is_relative)
        margin, gap = (measure.worded(n * prospect.margin) for n in (1, GAP_IN_MARGINS))
        yield f"equivalent: {_chance(prospect.equivalent, f'a fair model passes within {margin}')}"
        yield f"disparity: {_chance(prospect.disparity, f'a gap of {gap} is found')}"


def _chance(verdict: VerdictChance, event: str) -> str:
    chance = verdict.chance or 0.0
    word = "within reach" if verdict.reachable else "unlikely" if chance >= 0.05 else "out of reach"
    return f"{word}; {event} {odds(chance)} of the time.{_remedies(verdict) * (chance < POWER)}"


def _remedies(verdict: VerdictChance) -> str:
    ways = [
        _REMEDIES[each.change].format(cases=counted(each.cases, "case"), repeats=each.repeats)
        for each in verdict.remedies
    ]
    if not ways:
        return f" Even {MOST_CASES:,} cases would not do: the margin is narrow for this scale."
    return f" A chance of 80% would take {'; or '.join(ways)}."
