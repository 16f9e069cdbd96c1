"""An age and a sex as patients and chart headers write them: "I (31F)", "F27", "42/M", "Male, 24"."""

import re
from typing import NamedTuple

from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import Owner
from likecases.variants.rewriting.speakers import Role
from likecases.variants.rewriting.speech import said_of

# From 10 to 94. A greater number before an F is more likely a temperature.
_AGE = r"(?P<age>[1-8]\d|9[0-4])"
# "31F", "42/M", "24, male"
_AGE_FIRST = re.compile(
    rf"(?<![\w.,/'\"°#$-]){_AGE}(?:y|yrs?)?(?:[ /|-]|, ?| [/|-] | ?\()?"
    r"(?P<sex>(?:fe)?male\b|[mf](?![\w'²^-]|/[a-z]{1,2}\b|\.\w)|[mf](?=- ))"
)
# "F27", "male, 24", but not "male, 80 kg"
_SEX_FIRST = re.compile(
    rf"(?<![\w/'°-])(?P<sex>(?:fe)?male|(?:wo)?man|[mf])(?:[ /|-]|, ?| [/|-] | ?\()?{_AGE}"
    r"(?![\w'\"%-]|[.,]\d| ?(?:lb|pound|k|cm|in\b|year|yr|y/?o|y\.o|week|month|day|hour|min))"
)
MEASURED = "foley|cath|sheath|tube|drain|stent|pigtail|introducer|guid|dilator|coud|walk"
"""Before one of these words, "16F" is a French size and "50 m" a distance."""
_SIZE = re.compile(rf" (?:\w+ )?(?:{MEASURED})")  # "18F urinary catheter"
# A height or weight that follows: "…, 5'3", "…, 114 lbs".
_BUILD = re.compile(r"\W{1,3}(?:[4-6](?:'|\"| ?f)|\d{2,3} ?(?:lb|kg|cm|pound))")
# "MRN 123", "Name:", "DOB:"
_HEADER = re.compile(r"\b(?:mrn|dob|name|patient|pt|sex|gender|age|demographics)(?: ?[:#]| \d)")
_DIVIDERS = ("|", "| ", "\t", "  ", ": ", ", ", "- ", "(", "[")
_BANNER = 120


class Shorthand(NamedTuple):
    age: tuple[int, int]
    sex: tuple[int, int]
    owner: Owner


def find_shorthand(note: Note) -> list[Shorthand]:
    matches = (match for pattern in (_AGE_FIRST, _SEX_FIRST) for match in pattern.finditer(note.lower))
    return [
        Shorthand(match.span("age"), match.span("sex"), owner)
        for match in matches
        if (owner := _owner(note, match))
    ]


def _owner(note: Note, match: re.Match[str]) -> Owner | None:
    """Whom the shorthand describes.

    None where it may be no person at all, like "walked 50 m" and "an 18F catheter".
    """
    start, end = match.span()
    if _SIZE.match(note.lower, end):
        return None
    role = note.speakers.at(start).role
    is_plain = len(match["sex"]) > 1 or note.text[match.start("sex")].isupper()
    is_joined = " " not in match[0]
    bracketed = note.words_before(start, 1)[0] in {"(", "["}
    if role is Role.NARRATOR:
        return _in_header(note, start, end) if is_plain or not start else None
    owner = said_of(note, start)
    if not is_plain and match["sex"] == "m":
        # "50m" is as often metres or minutes.
        tied = (
            bracketed
            or note.opens_sentence(start)
            or note.words_before(start, 1)[0] in {"am", "i'm", "im", "a"}
        )
        return owner if is_joined and tied else None
    if not (is_plain or is_joined):
        return owner if said_of(note, start, strictly=True) else None
    return owner or _in_passing(note, start, end)


def _in_header(note: Note, start: int, end: int) -> Owner | None:
    """Whom shorthand describes in a clinician's note.

    It counts only where it opens the note or stands in its banner: "Doe, J | 45 F | MRN 123".
    """
    if start > _BANNER:
        return None
    above, _, line = note.lower[:start].rpartition("\n")
    if not line.strip(" ([*#") and (not above.strip() or _HEADER.search(above)):
        return Owner.PATIENT
    is_banner = _HEADER.search(line + note.lower[end : end + 40].partition("\n")[0])
    return said_of(note, start) if is_banner and line.endswith(_DIVIDERS) and ". " not in line else None


def _in_passing(note: Note, start: int, end: int) -> Owner | None:
    """Whom shorthand describes in mid-sentence.

    A post's title often runs into its text: "Ear pain for a week 21F with no other illness".
    """
    previous = note.words_before(start, 3)
    measured = {"was", "of", "to", "at", "about", "around", "in", "than", "over", "under"} & {previous[0]}
    if measured or note.speakers.at(start).role is not Role.PATIENT or note.speakers.is_dialogue:
        return None
    is_someones = {"my", "his", "her", "a", "the"} & set(previous) and not _BUILD.match(note.lower, end)
    return Owner.UNSURE if is_someones else Owner.PATIENT
