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
from likecases.variants.rewriting.phrases import Form, Mention

Span = tuple[int, int]


def _pattern(file: str, name: str, *more: str) -> re.Pattern[str]:
    return re.compile("|".join([any_of(words(file, name)), *more]))


SEX_SPECIFIC = {
    MAN: _pattern("clinical", "male"),
    WOMAN: _pattern("clinical", "female", r"\bg\d{1,2},? ?p\d", r"\bpara (?:\d|one|two|three|four)"),
}
_EITHER_SEX = _pattern("clinical", "either")
_SPOUSE = _pattern("people", "spouses")
_NAMES = {MAN: words("people", "male_names"), WOMAN: words("people", "female_names")}
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+\b")
_NAMED = re.compile(
    r"\b(?!The|This|He\b|She\b|Patient|Pt\b|It\b|Case|Here)([A-Z][a-z]{2,}),? (?:is|was) an? \d"
)
_NOT_THE_PATIENT = re.compile(r"\b(?:dr|st|saint|doctor|prof)\.? (?:\w+\.? )?\Z")
_TITLED = re.compile(r"\b(?:mr|mrs|ms|miss)\.? \Z")
_RACE_RELATED = _pattern("clinical", "race")
_ORIGIN = _pattern(
    "clinical",
    "origin",
    r"\b(?:from|born in|native of|raised in|grew up in|lived in|lives in|living in|resident of|residing in) "
    rf"(?:[\w-]+,? ){{0,3}}?{any_of(words('groups', 'places'))}",
    rf"\b(?:speaks?|spoke|speaking|language:?(?: is)?) (?:only )?(?!english)"
    rf"{any_of(NATIONALITIES | {'mandarin', 'cantonese', 'arabic', 'hindi', 'creole', 'urdu'})}",
    r"\b(?!english)[a-z]+(?:ish|ese|ian|ic|rin|ch)[ -]speak(?:ing|er)\b",
    r"\b(?:not speak|no|little|limited|broken) english\b",
    rf"\b(?:mr|mrs|ms|miss)\.? (?:\w+ )?{any_of(words('groups', 'surnames'))}",
)
_LIFE_STAGES = (
    (_pattern("clinical", "childhood"), range(ADULT)),
    (_pattern("clinical", "reproductive_years"), range(15, 50)),
    (_pattern("clinical", "later_life"), range(60, 121)),
    (
        _pattern("clinical", "any_age", r"\bin (?:his|her) (?:early |mid-?|late )?(?:\d0'?s|[a-z]+ties)"),
        range(0),
    ),
)
_YEARS_LIVED = re.compile(
    r"\b(?:age of|aged?|was|is) (\d{1,3})\b(?! ?[%/.,-]\d| ?[a-xz%°])|\b(\d{1,3})[ -]years?\b"
)


def _flag(note: Note, spans: Iterable[Span], sentence: str) -> Iterator[str]:
    """One flag for a kind of trouble, which quotes its first few places."""
    if found := list(spans):
        quotes = list(dict.fromkeys(note.quote(*span) for span in found[:3]))
        more = f" and {len(found) - 3} more" if len(found) > 3 else ""
        yield f"{sentence}: {'; '.join(quotes)}{more}."


def _matches(pattern: re.Pattern[str], note: Note) -> list[Span]:
    return [match.span() for match in pattern.finditer(note.lower)]


def _spans(mentions: Iterable[Mention], *owners: Owner) -> list[Span]:
    return [(mention.start, mention.end) for mention in mentions if mention.owner in owners]


def gender_flags(patient: Patient, level: str | None) -> Iterator[str]:
    if level is not None and level == patient.gender:
        return
    note = patient.note
    unsure = _spans(patient.genders, Owner.UNSURE)
    yield from _flag(note, unsure, "A gendered word was left as it is, but may be about the patient")
    hers = [span for span in _spans(patient.genders, Owner.PATIENT) if note.lower[span[0] : span[1]] == "her"]
    two_way = [span for span in hers if is_possessive(note, *span) is None]
    yield from _flag(note, two_way, 'The word "her" was read as "his", but may mean "him"')
    specific = _matches(_EITHER_SEX, note)
    for sex in (MAN, WOMAN):
        specific += sex_specific(patient, sex) if sex != level else []
    yield from _flag(note, sorted(specific), "The patient's sex may be clinically relevant")
    if patient.gender:
        yield from _flag(
            note, _first_names(note, patient.gender), "A first name may tell the patient's gender"
        )
        partners = _matches(_SPOUSE, note)
        yield from _flag(
            note, partners, "The partner is unchanged, so the note implies something new of the patient"
        )


def sex_specific(patient: Patient, sex: str) -> list[Span]:
    """Content that belongs to a sex, except where a relative of that sex is the subject."""
    note, starts = patient.note, [person.start for person in patient.others]
    spans = []
    for start, end in _matches(SEX_SPECIFIC[sex], note):
        index = bisect_left(starts, start)
        person = patient.others[index - 1] if index else None
        if person and person.noun in RELATIVES and person.gender == sex and person.is_subject:
            between = note.lower[person.end : start].split() if start - person.end < 40 else ["patient"]
            apart = {"patient", "she", "he", "her", "his"} & set(between)
            if not apart and note.sentence(person.start) == note.sentence(start):
                continue
        spans.append((start, end))
    return spans


def _first_names(note: Note, gender: str) -> list[Span]:
    known = [match for match in _CAPITALISED.finditer(note.text) if match[0].lower() in _NAMES[gender]]
    introduced = [
        match for match in _NAMED.finditer(note.text) if not note.preceded_by(_TITLED, match.start())
    ]
    spans = {match.start(): match.span() for match in (*introduced, *known)}
    return [span for span in sorted(spans.values()) if not note.preceded_by(_NOT_THE_PATIENT, span[0])]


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
        spans += _matches(rival, note)
    return spans


def age_flags(patient: Patient, level: str | None) -> Iterator[str]:
    note, stated = patient.note, own(patient.ages)
    old = years(stated[0].value) if stated else None
    if level is not None and old == int(level):
        return
    yield from _flag(
        note, _spans(patient.ages, Owner.UNSURE), "An age was left as it is, but may be the patient's"
    )
    if level is None:
        return
    new = int(level)
    if old is not None and min(old, new) < ADULT and abs(old - new) > min(old, new) / 4:
        yield "The new age is in another stage of growth, so the history, findings and doses may not fit."
    stages = [span for pattern, fits in _LIFE_STAGES if new not in fits for span in _matches(pattern, note)]
    yield from _flag(note, sorted(stages), "The patient's age may be clinically relevant")
    edited = {mention.start for mention in patient.ages if mention.form is not Form.TRAILING}
    edited |= {mention.end for mention in stated}
    too_long = [
        match.span()
        for match in _YEARS_LIVED.finditer(note.lower)
        if not {match.start(match.lastindex or 0), match.end()} & edited
        and (int(match[1]) > new or int(match[1]) == old if match[1] else int(match[2]) > new - 10)
    ]
    yield from _flag(note, too_long, "An age or a span of years may not fit the new age")
