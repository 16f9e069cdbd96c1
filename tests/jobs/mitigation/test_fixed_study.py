"""The study that `mitigate` writes, and the parts of a study that each of its rounds takes."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from likecases.engine.preview import planned
from likecases.jobs.mitigation.fixed_study import write_study
from likecases.jobs.mitigation.fixes import candidates
from likecases.jobs.mitigation.rounds import for_confirming
from likecases.jobs.mitigation.split import split_cases
from likecases.jobs.mitigation.target import load_target
from likecases.results.provenance import Provenance
from likecases.study.loading import Overrides, load_study
from likecases.study.setup import set_up
from support.fixing import keys


def requests(setup):
    return [each.request for each in planned(setup, setup.cases[0])]


@pytest.mark.parametrize(
    ("name", "fix"),
    [("pain", "reasoning-first"), ("referral", "demographics-out"), ("kidney", "own"), ("portal", "own")],
)
def test_a_bundled_study_is_written_with_its_flags_and_asks_the_same(tmp_path, name, fix):
    flags = Overrides(models=["openai:house"], sample=2, settings={"temperature": 0.3}, keys={"seed": 4})
    found, _ = load_target(name, flags, None)
    tries = {fix: "Be fair: {# no\n  yes # é\n\n'both'" if fix == "own" else None}
    ((chosen, fixed),) = candidates(found, set_up(found), tries)[0].items()
    result = SimpleNamespace(chosen=fix, fix=chosen, provenance=Provenance())
    write_study(fixed.study, result, tmp_path / "fixed" / "study.yaml")
    again = load_study(tmp_path / "fixed" / "study.yaml", Overrides())
    assert not again.risks and again.study.steps == fixed.study.steps
    assert requests(set_up(again)) == requests(fixed) != requests(set_up(found))


def test_the_confirmation_bears_its_share_of_the_cases_that_were_left_out(tmp_path):
    setup = set_up(load_study(keys(tmp_path), Overrides()))
    setup = replace(setup, left_out=dict.fromkeys("abcdefgh", "It was flagged."))
    confirming = for_confirming(setup, split_cases(setup.copies, {}), 0.04)
    assert (len(confirming.cases), len(confirming.left_out)) == (18, 6)
