import json

import pytest
import xlsxwriter

from likecases import InputError
from likecases.cases.tables import read_table

ROWS = [("007", "Café, 5 µg; “quoted”", "NA"), ("None", "two\nlines", "1")]
CLEAN = 'id,text,n\n007,"Café, 5 µg; “quoted”",NA\nNone,"two\nlines",1\n'


def table(tmp_path, content, name="t.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, **options)


@pytest.mark.parametrize("expect", [(), ["text"]])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        'id;text;n\r\n007;"Café, 5 µg; “quoted”";NA\r\nNone;"two\nlines";1\r\n',
        'id\ttext\tn\n007\tCafé, 5 µg; “quoted”\tNA\nNone\t"two\nlines"\t1',
        "sep=,\n" + CLEAN,
        "Cases for the committee,,\n\n" + CLEAN + ",,\n\n",
        CLEAN.replace("id,text,n", " ID , Text ,N"),
        'id,text,n,,\n007,"Café, 5 µg; “quoted”",NA,,\nNone,"two\nlines",1,,\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content, expect):
    read = table(tmp_path, content, expect=expect)
    assert read.frame.rows() == ROWS
    assert read.column("text")[1] == "two\nlines"


def test_workbooks_and_json_lines_give_text(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Read me")
        sheet = book.add_worksheet("Cases")
        for number, row in enumerate([("id", "text", "n"), ROWS[0], (*ROWS[1][:2], 1.0)]):
            sheet.write_row(number + 2, 0, row)
    workbook = read_table(tmp_path / "t.xlsx", expect=["text"])
    assert workbook.frame.rows() == ROWS
    assert workbook.place(1) == "t.xlsx, row 5"
    objects = [dict(zip(("id", "text", "n"), row, strict=True)) for row in (ROWS[0], (*ROWS[1][:2], 1))]
    assert table(tmp_path, "\n".join(map(json.dumps, objects)), "t.jsonl").frame.rows() == ROWS


def test_separators_in_a_table_of_one_column_are_text(tmp_path):
    read = table(tmp_path, "note\nfever; cough\nrash; itch\npain; nausea\n", expect=["note"])
    assert read.column("note").to_list() == ["fever; cough", "rash; itch", "pain; nausea"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", 'a,b\n"x\ny",1\n2,3,4\n5,6\n', r"row 3 \(line 4\): 3 cells, but the header has 2"),
        ("t.csv", "a,b\n1,2\n3\n4,5\n", "row 3: 1 cells"),
        ("t.csv", 'a,b\n1,"open\n2,3\n', "line 2: .*quotation mark"),
        ("t.csv", "a,A\n1,2\n", "'a' and 'A' share a name"),
        ("t.csv", "\n\n", "is empty"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.xlsx", "a,b\n1,2\n", "cannot be opened as a workbook"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "line 2: not JSON"),
        ("t.jsonl", '{"dose": 1, "Dose": 2}', "line 1: two keys differ only in case"),
        ("t.jsonl", "[1]\n", "line 1: each line must be one object"),
    ],
)
def test_a_broken_file_names_its_place(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        table(tmp_path, content, name)


@pytest.mark.parametrize(
    ("content", "numbers"),
    [
        ("k,x\na,1.234\nb,\nc,NA\nd,-2e1\n", [1.234, None, None, -20]),
        ("k;x\na;0,5\nb;1.234,5\n", [0.5, 1234.5]),
        ('k,x\na,"1,234.5"\nb,"12,000"\n', [1234.5, 12000]),
        ("k,x\na,1 234 567\nb,1e-120\n", [1234567, 1e-120]),
        ("k;x\na;0.125\nb;1.250\n", [0.125, 1.25]),
    ],
)
def test_numbers_follow_their_column(tmp_path, content, numbers):
    assert table(tmp_path, content).numbers("x").to_list() == numbers


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("k;x\na;1,234\nb;7\n", "row 2: x is '1,234', which could be a decimal or thousands"),
        ("k;x\na;0.5\nb;0,5\n", "row 3: .* decimal comma"),
        ("k,x\na,1\nb,high\n", "row 3: x is 'high', which is not a number"),
    ],
)
def test_a_doubtful_number_is_never_guessed(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        table(tmp_path, content).numbers("x")


def test_levels_that_differ_in_case_or_spaces_are_one(tmp_path):
    read = table(tmp_path, "k,race\n1,black \n2,Black\n3,Black\n4,White\n5,White.\n")
    assert read.labels("race").to_list() == ["Black", "Black", "Black", "White", "White"]


def test_half_an_emoji_in_json_is_replaced_and_a_whole_one_kept(tmp_path):
    read = table(tmp_path, r'{"a": "\ud83d, \ud83d\udc8a"}', "t.jsonl")
    assert read.frame.rows() == [("\N{REPLACEMENT CHARACTER}, \N{PILL}",)]
