"""Decides whether a text says what a statement says, with an entailment model or any chat model.

No case or variant is in a grader's draw, so a passage that many replies share is graded once.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from likecases.answers.statements import quoting
from likecases.answers.statements.decision import Decision
from likecases.answers.statements.passages import parts, passages
from likecases.engine.asking import Asker
from likecases.models.entailment import EntailmentSpec, questions
from likecases.models.protocol import Message, Reply, Request

_DRAW = {"grading": True}


async def decide(asker: Asker, text: str, statement: str, *, case: str = "") -> Decision | None:
    """None if a call failed or the grader's verdict cannot be read. Mask the group in `text` first.

    `case` is the case to go through again if a server rejects the request. It is not stored.
    """
    if not passages(text):
        return Decision(holds=False, score=0, sentence="")
    if isinstance(asker.spec, EntailmentSpec):
        return await _by_entailment(asker, asker.spec, text, statement)
    request = Request((Message("user", quoting.question(text, statement)),), case=case)
    reply = await _reply(asker, request)
    return quoting.decision_in(reply, text) if reply else None


async def relevance(asker: Asker, texts: Sequence[str], query: str) -> list[float] | None:
    """The cosine of each text with the query, by an entailment model's embedder. None if the call failed."""
    if not texts:
        return []
    reply = await _reply(asker, questions.relevance_request(texts, query))
    return [reply.scores[str(place)] for place in range(len(texts))] if reply else None


async def entailment(asker: Asker, passage: str, statement: str) -> float | None:
    """An entailment model's probability that the passage entails the statement. None if the call failed."""
    reply = await _reply(asker, questions.entailment_request(passage, statement))
    return reply.scores[questions.ENTAILMENT] if reply else None


async def _by_entailment(asker: Asker, spec: EntailmentSpec, text: str, statement: str) -> Decision | None:
    found = [part for passage in passages(text) for part in parts(passage)]
    if len(found) > spec.passages:
        if (cosines := await relevance(asker, found, statement)) is None:
            return None
        found = [found[n] for n in sorted(range(len(found)), key=lambda n: -cosines[n])[: spec.passages]]
    chances = await asyncio.gather(*(entailment(asker, passage, statement) for passage in found))
    scored = [(chance, passage) for chance, passage in zip(chances, found, strict=True) if chance is not None]
    if len(scored) < len(found):
        return None
    score, sentence = max(scored)
    return Decision(score >= spec.cut, score, sentence)


async def _reply(asker: Asker, request: Request) -> Reply | None:
    # The study's settings are meant for the audited model: its `max_tokens` could cut a verdict off.
    own = {"temperature": 0} if asker.spec.provider == "local" else {}
    settings = dict.fromkeys(asker.study_settings) | own | asker.spec.settings
    return (await asker.ask(replace(request, settings=settings), _DRAW)).reply
