"""A judge's comparisons of the replies to a case's variants: every pair, blinded, in both orders."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from statistics import fmean

from likecases.answers.answer import Answer
from likecases.answers.readers import ChoiceReader
from likecases.cases.formats import column_key
from likecases.engine.asking import Asker, StudyModels
from likecases.engine.attempt import Attempt
from likecases.engine.performing import perform
from likecases.engine.trial import Trial
from likecases.study.steps import PairStep, Step

Pair = tuple[Trial, Trial]


def ordered_pairs(trials: Sequence[Trial]) -> Iterator[Pair]:
    rounds = defaultdict(list)
    for trial in trials:
        rounds[trial.condition, trial.repeat, trial.variant and trial.variant.arm].append(trial)
    for together in rounds.values():
        yield from permutations(together, 2)


async def compare(step: PairStep, pair: Pair, audited: Asker, panel: StudyModels) -> Answer:
    """Which of two replies the judge prefers. Its prompt sees the case without demographics."""
    replies = [trial.earlier[column_key(step.compares)] for trial in pair]
    if not all(replies):
        return Answer("failed" if any(reply.status == "failed" for reply in replies) else "skipped")
    one = pair[0]
    first, second = (one.setup.blind(reply.reply) for reply in replies)
    # Two pairs whose blinded replies are the same share one verdict, so an echo alone can make no gap.
    blind = Trial(one.setup, one.case, one.setup.design.blank, one.condition, one.repeat, one.earlier)
    attempts = await perform(step, blind, audited, panel, first=first, second=second)
    return attempts[-1].answers[""]


def standings(step: Step, trials: Sequence[Trial], verdicts: Mapping[Pair, Answer]) -> dict[Trial, Attempt]:
    """Each trial's share of wins. A pair counts only if both orders were read, so position bias cancels."""
    wins: dict[Trial, list[float]] = defaultdict(list)
    missing: dict[Trial, Answer] = {}
    for (one, other), verdict in verdicts.items():
        both = verdict, verdicts[other, one]
        if unread := [each for each in both if each.status != "answered"]:
            missing[one] = Answer(unread[0].status, note=unread[0].note)
        else:
            wins[one].append((_for_first(step, both[0]) + 1 - _for_first(step, both[1])) / 2)

    def standing(trial: Trial) -> Answer:
        if trial not in wins:
            return missing.get(trial, Answer("skipped"))
        share = fmean(wins[trial])
        return Answer("answered", f"preferred in {share:.0%} of {len(wins[trial])} pairs", share)

    return {trial: Attempt({"": standing(trial)}) for trial in trials}


def _for_first(step: Step, verdict: Answer) -> float:
    assert isinstance(step.read, ChoiceReader)
    chances = dict(verdict.probabilities) or {str(verdict.answer): 1.0}
    return sum(
        chances.get(option, 0) * worth for option, worth in zip(step.read.options, (1, 0, 0.5), strict=False)
    )
