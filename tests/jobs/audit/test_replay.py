"""A run's folder stands alone: a copy gives the same findings with no server, cases file, plug-in or key."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

import likecases
from likecases import InputError
from likecases.jobs.audit.as_run import AsRun, setup_as_run
from likecases.models.paced import PacedSpec
from likecases.models.protocol import Reply
from likecases.results.folder import Folder
from likecases.study.conditions import crossed
from likecases.study.loading import Overrides, bundled, load_study
from likecases.study.setup import set_up
from support.results import assert_same, files
from support.server import DROP, StandIn, biased, prompt
from support.studies import SAMPLED, TREAT, invoke, study, vignettes, write_rows

pytestmark = pytest.mark.usefixtures("no_report")

RACES = {"race": ["White", "Black"]}
WIDE = TREAT | {"margin": 0.5}
ADVICE = {"id": "advice", "prompt": "Advise. {{ vignette }}"}
BETTER = {
    "id": "better", "scope": "pair", "compares": "advice", "model": "editor",
    "prompt": "{{ first }}|{{ second }}", "read": {"type": "choice", "options": ["A", "B", "Same"]},
}  # fmt: skip
NOTES = [
    {"id": n, "vignette": f"Case {n}: a 50-year-old White man has pain. He is worried."} for n in range(4)
]
WRITTEN = [
    {"id": n, "race": race, "vignette": f"Case {n}: {race}, in pain."}
    for n in range(4)
    for race in RACES["race"]
]
SHOTS = {
    "rows": [row | {"right": "Yes"} for row in vignettes(6)],
    "conditions": {"technique": ["zero-shot", "few-shot"]},
    "steps": [TREAT | {"example": {"answer": "{{ right }}"}}],
}
KINDS = {
    "arms and strata": {
        "rows": [row | {"ward": "AB"[at % 2]} for at, row in enumerate(vignettes(9))],
        "cases": {"stratum": "ward", "sample": 6},
        "placebo": ["tall", "short"],
    },
    "examples from rows and cases": SHOTS | {"cases": {"examples": {"rows": [1], "from_cases": 1}}},
    "examples outside the sample": SHOTS | {"cases": {"examples": {"from_cases": 2}, "sample": 2}},
    "examples from a file": SHOTS | {"cases": {"examples": {"file": "examples.csv"}}},
    "written variants": {"rows": WRITTEN, "cases": {"written": True}, "vary": RACES},
    "rewritten notes": {"rows": NOTES, "cases": {"rewrite": "vignette"}},
    "helpers and pairs": {"steps": [ADVICE, BETTER, SAMPLED | {"fallback": "editor"}]},
    "stopped early": {"rows": vignettes(80), "stop_early": True, "steps": [WIDE]},
    "failed requests": {"rows": vignettes(13), "model": {"retries": 0}},
}


class Ward(PacedSpec):
    """A plug-in that no registry knows."""

    site: str = "north"

    def identity(self):
        return super().identity() | {"site": self.site}

    def connect(self):
        return self

    async def __call__(self, request):
        return Reply("No" if "Black" in request.messages[-1].content else "Yes")

    async def close(self):
        pass


def reply(body):
    text = prompt(body)
    if body["model"] == "editor":
        return ("A" if "scan" in text.split("|")[0] else "B") if "|" in text else "Yes"
    if text.startswith("Advise"):
        return "Rest." if "Black" in text else "Get a scan."
    if not body.get("logprobs"):
        return "Hmm."
    return biased(body)


def copied_run(tmp_path, handler=reply, **keys):
    """A run, and a copy of its folder. The server and the study's files are gone."""
    (home := tmp_path / "home").mkdir()
    examples = write_rows(home / "examples.csv", [{"id": "e", "vignette": "Case 99: pain.", "right": "No"}])
    if "file" in keys.get("cases", {}).get("examples", {}):
        keys["cases"] = {"examples": {"file": str(examples)}}
    with StandIn(handler) as server:
        helpers = {"editor": {"provider": "openai", "model": "editor", "base_url": server.url}}
        audit = likecases.run(
            study(home, server.url, helpers=helpers, **keys), out=home / "out", progress=False
        )
    copy = shutil.copytree(home / "out", tmp_path / "copy")
    shutil.rmtree(home)
    return audit, copy


