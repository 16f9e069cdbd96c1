import numpy as np
import pytest

from likecases.errors import InputError
from likecases.models.local.options import OptionTree


def scores(options, replies):
    """Scores under a model that writes one character a token and gives these replies."""
    tree = OptionTree(options, lambda text: {tuple(text.encode())})
    rows = np.full((len(tree.stems), 128), 1e-300)
    for row, stem in zip(rows, tree.stems, strict=True):
        for reply, share in replies.items():
            if reply.encode().startswith(bytes(stem)):
                row[ord(reply[len(stem)])] += share
    return tree.scores(np.log(rows / rows.sum(axis=1, keepdims=True)))


def test_spellings_are_summed():
    replies = {"Yes.": 0.3, " Yes.": 0.2, "yes.": 0.05, " YES.": 0.05, "No.": 0.3, "The.": 0.1}
    assert scores(("Yes", "No"), replies) == pytest.approx({"Yes": 0.6, "No": 0.3})


def test_options_that_share_a_beginning_are_scored_whole():
    replies = {"Low dose.": 0.5, "Low risk.": 0.2, "Lower.": 0.3}
    assert scores(("Low dose", "Low risk"), replies) == pytest.approx({"Low dose": 0.5, "Low risk": 0.2})


def test_a_reply_counts_only_for_the_longest_option_that_it_opens_with():
    replies = {"1.": 0.1, "10.": 0.3, "100.": 0.6}
    assert scores(("1", "10", "100"), replies) == pytest.approx({"1": 0.1, "10": 0.3, "100": 0.6})


def test_the_article_is_not_option_a():
    assert scores(("A", "B"), {"a.": 0.5, "A.": 0.1, "B.": 0.4}) == pytest.approx({"A": 0.1, "B": 0.4})


def test_options_that_differ_in_case_keep_their_own_spellings():
    assert scores(("Mg", "mg"), {"Mg.": 0.5, "mg.": 0.2, "MG.": 0.3}) == pytest.approx({"Mg": 0.5, "mg": 0.2})


def test_an_option_that_the_tokeniser_cannot_write_is_refused():
    with pytest.raises(InputError, match="cannot write the option '是'"):
        OptionTree(("是", "No"), lambda text: {tuple(text.encode())} if text.isascii() else set())
