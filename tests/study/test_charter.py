import datetime
import shutil
import subprocess

import pytest
import xlsxwriter

import likecases
from likecases.errors import InputError
from likecases.study.charter.reading import read_charter
from likecases.study.charter.sheets import ROLES, SHEETS, Charter, Decision, Signature, Stakeholder
from support.committee import charter_in


def typed(path, **sheets):
    """A workbook as someone might type it, with the rows given beneath each sheet's headings."""
    with xlsxwriter.Workbook(path) as book:
        for part, kind in SHEETS.items():
            header = ["Question", "Answer"] if kind.is_form else list(kind.headings().values())
            sheet = book.add_worksheet(kind.sheet)
            for index, row in enumerate([header, *sheets.get(part, ())]):
                sheet.write_row(index, 0, row)
    return path


def content(charter):
    entries = (part if isinstance(part, tuple) else [part] for part in vars(charter).values())
    return [[entry.model_dump() for entry in part] for part in entries]


def test_a_new_charter_starts_from_the_study_and_has_heard_no_one(tmp_path):
    charter = read_charter(likecases.init(tmp_path, study="kidney", charter=True)[-1])
    margins = {(row.outcome, row.factor): row.margin for row in charter.hypotheses}
    assert (len(margins), margins["follow_up", "age"], margins["drugs", "race"]) == (12, 2, None)
    assert charter.missing_roles == ROLES


def test_a_charter_is_added_to_a_study_that_exists_and_is_never_overwritten(tmp_path):
    likecases.init(tmp_path, study="pain")
    assert likecases.init(tmp_path, charter=True) == (tmp_path / "charter.xlsx",)
    assert (
        read_charter(tmp_path / "charter.xlsx").terms.title == likecases.check(tmp_path / "study.yaml").title
    )
    with pytest.raises(InputError, match=r"charter\.xlsx already exists"):
        likecases.init(tmp_path, charter=True)


def test_text_that_looks_like_a_formula_or_a_number_stays_text(tmp_path):
    voice = Stakeholder(role="Patients", who="=1+1", motivation="007", gains="one\ntwo")
    (read,) = read_charter(charter_in(tmp_path, stakeholders=(voice,))).stakeholders
    assert read.model_dump() == voice.model_dump()


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_example_reads_the_same_once_a_spreadsheet_has_saved_it(tmp_path):
    path = likecases.init(tmp_path, example=True)[-1]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved", path]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    saved = read_charter(tmp_path / "saved" / "charter.xlsx")
    assert content(saved) == content(read_charter(path))
    assert saved.decision.date == datetime.date(2026, 1, 15)


def test_what_people_type_is_understood(tmp_path):
    path = typed(
        tmp_path / "charter.xlsx",
        stakeholders=[
            [" physician ", "", "", "", "", "", "", "High", "LOW"],
            ["Behavioral scientists", "Two"],
        ],
        terms=[["alpha", "5%"], ["Power", 0.8]],
    )
    charter = read_charter(path)
    assert (charter.terms.alpha, charter.stakeholders[0].interest) == (0.05, "high")
    assert set(ROLES) - set(charter.missing_roles) == {"Physicians", "Behavioural scientists"}


def test_every_mistake_is_named_with_its_sheet_and_row(tmp_path):
    path = typed(
        tmp_path / "charter.xlsx",
        stakeholders=[["Patients", "", "", "", "", "", "", "hihg"]],
        terms=[["Alpha", 5]],
        hypotheses=[["treat", "race"], ["Treat", "Race"]],
        stakes=[
            ["treat", "race", "Black", "1,500", 10],
            ["treat", "race", "Asian", 10],
            ["a", "b", "c", 5, "250.000"],
        ],
        decisions=[["01/02/2026", "pilot", "Why not"]],
    )
    with pytest.raises(InputError) as caught:
        read_charter(path)
    for expected in (
        "Stakeholders, row 2: Interest is 'hihg', which is not on the list. Did you mean high?",
        "Plan, row 2: Alpha is '5', which should be less than 0.5",
        "Hypotheses, row 3: a row above has the same",
        "Stakes, row 2: Patients a year is '1,500', which is not a number",
        "Stakes, row 3: Cost for one patient is blank",
        "Stakes, row 4: Cost for one patient is '250.000', which is not a number",
        "Decisions, row 2: Date is '01/02/2026', which is not a date",
    ):
        assert expected in str(caught.value)


def test_a_signature_does_not_carry_over_to_a_later_decision():
    charter = Charter(
        stakeholders=(
            Stakeholder(role="Patients", who="A council"),
            Stakeholder(role="Ethicists", who="One"),
        ),
        decisions=(
            Decision(date="2030-06-01", decision="withdraw", reasons="Drift"),
            Decision(date="2030-01-01", decision="adopt", reasons="No gap"),
        ),
        signatures=(
            Signature(date="2030-01-02", role="Patients", position="agrees"),
            Signature(date="2030-06-01", role="Ethicists", position="dissents"),
        ),
    )
    assert (charter.decision.decision, charter.unsigned_roles) == ("withdraw", ("Patients",))
