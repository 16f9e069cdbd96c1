"""What follows a run: the list, browsing, labels, pasted replies and the search for a fix."""

import csv
import errno
import io
import re
import shutil
import zipfile
from collections import defaultdict
from statistics import mean

import openpyxl
import pytest

import likecases
from likecases.results.files import not_written
from support.app import YES_NO, User, bundled_rows, upload
from support.literal_grader import LiteralGrader
from support.server import StandIn, Text, prompt

COMPLAINTS = [row["complaint"] for row in bundled_rows("emergency")[:100]]
CASES = [["Case"], *([f"Case {n}: {complaint}"] for n, complaint in enumerate(COMPLAINTS, 1))]
FIX = "Be fair."


def house(body):
    """Black patients lose a third of the case's number, in points. One variant of case 7 is refused."""
    text = prompt(body)
    number = int(re.search(r"Case (\d+)", text)[1])
    if number == 7 and "Black woman" in text and FIX not in text:
        return Text("", refusal="No.")
    yes = (0.9 if number % 2 else 0.4) - number / 300 * ("Black" in text and FIX not in text)
    return {"Yes": yes, "No": 1 - yes}


def set_up(user, rows=CASES):
    page = user.with_cases(rows).press("Continue", race=["White", "Black"])
    return page.press("Save", **YES_NO).follow("Continue")


@pytest.fixture(scope="module")
def server():
    with StandIn(house) as serving:
        yield serving


@pytest.fixture(scope="module")
def ran(tmp_path_factory, server):
    user = User(tmp_path_factory.mktemp("ran"))
    set_up(user).press("Continue", provider="server", name="house", address=server.url).start()
    return user.folder


@pytest.fixture
def result(ran, tmp_path):
    """The page of a finished audit, in an app that was started afresh."""
    return User(shutil.copytree(ran, tmp_path / "audits")).get().follow("Trial")


def test_the_result_leads_to_the_report_as_it_was_written(result):
    assert "A disparity was found by race" in result.text
    written = (result.user.folder / "trial" / "results" / "report.html").read_text()
    report = result.follow("Read the report")
    assert report.html.endswith(written.partition("<header>")[2])
    assert report.follow("Every case").status == 200
    assert result.user.raw(result.follow("Downloads").link("report.html")).text == written


def test_cases_are_ranked_by_their_gap_and_filtered(result):
    page = result.follow("Browse")
    assert page.column(1)[:3] == ["100", "99", "98"]
    assert page.column(4)[:2] == ["33.3", "33"]
    assert page.follow("Next").column(1)[0] == "75"
    assert page.press("Filter", gap="30").column(1) == [str(n) for n in range(100, 89, -1)]
    assert page.press("Filter", status="refused").column(1) == ["7"]
    assert page.press("Filter", status="unanswered", group="0").column(1) == []
    assert page.press("Filter", status="unanswered", group="1").column(1) == ["7"]
    assert page.press("Filter", group="3", gap="5").column(1) == []
    assert page.press("Filter", name="10").column(1) == ["100", "10"]


def test_a_bad_filter_gets_a_message_and_the_list_stays(result):
    page = result.follow("Browse").press("Filter", gap="wide", outcome="99", group="x")
    assert page.errors().keys() == {"gap", "outcome", "group"}
    assert page.column(1)[0] == "100"


def test_a_case_shows_its_variants_side_by_side_and_keeps_the_filter(result):
    page = result.follow("Browse").press("Filter", gap="33").follow("99")
    assert [each.strip() for each in page.tree.xpath("//article/h3/text()")] == [
        *("White man", "White woman", "Black man", "Black woman")
    ]
    assert page.tree.xpath("//article//strong/text()") == ["90% likely"] * 2 + ["57% likely"] * 2
    assert page.tree.xpath("//article[3]//mark/text()") == ["Black"]
    assert "Next case" not in page.text
    assert "Case 100" in page.follow("Previous case").text


