"""Where a note gives someone's gender in a noun, a title, a field or shorthand."""

import re

from likecases.variants.rewriting.find_groups import code_owner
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
    person_noun,
)
from likecases.variants.rewriting.phrases import (
    BLANK,
    CODE,
    Form,
    Mention,
    field_pattern,
    find_fields,
    owner_of,
    phrase_around,
)
from likecases.variants.rewriting.search import terms

_NOUN = terms(GENDERED_NOUNS | ROLES)
_FIELD = field_pattern("sex|gender", rf"(?:male|female|man|woman|m|f|{BLANK})(?![\w/])")
_AGE_AND_SEX = terms(["age/sex", "age/gender"], r": ?\d{1,3} ?[/ ]? ?([mf])\b")
TITLE = re.compile(r"\b(Mrs|Mr|Ms|Miss|Mister|MRS|MR|MS|mrs|mr)\b\.?(?=\s{1,3}([A-Z_\[*][\w'-]*)|\.? [a-z])")
_INTRODUCED = re.compile(r" [A-Z]+(?: [A-Z]+)? is an? ")
_SEXED_THINGS = words("clinical", "sexed_things")


def gender_named(word: str) -> str | None:
    word = word.lower()
    return {"m": MAN, "f": WOMAN}.get(word) or GENDER_OF.get(word)


def find_genders(note: Note, ages: list[Mention], groups: list[Mention]) -> list[Mention]:
    """The mentions, whose values are ``man`` or ``woman``, or empty in a blank field."""
    described = {age.phrase.nouns[0].start: age for age in ages if age.phrase and age.phrase.nouns}
    found = [
        *(_noun(note, *match.span(), described) for match in note.find(_NOUN)),
        *_titles(note),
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
        elif "and" in (before[0], note.words_after(match.end(), 1)[0]):
            owner = Owner.UNSURE
        elif patient_name is None and before[0] not in {"by", "with"}:
            owner, patient_name = Owner.PATIENT, name
        else:
            owner = Owner.PATIENT if name == patient_name else Owner.UNSURE
        gender = MAN if title.lower() in {"mr", "mister"} else WOMAN
        mentions.append(Mention(*match.span(), gender, Form.TITLE, owner))
    return mentions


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
