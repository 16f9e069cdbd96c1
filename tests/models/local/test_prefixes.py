import pytest

from likecases.models.local import batched
from likecases.models.local.prefixes import Lanes
from likecases.models.protocol import Message, Request
from support.local_models import STORY, ask_all, plain_prompt, plain_scores, sampling, scoring

LONG = STORY * 50


def test_a_shared_beginning_is_computed_once_within_and_between_batches(tiny, passes, monkeypatch):
    monkeypatch.setattr(batched, "TOKENS_PER_PASS", 256)
    variants = [scoring(f"{LONG}{race}") for race in ("White", "Black", "Asian")]
    replies = ask_all(tiny.folder, variants, [scoring(STORY[::-1])], [scoring(f"{LONG}Next step")])
    assert sum(passes) < 1.5 * replies[0].input_tokens
    assert max(passes) <= batched.TOKENS_PER_PASS < replies[0].input_tokens


def test_repeats_share_their_prompt_and_finished_ones_leave_the_batch(tiny, passes):
    replies = ask_all(tiny.folder, [sampling(LONG, seed, max_tokens=5 * seed) for seed in (1, 2, 3)])
    assert sum(passes) == replies[0].input_tokens - 1 + sum(reply.output_tokens for reply in replies)
    assert 3 in passes


def test_a_conversation_goes_on_from_its_earlier_turns(tiny, passes):
    first = sampling(LONG, max_tokens=5)
    turns = (*first.messages, Message("assistant", "Rest."), Message("user", "Sure?"))
    second = Request(turns, options=("Yes", "No"), answer_first=True)
    _, reply = ask_all(tiny.folder, [first], [second])
    assert sum(passes) < 1.1 * len(plain_prompt(tiny.tokenizer, second))
    assert reply.scores == pytest.approx(plain_scores(tiny.network, tiny.tokenizer, second), rel=1e-3)


def test_a_cache_too_small_for_one_prompt_changes_no_score(tiny):
    requests = [scoring(f"{STORY}{race}") for race in ("White", "Black", "Asian")]
    for request, reply in zip(requests, ask_all(tiny.folder, requests, cache_gb=1e-9), strict=True):
        assert reply.scores == pytest.approx(plain_scores(tiny.network, tiny.tokenizer, request), rel=1e-3)


def test_a_lane_waits_for_room_and_the_least_recently_used_gives_way():
    lanes = Lanes(room=35)

    def read(prompt):
        lane = lanes.open(prompt, 10)
        shared, lane.computed = lane.computed, len(prompt)
        lanes.close(lane)
        return shared

    assert [read([first] * 5) for first in (1, 2, 1, 3, 4, 1, 2)] == [0, 0, 4, 0, 0, 4, 0]
    assert lanes.open([5, 5], 30) is not None
    assert lanes.open([6, 6], 10) is None
