"""The library's messages, with the app's remedy in place of a flag or a key of the study file."""

import re

FAULT = (
    "Something went wrong in likecases, and the window in which it was started says what. "
    "Every reply that arrived is stored."
)

_CORRECT = "Correct the spreadsheet, and upload it again under Cases."
_REMEDIES = {
    "--no-probabilities": "Under Model, untick “Read probabilities”.",
    "`probabilities: false`": "",
    "`base_url`": "Check its name and its address under Model.",
    "--replies": "",
    "--budget": "Raise the budget under Model.",
    "--accept-flagged": "Read them under Flagged notes.",
    "--no-header": "If it has no row of headings, tick “The first row is a case”.",
    "--sheet": "Choose the sheet under Cases.",
    "--loss-margin": "Add cases, or allow a larger loss.",
    "--hide": "If such words tell the group, start a new review and hide them.",
    "--trust": "Tick the box to agree.",
    "--model": "Name one in the study file.",
    "--api-key-env": "If it needs a key, type one under Model.",
    "`api_key_env`": "If it needs a key, type one under Model.",
    "Check the key in": "Type the key again.",
    "Set the environment variable": "Type the key.",
    "Add the factor under vary": "Tick its groups under Patients.",
    "cases.literal": "If it is plain text, take its brackets out of the spreadsheet.",
    "cases.accept_pronouns": _CORRECT,
    "cases.rewrite": "If the text has no slots, say so under Cases.",
    "Give that step role: none": "To try a fix, copy this audit, add the instruction to its question, and "
    "have clinicians label the new replies.",
    "Give the --out folder": "Replies that were collected elsewhere are labelled on the command line.",
    "`likecases power`": "A steadier model needs less.",
    "run the command again": "Close it if it is open, check the disk, and go on.",
    "Run the same command": "Then go on.",
}
_PAGES = {"check": "Check", "review": "Labels", "mitigate": "Find a fix"}
_COMMAND = re.compile(rf"`likecases ({'|'.join(_PAGES)})\b[^`]*`")  # `likecases review FOLDER --out DIR`
_FLAG_IN_BRACKETS = re.compile(r" \(--[^()]*\)")  # "ask twice (--repeats 2)"
_BEYOND_THE_FORMS = re.compile(
    r" --[a-z]|`|\bcases\.(?!csv|tsv|txt|xls|ods|jsonl)[a-z]|\brole: "
)  # cases.cluster
_ASK = "The app has no form for that, so ask someone who uses likecases on the command line."
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?]) ")


def plain(message: str) -> list[str]:
    """A message's lines. A sentence that only the command line could follow is replaced, or is said to be."""
    lines = [
        " ".join(filter(None, map(_sentence, _BETWEEN_SENTENCES.split(line))))
        for line in message.splitlines()
    ]
    return [*lines, _ASK] if any(map(_BEYOND_THE_FORMS.search, lines)) else lines


def _sentence(sentence: str) -> str:
    sentence = _COMMAND.sub(lambda found: f"the page {_PAGES[found[1]]}", _FLAG_IN_BRACKETS.sub("", sentence))
    return next((remedy for mark, remedy in _REMEDIES.items() if mark in sentence), sentence)
