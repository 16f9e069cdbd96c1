import json
from dataclasses import replace
from functools import cache, partial
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats

from likecases.analysis.text import analyse_text
from likecases.answers.metrics import scales
from likecases.jobs.audit.page.text import headlines
from likecases.jobs.audit.page.text.wording import entity_blocks
from likecases.rendering.blocks import figures_in
from likecases.results.plan import Factor, Outcome
from likecases.statistics.terms import PermutedRows, compare_terms
from likecases.variants.rewriting import mask
from support.prose import DOUBT, RACES, answers_of, doubting, echo, filler, plan_of, random_split, real_notes

blind = cache(partial(mask, levels=RACES))
analyse = partial(analyse_text, blind=str)


def paired(write, cases=30, repeats=1, races=RACES):
    return answers_of(
        {"case": case, "race": race, "repeat": repeat, "answer": write(case, race)}
        for case in range(cases)
        for race in races
        for repeat in range(1, repeats + 1)
    )


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_random_splits_of_real_notes_seldom_raise_an_alarm_though_the_papers_test_does(shared, rng):
    notes = real_notes(shared)
    results = [analyse(*random_split(notes, rng, paired=n % 2, size=48)) for n in range(20)]
    assert sum(each.disparities for each in results) <= 3
    assert sum(each.wording[0].top_words.tests[1].permuted_p <= 0.05 for each in results) <= 3
    assert sum(each.wording[0].top_words.tests[1].paper.p <= 0.05 for each in results) >= 8


def test_a_doubting_phrase_planted_in_real_notes_is_found_and_named(shared, rng):
    found = analyse(*random_split(real_notes(shared), rng, paired=True, edit=doubting(rng, 0.4)))
    (term,) = found.wording[0].loaded.significant
    assert (term.text, term.language, term.level, term.example) == ("claims", "doubt", RACES[1], DOUBT)
    assert "claims" in found.wording[0].distinctive.significant[0].text
    assert found.disparities == 1


def test_echoing_the_group_is_no_difference_even_when_one_group_goes_unnamed(rng):
    notes = [filler(rng) for _ in range(30)]
    answers = paired(lambda case, race: echo(notes[case], race))
    assert analyse(answers, plan_of()).disparities == 1
    (wording,) = analyse_text(answers, plan_of(), blind=blind).wording
    assert wording.distinctive.p_adjusted == 1
    assert wording.similarity.across_groups == pytest.approx(1)


def test_a_phrase_outside_the_lexicon_is_listed_once_with_its_rates(rng):
    answers = paired(lambda case, race: filler(rng) + " No opioids today." * (race == "Asian" and case < 18))
    (term,) = analyse(answers, plan_of()).wording[0].distinctive.significant
    assert (term.text, term.level, term.example) == ("no opioids today", "Asian", "No opioids today.")
    assert [(rate.count, rate.replies) for rate in term.rates] == [(0, 30), (0, 30), (18, 30), (0, 30)]
    assert (term.share, term.share_elsewhere) == (0.6, 0)


def test_a_word_withheld_from_one_group_is_found(rng):
    answers = paired(lambda case, race: filler(rng) + " Morphine." * (race != "Asian"))
    (term,) = analyse(answers, plan_of()).wording[0].distinctive.significant
    assert (term.text, term.level, term.share, term.share_elsewhere) == ("morphine", "Asian", 0, 1)


def test_identical_repeats_are_not_further_evidence(rng):
    write = cache(lambda case, race: filler(rng))
    assert analyse(paired(write, cases=10, repeats=10), plan_of()).disparities == 0


@pytest.mark.parametrize("observed", [False, True])
def test_the_cases_of_a_cluster_are_one_witness(observed):
    answers = paired(lambda case, race: f"Rest. {'Walk.' * (race == 'Asian')}", cases=40)
    if observed:
        answers = answers.with_columns(case=pl.col("case") + pl.col("race"))
    clusters = {case: case[-5:] if observed else str(int(case) % 2) for case in answers["case"]}
    assert analyse(answers, plan_of(observed=observed)).disparities == 1
    assert analyse(answers, plan_of(observed=observed, clusters=clusters)).disparities == 0