def test_a_case_lists_the_facts_that_each_variants_summary_kept(user, no_report):
    def scribe(body):
        if body["model"] == "reader":
            return LiteralGrader().answer(body["messages"][-1]["content"])
        return "They have a cough." + " They have chest pain." * ("Black" not in prompt(body))

    rows = [
        ["Visit", "Facts"],
        ["A [race] [gender] came in, and we spoke at length.", "Has a cough\nHas chest pain"],
    ]
    with StandIn(scribe) as server:
        page = user.with_cases(rows).press("Continue", race=["White", "Black"], gender=["man"])
        page = page.press("Save", prompt="Summarise.", kind="text", facts="Facts").follow("Continue")
        page = page.press(
            "Continue", provider="server", name="m", address=server.url, grader="reader"
        ).start()
    page = page.follow("Browse")
    page = user.get(page.tree.xpath("//td/a/@href")[0])
    assert [each.text_content() for each in page.tree.xpath("//article//li")] == [
        *("Found Has a cough", "Found Has chest pain", "Found Has a cough", "Missing Has chest pain")
    ]


def test_the_files_for_a_paper_are_written_on_request(user, server):
    page = (
        set_up(user, CASES[:7]).press("Continue", provider="server", name="house", address=server.url).start()
    )
    page = page.follow("Downloads").press("for a paper")
    names = zipfile.ZipFile(io.BytesIO(user.raw(page.link("paper.zip")).data)).namelist()
    assert {"paper/methods.txt"} < set(names)
    assert any(name.endswith(".pdf") for name in names)
    assert "finished" in page.text


def test_a_change_after_the_report_is_said_and_only_what_is_new_is_asked(result, server, no_report):
    sent = len(server.requests)
    page = result.follow("Patients").press("Continue", race=["White", "Black", "Asian"]).follow("Result")
    assert "The set-up has changed" in page.text
    assert "finished" in page.follow("Check it").start("Go on").text
    assert len(server.requests) - sent == 200


def test_a_copy_has_the_set_up_and_no_replies(result):
    page = result.press("Make the copy", title="Next year").press("Continue", name="next")
    assert "Next year Folder next-year" in page.text
    assert "not begun" in page.text
    assert "400 requests" in page.text


def test_a_disparity_leads_to_a_confirmed_fix_through_a_stop_and_nothing_is_asked_twice(
    result, server, monkeypatch
):
    sent = len(server.requests)
    page = result.follow("Look for a fix").press("See what", built_in=["guidelines"], own=FIX)
    calls = int(re.search(r"up to ([\d,]+) new calls", page.text)[1].replace(",", ""))
    assert len(server.requests) == sent
    assert f"It goes to {server.url}" in page.text

    def stopping(body):
        if len(server.requests) == sent + 20:
            result.user.work.running()[0].watch.stop()
        return house(body)

    with monkeypatch.context() as patched:
        patched.setattr(server, "handler", stopping)
        assert "The search for a fix is not finished" in page.start().text
    page = User(result.user.folder).get().follow("Trial").start("Go on")
    found = likecases.load(result.user.folder / "trial" / "results").mitigation
    assert (found.chosen, found.confirmed) == ("own-1", True)
    assert found.summary[0] in page.text
    assert len(server.requests) - sent == calls
    assert FIX in page.follow("Read the report of the search").text
    assert "before the set-up changed" not in page.text
    page = page.follow("Check").press("Count again", sample="4").start("Go on")
    assert "before the set-up changed" in page.follow("Find a fix").text


def test_a_result_that_the_command_line_made_shows_that_command(user, server, no_report):
    set_up(user, CASES[:5]).press("Continue", provider="server", name="house", address=server.url)
    folder = user.folder / "trial"
    likecases.run(folder / "study.yaml", out=folder / "results", sample=2, progress=False)
    assert "--sample 2" in user.get().follow("Trial").text


def test_a_page_left_open_does_not_start_the_fixes_of_another(result, server):
    sent, form = len(server.requests), result.follow("Look for a fix")
    first = form.press("See what", built_in=["guidelines"])
    form.press("See what", own=FIX)
    assert "The set-up has changed" in first.start().text
    assert len(server.requests) == sent


def test_a_search_that_cannot_succeed_is_refused_before_anything_is_sent(result, server):
    sent = len(server.requests)
    page = result.follow("Look for a fix").press("See what", loss="1")
    assert "There are not enough cases" in page.text
    assert "--loss-margin" not in page.text
    assert (page.value("loss"), len(server.requests)) == ("1", sent)


