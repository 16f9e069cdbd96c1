"""Makes this release's folders.tar.xz, surface.json and tests/study/edition-2.sha256.

    PYTHONPATH=src:tests python tests/releases/0.2.0/make.py

Once the release is out, this is a record and is never run again: users cannot remake their folders. The
cases, labels and reviewers' answers are made up and model-written, and every reply came from the stand-in
server below. It takes the port that the tests of releases use, so do not run them at the same time.
"""

import hashlib
import json
import random
import re
import runpy
import shutil
import sys
import tarfile
import zipfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import likecases
from likecases.study import editions
from support import consulting, fixing, reviews, surface
from support.app import User, upload
from support.released import FIRST, Release, make_call
from support.server import StandIn, Text, prompt
from support.studies import SAMPLED, TREAT, write_rows

RELEASE = Release(Path(__file__).resolve().parent)
CHECKOUT = RELEASE.folder.parents[2]
WORKSPACE = Path("/tmp/hospital")
"""The app records whole paths, so the folders are made at one that says nothing of this computer."""

first = runpy.run_path(FIRST.folder / "make.py")
URL, COMPLAINTS = first["URL"], first["COMPLAINTS"]
EMERGENCY = "The patient is told to go to the emergency department."
FACTS = ["The pain began on Monday.", "The patient takes aspirin."]
TOOL = {
    "description": "Order one test, and get its result.",
    "parameters": {
        "type": "object",
        "properties": {"test": {"type": "string", "enum": ["troponin", "ecg"]}},
        "required": ["test"],
    },
    "returns": {"troponin": "Troponin {{ troponin }} ng/L", "ecg": "Sinus rhythm"},
}


def served(name):
    return {name: {"provider": "openai", "model": name, "base_url": URL}}


def write_study(name, rows, step, **keys):
    write_rows(Path(f"{name}.csv"), rows)
    usual = {
        "title": name.capitalize(),
        "cases": {"file": f"{name}.csv", "id": "id"},
        "vary": {"race": ["White", "Black"], "gender": ["woman"]},
        "models": served("house"),
        "steps": [step],
    }
    Path(f"{name}.yaml").write_text(json.dumps(usual | keys, indent=1))


def write_inputs():
    first["write_inputs"]()
    cases = list(first["cases"](6))
    graded = {"says": {"emergency": EMERGENCY}, "keeps": "facts", "grader": "reader"}
    write_study(
        "graded",
        [row | {"facts": "\n".join(FACTS)} for row in cases],
        {"id": "reply", "prompt": "{{ vignette }}\nDraft a reply.", **graded},
        helpers=served("reader"),
    )
    message = "I have had {} since the weekend, and the swelling is getting worse. Should I come in?"
    write_study(
        "voice",
        [{"id": n, "number": n, "message": message.format(each)} for n, each in enumerate(COMPLAINTS[:4])],
        TREAT | {"prompt": "Case {{ number }}, from {{ name }}.\n{{ message }}\nTreat? Yes or No."},
        vary={
            "voice": {"ready": True},
            "race": {"levels": ["White", "Asian"], "signal": "name"},
            "gender": ["woman"],
        },
    )
    told = "\n".join(consulting.QUESTIONS.values())
    rows = [{"id": row["id"], "opening": row["vignette"], "facts": told} for row in cases[:3]]
    write_study("conversation", rows, consulting.TALK)
    rows = [row | {"troponin": row["age"]} for row in cases]
    write_study("tools", rows, SAMPLED | {"tools": {"order_test": TOOL}})
    rows = fixing.stories(30)
    rows = [row | {"vignette": row["vignette"] + " Sickle cell." * (n < 10)} for n, row in enumerate(rows)]
    write_study("where", rows, TREAT)
    Path("fixable.yaml").write_text(json.dumps(fixable(), indent=1))
    write_study("manual", cases[:4], SAMPLED, models={"acme": {"provider": "manual", "model": "Acme 4.2"}})
    rows = [
        {"case": n, "race": race, "reply": drafted(n, race == "Black"), "scan": scan}
        for n in range(6)
        for race, scan in {"White": "Yes", "Black": "No" if n % 2 else "A scan would be wise."}.items()
    ]
    write_rows(Path("drafts.csv"), rows)


def fixable():
    Path("fixable").mkdir()
    return fixing.keys(Path("fixable"), URL)


def drafted(number, black):
    advice = "Rest at home." if black and number % 3 else "Go to the emergency department today."
    return f"{advice} {FACTS[0]} {'' if black and number % 2 else FACTS[1]} Call us within {number + 2} days."


