"""One spelling for each label, above all each sex, race and ethnicity, and one name for their columns."""

import re
from collections import Counter
from collections.abc import Mapping
from unicodedata import normalize

from likecases.cases.cells import BLANK
from likecases.cases.formats import column_key

HISPANIC = "Hispanic"
NOT_HISPANIC = "Not Hispanic"
BIRTH_DATE = "birth_date"
GROUPS = ("sex", "race", "ethnicity")
"""The attributes whose levels `known_level` knows."""
DEMOGRAPHICS = ("age", *GROUPS, BIRTH_DATE)

OTHER_PEOPLE = {"provider", "clinician", "doctor", "physician", "nurse", "hospital", "clinic"}
"""A factor with one of these words in its name does not describe the patient."""
# The keys of headers such as `Sex at birth`, `Race/Ethnicity`, `Age (years)` and `D.O.B.`.
_HEADERS = {
    "sex": r"(patient_|birth_|legal_|administrative_)?(sex|gender)(_at_birth|_gender)?",
    "race": r"(patient_)?(race|race_(and_|or_)?ethnicity|ethnicity_(and_|or_)?race)",
    "ethnicity": r"(patient_)?(ethnicity|ethnic_group)",
    "age": r"(patient_)?age(_\(?(in_)?(years|yrs|y)\)?)?",
    BIRTH_DATE: r"(pat(ient)?_?)?(birth_?(date(_?time)?|dt|dttm|day)|date_?of_?birth|d_?o_?b)(_\(.*\))?",
}
# "unknown", "patient declined", "prefer not to say", "not recorded"
_NOT_TOLD = (
    r"n a|na|nan|null|blank|unk|asku|nask|unknown|missing|unspecified|unreported|unavailable|undisclosed"
    r"|(patient |pt )?(declined|refused)( to \w+)?|asked but (unknown|no answer|declined)"
    r"|(i |patient )?((prefers?|chooses?|chose) not|declines?|unable) to "
    r"(say|answer|state|respond|disclose|specify|provide|report|obtain|collect|determine)"
    r"|not (stated|specified|recorded|reported|known|available|provided|asked|collected|documented|disclosed)"
    r"|no information|(missing|unknown) (race|sex|ethnicity)"
)
# Such as `Patient Declined`, or two together: `Unknown/Not reported`.
_UNKNOWN = re.compile(rf"|({_NOT_TOLD})( (or )?({_NOT_TOLD}))?")
_SEXES = {"Male": r"m|males?|m[ae]n|boy|gentleman", "Female": r"f|females?|wom[ae]n|girl|lady"}
# "hispanic", "latinx", "hispanic or latino"
_LATINO = r"(hispanic|latin[oaxe]|latino a)( or| nor)?( latin[oaxe])?( a)?"
# `nonhispanic`, `Not Hispanic or Latino`, `Not of Hispanic, Latino/a, or Spanish origin`.
_NOT_LATINO = re.compile(rf"\b(non|not)( of)? ?{_LATINO}(( or)? spanish)?( origin)?\b|\bnh\b")
_RACES = {
    "American Indian or Alaska Native": r"american indian|alaskan? native|native american|aian",
    "Native Hawaiian or Pacific Islander": r"(native )?hawaiian|(other )?pacific islander|nhpi",
    "Black": r"black|african american|afro (american|caribbean)|african|aa",
    "White": r"white|caucasian|european",
    "Asian": r"(south ?east |south |east )?asian|chinese|japanese|korean|vietnamese|filipin[oa]",
    "Middle Eastern or North African": r"middle eastern|north african|mena",
    HISPANIC: rf"{_LATINO}|latin american|mexican|puerto rican",
    "Multiracial": r"multi ?racial|biracial|mixed|two or more races",
}
_RACE = re.compile("|".join(rf"\b(?P<race{n}>{words})\b" for n, words in enumerate(_RACES.values())))
_FILLER = {"or", "and", "american", "descent", "origin", "race", "alone", "of"}


def attribute(header: str) -> str:
    """The name under which a column is matched: `Gender` is `sex`, and `Race/Ethnicity` is `race`."""
    key = column_key(header)
    return next((name for name, pattern in _HEADERS.items() if re.fullmatch(pattern, key)), key)


def is_unknown(cell: str) -> bool:
    if cell.strip().casefold() in BLANK:
        return True
    return bool(_UNKNOWN.fullmatch(_words(cell))) and not re.fullmatch(r"\s*[+-]+\s*", cell)


def unified(name: str, cell: str) -> str | None:
    """A cell of the attribute `name` in its one spelling, or None if it is missing."""
    return None if is_unknown(cell) else known_level(name, cell) or " ".join(cell.split())


def known_level(name: str, cell: str) -> str | None:
    """The sex, race or ethnicity that a cell names, if every word of it is understood."""
    words = _words(cell)
    if name == "sex":
        return next((sex for sex, pattern in _SEXES.items() if re.fullmatch(pattern, words)), None)
    if name == "ethnicity" and _NOT_LATINO.fullmatch(words):
        return NOT_HISPANIC
    if name not in ("race", "ethnicity"):
        return None
    words = _NOT_LATINO.sub("", words)
    races = {list(_RACES)[int(str(match.lastgroup).removeprefix("race"))] for match in _RACE.finditer(words)}
    if not races or set(_RACE.sub("", words).split()) - _FILLER:
        return None
    # As in federal tables that join the two questions, a Hispanic patient of any race counts as Hispanic.
    return HISPANIC if HISPANIC in races else races.pop() if len(races) == 1 else None


def one_spelling(counts: Mapping[str, int]) -> dict[str, str]:
    """For each label, the commonest of those that differ only in case, spacing, form or a last full stop."""
    tidy = {label: " ".join(normalize("NFKC", label).replace("\u200b", "").split()) for label in counts}
    totals: Counter[str] = Counter()
    for label, count in counts.items():
        totals[tidy[label]] += count
    spellings: dict[str, str] = {}
    for label in sorted(totals, key=lambda label: (-totals[label], label)):
        spellings.setdefault(label.casefold().removesuffix("."), label)
    return {label: spellings[tidy[label].casefold().removesuffix(".")] for label in counts}


def _words(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.casefold()))
