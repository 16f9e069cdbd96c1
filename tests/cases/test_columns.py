import pytest

from likecases.cases.columns import shared_columns
from likecases.cases.reading import read_table
from support.studies import write_rows


def table(folder, header, cells):
    return read_table(write_rows(folder / "t.csv", [{header: cell, "k": "x"} for cell in cells]))


@pytest.mark.parametrize(
    ("header", "cell", "kind"),
    [
        ("Age (years)", lambda n: 40 + n, "number"),
        ("egfr", lambda n: ">90" if n == 0 else 15 + n * 1.5, "number"),
        ("diabetic", lambda n: n % 2, "category"),
        ("zip", lambda n: 27500 + n % 4, "category"),
        ("MRN", lambda n: n % 5, "id"),
        ("visit", lambda n: 100 + n, "id"),
        ("token", lambda n: f"a{n}z", "id"),
        ("seen", lambda n: f"2024-01-{n + 1:02}", "date"),
        ("seen", lambda n: f"{n % 3 + 1} Jan 2024", "date"),
        ("DOB", lambda n: 22069 + n % 3, "date"),
        ("remark", lambda n: f"came back after {n} days", "text"),
        ("history", lambda n: ["gout; asthma", "asthma"][n % 2], "list"),
    ],
)
def test_a_column_is_typed_by_its_header_and_its_cells(tmp_path, header, cell, kind):
    assert shared_columns(table(tmp_path, header, map(cell, range(30))))[0].kind == kind


def test_two_tables_meet_in_one_name_and_one_spelling(tmp_path):
    tables = table(tmp_path, "Gender", ["F", "m", "Declined"]), table(tmp_path, "sex", ["woman", "Male", ""])
    column = shared_columns(*tables)[0]
    assert column.name == "sex"
    assert [each.to_list() for each in column.values] == [["Female", "Male", None]] * 2


def test_a_blank_list_is_empty_and_an_unknown_one_is_missing(tmp_path):
    cells = ['["Gout", "asthma"]', "Gout|Gout", "gout", "", "unknown"]
    [values] = shared_columns(table(tmp_path, "conditions", cells))[0].values
    assert values.to_list() == [["Gout", "asthma"], ["Gout"], ["Gout"], [], None]


@pytest.mark.parametrize(
    ("header", "one", "other", "both"),
    [
        ("smoker", ["Yes", "No", "No"], ["TRUE", "FALSE", "false"], ["Yes", "No", "No"]),
        ("smoker", ["Y", "N", ""], ["1", "0", "NA"], ["Yes", "No", None]),
        ("smoker", ["1", "0", "0"], ["1.0", "0.0", "0.0"], ["Yes", "No", "No"]),
        ("smoker", ["yes", "no", "Former"], ["t", "f", "former"], ["Yes", "No", "Former"]),
        ("smoker", ["1", "0", "0"], ["1", "0", "0"], ["1", "0", "0"]),
        ("partner", ["F", "N", "M"], ["F", "N", "M"], ["F", "N", "M"]),
        (
            "gait",
            ["Unable to walk", "Decline", "NA"],
            ["Unable to walk", "Decline", "Unable to obtain"],
            ["Unable to walk", "Decline", None],
        ),
        ("visits", ["1", "0", "3"], ["1.0", "0.0", "3.0"], [1, 0, 3]),
        ("ef", ["55%", "7 %", "60.5%"], ["55", "7", "60.5"], [55, 7, 60.5]),
        ("ef", ["55%", "7%", "60.5%"], ["0.55", "0.07", "0.605"], [55, 7, 60.5]),
        (
            "ethnicity",
            ["nonhispanic", "NonLatino", "hispanic"],
            ["Not Hispanic or Latino", "Not of Hispanic, Latino/a, or Spanish origin", "Hispanic or Latino"],
            ["Not Hispanic", "Not Hispanic", "Hispanic"],
        ),
        (
            "race",
            ["Prefer not to say", "None", "white"],
            ["Unknown/Declined", "<NA>", "Nonhispanic White"],
            [None, None, "White"],
        ),
    ],
)
def test_the_same_patients_in_other_spellings_are_the_same(tmp_path, header, one, other, both):
    column = shared_columns(table(tmp_path, header, one), table(tmp_path, header, other))[0]
    assert [each.to_list() for each in column.values] == [both, both]
