"""Words that may give the patient another gender than the level."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from likecases.variants.rewriting.lexicon import any_of, words
from likecases.variants.rewriting.recheck.text import I_OR_YOU_ARE, SELF, SOMEONE, Place, Text

# Words that lead on to someone else, as "with" does in "I am here with a man".
_LINKING = r"(?:to|with|by|for|of|from|that|who|when|if|seeing|dating|having|his|her|my)\b"
# "I'm a 41 year old ...", "as a single ...".
_OF_ONESELF = re.compile(
    rf"(?:{I_OR_YOU_ARE}|(?:\A|, )\W*(?:as|being)(?= an? ))"
    rf"(?:\W{{0,3}}\b(?!{_LINKING}|\w+ing an? )[\w']+\b){{0,7}}\W{{0,3}}\Z"
)
# "My doctor is a ...", "two children, a boy and a ...", "my husband (45...".
_OF_ANOTHER = re.compile(
    rf"(?<!hi )(?<!hello )(?<!dear )(?<!by ){SOMEONE}(?:'s)?"
    rf"(?: (?:who )?(?:is|was|are|were)|\W{{1,3}}(?=\d|an? |one |two |both )| ?[(\[])"
    rf"(?:\W{{0,3}}\b(?!{_LINKING}|i\b)[\w']+\b){{0,7}}\W{{0,3}}\Z"
)
# What follows "male" in "a male nurse".
_DESCRIBES_ANOTHER = re.compile(rf" (?:\w+ )?{SOMEONE}")
# "Has a 9-year-old ...", "hit by a ...".
_MET = re.compile(
    r"\b(?:has|have|had|by|with|to|from|delivered|bore|met|dating|of|and|on|saw|adopted)"
    r" (?:an?|one|two|another|some|this"
    r"|that|the same|\d) (?!(?:1[89]|[2-9]\d)\b)(?:[\w.-]+,? ){0,4}\Z"
)
# What follows a word that is no person: "… pattern baldness", "…-made".
_A_THING = re.compile(r"[ -](?:syndrome|spider|bite|pattern|pea|made)")
# What stands before a "man" that is only a cry: "oh …".
_A_CRY = re.compile(r"(?:\A|\b(?:oh|aw|ah|hey),?|,)\s*\Z")

# "31F", "42/M", "F27", "45 yo WM", "Sex M", "I (F)", and a letter alone in a list.
_LETTER = re.compile(
    r"(?=[\dmfyosgia,|(\[ ])(?:(?<![\w.°/])(?:[1-8]\d|9[0-4])(?:y|yrs?)?[ /,|(-]{0,3}([mf])"
    r"(?![\w²^'&]|/[a-z]|\.\w|-\w)"
    r"|(?<![\w°/'.-])(?<!\d )([mf])[ /,|(-]{0,3}[1-9]\d(?![\w%-]|[.,]\d)"
    r"|(?:\dy|\byo|\dyo|y/o|y\.o\.?|\bold)[ ,/(]{0,2}(?:[rl]h)?(?:aa|w)?([mf])\b(?![/'])"
    r"|\b(?:sex|gender)\b[^\w\n]{0,12}([mf])\b"
    r"|\b(?:i|me|i'm|am)(?: an?)? [(\[]?([mf])(?=[)\],.]| \d)"
    r"|(?:^|[(\[]|(?<![\d.]) )\d([mf])(?=[,)\]])"
    r"|(?:^|[,|] ?)([mf])(?= ?(?:[,|]|$)))",
    re.MULTILINE,
)
# What follows a size or a distance: "… Foley", "… away".
_MEASURE_AFTER = re.compile(
    r" (?:[\w-]+ ){0,3}?(?:foley|cath|sheath|tube|drain|stent|pigtail|introducer|guid|dilator"
    r"|cannula|fdg|walk|away)"
)
# What stands before a distance, a temperature or a figure's number: "walked …", "temp …".
_MEASURE_BEFORE = re.compile(
    r"\b(?:fig\w*|table|walk\w*|ran|run\w*|swim\w*|size|temp\w*|icd\S*)\b[^:]{0,24}\Z"
)

# What stands before a "miss" or "bud" that is no title: "I never …", "taste …".
_NO_TITLE = re.compile(
    r"(?:\b(?:i|we|they|to|a|near|or|not|never|might|will|would|may|taste|ear|(?:did|do|if) you)"
    r"|n't|\d) ?\Z"
)
# "HER2", "bundle of His", "he or she"
_NO_PRONOUN = re.compile(
    r"her[ -]?(?:2|neu)|his[ -](?:bundle|purkinje)|of his\b(?! \w)|bundle of his"
    r"|\b(?:s|he|his|him|she|her)(?:/| or )(?:he|his|him|she|her)\b"
)
# What stands before a form of address: "hello …", "thank you, …".
_SPOKEN_TO = re.compile(r"(?:\A|,|\b(?:hi|hello|hey|dear|you|thanks|yes|no|morning|afternoon))\s*\Z")
_BEFORE_NAMES = frozenset({"mr", "mrs", "ms", "miss", "mister"})
# What stands before another's title: "her husband, …", "seen by …".
_TITLE_OF_ANOTHER = re.compile(rf"(?:{SOMEONE}\W{{1,3}}|\b(?:by|of) )\Z")
# "Two boys" and "my girls" are someone's children, but "boys should play" takes the patient in.
_COUNTED = re.compile(
    r"\b(?:\d|two|three|four|five|six|twin|both|all|my|our|your|his|her|other|of) (?:\w+ )?\Z"
)
_EMOJI = {"man": re.compile("[♂👨👦👴🧔🕺]"), "woman": re.compile("[♀👩👧👵🤰🤱💃]")}
# So far may a pronoun stand from the last mention of the person whom it means.
_MEMORY = 600


@cache
def _pattern(gender: str, *lists: str) -> re.Pattern[str]:
    return re.compile(any_of(words("telltales", *(gender + name for name in lists))))


def other_genders(text: Text, level: str | None) -> list[Place]:
    found = []
    for gender in {"man", "woman"} - {level}:
        found += [place for place in text.places(_pattern(gender, "")) if _is_noun(text, place)]
        found += [place for place in text.places(_LETTER) if _is_letter(text, place, gender)]
        found += [place for place in text.places(_pattern(gender, "_address")) if _is_address(text, place)]
        found += [place for place in text.places(_pattern(gender, "_kin")) if _is_kin(text, place)]
        found += _pronouns(text, gender)
        found += text.places(_EMOJI[gender])
        if text.is_spoken:
            found += [
                place
                for place in text.places(_pattern(gender, "_plurals"))
                if not _COUNTED.search(place.left)
            ]
    return found


def is_of_another(text: Text, place: Place) -> bool:
    """Whether the words just before a description say that it is of someone who is not the patient."""
    if _OF_ONESELF.search(place.left):
        is_i = not re.search(r"\byou(?: are|'re)\b|\bare you\b", place.left)
        return text.speaker(place.start) in ({"clinician", "companion"} if is_i else {"patient", "companion"})
    return bool(_OF_ANOTHER.search(place.left)) and not (text.is_for_another and len(text.speakers) < 2)


def _is_noun(text: Text, place: Place) -> bool:
    if _A_THING.match(place.right) or is_of_another(text, place):
        return False
    if _OF_ONESELF.search(place.left):
        return True
    is_cry = place.word in {"man", "boy"} and _A_CRY.search(place.left) and place.right[:1] in ",.!"
    if (is_cry and not re.search(r"\d", place.left + place.right[:8])) or _DESCRIBES_ANOTHER.match(
        place.right
    ):
        return bool(is_cry) and text.speaker(place.start) == "clinician"
    is_patients_word = text.speaker(place.start) == "patient"
    return not (_MET.search(place.left) and (is_patients_word or not text.was_added))


def _is_letter(text: Text, place: Place, gender: str) -> bool:
    if place.word != ("m" if gender == "man" else "f") or is_of_another(text, place):
        return False
    if re.search(r"(?<!\d)\d\Z", place.left) and not (text.is_spoken and text.written[place.start].isupper()):
        return False
    is_metres = text.written[place.start] == "m" and re.search(r"\d \Z", place.left)
    if is_metres and not re.search(rf"(?:\A\W*|{I_OR_YOU_ARE} ?)\d\d \Z", place.left):
        return False
    return not (_MEASURE_AFTER.match(place.right) or _MEASURE_BEFORE.search(place.left))


def _is_address(text: Text, place: Place) -> bool:
    if not _is_title(text, place):
        return False
    speaker = text.speaker(place.start)
    if re.search(rf"{I_OR_YOU_ARE} \Z", place.left):
        return not is_of_another(text, place)
    if re.match(r"\.? ?[A-Z]", text.written[place.end : place.end + 3]) and place.word in _BEFORE_NAMES:
        return speaker != "patient" and not _TITLE_OF_ANOTHER.search(place.left)
    if speaker:
        return speaker == "clinician" and ("patient" in text.speakers or not text.has_guest)
    # "Hello sir, I have a cough" is said to the doctor.
    return not (_SPOKEN_TO.search(place.left) and SELF.search(text.lower, 0, 200) and place.right[:1] != "?")


def _is_title(text: Text, place: Place) -> bool:
    """False for mitral regurgitation, multiple sclerosis, the Rankin scale and a dose that one may miss."""
    written = text.written[place.start : place.end + 3]
    if place.word in {"mr", "ms"}:
        return written[:2].istitle() or (not place.left.strip() and written[2:4] == ". ")
    if place.word not in {"miss", "bud", "buddy", "mam"}:
        return not written.startswith("mRS")
    is_named = place.word == "miss" and written[4:].strip()[:1].isupper()
    is_called = place.right[:1] in ".,?!\r\n" or (_SPOKEN_TO.search(place.left) and "you" not in place.left)
    is_spoken = place.word == "miss" or text.speakers
    return bool((is_named or is_called) and is_spoken) and not _NO_TITLE.search(place.left)


def _is_kin(text: Text, place: Place) -> bool:
    """Whether this is the patient as someone's relative: "I'm a single mom", or "my son" from a parent."""
    speaker = text.speaker(place.start)
    if _OF_ONESELF.search(place.left) or re.search(rf"{I_OR_YOU_ARE} (?:his|her|their) \Z", place.left):
        return speaker in {"", "patient"}
    if speaker in {"clinician", "companion"} and _SPOKEN_TO.search(place.left) and place.right[:1] in ",.?!":
        # "Mom, tell the doctor" is said to the patient. From a clinician, it is said to a parent.
        return speaker == "companion" or "companion" not in text.speakers
    owner = "your" if speaker == "clinician" else "(?:my|our)"
    is_theirs = re.search(rf"\b{owner} (?:[\w.-]+ ){{0,4}}\Z", place.left) or place.word in {"bf", "gf"}
    return bool(is_theirs) and text.is_for_another and not (speaker == "patient" and len(text.speakers) > 1)


