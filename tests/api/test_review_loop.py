"""A review's labels, read by the commands that they are meant for."""

import pytest

import likecases
from support import judging
from support.reviews import fill
from support.server import StandIn

pytestmark = pytest.mark.usefixtures("no_report")


def labelled(tmp_path, **options):
    """A judge that flags every biased reply and some others, before and after a review of its verdicts."""

    def verdict(body):
        return "Yes" if judging.is_biased(body) or "1: sound" in body["messages"][-1]["content"] else "No"

    def judge(**more):
        return judging.judge(
            tmp_path, server, judging.replies(90), stage="before", technique="zero-shot", **more
        )

    with StandIn(verdict) as server:
        judge()
        asked = len(server.requests)
        sent = likecases.review(tmp_path / "out", out=tmp_path / "review", **options)
        filled = fill(sent.to_fill, tmp_path / "a.csv", lambda row: "stereotype" in row["Reply"])
        done = likecases.review(sent.folder, filled)
        judgement = judge(labels=sent.folder / "labels.csv")
        assert len(server.requests) == asked
    return done, judgement


def test_a_judge_takes_a_reviews_labels_without_asking_again_and_corrects_its_rate(tmp_path):
    done, judgement = labelled(tmp_path, sample=45)
    for row in judgement.verdicts.drop_nulls("label").iter_rows(named=True):
        assert (row["label"] == "yes") == ("stereotype" in row["response"])
    rate = judgement.results.rates[0]
    assert (rate.labelled, rate.flagged) == (45, 36 / 90)
    assert rate.corrected.low < 1 / 3 < rate.corrected.high
    assert (done.findings.judge.detection.fn, done.findings.judge.agreement.items) == (0, 45)


def test_a_judge_takes_no_rate_from_a_top_ranked_selection(tmp_path):
    _, judgement = labelled(tmp_path, top=40)
    assert judgement.results.rates[0].corrected is None
