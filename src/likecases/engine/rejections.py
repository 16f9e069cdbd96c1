"""Tells a server that rejects one prompt from a server that rejects them all, whatever words it uses.

A rejected request waits for the next pass over its case. If a like request that was sent later got a reply,
and this one is rejected again, its prompt is the cause. Where no like request gets a reply, the run halts.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count

from likecases.errors import RunError
from likecases.models.protocol import CallFailed, Rejected, Reply, Request

IN_A_ROW = 16
"""After this many rejections with no reply between them, the run goes no further until it knows why."""
_CASES_IN_A_ROW = 8
"""Before any reply, they must span this many cases: a gateway may block every variant of a few."""
_CONTROLS = 4
_TOO_FEW_TO_TELL = 3


@dataclass
class _Like:
    """What is known of the requests that differ only in their text. Its times are those of `now`."""

    accepted: deque[Request] = field(default_factory=lambda: deque(maxlen=_CONTROLS))
    """The latest that got a reply, in this run or an earlier one."""
    vouched: int = 0
    """When the latest request that got a reply was sent."""
    rejected: int = 0
    """When the latest rejection came back."""
    streak: dict[str, str] = field(default_factory=dict)
    """The case of each request that was rejected since the last reply, by the request's key."""
    latest: Rejected | None = None
    cannot_tell: bool = False


def _likeness(request: Request) -> Hashable:
    """A server may reject a setting, probabilities, tools or a system prompt that only one step has."""
    roles = frozenset(each.role for each in request.messages)
    return repr(request.settings), bool(request.options), repr(request.tools), roles


class Rejections:
    """Keeps track of one model's rejected requests, and of the like ones that got a reply."""

    def __init__(self, send: Callable[[Request], Awaitable[object]]) -> None:
        """`send` asks for a reply that is not kept."""
        self._send = send
        self._likes: defaultdict[Hashable, _Like] = defaultdict(_Like)
        self._first: dict[str, tuple[int, Rejected]] = {}
        self._clock = count(1)
        self._in_hand = 0
        self._landed = asyncio.Event()
        self._asking_why = asyncio.Lock()

    def now(self) -> int:
        return next(self._clock)

    @contextmanager
    def in_hand(self) -> Iterator[None]:
        """While a request waits for its turn, or for its reply."""
        self._in_hand += 1
        try:
            yield
        finally:
            self._in_hand -= 1
            self._landed.set()

    def replied(self, request: Request, sent: int) -> None:
        like = self._likes[_likeness(request)]
        like.accepted.append(request)
        like.vouched = max(like.vouched, sent)
        like.streak.clear()

    def found_stored(self, request: Request, reply: Reply) -> None:
        if not reply.error and reply.stop not in ("filter", "too_long"):
            self._likes[_likeness(request)].accepted.append(request)

    def without_asking(self, key: str, request: Request) -> Rejected | None:
        """A rejection that named a filter or the prompt's length, once it is known to be of this prompt.

        A filter of the model's output may let a second try through, which would hide how often it acts.
        """
        if key in self._first and self._first[key][1].reason in ("filter", "too_long"):
            rejection = self._first[key][1]
            return rejection if self._is_confirmed(key, request) else None
        return None

    async def is_of_the_prompt(self, key: str, request: Request, rejection: Rejected) -> bool:
        """False where it is too early to say. Raises if the cause is not the prompt."""
        if self._is_confirmed(key, request):
            return True
        like = self._likes[_likeness(request)]
        if like.cannot_tell:
            raise CallFailed(
                f"{rejection.halt} Too few like it were asked to tell if its prompt is the cause."
            )
        like.rejected = self.now()
        self._first[key] = like.rejected, rejection
        like.streak[key], like.latest = request.case, rejection
        if len(like.streak) >= IN_A_ROW and (
            like.accepted or len(set(like.streak.values())) >= _CASES_IN_A_ROW
        ):
            await self._ask_why(like)
        return False

    async def settle(self, *, has_replies: bool) -> None:
        """Between two passes, learn the cause of every rejection so far, or halt."""
        for like in [each for each in self._likes.values() if each.vouched < each.rejected]:
            if has_replies and not like.accepted and len(like.streak) <= _TOO_FEW_TO_TELL:
                # As where a helper is needed once in a run. Halting would leave that run no way to end.
                like.cannot_tell = True
            elif not like.cannot_tell:
                await self._ask_why(like)

    def _is_confirmed(self, key: str, request: Request) -> bool:
        return key in self._first and self._first[key][0] < self._likes[_likeness(request)].vouched

    async def _ask_why(self, like: _Like) -> None:
        """Return once a like request that was sent after the latest rejection has a reply, or else halt."""
        rejected, rejection = like.rejected, like.latest
        if rejection is None:
            return
        async with self._asking_why:
            # A rejection comes back sooner than a reply does, so those in hand get their chance first.
            while like.vouched < rejected and self._in_hand:
                self._landed.clear()
                await self._landed.wait()
            while like.vouched < rejected:
                if not like.accepted:
                    raise type(rejection.halt)(f"{rejection.halt} No prompt like it gets through now.")
                control = like.accepted.pop()
                try:
                    with suppress(Rejected):
                        # With another seed, so that no cache or finished batch answers for the server.
                        await self._send(replace(control, seed=control.seed + 1))
                except CallFailed as failure:
                    raise RunError(f"{failure} Before that, it said: {rejection.said}.") from None
