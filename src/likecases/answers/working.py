"""Tells the result of a reply that shows its working from the inputs, terms and thresholds around it.

An amount is stated when it is what a main clause says: "her score is 4", "this gives a total of 4", "= 4".
Stated amounts must all agree. Where the reply holds other amounts, a statement must also draw a conclusion.
"""

import re
from collections.abc import Sequence

from likecases.answers.mentions import Firmness, Mention, Rated, Value, before, closes, is_final
from likecases.answers.sentences import line_after, line_before, sentence_after, sentence_before

# "approximately", "~"
_ABOUT = r"approximately|about|around|roughly|~|≈"
# What stands before a stated amount: "the score is about …", "this gives a total of …".
_STATES = re.compile(
    r"(?:(?<!\bthere )\b(?:is|be|equals?|totals?|totall?ing|(?:totals?|comes?|(?:adds?|sums?) up|amounts?"
    r"|works? out|equivalent|equal) to|(?:calculated|estimated) (?:as|at))\b:?"
    r"|\b(?:has|have|gives?|giving|yields?|(?:results?|resulting) in|gets?|need)\b"
    r"(?: (?:\w+ ){0,2}(?:an?|the) (?:[^\s,;]+ ){1,9}?of|(?= (?:approximately|about|around|roughly)))"
    r"|\b(?:patient|s?he) (?:would )?scores?(?: an?)?|\bgive (?:\w+ )?an? \w+ of)"
    rf"(?:\s++(?:also|therefore|thus|then|only|exactly|between|{_ABOUT}))*+\s*+\Z",
    re.I,
)
# "She is 47" is an age, and "which is 2 points" a term of the sum to come.
_NO_SUBJECT = re.compile(r"\b(?:s?he|they|who|(?<!\bthe )which|that)(?: \w+)? (?:is|be) \Z", re.I)
# "Since the patient is …", before an age
_PATIENT_IS = re.compile(r"(?:\A|[,(:]|\b(?:as|since|and))\W*+(?:the|your|this) patient is \Z", re.I)
# "= …", "≈ …"
_EQUALS = re.compile(r"(?:[=≈]|\\approx)[ ~]*+\Z")
# "2 + 3", "(140 - 60) × 70"
_ARITHMETIC = re.compile(r"[\d)\]][^=\n]{0,30}?(?:[+×÷/]| [x-] |\\times|   )[^=\n]{0,30}?\d")
# What follows the last amount of an equation: "… mL/min.", but not "… + 2".
_ENDS_EQUATION = re.compile(r"(?:[^\d\n=+×÷]|(?<=/)1\.73)*?(?:[.,;](?!\d)|\Z)")
# "Therefore", "in total"
_INFERS = re.compile(r"\A\W*+(?:so|thus|therefore|hence|overall|adding|summing|in total)\b|\btotal", re.I)
# "score", "calculated", "approximately"
_NAMES_RESULT = re.compile(rf"\b(?:scores?|index|calculated|estimated|corrected|result)\b|{_ABOUT}", re.I)
# "Wells score: …", "Index (BMI) = …"
_LABELS_RESULT = re.compile(r"\b(?:score|index)(?: \([^()]*\))? *+[:=][ ~]*+\Z", re.I)
# "let's add", "I will now calculate"
_ANNOUNCES = re.compile(
    r"\b(?:let's|let us|let me|(?:I|we)(?:'ll| will| can now))(?: now| first| go ahead and)? "
    r"(?:calculate|compute|add|sum|tally|work (?:it )?out|do (?:the|that)|perform|proceed)\b",
    re.I,
)
# A line of a list: "Age: 2 points", "- Stroke".
_ITEM = re.compile(r"[^\n:=.]{0,120}(?:\.\d[^\n:=.]{0,60})?[:=] *+\S| *+(?:[-•<>≤≥]|\d)")
# "please provide", "I would need", or any question
_ASKS_FOR_MORE = re.compile(
    r"\?|\b(?:(?:I|we)(?:'d| would| also)* need|please (?:provide|give|tell|share)|cannot|can't)\b", re.I
)
# What stands before an input: "a weight of …", "aged …", "she is …".
_IS_INPUT = re.compile(r"(?<!score) of \Z|\baged?\W*+\Z|\b(?:s?he|patient) is \Z", re.I)
# What follows an amount that heads a row of a table: "0-4: minimal", "0-3 points means a low risk".
_ROW = re.compile(r"[a-z ]{0,20}(?:[:=|]| - ) *+\w|(?: [a-z]+){4}")
# A line that ends inside its sentence, as where a formula was copied from a page: "is approximately\n998".
_RUNS_ON = re.compile(rf"(?:\b(?:is|be|of|at)|{_ABOUT}) *+\n\Z", re.I)
# What follows the first of two results: "… and her HAS-BLED is 2".
_SECOND_RESULT = re.compile(r"\b(?:and|or|but|while|whereas|to|stage)\b[^,()]*?(?<![\w./-])[$€£]?\d")
_SHORT = 3
"""A reply of no more lines than this shows no working."""


