"""Getting a reply: from the store if it is there, and otherwise from the model."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from likecases.engine.budget import Budget
from likecases.engine.draws import seed_of
from likecases.engine.open_models import OpenModels
from likecases.engine.rejections import Rejections
from likecases.errors import RunError
from likecases.models.manual import Awaited
from likecases.models.protocol import CallFailed, Model, Rejected, Reply, Request
from likecases.models.spec import ModelSpec
from likecases.models.tokens import billed, is_uncounted
from likecases.store.replies import Entry, Store, Stored
from likecases.study.schema import Study

_FAILURES_IN_A_ROW = 50


@dataclass
class Usage:
    """What a study took of one model, whether in this run or an earlier one."""

    requests: int = 0
    sent: int = 0
    """Of those, how many were asked in this run."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    estimated: int = 0
    """How many replies came with no count of their tokens, so that their cost is an estimate."""
    blocked: int = 0
    """How many prompts its server rejected, while it replied to others."""
    block: str = ""
    """What the server said to one of them."""
    failures: dict[str, str] = field(default_factory=dict)
    """The cause for each request that got no reply, by its key."""
    served: dict[str, tuple[str, str]] = field(default_factory=dict)
    """When each model as served gave its first and its last reply."""


@dataclass(frozen=True)
class Asked:
    request_id: str
    reply: Reply | None
    """None if the call failed, or if its case is put off."""


class Asker:
    """Stands between the engine and one model, which is opened only when a reply is missing."""

    def __init__(self, name: str, spec: ModelSpec, panel: "StudyModels") -> None:
        self.name = name
        self.spec = spec
        self.usage = Usage()
        self._panel = panel
        self._identity = spec.identity()
        self._open: tuple[Model, asyncio.Semaphore] | None = None
        self._slots = 0
        self._pending: dict[str, asyncio.Event] = {}
        self._counted: set[int] = set()
        self._failing = 0
        self.rejections = Rejections(self._attempt)

    @property
    def concurrency(self) -> int:
        return self._open[0].concurrency if self._open else 1

    @property
    def study_settings(self) -> Mapping[str, Any]:
        """What every request is sent with, unless it says otherwise."""
        return self._panel.study.settings

    async def ask(self, request: Request, drawn: Mapping[str, Any]) -> Asked:
        study, store = self._panel.study, self._panel.store
        settings = {**study.settings, **self.spec.settings, **request.settings}
        # Null takes back a setting that the study makes and this model does not accept.
        settings = {name: value for name, value in settings.items() if value is not None}
        request = replace(
            request, settings=settings, seed=seed_of(study.seed, drawn), case=drawn.get("case", request.case)
        )
        entry = Entry.of(self._identity, request, drawn)
        stored = store.get(entry)
        if stored and stored.reply.scores and not stored.reply.scores.keys() >= set(request.options):
            # Unlike a reply's tokens, scores serve only the options that they were made for.
            entry = Entry.of(self._identity, request, {**drawn, "options": sorted(request.options)})
            stored = store.get(entry)
        if stored is None:
            stored = await self._once(entry, request)
        elif self._panel.models:
            self.rejections.found_stored(request, stored.reply)
        if stored:
            self._count(entry, request, stored)
        return Asked(entry.request_id, stored.reply if stored else None)

    async def _once(self, entry: Entry, request: Request) -> Stored | None:
        """Send a request once, though several conditions, or a grader's several cases, want it together."""
        if pending := self._pending.get(entry.key):
            await pending.wait()
            stored = self._panel.store.get(entry)
            if stored is None and entry.key not in self.usage.failures:
                # It was rejected for a cause not yet known, so this case must wait as the sender's does.
                self._panel.put_off.add(request.case)
            return stored
        self._pending[entry.key] = asyncio.Event()
        try:
            return await self._send(entry, request)
        finally:
            self._pending.pop(entry.key).set()

    async def _send(self, entry: Entry, request: Request) -> Stored | None:
        if self._panel.models is None:
            self.usage.failures[entry.key] = "its reply is not in the store."
            return None
        try:
            stored = await self._reply_or_rejection(entry, request)
        except CallFailed as failure:
            self._fail(entry, failure)
            return None
        if stored:
            self._failing = 0
            self.usage.failures.pop(entry.key, None)
            self.usage.sent += 1
        return stored

    async def _reply_or_rejection(self, entry: Entry, request: Request) -> Stored | None:
        """A rejection is stored as the reply once it is known to be of this prompt. Until then, None."""
        if (rejection := self.rejections.without_asking(entry.key, request)) is None:
            try:
                return await self._attempt(request, entry)
            except Rejected as raised:
                rejection = raised
            if not await self.rejections.is_of_the_prompt(entry.key, request, rejection):
                self._panel.put_off.add(request.case)
                return None
        if rejection.reason == "limit":
            # Not stored, so that it is asked again once the limit is raised. However many such come in a
            # row, the server is known to reply to others.
            self.usage.failures[entry.key] = str(rejection.halt)
            return None
        reply = Reply("", "too_long" if rejection.reason == "too_long" else "filter", error=rejection.said)
        return self._panel.store.put(entry, reply)

    async def _attempt(self, request: Request, entry: Entry | None = None) -> Stored | None:
        """Ask the model within the budget, and store the reply if it has an entry."""
        assert self._panel.models
        model = self._panel.models.get(self.name, self.spec)
        if self._open is None or self._open[0] is not model:
            self._open, self._slots = (model, asyncio.Semaphore(0)), 0
        slots = self._open[1]
        self._add_slots(model, slots)
        with self.rejections.in_hand():
            async with slots, self._panel.budget.allowing():
                self._add_slots(model, slots)
                sent = self.rejections.now()
                reply = await model.ask(request)
                self.rejections.replied(request, sent)
                if self.spec.price:
                    cost = self.spec.price.of(*_billed(request, reply))
                    self._panel.budget.charge(cost, is_estimate=is_uncounted(reply))
                return self._panel.store.put(entry, reply) if entry else None

    def _add_slots(self, model: Model, slots: asyncio.Semaphore) -> None:
        """A model on a cluster can have more in hand with each worker that joins."""
        while self._slots < model.concurrency:
            self._slots += 1
            slots.release()

    def _fail(self, entry: Entry, failure: CallFailed) -> None:
        self.usage.failures[entry.key] = str(failure)
        self._failing += not isinstance(failure, Awaited)
        if self._failing >= max(_FAILURES_IN_A_ROW, self.concurrency):
            raise RunError(f"{self.name} failed {self._failing} requests in a row. The last: {failure}")

    def _count(self, entry: Entry, request: Request, stored: Stored) -> None:
        if (short := hash(entry.key)) in self._counted:
            return
        self._counted.add(short)
        usage, reply = self.usage, stored.reply
        usage.requests += 1
        tokens = reply.input_tokens, reply.output_tokens
        if self.spec.price:
            tokens = _billed(request, reply)
            usage.cost += self.spec.price.of(*tokens)
            usage.estimated += is_uncounted(reply)
        usage.input_tokens += tokens[0]
        usage.output_tokens += tokens[1]
        if reply.error and reply.stop == "filter":
            usage.blocked += 1
            # The least, so that the report does not depend on the order of the replies.
            usage.block = min(usage.block or reply.error, reply.error)
        if reply.served:
            first, last = usage.served.get(reply.served, (stored.received, stored.received))
            usage.served[reply.served] = min(first, stored.received), max(last, stored.received)


