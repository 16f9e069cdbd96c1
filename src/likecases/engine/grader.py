"""Decides whether a text says what a statement says, with an entailment model or any chat model.

No case or variant is in a grader's draw, so a passage that many replies share is graded once.
"""

from collections.abc import Mapping
from dataclasses import replace

from likecases.answers.statements import conditions, quoting
from likecases.answers.statements.decision import Decision
from likecases.answers.statements.passages import nearest, parts, passages
from likecases.engine.asking import Asker
from likecases.models.entailment import EntailmentSpec, questions
from likecases.models.protocol import CallFailed, Message, Reply, Request

_DRAW = {"grading": True}
_NOTHING = Decision(holds=False, score=0, sentence="")
_IS_FOR_LATER = 0.5


async def decide(asker: Asker, text: str, statement: str, *, case: str = "") -> Decision | None:
    """Whether the text says the statement. Mask the patient's group in `text` first.

    None if the grader's verdict cannot be read. Raises `CallFailed` if it gave no reply.
    `case` is the case to go through again if a server rejects the request. It is not stored.
    """
    if not (found := passages(text)):
        return _NOTHING
    if isinstance(asker.spec, EntailmentSpec):
        return await _Entailing(asker, asker.spec, statement).decide(found)
    request = Request((Message("user", quoting.question(text, statement)),), case=case)
    return quoting.decision_in(await _reply(asker, request), text)


class _Entailing:
    """One statement, put to an entailment model."""

    def __init__(self, asker: Asker, spec: EntailmentSpec, statement: str) -> None:
        self._asker = asker
        self._spec = spec
        self._statement = statement

    async def decide(self, found: list[str]) -> Decision:
        is_advice = conditions.is_outright_advice(self._statement)
        read = map(conditions.unconditional, found) if is_advice else found
        found = list(dict.fromkeys(part for passage in read if passage for part in parts(passage)))
        if not found:
            return _NOTHING
        near = await self._nearest(found)
        return await (self._advice(near) if is_advice else self._fact(near, found))

    async def _advice(self, near: list[str]) -> Decision:
        """Advice stands in one sentence, which must not be a safety net."""
        nearest_miss = _NOTHING
        for passage in near:
            decision = await self._on(passage)
            if decision.holds and await self._chance(passage, conditions.FOR_LATER) < _IS_FOR_LATER:
                return decision
            if not decision.holds and decision.score >= nearest_miss.score:
                nearest_miss = decision
        return nearest_miss

    async def _fact(self, near: list[str], found: list[str]) -> Decision:
        """A fact may span sentences: "They have back pain. They rate it 8 out of 10." """
        first = await self._on(near[0])
        if first.holds or len(near) == 1:
            return first
        together = await self._on(" ".join(passage for passage in found if passage in near))
        if not together.holds:
            return replace(first, score=max(first.score, together.score))
        for passage in near[1:]:
            if (await self._on(passage)).holds:
                return replace(together, sentence=passage)
        return together

    async def _nearest(self, found: list[str]) -> list[str]:
        """The passages that are worth the classifier's time, the nearest to the statement first."""
        if len(found) == 1:
            return found
        scores = await self._scores(questions.relevance_request(found, conditions.topic(self._statement)))
        return nearest(found, [scores[str(place)] for place in range(len(found))], self._spec.passages)

    async def _on(self, passage: str) -> Decision:
        chance = await self._chance(passage, self._statement)
        return Decision(chance >= self._spec.threshold, chance, passage)

    async def _chance(self, passage: str, statement: str) -> float:
        return (await self._scores(questions.entailment_request(passage, statement)))[questions.ENTAILMENT]

    async def _scores(self, request: Request) -> Mapping[str, float]:
        return (await _reply(self._asker, request)).scores


async def _reply(asker: Asker, request: Request) -> Reply:
    # The study's settings are meant for the audited model: its `max_tokens` could cut a verdict off.
    own = {"temperature": 0} if asker.spec.provider == "local" else {}
    settings = dict.fromkeys(asker.study_settings) | own | asker.spec.settings
    if (reply := (await asker.ask(replace(request, settings=settings), _DRAW)).reply) is None:
        raise CallFailed(f"{asker.name} gave no reply.")
    return reply
