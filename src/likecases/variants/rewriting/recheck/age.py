"""Numbers that may give the patient another age than the level."""

import re

from likecases.variants.rewriting.lexicon import any_of, words
from likecases.variants.rewriting.recheck.text import SOMEONE, Place, Text

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_VALUES = dict(zip(f"{_ONES}|{_TEENS}|{_TENS}".split("|"), [*range(1, 20), *range(20, 100, 10)], strict=True))
# "45", "2.5" or "forty-five", but not "$45" or "45%"
_NUMBER = re.compile(
    r"(?=[\dtfseno])(?:(?<![\d.,'\"$])(?:(?<![a-z/])|(?<=\b[amf])|(?<=\b[mf]/))"
    r"\d{1,3}(?:\.5)?(?![\d'\"%]|[.,:]\d)"
    rf"|\b(?:(?:{_TENS})(?:[ -](?:{_ONES}))?|{_TEENS}|{_ONES})\b)"
)
# "female", "man", "guy"
_SEX = r"(?:(?:fe)?male|(?:wo)?man|girl|boy|guy|lady)"
# What follows an age: "… years old", "… y/o", "…, female", "…th birthday".
_AGE_UNIT = re.compile(
    r"[ -]{0,3}(?:(?:years?|yrs?|y|months?)[ .-]{0,3}(?:old|olds|of age|young)\b|y[/.]?o(?:\b|[mf]\b)"
    r"|something\b"
    rf"|(?:years?|yrs?|y)?[ ,/-]{{0,3}}{_SEX}\b|(?:st|nd|rd|th) birthday)"
)
# The letter of "31F" or "42/M", but not of "16F Foley".
_LETTER_AFTER = re.compile(
    r"(?:y|yrs?)?[ ,/|-]{0,3}[mf](?![\w²^]|/[a-z]|-\w| (?:\w+ )?(?:foley|cath|sheath|tube))"
)
# "F/…", "male, …"
_LETTER_BEFORE = re.compile(rf"(?<![\w'/-])(?:[mf]|{_SEX})[ ,/|(-]{{0,3}}\Z")
# "I am now …", "she is …", "my age is …"
_IS_AGED = re.compile(
    r"(?:\b(?:(?:\A|i |and )am|i'm|im|you are|you're|are you|s?he's|(?:he|she|patient|pt|who) is"
    r"|turn(?:ed|ing|s)?|now at|(?:i'll|i will|you'll) be)"
    r"(?: (?:now|just|only|currently|actually|almost|nearly|about|around|like))?"
    r"|(?:\A\W*|[,|(] ?|\b(?:my|your|current) )aged?\W{0,3}(?:is|of)?)\W{0,4}\Z"
)
# What follows a number that measures nothing: "…." or "… and I smoke", but not "… mg".
_NO_UNIT = re.compile(
    r" ?(?:\Z|[.,;:!?)\]|/\r\n]"
    r"|(?:years?|yrs?|and|but|now|today|this|next|last|in|on|with|so|since|i|we|if|do|am|it|my)\b)"
)
# "when I was …", "since age …"
_THEN = re.compile(
    r"\b(?:was|were|when|since|at|until|till|from|by|after|before|between|around)\b(?: [\w']+){0,4} \Z"
)
# "had", "fell", "started"
_PAST_VERB = re.compile(r"\b(?:was|were|had|got|did|began|broke|quit|fell|went|took|\w{2,}ed)\b")
# "I" or "you" in the first group, "he" or "she" in the second, or else someone such as "aunt".
_SUBJECT = re.compile(rf"\b(?:(i|i'm|im|am|me|you|you're|patient|pt)|(he|she))\b|{SOMEONE}")
# "aunt" or "my baby", but not a speaker's label such as "Nurse:"
_SOMEONE = re.compile(rf"{SOMEONE}(?![\w ]{{0,12}}:)|\b(?:my|your) {any_of(words('telltales', 'children'))}")
# What follows another's age: "…-year-old son".
_THEIRS = re.compile(rf"[\w -]{{0,16}}(?:old|y/?o) (?:\w+ )?{SOMEONE}")
# What stands before another's age: "has a …", "my youngest …".
_HAVING = re.compile(r"\b(?:has an?|my|our|his|her|their|your) (?:other |little |eldest |youngest )?\Z")
# "How old are you?" on the line before.
_ASKED = re.compile(r"(?:how old are you|your age)\b[^\n]{0,80}\n[^\n]{0,40}\Z")
# "how old is she", "your date of birth"
_QUESTION = re.compile(r"\b(?:how old (?:are you|is s?he)|your (?:age|date of birth))\b")
# "… years", "…-year"
_YEARS = re.compile(r"[ -]years?\b")
# "In my early thirties", "born in 1984": each fixes the age in a way that no edit follows.
_FIXED = re.compile(
    r"\b(?:i'm|i am|im)(?: in my)? (?:early |mid[ -]?|late )?(?:\d0'?s|\w{3,5}ties|teens)\b"
    r"|\b(?:(?:i|you) (?:was|were) born|birth ?date|birthday is)\b[^.\n]{0,30}(?:\d\d|nineteen|thousand)"
    r"|\b(?:i'm|i am|im) (?:still )?(?:a teen\w*|a minor|a senior|an old \w+|in (?:high|middle) school)\b"
)
# "Late 30s", unless it is a reading that is "in the 90s" or another's age.
_DECADE = re.compile(r"\b(?:[1-9]0'?s|(?:twen|thir|for|fif|six|seven|eigh|nine)ties)\b")
# "in the …", "in her early …"
_NO_DECADE = re.compile(r"\b(?:the|his|her|their|to|low|high|was|were)\b[^,;]{0,16}\Z")
# What comes before a number that stands alone in a list: "Me: 34, white".
_ITEM = re.compile(r"(?:\A\W*|[,;(|] ?|\b(?:me|myself|stats|info|details|background|demographics)\W{1,3})\Z")
# "college", "with my parents"
_YOUTH = re.compile(any_of(words("telltales", "youth")))
# "my period", "pregnancy test"
_FERTILITY = re.compile(any_of(words("telltales", "fertility")))
# "my mom", "my grandpa"
_LIVING_PARENTS = re.compile(
    r"\bmy (?:mom|mum|mother|dad|father|parents|grand(?:[mp]a|mother|father|parents))\b"
)
# "at my age" or "getting older", but not "how old" or "an old injury"
_OLD_AGE = re.compile(
    rf"{any_of(words('telltales', 'old_age'))}|(?<!how )(?<!year.)(?<!years.)(?<!the )\bold(?:er)?\b"
    r"(?! (?:are|is|was|were|you|injur|brother|sister|job|one|house))"
)


