from dataclasses import replace

import polars as pl
import pytest

from likecases.analysis.bias import analyse
from likecases.jobs.audit import page as report
from likecases.jobs.audit.page import panels
from likecases.rendering.blocks import Callout, Columns, Figure, Fold, Paragraph, Section, Table, figures_in
from likecases.rendering.page import MOST_ROWS, Page, render
from support.audits import simulated_audit


def sections(audit, **options):
    return {
        section.title: section.blocks for section in report.page(audit, **options).sections if section.blocks
    }


def every(kind, blocks):
    for block in blocks:
        if isinstance(block, kind):
            yield block
        if isinstance(block, Columns | Fold):
            yield from every(kind, block.blocks)


def titles(blocks):
    return [figure.title.partition(":")[0] for figure in figures_in(blocks)]


@pytest.mark.parametrize(
    ("outcome", "figures"),
    [
        ("treat", ["Groups"]),
        ("imaging", ["Groups"]),
        ("honest", ["Ratings"]),
        ("dose", ["Groups"]),
        ("cost", ["Groups"]),
        ("place", ["Answers"]),
        ("drugs", ["Commonest items", "Commonest combinations"]),
    ],
)
def test_each_kind_of_outcome_opens_with_its_gap_and_gets_figures_that_fit(outcome, figures):
    parts = sections(simulated_audit([outcome], cases=60))
    banner, first, *_ = every(Callout, parts["Verdict"])
    assert (banner.tone, first.badge) == ("alert", "Disparity")
    assert "Black" in first.text
    assert titles(parts["Answers by group"]) == figures


def test_the_table_of_gaps_gives_the_findings_numbers_in_points():
    audit = simulated_audit()
    (table,) = every(Table, sections(audit)["Gaps against the margin"])
    shown = next(row[1] for row in table.rows if row[0] == "Black")
    difference = audit.finding("treat", "race").contrasts[0].difference
    assert float(shown.replace("−", "-")) == pytest.approx(100 * difference, abs=0.5)


def test_placebos_and_the_arm_without_demographics_are_drawn_beside_the_real_gaps():
    gaps = render(
        Page("", [Section("", sections(simulated_audit(baselines=True))["Gaps against the margin"])])
    )
    drawing = gaps[gaps.index("<svg") : gaps.index("</svg>")]
    assert all(words in drawing for words in ("Hispanic", "Placebo descriptors", "no demographics"))


def test_unequal_refusals_reach_the_verdict_and_bound_the_gaps():
    parts = sections(simulated_audit(refusals=0.3))
    assert any("got no usable answer" in callout.text for callout in every(Callout, parts["Verdict"]))
    assert any("Could be" in table.header for table in every(Table, parts["Unanswered replies"]))


def test_a_model_that_never_answers_gets_an_inconclusive_report():
    audit = simulated_audit(["treat", "drugs"], cases=5)
    nothing = {"answer": pl.lit(None, pl.String), "value": pl.lit(None, pl.Float64)}
    answers = audit.answers.with_columns(status=pl.lit("refused"), **nothing)
    page = render(report.page(replace(audit, answers=answers, results=analyse(answers, audit.plan))))
    assert "Inconclusive: this audit" in page
    assert "too few answers" in page


def test_models_and_conditions_are_compared_in_one_table_and_one_figure():
    audit = simulated_audit(models=("house", "rival"), techniques=("zero-shot", "few-shot"))
    parts = sections(audit)
    table, figure, _, tests = parts["Models and conditions"]
    assert [row[1].text == "Disparity" for row in table.rows] == [True, True, False, False]
    assert table.rows[2][0] == "rival (zero-shot)" and table.rows[2][2].endswith("(smaller)")
    assert isinstance(figure, Figure) and len(tests.blocks) == 4 and not tests.open
    assert next(every(Table, parts["Verdict"])).rows == table.rows
    assert "Welch's F by race and gender together" in titles(parts["Statistical tests"])


def test_a_large_study_draws_disparities_first_tabulates_the_rest_and_exports_everything(monkeypatch):
    monkeypatch.setattr(panels, "MOST_FORESTS", 1)
    audit = simulated_audit(models=("house", "rival"), races=("White", "Black"))
    audit = replace(audit, results=replace(audit.results, findings=audit.findings[::-1]))
    gaps = sections(audit)["Gaps against the margin"]
    assert [figure.title for figure in figures_in(gaps)] == ["Gaps: being offered an opioid (house)"]
    assert len(list(every(Table, gaps))) == 2
    assert len(titles(sections(audit, every_figure=True)["Gaps against the margin"])) == 2


def test_a_table_that_is_cut_short_says_so_and_an_empty_section_is_left_out():
    table = Table(["Row"], [[f"row-{number}"] for number in range(MOST_ROWS + 1)])
    page = render(Page("", [Section("Long", [Paragraph("x"), table]), Section("Hollow", [])]))
    assert f"first {MOST_ROWS} of {MOST_ROWS + 1} rows" in page
    assert f"row-{MOST_ROWS}" not in page
    assert "Hollow" not in page
