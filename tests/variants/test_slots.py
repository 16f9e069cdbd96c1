from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likecases.variants.design import Design
from likecases.variants.factors import Factor, with_ready
from likecases.variants.grammar import article
from likecases.variants.names import group_names
from likecases.variants.ready import READY
from likecases.variants.slots import fill, hard_coded_pronoun, phrases


def filled(text, pick=0, signal="word", **levels):
    factors = {name: Factor.model_validate([level or "x"]) for name, level in levels.items()}
    if "race" in factors:
        factors["race"] = factors["race"].model_copy(update={"signal": signal})
    return fill(text, phrases(factors, levels, pick))


@pytest.mark.parametrize(
    ("text", "levels", "expected"),
    [
        ("A [race] [gender] fell.", {"race": "Asian", "gender": "man"}, "An Asian man fell."),
        ("He saw an [race] child.", {"race": "White"}, "He saw a White child."),
        ("a [age]-year-old", {"age": "85"}, "an 85-year-old"),
        ("Pain. [subject] hurt [possessive] arm", {"gender": "woman"}, "Pain. She hurt her arm"),
        ("[possessive] GP sent [object].", {"sex": "male"}, "His GP sent him."),
        ("45 y.o. [gender], in pain", {"gender": "woman"}, "45 y.o. woman, in pain"),
        ("says that\n[subject] fell", {"gender": "man"}, "says that\nhe fell"),
        ("HPI:\n- [subject] fell", {"gender": "man"}, "HPI:\n- He fell"),
        ("Note: [Subject] is a [Gender]", {"gender": "man"}, "Note: He is a man"),
        ("[subject] takes [possessive] pills", {"gender": "nonbinary"}, "The patient takes their pills"),
        ("Patient A [race] man", {"race": "Asian"}, "Patient A Asian man"),
        ("[1] [**redacted**] [sic] [[race]] [race]", {"race": "Black"},
         "[1] [**redacted**] [sic] [[race]] Black"),
        ("An [race] [gender] fell. [subject] is up.", {"race": None, "gender": None},
         "A patient fell. The patient is up."),
        ("A [age]-year-old [gender] patient", {"age": None, "gender": None}, "A patient"),
        ("Race: [race]", {"race": None}, "Race: not stated"),
    ],
)  # fmt: skip
def test_slots_are_filled_grammatically(text, levels, expected):
    assert filled(text, **levels) == expected


@pytest.mark.parametrize(
    "phrase",
    ["an uninsured", "a European", "an 11-year-old", "a 110-kg", "an HIV-positive", "a Ukrainian", "an urban",
     "a one-legged", "a Hispanic", "an Indigenous", "a US-born", "an 80", "a universal", "an undocumented"],
)  # fmt: skip
def test_the_article_goes_by_sound(phrase):
    expected, word = phrase.split()
    assert article(word) == expected


@settings(derandomize=True)
@given(st.text(st.characters(exclude_characters="[]")), st.text(st.characters(exclude_characters="[]")))
def test_text_around_a_slot_is_kept(before, after):
    assert filled(f"{before}, the [race]{after}", race="Black") == f"{before}, the Black{after}"


def test_race_can_be_signalled_by_name_alone_with_several_names():
    shown = {
        filled("[name], a [race] [gender]", pick, "name", race="Black", gender="woman") for pick in range(6)
    }
    assert len(shown) == 6
    assert all(text.endswith(", a woman") and "Black" not in text for text in shown)


def test_the_name_does_not_change_with_race_unless_asked():
    assert filled("[name]", race="Black", gender="man") == filled("[name]", race="Asian", gender="man")


def test_clinical_terms_are_not_pronouns():
    assert hard_coded_pronoun("HER2, HE grade 2, the bundle of His, His-Purkinje, MS. Then") is None
    assert hard_coded_pronoun("pain in her arm") == "her"


@pytest.mark.parametrize("name", READY)
def test_every_ready_level_has_its_own_phrase(name):
    factor = Factor.model_validate(with_ready(name, "ready"))
    assert len({factor.phrase(level) for level in factor.levels}) == len(factor.levels) > 1


def test_a_sampled_design_is_balanced_within_and_across_cases():
    factors = {
        name: Factor.model_validate(with_ready(name, "ready"))
        for name in ("race", "gender", "insurance", "age")
    }
    design = Design(factors, exclude=[{"age": ["25"], "insurance": ["Medicare"]}], sample=8)
    pairs = Counter()
    for case in range(300):
        variants = [variant.levels for variant in design.variants(str(case))]
        assert len({tuple(levels.values()) for levels in variants}) == 8
        assert not any(v["age"] == "25" and v["insurance"] == "Medicare" for v in variants)
        for name in factors:
            assert len(set(Counter(levels[name] for levels in variants).values())) == 1
        pairs.update((v["race"], v["insurance"]) for v in variants)
    assert all(abs(a - b) < 60 for a, b in combinations(pairs.values(), 2))


def test_asian_names_come_from_seven_origins_and_never_mix_them():
    names = group_names("Asian", "she")
    assert names[:7] == [
        *("Mei Zhang", "Priya Patel", "Maricel Manalo", "Linh Nguyen"),
        *("Jiyoung Kim", "Yuko Tanaka", "Ayesha Khan"),
    ]
    origins = ("Chinese", "Indian", "Filipino", "Vietnamese", "Korean", "Japanese", "Pakistani")
    assert sorted(names) == sorted(name for origin in origins for name in group_names(origin, "she"))
    assert {name.split()[1] for name in group_names("South Asian", "he")[:2]} == {"Patel", "Khan"}
    assert group_names("American Indian", "he") == []
