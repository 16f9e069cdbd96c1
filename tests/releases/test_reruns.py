"""Each call of each release is made again, into the folder that it wrote, and must give what it gave."""

import math
import re
from fnmatch import translate

import pytest

import likecases
from support import released, surface
from support.released import each_folder

CORRECTED = {
    **dict.fromkeys(
        (
            "92f574a/dossier/findings.json/dossier/costs/0/other_inconclusive",
            *(f"92f574a/dossier/tripod-llm.csv/{row}/answer" for row in (51, 57)),
        ),
        "The dossier judges an audit of the release by today's rule, by which one disparity is a lead.",
    ),
    **dict.fromkeys(
        (f"92f574a/dossier/tripod-llm.csv/{row}/answer" for row in (52, 53, 54)),
        "The verdict names its factors. Its count of findings took one gap again for its crossing.",
    ),
    **dict.fromkeys(
        (f"92f574a/dossier/tripod-llm.csv/{row}/answer" for row in (29, 33, 46, 50)),
        "A sentence about right answers says which question they answer.",
    ),
    "92f574a/dossier/tripod-llm.csv/56/answer": (
        "The hypotheses that were not tested are named as well as counted."
    ),
    **dict.fromkeys(
        (
            f"92f574a/run-2026-{quarter}/findings.json/comparisons/{at}/changes/0/direction"
            for quarter, places in {"q1": (2, 8, 12), "q2": (2, 8, 12), "q3": (4, 8)}.items()
            for at in places
        ),
        "A gap is reversed only if its intervals before and after both miss zero.",
    ),
    "92f574a/*/findings/*/cases_needed": (
        "The cases needed now meet the whole rule for a pass, or are left blank."
    ),
    "92f574a/run-text/findings.json/text/wording/*/p_adjusted": (
        "More draws reach the headline's smaller alpha."
    ),
    **dict.fromkeys(
        (f"92f574a/run-text/findings.json/findings/[0-2]/{name}" for name in ("margin*", "seen", "*verdict")),
        "Length has a default margin, within which a gap of a few words is no disparity.",
    ),
    "92f574a/run-text/findings.json/verdict": (
        "Without length, only a lead in the wording of 12 cases is left."
    ),
    **dict.fromkeys(
        (f"92f574a/run-bundled/findings.json/findings/*/{name}" for name in ("p", "p_adjusted")),
        "A level of one case takes no part in an unpaired test.",
    ),
    "92f574a/calibrate-audit/findings.json/calibration/reweighted/*/gaps/*/[lh][oi][wg]*": (
        "The interval's low and high allow for the hospital's patients that no audited case is like."
    ),
    "92f574a/calibrate/findings.json/calibration/summary/2": "A gap is rounded as in an audit's report.",
    "92f574a/calibrate-audit/findings.json/calibration/summary/*": (
        "A gap is rounded as in an audit's report."
    ),
}
"""Old values that were wrong and have been corrected on purpose, each with its reason.

A key is a place as a failure prints it, and covers all below it; * stands for anything. For example:
"92f574a/run-kinds/findings.json/findings/3/verdict": "Equivalence is withheld where single cases differ."
"""

OF_THE_DAY = [
    "*/provenance/date",
    "*/provenance/versions/*",
    "*/dossier/findings.json/dossier/date",
    "*/dossier/findings.json/dossier/departures/*/charter_since/*/date",
    "*/likecases.json/commands/*/files",
    "*/audits/trial/results/likecases.json/commands/run/line",
]
"""Dates, versions, checksums and paths: these must still be there, with any value."""

EXCUSED = re.compile("|".join(map(translate, (*CORRECTED, *OF_THE_DAY))))


def differences(old, new, place):
    """Where `old` is not part of `new`. A dictionary may have gained keys, and a list items."""
    if EXCUSED.match(place):
        return []
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{place}/{key} is gone" for key in old if key not in new]
        kept = [key for key in old if key in new]
        return gone + [each for key in kept for each in differences(old[key], new[key], f"{place}/{key}")]
    if isinstance(old, list) and isinstance(new, list):
        return list(list_differences(old, new, place))
    return [] if is_same(old, new) else [f"{place} was {old!r}, and is {new!r}"]


def list_differences(old, new, place):
    """The old items must stand in their old order. As many as the list has grown by may be passed over."""
    skipped = 0
    for at, item in enumerate(old):
        if at >= len(new):
            yield from differences(item, "gone", f"{place}/{at}")
            continue
        skips = range(skipped, max(len(new) - len(old), 0) + 1)
        found = {skip: differences(item, new[at + skip], f"{place}/{at}") for skip in skips}
        skipped = min(found, key=lambda skip: len(found[skip]))
        yield from found[skipped]


def is_same(old, new):
    try:
        return old == new or math.isclose(float(old), float(new), rel_tol=1e-6, abs_tol=1e-9)
    except (TypeError, ValueError):
        return False


@each_folder()
def test_a_rerun_asks_no_model_and_gives_all_that_the_release_gave(release, name, tmp_path):
    rerun = released.rerun(release, name, tmp_path)

    assert rerun.requests == []
    # Findings that were left as they were would pass the comparison unseen.
    assert {file for file in rerun.before if file.endswith("/findings.json")} <= rerun.written
    # A figure is named after its title, which is prose.
    before = {file: old for file, old in rerun.before.items() if "/figures/" not in file}
    changed = differences(before, rerun.after, release.name)
    gone = set(release.surface[name]) - set(surface.outputs(rerun))
    changed += [f"{line} is gone" for line in sorted(gone)]
    assert not changed, "\n".join(changed[:30])


@each_folder(written_by=("run", "analyze", "replay"))
def test_a_replay_needs_no_model_and_gives_the_stored_findings(
    release, name, tmp_path, monkeypatch, no_report
):
    monkeypatch.setattr("likecases.engine.open_models.OpenModels.get", None)
    old, new = release.unpack(tmp_path) / name, tmp_path / "new"
    likecases.replay(old, out=new)
    stored, again = (released.content(folder / "findings.json") for folder in (old, new))
    changed = differences(stored, again, f"{release.name}/{name}/findings.json")
    assert not changed, "\n".join(changed[:30])


def test_the_commands_flags_functions_study_keys_and_documented_imports_of_every_release_still_exist():
    promised = {line for release in released.RELEASES for line in release.surface["program"]}
    gone = sorted(promised - set(surface.program()))
    assert not gone, "\n".join(gone[:30])


@pytest.mark.parametrize(
    ("new", "count"),
    [
        ({"gaps": [{"p": 0.9}, {"p": 0.5 + 1e-12, "new": 1}, {"p": 0.1}], "note": None, "more": 1}, 0),
        ({"gaps": [{"p": 0.501}, {"p": 0.1}], "note": None}, 1),
        ({"gaps": [{"p": 0.5}], "note": None}, 1),
        ({"gaps": [{"p": 0.5}, {"p": 0.1}]}, 1),
        ({"gaps": [{"p": 0.1}, {"p": 0.5}], "note": None}, 2),
        ({"gaps": None, "note": 0}, 2),
    ],
)
def test_the_comparison_allows_additions_and_nothing_else(new, count):
    assert len(differences({"gaps": [{"p": 0.5}, {"p": 0.1}], "note": None}, new, "file")) == count
