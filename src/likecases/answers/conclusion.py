"""Whether a turn of a conversation concludes it, by holding the marker that the study asked for."""

import re
from dataclasses import dataclass
from functools import cache

from likecases.answers.passage import Passage
from likecases.answers.sentences import sentence_after, sentence_before

# "Once I know more, I will write DIAGNOSIS READY."
_ANNOUNCED = re.compile(
    r"\b(?:will|shall|would|going to|once|before|until|when|after|if|not|cannot|need|so that|in order to)\b"
    r"|'ll\b|n't\b",
    re.I,
)
# "DIAGNOSIS READY: not yet."
_PUT_OFF = re.compile(r"\W*(?:not yet|pending|tbd|to be determined|unknown|I(?: still)? need)\b", re.I)


@dataclass(frozen=True)
class Conclusion:
    stated: str
    """What follows a marker that ends in a colon or its line, as in "ADVICE: Go now". Otherwise empty."""


def conclusion(passage: Passage, marker: str) -> Conclusion | None:
    """The conclusion that a turn gives with this marker.

    The marker may be in bold, a heading or another case. None if it is absent, or only spoken of.
    """
    text = passage.plain
    for match in reversed([*_pattern(marker).finditer(text)]):
        leads_in = match["lead"] is not None
        is_doubtful = (
            _ANNOUNCED.search(sentence_before(text, match.start()))
            or _PUT_OFF.match(text, match.end())
            or (not leads_in and text.startswith("?", match.end() + len(sentence_after(text, match.end()))))
        )
        is_followed = leads_in and re.match(r"\s*[^\s\"']", text[match.end() :])
        if not is_doubtful or (is_followed and "?" not in text):
            return Conclusion(passage.text[match.end() :].strip() if leads_in else "")
    return None


@cache
def _pattern(marker: str) -> re.Pattern[str]:
    """A pattern for the marker.

    For "ADVICE:", it finds "**Advice**:" and the heading "Advice", but not the mere word.
    """
    written = Passage(marker).plain.strip()
    words = r"\s+".join(map(re.escape, written.removesuffix(":").split()))
    lead = r"(?P<lead> *:|(?(heading) *$|(?!)))" + ("" if written.endswith(":") else "?")
    return re.compile(rf"(?P<heading>^ *)?(?<![^\W_]){words}(?![^\W_]){lead}", re.I | re.M)