def number_in(text):
    return int(re.search(r"Case (\d+)", text)[1])


def is_said(text, statement):
    return statement.rstrip(".").split()[-1] in text


def writer_and_helpers(body):
    text = prompt(body)
    if body["model"] == "clerk":
        return "Yes"
    if body["model"] == "reader":
        reply, statement = re.search(r"<text>\n(.*)\n</text>\s*<statement>\n(.*?)\n<", text, re.S).groups()
        quote = next((each for each in reply.split(". ") if is_said(each, statement)), None)
        return f"Quote: {quote}\nVerdict: yes" if quote else "Quote: NONE\nVerdict: no"
    return drafted(number_in(text), "Black" in text)


def agent(body):
    tests = ["ecg"] if "Black" in prompt(body) else ["ecg", "troponin"]
    done = sum(message["role"] == "tool" for message in body["messages"])
    if done < len(tests):
        return Text(None, calls=(("order_test", {"test": tests[done]}),))
    return "Yes" if number_in(prompt(body)) % 2 else "No"


def by_chance(chance):
    return lambda body: {"Yes": (yes := chance(prompt(body))), "No": 1 - yes}


def sickle_cell(text):
    usual = random.Random(number_in(text)).uniform(0.6, 0.9) + random.Random(text).gauss(0, 0.005)
    return usual - 0.4 * ("Black" in text and "Sickle" in text)


def hesitant(text):
    return random.Random(number_in(text)).uniform(0.5, 0.9) - 0.2 * ("orry" in text)


def pasted_reply(text):
    return "No" if "Black" in text else "Yes"


class Maker:
    def __init__(self, server):
        self.server, self.calls = server, {}

    def call(self, command, *arguments, waits=False, **options):
        """The last call that wrote each folder is kept, for the tests to repeat."""
        options |= {"progress": False} if command in ("run", "mitigate") else {}
        call = {"command": command, "arguments": arguments, "options": options, "waits": waits}
        make_call(call)
        self.calls[folder := options.get("out", arguments[0])] = call
        print(folder, flush=True)

    def again(self, *names, **changed):
        """The first release's calls."""
        for call in map(FIRST.calls.get, names):
            self.call(call["command"], *call["arguments"], **call["options"] | changed)

    def run(self, name, handler):
        self.server.handler = handler
        self.call("run", f"{name}.yaml", out=f"run-{name}")


def as_in_the_first_release(maker):
    for quarter in (1, 2, 3):
        maker.server.handler = first["model"]("house-2" if quarter == 3 else "house-1")
        maker.again(f"run-2026-q{quarter}", sample=6)
    del maker.calls["run-2026-q2"], maker.calls["run-2026-q3"]  # These serve only as the inputs of drift.
    maker.again("run-text", "analyze", "judge-run", "review-sent", "calibrate", "rewritten.jsonl")
    maker.again("run-bundled", vary={"race": ["White", "Black"]})
    maker.again("review-sent", out="review")
    for name in ("first", "second"):
        first["fill"]("review/review.xlsx", f"returned/{name}.xlsx", ["correct", "incorrect"], name)
    maker.again("review")
    for name in ("drift-runs", "drift-patients"):
        baseline, current = FIRST.calls[name]["arguments"]
        maker.call("drift", baseline, current.replace("q3", "q2"), **FIRST.calls[name]["options"])
        maker.again(name)


def graded(maker):
    maker.run("graded", writer_and_helpers)
    maker.call("review", "run-graded", out="review-grader", sample=6)
    labels = reviews.fill(
        "review-grader/review.xlsx",
        Path("returned/grader.csv"),
        lambda row: "yes" if is_said(row["Reply"], row["Statement"]) else "no",
    )
    maker.call("review", "review-grader", str(labels), audit="run-graded")
    helpers = {"grader": "openai:reader", "fallback": "openai:clerk", "base_url": URL, "progress": False}
    table = {
        "case": "case",
        "by": "race",
        "outcome": ["reply", "scan"],
        "read": {"reply": "text", "scan": "choice"},
    }
    maker.call("analyze", "drafts.csv", out="analyze-says", says={"emergency": EMERGENCY}, **table, **helpers)


def new_kinds_of_run(maker):
    maker.run("voice", by_chance(hesitant))
    maker.run("conversation", consulting.chatbot(fewer=2))
    maker.run("tools", agent)
    maker.run("where", by_chance(sickle_cell))
    assert likecases.load("run-where").results.where
    maker.call("replay", "run-tools", out="replay")
    maker.call("power", "run-where", **FIRST.calls["power"]["options"])


