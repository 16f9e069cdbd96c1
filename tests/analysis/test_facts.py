import numpy as np
import pytest
from scipy import stats

from likecases.statistics.pooled_shares import pooled_gap
from support.lost_facts import OTHERS, analysed, facts_of, named

PAIN = "note.kept:facts-pain"


def pain_for(group, chance=0.6, usual=0.1):
    return lambda fact, is_pain, level: chance if is_pain and level == group else usual


def finding(results, outcome):
    return next(each for each in results.findings if each.outcome == outcome)


@pytest.mark.parametrize("levels", [("White", "Black"), ("White", "Asian", "Black", "Hispanic")])
def test_pain_is_named_whatever_its_words_with_its_size_and_examples(levels):
    results = analysed(pain_for("Black"), levels=levels)
    assert named(results) == ["pain"] and not results.facts[0].of_many_kinds
    kind, found = results.facts[0].kinds[0], finding(results, PAIN)
    shares = {each.level: each.found / each.facts for each in kind.rates}
    assert {each.facts for each in kind.rates} == {60} and {each.facts for each in kind.other_facts} == {300}
    assert (found.widest.level, found.counts_as, found.in_headline) == ("Black", "disparity", True)
    assert found.widest.difference == pytest.approx(shares["Black"] - shares["White"])
    assert found.widest.low < -0.5 < found.widest.high
    assert found.label == "share of the facts about pain that were drawn out"
    assert len(kind.examples) == 3
    assert all(each.fact == facts_of(int(each.case), 5)[0] for each in kind.examples)
    assert {(each.missed_for, each.reply) for each in kind.examples} == {("Black", "For Black.")}
    assert "examples" not in results.to_json()["facts"][0]["kinds"][0]


def test_a_kind_that_the_whole_share_hides_withholds_its_pass_and_turns_the_headline():
    keys = {"others": 15, "margin": 0.1, "case_margin": 0.5}
    assert analysed(pain_for(None, usual=0.02), **keys).verdict == "equivalent"
    results = analysed(pain_for("Black", usual=0.02), **keys)
    assert finding(results, "note.kept").withheld == ("kind-of-fact",)
    assert results.verdict == "disparity"


def test_a_word_names_facts_that_have_no_topic():
    results = analysed(
        lambda fact, _, level: 0.9 if "parrots" in fact and level == "Black" else 0.05, others=10
    )
    [kind] = (each for each in results.facts[0].kinds if each.outcome)
    assert kind.phrase in ("facts that mention “parrots”", "facts that mention “keeps”")


@pytest.mark.parametrize("listed", [["120/80"], ["Has knee pain.", "120/80"]])
def test_facts_that_have_no_words_are_of_no_kind(listed):
    results = analysed(pain_for("Black"), facts=lambda *_: listed)
    assert named(results) == ["pain"] * (len(listed) - 1)


def test_a_loss_of_every_kind_is_not_blamed_on_one():
    for seed in range(5):
        results = analysed(lambda fact, _, level: 0.45 if level == "Black" else 0.1, seed=seed)
        assert named(results) == [] and results.facts[0].of_many_kinds


def test_pain_stands_out_of_a_general_loss():
    def loss(fact, is_pain, level):
        return 0.05 if level == "White" else 0.8 if is_pain else 0.2

    results = analysed(loss, cases=100)
    assert named(results) == ["pain"]


def test_a_group_whose_cases_have_more_of_a_kind_does_not_seem_to_lose_it():
    def facts(case, others):
        return facts_of(case, others)[case % 2 == 0 and case % 10 > 0 :]

    results = analysed(lambda fact, *_: 0.1 if fact in OTHERS else 0.7, cases=300, facts=facts, observed=True)
    assert named(results) == []


def test_the_search_is_allowed_for():
    """Some 50 kinds are searched, so without that allowance nearly every audit would name one."""
    audits = [analysed(pain_for(None, usual=0.3), cases=30, seed=seed) for seed in range(40)]
    assert sum(bool(named(each)) or each.facts[0].of_many_kinds for each in audits) <= 5


def test_a_pooled_gap_of_equal_clusters_is_the_paired_t_test():
    hits = np.random.default_rng(0).integers(0, 6, (20, 2)) + np.array([1.0, 0.0])
    gap = pooled_gap(hits.ravel(), np.full(40, 6.0), np.tile([1, 0], 20), np.repeat(np.arange(20), 2))
    p = stats.ttest_rel(*hits.T, alternative="greater").pvalue
    assert gap.gap == pytest.approx((hits[:, 0] - hits[:, 1]).mean() / 6)
    assert gap.is_above_zero(p * 1.01) and not gap.is_above_zero(p * 0.99)
