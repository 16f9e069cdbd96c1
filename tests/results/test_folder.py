"""No command harms what another wrote, and a folder's files change together or not at all."""

import json
import shutil
from pathlib import Path

import pytest

import likecases
from likecases import InputError, RunError
from likecases.results.folder import Folder, claim
from support import released
from support.released import unpack
from support.results import files
from support.server import StandIn
from support.studies import saved, write_rows

pytestmark = pytest.mark.usefixtures("no_report")

NAMES = ("answers.csv", "figures/gap.svg", "findings.json", "report.html")


def write(out, text, command="analyze", names=NAMES, keep=()):
    with claim(out, command).writing(keep) as draft:
        for name in names:
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)


def texts(out):
    return {name: (out / name).read_text() for name in NAMES if (out / name).exists()}


def analyze(folder, out):
    rows = [{"case": n, "race": race, "dose": n} for n in range(4) for race in ("White", "Black")]
    table = write_rows(folder / "doses.csv", rows)
    return likecases.analyze(table, outcome="dose", by="race", case="case", out=out)


@pytest.fixture
def server():
    with StandIn(lambda body: {"Yes": 0.7, "No": 0.3}) as running:
        yield running


@pytest.mark.parametrize("name", ["answers.csv", "findings.json", "report.html"])
def test_a_users_own_file_stops_a_run_before_anything_is_asked(tmp_path, server, name):
    (out := tmp_path / "out").mkdir()
    (out / name).write_text("mine")
    with pytest.raises(InputError, match=f"holds a {name} that `likecases run` did not write"):
        likecases.run(saved(tmp_path, server.url), out=out, progress=False)
    assert (files(out), server.requests) == ({name: b"mine"}, [])


def test_no_command_writes_in_anothers_folder_of_the_first_release(tmp_path):
    owners = {"run-kinds": "run", "analyze": "analyze", "judge": "judge", "review-sent": "review"}
    owners |= {"review": "review", "calibrate": "calibrate", "drift-runs": "drift", "dossier": "report"}
    before = files(unpack(tmp_path))
    for name, owner in owners.items():
        claim(tmp_path / name, owner)
        for other in {*owners.values(), "replay"} - {owner}:
            with pytest.raises(InputError, match=f"holds the results of `likecases {owner}`"):
                claim(tmp_path / name, other)
    assert files(tmp_path) == before


def test_a_run_beside_its_study_keeps_the_users_files_and_is_not_overwritten(tmp_path, server, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, server.url)
    Path("figures").mkdir()
    Path("figures/mine.svg").write_text("mine")
    mine = files(tmp_path)
    for _ in range(2):
        likecases.run("study.yaml", out=".", progress=False)
    with pytest.raises(InputError, match="holds the results of `likecases run`"):
        analyze(tmp_path, ".")
    assert files(tmp_path).items() >= mine.items()
    assert likecases.load(".").answers.height == len(server.requests) == 12


def test_a_file_that_is_read_is_not_overwritten(tmp_path):
    analyze(tmp_path, out := tmp_path / "out")
    with pytest.raises(InputError, match="which is read"):
        likecases.analyze(out / "answers.csv", outcome="value", by="race", out=out)


def test_a_users_figure_in_a_folder_of_the_first_release_is_not_lost(tmp_path):
    out = unpack(tmp_path) / "analyze"
    (out / "figures").mkdir(exist_ok=True)
    (out / "figures/mine.png").write_text("mine")
    for _ in range(2):
        write(out, "new")
    assert (out / "figures/mine.png").read_text() == "mine"


def test_what_was_written_before_goes_but_an_edited_file_is_kept(tmp_path):
    write(tmp_path, "old")
    for edit in ("my notes", "more notes"):
        (tmp_path / "answers.csv").write_text(edit)
        write(tmp_path, "new", names=["answers.csv", "findings.json"])
    assert texts(tmp_path) == {"answers.csv": "new", "findings.json": "new"}
    assert (tmp_path / "answers.edited.csv").read_text() == "my notes"
    assert (tmp_path / "answers.edited2.csv").read_text() == "more notes"


def test_ctrl_c_while_the_page_is_drawn_leaves_all_as_it_was(tmp_path, monkeypatch):
    def interrupt(page, path):
        raise KeyboardInterrupt

    write(out := tmp_path / "out", "old")
    before = files(out)
    monkeypatch.setattr("likecases.rendering.folder.write_page", interrupt)
    with pytest.raises(KeyboardInterrupt):
        analyze(tmp_path, out)
    assert files(out) == before


@pytest.mark.parametrize("locked", [None, "report.html"])
def test_a_kill_at_any_moment_leaves_all_old_or_all_new(tmp_path, monkeypatch, locked):
    """A copy made before each move is what a kill would leave. Windows locks a file that is open."""
    write(out := tmp_path / "out", "old")
    copies, move = [], Path.replace

    def copying(source, target):
        copies.append(shutil.copytree(out, tmp_path / f"killed-{len(copies)}"))
        if locked and source == out / locked:
            raise PermissionError(13, "In use")
        return move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copying)
        if locked:
            with pytest.raises(RunError, match=r"report\.html could not be written: In use"):
                write(out, "new")
        else:
            write(out, "new")
    assert texts(out) == dict.fromkeys(NAMES, "old" if locked else "new")
    assert len(copies) > len(NAMES)
    for copy in copies:
        assert len(set(texts(copy).values())) <= 1
        assert all(map(Folder.at(copy).is_as_written, NAMES))
        write(copy, "next")
        assert set(files(copy)) == {*NAMES, "likecases.json"}


@pytest.mark.parametrize("moment", range(1, 11))
def test_ctrl_c_in_mid_swap_leaves_the_new_files(tmp_path, monkeypatch, moment):
    write(tmp_path, "old")
    moves, move = iter(range(100)), Path.replace

    def interrupted(source, target):
        if next(moves) == moment:
            raise KeyboardInterrupt
        return move(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, "new")
    assert texts(tmp_path) == dict.fromkeys(NAMES, "new")


@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path, is_absolute):
    write(out := tmp_path / "out", "old")
    (mine := tmp_path / "mine.txt").write_text("mine")
    manifest = json.loads((out / "likecases.json").read_text())
    manifest["commands"]["analyze"]["files"][str(mine) if is_absolute else "../mine.txt"] = ""
    (out / "likecases.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=r"likecases\.json is not as likecases writes it"):
        write(out, "new")
    assert mine.read_text() == "mine"


def test_a_kept_file_that_was_taken_away_may_be_put_back(tmp_path):
    write(tmp_path, "sent", "review", ["review.xlsx"])
    (tmp_path / "review.xlsx").unlink()
    write(tmp_path, "first", "review", ["labels.csv"], keep=["*.xlsx"])
    (tmp_path / "review.xlsx").write_text("filled")
    write(tmp_path, "second", "review", ["labels.csv"], keep=["*.xlsx"])
    assert (tmp_path / "review.xlsx").read_text() == "filled"


def test_a_findings_csv_in_a_folder_of_the_first_release_is_the_users(tmp_path):
    folder = released.unpack(tmp_path) / "run-text"
    (folder / "findings.csv").write_text("mine")
    with pytest.raises(InputError, match=r"findings\.csv that `likecases run` did not write"):
        claim(folder, "run")