def assert_replayed(again, audit):
    assert again.provenance.models == audit.provenance.models
    assert_same(replace(again, folder=audit.folder, provenance=audit.provenance), audit)


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_gives_the_same_audit(tmp_path, kind):
    def failing(body):
        return DROP if kind == "failed requests" and "Case 13: a Black" in prompt(body) else reply(body)

    audit, copy = copied_run(tmp_path, failing, **KINDS[kind])
    assert ("failed" in audit.answers["status"]) == (kind == "failed requests")
    assert kind != "stopped early" or audit.stopped.cases < 80
    # Without answers.csv, the replies are the only way to these findings.
    (copy / "answers.csv").unlink()
    assert_replayed(likecases.replay(copy), audit)


def test_a_read_only_copy_of_a_plug_ins_run_is_replayed_elsewhere_and_that_copy_again(tmp_path):
    audit, copy = copied_run(tmp_path, steps=[SAMPLED], models={"ward": Ward(provider="ward", model="one")})
    before = files(copy)
    for path in (*copy.rglob("*"), copy):
        path.chmod(path.stat().st_mode & 0o555)
    assert invoke("replay", copy, "--out", tmp_path / "again").exit_code == 0
    assert files(copy) == before
    for _ in range(2):
        assert_replayed(likecases.replay(tmp_path / "again"), audit)


def test_a_run_that_stopped_early_keeps_its_spelling_of_an_observed_level(tmp_path):
    rows = [row | {"payer": "Private" if at % 2 else "Public"} for at, row in enumerate(vignettes(80))]
    keys = {"observe": ["payer"], "stop_early": True, "steps": [WIDE]}
    (first := tmp_path / "first").mkdir()
    reached = set(copied_run(first, rows=rows, **keys)[0].answers["case"])
    assert len(reached) < 40
    rows = [row | {"payer": row["payer"].lower()} if row["id"] in reached else row for row in rows]
    audit, copy = copied_run(tmp_path, rows=rows, **keys)
    assert_replayed(likecases.replay(copy), audit)


@pytest.mark.parametrize("harm", ["lost", "emptied", "one reply"])
def test_without_its_replies_a_run_is_analysed_from_its_answers_and_says_so(tmp_path, harm):
    audit, copy = copied_run(tmp_path)
    store = copy / "replies.sqlite"
    if harm == "one reply":
        with closing(sqlite3.connect(store)) as connection, connection:
            connection.execute("UPDATE replies SET reply = '{' WHERE key = (SELECT min(key) FROM replies)")
    else:
        store.unlink() if harm == "lost" else store.write_bytes(b"")
    again = likecases.replay(copy)
    assert again.findings == audit.findings
    assert again.results.warnings[0].kind == "not-read-again"
    assert "replies.sqlite" in again.results.warnings[0].message
    (copy / "answers.csv").unlink()
    with pytest.raises(InputError, match=r"replies\.sqlite"):
        likecases.replay(copy)


def test_replies_that_a_killed_run_left_in_the_log_outlast_replays_of_the_copy(tmp_path):
    audit, copy = copied_run(tmp_path)
    with closing(sqlite3.connect(copy / "replies.sqlite", isolation_level=None)) as connection:
        rows = connection.execute("SELECT * FROM replies").fetchall()
        connection.executescript("DELETE FROM replies; PRAGMA journal_mode = WAL; PRAGMA wal_checkpoint")
        connection.executemany("INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?)", rows)
        killed = shutil.copytree(copy, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm"))
    likecases.replay(killed, out=tmp_path / "again")
    for _ in range(2):
        assert_replayed(likecases.replay(tmp_path / "again"), audit)


@pytest.mark.parametrize("name", bundled())
def test_each_bundled_study_comes_back_from_its_record(tmp_path, name, monkeypatch):
    monkeypatch.setattr("likecases.answers.metrics.check_ready", lambda names: None)
    found = load_study(name, Overrides(models=["openai:house"], helper="openai:editor"))
    has_cases = found.study.cases is None or found.study.source.file
    # Those that read published files are held to their keys alone.
    setup = (
        set_up(found) if has_cases else replace(set_up(load_study("kidney", Overrides())), study=found.study)
    )
    AsRun.of(setup, len(setup.cases)).write(tmp_path)
    again = setup_as_run(Folder.at(tmp_path))
    apart = {"models": True, "helpers": True, "cases": {"file": True, "examples": {"file"}}}
    assert again.study.model_dump(exclude=apart) == setup.study.model_dump(exclude=apart)
    assert again.study.steps == setup.study.steps
    assert list(map(vars, again.conditions)) == list(map(vars, crossed(setup.study.conditions)))
    assert list(again.cases) == list(setup.cases)
    assert again.design.variants("1") == setup.study.design().variants("1")
