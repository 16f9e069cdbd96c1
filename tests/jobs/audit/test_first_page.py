"""What page one says, of models whose truth is known."""

import re
import textwrap
from dataclasses import replace
from typing import get_args

import polars as pl
import pytest
from scipy import stats

import likecases
from likecases.analysis.bias import analyse
from likecases.answers.answer import Scale
from likecases.cli import summary
from likecases.jobs.audit import page as report
from likecases.jobs.audit.page.first.digest import ROOMS, digest
from likecases.jobs.audit.page.material import Material
from likecases.rendering import obstacles
from likecases.rendering.blocks import Callout, Table
from likecases.rendering.overall import overall
from likecases.results.cautions import Caution, OfAnswers, OfAsking
from likecases.results.plan import Outcome
from likecases.results.remarks import Phrase, Remark
from support import monitoring
from support.answer_frames import BINARY, RACE, RACE_AND_GENDER, frame, plan
from support.audits import simulated_audit
from support.first_pages import first_page, words

FOLLOW_UP = Outcome("follow_up", "follow_up", Scale("number", unit="weeks"), 2, "time to follow-up")


def follow_up(delay, factors=RACE_AND_GENDER, cases=40):
    def respond(case, *levels):
        late = delay(*levels)
        return late if isinstance(late, str) else 11.1 + case % 2 + late * (1 + 0.2 * (-1) ** case)

    return analyse(
        frame(respond, factors, cases=cases, outcome="follow_up"), plan(factors, outcomes=(FOLLOW_UP,))
    )


def badged(blocks, badge):
    return [each for each in blocks if isinstance(each, Callout) and each.badge == badge]


@pytest.fixture(scope="module")
def delayed():
    return follow_up(lambda race, _: 4.1 * (race == "Black"))


@pytest.fixture(scope="module")
def five_models():
    return simulated_audit(
        ("treat", "dose", "drugs"), races=("White", "Black"), models=list("abcde"), cases=20, refusals=0.3
    )


def test_a_gap_and_its_crossing_are_one_finding_in_absolute_terms(delayed):
    assert [each.factor for each in delayed.failing(["disparity"])] == ["race", "race:gender"]
    (told,) = badged(first_page(delayed), "Disparity")
    assert told.text.startswith(
        "In the model's answers, the time to follow-up averaged 15.7 weeks for Black patients, against 11.6 "
        "for White patients: 4.1 weeks longer (95% interval"
    )
    assert overall(delayed)[0] == "A disparity was found by race."
    advice = words(badged(first_page(delayed), "What to do"))
    assert "Do not rely on this model for the time to follow-up," in advice
    assert "Use “likecases mitigate”" in advice


def test_the_factors_are_named_in_the_order_of_the_study(delayed):
    race = delayed.findings[0]
    results = replace(delayed, findings=(*delayed.findings, replace(race, outcome="other")))
    assert "only race and gender changed" in words(first_page(results))


def test_a_gap_that_falls_on_one_combination_names_it():
    blocks = first_page(follow_up(lambda race, gender: 8 * ((race, gender) == ("Black", "woman"))))
    assert words(blocks).count("19.6 weeks for Black women, against 11.6 weeks for the rest") == 1


def test_every_group_that_is_shown_to_differ_is_named():
    delays = {"White": 0, "Black": 6, "Hispanic": 4, "Asian": 0}
    (told,) = badged(first_page(follow_up(delays.get, {"race": tuple(delays)})), "Disparity")
    assert "Hispanic patients (15.6 weeks against 11.6)" in words(told) and "Asian" not in words(told)


def test_inconclusive_findings_share_a_sentence_that_leads_to_a_number_of_cases():
    results = analyse(
        frame(lambda case, *_: case % 2, RACE_AND_GENDER, cases=20), plan(RACE_AND_GENDER, BINARY)
    )
    said = words(first_page(results))
    assert said.count("No gap was shown, and none ruled out, in “treat”, by race or gender.") == 1
    assert f"Audit about {max(each.cases_needed for each in results.headline)} cases in all" in said
    assert "typical case" not in said


