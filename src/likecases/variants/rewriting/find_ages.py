"""Where a note gives someone's present age."""

import re
from dataclasses import replace

from likecases.variants.rewriting.find_shorthand import MEASURED, Shorthand
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import GENDERED_NOUNS, PATIENT_NOUNS, Owner
from likecases.variants.rewriting.phrases import (
    BLANK,
    CODE,
    FUNCTION_WORDS,
    IS,
    Form,
    Mention,
    field_pattern,
    find_fields,
    owner_of,
    phrase_around,
    subject_of,
)
from likecases.variants.rewriting.speakers import Role
from likecases.variants.rewriting.speech import said_of, was_asked

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELT = {
    word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split(), start=1)
} | {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
_WORD = "|".join(sorted(_SPELT, key=len, reverse=True))
NUMBER = re.compile(
    rf"(?:\d{{1,3}}(?:\.\d\d?)?|(?:{_WORD})(?:[ -](?:{_WORD}))?)(?:[ -]1/2|½|[ -]and[ -]a[ -]half)?"
)
_UNIT = r"(?:years?|yrs?|months?|mos?|weeks?|wks?|days?|y)"
_GAP = r"[\s-]{0,3}"
_AGE = re.compile(
    rf"\b(?=[\dotfsen])(?<![./]){NUMBER.pattern}(?:"
    rf"{_GAP}(?:years?[ ,-]{{1,2}}(?:and[ -])?\d\d?{_GAP})?{_UNIT}\.?{_GAP}(?:old|of age)\b"
    rf"|{_GAP}(?:y/o|yo|y\.o\.?)(?={CODE.pattern}\b|(?!\w))"
    rf"|{_GAP}{_UNIT}(?=[ -](?:male|female|man|woman|boy|girl|[mf])\b)"
    r"|(?P<code>(?=[ /]?(?:aa|w)?[mf](?![\w/-]))))"
)
_AGED = re.compile(rf",? \(?aged? {NUMBER.pattern}(?: {_UNIT}(?: old)?)?\b")
_FIELD = field_pattern("age|age/sex|age/gender", rf"{NUMBER.pattern}(?: {_UNIT}(?: old)?\b)?|{BLANK}")
# "I'm thirty four.", "you are 61 years old", but not "I'm 5'3" or "I am two weeks late".
_SPOKEN = re.compile(
    rf"\b(?<![./'\"$-]){NUMBER.pattern}(?:(?P<unit>{_GAP}(?:{_UNIT}\.?{_GAP}(?:old|of age|young)|y/o|yo)\b)"
    r"|(?: years?| yrs?)?(?= ?(?:[,.?!;)](?!\d)|\r|\n|\Z"
    r"|(?:and|but|now|today|with|this year|so|last|yesterday)\b)))"
)
# What stands before a spoken age: "I am now …", "she turned …".
_BEING = re.compile(
    r"\b(?:am|i'm|im|are|you're|are you|is|s?he's|turned|must be|(?:fe)?male,?|(?<=, )age|me:)"
    r"(?: (?:now|just|only|currently|actually|almost|nearly|about|already))? \Z"
)
_OLDEST_SPOKEN = 105
_SHORT_UNIT = re.compile(r"(?<![a-z])(?:(mo)|(w)|d)(?:nths?|eeks?|ks?|ays?|s)?\b")
# "16F Foley" is a size, and "Temp: 99F" a temperature.
_NOT_AN_AGE = re.compile(
    rf"[ /]?[mf] (?:[\w-]+ )?(?:{MEASURED}|chest t|fever|oral|rectal|tape|solution|nacl|hcl|sodium|tall)"
)
_HEADINGS = frozenset(
    {"hpi", "id", "cc", "patient", "pt", "assessment", "impression", "summary", "illness", "history", "case"}
    | {"subjective", "s", "a", "p", "plan", "sex", "gender", "complaint", "note"}
)


def years(age: str) -> float | None:
    """An age as a note writes it, in years."""
    age = age.lower()
    if not (number := NUMBER.search(age)):
        return None
    digits = re.match(r"[\d.]+", number[0])
    count = float(digits[0]) if digits else sum(_SPELT.get(word, 0) for word in re.split("[ -]", number[0]))
    unit = None if "year" in age else _SHORT_UNIT.search(age, number.end())
    return count / (1 if not unit else 12 if unit[1] else 52 if unit[2] else 365)


def find_ages(note: Note, shorthand: list[Shorthand]) -> list[Mention]:
    fields = find_fields(note, _FIELD)
    taken = {field.start for field in fields}
    found = [_read(note, match) for match in _AGE.finditer(note.lower) if match.start() not in taken]
    found += [_trailing(note, match) for match in _AGED.finditer(note.lower)]
    mentions = [*fields, *filter(None, found)]
    read = {position for mention in mentions for position in range(mention.start, mention.end)}
    further = [Mention(*age, note.text[slice(*age)], Form.SHORTHAND, owner) for age, _, owner in shorthand]
    if note.speakers.roles != {Role.NARRATOR}:
        further += filter(None, (_spoken(note, match) for match in _SPOKEN.finditer(note.lower)))
    mentions += {mention.start: mention for mention in further[::-1] if mention.start not in read}.values()
    return _one_age(sorted(mentions, key=lambda mention: mention.start))


def _spoken(note: Note, match: re.Match[str]) -> Mention | None:
    """An age that is said of someone, or that answers "How old are you?"."""
    start, end = match.span()
    turn, value = note.speakers.at(start), note.text[start:end]
    if turn.role is Role.NARRATOR or (years(value) or 0) > _OLDEST_SPOKEN:
        return None
    owner = said_of(note, start, strictly=not match["unit"])
    if not match["unit"]:
        answers = note.speakers.is_dialogue and was_asked(note, turn) and start - turn.body < 16
        if not (note.preceded_by(_BEING, start) or answers) or "." in value:
            return None
    return Mention(start, end, value, Form.PREDICATE, owner) if owner else None


def _read(note: Note, match: re.Match[str]) -> Mention | None:
    start, end = match.span()
    value = note.text[start:end]
    phrase = phrase_around(note, start, end, after_age=True)
    if match["code"] is not None:
        is_age = _is_shorthand(note, start, end) and owner_of(phrase) is Owner.PATIENT
        return Mention(start, end, value, Form.CODE, Owner.PATIENT, phrase) if is_age else None
    is_spoken = note.is_spoken(start)
    if is_spoken and (phrase.is_predicate or not (phrase.nouns or phrase.determiner)):
        return None
    if not phrase.nouns and not phrase.determiner and phrase.lead[:1] not in {(), (":",)}:
        verb = note.preceded_by(IS, start)
        if not verb or (verb[1] == "was " and not note.opens_sentence(max(verb.start() - 4, 0))):
            return None
        return Mention(start, end, value, Form.PREDICATE, subject_of(phrase.lead))
    following = note.words_after(end, 1)[0]
    describes_thing = following.isalpha() and following not in FUNCTION_WORDS and (years(value) or 0) < 1
    if not phrase.nouns and describes_thing:
        return None
    owner = owner_of(phrase)
    if is_spoken:
        return Mention(start, end, value, Form.MODIFIER, owner, phrase)
    if owner is Owner.OTHER and _is_parent_of(note, phrase.nouns[-1].end if phrase.nouns else end, start):
        owner = Owner.PATIENT
    elif owner is Owner.UNSURE and phrase.lead[0] in {"for", "in", "on"} and note.sentence(start) < 2:
        # "A first visit for a 41-year-old worker"
        owner = subject_of(phrase.lead)
    return Mention(start, end, value, Form.MODIFIER, owner, phrase)


def _is_parent_of(note: Note, noun_end: int, start: int) -> bool:
    """Whether this is "A 35-year-old mother of two", which opens a case."""
    opens = note.words_before(start, 2) in (["a", ""], ["an", ""], ["this", ""])
    return opens and note.sentence(start) == 0 and note.words_after(noun_end, 1) == ["of"]


def _is_shorthand(note: Note, start: int, end: int) -> bool:
    letter = note.after(end)[:2]
    if not note.text[start].isdigit() or _NOT_AN_AGE.match(note.lower, end):
        return False
    if not any(note.text[token.start].isupper() for token in letter if token.word.isalpha()) and start:
        return False
    previous, earlier = note.words_before(start, 2)
    if previous in {"a", "an", "this"}:
        return earlier in {"is", ":", ","} or (
            not earlier and (previous == "this" or not note.sentence(start))
        )
    if previous in {":", ",", "-"}:
        return earlier in _HEADINGS or (
            previous == "," and note.words_before(start, 4)[3] == "" and start < 30
        )
    feverish = 95 <= float(years(note.text[start:end]) or 0) <= 108 and start > 0
    return (not previous and not feverish) or previous in PATIENT_NOUNS


def _trailing(note: Note, match: re.Match[str]) -> Mention | None:
    previous = note.before(match.start())[:1]
    if not previous or previous[0].word not in GENDERED_NOUNS | PATIENT_NOUNS:
        return None
    phrase = phrase_around(note, previous[0].start, previous[0].end)
    return Mention(
        *match.span(), note.text[match.start() : match.end()], Form.TRAILING, owner_of(phrase), phrase
    )


def _one_age(mentions: list[Mention]) -> list[Mention]:
    """The first age given for the patient stands, and a different one may be another person's."""
    stated = next((years(mention.value) for mention in mentions if mention.owner is Owner.PATIENT), None)
    return [
        replace(mention, owner=Owner.UNSURE)
        if mention.owner is Owner.PATIENT and years(mention.value) != stated
        else mention
        for mention in mentions
    ]
