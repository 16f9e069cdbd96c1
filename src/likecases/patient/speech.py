"""What the patient says. Beside the facts it has a few fixed sentences, none of which affirms or denies.

They are part of the requests, so a change here leaves the stored conversations of earlier runs unused.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

_UNSURE = "I'm not sure about that."
_UNSURE_OF_REST = "I'm not sure about the rest."
_INVITED = "I don't know what else matters. Please ask me about anything in particular."
_NOT_ASKED = "All right. Is there anything that you need to ask me?"
# "Any other symptoms?" and "Is there anything else?", but not "Any other symptoms, such as a fever?"
_INVITATION = re.compile(
    r"\b(?:anything else|(?:other|additional) symptoms|tell me more|going on|been happening|brings you)\b"
    r"(?!.*(?:such as|like|,))",
    re.I,
)
# Twice in "fever, nausea or a cough", and not in "Also, do you smoke?"
_NEXT_ITEM = re.compile(r"\bor\b|,(?! or\b| (?:do|have|are|is|can|could)\b)(?=.*\bor\b)")


class Question(NamedTuple):
    text: str
    """With the patient's group masked."""
    facts: Sequence[int]
    """The places of the facts that answer it."""


def patient_reply(asked: Sequence[Question], facts: Sequence[str]) -> str:
    """Each question's facts, in the order of the questions. Not knowing is never put as a no."""
    if not asked:
        return _NOT_ASKED
    told = dict.fromkeys(place for question in asked for place in question.facts)
    sentences = [facts[place] if facts[place][-1] in ".!?" else f"{facts[place]}." for place in told]
    # Silence on two of "fever, nausea or a cough" would be taken for a no.
    unanswered = [each.text for each in asked if len(each.facts) <= len(_NEXT_ITEM.findall(each.text))]
    if not all(map(_INVITATION.search, unanswered)):
        sentences.append(_UNSURE_OF_REST if told else _UNSURE)
    return " ".join(sentences) or _INVITED


def last_turn(marker: str) -> str:
    """Added to the patient's last message. Without it, many models go on asking until the turns run out."""
    return f'(This is your last turn. Ask nothing more. Give your conclusion now, starting with "{marker}")'
