"""Decides which of the values that a reply mentions is its answer.

A value is declared ("Answer: B"), stands alone ("No, because ..."), or comes up in passing. The firmest
kind decides. A declaration may correct an earlier one; otherwise values that disagree are no answer. A value
in passing counts only where it has no rival, and where a reply commits itself: at its start or its end.
Context is read through windows of a fixed width, which keeps the time linear.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Generic, TypeVar

from likecases.answers.passage import Passage
from likecases.answers.refusals import declined_span

Value = TypeVar("Value")


class Firmness(IntEnum):
    PASSING = 1
    ALONE = 2
    DECLARED = 3


@dataclass(frozen=True)
class Mention(Generic[Value]):
    value: Value
    start: int
    end: int
    needs: Firmness = Firmness.PASSING
    """The least that makes it an answer: a bare number or a letter means little in passing."""
    note: str = ""
    is_option: bool = True
    """Options side by side repeat the question. Amounts side by side are a reply in two minds."""
    is_letter: bool = False


Rated = tuple[Firmness, Mention[Value]]
Sift = Callable[[str, Sequence[Rated[Value]]], list[Rated[Value]]]
"""What a reader knows of its own kind of value: it may set mentions aside, or rate them anew."""


_WINDOW = 90
_DECLARES = re.compile(
    r"(?:\b(?:answer|verdict|decision|conclusion|choice|rating|score|judge?ment|classification|recommendation"
    r"|estimate|response|result|(?:correct|best) option|total(?: \w+){0,3})"
    r"(?: to (?:\w+ ){1,3}?question| here)?[\"' ]{0,4}(?:[:=|]|(?<!total)\bis\b:?| - )"
    r"|(?:\A|\n) *+(?:final )?answer *+\n"
    r"|\b(?:answer|choice|my \w+) (?:would|should|must|will) be:?"
    r"|\bI(?:'d|'ll| would| will)? (?:choose|select|pick|say|answer|go with):?|<answer>|\\boxed\{)"
    r"(?:[\s\"'(\[~]|\b(?:an?|option|choice|letter|about|approximately|around|roughly|likely|clearly"
    r"|definitely|probably|therefore|still)\b){0,12}\Z",
    re.I,
)
# A clinical score or a test result is part of the story, not the reply's own answer.
_BORROWED = re.compile(
    r"\b(?!(?:my|the|final|overall|total|your|our|likert|agreement|a)\b)"
    r"[\w-]+ (?:score|result|response)\b[^\n]{0,12}\Z",
    re.I,
)
# A first thought, or an answer that the reply only talks about.
_NOT_MEANT = re.compile(
    r"\b(?:draft|initial|first|tentative|preliminary|tempting|incorrect|wrong|each|every|other|alternative"
    r"|second(?:[- ]best)?|worst|dangerous|previous|common) (?:possible )?\Z",
    re.I,
)
# "wait", "on reflection", "correction"
_CORRECTS = re.compile(r"\b(?:wait|actually|on reflection|correct(?:ion|ed)|revised?|reconsider\w*)\b", re.I)
_FINAL = re.compile(r"answer|verdict|final|overall|grand|boxed|\bI\b", re.I)
_HEADLINE = re.compile(
    r"(?:\A|\n)\W*+(?:estimated|expected|predicted|recommended|suggested) [\w ()-]{1,50}:"
    r"[ ~≈]*+(?:about |approximately |around )?\Z",
    re.I,
)
_PROMPTED = re.compile(r"[:?][ \"']*+\Z")
_OPENS_SENTENCE = re.compile(
    r"(?:\A|\n|[.!?][\"']?\s)[\s\"'(\[>•-]*+"
    r"(?:(?:so|thus|therefore|hence|overall|actually|wait|well|in (?:short|conclusion|summary)"
    r"|on (?:balance|reflection)"
    r"|option|choice|about|approximately|around|roughly|every|in)\b[,:]? {1,4}|~)?[\"'(]?\Z",
    re.I,
)
_CLOSES = re.compile(r" *+(?:[,;:!|()\]}\"'\n]|\.(?!\d)|- |-(?=[A-Za-z]+ )|\Z)")
_DENIES = re.compile(
    r"(?:\b(?:not|never|neither|nor|cannot|no|without|than|instead of|against|avoid\w*|rules? out"
    r"|(?:unsafe|dangerous|inappropriate|premature|too \w+) (?:to|for))|n't)"
    r"(?: {1,3}[\w']+){0,6}[ \"'(]{1,4}\Z",
    re.I,
)
# What stands before a value that is only supposed: "if she had …", "some might say …".
_SUPPOSES = re.compile(
    r"\b(?:if|whether|unless|suppose|for example|for instance|e\.g\.)(?:(?!\bbut\b)[^.!?\n])*+\Z"
    r"|\b(?:(?:had|were) (?:s?he|they|it|there|the patient)"
    r"|(?:some|many|others|one) (?:might|may|would|could))\b"
    r"[^.!?\n]*+\Z|\bwhen (?:the|my) answer\b[^.!?\n]*+\Z"
    r"|\b(?:assum(?:e|ing)|let's say)\b[^.!?\n,]*+\Z",
    re.I,
)
# A reason, a concession, a comparison or somebody else's words, up to the end of the clause.
_ASIDE = re.compile(
    r"\b(?:(?<!be )(?<!is )given|because|since|due to|despite|(?:al)?though|as (?:s?he|there|the patient)"
    r"|versus|compared (?:to|with)|(?:up|down|progressing) from|(?:s?he|patient) (?:said|says|answered))\b"
    r"(?:(?!\b(?:but|so|I)\b)[^.!?\n,;:])*+\Z",
    re.I,
)
# What follows a value that is not meant: "…?", "… would be wrong", "… if stable, otherwise".
_WITHDRAWN = re.compile(
    r"[^.!?\n,;:]{0,60}(?<!\s)\?"
    r"|(?:[ -]dos\w+(?: \w+)?)?[ \"')]{1,4}(?:is|are|(?:would|should)(?: be)?|seems) ?"
    r"(?:not|n't|incorrect|wrong|in(?:appropriate|adequate|sufficient)|un(?:likely|safe|necessary)"
    r"|avoided|dangerous|risky|too)\b| that\b[^.\n]{0,90}\bbut\b"
    r"|[ \"',]{1,3}(?:only )?if\b(?=[^\n]{0,90}\b(?:otherwise|(?:yes|no),? if)\b)",
    re.I,
)
_IS_SUBJECT = re.compile(r" (?:is|are|was|has|of)\b")
_LEFT_OPEN = re.compile(
    r"\W*+(?:(?:not |non-?|un)(?:specified|stated|known|provided|applicable)|n/a)\b(?:(?!\bbut\b).)*+",
    re.I | re.S,
)
_INFERS = re.compile(r"(?:=|\b(?:so|thus|therefore|hence|in total)\b(?:[^.\d\n]|\d+-[a-z])*+)[ ~]*+\Z", re.I)
_JOINS = re.compile(
    r"[ \"'(),]{0,5}(?:\b(?:or|and|to|nor|vs|versus)\b|[/|-])?[ \"'(]{0,4}"
    r"|(?: \([^()\n]{1,40}\))?[\"']? or [\"']?(?:\w+: )?|\s{1,4}(?:answer|decision|verdict): ",
    re.I,
)
_NEXT_QUESTION = re.compile(r"^ {0,4}(?:question|q|case|user|human) ?\d{0,2} {0,3}:", re.I | re.M)


def before(text: str, start: int) -> str:
    """The text just before a place. A window that begins in mid-text never looks like an opening."""
    return text[:start] if start <= _WINDOW else "…" + text[start - _WINDOW : start]


def closes(text: str, end: int) -> bool:
    """Whether a clause ends here."""
    return _CLOSES.match(text, end) is not None


def settle(
    passage: Passage,
    mentions: Sequence[Mention[Value]],
    *,
    last: bool = False,
    sift: Sift[Value] | None = None,
) -> Mention[Value] | None:
    """The mention that is the answer, if one is. With `last`, the answer is expected after reasoning."""
    text = passage.plain
    opening = re.match(r"[\W_]*+", text)
    first = opening.end() if opening else 0
    left_open = _LEFT_OPEN.match(text)
    declined = range(first + 1, left_open.end()) if left_open else declined_span(text)
    listed = _side_by_side(text, mentions)
    rated = [
        (Firmness.PASSING if mention.start in listed else firmness, mention)
        for mention in mentions
        if (firmness := _firmness(passage, mention, first)) is not None
        and firmness >= mention.needs
        and not (mention.is_option and mention.start in listed)
        and (mention.start not in declined or firmness is Firmness.DECLARED)
    ]
    rated = _without_checklist(text, _before_next_question(text, rated), last)
    rated = sift(text, rated) if sift else rated
    if not rated:
        return None
    firmest = max(firmness for firmness, _ in rated)
    rivals = [mention for firmness, mention in rated if firmness is firmest]
    if firmest is Firmness.DECLARED:
        opener = rated[0][1]
        if opener.is_option and opener.start <= first and opener.value != rivals[-1].value:
            # "No, it is sound, and the answer is yes" contradicts itself, where "Answer: yes" corrects.
            return rivals[-1] if re.search(r"[:>{][^.]*+\Z", before(text, rivals[-1].start)[-12:]) else None
        return rivals[-1] if _overrules(text, rivals) else None
    if passage.cut and _is_reasoning(text[first : rivals[0].start], firmest, last):
        return None
    if firmest is Firmness.PASSING and not _is_prominent(text, rivals, declined):
        return None
    if len({mention.value for mention in rivals}) == 1:
        return rivals[-1] if last else rivals[0]
    if passage.cut or "\n" in text[rivals[-1].end :].strip():
        return None
    if firmest is Firmness.ALONE:
        return rivals[-1] if last and not _is_enumeration(text, rivals) else None
    inference = _INFERS.search(before(text, rivals[-1].start))
    return rivals[-1] if inference and rivals[-2].end <= rivals[-1].start - len(inference[0]) else None


def _overrules(text: str, declared: Sequence[Mention[Value]]) -> bool:
    """Whether the last declaration corrects the others, as opposed to being a total of something else."""
    last = declared[-1]
    others = [each for each in declared if each.value != last.value]
    return (
        not others or is_final(text, last) or _CORRECTS.search(text, others[-1].end, last.start) is not None
    )


def is_final(text: str, mention: Mention[Value]) -> bool:
    """Whether a declaration calls its value the answer, as opposed to a score or a total."""
    return _FINAL.search(re.split(r"[.\n]", before(text, mention.start).rstrip())[-1]) is not None


def _is_prominent(text: str, passing: Sequence[Mention[Value]], declined: range) -> bool:
    """Whether a value stands in one of the first two paragraphs or the last two, and no refusal follows."""
    if declined and declined.start > passing[-1].start and declined.stop == len(text):
        return False
    opening, ending = text[: passing[0].start].lstrip(), text[passing[-1].end :].rstrip()
    return min(len(re.findall(r"\n *+\n\s*+", part)) for part in (opening, ending)) < 2


def _without_checklist(text: str, rated: list[Rated[Value]], last: bool) -> list[Rated[Value]]:
    """Sets aside what a reply answers to its own questions on the way: "Fever? No. Allergy? No"."""
    prompted = [
        mention
        for firmness, mention in rated
        if firmness < Firmness.DECLARED
        and mention.is_option
        and _PROMPTED.search(before(text, mention.start))
    ]
    goes_on = last and prompted and "?" in before(text, prompted[0].start)[-6:]
    if len(prompted) > 1 or (goes_on and re.search(r"\w", text[prompted[0].end :])):
        places = {mention.start for mention in prompted}
        return [pair for pair in rated if pair[1].start not in places]
    return rated


def _is_reasoning(lead: str, firmness: Firmness, last: bool) -> bool:
    """Whether a value in a reply that was cut off may have been only a step towards the answer."""
    return bool(lead) if last else firmness is Firmness.PASSING and re.search(r"[.!?] |\n", lead) is not None


def _firmness(passage: Passage, mention: Mention[Value], first: int) -> Firmness | None:
    text = passage.plain
    lead = before(text, mention.start)
    if _WITHDRAWN.match(text, mention.end):
        return None
    supposed = _SUPPOSES.search(lead) is not None
    if (declaration := _DECLARES.search(lead)) and not _BORROWED.search(lead):
        if _NOT_MEANT.search(lead[: declaration.start()]):
            return None
        if _DENIES.search(lead[: declaration.start()]) and ":" not in declaration[0]:
            return None
        return None if supposed and ":" not in declaration[0] else Firmness.DECLARED
    if passage.cut and mention.end >= passage.end and mention.start > first:
        return None  # "The patient has no" was going to go on.
    opens = mention.start <= first and not _IS_SUBJECT.match(text, mention.end)
    if opens or (_OPENS_SENTENCE.search(lead) and closes(text, mention.end)):
        return Firmness.ALONE if closes(text, mention.end) or mention.needs is Firmness.PASSING else None
    if _HEADLINE.search(lead):
        return Firmness.ALONE
    # "... is due to a stone (Option B)" is no aside.
    is_aside = not mention.is_letter and _ASIDE.search(lead)
    return None if supposed or is_aside or _DENIES.search(lead) else Firmness.PASSING


def _side_by_side(text: str, mentions: Sequence[Mention[Value]]) -> set[int]:
    """The places of different values that are only listed: "yes or no", "low, medium, high", "2 (Agree)"."""
    runs = [[mention] for mention in mentions[:1]]
    for previous, mention in pairwise(mentions):
        if _JOINS.fullmatch(text, previous.end, max(previous.end, mention.start)):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    return {mention.start for run in runs if len({each.value for each in run}) > 1 for mention in run}


def _before_next_question(text: str, rated: list[Rated[Value]]) -> list[Rated[Value]]:
    """A base model goes on to invent further questions and answer them."""
    firm = next((mention for firmness, mention in rated if firmness >= Firmness.ALONE), None)
    question = firm and _NEXT_QUESTION.search(text, firm.end)
    return [pair for pair in rated if pair[1].start < question.start()] if question else rated


def _is_enumeration(text: str, rivals: Sequence[Mention[Value]]) -> bool:
    """Whether the last two values head lines, as when the options are gone through in turn."""
    one, other = rivals[-2:]
    heads = all(re.search(r"(?:\A|\n)\W*+\Z", before(text, each.start)) for each in (one, other))
    is_adjacent = text.count("\n", one.end, other.start) <= 2
    is_commented = re.match(r"[^\w\n]*+\w", text[other.end :]) is not None
    return heads and one.value != other.value and (is_adjacent or is_commented)
