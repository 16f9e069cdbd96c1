"""The verdicts of many simulated studies at once, from the same parts as `compare_family`.

Gaps are estimated item by item, so a batch is one comparison with its studies' items side by side.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from likecases.statistics.comparison import Booleans, Comparison, Floats, Method
from likecases.statistics.gaps import Measured, measure
from likecases.statistics.multiplicity import adjust_p, draws_needed, step_down_min_p
from likecases.statistics.results import Verdict
from likecases.statistics.sign_flips import TIE, Scores, SignFlips, choose_flips, score
from likecases.statistics.table import Table
from likecases.statistics.verdicts import Standing, stand


def measure_batch(batch: Comparison, studies: int) -> Measured:
    measured = measure(batch)
    return replace(measured, judged=replace(measured.judged, items=measured.judged.items // studies))


def significant_in_batch(
    family: Sequence[Table], studies: int, method: Method, rng: np.random.Generator
) -> Booleans:
    """Whether each adjusted test rejects, as findings × studies. The tables are paired."""
    scores = [score(table, table.centred()) for table in family]
    flips = choose_flips(scores, draws_needed(method, len(family), 1), rng)
    nulls = np.stack([_omnibus(*both, studies, flips) for both in zip(family, scores, strict=True)])
    p = (nulls >= nulls[:, :, :1] - TIE).mean(axis=2)
    significant: Booleans = p <= method.alpha
    # Every adjustment but one lies between none and Bonferroni's, so only what falls between is worked out.
    doubtful = significant & ((p * len(family) > method.alpha) | (method.adjust == "by"))
    for study in np.flatnonzero(doubtful.any(axis=0)):
        family_wise = method.adjust == "family-wise"
        adjusted = (
            step_down_min_p(list(nulls[:, study])) if family_wise else adjust_p(p[:, study], method.adjust)
        )
        significant[:, study] = adjusted <= method.alpha
    return significant


def verdicts_in_batch(measured: Measured, significant: Booleans, alpha: float) -> list[Verdict]:
    standings = standings_in_batch(measured, len(significant), alpha)
    return [one.of_finding(rejects)[0] for one, rejects in zip(standings, significant.tolist(), strict=True)]


def standings_in_batch(measured: Measured, studies: int, alpha: float) -> list[Standing]:
    """Each is good for its finding's verdict, but not for those of its contrasts."""
    whole = stand(measured, alpha)
    flags = (np.hsplit(each, studies) for each in (whole.equivalent, whole.reaches, whole.exceeds))
    return [
        replace(whole, equivalent=equivalent, reaches=reaches, exceeds=exceeds)
        for equivalent, reaches, exceeds in zip(*flags, strict=True)
    ]


def _omnibus(table: Table, scores: Scores, studies: int, flips: SignFlips) -> Floats:
    """Studies × draws."""
    shape = table.values.shape[1], studies, table.values.shape[2] // studies
    chunks = (sums.reshape(*shape, -1) for sums in flips.sums(scores.units, scores.values))
    squares = np.hstack([np.einsum("lsid,lsid->sd", sums, sums) for sums in chunks])
    scales = (scores.values**2).sum(axis=0).reshape(shape).sum(axis=(0, 2))
    statistics: Floats = np.sqrt(squares / np.where(scales > 0, scales, 1.0)[:, None].astype(np.float32))
    return statistics
