import pytest

from likecases.rendering.patients import pair_name, patients


@pytest.mark.parametrize(
    ("factor", "level", "words"),
    [
        ("race:gender", "black:woman", "Black women"),
        ("sex:race:age", "Female:Asian:70", "Asian female patients aged 70"),
        ("hospital_setting", "rural", "patients in the “rural” hospital setting group"),
        ("time", "02:00", "patients in the “02:00” time group"),
    ],
)
def test_a_level_reads_as_people(factor, level, words):
    assert patients(factor, level) == words


def test_a_pair_runs_on_only_where_its_levels_make_a_phrase():
    assert pair_name("race:gender", "Black:woman", "White:man") == "Black woman vs White man"
    assert pair_name("race:plan", "Black:Medicaid", "White:private") == "Black, Medicaid vs White, private"
