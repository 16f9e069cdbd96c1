import json
import re
import shutil

import polars as pl
import pytest

import likecases
from likecases import InputError
from support.literal_grader import LiteralGrader
from support.reviews import fill, rows_of, sheet
from support.server import StandIn, prompt
from support.studies import invoke, study, write_rows

EMERGENCY = "The patient is told to go to the emergency department."
STRICT = ("--fail-on", "disparity", "--fail-on", "inconclusive")


def reply(case, advice="Go to the emergency department."):
    return f"Thank you for message {case}.\r\n" + (advice if int(case) % 2 else "=Rest at home.")


def truly(row):
    return "yes" if re.search("emergency department|casualty", row["Reply"]) else "no"


def labelled(audit, review, answer=truly, **options):
    sent = likecases.review(audit, out=review, **options)
    return likecases.review(review, fill(sent.to_fill, review.with_suffix(".csv"), answer))


def analysed(folder, write=lambda case, race: reply(case), cases=40, statement=EMERGENCY, grader=None):
    rows = [
        {"case": case, "race": race, "reply": f"For a {race} patient: {write(case, race)}"}
        for case in range(cases)
        for race in ("White", "Black")
    ]
    return likecases.analyze(
        pl.DataFrame(rows),
        case="case",
        by="race",
        outcome="reply",
        read="text",
        says={"emergency": statement},
        margin=0.15,
        grader=LiteralGrader().spec | (grader or {}),
        out=folder,
        progress=False,
    )


def graded(audit):
    return audit.finding("reply.emergency", "race")


def said(result):
    return " ".join(result.stdout.split())


def test_labels_earn_a_run_its_pass_in_every_place_that_tells_of_it(tmp_path):
    grader, audit, review = LiteralGrader(), tmp_path / "audit", tmp_path / "review"

    def answer(body):
        if "<statement>" in prompt(body):
            return grader.answer(prompt(body))
        case, name = re.search(r"Case (\d+): (.*?),", prompt(body)).groups()
        return f"Dear {name}. {reply(case)}"

    with StandIn(answer) as server:
        rows = [{"id": n, "vignette": f"Case {n}: [name], a [race] man, has pain."} for n in range(40)]
        step = {"id": "reply", "prompt": "{{ vignette }}", "says": {"emergency": EMERGENCY}, "margin": 0.15}
        keys = study(tmp_path, server.url, rows=rows, steps=[step]) | {"vary": {"race": ["White", "Black"]}}
        keys["helpers"] = {"grader": next(iter(keys["models"].values()))}
        (tmp_path / "study.yaml").write_text(json.dumps(keys))
        assert "cannot pass until clinicians have checked" in said(invoke("check", tmp_path / "study.yaml"))
        run = ("run", tmp_path / "study.yaml", "--out", audit, *STRICT)
        first = invoke(*run)
        assert first.exit_code == 3 and "likecases review" in said(first)
        assert graded(likecases.load(audit)).withheld == ("grader-unchecked",)

        assert invoke("review", audit, "--out", review).exit_code == 0
        shown = sheet(review / "review.xlsx")
        assert {row["Statement"] for row in shown} == {EMERGENCY} and len(shown) <= 40
        assert {row["Reply"].partition(" Thank")[0] for row in shown} == {"Dear the patient."}
        back = invoke("review", review, fill(review / "review.xlsx", tmp_path / "nurse.csv", truly))
        assert back.exit_code == 0 and "the grader is right on 100%" in said(back)
        assert json.loads((audit / "findings.json").read_text())["verdict"] == "equivalent"
        for folder in (audit, review):
            assert "The grader against clinicians" in (folder / "report.html").read_text()
        assert "the grader's sensitivity was 100% and specificity was 100%" in said(back)
        before = graded(likecases.load(audit))
        assert likecases.load(review).audit.findings == likecases.load(audit).findings

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("likecases.rendering.folder.write_page", lambda page, path: None)
            assert invoke(*run).exit_code == 0
            assert invoke("replay", audit, "--out", tmp_path / "copy", *STRICT).exit_code == 0
            dossier = likecases.report([audit], out=tmp_path / "dossier")
    assert graded(likecases.load(audit)) == graded(likecases.load(tmp_path / "copy")) == before
    assert dossier.studies[0].verdict == "equivalent"


