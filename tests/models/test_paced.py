"""Pacing and retries, on a clock that jumps ahead whenever everything is waiting."""

import asyncio
import pickle
import selectors
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise

import pytest

from likecases.errors import RunError
from likecases.models.faults import TryAgain, retry_after
from likecases.models.paced import PacedModel
from likecases.models.protocol import CallFailed, Reply
from support.asking import request, spec


class JumpingClock(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task is waiting for another"
        self.now += timeout
        return super().select(0)


class Provider:
    """Takes a second over each call, and then does as `behave(provider, request)` says."""

    def __init__(self, behave=lambda provider, request: Reply("Yes")):
        self.behave = behave
        self.clock = JumpingClock()
        self.sent = []
        self.crowds = []
        self.in_flight = 0

    async def __call__(self, request):
        self.sent.append(self.clock.now)
        self.in_flight += 1
        self.crowds.append(self.in_flight)
        outcome = self.behave(self, request)
        try:
            await asyncio.sleep(1 if outcome else 1e9)
        finally:
            self.in_flight -= 1
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def run(self, requests, **keys):
        """Each request's reply or CallFailed, with as many in hand as the engine would have."""
        model = PacedModel(spec("python", "module:function", **{"concurrency": 8, "retries": 6} | keys), self)
        waiting, outcomes = iter(requests), []

        async def work():
            for one in waiting:
                try:
                    outcomes.append(await model.ask(one))
                except CallFailed as failure:
                    outcomes.append(failure)

        async def main():
            await asyncio.gather(*(work() for _ in range(model.concurrency)))

        def loop():
            loop = asyncio.SelectorEventLoop(self.clock)
            loop.time = lambda: self.clock.now
            return loop

        with asyncio.Runner(loop_factory=loop) as runner:
            runner.run(main())
        return outcomes


def test_requests_are_spread_evenly_over_the_minute():
    provider = Provider()
    provider.run([request()] * 50, requests_per_minute=120)
    assert [later - earlier for earlier, later in pairwise(provider.sent)] == pytest.approx([0.5] * 49)


@pytest.mark.parametrize("used", [100, 1000])
def test_tokens_are_paced_by_what_replies_really_use(used):
    provider = Provider(lambda *_: Reply("Yes", input_tokens=used - 1, output_tokens=1))
    provider.run([request()] * 600, tokens_per_minute=6000)
    assert 600 * used / (provider.clock.now / 60) == pytest.approx(6000, rel=0.05)


def test_retries_count_against_the_rate():
    provider = Provider(lambda provider, _: Reply("Yes") if len(provider.sent) % 2 else TryAgain("oops"))
    provider.run([request()] * 20, requests_per_minute=30)
    assert min(later - earlier for earlier, later in pairwise(provider.sent)) == pytest.approx(2)


def test_concurrency_backs_off_under_throttling_and_then_recovers():
    def room_for_four_at_first(provider, _):
        crowded = provider.clock.now < 100 and provider.in_flight > 4
        return TryAgain("busy", "throttled", after=1) if crowded else Reply("Yes")

    provider = Provider(room_for_four_at_first)
    assert provider.run([request()] * 2000, concurrency=32) == [Reply("Yes")] * 2000
    assert max(crowd for at, crowd in zip(provider.sent, provider.crowds, strict=True) if 20 < at < 100) <= 6
    assert max(provider.crowds[-500:]) == 32


def test_retry_after_is_waited_out():
    provider = Provider(lambda p, _: Reply("Yes") if p.clock.now else TryAgain("busy", "throttled", after=40))
    provider.run([request()])
    assert 41 <= provider.sent[1] <= 51


def test_a_wait_of_hours_halts_instead():
    with pytest.raises(RunError, match="wait of 7200 s"):
        Provider(lambda *_: TryAgain("busy", "throttled", after=7200)).run([request()])


def test_retries_are_bounded_and_further_and_further_apart():
    provider = Provider(lambda *_: TryAgain("oops"))
    (failure,) = provider.run([request()], retries=4)
    assert isinstance(failure, CallFailed)
    gaps = [later - earlier for earlier, later in pairwise(provider.sent)]
    assert len(gaps) == 4
    assert gaps == sorted(gaps)


def test_a_hanging_call_times_out_and_is_tried_again():
    provider = Provider(lambda provider, _: Reply("Yes") if provider.clock.now else None)
    assert provider.run([request()], timeout=20) == [Reply("Yes")]
    assert provider.sent[1] == pytest.approx(20.3, abs=0.1)


def test_a_group_whose_requests_always_fail_does_not_halt_the_others():
    provider = Provider(lambda _, one: TryAgain("oops") if one.seed % 4 == 0 else Reply("Yes"))
    outcomes = provider.run([request(seed=seed) for seed in range(400)])
    assert sum(isinstance(outcome, CallFailed) for outcome in outcomes) == 100


@pytest.mark.parametrize("cause", ["unreachable", "throttled"])
def test_a_server_that_goes_away_halts_the_run_before_many_calls_fail(cause):
    provider = Provider(
        lambda provider, _: Reply("Yes") if provider.clock.now < 5 else TryAgain("gone", cause)
    )
    with pytest.raises(RunError, match="gone"):
        provider.run([request()] * 10_000)
    assert len(provider.sent) < 300


def test_a_server_that_never_replied_is_given_three_tries():
    provider = Provider(lambda *_: None)
    with pytest.raises(RunError, match="`timeout` of 300 s"):
        provider.run([request()])
    assert len(provider.sent) == 3


def test_a_short_outage_is_ridden_out():
    provider = Provider(
        lambda p, _: TryAgain("gone", "unreachable") if 5 < p.clock.now < 15 else Reply("Yes")
    )
    assert provider.run([request()] * 200) == [Reply("Yes")] * 200


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "7", "retry-after-ms": "6500"}, 6.5),
        ({"retry-after": "Sun, 06 Nov 1994 08:49:37 GMT"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "-1"}, None),
        ({}, None),
    ],
)
def test_retry_after_is_read_in_each_of_its_forms(headers, seconds):
    assert retry_after(headers) == seconds


def test_retry_after_may_be_a_date():
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert retry_after({"retry-after": date}) == pytest.approx(3600, abs=60)


def test_a_fault_survives_the_trip_back_from_a_worker():
    fault = pickle.loads(pickle.dumps(TryAgain("busy", "throttled", 3)))
    assert (str(fault), fault.cause, fault.after) == ("busy", "throttled", 3)
