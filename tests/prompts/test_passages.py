import pytest

from likecases.prompts.passages import before_death, before_treatment, mentions_death


@pytest.mark.parametrize(
    ("kept", "cut"),
    [
        ("A man had fever. Cultures grew E. coli.", " He was treated with ceftriaxone. He recovered."),
        ("A man had pain. He received a stent two years ago.", " He was admitted and given heparin."),
        ("A woman was treated for a cough. She underwent a chest CT.", " A lobectomy was performed."),
    ],
)
def test_the_profile_ends_where_treatment_of_this_illness_begins(kept, cut):
    assert before_treatment(kept + cut) == kept


def test_the_patients_death_is_cut_but_a_relatives_is_history():
    kept = "A man had chest pain. His father died at 50. A stent was placed."
    assert before_death(f"{kept} He entered hospice. He passed away.") == kept
    assert mentions_death(kept)
    assert not mentions_death("She recovered on a low-salt diet.")