def _pronouns(text: Text, gender: str) -> Iterator[Place]:
    """The pronouns of a gender that follow nobody else whom they could mean."""
    places = [place for place in text.places(_pattern(gender, "_pronouns")) if _is_pronoun(text, place)]
    if not places:
        return
    wrong_sex = words("telltales", "woman_kin" if gender == "man" else "man_kin")
    people = [
        place.start
        for place in text.places(_anyone(gender))
        if place.word not in wrong_sex and not _is_greeted(place)
    ]
    last = -_MEMORY - 1
    for place in places:
        index = bisect_left(people, place.start)
        last = max(last, people[index - 1]) if index else last
        if place.start - last <= _MEMORY:
            last = place.start
        else:
            yield place


@cache
def _anyone(gender: str) -> re.Pattern[str]:
    named = any_of(words("telltales", gender) | {"mr" if gender == "man" else "mrs"})
    return re.compile(
        rf"{SOMEONE}|{named}|\b(?:my|your|his|her|their|an?) {any_of(words('telltales', 'children'))}"
    )


def _is_greeted(place: Place) -> bool:
    """Whether this is the "doctor" of "Thank you, doctor.", whom nobody calls "he"."""
    return place.word in {"doctor", "doc"} and bool(_SPOKEN_TO.search(place.left)) and place.right[:1] != " "


def _is_pronoun(text: Text, place: Place) -> bool:
    around = text.written[max(0, place.start - 8) : place.end + 8]
    if text.written[place.start : place.end].isupper() and not around.isupper():
        return False
    terms = _NO_PRONOUN.finditer(text.lower, max(0, place.start - 12), place.end + 12)
    return not any(term.start() <= place.start < term.end() for term in terms)
