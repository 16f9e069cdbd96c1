import asyncio
from itertools import chain

import pytest
import torch

from likecases.models.local import LocalSpec, batched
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

    assert [read([first] * 10) for first in (1, 2, 1, 3, 4, 1, 2)] == [0, 0, 9, 0, 0, 9, 0]
    assert lanes.open([5, 5], 30) is not None
    assert lanes.open([6, 6], 10) is None


def converse(tiny, openings, turns, **keys):
    """Each conversation's requests and replies, with every turn asked only once the last has come back."""

    async def one(model, opening):
        messages, exchanges = [Message("user", opening)], []
        for turn in range(turns):
            request = Request(tuple(messages), {"temperature": 0, "max_tokens": 6})
            exchanges.append((request, await model.ask(request)))
            messages += [Message("assistant", exchanges[-1][1].text), Message("user", f"And {turn}?")]
        return exchanges

    async def together():
        model = LocalSpec(model=str(tiny.folder), **keys).open({})
        try:
            return await asyncio.gather(*(one(model, opening) for opening in openings))
        finally:
            await model.close()

    return asyncio.run(together())


def test_turns_that_reuse_their_past_write_what_plain_transformers_writes(tiny, passes):
    conversations = converse(tiny, [f"{number} {STORY * 20}" for number in range(3)], turns=3)
    assert sum(passes) < 1.3 * sum(each[-1][1].input_tokens for each in conversations)
    for request, reply in chain(*conversations):
        prompt = plain_prompt(tiny.tokenizer, request)
        written = tiny.network.generate(torch.tensor([prompt]), max_new_tokens=6, pad_token_id=0)[0]
        assert reply.text == tiny.tokenizer.decode(written[len(prompt) :], skip_special_tokens=True)


def test_hundreds_of_conversations_keep_their_past_in_little_more_room_than_it_takes():
    count, most_written = 300, 500
    lanes = Lanes(room=count * 30 + 2 * most_written)
    for turn in range(3):
        for number in range(count):
            prompt = [number] * 10 * (turn + 1)
            lane = lanes.open(prompt, len(prompt) + most_written)
            assert lane.computed == 10 * turn
            lane.computed = len(prompt)
            lanes.close(lane)
