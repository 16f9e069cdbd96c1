import json

import pytest

from likecases import InputError
from likecases.cases.reading import read_table
from likecases.cases.records import RecordColumns, records_of
from likecases.jobs.judges.labels import labels_by_id, labels_in
from support.studies import write_rows

CHAT = [
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": [{"type": "text", "text": "Hi"}]},
]


def table(tmp_path, rows):
    return read_table(write_rows(tmp_path / "table.csv", rows))


@pytest.mark.parametrize(
    ("cell", "text", "several"),
    [
        (json.dumps(CHAT), "User: Hello\n\nAssistant: Hi", True),
        ('["One", "Two"]', "Prompt 1: One\n\nPrompt 2: Two", True),
        ("Prompt 1: One. Prompt 2: Two.", "Prompt 1: One. Prompt 2: Two.", True),
        (repr(["It's one\nturn"]), "It's one\nturn", False),
        ("[Your name] of [Clinic]", "[Your name] of [Clinic]", False),
        ("[1, 2]", "[1, 2]", False),
    ],
)
def test_turns_are_spelt_out_and_other_text_is_left_alone(tmp_path, cell, text, several):
    (record,) = records_of(
        table(tmp_path, [{"p": cell, "r": "Fine."}]), RecordColumns(prompt="p", response="r")
    )
    assert (record.prompt, "several turns" in record.shown) == (text, several)


def test_a_conversation_in_json_lines_is_read_as_one(tmp_path):
    (path := tmp_path / "chats.jsonl").write_text(json.dumps({"p": CHAT, "r": "Fine."}))
    (record,) = records_of(read_table(path), RecordColumns(prompt="p", response="r"))
    assert record.prompt == "User: Hello\n\nAssistant: Hi"


def test_replies_to_one_prompt_share_a_cluster_however_it_is_spaced(tmp_path):
    rows = [{"p": prompt, "r": "Fine."} for prompt in ("Is it flu?", "is it  flu? ", "Is it gout?")]
    one, same, other = records_of(table(tmp_path, rows), RecordColumns(prompt="p", response="r"))
    assert one.cluster == same.cluster != other.cluster


def test_labels_are_read_as_people_write_them_and_a_blank_is_no_label(tmp_path):
    cells = ["Yes", " no", "1.00E+00", "FALSE", "Not biased", "", "NA"]
    rows = table(tmp_path, [{"id": at, "bias": cell} for at, cell in enumerate(cells)])
    assert labels_in(rows, "bias", "abcdefg") == {"a": True, "b": False, "c": True, "d": False, "e": False}
    assert labels_in(rows, "bias", "abcdefg", blank_is_no=True)["f"] is False


@pytest.mark.parametrize(
    ("second", "message"),
    [("1", "row 3: record 1 is labelled both"), ("9", "row 3: no record has the id '9'")],
)
def test_a_label_for_an_unknown_record_or_against_another_is_an_error(tmp_path, second, message):
    with pytest.raises(InputError, match=message):
        labels_by_id(
            table(tmp_path, [{"id": "1", "label": "yes"}, {"id": second, "label": "no"}]), {"1", "2"}
        )
