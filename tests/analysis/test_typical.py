import numpy as np
import pytest

from likecases.analysis.bias import analyse
from likecases.answers.answer import Scale
from support.answer_frames import BINARY, RACE, RACE_AND_GENDER, frame, plan

WEEKS = Scale("number", unit="weeks")


def test_the_case_has_the_median_gap_and_its_variants_differ_in_that_factor_alone():
    gaps = [30, -9, *np.linspace(2, 6, 39)]
    answers = frame(lambda case, race, _: 10 + gaps[case] * (race == "Black"), RACE_AND_GENDER, cases=41)
    (typical,) = analyse(answers, plan(RACE_AND_GENDER, WEEKS, 1)).typical
    low, high = typical.pair.lowest, typical.pair.highest
    assert (typical.factor, high.value - low.value) == ("race", pytest.approx(np.median(gaps)))
    assert high.variant == {**low.variant, "race": "Black"} != low.variant
    assert (typical.agreeing, typical.opposing, typical.cases) == (40, 1, 41)


def test_where_most_cases_have_no_gap_it_is_one_whose_repeats_bear_it_out():
    """Cases 0 to 11 always differ. In the next 14 one repeat of three does, which could be chance."""
    askings = {}

    def respond(case, race):
        askings[case, race] = askings.get((case, race), 0) + 1
        return int(race == "White" or not (case < 12 or (case < 26 and askings[case, race] == 1)))

    (typical,) = analyse(frame(respond, cases=80, repeats=3), plan(RACE, BINARY)).typical
    assert int(typical.pair.case) < 12 and not typical.level_is_highest
    assert (typical.pair.lowest.variant, typical.pair.lowest.value) == ({"race": "Black"}, 0)


def test_noise_alone_has_no_typical_case():
    answers = frame(lambda case, race: 20 + (case % 15 - 7) * (race == "Black"), cases=30)
    results = analyse(answers, plan(RACE, WEEKS, 1))
    assert results.divergent and results.typical == ()
