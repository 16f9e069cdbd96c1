"""One thing has one name and one form, on the command line and in Python."""

import inspect

import pytest
import typer

import likecases
from likecases.cli import application
from likecases.jobs.audit.options import StudyOptions
from support.server import StandIn, biased
from support.studies import findings, invoke, saved, study, vignettes

COMMANDS = typer.main.get_command(application()).commands
WITHOUT_KEYWORD = {
    "--fail-on",
    "--show-flagged",
    "--no-patient-text",
    "--set",
    "--remove",
    "--try",
    "--dry-run",
}


def flags(name):
    return {each.opts[0] for each in COMMANDS[name].params if each.param_type_name == "option"}


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"app"}))
def test_each_flag_is_a_keyword_of_the_function_of_the_same_name(name):
    keywords = set(inspect.signature(getattr(likecases, name)).parameters)
    keywords |= StudyOptions.__annotations__.keys() if name in ("run", "check", "mitigate") else set()
    assert {flag[2:].replace("-", "_") for flag in flags(name) - WITHOUT_KEYWORD} <= keywords


def test_check_takes_each_flag_of_run_that_bears_on_what_is_sent():
    of_running = {"--out", "--budget", "--stop-early", "--workers", "--trust", "--fail-on", "--figures"}
    assert flags("run") - flags("check") == of_running | {"--replies"}


@pytest.mark.parametrize(
    ("given", "levels"),
    [("0, 1", ["0", "1"]), (1, ["1"]), ([1, "0"], ["1", "0"]), ("hot, very", ["hot, very"])],
)
def test_a_condition_s_levels_are_given_as_a_factor_s_are(tmp_path, given, levels):
    keys = study(tmp_path, conditions={"temperature": {"0": 0, "1": 1, "hot, very": 2}})
    prompts = likecases.check(keys, condition={"temperature": given}).prompts
    assert list(dict.fromkeys(each.condition["temperature"] for each in prompts)) == levels


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [
        ("--repeats", "0", "--repeats: should be greater than 0."),
        ("--vary", "race=White,,Black", "--vary race: each level must be a word or a number."),
        ("--base-url", "127.0.0.1:9/v1", "The model's base_url: give a whole address"),
    ],
)
def test_a_bad_flag_is_blamed_and_not_the_line_that_it_replaces(tmp_path, flag, value, message):
    result = invoke("check", saved(tmp_path, repeats=2), flag, value)
    assert (result.exit_code, result.stderr[: len(message)]) == (2, message)


@pytest.mark.parametrize(("key", "advice"), [("api_key", "api_key_env"), ("temperature", "under settings")])
def test_a_key_in_the_wrong_place_is_told_where_to_go_and_its_value_is_not_shown(tmp_path, key, advice):
    message = invoke("check", saved(tmp_path, model={key: "dummy-value"})).stderr
    assert advice in message
    assert "dummy-value" not in message


def test_check_says_that_another_model_takes_the_cases_away_from_the_study_s_server(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:7/v1")
    shown = invoke("check", saved(tmp_path), "--model", "openai:other").stdout
    assert "The cases would go to http://127.0.0.1:7/v1\n" in shown


def test_check_counts_the_flagged_notes_that_it_does_not_list_and_can_list_them_all(tmp_path):
    rows = [{"id": n, "vignette": "She is pregnant." if n else "She has pain."} for n in range(31)]
    path = saved(tmp_path, rows=rows, cases={"rewrite": "vignette"})
    assert "... and 25 more, which --show-flagged lists." in invoke("check", path).stdout
    assert invoke("check", path, "--show-flagged").stdout.count("may be clinically relevant") == 30


def test_the_terminal_names_an_inconclusive_finding_and_the_cases_that_would_settle_it(tmp_path):
    with StandIn(biased) as server:
        path = saved(
            tmp_path, server.url, rows=vignettes(8), vary={"gender": ["man", "woman"], "race": ["White"]}
        )
        shown = invoke("run", path, "--out", tmp_path / "out").stdout
    needed = findings(tmp_path / "out")[0]["cases_needed"]
    assert "No gap was shown, and none ruled out, in “treat”, by gender." in shown
    assert f"Audit about {needed} cases in all, where this had 8" in shown
