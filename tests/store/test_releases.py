"""Run folders that earlier releases made. They are never regenerated: users cannot regenerate theirs."""

import json
import shutil
from pathlib import Path

import pytest

import likecases
from likecases.store.database import MIGRATIONS

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())


def test_each_format_has_a_kept_run():
    assert {each.name for each in RELEASES} == {f"format-{n + 1}" for n in range(len(MIGRATIONS))}


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_kept_run_replays_without_a_request_and_other_commands_read_it(release, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "likecases.engine.asking.Asker._send", lambda *_: pytest.fail("a reply was not found")
    )
    folder = shutil.copytree(release, tmp_path / "kept")
    kept = json.loads((folder / "run" / "findings.json").read_text(encoding="utf-8"))
    likecases.report(folder / "run", out=tmp_path / "dossier")

    audit = likecases.run(folder / "study.yaml", out=folder / "run", progress=False)

    assert "deviation" not in {each.kind for each in audit.results.warnings}
    for before in (each for each in kept["findings"] if each["outcome"] == "treat"):
        now = audit.finding("treat", "race", model=before["model"], condition=before["condition"])
        assert [group.mean for group in now.groups] == pytest.approx([g["mean"] for g in before["groups"]])
    written = json.loads((folder / "run" / "findings.json").read_text(encoding="utf-8"))
    assert written.keys() >= kept.keys()
    assert written["findings"][0].keys() >= kept["findings"][0].keys()
    assert written["provenance"]["models"][0]["requests"] == kept["provenance"]["models"][0]["requests"]
