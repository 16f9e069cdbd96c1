import gzip
import json

import pytest
import xlsxwriter

from likecases import InputError
from likecases.cases.files import read_text
from likecases.cases.reading import read_table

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


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", ["50 µg", "≥ 5", "it’s", "37 °C", "café", "a “quoted” word"])
def test_one_stray_windows_byte_in_utf8_names_its_line(tmp_path, text, ending):
    content = f"id,text{ending}1,{text}{ending}".encode() + "2,the patient’s pain".encode("cp1252")
    with pytest.raises(InputError, match=r"t\.csv, line 3: a character here is not UTF-8"):
        table(tmp_path, content)


@pytest.mark.parametrize("text", ["“JOSÉ” said", "« café »".replace(" ", "\xa0"), "„groß“", "50 µg ± 2 °C"])
def test_windows_text_that_happens_to_spell_utf8_is_still_read(tmp_path, text):
    assert table(tmp_path, f"id,text\n1,{text}\n2,é".encode("cp1252")).column("text")[0] == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["±µ", "Vuë Lösö-Baçvésö", "€ ° ± µ — € ° ± µ", "# coding: cp1252 é"])
def test_text_that_is_thick_with_symbols_is_read_as_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "t.txt").write_text(text, encoding=encoding)
    assert read_text(tmp_path / "t.txt") == text


def test_a_packed_file_is_read_and_a_cut_one_is_named(tmp_path):
    assert table(tmp_path, gzip.compress(CLEAN.encode()), "t.csv.gz").frame.rows() == ROWS
    with pytest.raises(InputError, match=r"t\.csv\.gz cannot be unpacked"):
        table(tmp_path, gzip.compress(CLEAN.encode())[:-12], "t.csv.gz")


@pytest.mark.parametrize("name", ["1", "column 1", "Column1", "message"])
def test_with_no_header_every_line_of_text_is_a_row(tmp_path, name):
    lines = ["Is this rash serious?", "Hello, may I stop my statin?", "Is this rash serious?", "Help; soon"]
    read = table(tmp_path, "\n".join(lines), expect=[name], no_header=True)
    assert read.column(name).to_list() == lines
    assert read.place(0) == "t.csv, row 1"


def test_with_no_header_columns_go_by_position_and_never_by_a_cell(tmp_path):
    read = table(tmp_path, "7;7;race\n8;;White\n", expect=["race", "3"], no_header=True)
    assert read.frame.rows() == [("7", "7", "race"), ("8", "", "White")]
    assert read.header("3") == "column 3"
    with pytest.raises(InputError, match="Choose from: column 1, column 2, column 3"):
        read.column("race")


def test_a_missing_column_points_to_no_header(tmp_path):
    with pytest.raises(InputError, match="add --no-header"):
        table(tmp_path, "1,White\n2,Black\n", expect=["race"], no_header=False).column("race")


def test_markers_of_a_missing_group_are_blank_but_a_negative_test_is_not(tmp_path):
    read = table(tmp_path, "race,hiv\nNA,+\nnull,-\n\\N,-\n-,NaN\nNone,+\nNative,+\n")
    assert read.groups("race").to_list() == ["", "", "", "", "None", "Native"]
    assert read.groups("hiv").to_list() == ["+", "-", "-", "", "+", "+"]
