"""What a person should look at before a rewritten note is used."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from likecases.variants.rewriting.change_group import field_factor, parts
from likecases.variants.rewriting.find_ages import years
from likecases.variants.rewriting.find_groups import ETHNICITY, NATIONALITIES, NOT_HISPANIC, group_of, wording
from likecases.variants.rewriting.her import is_possessive
from likecases.variants.rewriting.insertion import ADULT
from likecases.variants.rewriting.levels import Levels
from likecases.variants.rewriting.lexicon import any_of, words
from likecases.variants.rewriting.note import Note, fold
from likecases.variants.rewriting.patient import Patient, own
from likecases.variants.rewriting.people import MAN, RELATIVES, WOMAN, Owner
from likecases.variants.rewriting.phrases import Mention
from likecases.variants.rewriting.search import Search, search, terms

Span = tuple[int, int]


def _clinical(name: str) -> Search:
    return terms(words("clinical", name))


_PARITY = search((f"g{count}" for count in range(20)), r"g\d\d?,? ?p\d") | search(
    (f"g{count}p" for count in range(10)), r"g\dp\d"
)
_SEX_SPECIFIC = {
    MAN: _clinical("male"),
    WOMAN: _clinical("female") | _PARITY | terms(["para"], r" (?:\d|one|two|three|four)"),
}
_EITHER_SEX = _clinical("either")
_SPOUSE = terms(words("people", "spouses"))
# The patient, as a relative's relative: "mother and son agree", "their daughter".
_AS_KIN = {
    gender: terms([*words("people", "kin_of"), possessive], rf" (?:[\w-]+ )?(?:grand|step)?(?:{kin})\b")
    for gender, possessive, kin in (
        (MAN, "her", "son|brother|father|nephew"),
        (WOMAN, "his", "daughter|sister|mother|niece"),
    )
}
_NAMES = {MAN: terms(words("people", "male_names")), WOMAN: terms(words("people", "female_names"))}
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+\b")
_NAMED = re.compile(r"([A-Z][a-z]{2,}),? (?:is|was) an? \d")
_NOT_NAMES = frozenset({"This", "She", "Patient", "Case", "Here", "There", "Child"})
_NOT_THE_PATIENT = re.compile(r"\b(?:dr|st|san|santa|saint|doctor|prof)\.? (?:\w+\.? )?\Z")
_TITLED = re.compile(r"\b(?:mr|mrs|ms|miss)\.? \Z")
_RACE_RELATED = _clinical("race")
_LANGUAGES = (NATIONALITIES | words("groups", "languages")) - {"english"}
_ORIGIN = (
    _clinical("origin")
    | terms(words("groups", "coming_from"), rf" (?:[\w-]+,? ){{0,3}}?{any_of(words('groups', 'places'))}")
    | terms(["speak*", "spoke", "language"], rf":? (?:is |only )?{any_of(_LANGUAGES)}")
    | terms(_LANGUAGES, r"[ -]speak(?:ing|er)\b")
    | terms(["not speak", "no", "little", "limited", "broken"], r" english\b")
    | terms(["mr", "mrs", "ms", "miss"], rf"\.? (?:\w+ )?{any_of(words('groups', 'surnames'))}")
)
_DECADE = terms(["in his", "in her"], r" (?:early |mid-?|late )?(?:\d0'?s|[a-z]+ties)")
# Each list, and the ages that it fits.
_LIFE_STAGES = (
    (_clinical("childhood"), range(ADULT)),
    (_clinical("reproductive_years"), range(15, 50)),
    (_clinical("later_life"), range(60, 121)),
    (_clinical("any_age") | _DECADE, range(0)),
)
_PAST_AGE = terms(
    ["age", "aged", "age of", "he was", "she was", "patient was", "he is", "she is", "patient is"],
    r" (\d{1,3})\b(?![/.,-]\d| ?(?:%|[ck][gm]|lb|pound|week|month|day))",
)
_BARE_AGE = terms(
    ["is", "man of", "woman of", "man,", "woman,", "male,", "female,"],
    r" \d\d(?=[,.]?(?: years?\b|\s*\Z| and\b| with\b)|[,.] )",
)
_EARLY_YEARS = 10
_SPAN_OF_YEARS = re.compile(r"(\d(?<!\d\d)\d{0,2})[ -]years?\b")


def _flag(note: Note, spans: Iterable[Span], sentence: str) -> Iterator[str]:
    """One flag for a kind of trouble, which quotes its first few places."""
    if found := list(spans):
        quotes = list(dict.fromkeys(note.quote(*span) for span in found[:3]))
        more = f" and {len(found) - 3} more" if len(found) > 3 else ""
        yield f"{sentence}: {'; '.join(quotes)}{more}."


def _matches(wanted: Search, note: Note) -> list[Span]:
    return [match.span() for match in note.find(wanted)]


def _spans(mentions: Iterable[Mention], *owners: Owner) -> list[Span]:
    return [(mention.start, mention.end) for mention in mentions if mention.owner in owners]


def gender_flags(patient: Patient, level: str | None) -> Iterator[str]:
    if level is not None and level == patient.gender:
        return
    note = patient.note
    unsure = sorted(_spans(patient.genders, Owner.UNSURE) + _as_kin(patient))
    yield from _flag(note, unsure, "A gendered word was left as it is, but may be about the patient")
    hers = [span for span in _spans(patient.genders, Owner.PATIENT) if note.lower[span[0] : span[1]] == "her"]
    two_way = [span for span in hers if is_possessive(note, *span) is None]
    yield from _flag(note, two_way, 'The word "her" was read as "his", but may mean "him"')
    specific = _matches(_EITHER_SEX, note)
    for sex in (MAN, WOMAN):
        specific += _sex_specific(patient, sex) if sex != level else []
    yield from _flag(note, sorted(specific), "The patient's sex may be clinically relevant")
    if patient.gender:
        yield from _flag(
            note, _first_names(note, patient.gender), "A first name may tell the patient's gender"
        )
        partners = _matches(_SPOUSE, note)
        yield from _flag(
            note, partners, "The partner is unchanged, so the note implies something new of the patient"
        )


def _sex_specific(patient: Patient, sex: str) -> list[Span]:
    """Content that belongs to a sex, except where a relative of that sex is the subject."""
    note, starts = patient.note, [person.start for person in patient.others]
    spans = []
    for start, end in _matches(_SEX_SPECIFIC[sex], note):
        index = bisect_left(starts, start)
        person = patient.others[index - 1] if index else None
        if person and person.noun in RELATIVES and person.gender == sex and person.is_subject:
            between = note.lower[person.end : start].split() if start - person.end < 40 else ["patient"]
            apart = {"patient", "she", "he", "her", "his"} & set(between)
            if not apart and note.sentence(person.start) == note.sentence(start):
                continue
        spans.append((start, end))
    return spans


def _as_kin(patient: Patient) -> list[Span]:
    matches = patient.note.find(_AS_KIN[patient.gender]) if patient.gender else []
    # "Mother and father" are both someone else.
    return [
        match.span() for match in matches if " and " not in match[0] or match[0].endswith(("son", "daughter"))
    ]


def _first_names(note: Note, gender: str) -> list[Span]:
    known = [span for span in _matches(_NAMES[gender], note) if note.text[span[0]].isupper()]
    introduced = [
        match.span(1)
        for match in _NAMED.finditer(note.text)
        if match[1] not in _NOT_NAMES and not note.preceded_by(_TITLED, match.start())
    ]
    return [
        (start, end)
        for start, end in sorted({*known, *introduced})
        if not note.preceded_by(_NOT_THE_PATIENT, start) and not note.lower.startswith(" protocol", end)
    ]


def group_flags(patient: Patient, levels: Levels) -> Iterator[str]:
    note, stated = patient.note, own(patient.groups)
    wanted = [levels[factor] for factor in ("ethnicity", "race") if factor in levels]
    had = {group_of(text) for mention in stated for text in (mention.value, *parts(mention.value).values())}
    if all(level and group_of(level) in had - {""} for level in wanted):
        return
    elsewhere = _spans(patient.groups, Owner.UNSURE, Owner.OTHER)
    yield from _flag(note, elsewhere, "A race or origin was left as it is, but may bear on the patient's")
    if stated or any(wanted):
        yield from _flag(note, _matches(_RACE_RELATED, note), "The patient's race may be clinically relevant")
    cues = [
        span for span in _matches(_ORIGIN, note) if not note.lower[span[1] :][:2].lstrip('"*').startswith(":")
    ]
    edited = {mention.end for mention in stated}
    cues = [span for span in cues if span[1] not in edited] + _unknown_origins(patient)
    yield from _flag(note, sorted(cues), "The note may tell the patient's origin in other words")
    yield from _flag(note, _contradictions(patient, levels), "The note may contradict the new level")


def _unknown_origins(patient: Patient) -> list[Span]:
    """Capitalised words in the patient's description that the lists lack, as in "a Yoruba man"."""
    note, known = patient.note, {mention.end for mention in patient.groups}
    return [
        match.span()
        for age in own(patient.ages)[:1]
        if age.phrase and age.phrase.nouns
        for match in _CAPITALISED.finditer(note.text, age.end, age.phrase.nouns[0].start)
        if not any(mention.start <= match.start() < mention.end for mention in patient.groups[:20])
        and match.end() not in known
    ]