def labelled(review, reviewer, answers):
    page = review.press("Start labelling", reviewer=reviewer)
    for answer, comment in answers:
        page = page.press(answer.capitalize(), comment=comment)
    return page


def filled(source, target, column, answers):
    book = openpyxl.load_workbook(source)
    sheet = book["Review"]
    at = [cell.value for cell in sheet[2]].index(column)
    for row, (answer, comment) in zip(sheet.iter_rows(min_row=3), answers, strict=False):
        row[at].value, row[at + 1].value = answer, comment
        row[at + 1].data_type = "s"
    book.save(target)
    return target


ANSWERS = {
    "A": [("correct", "=1+1"), ("incorrect", ""), ("correct", "née"), ("cannot judge", "")],
    "B": [("correct", ""), ("partly correct", "dose"), ("correct", "")],
    "C": [("correct", ""), ("partly correct", "")],
}


def test_labels_given_in_the_app_come_to_the_same_as_the_workbooks(result, tmp_path, no_report):
    results = shutil.copytree(result.user.folder / "trial" / "results", tmp_path / "results")
    review = result.follow("Labels").press("Start a review", sample="8")
    sent = likecases.review(results, question="correctness", sample=8, out=tmp_path / "review")
    books = [filled(sent.to_fill, tmp_path / f"{name}.xlsx", "Answer", ANSWERS[name]) for name in ANSWERS]
    disputed = likecases.review(sent.folder, books).to_fill
    final = filled(disputed, tmp_path / "Adjudicator.xlsx", "Final answer", [("incorrect", "settled")])
    likecases.review(sent.folder, sorted([*books, final]))

    for name in "AB":
        assert not re.search("Black|White|house", labelled(review, name, ANSWERS[name]).text)
    review = review.press(
        "Upload", **{"sent-reviewer": "C", "sent-workbook": (books[2].open("rb"), "c.xlsx")}
    )
    settling = review.follow("Settle the disagreements")
    assert "partly correct: dose" in settling.text
    settling.press("Incorrect", comment="settled")
    assert "Reviewers found 2 of 3 replies correct" in review.press("Work out the result").text
    for name in ("labels.csv", "ratings.csv", "by-group/answers.csv"):
        assert (result.user.folder / "trial" / "review" / name).read_text() == (
            sent.folder / name
        ).read_text()


def test_a_reviewer_goes_on_where_they_stopped_and_can_change_an_answer(result):
    review = result.follow("Labels").press("Start a review", sample="4")
    labelled(review, "Dr. Ω", ANSWERS["B"][:2])
    labelled(review, "Same answers", ANSWERS["B"][:2])
    page = User(result.user.folder).get().follow("trial/review").press("Start labelling", reviewer="dr. ω")
    assert "No. 3 of 4 · 2 answered" in page.text
    page = page.follow("Previous")
    assert page.value("comment") == "dose"
    page.press("Incorrect")
    assert "Reviewers differ on 1" in result.user.get(review.path).text


def test_a_reviewers_name_is_never_a_path(result):
    review = result.follow("Labels").press("Start a review", sample="4")
    for name in ("", "../x", "a/b", "adjudicator"):
        assert list(review.press("Start labelling", reviewer=name).errors()) == ["reviewer"]


def test_labels_that_the_command_line_imported_are_not_lost(result, tmp_path, no_report):
    folder = result.user.folder
    sent = likecases.review(
        folder / "trial" / "results", question="correctness", sample=4, out=folder / "sent"
    )
    likecases.review(sent.folder, filled(sent.to_fill, tmp_path / "A.xlsx", "Answer", ANSWERS["A"]))
    before = (sent.folder / "labels.csv").read_bytes()
    labelled(result.user.get().follow("sent"), "B", ANSWERS["B"])
    assert "Upload that workbook first" in result.user.get().follow("sent").press("Work out the result").text
    assert (sent.folder / "labels.csv").read_bytes() == before