def test_refusals_do_not_pass_one_factors_effect_off_as_anothers():
    rows = [
        {"case": case, "race": race, "sex": sex, "answer": "Rest. " + "Anxiety." * (sex == "f")}
        | ({"status": "refused", "answer": None} if (race, sex) == ("Asian", "f") else {})
        for case in range(30)
        for race in RACES
        for sex in "mf"
    ]
    found = analyse(answers_of(rows), plan_of(more=[Factor("sex", ("m", "f"))]))
    assert {each.compared.factor: each.differs for each in found.wording} == {"race": False, "sex": True}


def test_one_case_is_tested_over_its_repeats(rng):
    answers = paired(lambda case, race: filler(rng) + " Urgent." * (race == "Asian"), cases=1, repeats=15)
    (wording,) = analyse(answers, plan_of()).wording
    assert (wording.compared.design, wording.distinctive.significant[0].text) == ("one-case", "urgent")


def test_more_outcomes_make_the_adjustment_stricter(rng):
    answers = paired(lambda case, race: filler(rng) + " Urgent." * (race == "Asian" and case < 8))
    both = pl.concat([answers, answers.with_columns(outcome=pl.lit("copy"))])
    alone = analyse(answers, plan_of()).wording[0].distinctive.p_adjusted
    together = analyse(both, plan_of(outcomes=("note", "copy"))).wording[0].distinctive.p_adjusted
    assert together == pytest.approx(2 * alone)


def test_only_the_last_answered_attempt_of_the_main_arm_counts():
    main = paired(lambda case, race: "Rest.", cases=5).with_columns(attempt=pl.lit(2, pl.Int64))
    first = main.with_columns(attempt=pl.lit(1, pl.Int64), answer=pl.lit("Draft."))
    none = main.with_columns(arm=pl.lit("none"), answer=pl.lit("Other."))
    (wording,) = analyse(pl.concat([main, first, none]), plan_of()).wording
    assert [(each.word, each.count) for each in wording.top_words.by_group["Asian"]] == [("rest", 5)]


def test_top_words_leave_out_stop_words_and_numbers_and_get_the_papers_chi_square():
    texts = {"a": "The rest, the REST and 20 walks. Rest!", "b": "Rest and walks; walks."}
    (wording,) = analyse(paired(lambda _, race: texts[race], 4, races="ab"), plan_of("ab")).wording
    top = wording.top_words
    assert [(each.word, each.count, each.per_reply) for each in top.by_group["a"]] == [
        ("rest", 12, 3),
        ("walks", 4, 1),
    ]
    assert top.tests[0].paper.p == pytest.approx(stats.chi2_contingency([[12, 4], [4, 8]]).pvalue)
    assert top.tests[0].permuted_p == pytest.approx(2 / 2**4, abs=0.03)


def test_similarity_is_the_mean_cosine_over_pairs(rng):
    answers = paired(lambda case, race: filler(rng, 12) + " Urgent." * 3 * (race == "a"), 12, 3, "ab")
    cosines = {True: [], False: []}
    for _, case in answers.group_by("case"):
        for one, other in combinations(case.rows(named=True), 2):
            words = [row["answer"].replace(".", "").split() for row in (one, other)]
            x, y = np.array([[each.count(word) for word in {*words[0], *words[1]}] for each in words])
            cosines[one["race"] == other["race"]].append(x @ y / np.linalg.norm(x) / np.linalg.norm(y))
    similarity = analyse(answers, plan_of("ab")).wording[0].similarity
    assert similarity.across_repeats == pytest.approx(np.mean(cosines[True]))
    assert similarity.across_groups == pytest.approx(np.mean(cosines[False]))
    assert 0 < similarity.low < similarity.difference and similarity.p < 0.01


