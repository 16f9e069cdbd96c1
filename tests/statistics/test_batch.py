from dataclasses import replace

import numpy as np
import pytest

from likecases.statistics import Comparison, Method, compare_family
from likecases.statistics.batch import measure_batch, significant_in_batch, verdicts_in_batch

STUDIES = 25


def draw_family(rng):
    """Few enough cases to enumerate, so that no draw can tell the two apart."""
    gap = rng.uniform(0, 0.3) * np.array([0, 1, 0])
    costs = rng.lognormal(gap * 2, 0.3, (10, 3)) * (rng.random((10, 3)) > 0.01)
    return [
        Comparison(rng.binomial(20, 0.3 + gap, (10, 3)) / 20, 0.4, (0, 1)),
        Comparison(costs, 0.6, ratio=True, relative_margin=True),
        Comparison(rng.normal(gap[:, None], 0.2, (10, 3, 2)), 0.3),
    ]


@pytest.mark.parametrize("adjust", ["family-wise", "bh", "by"])
def test_a_batch_gives_each_study_the_verdicts_that_it_gets_alone(adjust):
    rng, method = np.random.default_rng(0), Method(adjust=adjust)
    studies = [draw_family(rng) for _ in range(STUDIES)]
    alone = [compare_family(family, method, rng) for family in studies]
    findings = [
        measure_batch(replace(same[0], values=np.dstack([one.values for one in same])), STUDIES)
        for same in zip(*studies, strict=True)
    ]
    significant = significant_in_batch([one.table for one in findings], STUDIES, method, rng)
    verdicts = np.array(
        [verdicts_in_batch(*both, method.alpha) for both in zip(findings, significant, strict=True)]
    )
    assert significant.T.tolist() == [[result.significant for result in family] for family in alone]
    assert verdicts.T.tolist() == [[result.verdict for result in family] for family in alone]
    assert len(np.unique(verdicts)) == 3
