"""Where a note gives someone's race, ethnicity or nationality."""

import re
from functools import lru_cache

from likecases.variants.rewriting.lexicon import any_of, pairs, words
from likecases.variants.rewriting.note import Note, fold
from likecases.variants.rewriting.people import GENDERED_NOUNS, Owner, is_spider
from likecases.variants.rewriting.phrases import (
    BLANK,
    CODE,
    FUNCTION_WORDS,
    IS,
    Form,
    Mention,
    Phrase,
    field_pattern,
    find_fields,
    owner_of,
    phrase_around,
    subject_of,
)
from likecases.variants.rewriting.search import Search, search
from likecases.variants.rewriting.speakers import Role
from likecases.variants.rewriting.speech import said_of

_SYNONYMS = ("white", "black", "asian", "hispanic", "indigenous", "pacific", "middle_eastern")
_GROUP_OF = {term: name for name in _SYNONYMS for term in words("groups", name)}
RACES = words("groups", *_SYNONYMS, "mixed", "not_hispanic")
COLOURS = words("groups", "colours")
THINGS = words("groups", "things")
NATIONALITIES = words("groups", "nationalities")
ETHNICITY = re.compile(any_of(words("groups", "hispanic", "not_hispanic")))
NOT_HISPANIC = re.compile(any_of(words("groups", "not_hispanic")))
_ABBREVIATIONS = pairs("groups", "abbreviations")

_ORIGIN = re.compile(r" (?:descent|origin|ancestry|heritage|ethnicity|race|background|extraction)\b")
_OF = re.compile(r",? of (?:mixed )?\Z")
NAME_BEFORE = re.compile(r"\b(?:dr|mr|mrs|ms|miss|prof)\.? \Z|parkinson[ -]\Z")
_AFRICAN_AMERICAN = re.compile(r"\bAA(?= (?i:male|female|man|woman|gentleman|lady|boy|girl|[MF])\b|[MF]\b)")
# Other details of a person in the same list: "55 kg", "26F", "5'3", "woman".
_DETAILS = re.compile(
    r"\d ?(?:lbs?|pounds|kg|[mf]|y/?o)\b|\d'\d|years?[ -]old|\b(?:(?:fe)?male|(?:wo)?man)\b"
)
# What stands before a race that is spoken: "I am …", "I identify as …".
_SAID = re.compile(r"\b(?:am|i'm|im|are|you're|is|s?he's|identif\w+ (?:\w+self )?as) \Z")
# What follows a colour that is no race: "… as a sheet", "… and blue".
_NO_RACE = re.compile(r" (?:as|and blue|and white|in|on|around|with|out)\b")
_LABELS = "race|race/ethnicity|race and ethnicity|ethnicity/race|ethnicity|ethnic group"


def wording(text: str) -> str:
    """A level or a mention without the case and hyphens that do not change it."""
    return " ".join(fold(text).replace("-", " ").split())


def group_of(text: str) -> str:
    """One name for the synonyms of a group."""
    plain = wording(NOT_HISPANIC.sub("", fold(text)).strip(" ,/"))
    return _GROUP_OF.get(plain, plain)


def run_of(terms: frozenset[str]) -> str:
    """A pattern for terms in a row, as in "non-Hispanic White" or "Black/African American"."""
    term = any_of(terms)
    return rf"{term}(?:(?:[ /-]|, | / ){term}){{0,4}}"


@lru_cache(maxsize=256)
def _patterns(levels: frozenset[str]) -> tuple[Search, Search]:
    run = run_of(RACES | NATIONALITIES | levels)
    return search(RACES | NATIONALITIES | levels, run), field_pattern(
        _LABELS, rf"{run}|(?:{BLANK}|other|aa|[wbha])(?![\w/])"
    )


def find_groups(note: Note, ages: list[Mention], levels: frozenset[str]) -> list[Mention]:
    """The mentions, counting the given levels among the words for a group."""
    run, field = _patterns(levels)
    fields = find_fields(note, field)
    taken = {mention.start for mention in fields}
    described = {age.phrase.start: age for age in ages if age.phrase}
    spans = [match.span() for match in note.find(run) if match.start() not in taken]
    found = [_read(note, start, end, described) for start, end in spans]
    codes = {mention.start: mention for mention in (*_shortened(note), *_codes(note, ages))}
    return sorted([*fields, *filter(None, found), *codes.values()], key=lambda mention: mention.start)


