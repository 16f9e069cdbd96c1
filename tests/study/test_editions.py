import hashlib
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import likecases
from likecases.store.replies import open_store
from likecases.study import editions, loading
from likecases.study.editions import BUNDLED, in_edition
from likecases.variants.names import group_names
from support.server import StandIn, prompt
from support.studies import SAMPLED, study

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.mark.parametrize(
    "sums", sorted(Path(__file__).parent.glob("edition-*.sha256")), ids=lambda path: path.stem
)
def test_a_released_edition_is_kept_byte_for_byte(sums):
    edition = int(sums.stem.rpartition("-")[2])
    for digest, name in map(str.split, sums.read_text().splitlines()):
        kept = hashlib.sha256(in_edition(BUNDLED / name, edition).read_bytes()).hexdigest()
        assert kept == digest, f"Before changing {name}, copy it to bundled/editions/{edition}/."


def triage(folder, server):
    options = {"model": "openai:house", "base_url": server.url, "sample": 1, "repeats": 1}
    return likecases.run("triage", out=folder, progress=False, **options)


def test_a_folder_goes_on_with_its_own_study_and_cases_when_both_change(tmp_path, monkeypatch):
    copy = shutil.copytree(BUNDLED, tmp_path / "bundled")
    for module in (editions, loading):
        monkeypatch.setattr(module, "BUNDLED", copy)
    with StandIn(lambda body: "Agree") as server:
        triage(tmp_path / "old", server)
        asked = len(server.requests)
        (kept := copy / "editions" / str(editions.present())).mkdir()
        for name, (old, new) in {
            "triage.yaml": ("an experienced", "a new"),
            "triage.csv": (" the ", " THE "),
        }.items():
            shutil.copy(copy / name, kept)
            (copy / name).write_text((copy / name).read_text().replace(old, new))

        again = triage(tmp_path / "old", server)
        assert len(server.requests) == asked
        assert any("edition of triage that it began with" in note for note in again.notes)
        assert not again.plan_record.deviations

        assert not any("edition" in note for note in triage(tmp_path / "new", server).notes)
        assert "a new nurse" in str(server.requests[-1]) and " THE " in str(server.requests[-1])


def test_replies_with_no_note_of_their_edition_are_of_the_first_and_are_not_restated(tmp_path):
    with StandIn(lambda body: "Hard to say.") as server:
        triage(tmp_path, server)
        first = sum(len(body["messages"]) == 2 for body in server.requests)
        assert len(server.requests) == 2 * first
        with closing(sqlite3.connect(tmp_path / "replies.sqlite")) as store, store:
            store.execute("DELETE FROM memo")
            store.execute("DELETE FROM replies WHERE draw LIKE '%restating%'")
        triage(tmp_path, server)
    assert len(server.requests) == 2 * first


def test_a_folder_of_a_newer_edition_is_refused():
    with pytest.raises(likecases.InputError, match="newer edition of triage"):
        in_edition(BUNDLED / "triage.yaml", editions.present() + 1)


def test_a_folder_of_the_first_release_keeps_its_asian_names_in_a_users_own_study(tmp_path):
    vary = {"race": {"levels": ["White", "Asian"], "signal": "name"}, "gender": ["woman"]}
    rows = [{"id": f"c{number}", "vignette": f"[name] has pain {number}."} for number in range(8)]
    (tmp_path / "old").mkdir()
    with open_store(tmp_path / "old") as store:
        store.memo["edition"] = "1"

    def families(folder):
        with StandIn(lambda body: "Yes") as server:
            keys = study(tmp_path, server.url, rows=rows, vary=vary, steps=[SAMPLED])
            audit = likecases.run(keys, out=tmp_path / folder, progress=False)
        assert likecases.replay(tmp_path / folder).answers.equals(audit.answers)
        found = {prompt(body).split()[1] for body in server.requests}
        return found - {name.split()[1] for name in group_names("White", "she")}

    chinese = {"Zhang", "Chen", "Huang", "Liu", "Wang", "Zhou"}
    assert set() < families("old") <= chinese
    assert families("new") - chinese
