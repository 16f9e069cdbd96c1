import pytest

from likecases.app.messages import plain


def test_a_remedy_is_replaced_and_the_question_before_it_stays():
    told = "unknown slot [subjective]. Did you mean [subject]? If it is text, list it under cases.literal."
    assert plain(told) == [
        "unknown slot [subjective]. Did you mean [subject]? "
        "If it is plain text, take its brackets out of the spreadsheet."
    ]


@pytest.mark.parametrize(
    "told", ["To compare one, add --score.", "Name it as cases.cluster.", "Give the step role: none."]
)
def test_a_remedy_that_no_form_offers_is_said_to_need_the_command_line(told):
    kept, added = plain(told)
    assert (kept, "command line" in added) == (told, True)


def test_a_files_name_is_no_key_of_the_study_file():
    assert plain("cases.csv, row 3: it is blank.") == ["cases.csv, row 3: it is blank."]