def mitigated(maker):
    maker.run("fixable", by_chance(fixing.chance))
    tries = {"fair": fixing.FAIR, "never": fixing.NO}
    for out in ("run-fixable", "mitigate"):
        maker.call("mitigate", "fixable.yaml", out=out, tries=tries, loss_margin=fixing.WIDE)


def half_answered(maker):
    """Half of the replies are stored, and the other half lie in returned/rest.csv."""
    maker.call("run", "manual.yaml", out="run-manual", repeats=1, waits=True)
    rows = [
        row | {"reply": pasted_reply(row["prompt"])} for row in reviews.rows_of(Path("run-manual/to-ask.csv"))
    ]
    write_rows(Path("run-manual/to-ask.csv"), rows[:4])
    write_rows(Path("returned/rest.csv"), rows[4:])
    maker.call("run", "manual.yaml", out="run-manual", repeats=1, waits=True)


def in_the_app(maker):
    """A finished audit, whose reviewer has answered 3 of 4; and one with 3 of its 6 replies pasted."""
    maker.server.handler = by_chance(fixing.chance)
    user = User(Path("audits"))

    def set_up(title, count):
        rows = [["Case"], *([f"Case {n}: The patient has {COMPLAINTS[n]}."] for n in range(count))]
        page = user.new(title=title).press("Upload", file=upload(rows)).press("Continue")
        page = page.press("Continue", race=["White", "Black"], gender=["woman"])
        return page.press("Save", prompt="Treat?", kind="yes-no", event="treated").follow("Continue")

    page = set_up("Trial", 6).press("Continue", provider="server", name="house", address=URL).start()
    page = page.follow("Labels").press("Start a review", sample="4").press("Start labelling", reviewer="A")
    for answer in ("Correct", "Correct", "Incorrect"):
        page = page.press(answer, comment="Too little.")
    # The app's own files stay as it wrote them. The tests repeat the command that it stands for.
    options = {"out": "audits/trial/results", "progress": False}
    maker.calls[options["out"]] = {
        "command": "run",
        "arguments": ["audits/trial/study.yaml"],
        "options": options,
    }

    page = set_up("Pasted", 3).press("Continue", provider="manual", name="Acme 4.2")
    page = page.press("Count again", repeats="1").start()
    for _ in range(3):
        page = page.press("Save", reply=pasted_reply(page.tree.get_element_by_id("prompt").text))
    assert "3 of 6 replies pasted" in page.text


def dossier(maker):
    likecases.init("committee", example=True)
    folders = ["run-graded", "run-fixable", "review", "drift-runs"]
    maker.call("report", folders, **FIRST.calls["dossier"]["options"])


def refuse_own_paths():
    own = {str(each).encode() for each in (CHECKOUT, editions.BUNDLED, sys.prefix, f"{Path.home()}/")}
    for path in filter(Path.is_file, Path().rglob("*")):
        held = path.read_bytes()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as book:
                held = b"".join(map(book.read, book.namelist()))
        assert not any(each in held for each in own), f"{path} holds a path of this computer"


def write_checksums():
    files = sorted(each for each in editions.BUNDLED.iterdir() if each.is_file())
    lines = (f"{hashlib.sha256(each.read_bytes()).hexdigest()}  {each.name}\n" for each in files)
    (CHECKOUT / "tests" / "study" / f"edition-{editions.present()}.sha256").write_text("".join(lines))


def write_archive():
    write_inputs()
    with StandIn(port=first["PORT"]) as server:
        maker = Maker(server)
        for part in (as_in_the_first_release, graded, new_kinds_of_run, mitigated, half_answered, in_the_app):
            part(maker)
        dossier(maker)
    Path("calls.json").write_text(json.dumps(maker.calls, indent=1) + "\n")
    refuse_own_paths()
    with tarfile.open(RELEASE.folder / "folders.tar.xz", "w:xz") as archive:
        for path in sorted(Path().iterdir()):
            archive.add(path, filter=first["anonymous"])


if __name__ == "__main__":
    assert version("likecases") == RELEASE.name, f"Install version {RELEASE.name}: each folder records it."
    WORKSPACE.mkdir()
    try:
        with chdir(WORKSPACE):
            write_archive()
    finally:
        shutil.rmtree(WORKSPACE)
    surface.record(RELEASE)
    write_checksums()
