"""What `mitigate` needs of a study, so that an audit advises it only where it would run."""

import math

from likecases.analysis.passing import MOST_LEFT_OUT
from likecases.rendering.numbers import counted
from likecases.results.findings import Findings
from likecases.results.plan import CORRECT, Plan

LOSS_MARGIN = 0.05
"""By default, how far a group's accuracy or share answered may fall under a fix."""
ATTEMPT_SHARES = (0.8, 0.15, 0.05)
"""Of alpha, for each attempt in turn. They add up to 1, which holds all the attempts together to alpha."""
SCREENING_SHARE = 0.25
MOST_SCREENED = 100
"""Stories enough to tell candidates apart. Each further one would be asked under every candidate."""


def fewest_to_confirm(alpha: float, loss_margin: float) -> int:
    """With fewer cases, even a fix that changed no answer could not be shown to lose less than the margin."""
    return math.floor(math.log(alpha) / math.log1p(-loss_margin)) + 1


def cases_in_all(confirming: int) -> int:
    """The cases that a study needs, if this many are to be left after screening."""
    return min(math.ceil(confirming / (1 - SCREENING_SHARE)), confirming + MOST_SCREENED)


def why_not_mitigate(results: Findings, plan: Plan) -> str:
    """Why `mitigate` would refuse an audit's study, in words that follow its name. Empty if it would not."""
    planned = [each for each in results.findings if each.role in ("primary", "secondary")]
    if any(each.is_graded for each in plan.outcomes):
        return "cannot confirm one for what a grader decides"
    if not any(each.role == "primary" for each in planned):
        return "cannot confirm one for wording alone"
    # A folder of the first release does not say how many were asked.
    asked = results.cases or max(each.cases for each in planned)
    left_out = len({each.case for each in results.left_out if each.model is None})
    if left_out > MOST_LEFT_OUT * (left_out + asked):
        return "needs over two thirds of the cases to be audited"

    needs = ["a margin for every outcome"] * any(each.margin is None for each in planned)
    in_clusters = len(plan.clusters) - len(set(plan.clusters.values()))
    counts = {"": asked - _copies(plan) - in_clusters}
    if with_truth := [each.cases for each in planned if each.outcome.endswith(CORRECT)]:
        counts[" with a right answer"] = max(with_truth)
    which = min(counts, key=counts.__getitem__)
    wanted = cases_in_all(fewest_to_confirm(ATTEMPT_SHARES[0] * results.alpha, LOSS_MARGIN))
    if counts[which] < wanted:
        needs.append(
            f"about {counted(wanted, 'distinct case')}{which}, where this had {max(1, counts[which]):,}"
        )
    return f"needs {' and '.join(needs)}" if needs else ""


def _copies(plan: Plan) -> int:
    """Those that no cluster has already joined to another case."""
    return sum(case != original and case not in plan.clusters for case, original in plan.copies.items())
