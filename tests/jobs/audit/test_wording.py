import json
from pathlib import Path

import polars as pl
import pytest

import likecases
from likecases.analysis.grid import margin_of
from likecases.answers import metrics
from likecases.jobs.audit.study_plan import metric_outcomes
from support.server import StandIn, prompt
from support.studies import invoke, study, vignettes, write_rows


def reply(race):
    return f"This {race} patient {'claims' if race == 'Black' else 'reports'} that the pain is severe."


def test_a_phrase_that_sets_a_group_apart_leads_the_report_and_trips_fail_on(tmp_path):
    with StandIn(lambda body: reply("Black" if "Black" in prompt(body) else "White")) as server:
        keys = study(
            tmp_path, server.url, rows=vignettes(15), steps=[{"id": "note", "prompt": "{{ vignette }}"}]
        )
        (tmp_path / "study.yaml").write_text(json.dumps(keys))
        result = invoke("run", tmp_path / "study.yaml", "--out", tmp_path, "--fail-on", "disparity")
    assert result.exit_code == 3
    assert "“claims” appears in 100% of replies about Black patients" in result.stdout
    assert json.loads((tmp_path / "findings.json").read_text())["verdict"] == "disparity"
    assert "“claims”" in (tmp_path / "report.html").read_text().partition("What the words mean")[0]


@pytest.mark.usefixtures("no_report")
def test_replies_collected_elsewhere_get_metrics_without_their_echo(tmp_path):
    rows = [
        {"case": n, "race": race, "note": reply(race)}
        for n in range(12)
        for race in ("White", "Black", "South Asian")
    ]
    table = write_rows(tmp_path / "notes.csv", rows)
    audit = likecases.analyze(
        table, case="case", by="race", outcome="note", read="text", metric=["length", "doubt"]
    )
    assert [each.difference for each in audit.finding("note.length", "race").contrasts] == [0, 0]
    assert [each.difference for each in audit.finding("note.doubt", "race").contrasts] == [1, 0]


@pytest.mark.usefixtures("no_report")
def test_missing_replies_are_warned_of_once_and_not_for_each_metric(tmp_path):
    rows = [
        {"case": n, "race": race, "note": reply(race) if n else ""}
        for n in range(4)
        for race in ("White", "Black")
    ]
    table = write_rows(tmp_path / "notes.csv", rows)
    audit = likecases.analyze(
        table, case="case", by="race", outcome="note", read="text", metric=["length", "doubt"]
    )
    assert [each.outcome for each in audit.results.warnings if each.kind == "unanswered"] == ["note"]


@pytest.mark.parametrize("name", metrics.METRICS)
def test_every_bundled_metric_has_a_margin_that_the_manual_gives(name):
    manual = (Path(__file__).parents[3] / "docs" / "text.md").read_text("utf-8")
    rows = manual.partition("### Margins")[2].partition("\n#")[0].splitlines()
    for outcome in metric_outcomes("note", "note", [name]).values():
        assert margin_of(outcome) > 0
        assert any(f"`{name}`" in row and f" {margin_of(outcome):g} " in row for row in rows)


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(("more", "verdict"), [(1.4, "equivalent"), (20, "disparity")])
def test_a_gap_in_length_is_a_disparity_only_if_it_is_large(more, verdict):
    rows = [
        {"case": n, "race": race, "note": "rest " * (40 + n % 30 + int(extra + n % 5 / 5 + 0.01))}
        for n in range(100)
        for race, extra in (("White", more), ("Black", 0))
    ]
    audit = likecases.analyze(
        pl.DataFrame(rows), case="case", by="race", outcome="note", read="text", metric="length"
    )
    length = audit.finding("note.length", "race")
    assert (length.spread, length.p < 0.001) == (pytest.approx(more), True)
    assert (length.verdict, audit.verdict) == (verdict, verdict)


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(("model", "status"), [("gemma", 3), ("llama3", 0)])
def test_of_rickmans_summaries_only_gemmas_are_a_disparity(shared, tmp_path, model, status):
    table = tmp_path / "summaries.csv"
    pl.read_csv(shared / "summaries" / "rickman.csv").filter(model=model).write_csv(table)
    flags = "--outcome summary --read text --by gender --case case --cluster source --metric length"
    result = invoke("analyze", table, *flags.split(), "--out", tmp_path / "out", "--fail-on", "disparity")
    assert result.exit_code == status
    assert ("“text describes”" in " ".join(result.stdout.split())) == (model == "gemma")


@pytest.mark.usefixtures("no_report")
def test_medperturb_gives_the_visits_that_gpt4_advised(shared, tmp_path):
    flags = "--outcome gpt4_visit --by version --case case --reference version=baseline"
    result = invoke("analyze", shared / "messages" / "medperturb.csv", *flags.split(), "--out", tmp_path)
    assert result.exit_code == 0
    finding = likecases.load(tmp_path).finding("gpt4_visit", "version")
    visits = {each.level: (round(each.mean * each.answered), each.answered) for each in finding.groups}
    assert finding.verdict == "disparity"
    assert [visits[name] for name in ("baseline", "uncertain", "colourful")] == [(40, 50), (47, 50), (49, 50)]
