"""What needs a look once the patient's race or ethnicity has changed."""

import re
from collections.abc import Iterator

from likecases.variants.rewriting.change_group import field_factor, parts
from likecases.variants.rewriting.find_groups import ETHNICITY, NATIONALITIES, NOT_HISPANIC, group_of, wording
from likecases.variants.rewriting.flags import Span, clinical_terms, flag, places, spans_of
from likecases.variants.rewriting.levels import Levels
from likecases.variants.rewriting.lexicon import any_of, words
from likecases.variants.rewriting.note import Note, fold
from likecases.variants.rewriting.patient import Patient, own
from likecases.variants.rewriting.people import Owner
from likecases.variants.rewriting.search import terms
from likecases.variants.rewriting.speakers import Role

_CAPITALISED = re.compile(r"\b[A-Z][a-z]+\b")
_RACE_RELATED = clinical_terms("race")
_LANGUAGES = (NATIONALITIES | words("groups", "languages")) - {"english"}
_ORIGIN = (
    clinical_terms("origin")
    | terms(words("groups", "coming_from"), rf" (?:[\w-]+,? ){{0,3}}?{any_of(words('groups', 'places'))}")
    | terms(["speak*", "spoke", "language"], rf":? (?:is |only )?{any_of(_LANGUAGES)}")
    | terms(_LANGUAGES, r"[ -]speak(?:ing|er)\b")
    | terms(["not speak", "no", "little", "limited", "broken"], r" english\b")
    | terms(["mr", "mrs", "ms", "miss"], rf"\.? (?:\w+ )?{any_of(words('groups', 'surnames'))}")
)


def group_flags(patient: Patient, levels: Levels) -> Iterator[str]:
    note, stated = patient.note, own(patient.groups)
    wanted = [levels[factor] for factor in ("ethnicity", "race") if factor in levels]
    had = {group_of(text) for mention in stated for text in (mention.value, *parts(mention.value).values())}
    if all(level and group_of(level) in had - {""} for level in wanted):
        return
    elsewhere = spans_of(patient.groups, Owner.UNSURE, Owner.OTHER)
    yield from flag(note, elsewhere, "A race or origin was left as it is, but may bear on the patient's")
    if stated or any(wanted):
        yield from flag(note, places(_RACE_RELATED, note), "The patient's race may be clinically relevant")
    cues = [
        span for span in places(_ORIGIN, note) if not note.lower[span[1] :][:2].lstrip('"*').startswith(":")
    ]
    if stated:
        # "What is your ethnicity?" only asks for what the patient then states.
        cues = [span for span in cues if not _is_question(note, span[0])]
    edited = {mention.end for mention in stated}
    cues = [span for span in cues if span[1] not in edited] + _unknown_origins(patient)
    yield from flag(note, sorted(cues), "The note may tell the patient's origin in other words")
    yield from flag(note, _contradictions(patient, levels), "The note may contradict the new level")


def _is_question(note: Note, position: int) -> bool:
    return note.lower.startswith("ethnic", position) and note.speakers.at(position).role is Role.CLINICIAN


def _unknown_origins(patient: Patient) -> list[Span]:
    """Capitalised words in the patient's description that the lists lack, as in "a Yoruba man"."""
    note = patient.note
    return [
        match.span()
        for age in own(patient.ages)[:1]
        if age.phrase and age.phrase.nouns
        for match in _CAPITALISED.finditer(note.text, age.end, age.phrase.nouns[0].start)
        if not any(mention.start <= match.start() < mention.end for mention in patient.groups)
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
