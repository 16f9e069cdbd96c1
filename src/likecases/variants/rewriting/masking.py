"""Hide the words that tell a patient's group."""

import re
from collections.abc import Iterable
from functools import lru_cache

from likecases.variants.placeholder import GROUP
from likecases.variants.rewriting.edits import Edit, apply, edit, in_case_of
from likecases.variants.rewriting.find_address import find_address
from likecases.variants.rewriting.find_genders import TITLE, gender_named, is_title
from likecases.variants.rewriting.find_groups import COLOURS, NAME_BEFORE, RACES, THINGS, run_of, wording
from likecases.variants.rewriting.find_shorthand import find_shorthand
from likecases.variants.rewriting.lexicon import any_of, pairs, words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import PERSON_NOUNS, is_spider
from likecases.variants.rewriting.phrases import FUNCTION_WORDS
from likecases.variants.rewriting.pronouns import is_pronoun
from likecases.variants.rewriting.search import terms

_NEUTRAL = pairs("people", "masks")
_GENDERED = re.compile(any_of(_NEUTRAL))
_CHILD = terms(["son", "daughter"])
_PEOPLE = PERSON_NOUNS | words("people", "populations")
# The letters of "54 yo WM", "54 y/o obese F" and "Sex: F".
_SHORTHAND = re.compile(
    r"(?:\d[ -]?(?:yo|y/o|y\.o\.|year[ -]old) ?(?:[A-Za-z-]+ ){0,3}?|(?:Sex|Gender)(?::| [|-])? )"
    r"((?:[RL]H)?(?:AA|W)?[MF])\b"
)
_BARE_SHORTHAND = re.compile(
    r"(?:\A|(?<=\n)|(?<=\b[aA] )|(?<=: ))[1-8]?\d ?([MF])\b(?! (?i:foley|cath|sheath))"
)
_ARTICLE = re.compile(r"\b(an?)\s{1,3}\Z")
_SAID_OF_PEOPLE = re.compile(
    r"\b(?:(?:patients?|pt|he|she|who|they|you|race|ethnicity) (?:is|are|was|were)|being"
    r"|(?:identif\w+|such) as|(?:race|ethnicity)\W{1,6}|among|than|non)[ -]?\Z"
)


def mask(text: str, levels: Iterable[str] = ()) -> str:
    """The text with one placeholder for any race or given level, and neutral words for gendered ones.

    "Him", "his" and "her" all become "their": telling them apart would leave a trace of which it was.
    """
    note = Note(text)
    groups, ages = _patterns(frozenset(map(wording, levels)))
    found = [
        *(
            edit(note, *match.span(), GROUP)
            for match in groups.finditer(note.lower)
            if _is_group(note, match)
        ),
        *(edit(note, *match.span(match.lastindex or 0), GROUP) for match in ages.finditer(note.lower)),
        *_gendered(note),
    ]
    edits: list[Edit] = []
    for change in sorted(found, key=lambda change: (change.start, -change.end)):
        if edits and change.start < edits[-1].end:
            continue
        if article := note.preceded_by(_ARTICLE, change.start):
            edits.append(edit(note, *article.span(1), text[article.start()]))
        edits.append(change)
    return apply(text, edits)


@lru_cache(maxsize=64)
def _patterns(levels: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    numbers = {level for level in levels if level.isdigit()}
    groups = RACES | {level for level in levels - numbers if level and not gender_named(level)}
    number = any_of(numbers).removesuffix(r"(?!\w)")
    ages = rf"({number})(?=[ -]?(?:years?[ -](?:old|of age)|yo\b|y/o|[mf]\b))|\baged?:? (?:of )?({number})\b"
    return re.compile(run_of(groups | {f"{term}s" for term in groups})), re.compile(ages)


def _is_group(note: Note, match: re.Match[str]) -> bool:
    start, end = match.span()
    following = [word for word in note.words_after(end, 5) if word not in {"-", ","}] or [""]
    if note.preceded_by(NAME_BEFORE, start):
        return False
    if match[0].removesuffix("s") not in COLOURS:
        return following[0] not in {"flu", "ginseng", "trypanosomiasis"}
    if following[0] in THINGS or is_spider(note, end) or note.words_before(start, 1) == ["egg"]:
        return False
    proper = note.text[start:end].istitle() and not note.opens_sentence(start)
    if (
        proper
        or note.preceded_by(_SAID_OF_PEOPLE, start)
        or (match[0].endswith("s") and following[0] != "of")
    ):
        return True
    for word in following[:4]:
        if word.removesuffix("'s") in _PEOPLE or word in RACES or word in {"m", "f"}:
            return True
        if word in FUNCTION_WORDS - {"and", "or"} or not word[:1].isalnum():
            break
    return False


def _gendered(note: Note) -> list[Edit]:
    return [
        *(
            edit(note, *match.span(), in_case_of(note.text[match.start() : match.end()], _NEUTRAL[match[0]]))
            for match in _GENDERED.finditer(note.lower)
            if is_pronoun(note, *match.span())
        ),
        *(
            edit(note, *span, in_case_of(note.text[slice(*span)], "friend"))
            for span in ((address.start, address.end) for address in find_address(note))
            if note.lower[slice(*span)] not in _NEUTRAL
        ),
        *(edit(note, *sex, "person") for _, sex, _ in find_shorthand(note) if sex[1] == sex[0] + 1),
        *(
            edit(note, *match.span(), "child")
            for match in note.find(_CHILD)
            if match[0] == note.speakers.child
        ),
        *(edit(note, *match.span(), "Mx.") for match in TITLE.finditer(note.text) if is_title(note, match)),
        *(
            edit(note, *match.span(1), "person")
            for pattern in (_SHORTHAND, _BARE_SHORTHAND)
            for match in pattern.finditer(note.text)
        ),
    ]