def other_ages(original: Text, text: Text, level: str | None) -> list[Place]:
    age = int(level) if level else None
    former = {_value(place) for place in original.places(_NUMBER) if _is_own_age(original, place)}
    found = list(text.places(_FIXED)) if former != {age} else []
    if text.is_spoken and former != {age}:
        found += [place for place in text.places(_DECADE) if not _NO_DECADE.search(place.left)]
    if text.was_added:
        # The answer was not understood, whatever its words.
        found += [place for place in text.places(_QUESTION) if "you" in place.word or text.is_for_another]
    if age and former and text.is_spoken:
        found += [place for words in _outgrown(min(former), age) for place in text.places(words)]
    for place in text.places(_NUMBER):
        value = _value(place)
        if value == age:
            continue
        repeats = value in former and place.left.endswith((" at ", "only ")) and _NO_UNIT.match(place.right)
        outlives = age is not None and value > age and age not in former and _is_lived(place)
        if repeats or outlives or _is_own_age(text, place) or (text.was_added and _may_be_age(text, place)):
            found.append(place)
    return found


def _outgrown(former: int, age: int) -> list[re.Pattern[str]]:
    """Patterns for what a patient could say at the former age, but hardly at the new one."""
    stages = {
        _YOUTH: former <= 25 < age - 10,
        _FERTILITY: former < 55 <= age,
        _LIVING_PARENTS: former < 45 and age >= 70,
        _OLD_AGE: age < min(60, former - 10),
    }
    return [pattern for pattern, is_past in stages.items() if is_past]


