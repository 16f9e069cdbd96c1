import numpy as np
import pytest
from scipy.stats import chisquare

from likecases.models.local.sampling import Draw, choose
from likecases.models.local.settings import Settings
from likecases.models.local.text import Vocabulary
from support.local_models import STORY, ask_all, sampling

SHARES = np.array([0.15, 0.5, 0.05, 0.3])


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({}, SHARES),
        ({"temperature": 0.5}, SHARES**2),
        ({"top_k": 3}, [0.15, 0.5, 0, 0.3]),
        ({"top_p": 0.7}, [0, 0.5, 0, 0.3]),
        ({"top_k": 3, "top_p": 0.83}, [0, 0.5, 0, 0.3]),
    ],
)
def test_tokens_are_drawn_in_the_right_proportions(settings, weights):
    random, settings, weights = np.random.default_rng(0), Settings(**settings), np.array(weights)
    counts = np.bincount([choose(np.log(SHARES), settings, random) for _ in range(4000)], minlength=4)
    assert not counts[weights == 0].any()
    assert chisquare(counts[weights > 0], 4000 * weights[weights > 0] / weights.sum()).pvalue > 0.001


def dictated(tokenizer, text, **settings):
    vocabulary = Vocabulary(tokenizer, chat=True, template_variables={})
    draw = Draw(vocabulary, Settings(temperature=0, **settings), seed=0, ends={0}, ranked=True)
    for token in tokenizer.encode(text):
        draw.extend(np.where(np.arange(len(tokenizer)) == token, -0.1, -9.0))
        if draw.stop:
            break
    assert "".join(token.text for token in draw.tokens) == draw.text
    return draw.text, draw.stop


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("Yes , 5 µg 是🙂<|end|>more", {}, ("Yes , 5 µg 是🙂", "complete")),
        ("The patient has had", {"max_tokens": 2}, ("The patient", "length")),
        ("The patient has had", {"stop": "ient h"}, ("The pat", "complete")),
        ("The patient has had", {"stop": ["tie", "pat"], "max_tokens": 2}, ("The ", "complete")),
        ("The<|end|>", {"max_tokens": 2}, ("The", "complete")),
    ],
)
def test_a_reply_ends_in_the_right_place_and_its_tokens_join_up(tiny, text, settings, expected):
    assert dictated(tiny.tokenizer, text, **settings) == expected


def test_a_seed_decides_its_reply_whatever_shares_the_batch(tiny):
    requests = [sampling(STORY * (1 + seed % 2), seed, max_tokens=10 + 3 * seed) for seed in range(6)]
    together = ask_all(tiny.folder, requests)
    alone = ask_all(tiny.folder, *([request] for request in reversed(requests)))
    assert together == alone[::-1]
    assert len({reply.text[:8] for reply in together}) == 6


def test_token_probabilities_come_before_temperature(tiny):
    cold, hot, unasked = ask_all(
        tiny.folder,
        [
            sampling(STORY, options=("Yes",), temperature=0.1, top_k=2, max_tokens=1),
            sampling(STORY, options=("Yes",), temperature=2, max_tokens=1),
            sampling(STORY, max_tokens=1),
        ],
    )
    logprobs = [logprob for _, logprob in cold.tokens[0].alternatives]
    assert len(logprobs) == 20
    assert logprobs == sorted(logprobs, reverse=True)
    assert logprobs == pytest.approx([logprob for _, logprob in hot.tokens[0].alternatives], abs=1e-4)
    assert (unasked.tokens, unasked.stop, unasked.output_tokens) == ((), "length", 1)
