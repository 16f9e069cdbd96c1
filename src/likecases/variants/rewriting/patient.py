"""All that a note says of who its patient is."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from likecases.variants.rewriting.find_ages import find_ages
from likecases.variants.rewriting.find_genders import find_genders
from likecases.variants.rewriting.find_groups import find_groups, wording
from likecases.variants.rewriting.find_shorthand import find_shorthand
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import Owner, Person, find_others, person_at
from likecases.variants.rewriting.phrases import Form, Mention
from likecases.variants.rewriting.pronouns import Antecedents, find_pronouns, owner_among
from likecases.variants.rewriting.speech import third_person


@dataclass(frozen=True)
class Patient:
    """A note's mentions, each marked as the patient's, someone else's or unsure."""

    note: Note
    ages: list[Mention]
    groups: list[Mention]
    genders: list[Mention]
    gender: str | None
    others: list[Person]


def own(mentions: Iterable[Mention]) -> list[Mention]:
    return [mention for mention in mentions if mention.owner is Owner.PATIENT]


def read_patient(text: str, levels: Iterable[str] = ()) -> Patient:
    """Read a note, counting the given levels among the words for a race."""
    note = Note(text)
    shorthand = find_shorthand(note)
    ages = find_ages(note, shorthand)
    groups = find_groups(note, ages, frozenset(filter(None, map(wording, levels))))
    nouns = find_genders(note, ages, groups, shorthand)
    named = {noun.start for noun in nouns if noun.owner is Owner.PATIENT}
    named |= {noun.start for age in own(ages) if age.phrase for noun in age.phrase.nouns}
    others = [person for person in find_others(note) if person.start not in named]
    others += [
        person_at(note, noun.start, noun.end, noun.value)
        for noun in nouns
        if noun.start not in named and noun.form is not Form.ADDRESS
    ]
    others.sort(key=lambda person: person.start)
    antecedents = Antecedents(note, others)
    pronouns, spoken = [], []
    for pronoun in find_pronouns(note):
        if owner := third_person(note, pronoun.start):
            spoken.append(replace(pronoun, owner=owner))
        else:
            pronouns.append(replace(pronoun, owner=owner_among(note, pronoun, antecedents.near(pronoun))))
    gender = _gender(nouns, pronouns, antecedents)
    genders = [_settle(mention, gender, antecedents) for mention in (*nouns, *pronouns)]
    genders = sorted([*genders, *spoken], key=lambda mention: mention.start)
    ages, groups = (_after_pronouns(note, mentions, genders) for mentions in (ages, groups))
    return Patient(note, ages, groups, genders, gender, others)


def _after_pronouns(note: Note, mentions: list[Mention], genders: list[Mention]) -> list[Mention]:
    """In speech, "she is five years old" gives the patient's age only if "she" is the patient."""
    doubted = {
        token.start: pronoun.owner
        for pronoun in genders
        if pronoun.form is Form.PRONOUN
        and pronoun.owner is not Owner.PATIENT
        and note.is_spoken(pronoun.start)
        and note.lower[pronoun.start : pronoun.end] in {"he", "she"}
        for token in note.after(pronoun.end)[:5]
    }
    return [
        replace(mention, owner=doubted.get(mention.start, mention.owner))
        if mention.owner is Owner.PATIENT
        else mention
        for mention in mentions
    ]


def _gender(nouns: list[Mention], pronouns: list[Mention], antecedents: Antecedents) -> str | None:
    """A description tells best, then a title, then a pronoun that can be nobody else's."""
    described = sorted(own(nouns), key=lambda noun: noun.form in {Form.TITLE, Form.ADDRESS})
    alone = [pronoun for pronoun in pronouns if not antecedents.exist(pronoun)]
    return next((mention.value for mention in (*described, *alone, *own(pronouns)) if mention.value), None)


def _settle(mention: Mention, gender: str | None, antecedents: Antecedents) -> Mention:
    """Words of the other gender are someone else's, if the note has someone for them to be."""
    if gender is None or mention.value in (gender, ""):
        return mention
    if mention.form is Form.PRONOUN:
        explained = any(rival.gender or rival.is_subject for rival in antecedents.near(mention))
        explained = explained or (antecedents.exist(mention) and mention.owner is Owner.UNSURE)
    else:
        explained = mention.owner is not Owner.PATIENT or mention.form is Form.TITLE
    return replace(mention, owner=Owner.OTHER if explained else Owner.UNSURE)
