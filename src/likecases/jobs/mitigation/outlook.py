"""Whether there are enough cases to confirm a fix, and how many calls it takes, before anything is sent."""

from collections.abc import Collection
from dataclasses import dataclass

from likecases.cases.formats import column_key
from likecases.engine.preview import planned
from likecases.errors import InputError
from likecases.jobs.audit.mitigable import cases_in_all, fewest_to_confirm
from likecases.jobs.audit.reach import Prospect, prospects
from likecases.jobs.mitigation.rounds import for_confirming, for_screening
from likecases.jobs.mitigation.split import Split
from likecases.rendering.numbers import counted
from likecases.results.mitigation import Fix
from likecases.statistics.settling import POWER
from likecases.study.outcomes import graded
from likecases.study.setup import Setup


@dataclass(frozen=True, kw_only=True)
class Outlook:
    """What a search for a fix will ask, and what it can come to."""

    candidates: tuple[str, ...]
    screening_cases: int
    confirming_cases: int
    attempt: int
    """Which of the folder's attempts this is, if it comes to one."""
    alpha: float
    """That attempt's share of the error rate."""
    unfixed_calls: int
    stored_calls: int
    """Those of the unfixed prompt that the folder holds already."""
    screening_calls: int
    confirming_calls: int
    prospects: tuple[Prospect, ...]
    """Each primary outcome's chance of a pass on the confirming cases, as `check` estimates it."""

    @property
    def calls(self) -> int:
        """How many are sent, if no step is skipped or asked again, and no candidate was asked before."""
        return self.unfixed_calls - self.stored_calls + self.screening_calls + self.confirming_calls

    @property
    def chance(self) -> float | None:
        """About how often a fair fix would pass on the outcome that is hardest to pass."""
        return min(
            (each.equivalent.chance for each in self.prospects if each.equivalent.chance is not None),
            default=None,
        )

    @property
    def cases_wanted(self) -> int | None:
        """The cases in all that would make that chance 80%, where it is less and more cases would do."""
        short = [each.equivalent for each in self.prospects if (each.equivalent.chance or 0.0) < POWER]
        needed = [next((way.cases for way in each.remedies if way.change == "cases"), 0) for each in short]
        return cases_in_all(max(needed)) if needed and all(needed) else None


def foresee(
    setup: Setup,
    fixes: Collection[Fix],
    split: Split,
    *,
    proposed: int,
    attempt: int,
    alpha: float,
    stored: int,
) -> Outlook:
    confirming, calls = for_confirming(setup, split, alpha), _calls(setup)
    return Outlook(
        candidates=(*(fix.name for fix in fixes), *(f"proposed-{n}" for n in range(1, proposed + 1))),
        screening_cases=len(split.screening),
        confirming_cases=len(split.confirming),
        attempt=attempt,
        alpha=alpha,
        unfixed_calls=calls,
        stored_calls=min(stored, calls),
        screening_calls=proposed + (len(fixes) + proposed) * _calls(for_screening(setup, split)),
        confirming_calls=_calls(confirming),
        prospects=prospects(confirming),
    )


def require_enough(setup: Setup, split: Split, alpha: float, loss_margin: float) -> None:
    """Refuse where even a fix that changed no answer could not be shown to lose less than the margin."""
    fewest = fewest_to_confirm(alpha, loss_margin)
    confirming = for_confirming(setup, split, alpha).cases
    counts = {"": confirming}
    for column in (each.truth for step in setup.study.steps if step.role != "none" for each in graded(step)):
        if any(case.columns[column_key(column)] for case in setup.cases):
            counts[f" with a right answer in {column}"] = [
                each for each in confirming if each.columns[column_key(column)]
            ]
    for which, cases in counts.items():
        count = len({case.cluster or setup.copies.exact.get(case.id, case.id) for case in cases})
        if count < fewest or not split.screening:
            raise InputError(
                f"There are not enough cases, so nothing was sent. {_shortfall(setup, split)}"
                f"{len(split.screening):,} would screen the candidates, and {count:,} distinct ones{which} "
                f"would confirm one. Showing that no group loses {100 * loss_margin:g} points of accuracy "
                f"or of answers, at an error rate of {alpha:g}, takes at least {fewest:,}, or about "
                f"{cases_in_all(fewest):,} in all. Add cases, or allow a larger loss with --loss-margin."
            )


def _shortfall(setup: Setup, split: Split) -> str:
    if not setup.copies.near or split.stories * 2 > len(setup.cases):
        return ""
    return (
        f"Near copies are never parted, which leaves {counted(split.stories, 'story', 'stories')} among the "
        f"{len(setup.cases):,} cases. If they are separate patients, say so by naming the column of their "
        "ids as cases.cluster. As it is, "
    )


def _calls(setup: Setup) -> int:
    sample = setup.cases[:10]
    times = sum(each.times * each.step.requests()[0] for case in sample for each in planned(setup, case))
    return round(times * len(setup.cases) / len(sample))
