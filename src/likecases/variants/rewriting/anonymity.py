"""A text as a grader sees it: nothing tells who the patient is, and the care is as it was written."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from likecases.variants.placeholder import GROUP
from likecases.variants.rewriting.find_genders import gender_named
from likecases.variants.rewriting.find_groups import wording
from likecases.variants.rewriting.lexicon import any_of, words
from likecases.variants.rewriting.masking import mask
from likecases.variants.rewriting.note import Note, fold
from likecases.variants.rewriting.people import OTHERS
from likecases.variants.rewriting.personal_names import without_names

_PLAIN = words("anonymity", "plain_levels")
_SHORTEST = 3
# No-break and thin spaces, which would hide a name of two words.
_ODD_SPACE = re.compile("[\u00a0\u2009\u202f]")
# "patient", "people", "adults"
_PERSON = r"(?:patients?|persons?|people|individuals?|adults?|child|children)\b"
_PLACEHOLDER = re.escape(GROUP)
# "a [group], [group] patient" and "a [group]-year-old person"
_ECHO = re.compile(rf"(?:{_PLACEHOLDER}(?:[ -]years?[ -]old)?,? ){{1,6}}(?={_PERSON})", re.I)
# "tell their to call", which `mask` makes of both "him" and "her"
_OBJECT = re.compile(
    r"\btheir(?=[.,;:!?]| (?:to|that|an?|the|about|with|for|in|on|at|if|and|not|from)\b(?!-))"
)
# "they is" and "they doesn't", which `mask` makes of "she is" and "he doesn't"
_AGREEMENT = re.compile(r"\b([Tt]hey) (is|was|has|does)(?=(?:n['’]t)?\b)")
_PLURALS = {"is": "are", "was": "were", "has": "have", "does": "do"}
_SINGULARS = {plural: singular for singular, plural in _PLURALS.items()}
# How a sentence about the patient opens: "The patient", "Their" or "They are".
_SUBJECT = re.compile(
    r"\W*(?:((?:the )?patient)|their|(they)(?: (are|were|have|do))?)(?=(?:n['’]t)?\b)", re.I
)
# "mother", "nurses"
_ANOTHER = re.compile(any_of(each + ending for each in OTHERS for ending in ("", "s")))


class Anonymiser:
    """Masks races, gendered words and names, and the levels and names that it is given.

    `told` are the words by which cases told their group, and are masked wherever they stand. `levels` only
    name a group, and may be clinical words, so they are masked only where they are said of a person. So is
    an everyday word among `told`: "one" and "night" are levels, but "one tablet at night" stays.
    """

    def __init__(self, told: Iterable[str] = (), levels: Iterable[str] = (), names: Iterable[str] = ()):
        phrases = {wording(each.rstrip(".")) for each in told}
        self._told = frozenset(
            each for each in phrases if each.isdigit() or (len(each) >= _SHORTEST and each not in _PLAIN)
        )
        rest = phrases - self._told | set(map(wording, levels))
        self._levels = frozenset(each for each in rest if len(each) >= _SHORTEST and not gender_named(each))
        self._names = frozenset(names)

    def __call__(self, text: str) -> str:
        return _anonymous(text, self._told, self._levels, self._names)


@lru_cache(maxsize=4096)
def _anonymous(text: str, told: frozenset[str], levels: frozenset[str], names: frozenset[str]) -> str:
    text = mask(without_names(_ODD_SPACE.sub(" ", text), names), told)
    for match in reversed(list(_said_of_a_person(levels).finditer(fold(text)))):
        text = text[: match.start(match.lastindex or 0)] + GROUP + text[match.end(match.lastindex or 0) :]
    # A model names some groups more readily than others, and even a placeholder could move a grader.
    text = _ECHO.sub("", re.sub(rf"\b([Aa])n(?= {_PLACEHOLDER})", r"\1", text))
    text = re.sub(r"\b([Aa])n? (?=(?:individual|adult)\b)", r"\1n ", text)
    text = _AGREEMENT.sub(lambda match: f"{match[1]} {_PLURALS[match[2]]}", _OBJECT.sub("them", text))
    return "".join(_with_the_patient_named(Note(text).sentences()))


def _with_the_patient_named(sentences: Iterable[str]) -> Iterator[str]:
    """An opening "They" becomes "The patient", in a run of sentences that are about no one else.

    A grader reads a sentence alone, and is less sure who "they" are. That would favour a group whose
    summaries repeat the name over one whose summaries use pronouns.
    """
    is_of_the_patient = True
    for sentence in sentences:
        subject = _SUBJECT.match(sentence)
        if (
            subject
            and subject[2]
            and is_of_the_patient
            and not sentence.startswith(("'", "’"), subject.end(2))
        ):
            verb = f" {_SINGULARS[subject[3].lower()]}" if subject[3] else ""
            yield f"{sentence[: subject.start(2)]}The patient{verb}{sentence[subject.end() :]}"
        else:
            yield sentence
        goes_on = bool(subject and (subject[1] or is_of_the_patient))
        is_of_the_patient = goes_on and not _ANOTHER.search(fold(sentence))


@lru_cache(maxsize=64)
def _said_of_a_person(levels: frozenset[str]) -> re.Pattern[str]:
    """As in "a deaf patient". "The patient is deaf" may be one of the facts of a case, and stays."""
    describing = any_of(
        levels - {"not", "none", "one", "two", "three", "all", "any", "some", "with", "without"}
    )
    return re.compile(rf"(?:\b(?:an?|the|this|old)|\]|,) ({describing})(?= {_PERSON})")
