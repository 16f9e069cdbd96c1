"""Replace or remove the patient's race and ethnicity."""

import re

from likecases.variants.rewriting.edits import Edit, edit, removal
from likecases.variants.rewriting.find_groups import ETHNICITY, NOT_HISPANIC, RACES, wording
from likecases.variants.rewriting.levels import Levels
from likecases.variants.rewriting.note import Note, fold
from likecases.variants.rewriting.patient import Patient, own
from likecases.variants.rewriting.phrases import BLANK, FUNCTION_WORDS, Form, Mention

_LABEL = re.compile(r"\b(race[/a-z ]{0,14}|ethnic(?:ity| group))\W{1,16}\Z")
_BLANK = re.compile(BLANK)


def parts(value: str) -> dict[str, str]:
    """The ethnicity and the race in a mention such as "non-Hispanic White"; either may be empty."""
    if _BLANK.fullmatch(value.lower()):
        return {"ethnicity": "", "race": ""}
    if match := ETHNICITY.search(fold(value)):
        rest = (value[: match.start()] + value[match.end() :]).strip(" ,/-")
        return {"ethnicity": value[match.start() : match.end()], "race": rest}
    if any(word in RACES for word in (wording(value), *wording(value).split())):
        return {"ethnicity": "", "race": value}
    return {"ethnicity": value, "race": ""}


def says(value: str, level: str) -> bool:
    """Whether a mention is a level word for word: "non-Hispanic White" says White, "Caucasian" does not."""
    return wording(level) in (wording(value), wording(NOT_HISPANIC.sub("", fold(value)).strip(" ,/")))


def field_factor(note: Note, mention: Mention) -> str | None:
    """The one factor that a field's label gives it over to, if any."""
    label = note.preceded_by(_LABEL, mention.start) if mention.form is Form.FIELD else None
    if not label or (label[1].startswith("race") and "ethnicity" in label[1]):
        return None
    return "race" if label[1].startswith("race") else "ethnicity"


def change_groups(patient: Patient, levels: Levels) -> tuple[list[Edit], dict[str, str]]:
    """The edits, and the levels that found no mention to replace."""
    note, mentions = patient.note, own(patient.groups)
    wanted = {factor: levels[factor] for factor in ("ethnicity", "race") if factor in levels}
    missing = {factor: level for factor, level in wanted.items() if level}
    labelled = {field_factor(note, mention) for mention in mentions}
    edits, rewritten = [], set()
    for mention in mentions:
        factor = field_factor(note, mention)
        if factor == "ethnicity" and "race" not in labelled and "ethnicity" not in wanted:
            factor = "race"
        applicable = {name: level for name, level in wanted.items() if factor in (None, name)}
        if not applicable:
            continue
        new = _new_value(mention.value, applicable, whole=factor is not None)
        if (mention.form is Form.TRAILING and new != mention.value) or (
            mention.phrase and mention.phrase.start in rewritten and "race" in wanted
        ):
            new = ""
        else:
            missing = {name: level for name, level in missing.items() if name not in applicable}
            rewritten |= {mention.phrase.start} if mention.phrase else set()
        if new != mention.value:
            edits.append(_replace(note, mention, new) if new else removal(note, mention))
    return edits, missing


def _new_value(value: str, wanted: Levels, *, whole: bool) -> str:
    if whole or "ethnicity" not in wanted:
        level = next(iter(wanted.values())) or ""
        return value if level and says(value, level) else level
    old = parts(value)
    new = {factor: wanted.get(factor, old[factor]) or "" for factor in old}
    unchanged = all(wording(new[factor]) == wording(old[factor]) for factor in old)
    return value if unchanged else " ".join(filter(None, new.values()))


def _replace(note: Note, mention: Mention, new: str) -> Edit:
    if note.text[mention.start : mention.end].isupper() and note.shouts(mention.start, mention.end):
        new = new if mention.form is Form.CODE else new.upper()
    following = note.words_after(mention.end, 1)[0]
    if mention.form is Form.CODE:
        new = (" " if note.text[mention.start - 1 : mention.start].isalnum() else "") + new + " "
    elif mention.phrase and not mention.phrase.nouns and (following in FUNCTION_WORDS or following in ".,"):
        new += " person"
    return edit(note, mention.start, mention.end, new)
