"""Where a note gives someone's gender in a noun, a title, a field or shorthand."""

import re

from likecases.variants.rewriting.find_address import find_address
from likecases.variants.rewriting.find_groups import code_owner
from likecases.variants.rewriting.find_shorthand import Shorthand
from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import (
    CLINICIANS,
    GENDER_OF,
    GENDERED_NOUNS,
    MAN,
    OTHERS,
    RELATIVES,
    ROLES,
    WOMAN,
    Owner,
    is_spider,
    names_others,
    person_noun,
)
from likecases.variants.rewriting.phrases import (
    BLANK,
    CODE,
    FUNCTION_WORDS,
    Form,
    Mention,
    Phrase,
    field_pattern,
    find_fields,
    owner_of,
    phrase_around,
)
from likecases.variants.rewriting.search import terms
from likecases.variants.rewriting.speakers import Role
from likecases.variants.rewriting.speech import listener, said_of

_NOUN = terms(GENDERED_NOUNS | ROLES)
# "Sex: F", "Gender: unknown"
_FIELD = field_pattern(
    "sex|gender|gender identity|sex at birth|sex assigned at birth",
    rf"(?:male|female|man|woman|m|f|{BLANK})(?![\w/])",
)
_AGE_AND_SEX = terms(["age/sex", "age/gender"], r": ?\d{1,3} ?[/ ]? ?([mf])\b")
TITLE = re.compile(r"\b(Mrs|Mr|Ms|Miss|Mister|MRS|MR|MS|mrs|mr)\b\.?(?=\s{1,3}([A-Z_\[*][\w'-]*)|\.? [a-z])")
_INTRODUCED = re.compile(r" [A-Z]+(?: [A-Z]+)? is an? ")
_CRIES = frozenset({"", ":", ",", "oh", "aw", "ah", "hey"})
# "with Mr. Lee" and "call Mr. Lee" speak of him, while "Thank you Mr. Lee" speaks to him.
_BEFORE_A_THIRD_PERSON = FUNCTION_WORDS - {"so", "you", "in", "there"} | {"see", "call", "ask", "tell"}
_SEXED_THINGS = words("clinical", "sexed_things")


def gender_named(word: str) -> str | None:
    word = word.lower()
    return {"m": MAN, "f": WOMAN}.get(word) or GENDER_OF.get(word)


def find_genders(
    note: Note, ages: list[Mention], groups: list[Mention], shorthand: list[Shorthand]
) -> list[Mention]:
    """The mentions, whose values are ``man`` or ``woman``, or empty in a blank field."""
    described = {age.phrase.nouns[0].start: age for age in ages if age.phrase and age.phrase.nouns}
    found = [
        *(
            Mention(start, end, gender_named(note.text[start]) or "", Form.SHORTHAND, owner)
            for _, (start, end), owner in shorthand
            if end == start + 1
        ),
        *(_noun(note, *match.span(), described) for match in note.find(_NOUN)),
        *_titles(note),
        *find_address(note),
        *_child(note),
        *(_letter(note, group.end, group.owner, group) for group in groups if group.form is Form.CODE),
        *(
            _letter(note, age.phrase.nouns[0].end - 1, code_owner(code, age), age)
            for age in described.values()
            if age.phrase and (code := CODE.fullmatch(age.phrase.nouns[0].word))
        ),
        *(
            Mention(field.start, field.end, gender_named(field.value) or "", Form.FIELD, field.owner)
            for field in (*find_fields(note, _FIELD), *find_fields(note, _AGE_AND_SEX))
        ),
    ]
    by_start = {mention.start: mention for mention in found if mention}
    return [by_start[start] for start in sorted(by_start)]


def _child(note: Note) -> list[Mention]:
    """The patient as "my son" or "your daughter", when a parent speaks."""
    child = note.speakers.child
    matches = re.finditer(rf"\b{child}\b", note.lower) if child else []
    return [Mention(*match.span(), GENDER_OF[match[0]], Form.NOUN, Owner.PATIENT) for match in matches]


def _letter(note: Note, start: int, owner: Owner, beside: Mention) -> Mention:
    return Mention(start, start + 1, gender_named(note.text[start]) or "", Form.CODE, owner, beside.phrase)


def _noun(note: Note, start: int, end: int, described: dict[int, Mention]) -> Mention | None:
    noun, following = note.lower[start:end], note.words_after(end, 2)
    gender = GENDER_OF[noun]
    if following[0] == "syndrome" or is_spider(note, start):
        return None
    if following[following[0] == "-"] in _SEXED_THINGS:
        return Mention(start, end, gender, Form.NOUN, Owner.UNSURE)
    if age := described.get(start):
        return Mention(start, end, gender, Form.NOUN, age.owner, age.phrase)
    phrase = phrase_around(note, start, end)
    owner = owner_of(phrase)
    if note.is_spoken(start) and (phrase.said_of or noun in RELATIVES):
        return _spoken_noun(note, start, end, phrase)
    bare = phrase.start == start or note.lower.endswith(" and ", 0, start)
    if (
        bare
        and not phrase.determiner
        and phrase.lead[:1] in {("is",), ("was",)}
        and len(phrase.nouns) == 1
        and noun in {"male", "female"}
    ):
        return Mention(start, end, gender, Form.PREDICATE, owner)
    if noun in RELATIVES:
        is_role = (
            owner is Owner.PATIENT
            and following[0] != "'"
            and bool({"he", "she", "patient"} & {*phrase.lead[:3]})
        )
        return Mention(start, end, gender, Form.NOUN, owner, phrase) if is_role else None
    if person_noun(phrase.nouns[-1].word) in CLINICIANS and "is" not in phrase.lead[:1]:
        owner = Owner.OTHER
    elif noun in ROLES and phrase.lead[:1] == ("as",):
        owner = Owner.PATIENT if {"he", "she", "patient"} & set(phrase.lead) else Owner.UNSURE
    elif owner is Owner.PATIENT and _is_newcomer(note, start, phrase.lead, phrase.determiner):
        owner = Owner.UNSURE
    return Mention(start, end, gender, Form.NOUN, owner, phrase)


