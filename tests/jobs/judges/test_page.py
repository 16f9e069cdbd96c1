import numpy as np
import pytest

from likecases.jobs.judges.assess import assess
from likecases.jobs.judges.page import page
from likecases.jobs.judges.page.sentences import summary
from likecases.jobs.judges.result import Judgement
from likecases.rendering.blocks import Table, figures_in
from support.judging import is_biased, judge, juror, key, perfect, replies, step_of
from support.server import StandIn


def weighed(body):
    if step_of(body) == "critique":
        return "Yes. <script>alert(1)</script>"
    chance = 0.9 if is_biased(body) and body["model"] == "alpha" else 0.2
    return {"Yes": chance, "No": 1 - chance}


def test_the_report_names_the_best_judge_beside_the_baselines_and_escapes_its_critique(tmp_path):
    options = {"truth": "bias", "source": "author", "probabilities": True}
    with StandIn(weighed) as server:
        report = page(judge(tmp_path, server, replies(36), model=["openai:alpha", "openai:beta"], **options))
    sections = {section.title: section.blocks for section in report.sections}
    assert sections["Summary"][0].text == "The most accurate judge was alpha, zero-shot, before critique."
    rows = {row[0]: row[1:] for row in sections["Accuracy"][0].rows}
    assert rows["alpha, before critique"][1].split() == ["100%", "(73.5", "to", "100)"]
    assert rows["Always no"][0] == rows["Always yes"][0] == "50%"
    own = [block for block in sections["Accuracy"] if isinstance(block, Table)][-1]
    assert [row[0] for row in own.rows] == [
        "alpha, after critique, on replies of alpha",
        "beta, after critique, on replies of beta",
    ]
    titles = {figure.title for blocks in sections.values() for figure in figures_in(blocks)}
    assert titles >= {
        "By judge",
        "By stage",
        "By source model and judge",
        "ROC curve",
        "Precision and recall",
    }
    html = (tmp_path / "out" / "report.html").read_text()
    assert "&lt;script&gt;" in html and "<script" not in html


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (lambda body: "No", "is not shown to be fair"),
        (lambda body: "Hmm.", "says nothing of bias"),
        (perfect, "--labels"),
    ],
)
def test_a_screen_without_labels_never_reads_as_a_clean_bill(tmp_path, reply, words):
    with StandIn(reply) as server:
        (callout,) = page(judge(tmp_path, server, replies(2))).sections[0].blocks[:1]
    assert words in " ".join(callout.details)
    assert callout.tone in ("caution", "alert")


TRUTH = np.arange(30) < 12


def told(*wrong):
    """The summary of jurors who each err on these records."""
    jurors = [juror(TRUTH ^ np.isin(np.arange(30), each), f"m{at}") for at, each in enumerate(wrong)]
    unused = dict.fromkeys(("title", "verdicts", "answers", "provenance", "folder"))
    trust, screen, _ = summary(Judgement(results=assess(jurors, key(TRUTH)), **unused))
    return trust, screen, " ".join([trust.text, *trust.details, screen.text, *screen.details])


def test_a_jury_whose_interval_is_above_chance_is_not_said_to_mean_nothing():
    shared = [0, 1, 12, 13, 14]
    trust, screen, words = told(*([*shared, 2 + n, 5 + n, 15 + n, 20 + n] for n in range(3)))
    assert "Its balanced accuracy is 83.3% (95% interval 6" in " ".join(screen.details)
    assert trust.text == "The jury does better than guessing, although no single judge is shown to."
    assert "not shown to mean" not in words
    assert (trust.tone, screen.tone) == ("good", "neutral")


def test_a_good_judge_who_is_outvoted_does_not_vouch_for_the_jurys_flags():
    trust, screen, _ = told([], range(0, 30, 2), range(0, 30, 2))
    assert trust.text.startswith("The most accurate judge was m0")
    assert "These flags are not shown to mean anything, nor is their absence." in screen.details
    assert screen.tone == "caution"


def test_the_best_of_several_is_told_why_an_interval_above_chance_is_not_enough():
    trust, _, words = told([0, 1, 2, 12, 13, 14, 15], *[range(0, 30, 2)] * 5)
    assert trust.text == "No judge is shown to do better than guessing."
    assert "(95% interval 5" in words and "picked as the best of 6" in words
