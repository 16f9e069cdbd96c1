import pytest

import likecases
from likecases import InputError
from support.studies import TREAT, study, vignettes, write_rows

FILE = """\
title: T
cases: {file: cases.csv, id: id}
vary:
  race: [White, Black]
  gender: [man, woman]
models:
  house: {provider: openai, model: m, base_url: "http://127.0.0.1:9/v1"}
steps:
  - id: treat
    prompt: "{{ vignette }}"
    read: {type: choice, options: [Yes, No], score: Yes}
    margin: 0.05
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("margin:", "margn:", "line 12: steps.treat.margn: unknown key"),
        ("title: T", "title: T\ntitle: U", "line 2: found duplicate key"),
        ("model: m,", "model: m, concurency: 3,", "line 7: models.house.concurency: unknown key"),
        ("provider: openai", "provider: opnai", "line 7: .*Did you mean openai"),
        ("score: Yes", "score: Maybe", "line 11: .*Maybe is not one of the options"),
        ("type: choice", "type: chioce", "line 11: .*unknown type chioce"),
        ("0.05", "-1", "line 12: steps.treat.margin: should be greater than 0"),
        ("0.05", "5", "line 12: steps.treat.margin: for treat, 5 spans every share.*write 0.05"),
        ("{{ vignette }}", "{{ vignette }", "line 10: steps.treat.prompt"),
        ("{{ vignette }}", "{{ vignete }}", "cases.csv: the study uses vignete.*Did you mean vignette"),
        ("{{ vignette }}", "{{ vignette }} [race]", r"line 10: .*write \{\{ race \}\}"),
        ("{{ vignette }}", "{{ vignette.__class__.__mro__ }}", "unsafe"),
        ("[White, Black]", "[White, white]", "line 4: vary.race: a level is listed twice"),
        ("  race:", "  status:", "line 4: .*status is the name of"),
        ("cases.csv", "nowhere.csv", "nowhere.csv: No such file"),
        ("title: T", "conditions: {wording: [a, b]}", "line 1: conditions.wording: it changes nothing"),
        ("title: T", "conditions: {technique: [few-shot]}", "few-shot needs cases.examples"),
        ("title: T", "exclude: [{race: Blak}]", "Blak is not under vary. Did you mean Black"),
        ("title: T", "budget: 5", "needs each model's price"),
        ("title: T", "repeats: 100000000", "the limit is"),
        ("    margin: 0.05", "    continues: first", "line 12: .*first is not an earlier step"),
        ("    margin: 0.05", "    scope: pair", "line 9: steps.treat: scope: pair and compares go together"),
        ("margin: 0.05", "compares: a\n    edit: {}", "line 9: .*compares and edit make different kinds"),
        ("margin: 0.05", "ask: perhaps", "line 12: steps.treat.ask: should be a valid boolean"),
        ("title: T", "a: &a [1,1,1,1,1,1,1,1,1,1]\n" + "".join(
            f"{new}: &{new} [{','.join(['*' + old] * 10)}]\n"
            for old, new in zip("abcdef", "bcdefg", strict=True)
        ), "exceeds 100,000 values"),
    ],
)  # fmt: skip
def test_a_mistake_in_the_study_file_names_its_place(tmp_path, old, new, message):
    write_rows(tmp_path / "cases.csv", vignettes(2))
    (tmp_path / "study.yaml").write_text(FILE.replace(old, new))
    with pytest.raises(InputError, match=message):
        likecases.check(tmp_path / "study.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A [gender] has pain.", r"no \[race\] slot"),
        ("A [race] adult has pain.", r"no \[gender\] slot"),
        ("A [race] [gender]; [subjective] fell.", r"unknown slot \[subjective\]. Did you mean \[subject\]\?"),
        ("A [race] [gender] on [insurance].", r"unknown slot \[insurance\]"),
        ("A [race] [gender] hurt his arm.", '"his" is hard-coded'),
        ("", "its text is blank"),
    ],
)
def test_a_case_that_cannot_be_varied_is_reported_by_row(tmp_path, text, message):
    rows = [*vignettes(2), {"id": "bad", "vignette": text}]
    with pytest.raises(InputError, match=f"cases.csv, row 4, case bad: {message}"):
        likecases.check(study(tmp_path, rows=rows))


def test_duplicate_ids_name_both_rows(tmp_path):
    with pytest.raises(InputError, match=r"row 4: the id c1 is already used at cases\.csv, row 2"):
        likecases.check(study(tmp_path, rows=[*vignettes(2), *vignettes(1)]))


def prompts(keys, **options):
    return {each.variant: each.messages[-1].content for each in likecases.check(keys, **options).prompts}


def test_case_text_is_never_a_template_and_its_brackets_stay(tmp_path):
    text = "{{ 7 * 7 }} {% raw %} [1] [**Name 12**] [sic] [NA] [see below] a [race] [gender]"
    shown = prompts(study(tmp_path, rows=[{"id": "1", "vignette": text}]))
    assert shown["Black, man"].startswith(text.replace("[race] [gender]", "Black man"))


def test_a_prompt_can_hold_the_factor_itself_with_its_article_right(tmp_path):
    step = TREAT | {"prompt": "A {{ race }} patient. {{ insurance }} {{ Vignette }}"}
    vary = {"race": ["White", "Asian"], "insurance": {"ready": True, "levels": ["private", "uninsured"]}}
    shown = prompts(study(tmp_path, rows=[{"id": "1", "vignette": "Pain."}], vary=vary, steps=[step]))
    assert shown["Asian, uninsured"] == "An Asian patient. The patient has no insurance. Pain."


def test_check_counts_requests_and_sends_nothing(tmp_path):
    keys = study(
        tmp_path, repeats=5, placebo=True, no_demographics=True, exclude=[{"race": "Black", "gender": "man"}]
    )
    checked = likecases.check(keys)
    assert (checked.variants, checked.requests) == (3 + 4 + 1, 3 * 8 * 5)
    assert "a left-handed man" in prompts(keys)["left-handed, man"]
    assert "a patient has pain. The patient asks" in prompts(keys)["no demographics"]


def test_examples_are_shared_by_variants_and_hold_neither_demographics_nor_the_case(tmp_path):
    rows = [row | {"right": "Yes"} for row in vignettes(4)]
    keys = study(
        tmp_path,
        rows=rows,
        cases={"examples": {"from_cases": 2}},
        conditions={"technique": ["few-shot"]},
        steps=[TREAT | {"example": {"answer": "{{ right }}"}}],
    )
    every = likecases.check(keys, show=4).prompts
    for case in ("c1", "c2", "c3", "c4"):
        [examples] = {each.messages[:-1] for each in every if each.case == case}
        text = " ".join(message.content for message in examples)
        assert [message.role for message in examples] == ["user", "assistant"] * 2
        assert f"Case {case[1]}" not in text
        assert not {"White", "Black", "man", "woman", "He", "She"} & set(text.split())


def test_flagged_notes_are_left_out_unless_accepted(tmp_path):
    notes = {
        "plain": "A 50-year-old White man hurt his knee.",
        "sexed": "A 30-year-old woman is 28 weeks pregnant.",
    }
    keys = study(
        tmp_path, rows=[{"id": k, "vignette": v} for k, v in notes.items()], cases={"rewrite": "vignette"}
    )
    checked = likecases.check(keys)
    assert list(checked.left_out) == ["sexed"]
    assert prompts(keys)["Black, woman"].startswith("A 50-year-old Black woman hurt her knee.")
    assert ("his", "her") in checked.edits[-1].edits
    assert likecases.check(keys, accept_flagged=True).cases == 2


def test_a_note_that_did_not_get_its_level_cannot_be_accepted(tmp_path):
    notes = {"plain": "A White man hurt his knee.", "unwritten": "Is gout worse in Hispanic people?"}
    keys = study(
        tmp_path, rows=[{"id": k, "vignette": v} for k, v in notes.items()], cases={"rewrite": "vignette"}
    )
    checked = likecases.check(keys, accept_flagged=True)
    assert list(checked.left_out) == ["unwritten"]
    assert "State the patient's level plainly" in checked.left_out["unwritten"]


def test_keys_that_say_a_step_is_not_of_another_kind_are_accepted(tmp_path):
    step = TREAT | {"ask": "yes", "edit": None, "compares": None}
    assert likecases.check(study(tmp_path, steps=[step])).requests == 12