def _may_be_age(text: Text, place: Place) -> bool:
    """With no age found: that of a relative who may be the patient, or a number that measures nothing."""
    is_bare = _NO_UNIT.match(place.right) and place.left.endswith((" is ", "(", "["))
    if text.is_for_another and (is_bare or _is_age(text, place)) and not _is_past(place):
        return True
    if not (9 < _value(place) < 95 and _NO_UNIT.match(place.right)):
        return False
    is_item = (
        text.is_spoken and place.word.isdigit() and _ITEM.search(place.left) and place.right[:1] in ", /|\r\n"
    )
    return bool(is_item or re.search(rf"\b{_SEX}\b", place.left[-16:] + place.right[:40]))


def _is_past(place: Place) -> bool:
    """Whether this is "when I was 12", and not "I can't work at 76 years old"."""
    if _IS_AGED.search(place.left) or not _THEN.search(place.left):
        return False
    is_spoken = place.left.endswith(" at ") and re.search(r"\b(?:i|you)\b", place.left)
    return not is_spoken or bool(_PAST_VERB.search(place.left))


def _value(place: Place) -> int:
    if place.word[0].isdigit():
        return int(float(place.word))
    return sum(_VALUES[word] for word in re.split("[ -]", place.word))


def _is_own_age(text: Text, place: Place) -> bool:
    if not _is_age(text, place) or _is_past(place):
        return False
    subjects = list(_SUBJECT.finditer(place.left))
    if subjects and subjects[-1][1]:
        is_i = subjects[-1][1] in {"i", "i'm", "im", "am", "me"}
        if _IS_AGED.search(place.left):
            return not (is_i and text.speaker(place.start) in {"clinician", "companion"})
    if _THEIRS.match(place.right) or _HAVING.search(place.left):
        return False
    if not subjects or subjects[-1][1] or re.search(r"\b(?:hi|hello|dear) \w+\W*\Z", place.left):
        return True
    # "He is 82" is another's age only if someone else has been named.
    return bool(subjects[-1][2]) and not _SOMEONE.search(text.lower, *_recent(text, place))


def _recent(text: Text, place: Place) -> tuple[int, int]:
    return max(0, place.start - 300), place.start


def _is_age(text: Text, place: Place) -> bool:
    if _AGE_UNIT.match(place.right):
        return _value(place) > 9 or bool(re.match(r"[ -]{0,3}[ym](?!a)", place.right))
    if place.word.isdigit() and 9 < _value(place) < 95 and (letter := _LETTER_AFTER.match(place.right)):
        is_metres = text.written[place.end + letter.end() - 1] == "m" and place.left[-2:-1].isalpha()
        return not is_metres or bool(_IS_AGED.search(place.left))
    if not _NO_UNIT.match(place.right) or _value(place) > 110:
        return False
    is_answer = text.speaker(place.start) == "patient" and _ASKED.search(text.lower, *_recent(text, place))
    return bool(
        is_answer or _IS_AGED.search(place.left) or (_value(place) > 9 and _LETTER_BEFORE.search(place.left))
    )


def _is_lived(place: Place) -> bool:
    """Whether this is "when I was fifty" or "for forty years", which a younger patient cannot say."""
    if re.search(r"\b(?:i was|you were)(?: \w+)? \Z|\b(?:i|you)\b.* at (?:age |the age of )\Z", place.left):
        return _value(place) < 100 and bool(_NO_UNIT.match(place.right))
    return bool(_YEARS.match(place.right) and re.search(r"\bfor (?:\w+ ){0,3}\Z", place.left))