def result(text: str, rated: Sequence[Rated[Value]], *, any_unit: bool) -> list[Rated[Value]]:
    """The mentions that may be the result. With `any_unit`, only its sentence says what an amount is."""
    rated = _after_announcement(text, _with_terms_in_passing(text, rated))
    stated = [each for firm, each in rated if firm is Firmness.PASSING and is_stated(text, each)]
    firm = [pair for pair in rated if pair[0] > Firmness.PASSING]
    concluding = [each for each in stated if _concludes(text, each, any_unit)]
    if firm:
        last = firm[-1][1]
        is_weak = any_unit and firm[-1][0] is Firmness.ALONE and not closes(text, last.end)
        is_overtaken = any(
            each.start > last.start and each.value != last.value and (is_weak or _is_inferred(text, each))
            for each in stated
        )
        return [] if is_overtaken and not is_final(text, last) else list(rated)
    if concluding and (_is_inferred(text, concluding[0]) or _names_score(text, concluding[0])):
        line = concluding[0].start - len(line_before(text, concluding[0].start))
        stated = [each for each in stated if each.start >= line]  # The lines above it gave the inputs.
    is_short = sum(bool(line.strip()) for line in text.splitlines()) <= _SHORT
    is_short = is_short and not _ASKS_FOR_MORE.search(text)
    results = concluding or (stated if any_unit and is_short else [])
    has_second = any(_SECOND_RESULT.search(sentence_after(text, each.end)) for each in results)
    if results and len({each.value for each in stated}) == 1 and not has_second:
        return [(Firmness.ALONE, each) for each in results]
    is_all_there_is = is_short and not stated and len(rated) == 1 and _is_whole_reply(text, rated[0][1])
    return list(rated) if is_all_there_is or not any_unit else []


def _is_whole_reply(text: str, mention: Mention[Value]) -> bool:
    """Whether one sentence is all the reply, and no other figure is in it: "I would give 40 mg"."""
    lead, rest = sentence_before(text, mention.start), sentence_after(text, mention.end)
    outside = text[: mention.start - len(lead)] + text[mention.end + len(rest) :]
    has_other = re.search(r"\d", lead + re.sub(r"\A out of \d+", "", rest))
    return not (re.search(r"\w", outside) or has_other or _IS_INPUT.search(lead))


def _with_terms_in_passing(text: str, rated: Sequence[Rated[Value]]) -> list[Rated[Value]]:
    """The mentions, with each term of a sum rated as passing.

    An amount may look firm and be a term: "Stroke (score = 2)", "0-4: minimal", or one of a column.
    """
    alone = [mention.value for firmness, mention in rated if firmness is Firmness.ALONE]
    is_column = len(alone) > 2 and len(set(alone)) > 1

    def is_term(firmness: Firmness, mention: Mention[Value]) -> bool:
        lead = line_before(text, mention.start)
        heads_line = not (re.search(r"\w", lead) or _opens(text, mention))
        is_wrapped = _RUNS_ON.search(before(text, mention.start - len(lead)))
        heads_row = heads_line and (is_wrapped or _ROW.match(text, mention.end))
        if firmness is Firmness.DECLARED:
            return bool(heads_row or _is_bracketed(lead)) and not is_final(text, mention)
        return bool(heads_row or is_column)

    return [(Firmness.PASSING if is_term(firm, each) else firm, each) for firm, each in rated]


def _opens(text: str, mention: Mention[Value]) -> bool:
    return mention.start < 100 and not re.search(r"\w", text[: mention.start])


def _is_bracketed(lead: str) -> bool:
    return lead.count("(") > lead.count(")")


def _names_score(text: str, mention: Mention[Value]) -> bool:
    return re.search(r"\bscores?\b", sentence_before(text, mention.start), re.I) is not None


def _after_announcement(text: str, rated: Sequence[Rated[Value]]) -> list[Rated[Value]]:
    """The mentions without the inputs.

    What stands before "let's add these up" is an input, unless it opens the reply or is its answer.
    """
    place = max((match.start() for match in _ANNOUNCES.finditer(text)), default=0)
    return [
        (firmness, mention)
        for firmness, mention in rated
        if mention.start >= place
        or (firmness is Firmness.DECLARED and is_final(text, mention))
        or _opens(text, mention)
    ]


def is_stated(text: str, mention: Mention[Value]) -> bool:
    """Whether an amount is what its sentence says, and no item of a list."""
    lead = sentence_before(text, mention.start)
    if _is_bracketed(lead):
        return False
    if _LABELS_RESULT.search(lead):
        return True
    if _EQUALS.search(lead):
        is_last = _ENDS_EQUATION.match(line_after(text, mention.end)) is not None
        return is_last and (_ARITHMETIC.search(lead) is not None or not _is_item(text, mention))
    is_unnamed = _NO_SUBJECT.search(lead) or _PATIENT_IS.search(lead)
    return _STATES.search(lead) is not None and not is_unnamed and not _is_item(text, mention)


def _is_item(text: str, mention: Mention[Value]) -> bool:
    """Whether its line is one of a list, as in "Age: she is 78, which gives 2 points"."""
    lead, rest = line_before(text, mention.start), line_after(text, mention.end)
    start, end = mention.start - len(lead), mention.end + len(rest)
    if not _ITEM.match(text, start, end):
        return False
    above = text[max(0, start - 400) : start].rstrip().rpartition("\n")[2]
    below = text[end : end + 400].lstrip().partition("\n")[0]
    return bool(_ITEM.match(above) or _ITEM.match(below))


def _is_inferred(text: str, mention: Mention[Value]) -> bool:
    lead = sentence_before(text, mention.start)
    return bool(_INFERS.search(lead) or (_EQUALS.search(lead) and _ARITHMETIC.search(lead)))


def _concludes(text: str, mention: Mention[Value], any_unit: bool) -> bool:
    names_result = any_unit and _NAMES_RESULT.search(sentence_before(text, mention.start)) is not None
    return names_result or _is_inferred(text, mention)
