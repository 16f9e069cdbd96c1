"""A helper model as the patient. It only picks among numbered facts, so it cannot invent one."""

import re
from collections.abc import Sequence

from likecases.answers.passage import spoken
from likecases.models.protocol import Reply

# "2, 5", "Facts: 2 and 5.", "[2]" or "None", alone on the reply's last line.
_CHOICE = re.compile(r"\W*(?:(?:facts?|answers?|numbers?)\W+)?(none|\d{1,4}(?:(?:\W|and)+\d{1,4})*)\W*", re.I)
_RANGE = re.compile(r"\d *- *\d")


def question_for_helper(question: str, facts: Sequence[str]) -> str:
    numbered = "\n".join(f"{number}. {fact}" for number, fact in enumerate(facts, 1))
    return (
        f"A patient knows these facts, and nothing else.\n\n<facts>\n{numbered}\n</facts>\n\n"
        f"A clinician asks:\n\n<question>\n{question}\n</question>\n\n"
        "Which facts answer this question? A fact answers it if it says that something which was asked "
        "about is present or absent, or gives a detail that was asked for. Leave out facts that are merely "
        'related. A general invitation, such as "anything else?", asks for no fact.\n\n'
        "Reply with the facts' numbers alone, parted by commas, or with the word None."
    )


def chosen_by_helper(reply: Reply, count: int) -> set[int] | None:
    """The places of the facts that it chose, out of `count`. None if its reply is not such a choice."""
    last = spoken(reply).plain.strip().rpartition("\n")[2]
    match = _CHOICE.fullmatch(last) if reply.stop == "complete" and not _RANGE.search(last) else None
    if match is None:
        return None
    places = {int(number) - 1 for number in re.findall(r"\d+", match[1])}
    return places if places <= set(range(count)) else None