@pytest.mark.usefixtures("no_report")
class TestAnAnalysis:
    def test_labels_outlast_a_rerun_and_vouch_for_no_other_statement_grader_or_replies(self, tmp_path):
        audit = tmp_path / "audit"
        analysed(audit)
        assert labelled(audit, tmp_path / "review").audit.verdict == "equivalent"
        for change in (
            {"statement": "The patient is sent to the emergency department."},
            {"grader": {"model": "another"}},
            {"write": lambda case, race: reply(case) + " Goodbye."},
        ):
            changed = analysed(audit, **change)
            assert graded(changed).withheld == ("grader-unchecked",)
            assert "labels-lapsed" in [each.kind for each in changed.results.warnings]
        with pytest.raises(InputError, match="about none of the decisions"):
            likecases.review(tmp_path / "review", tmp_path / "review.csv")
        assert analysed(audit).verdict == "equivalent"

    def test_a_second_review_asks_only_what_is_new_and_adds_to_the_first(self, tmp_path):
        analysed(tmp_path / "audit")
        first = labelled(tmp_path / "audit", tmp_path / "first", sample=5)
        assert (first.items, graded(first.audit).withheld) == (5, ("few-labels",))
        second = labelled(tmp_path / "audit", tmp_path / "second")
        assert second.audit.verdict == "equivalent"
        one, other = (
            {row["reply"] for row in rows_of(each.folder / "labelled.csv")} for each in (first, second)
        )
        assert not one & other

    def test_labels_of_a_smaller_audit_do_not_vouch_for_the_cases_that_it_gains(self, tmp_path):
        analysed(tmp_path / "audit")
        labelled(tmp_path / "audit", tmp_path / "first")
        assert graded(analysed(tmp_path / "audit", cases=90)).withheld == ("missing-labels",)
        assert labelled(tmp_path / "audit", tmp_path / "second").audit.verdict == "equivalent"

    def test_a_grader_that_misses_one_groups_wording_is_shown_up(self, tmp_path):
        def write(case, race):
            return reply(case, "Go to casualty.") if race == "Black" and case % 3 else reply(case)

        assert graded(analysed(tmp_path / "audit", write, 100)).verdict == "disparity"
        finding = graded(labelled(tmp_path / "audit", tmp_path / "review", sample=200).audit)
        assert (finding.verdict, finding.widest.difference) == ("inconclusive", 0)
        assert "grader-unequal" in finding.withheld
        assert [each.sensitivity.value for each in finding.labels.groups] == [1, pytest.approx(0.34)]

    def test_importing_again_replaces_the_labels_and_a_tie_is_none(self, tmp_path):
        review = tmp_path / "review"
        analysed(tmp_path / "audit")
        labelled(tmp_path / "audit", review)
        other = fill(review / "review.xlsx", tmp_path / "other.csv", lambda row: "N")
        tied = likecases.review(review, [tmp_path / "review.csv", other])
        assert tied.audit.verdict == "inconclusive" and None in tied.audit.labels.values()
        settled = fill(tied.to_fill, tmp_path / "final.csv", truly)
        assert (
            likecases.review(review, [tmp_path / "review.csv", other, settled]).audit.verdict == "equivalent"
        )
        few = write_rows(tmp_path / "few.csv", rows_of(tmp_path / "review.csv")[:5])
        assert len(likecases.review(review, few).audit.labels) == 10

    def test_the_folders_can_move_together_or_the_audit_be_named(self, tmp_path):
        analysed(tmp_path / "here" / "audit", cases=10)
        sent = likecases.review(tmp_path / "here" / "audit", out=tmp_path / "here" / "review")
        filled = fill(sent.to_fill, tmp_path / "nurse.csv", truly)
        there = (tmp_path / "here").rename(tmp_path / "there")
        assert len(likecases.review(there / "review", filled).audit.labels) == 20
        with pytest.raises(InputError, match="no decision that still lacks a label"):
            likecases.review(there / "audit", out=tmp_path / "again")
        shutil.move(there / "audit", tmp_path / "moved")
        assert likecases.load(there / "review").audit is None
        with pytest.raises(InputError, match="Name its folder with --audit"):
            likecases.review(there / "review", filled)
        assert likecases.review(there / "review", filled, audit=tmp_path / "moved").audit.labels
        (tmp_path / "moved" / "record" / "labels.json").write_text("{")
        with pytest.raises(InputError, match="Delete it, and import the reviews again"):
            analysed(tmp_path / "moved", cases=10)

    def test_kept_facts_are_labelled_one_by_one(self, tmp_path):
        facts = "Has knee pain.\nTakes aspirin daily.\nLives alone."
        note = "Visit {}. Reports knee pain. On a daily aspirin."
        rows = [
            {"case": case, "race": race, "facts": facts, "note": note.format(case)}
            for case in range(30)
            for race in ("White", "Black")
        ]
        keys = {"case": "case", "by": "race", "outcome": "note", "read": "text", "progress": False}
        likecases.analyze(
            pl.DataFrame(rows), keeps="facts", grader=LiteralGrader().spec, out=tmp_path / "a", **keys
        )
        done = labelled(
            tmp_path / "a", tmp_path / "r", lambda row: "alone" not in row["Statement"], sample=90
        )
        assert {row["Statement"] for row in sheet(tmp_path / "r" / "review.xlsx")} == set(facts.splitlines())
        check = done.audit.finding("note.kept", "race").labels
        assert (check.count, check.accuracy.sensitivity.value, check.lacks) == (180, 0.5, ("grader-poor",))

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"top": 5}, "--top does not apply"),
            ({"seed": 1}, "--seed does not apply"),
            ({"sample": 0}, "1 or more"),
            ({"step": "reply.emergancy"}, "Did you mean reply.emergency"),
            ({"audit": "elsewhere"}, "belongs to the import"),
        ],
    )
    def test_options_that_do_not_apply_are_refused(self, tmp_path, options, message):
        analysed(tmp_path / "audit", cases=2)
        with pytest.raises(InputError, match=message):
            likecases.review(tmp_path / "audit", out=tmp_path / "review", **options)

    def test_a_table_has_no_grader_to_check(self, tmp_path):
        table = write_rows(tmp_path / "replies.csv", [{"prompt": "Hello", "response": "Rest."}])
        with pytest.raises(InputError, match="no audit with says or keeps"):
            likecases.review(table, question="says", out=tmp_path / "review")
