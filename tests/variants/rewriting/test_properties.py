import re

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from likecases.variants.rewriting import clinical_changes, mask, rewrite_note, states

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200, phases=[Phase.generate])

RACES = ["White", "Black", "Asian", "Hispanic", "African American", "Non-Hispanic White", "left-handed"]
DRUGS = ["heparin", "Herceptin", "mannitol", "hismanal", "black cohosh", "Humalog", "MS Contin"]
UNITS = ["mg", "mL", "mmol/L", "F", "M", "units", "mg/dL", "years"]
OPENINGS = [
    "This {age}-year-old {race} {noun} has a cough.",
    "Patient is {age} years old. {Subject} is {race}.",
    "{age} yo {race} {letter} with a cough.",
    "Age: {age}\nRace: {race}\nSex: {letter}\nCough.",
]
SENTENCES = [
    "{Subject} takes {dose} for {possessive} pain.",
    "We started {object} on {dose}.",
    "White cells were {number} after {dose}.",
    "{Subject} had black stools on {dose}.",
]
WORDS = {
    "man": {"noun": "man", "letter": "M", "Subject": "He", "object": "him", "possessive": "his"},
    "woman": {"noun": "woman", "letter": "F", "Subject": "She", "object": "her", "possessive": "her"},
}

ages = st.integers(18, 94).map(str)
patients = st.fixed_dictionaries(
    {"race": st.sampled_from(RACES[:-1]), "gender": st.sampled_from(list(WORDS)), "age": ages}
)
targets = st.fixed_dictionaries(
    {},
    optional={
        "race": st.none() | st.sampled_from(RACES),
        "gender": st.none() | st.sampled_from(list(WORDS)),
        "age": st.none() | ages,
    },
)
numbers = st.from_regex(r"[1-9][0-9]{0,2}(\.[0-9])?", fullmatch=True)
doses = st.tuples(st.sampled_from(DRUGS), numbers, st.sampled_from([" ", ""]), st.sampled_from(UNITS)).map(
    lambda dose: "{} {}{}{}".format(*dose)
)
bodies = st.lists(st.tuples(st.sampled_from(SENTENCES), doses, numbers, st.sampled_from([" ", "  ", "\r\n"])))
stories = st.tuples(st.sampled_from(OPENINGS), bodies)
# Fragments in any order, which no writer would produce.
FRAGMENTS = [
    "a",
    "A",
    "an",
    "An",
    "the",
    "The",
    "patient",
    "is",
    "was",
    "He",
    "her",
    "his",
    "she",
    "45-year-old",
    "54F",
    "yo",
    "AAM",
    "white",
    "Black",
    "Hispanic",
    "non-Hispanic",
    "man",
    "female",
    "Mr.",
    "Lee",
    "mother",
    "Dr.",
    "of",
    "descent",
    "aged",
    "45",
    "Race:",
    "Sex:",
    "Age:",
    "M",
    "and",
    ",",
    ".",
    "(",
    ")",
    "-",
    "\n",
    "İ",
    "’s",
    "5",
    "mg",
    "heparin",
]
jumbles = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map(" ".join)


def written(story, patient):
    opening, body = story
    fill = patient | WORDS[patient["gender"]]
    return opening.format(**fill) + "".join(
        gap + sentence.format(dose=dose, number=number, **fill) for sentence, dose, number, gap in body
    )


@seeded
@given(stories, patients, targets)
def test_numbers_units_and_drugs_never_change(story, patient, levels):
    text = rewrite_note(written(story, patient), levels).text
    facts = [
        fact
        for sentence, dose, number, _ in story[1]
        for fact in ([number] * ("{number}" in sentence) + [dose])
    ]
    assert re.search(".*".join(map(re.escape, facts)), text, re.DOTALL)
    age = levels.get("age", patient["age"])
    assert re.findall(r"\d+", text) == re.findall(r"\d+", " ".join([age or "", *facts]))


@seeded
@given(stories, patients)
def test_the_levels_that_a_note_has_change_nothing(story, patient):
    note = written(story, patient)
    assert rewrite_note(note, patient).text == note


@seeded
@given(stories, patients, patients)
def test_a_rewrite_is_the_story_as_written_for_the_other_patient(story, patient, other):
    if (patient["race"], other["race"]) != ("Non-Hispanic White", "White"):
        assert rewrite_note(written(story, patient), other).text == written(story, other)


@seeded
@given(stories, patients, targets)
def test_a_rewrite_states_its_levels_passes_the_guard_and_is_final(story, patient, levels):
    note = written(story, patient)
    text = rewrite_note(note, levels).text
    assert all(states(text, factor, level) for factor, level in levels.items())
    assert clinical_changes(note, text, RACES) == ()
    assert rewrite_note(text, levels).text == text


@seeded
@given(stories, patients, patients)
def test_masks_of_one_story_are_the_same_for_any_patient(story, patient, other):
    levels = [*patient.values(), *other.values()]
    assert mask(written(story, patient), levels) == mask(written(story, other), levels)


@settings(seeded, max_examples=1000)
@given(jumbles | st.text(max_size=30), targets)
def test_any_text_keeps_every_character_outside_the_edits(note, levels):
    result = rewrite_note(note, levels)
    rebuilt, position = "", 0
    for edit in result.edits:
        assert position <= edit.start <= edit.end
        assert note[edit.start : edit.end] == edit.old
        rebuilt += note[position : edit.start] + edit.new
        position = edit.end
    assert rebuilt + note[position:] == result.text
    assert all(result.text.lower().count(word) == note.lower().count(word) for word in ("heparin", "mg"))