def _read(note: Note, start: int, end: int, described: dict[int, Mention]) -> Mention | None:
    value = note.text[start:end]
    following, further = note.words_after(end, 2)
    compound = note.lower.startswith("-", end) and further not in GENDERED_NOUNS
    is_thing = following in THINGS or following == "speaking" or is_spider(note, end)
    if is_thing or compound or note.preceded_by(NAME_BEFORE, start):
        return None
    if (origin := _ORIGIN.match(note.lower, end)) and (of := note.preceded_by(_OF, start)):
        return _of_origin(note, of, origin.end(), value)
    phrase = phrase_around(note, start, end)
    age = described.get(phrase.start)
    ends_clause = not following.isalnum() or following in FUNCTION_WORDS
    is_colour = wording(value) in COLOURS
    if (
        age
        and age.phrase
        and _within(age.phrase, start)
        and (age.phrase.nouns or not is_colour or ends_clause)
    ):
        return Mention(start, end, value, Form.MODIFIER, age.owner, age.phrase)
    if phrase.nouns and _describes(note, phrase, end):
        return Mention(start, end, value, Form.MODIFIER, owner_of(phrase), phrase)
    if ends_clause and (owner := _in_a_list(note, start, end, is_colour)):
        return Mention(start, end, value, Form.PREDICATE, owner)
    if ends_clause and note.preceded_by(IS, start):
        pale = is_colour and following == "as"
        return None if pale else Mention(start, end, value, Form.PREDICATE, subject_of(phrase.lead))
    beside_person = any(word in GENDERED_NOUNS for word in note.words_before(start, 2)) and ends_clause
    if beside_person and note.words_before(start, 1)[0] in {",", "("}:
        return Mention(start, end, value, Form.PREDICATE, subject_of(phrase.lead))
    # A race's name that describes nobody in sight may still be the patient's.
    named = not is_colour and any(term in RACES for term in (wording(value), *wording(value).split()))
    return Mention(start, end, value, Form.MODIFIER, Owner.UNSURE) if named else None


def _in_a_list(note: Note, start: int, end: int, is_colour: bool) -> Owner | None:
    """Whose race is given in "I am Black", or among other details, as in "26F, 55 kg, White"."""
    turn = note.speakers.at(start)
    if is_colour and _NO_RACE.match(note.lower, end):
        return None
    first, last = note.sentence_span(start)
    has_details = _DETAILS.search(note.lower, max(first, start - 60), min(last, end + 60))
    previous = note.words_before(start, 1)[0]
    if has_details and previous == "|" and note.sentence(start) < 3:
        return Owner.PATIENT
    if turn.role is Role.PATIENT and not previous and note.words_after(end, 1)[0] in {"", "."}:
        has_details = _DETAILS.search(note.lower, max(0, start - 40), end + 40)
    if turn.role is Role.NARRATOR:
        listed = has_details and previous in {",", "/"}
        return said_of(note, start, strictly=True) if listed else None
    is_said = note.preceded_by(_SAID, start) or (note.speakers.is_dialogue and start - turn.body < 3)
    return said_of(note, start, strictly=is_colour) if has_details or is_said else None


def _within(phrase: Phrase, start: int) -> bool:
    return not phrase.nouns or start < phrase.nouns[0].start


def _describes(note: Note, phrase: Phrase, end: int) -> bool:
    """Whether the noun is near enough, as it is not in "sputum white, patient afebrile"."""
    between = note.lower[end : phrase.nouns[0].start]
    gendered = phrase.nouns[0].word in GENDERED_NOUNS
    return not between.strip() or (gendered and len(between.split()) <= 4 and " and " not in between)


def _of_origin(note: Note, of: re.Match[str], end: int, value: str) -> Mention:
    lead = note.words_before(of.start(), 30)
    if lead[0] in {"am", "i'm", "im", "are", "you're"}:
        return Mention(of.start() + 1, end, value, Form.PREDICATE, said_of(note, of.start()) or Owner.UNSURE)
    if lead[0] in {"is", "was"}:
        return Mention(of.start() + 1, end, value, Form.PREDICATE, subject_of(lead))
    return Mention(of.start(), end, value, Form.TRAILING, subject_of(lead))


def _codes(note: Note, ages: list[Mention]) -> list[Mention]:
    return [
        Mention(
            noun.start + code.start(1),
            noun.end - 1,
            _ABBREVIATIONS[code[1]],
            Form.CODE,
            code_owner(code, age),
            age.phrase,
        )
        for age in ages
        if age.phrase
        for noun in age.phrase.nouns[:1]
        if (code := CODE.fullmatch(noun.word)) and code[1]
    ]


def code_owner(code: re.Match[str], age: Mention) -> Owner:
    # These are also atrial fibrillation, cystic fibrosis and heart failure.
    return Owner.UNSURE if code[0] in {"af", "cf", "hf"} else age.owner


def _shortened(note: Note) -> list[Mention]:
    return [
        Mention(*match.span(), _ABBREVIATIONS["aa"], form, owner_of(phrase), phrase)
        for match in _AFRICAN_AMERICAN.finditer(note.text)
        for phrase in [phrase_around(note, *match.span())]
        for form in [Form.MODIFIER if note.text[match.end()] == " " else Form.CODE]
    ]