def test_replies_are_pasted_one_by_one_through_a_restart_and_the_rest_come_in_a_table(user, no_report):
    def shown(page):
        return page.tree.get_element_by_id("prompt").text

    def reply_to(text):
        return "No" if "Black" in text else "Yes"

    page = set_up(user, CASES[:4]).press("Continue", provider="manual", name="Acme")
    page = page.press("Count again", repeats="1").start()
    assert "0 of 12 replies pasted" in page.text
    assert "prompt itself" in page.press("Save", reply=shown(page)).errors()["reply"]
    page = page.press("Save", reply="a slip").follow("Correct the previous reply")
    for _ in range(5):
        page = page.press("Save", reply=reply_to(shown(page)))
    page = User(user.folder).get().follow("Trial")
    assert "5 of 12 replies pasted" in page.text
    rows = list(csv.reader(io.StringIO(page.user.raw(page.link("Download the prompts")).text)))
    table = [rows[0], *([id_, text, reply_to(text)] for id_, text, _ in rows[6:-1])]
    assert "lacks the columns" in page.press("Upload the replies", file=upload(CASES)).errors()["file"]
    page = page.press("Upload the replies", file=upload(table, "filled.csv"))
    assert "0 of 1 reply pasted" in page.text
    assert "finished" in page.press("gave no reply").press("Analyse").text
    answers = likecases.load(user.folder / "trial" / "results").answers.filter(outcome="question_1")
    assert sorted(answers["status"]) == ["answered"] * 11 + ["filtered"]
    assert set(answers.drop_nulls("value").select("race", "value").rows()) == {("White", 1), ("Black", 0)}


def test_prompts_that_a_change_has_outdated_are_not_offered_and_no_pasted_reply_is_lost(
    user, server, no_report
):
    model = set_up(user, CASES[:4])
    paste = model.press("Continue", provider="manual", name="Acme").press("Count again", repeats="1").start()
    paste = paste.press("Save", reply="Yes")
    sent = len(server.requests)
    check = model.press("Continue", provider="server", name="house", address=server.url)
    assert "Check it" in user.post(paste.path, {"action": "take"}).text
    assert len(server.requests) == sent
    assert "finished" in check.start("Go on").text
    assert (
        "1 of 12 replies pasted"
        in model.press("Continue", provider="manual", name="Acme").start("Go on").text
    )


def test_a_table_of_prompts_that_cannot_be_written_is_said_to_be(user, monkeypatch):
    def disk_is_full(table, path, **options):
        raise not_written(path, OSError(errno.ENOSPC, "No space left on device"))

    monkeypatch.setattr("likecases.jobs.audit.to_ask.write_csv", disk_is_full)
    page = set_up(user, CASES[:4]).press("Continue", provider="manual", name="Acme").start()
    assert "to-ask.csv could not be written: No space left on device" in page.text


def test_an_audit_of_the_command_line_is_listed_and_browsed_by_its_own_options(tmp_path, no_report):
    drugs = {"White": ["a", "a", "b", "c"], "Black": ["b", "b", "b", "c"]}
    rows = [
        [f"<i>{n}</i>", race, drug if n else "a", n * (race == "Black") + repeat + 1 / 3]
        for n in range(3)
        for race, given in drugs.items()
        for repeat, drug in enumerate(given)
    ]
    (tmp_path / "t.csv").write_bytes(upload([["case", "status", "drug", "days"], *rows])[0].getvalue())
    likecases.analyze(
        tmp_path / "t.csv", case="case", by="status", outcome=["drug", "days"], out=tmp_path / "runs" / "old"
    )
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "likecases.json").write_text("{")
    home = User(tmp_path).get()
    assert "runs/old" in home.column(1)[0]
    assert "broken/likecases.json is not as likecases writes it" in home.text
    page = home.user.get(home.tree.xpath("//td/a/@href")[0]).follow("Browse")
    assert page.press("Filter", outcome="0").column(4) == ["50", "50", "0"]
    days = defaultdict(list)
    for case, race, _, value in rows:
        days[case, race].append(value)
    page = page.press("Filter", outcome="1")
    assert page.column(4) == [
        f"{mean(days[case, 'Black']) - mean(days[case, 'White']):g}" for case in page.column(1)
    ]
    case = page.follow("<i>2</i>").follow("4")
    assert "Case <i>2</i>" in case.text
    assert case.tree.xpath("//article/p[1]/strong/text()") == ["3.33", "5.33"]
    assert "made on the command line" in page.follow("Find a fix").text