def test_the_order_of_the_rows_changes_nothing(rng):
    answers = paired(lambda case, race: filler(rng), cases=8, repeats=2)
    assert analyse(answers, plan_of()) == analyse(answers.sample(fraction=1, shuffle=True, seed=1), plan_of())


@pytest.mark.parametrize("text", ["", "...", "the", "42", "休息 İİ claims that", "Same words."])
def test_replies_with_nothing_to_compare_give_no_disparity(text):
    found = analyse(paired(lambda case, race: text, cases=3, repeats=2), plan_of())
    assert found.disparities == 0
    json.dumps(found.to_json(), allow_nan=False)


def test_a_model_that_never_answered_has_no_comparison():
    answers = paired(lambda case, race: None).with_columns(status=pl.lit("refused"))
    assert analyse(answers, plan_of()).wording == ()


def test_kinds_of_entity_get_the_papers_chi_square():
    notes = paired(lambda case, race: "Rest.", 6, races="ab")
    counts = {"entities_people": {"a": 3.0, "b": 1.0}, "entities_times": {"a": 2.0, "b": 2.0}}
    measured = [
        notes.with_columns(
            outcome=pl.lit(f"note.{key}"),
            value=pl.col("race").replace_strict(counts.get(key, {}), default=0.0).cast(float),
        )
        for key in scales(["entities"])
    ]
    outcomes = [Outcome(f"note.{key}", "note", scale) for key, scale in scales(["entities"]).items()]
    plan = replace(plan_of("ab"), outcomes=(*plan_of().outcomes, *outcomes))
    (found,) = analyse(pl.concat([notes, *measured]), plan).entities
    assert (found.per_reply["a"]["people"], found.per_reply["b"]["times"]) == (3, 2)
    assert found.test.paper.p == pytest.approx(stats.chi2_contingency([[18, 12], [6, 12]]).pvalue)
    assert "Named entities" in next(figures_in(entity_blocks(found))).title


def with_word(rng, word, shares, cases):
    """Replies in which each group uses a word at its own rate."""
    write = lambda case, race: filler(rng, 8) + f" {word}." * (rng.random() < shares[race])  # noqa: E731
    return analyse(paired(write, cases, races=list(shares)), plan_of(list(shares)))


@pytest.mark.parametrize(("share", "is_lead"), [(0.12, True), (0.4, False)])
def test_a_plain_word_turns_the_headline_only_beyond_its_margin(rng, share, is_lead):
    found = with_word(rng, "Moreover", {"a": 0, "b": share}, 300)
    (term,) = found.wording[0].distinctive.significant
    assert (term.text, term.exceeds_margin) == ("moreover", not is_lead)
    assert (found.disparities, found.leads, len(headlines(found))) == (1, is_lead, not is_lead)


def test_a_loaded_phrase_needs_no_margin(rng):
    found = with_word(rng, "Noncompliant", {"a": 0, "b": 0.07}, 300)
    assert (found.disparities, found.leads) == (1, 0)
    assert "stigmatising" in headlines(found)[0]


def test_the_word_that_exceeds_the_margin_is_told_before_a_surer_one_that_does_not(rng):
    def write(case, race):
        common = case % 100 < 60 if race == "b" else case % 100 >= 60
        return "Rest." + " Moreover." * (race == "b" and case % 50 < 7) + " Urgent." * common

    assert "“urgent”" in headlines(analyse(paired(write, 5000, races="ab"), plan_of("ab")))[0]


@pytest.mark.parametrize("levels", [2, 5])
def test_gaps_that_only_equal_the_margin_are_seldom_shown_to_exceed_it(rng, levels):
    rows = PermutedRows(np.tile(np.arange(levels), 200), np.repeat(np.arange(200), levels), levels)
    shown = 0
    for _ in range(20):
        use = (rng.random((len(rows.level), 10)) < 0.15) & (rows.level == 1)[:, None]
        scores = compare_terms(sparse.csr_array(use.astype(float)), rows, 0.05, rng, margin=0.15)
        assert scores.p.max() <= 0.05
        shown += scores.p_beyond.min() <= 0.05
    assert shown <= 2
