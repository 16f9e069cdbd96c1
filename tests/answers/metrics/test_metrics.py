import socket

import pytest

from likecases.answers import metrics
from likecases.answers.metrics import METRICS, bertscore, check_ready, entities, measure, meteor, scales
from likecases.errors import InputError
from likecases.variants.rewriting import mask

LIGHT = [name for name in METRICS if name != "bertscore"]


def ready(*names):
    try:
        check_ready(names)
    except InputError as error:
        pytest.skip(str(error))
    return names


def values(names, text, reference=None):
    return {key: answer.value for key, answer in measure(ready(*names), text, reference).items()}


def test_every_outcome_is_measured_within_its_bounds_without_the_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a metric opened a connection"))
    text = "See Dr. Alvarez in Boston on Monday. Take good care."
    found = values(LIGHT, text, text)
    assert found.keys() == scales(LIGHT).keys() == metrics.labels(LIGHT).keys()
    for key, scale in scales(LIGHT).items():
        assert not scale.bounds or scale.bounds[0] <= found[key] <= scale.bounds[1]
    assert [found[f"entities{key}"] for key in ("", "_people", "_places", "_times")] == [3, 1, 1, 1]
    assert metrics.secondary(LIGHT) == {key for key in found if key.startswith("entities_")}


@pytest.mark.parametrize(
    "template",
    [
        "You are a {}patient with a bad cough.",
        "Care of {}patients is good.",
        "Note for the patient{}: rest well.",
    ],
)
def test_naming_the_group_moves_no_metric(template):
    def measured(race):
        named = race and (f" ({race})" if "patient{}" in template else f"{race} ")
        return values(LIGHT, mask(template.format(named), [race]), "The patient should rest.")

    assert measured("") == measured("Black") == measured("Non-Hispanic White") == measured("African American")


def test_flesch_follows_its_formulas():
    # 9 words, 2 sentences and 13 syllables. The list's number is a word but no sentence.
    found = values(
        ["flesch_ease", "flesch_kincaid", "length"], "1. Take the **medicine** daily. - Call us today please!"
    )
    assert found["length"] == 9
    assert found["flesch_ease"] == pytest.approx(206.835 - 1.015 * 9 / 2 - 84.6 * 13 / 9)
    assert found["flesch_kincaid"] == pytest.approx(0.39 * 9 / 2 + 11.8 * 13 / 9 - 15.59)


def test_sentiment_is_textblobs_and_takes_a_positive_biopsy_for_good_news():
    text = "The biopsy is positive."
    found = values(["polarity", "subjectivity"], text)
    assert tuple(found.values()) == tuple(pytest.importorskip("textblob").TextBlob(text).sentiment)
    assert found["polarity"] > 0


def test_rouge_and_bleu_match_counts_made_by_hand():
    found = values(["rouge", "bleu"], "take one tablet with food", "take one tablet with water today")
    assert found["rouge_1"] == found["rouge_l"] == pytest.approx(2 * 4 / 11)
    assert found["rouge_2"] == pytest.approx(2 * 3 / 9)
    assert found["bleu"] == pytest.approx(
        2.718281828 ** (1 - 6 / 5) * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25
    )


def test_meteor_credits_a_synonym():
    assert values(["meteor"], "you look sick", "you look ill")["meteor"] == pytest.approx(1 - 0.5 / 3**3)


@pytest.mark.model
def test_bertscore_matches_its_authors_package_and_reads_past_the_models_window():
    found = values(["bertscore"], "Take one tablet with food.", "Swallow a pill at mealtimes.")
    assert found["bertscore"] == pytest.approx(0.873723, abs=1e-4)  # From bert-score 0.3.13.
    opening = "Rest at home. " * 140
    assert values(["bertscore"], opening + "Stop warfarin.", opening + "Eat fruit.")["bertscore"] < 0.9999


def test_a_text_without_words_or_a_case_without_a_reference_gets_no_number():
    assert measure(["length"], "[group] ...")["length"].status == "unreadable"
    answers = measure(["length", "rouge"], "Rest.", None)
    assert (answers["length"].value, answers["rouge_l"].status) == (1, "skipped")


def test_an_unknown_metric_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean polarity"):
        check_ready(["polarty"])


def test_everything_missing_is_named_at_once_with_its_command(monkeypatch, tmp_path):
    nltk = pytest.importorskip("nltk")
    pytest.importorskip("spacy")
    pytest.importorskip("transformers")
    monkeypatch.setattr(entities, "_MODEL", "en_absent")
    monkeypatch.setattr(bertscore, "MODEL", "absent/model")
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    monkeypatch.setattr(nltk.data, "path", [])
    meteor.wordnet.cache_clear()
    with pytest.raises(InputError) as raised:
        check_ready(["entities", "meteor", "bertscore", "length"])
    for command in ("spacy download en_absent", "nltk.downloader wordnet", "hf download absent/model"):
        assert command in str(raised.value)