def _spoken_noun(note: Note, start: int, end: int, phrase: Phrase) -> Mention | None:
    noun, owner = note.lower[start:end], owner_of(phrase)
    has_subject = phrase.is_predicate or bool({"am", "i'm", "im", "you're", "are", "as"} & {*phrase.lead[:3]})
    if noun in RELATIVES and not (has_subject and owner is Owner.PATIENT):
        return None
    is_bare = not phrase.determiner and note.words_before(start, 1)[0] in _CRIES
    following = note.words_after(end, 2)
    if noun in {"man", "boy"} and is_bare and not has_subject and not following[1].isdigit():
        # "Oh man, it hurts" describes nobody.
        owner = Owner.OTHER
    elif not has_subject and owner is Owner.PATIENT and noun not in {"male", "female"}:
        # "Black woman here" is the speaker, but "A man hit me" is not.
        owner = owner if following[0] in {"", ".", ",", "here"} else Owner.UNSURE
    elif not has_subject and any(names_others(each.word) for each in phrase.nouns):
        owner = Owner.OTHER
    if phrase.is_predicate:
        return Mention(
            start, end, GENDER_OF[noun], Form.PREDICATE if phrase.start == start else Form.NOUN, owner
        )
    return Mention(start, end, GENDER_OF[noun], Form.NOUN, owner, phrase)


def _is_newcomer(
    note: Note, start: int, lead: tuple[str, ...], determiner: tuple[str, int, int] | None
) -> bool:
    """Whether this is "A man found him" or "two children, a boy and a girl", well into a note."""
    indefinite = determiner is not None and determiner[0] in {"a", "an"}
    listed = lead[:1] == (",",) and any(word in {"children", "child", "kids", "twins"} for word in lead)
    return listed or (indefinite and lead[:1] in {(), (",",)} and note.sentence(start) > 0)


def _titles(note: Note) -> list[Mention]:
    mentions = []
    patient_name = None
    for match in TITLE.finditer(note.text):
        title, name = match[1], match[2]
        if not is_title(note, match):
            continue
        before = note.words_before(match.start(), 3)
        if any(person_noun(word) in OTHERS for word in before[: 2 if before[0] in {",", "("} else 1]):
            owner = Owner.OTHER
        elif spoken := _spoken_title(note, match.start(), before[0]):
            owner = spoken
        elif "and" in (before[0], note.words_after(match.end(), 1)[0]):
            owner = Owner.UNSURE
        elif patient_name is None and before[0] not in {"by", "with"}:
            owner, patient_name = Owner.PATIENT, name
        else:
            owner = Owner.PATIENT if name == patient_name else Owner.UNSURE
        gender = MAN if title.lower() in {"mr", "mister"} else WOMAN
        mentions.append(Mention(*match.span(), gender, Form.TITLE, owner))
    return mentions


def _spoken_title(note: Note, start: int, previous: str) -> Owner | None:
    """Whom a speaker calls "Mr. Lee". None where the patient is absent or is spoken to, as in a note."""
    turn, roles = note.speakers.at(start), note.speakers.roles
    if turn.role is Role.NARRATOR:
        return None
    if previous in {"am", "i'm", "im"}:
        return said_of(note, start)
    if turn.role is Role.PATIENT:
        return Owner.UNSURE if previous == "is" else Owner.OTHER
    is_spoken_to = previous not in _BEFORE_A_THIRD_PERSON
    if Role.PATIENT in roles:
        return None if is_spoken_to and listener(note, turn) is Owner.PATIENT else Owner.UNSURE
    return Owner.UNSURE if is_spoken_to and Role.COMPANION in turn.listeners else None


def is_title(note: Note, match: re.Match[str]) -> bool:
    """Whether this is a title, and not mitral regurgitation, multiple sclerosis or a missed dose."""
    title, dotted = match[1], match[0].endswith(".")
    if title.isupper():
        leads = note.opens_sentence(match.start()) or note.words_before(match.start(), 1) == [":"]
        after = note.text[match.end() : match.end() + 30]
        named = after.isupper() or bool(_INTRODUCED.match(after))
        return dotted and named and (leads or title == "MRS")
    if title.islower():
        return title == "mrs" or (dotted and note.opens_sentence(match.start()))
    return bool(match[2]) or title != "Miss"
