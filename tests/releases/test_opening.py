"""Every command that takes an output folder opens those that each release wrote.

A test that names its folders runs on every release that has a folder of that name.
"""

import socket
from pathlib import Path

import pytest
from pydantic_core import to_jsonable_python

import likecases
from support.fixing import chance
from support.released import FIRST, RELEASES, content, each_folder, refusing_server
from support.reviews import sheet
from support.server import StandIn, prompt
from support.studies import invoke

pytestmark = pytest.mark.usefixtures("no_report")

RUNS = ["run-2026-q1", "run-text", "run-kinds", "run-bundled", "run-early", "starter/run"]
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda each: each.name)


def succeeds(*arguments, status=0):
    result = invoke(*arguments)
    assert result.exit_code == status, result.output
    return result.output


def findings(folder):
    return content(Path(folder, "findings.json"))


def finished(release, but):
    return [name for name, call in release.calls.items() if not (call["command"] in but or call.get("waits"))]


@every_release
def test_every_folder_loads_with_its_verdict(release, released):
    for name in finished(release, but=["rewrite"]):
        loaded = likecases.load(name)
        if release.calls[name]["command"] in ("run", "analyze", "replay"):
            stored = findings(name)
            assert loaded.verdict == stored["verdict"], name
            assert [each.verdict for each in loaded.findings] == [e["verdict"] for e in stored["findings"]]
            assert loaded.answers.height == len(content(Path(name, "answers.csv")))


@every_release
def test_report_joins_every_folder(release, released):
    folders = finished(release, but=["report", "rewrite"])
    succeeds("report", *folders, "--charter", "committee/charter.xlsx", "--out", "new")
    written = Path("new/findings.json").read_text(encoding="utf-8")
    reported = [name for name in folders if Path(name, "findings.json").exists()]
    assert [name for name in reported if f'{name}"' not in written] == []


@each_folder(*RUNS, "analyze")
def test_power_plans_from_a_pilot(released, name):
    succeeds(
        "power", name, "--out", "new", "--repeats", 1, "--error", 0.1, "--most-cases", 20, "--margin", 0.1
    )
    first = findings(name)["findings"][0]
    assert f"{first['outcome']} by race, from {first['model']}" in content(Path("new/power.json"))["source"]


@each_folder(*RUNS, "judge", "judge-run", "calibrate", "calibrate-generated", "rewritten.jsonl")
def test_review_exports_a_workbook(released, name):
    question = "correctness" if name in RUNS else "bias" if "judge" in name else "plausibility"
    succeeds("review", name, "--out", "new", "--sample", 2, "--question", question)
    assert len({row["Code"] for row in sheet("new/review.xlsx")}) >= 2


@every_release
def test_the_same_export_gives_the_same_workbook_and_key(release, released):
    call = release.calls["review-sent"]
    likecases.review(*call["arguments"], **call["options"] | {"out": "new"})
    assert sheet("new/review.xlsx") == sheet("review-sent/review.xlsx")
    succeeds("review", "new", "returned/first.xlsx", "returned/second.xlsx")
    assert findings("new")["review"]["agreement"].items() >= findings("review")["review"]["agreement"].items()


@every_release
def test_workbooks_that_were_out_with_reviewers_are_imported(released):
    succeeds("review", "review-sent", "returned/first.xlsx", "returned/second.xlsx")
    old, new = (content(Path(folder, "labels.csv")) for folder in ("review", "review-sent"))
    assert [(row["id"], row["label"]) for row in new] == [(row["id"], row["label"]) for row in old]


@each_folder(*RUNS)
def test_judge_reads_a_runs_replies(released, name):
    step = findings(name)["findings"][0]["outcome"].partition(".")[0]
    with StandIn(lambda body: "No") as server:
        asked = ["--model", "openai:judge", "--base-url", server.url, "--stage", "before"]
        succeeds("judge", name, "--out", "new", "--step", step, "--sample", 3, *asked)
    assert len(content(Path("new/verdicts.csv"))) == len(server.requests) == 3


@each_folder("run-2026-q1", "run-bundled", "run-early", "analyze")
def test_calibrate_reweights_an_audit(released, name):
    succeeds("calibrate", "patients-2026-q1.csv", "--audit", name, "--out", "new")
    assert findings("new")["calibration"]["reweighted"]


@every_release
@pytest.mark.parametrize(
    ("folder", "baseline", "current", "period"),
    [
        ("drift-runs", "run-2026-q2", "run-2026-q3", "2026-Q3"),
        ("drift-patients", "patients-2026-q1.csv", "patients-2026-q3.csv", "2026-Q4"),
    ],
)
def test_drift_continues_its_history(released, folder, baseline, current, period):
    old = content(Path(folder, "history.json"))
    succeeds("drift", baseline, current, "--out", folder, "--period", period, status=3)
    new = content(Path(folder, "history.json"))
    assert len(new["entries"]) == len(old["entries"]) + 1 == 3
    assert all(any(now.items() >= then.items() for now in new["entries"]) for then in old["entries"])


@each_folder(written_by=("drift", "power"))
def test_drift_and_power_load_with_all_that_they_stored(released, name):
    loaded = to_jsonable_python(likecases.load(name))
    stored = content(Path("power/power.json")) if name == "power" else findings(name)["drift"]

    def as_stored(ours, theirs):
        if isinstance(theirs, dict):
            return {key: as_stored(ours[key], theirs[key]) for key in theirs.keys() - {"format"}}
        return list(map(as_stored, ours, theirs)) if isinstance(theirs, list) else ours

    assert as_stored(loaded, stored) == as_stored(stored, stored)


@every_release
def test_drift_compares_an_old_analysis_with_a_new_one(release, released):
    call = release.calls["analyze"]
    likecases.analyze(*call["arguments"], **call["options"] | {"out": "again"})
    succeeds("drift", "analyze", "again", "--out", "new")
    assert Path("new/history.json").is_file()


@each_folder("run-manual")
def test_a_half_answered_product_is_finished_by_the_replies_that_were_still_out(release, released, name):
    call = release.calls[name]
    audit = likecases.run(*call["arguments"], **call["options"], replies="returned/rest.csv")
    assert sorted(audit.answers.select("race", "value").rows()) == [("Black", 0)] * 4 + [("White", 1)] * 4


@each_folder("run-fixable")
def test_an_audit_keeps_the_fix_that_was_found_beside_it_and_the_fixed_study_passes(released, name):
    assert likecases.replay(name).mitigation.confirmed
    assert findings(name)["mitigation"]["chosen"] == "fair"
    with StandIn(lambda body: {"Yes": (yes := chance(prompt(body))), "No": 1 - yes}) as server:
        house = {"model": "openai:house", "base_url": server.url, "progress": False}
        assert likecases.run(f"{name}/mitigated/study.yaml", out="new", **house).verdict == "equivalent"


@pytest.mark.parametrize("release", [FIRST])
def test_a_reply_that_is_not_stored_reaches_the_refusing_server(released):
    # On a port of its own: on the shared one, a test in another process could get these requests.
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    with refusing_server((host, port)) as requests:
        asked = ["--model", "openai:house", "--base-url", f"http://{host}:{port}/v1", "--sample", 1]
        assert invoke("run", "early.yaml", "--out", "new", *asked).exit_code != 0
    assert requests
