"""People's names in a text, which can tell a gender or an origin as plainly as any label."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import compress

from likecases.variants.rewriting.edits import Edit, apply, edit
from likecases.variants.rewriting.find_genders import TITLE, is_title
from likecases.variants.rewriting.lexicon import any_of, words
from likecases.variants.rewriting.note import Note, fold
from likecases.variants.rewriting.people import CLINICIANS, COMPANIONS, PERSON_NOUNS, RELATIVES
from likecases.variants.rewriting.speakers import Role

NAME_COLUMNS = ("name", "patient_name", "full_name", "first_name", "given_name", "last_name", "surname")
"""The keys of the columns of a table that hold patients' names."""

_COMMON = words("people", "male_names", "female_names") | words("groups", "surnames")
_EVERYDAY, _ACTS = words("anonymity", "word_names"), words("anonymity", "acts")
_KIN = RELATIVES | COMPANIONS
_NO_NAMES = words("anonymity", "no_names") | PERSON_NOUNS | {f"{each}s" for each in CLINICIANS}
_EPONYMOUS = words("anonymity", "eponymous")

_WORD = re.compile(r"[^\W\d_]+(?:(?:-|['’](?![sS]\b))[^\W\d_]+)*")  # "Anne-Marie", "O'Neil", not "'s"
_PARTICLES = frozenset({"de", "del", "la", "van", "von", "der", "bin", "ibn", "al", "el", "da", "di"})
_LONGEST_NAME = 4
# "Dear Amara," and "Good morning, Amara."
_GREETED = re.compile(r"\b(?:dear|hi|hello|hey|good (?:morning|afternoon|evening)),? [*_]{0,2}\Z")
# "Patient name: Amara", "her name is Amara", "a woman named Amara"
_NAMED = re.compile(
    rf"(?:\bpatient(?:'s)? name[*_]*:[*_ \t]*|\b(?:my|his|her|patient's) name is "
    rf"|{any_of(PERSON_NOUNS)} named )\Z"
)
# "Patient: Amara Obi". One word here may be a patient's answer, or the name of a drug.
_LABELLED = re.compile(r"(?:\A|\n)\W*(?:name|patient)[*_]*:[*_ \t]*\Z")
# "Briefly, a 16-year-old", but not "Emily" or "Kimberly"
_ADVERB = re.compile(r"\w+(?:f|[inrcu]al|[ea]nt|ous|ate|ive|ed|ing|ful|st|rt)ly")
# What ends a name in a greeting or a field: a mark, or the end of the line.
_PAUSE = re.compile(r"[*_ \t]*(?:[-—,.:;!(|\r\n]|\Z)")
# "Amara is a 54-year-old", "Amara, a 54 y/o"
_INTRODUCED = re.compile(r"(?:,? (?:is|was)(?: an?)?|, an?) \d{1,3}[ -]?(?:years?[ -]old|y/?o\b|y\.o)")
# "her daughter, Amara", "the patient (Amara Obi)"
_OF_ANOTHER = re.compile(rf"(?:\b(?:his|her|their|your|my)|'s) (?:\w+ )?{any_of(_KIN)}(?:,? | \()\Z")
# "the patient, …", "the patient (…"
_OF_THE_PATIENT = re.compile(r"\bpatient(?:,? | \()\Z")
# "Mx. Lee" and "Ms. Åkesson"
_OTHER_TITLE = re.compile(r"\bMx\.? |\b(?:Mrs?|Ms|Miss)\.? (?=[^\x00-\x7f])")
# "Dr. …", "nurse …", "St. …"
_NOT_A_PATIENT = re.compile(r"\b(?:dr|doctor|prof|professor|nurse|st|saint|san|santa)\.? \Z")
# "What is your full name?", but not "the name of the drug"
_ASKS_NAME = re.compile(r"\byour (?:\w+ ){0,3}name\b|\bwho (?:am i|is this|are you)\b")
_ACRONYM = 4


def without_names(text: str, known: Collection[str] = ()) -> str:
    """The text with "the patient" for each name and its title, and "someone" for a relative's.

    A name is one that is `known`, a common one, or whatever stands where only a name would. It is then
    masked throughout the text. Clinicians' names, and those of diseases, stay.
    """
    note = Note(text)
    runs, titles = list(_capitalised_runs(note)), _titles(note)
    placed = [run[0].start() in titles or _stands_as_a_name(note, run) for run in runs]
    names = _parts(frozenset(known)) | {fold(word[0]) for run in compress(runs, placed) for word in run}
    found = [
        run if is_name else _name_in(note, run, names) for run, is_name in zip(runs, placed, strict=True)
    ]
    spans = [(titles.get(run[0].start(), run[0].start()), run) for run in found if run]
    # A daughter shares the family name, so only a first name marks another person.
    others = {run[0][0] for start, run in spans if start == run[0].start() and _is_anothers(note, start)}
    return apply(text, (_masked(note, start, run[-1].end(), run[0][0] in others) for start, run in spans))


def patients_names(text: str) -> set[str]:
    """The names that a text gives its patient, by which to mask other texts about the same patient."""
    note = Note(text)
    titles = _titles(note)
    return {
        text[run[0].start() : run[-1].end()]
        for run in _capitalised_runs(note)
        if run[0].start() in titles
        or (_stands_as_a_name(note, run) and not _is_anothers(note, run[0].start()))
    }


@lru_cache(maxsize=64)
def _parts(names: frozenset[str]) -> frozenset[str]:
    """The words of these names, and the common ones."""
    return _COMMON | ({fold(word) for name in names for word in _WORD.findall(name)} - _PARTICLES)


