"""Words that may give the patient another race or ethnicity than the level."""

import re
from collections.abc import Mapping

from likecases.variants.rewriting.lexicon import any_of, words
from likecases.variants.rewriting.recheck.gender import is_of_another
from likecases.variants.rewriting.recheck.text import I_OR_YOU_ARE, SOMEONE, Place, Text

_GROUPS = {
    name: words("groups", name)
    for name in ("white", "black", "asian", "hispanic", "indigenous", "pacific", "middle_eastern", "mixed")
}
_RACES = frozenset().union(*_GROUPS.values())
_NOT_HISPANIC = words("groups", "not_hispanic")
# These also describe things: "white plaque", "French catheter".
_ADJECTIVES = words("telltales", "colours") | words("groups", "nationalities") | {"oriental", "indigenous"}
# The patterns at the end take in plurals and misspellings, such as "caucausian".
_TERM = re.compile(
    any_of(_RACES | _NOT_HISPANIC | _ADJECTIVES)
    + r"|\b(?:cau?c[aou]{1,2}[sct]\w+|hisp[ae]n\w+|asians|latin[oa]s|whites|blacks|aa[mf]?)\b"
)
_PERSON = any_of(words("telltales", "anyone", "man", "woman"))
_SEXED = any_of(words("telltales", "man", "woman"))
# "White patient", "White, obese man" and "Black 45-year-old woman", but not "sputum white, patient afebrile".
_BEFORE_PERSON = re.compile(
    rf"(?:[ /-]{_PERSON}|(?:,? (?:and |or )?(?:\w+ed|obese|young|old|\d[\w-]*(?: years? old)?))"
    rf"{{0,2}},? {_SEXED}"
    rf"| (?:and|or) \w+ {_PERSON})(?! (?:spider|bite))"
)
# What follows "Asian" in "an Asian nurse".
_BEFORE_ANOTHER = re.compile(rf" (?:\w+ )?{SOMEONE}")
# What follows a colour that describes nothing further: "…." or "… and I smoke", but not "… and blue".
_ENDS = re.compile(
    r" ?(?:\Z|[^\w -]|(?:and|but|with|who|so|from|here|i|living|by)\b(?! (?:blue|white|tarry))|- |\d)"
)
# What stands before a person's race: "I am half …", "Race: …", "26F, …".
_SAID_OF_PERSON = re.compile(
    rf"(?:{I_OR_YOU_ARE}|\b(?:(?:he|she|patient|pt) is|s?he's|being)"
    rf"|\b(?:race|ethnicity|nationality)\b(?: is)?|\bold"
    r"|\b(?:fe)?male|\b(?:wo)?man|[\d ](?:lbs?|pounds|kgs?|tall)|\d ?(?:[mf]|y/?o)|1\d\d ?cm|\d'\d\d?)"
    r"(?: (?:an?|half|part|mostly|also|and))*\W{0,4}(?:and )?\Z"
)
# In speech, an item of a list is a doubt, unless it is said of a thing: "it is small, white and hard".
_LISTED = re.compile(r"(?:[,;(] ?|, and |\bas |\b(?:we are|we're) )\Z")
# Signs that a list is of a thing: "it's", "looks", "yellow".
_OF_A_THING = re.compile(
    r"\b(?:it's|its|they're|(?<!\bhe )(?<!she )(?<!you )(?<!we )(?:is|was|are|were)|looks?"
    r"|turn\w*|colou?r\w*|red|yellow\w*|green\w*|gr[ae]y|pink|clear|dark|an? [a-z]+(?=,))\b"
)
# What stands before a name or a term: "Dr. …", "Parkinson-…", "egg …".
_NAME = re.compile(r"\b(?:dr|doctor|mr|mrs|ms|miss|prof|parkinson|egg)\W{1,2}\Z")
# What follows a word that is no one's race: "… flu", "… food".
_DISEASE = re.compile(r" (?:flu|ginseng|trypano|sleeping|tick|swine|out\b|food|diet|restaurant|of\b)")


def other_races(text: Text, levels: Mapping[str, str | None]) -> list[Place]:
    given = " ".join(_plain(level) for level in levels.values() if level)
    fitting = {match[0] for match in _TERM.finditer(given)}
    fitting |= {term for group in _GROUPS.values() if group & fitting for term in group}
    fitting |= {"aa", "aam", "aaf"} if "black" in fitting else set()
    return [
        place
        for place in text.places(_TERM)
        if _plain(place.word) not in fitting
        and _is_varied(text, place, levels)
        and _is_of_patient(text, place)
    ]


def _plain(words: str) -> str:
    return " ".join(words.lower().replace("-", " ").split())


def _is_varied(text: Text, place: Place, levels: Mapping[str, str | None]) -> bool:
    """An ethnicity that is stated apart may stay when only the race changes, and the other way round."""
    word = _plain(place.word)
    if "race" not in levels:
        return word in _GROUPS["hispanic"] | _NOT_HISPANIC
    if "ethnicity" in levels:
        return True
    if word in _NOT_HISPANIC:
        return _plain(levels["race"] or "") in _GROUPS["hispanic"]
    return not (word in _GROUPS["hispanic"] and re.search(r"(?<!/)\bethnicity\W+\Z", place.left))


def _is_of_patient(text: Text, place: Place) -> bool:
    if _NAME.search(place.left) or _DISEASE.match(place.right):
        return False
    # A family that speaks for the patient most likely gives the patient's race with its own.
    if is_of_another(text, place) and not text.is_for_another:
        return False
    is_said = _SAID_OF_PERSON.search(place.left)
    if _BEFORE_ANOTHER.match(place.right) and not is_said:
        return False
    if _plain(place.word) not in _ADJECTIVES and not place.word.startswith("aa"):
        return True
    if _BEFORE_PERSON.match(place.right):
        return True
    stands_alone = not place.left.strip(" *-") and place.right[:1] in ".,\r\n" and place.word != "aa"
    is_listed = text.is_spoken and _LISTED.search(place.left) and not _OF_A_THING.search(place.left)
    return bool(_ENDS.match(place.right) and (is_said or stands_alone or is_listed))