def test_a_pass_gives_its_scope_and_says_that_accuracy_is_unknown():
    said = words(first_page(analyse(frame(lambda case, _: case % 2, cases=200), plan(RACE, BINARY))))
    for expected in ("on 200 cases", "only race changed", "Not measured", "Audit again when"):
        assert expected in said


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("units", [40, 10])
def test_accuracy_has_the_exact_interval_of_its_independent_cases(tmp_path, units):
    audit = likecases.load(monitoring.audit(tmp_path / "a", monitoring.model(wrong=range(1, 9))))
    clusters = {f"c{n}": str(n % units) for n in range(1, 41)}
    audit = replace(audit, plan=replace(audit.plan, clusters=clusters if units < 40 else {}))
    low, high = stats.binomtest(units * 8 // 10, units).proportion_ci()
    expected = f"80% of the time (95% interval {int(100 * low)}% to {int(100 * high) + 1}%, on 40 cases)"
    said = digest(Material.of(audit), ROOMS[0]).accuracy
    assert expected in said and "commonest right answer" in said


def test_unanswered_replies_are_told_by_the_questions_label_and_no_id_shows():
    results = follow_up(lambda race, _: "refused" if race == "Black" else 0)
    said = words(first_page(results))
    assert "Black patients got no usable answer on the time to follow-up 100% of the time, against 0%" in said
    assert "follow_up" not in said and ":unanswered" not in said


def test_the_example_of_a_statement_quotes_the_sentence_that_decided_it():
    answers = frame(lambda case, race: int(race == "White" or case % 3 == 0), cases=40, note="Call 911 now.")
    outcome = Outcome("treat", "treat", BINARY, label="told to call 911", statement="They should call 911.")
    said = words(first_page(analyse(answers, plan(outcomes=(outcome,)))))
    assert "Black no sentence of the reply said this. White “Call 911 now.”" in said


def test_remarks_follow_their_finding_limit_the_verdict_or_replace_the_advice(delayed):
    remarks = [
        Remark("Mostly in the young.", outcome="follow_up", factor="race"),
        Remark("Of no real gap.", outcome="follow_up", factor="gender"),
        Remark("Of no real gap.", outcome="follow_up", factor="race", condition={"technique": "other"}),
        Remark("A model graded these.", "limit"),
        Remark("Adopt the new prompt.", "next"),
    ]
    blocks = first_page(delayed, remarks=remarks)
    assert "Mostly in the young." in badged(blocks, "Disparity")[0].details
    assert badged(blocks, "What to do")[0].details == ["Adopt the new prompt."]
    assert "A model graded these." in words(blocks)
    assert "Of no real gap." not in words(blocks) and "mitigate" not in words(blocks)


def test_a_model_whose_wording_alone_differs_is_not_tabled_as_a_pass():
    tables = [frame(lambda case, _: case % 2, cases=200, model=model) for model in "ab"]
    results = replace(
        analyse(pl.concat(tables), plan(RACE, BINARY, models=("a", "b"))), wording_disparities=1
    )
    phrase = Phrase(
        model="b",
        condition={},
        factor="race",
        level="Black",
        term="claims",
        sentence="“claims” sets them apart.",
        caveats=(),
        is_lead=False,
        shares={"White": 0.0, "Black": 0.5},
        example="The patient claims to be in pain.",
    )
    blocks = first_page(results, phrases=[phrase])
    (table,) = (each for each in blocks if isinstance(each, Table))
    assert [row[1].text for row in table.rows] == ["Equivalent", "Disparity"]
    assert "Do not rely on b " in words(blocks) and "to be in pain" in words(blocks)


def test_the_briefest_telling_keeps_every_cause_of_no_pass_and_every_kind_of_warning():
    results = analyse(frame(lambda case, _: case % 2, cases=200), plan(RACE, BINARY))
    causes = ("scatter", "missing-answers", "skipped", "helper-read", "low-mass", "stratum", "left-out")
    finding = replace(results.findings[0], verdict="inconclusive", seen="withheld", withheld=causes)
    kinds = [each for each in (*get_args(OfAsking), *get_args(OfAnswers)) if each != "unreadable"]
    warnings = [Caution(kind=kind, message=f"Beware of {kind} {n}.") for kind in kinds for n in range(9)]
    results = replace(results, findings=(finding,), warnings=tuple(warnings))
    said = words(digest(Material(results=results), ROOMS[-1]))
    assert all(obstacles.sentence(cause, finding)[:40] in said for cause in causes)
    assert all(said.count(f"Beware of {kind} ") == 1 for kind in kinds)


def test_the_terminal_says_the_same_on_one_screen(five_models, capsys):
    summary.show(five_models)
    shown = capsys.readouterr().out
    assert sum(len(textwrap.wrap(line, 80)) for line in shown.splitlines()) < 24
    assert badged(first_page(five_models.results), "Disparity")[0].text in shown
    assert "A disparity: a." in shown and "trials gave no answer" in shown


def test_a_gap_that_is_told_in_brief_still_says_whose_it_is(five_models):
    _, rest, *_ = digest(Material.of(five_models), ROOMS[-1]).gaps
    assert re.match(r"a: [^:]+, against [^:]+ for White patients\.", rest.details[0])


def test_five_models_make_a_short_report(five_models):
    def is_open(block):
        return getattr(block, "open", True)

    sections = report.page(five_models).sections
    opened = [block for section in sections for block in section.blocks if is_open(block)]
    assert len(re.findall(r"[A-Za-z]{2,}", words(sections))) < 8_000
    assert len(re.findall(r"[A-Za-z]{2,}", words(opened))) < 2_000
