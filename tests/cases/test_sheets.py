import pytest
from python_calamine import CalamineWorkbook

from likecases import InputError
from likecases.cases.reading import read_table
from likecases.cases.sheets import share_sheets
from support.workbooks import Shown, workbook

NEW = [("race", "dose"), ("White", 5), ("Black", 6)]
OLD = [("race", "dose"), ("White", 1), ("Black", 2)]
NOTES = [("Exported", "in March"), ("By", "the pharmacy")]
GLOSSARY = [("Column", "Meaning"), ("race", "As the patient gave it"), ("dose", "In mg")]


def doses(path, **options):
    return read_table(path, **{"expect": ["race", "dose"]} | options).column("dose").to_list()


@pytest.mark.parametrize("expect", [["race", "dose"], ["dose"], []])
@pytest.mark.parametrize("other", [[], [("Read me",), ("Ask the pharmacy.",)], NOTES, GLOSSARY])
def test_the_one_sheet_of_data_is_found_beside_notes(tmp_path, other, expect):
    assert doses(workbook(tmp_path / "b.xlsx", {"About": other, "Data": NEW}), expect=expect) == ["5", "6"]


@pytest.mark.parametrize("expect", [["race", "dose"], ["dose"], []])
def test_two_sheets_of_data_are_named_and_neither_is_chosen(tmp_path, expect):
    path = workbook(tmp_path / "b.xlsx", {"May": OLD, "About": NOTES, "June": [("June's doses",), *NEW]})
    with pytest.raises(InputError, match=r"hold the table: May, June\. Name one with --sheet"):
        doses(path, expect=expect)
    assert doses(path, sheet=" june") == ["5", "6"]


def test_a_hidden_sheet_is_read_only_when_it_is_named(tmp_path):
    path = workbook(tmp_path / "b.xlsx", {"Old": OLD, "New": NEW}, hidden=["Old"])
    assert (doses(path), doses(path, sheet="Old")) == (["5", "6"], ["1", "2"])
    path = workbook(tmp_path / "c.xlsx", {"Old": OLD, "About": NOTES}, hidden=["Old"])
    with pytest.raises(InputError, match=r"no column named dose.*read About, and not Old \(hidden\)"):
        doses(path)


def test_several_sheets_are_one_table_whose_rows_know_their_sheet(tmp_path):
    june = [("Ward", "Dose ", "RACE"), ("4", 7, "Asian")]
    path = workbook(tmp_path / "b.xlsx", {"May": OLD, "June": june, "About": NOTES})
    table = read_table(path, expect=["race", "dose"], sheet=["May", "June"])
    assert table.frame.columns == ["race", "dose", "sheet", "Ward"]
    assert table.frame.rows()[1:] == [("Black", "2", "May", ""), ("Asian", "7", "June", "4")]
    assert table.place(2) == "b.xlsx, sheet June, row 2"
    assert table.row_names().to_list() == ["May-2", "May-3", "June-2"]
    with pytest.raises(InputError, match="sheet About has no column named race"):
        doses(path, sheet=["May", "About"])


def test_a_sheet_that_is_not_there_is_never_passed_over(tmp_path):
    with pytest.raises(InputError, match=r"no sheet named Jnue in b.xlsx. Did you mean June\?"):
        doses(workbook(tmp_path / "b.xlsx", {"May": OLD, "June": NEW}), sheet=["May", "Jnue"])
    (tmp_path / "t.csv").write_text("dose\n1\n")
    with pytest.raises(InputError, match="--sheet May needs a workbook"):
        doses(tmp_path / "t.csv", sheet="May")


def test_each_of_several_files_gets_the_sheets_that_it_has(tmp_path):
    one = workbook(tmp_path / "one.xlsx", {"May": OLD, "June": NEW})
    two = workbook(tmp_path / "two.xlsx", {"June": OLD, "July": NEW})
    assert share_sheets(["May", "July"], one, tmp_path / "t.csv", None, two) == [("May",), (), (), ("July",)]
    assert share_sheets(["one.xlsx:June", "July"], one, two) == [("one.xlsx:June",), ("July",)]
    assert doses(one, sheet="one.xlsx:June") == ["5", "6"]


def test_an_unused_sheet_is_never_loaded_and_a_stray_cell_in_a_used_one_is_named(tmp_path, monkeypatch):
    path = workbook(
        tmp_path / "b.xlsx", {"Scratch": NOTES, "Data": NEW}, cells=[("Scratch", "AE1048576", "x")]
    )
    loaded, load = [], CalamineWorkbook.get_sheet_by_name
    monkeypatch.setattr(CalamineWorkbook, "get_sheet_by_name", lambda b, n: loaded.append(n) or load(b, n))
    assert doses(path) == ["5", "6"]
    with pytest.raises(InputError, match="sheet Scratch is nearly empty, yet reaches to AE1048576"):
        read_table(path, sheet="Scratch")
    assert loaded == ["Data"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Shown(0.6), "60%"),
        (Shown(0.07, "0.00%"), "7%"),
        (Shown(0.5567), "55.67%"),
        (Shown(1), "100%"),
        (Shown(-0.125, "0.0%;[Red]-0.0%"), "-12.5%"),
        (Shown(60, '0"%"'), "60"),
        (Shown(60, r"0\%"), "60"),
        (Shown(0.6, "0.00"), "0.6"),
        (Shown("none"), "none"),
    ],
)
def test_a_cell_shown_as_a_percentage_is_read_as_one(tmp_path, cell, text):
    rows = [(), ("", "race", "dose"), *[("", "White", 1)] * 60, ("", "Black", cell)]
    assert doses(workbook(tmp_path / "b.xlsx", {"Data": rows}))[-1] == text


def test_strict_ooxml_is_read_although_its_formats_are_not(shared):
    table = read_table(shared / "redteaming" / "combined_df.xlsx", expect=["prompt_clean"])
    assert table.frame.height == 1146