def _billed(request: Request, reply: Reply) -> tuple[int, int]:
    return billed(request.messages, request.settings.get("max_tokens"), reply)


class StudyModels:
    """Every model of a study, with the store and the budget that they share."""

    def __init__(self, study: Study, store: Store, models: OpenModels | None) -> None:
        self.study = study
        self.store = store
        self.models = models
        """None where nothing may be sent."""
        self._helpers = dict(study.helper(name) for step in study.steps for name in step.helpers())
        self.askers = {name: Asker(name, spec, self) for name, spec in (study.models | self._helpers).items()}
        self.budget = Budget(study.budget, (asker.spec for asker in self.askers.values()), store)
        self.put_off: set[str] = set()
        """The cases with a rejected request whose cause is not yet known."""

    async def settle(self) -> set[str]:
        """Learn the cause of every rejection, or halt. Gives the cases that can now be gone through again."""
        has_replies = any(asker.usage.requests for asker in self.askers.values())
        for asker in self.askers.values():
            await asker.rejections.settle(has_replies=has_replies)
        cases, self.put_off = self.put_off, set()
        return cases

    def helper(self, name: str) -> Asker:
        return self.askers[self.study.helper(name)[0]]

    async def turn_to(self, model: str) -> Asker:
        """Close the other audited models, so that only one local model is in memory at a time."""
        if self.models:
            await self.models.keep_only(self._helpers | {model: self.askers[model].spec}, self.study.workers)
        return self.askers[model]
