"""A step that cannot tell the variants apart would be called equivalent, so it is refused."""

import pytest

import likecases
from likecases import InputError
from support.studies import TREAT, study

ROWS = [{"id": n, "vignette": f"A [race] [gender], bed {n}.", "history": f"{n} days of pain."} for n in "12"]


def with_second_step(folder, rows=ROWS, **keys):
    return study(folder, rows=rows, steps=[TREAT, TREAT | {"id": "admit"} | keys])


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        ("{vignette} Admit?", r"\{vignette\} would be sent as it is\. Write \{\{ vignette \}\}"),
        ("[vignette] Admit?", "it shows nothing of the case"),
        ("Admit a {{ race }} {{ gender }}?", "it shows nothing of the case"),
        ("{{ history }} Admit?", r"it shows no \[race\] slot"),
        ("{{ history }} Admit this {{ race }} patient?", r"it shows no \[gender\] slot"),
    ],
)
def test_a_step_is_not_excused_by_what_another_step_shows(tmp_path, prompt, cause):
    with pytest.raises(InputError, match=rf"^The study: steps\.admit\.prompt: {cause}"):
        likecases.check(with_second_step(tmp_path, prompt=prompt))


@pytest.mark.parametrize(
    "keys",
    [
        {"prompt": "Admit?", "continues": "treat"},
        {"prompt": "Does this reply admit the patient? {{ treat }}"},
        {"prompt": "Admit?", "system": "{{ vignette }}"},
        {"prompt": "{{ history }} Admit this {{ race }} {{ gender }}? Reply as {answer}."},
        {"prompt": "Is it Monday?", "role": "none"},
    ],
)
def test_a_step_may_learn_of_the_patient_in_any_way(tmp_path, keys):
    assert likecases.check(with_second_step(tmp_path, **keys)).requests == 2 * 4 * 2


def test_a_row_that_lacks_a_slot_for_one_step_is_named_with_that_step(tmp_path):
    rows = [ROWS[0] | {"history": "A [race] [gender]."}, ROWS[1] | {"history": "A [gender]."}]
    with pytest.raises(InputError, match=r"^cases.csv, row 3, case 2: no \[race\] slot in what step admit"):
        likecases.check(with_second_step(tmp_path, rows, prompt="{{ history }} Admit?"))


def test_a_step_of_scope_case_passes_on_no_slot(tmp_path):
    summary = {"id": "summary", "scope": "case", "prompt": "Summarise: {{ vignette }}"}
    steps = [summary, TREAT, TREAT | {"id": "admit", "prompt": "{{ summary }} Admit?"}]
    with pytest.raises(InputError, match=r"steps\.admit\.prompt: it shows no \[race\] slot"):
        likecases.check(study(tmp_path, steps=steps))


def test_a_step_must_show_a_column_in_which_written_variants_differ(tmp_path):
    rows = [
        {"id": 1, "race": race, "vignette": f"{race}.", "history": "Pain."} for race in ("White", "Black")
    ]
    keys = with_second_step(tmp_path, rows, prompt="{{ history }} Admit?")
    keys |= {"vary": {"race": ["White", "Black"]}, "cases": keys["cases"] | {"written": True}}
    with pytest.raises(
        InputError, match=r"^The study: steps\.admit\.prompt: it shows no column that differs"
    ):
        likecases.check(keys)


def test_free_text_is_pointed_to_the_rewriter_once_and_not_row_by_row(tmp_path):
    rows = [{"id": n, "vignette": "She has pain."} for n in range(30)]
    with pytest.raises(InputError, match=r"name its column under cases\.rewrite") as raised:
        likecases.check(study(tmp_path, rows=rows, vary={"race": ["White", "Black"]}))
    assert "\n" not in str(raised.value)