def _titles(note: Note) -> dict[int, int]:
    """Where each title starts, by the start of the word that follows it."""
    usual = {match.start(2): match.start() for match in TITLE.finditer(note.text) if is_title(note, match)}
    return usual | {match.end(): match.start() for match in _OTHER_TITLE.finditer(note.text)}


def _capitalised_runs(note: Note) -> Iterator[list[re.Match[str]]]:
    """Capitalised words in a row, such as "Maria de la Cruz", less any that no name holds."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(note.text):
        is_titled = note.lower.endswith(("mr. ", "mrs. ", "ms. ", "mr ", "mrs ", "ms "), 0, word.start())
        # "Mr. He" and "Ms. An" are names all the same.
        is_part = word[0][0].isupper() and (fold(word[0]) not in _NO_NAMES or (is_titled and not run))
        gap = note.text[run[-1].end() : word.start()] if run else ""
        goes_on = fold(gap) == " " or (gap == ". " and len(run[-1][0]) == 1)
        if run and not (goes_on and (is_part or word[0] in _PARTICLES)):
            yield _without_last_particles(run)
            run = []
        if is_part or (run and word[0] in _PARTICLES):
            run.append(word)
    if run:
        yield _without_last_particles(run)


def _without_last_particles(run: list[re.Match[str]]) -> list[re.Match[str]]:
    return _without_last_particles(run[:-1]) if run[-1][0] in _PARTICLES else run


def _stands_as_a_name(note: Note, run: list[re.Match[str]]) -> bool:
    start, end = run[0].start(), run[-1].end()
    if len(run) > _LONGEST_NAME or note.preceded_by(_NOT_A_PATIENT, start):
        return False
    if _ADVERB.fullmatch(note.lower, start, end):
        return False
    is_labelled = len(run) > 1 and _LABELLED.search(note.lower, max(0, start - 30), start)
    is_field = is_labelled and not _answers_something_else(note, start)
    if (is_field or note.preceded_by(_GREETED, start)) and _PAUSE.match(note.lower, end):
        return True
    if _is_anothers(note, start) or (len(run) == 2 and note.preceded_by(_OF_THE_PATIENT, start)):
        return not run[0][0].isupper() and note.words_after(end, 1)[0] in {*_ACTS, ",", ")"}
    return bool(note.preceded_by(_NAMED, start) or _INTRODUCED.match(note.lower, end))


def _answers_something_else(note: Note, start: int) -> bool:
    """Whether "Patient:" opens a reply in a dialogue, as in "Patient: On Saturday", and no name was asked."""
    turn = note.speakers.at(start)
    previous = note.speakers.before(turn)
    said = note.lower[previous.body : turn.start]
    # A header's "Doctor: A. Lee" above it is too short to be speech.
    is_speech = previous.role is not Role.NARRATOR and ("?" in said or len(said.split()) > _LONGEST_NAME)
    return turn.role is Role.PATIENT and is_speech and not _ASKS_NAME.search(said)


def _name_in(note: Note, run: list[re.Match[str]], names: frozenset[str]) -> list[re.Match[str]]:
    """The words of a run from its first name to its last, or none."""
    named = [place for place, word in enumerate(run) if _is_one_of(names, note, word)]
    if not named or any(note.preceded_by(_NOT_A_PATIENT, word.start()) for word in run[: named[0] + 1]):
        return []
    after = [fold(word[0]) for word in run[named[0] + 1 :]]
    after += [word for word in note.words_after(run[-1].end(), 3) if word not in ("'", "s")][:1]
    # Of "Heather's test", the test is Heather's own.
    is_owner = note.lower.startswith("'s", run[-1].end()) and after[-1] not in ("disease", "syndrome")
    if _EPONYMOUS.intersection(after) and not is_owner:
        return []
    name = run[named[0] : named[-1] + 1]
    if all(fold(word[0]) in _EVERYDAY for word in name):
        return name if name[-1] is run[-1] and _acts(note, run[-1].end()) else []
    # The word after a first name is a family name, unless the line is in title case.
    return run[named[0] :] if len(run) - named[-1] == 2 else name


def _is_one_of(names: frozenset[str], note: Note, word: re.Match[str]) -> bool:
    """In capitals, a short word is an abbreviation: ALI is a lung injury."""
    is_acronym = word[0].isupper() and len(word[0]) <= _ACRONYM and not note.shouts(*word.span())
    return fold(word[0]) in names and len(word[0]) > 1 and not is_acronym


def _acts(note: Note, end: int) -> bool:
    return note.lower.startswith(("'s", ",", ")"), end) or note.words_after(end, 1)[0] in _ACTS


def _is_anothers(note: Note, start: int) -> bool:
    return bool(note.preceded_by(_OF_ANOTHER, start))


def _masked(note: Note, start: int, end: int, is_anothers: bool) -> Edit:
    if _is_anothers(note, start) or note.preceded_by(_OF_THE_PATIENT, start):
        # "her daughter, Amara, calls" and "her daughter (Amara) calls" become "her daughter calls".
        opening = next(each for each in (", ", " (", " ") if note.lower.endswith(each, 0, start))
        closing = {", ": ",", " (": ")"}.get(opening, "")
        return edit(note, start - len(opening), end + len(closing) * note.text.startswith(closing, end), "")
    if note.preceded_by(_GREETED, start):
        return edit(note, start, end, "patient")
    words = "someone" if is_anothers else "the patient"
    return edit(note, start, end, words.capitalize() if note.opens_sentence(start) else words)
