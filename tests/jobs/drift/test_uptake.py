import pytest

from likecases import InputError
from likecases.cases.reading import read_table
from likecases.jobs.drift import uptake
from likecases.jobs.drift.periods import quarter_in, quarter_of


@pytest.fixture
def table(tmp_path):
    def written(text):
        (tmp_path / "t.csv").write_text(text)
        return read_table(tmp_path / "t.csv", expect=uptake.COLUMNS)

    return written


@pytest.mark.parametrize(
    "text", ["2026-Q3", "q3 2026", "2026Q3", "2026-7", "2026/09/30", "2026-07-01T08:00:00"]
)
def test_a_quarter_is_read_however_it_is_written(text):
    assert quarter_of(text) == "2026-Q3"


def test_a_name_gives_its_quarter():
    assert [quarter_in(n) for n in ("patients_2026_q3.csv", "2026-Q31", "now.csv")] == ["2026-Q3", None, None]


def test_months_add_up_to_quarters_by_department(table):
    rows = uptake.adoption(
        table("Month,Department,Uses,Encounters\n2026-01,ICU,10,100\n2026-02,icu ,50,200\n")
    )
    assert [(r.quarter, r.department, r.uses, r.share) for r in rows] == [("2026-Q1", "ICU", 60, 0.2)]


def test_a_log_has_one_use_a_row(table):
    rows = uptake.adoption(table("date,department\n2026-03-31,ICU\n2026-04-01,ICU\n2026-04-02,ICU\n"))
    assert [(each.quarter, each.uses, each.share) for each in rows] == [
        ("2026-Q1", 1, None),
        ("2026-Q2", 2, None),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,department,count\n2026-01-01,ICU,40\n", "no column named uses"),
        ("date,department,queries\n2026-01-01,ICU,40\n", "no column named uses"),
        ("date,department\n01/04/2026,ICU\n", "row 2: date is '01/04/2026'. Write it as"),
        ("quarter,department,uses\n2026-Q1,ICU,-4\n", "row 2: uses is blank or negative"),
        ("department,uses\nICU,4\n", "no column says when"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(table, text, message):
    with pytest.raises(InputError, match=message):
        uptake.adoption(table(text))


def test_ratings_are_averaged_overall_and_by_group_without_the_blank_ones(table):
    rows = uptake.feedback(table("quarter,group,rating\n2026-Q1,A,5\n2026-Q1,A,4\n2026-Q1,B,3\n2026-Q1,B,\n"))
    assert [(r.level, r.ratings, r.mean) for r in rows] == [(None, 3, 4), ("A", 2, 4.5), ("B", 1, 3)]