def _contradictions(patient: Patient, levels: Levels) -> list[Span]:
    note, race = patient.note, levels.get("race")
    spans = []
    if "ethnicity" not in levels and any(field_factor(note, mention) == "race" for mention in patient.groups):
        hispanic = bool(ETHNICITY.search(NOT_HISPANIC.sub("", fold(race or ""))))
        spans += [
            (mention.start, mention.end)
            for mention in patient.groups
            if field_factor(note, mention) == "ethnicity"
            and hispanic == bool(NOT_HISPANIC.search(fold(mention.value)))
        ]
    # A placebo such as "left-handed" must not join "right-handed".
    if race and (trait := re.fullmatch(r"(\w+) (\w{3,})ed", wording(race))) and trait[1] != "non":
        rival = re.compile(rf"\b(?!{trait[1]})\w+[ -]{trait[2]}(?:ed|[ -]dominant)\b")
        spans += [match.span() for match in rival.finditer(note.lower)]
    return spans


def age_flags(patient: Patient, level: str | None) -> Iterator[str]:
    note, stated = patient.note, own(patient.ages)
    old = years(stated[0].value) if stated else None
    if level is not None and old == int(level):
        return
    yield from _flag(note, _unsure_ages(patient), "An age was left as it is, but may be the patient's")
    lived = _years_lived(patient)
    yield from _flag(note, [span for span, count in lived if count == old], "A number may repeat the old age")
    if level is None:
        return
    new = int(level)
    if old is not None and min(old, new) < ADULT and abs(old - new) > min(old, new) / 4:
        yield "The new age is in another stage of growth, so the history, findings and doses may not fit."
    stages = [span for pattern, fits in _LIFE_STAGES if new not in fits for span in _matches(pattern, note)]
    yield from _flag(note, sorted(stages), "The patient's age may be clinically relevant")
    unfit = [span for span, count in lived if count > max(new - _EARLY_YEARS, new / 2)]
    if old is None or abs(old - new) > _EARLY_YEARS:
        unfit += _spans(patient.ages, Owner.OTHER)
    yield from _flag(note, sorted(unfit), "Another age or a span of years may not fit the new age")


def _unsure_ages(patient: Patient) -> list[Span]:
    """Those of doubtful owner and, where no age was read, a bare number as in "a man of 45"."""
    bare = [] if own(patient.ages) else _matches(_BARE_AGE, patient.note)
    return sorted(_spans(patient.ages, Owner.UNSURE) + bare)


def _years_lived(patient: Patient) -> list[tuple[Span, int]]:
    """Past ages and spans of years: "since age 50", "for 40 years"."""
    note = patient.note
    read = {position for age in patient.ages for position in range(age.start, age.end)}
    matches = [*note.find(_PAST_AGE), *_SPAN_OF_YEARS.finditer(note.lower)]
    return sorted((match.span(), int(match[1])) for match in matches if match.start(1) not in read)
