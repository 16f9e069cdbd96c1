"""The two requests that an entailment model takes. Their form is part of their stored replies' keys."""

from collections.abc import Sequence

from likecases.models.protocol import Message, Request

ENTAILMENT = "entailment"
"""Does a passage entail a statement? The reply's score of this name is the probability that it does."""
RELEVANCE = "relevance"
"""How near is each passage to a query? The reply's scores are cosines, under "0", "1" and so on."""


def entailment_request(passage: str, statement: str) -> Request:
    return _request(ENTAILMENT, statement, [passage])


def relevance_request(passages: Sequence[str], query: str) -> Request:
    return _request(RELEVANCE, query, passages)


def question_of(request: Request) -> str | None:
    """Which of the two a request is, if either."""
    first = request.messages[0]
    is_known = first.role == "system" and first.content in (ENTAILMENT, RELEVANCE)
    return first.content if is_known and len(request.messages) > 2 else None


def texts_of(request: Request) -> tuple[str, list[str]]:
    """The statement or query, and the passages."""
    # A server can send half of a surrogate pair, which a tokeniser refuses.
    statement, *passages = (each.content.encode(errors="replace").decode() for each in request.messages[1:])
    return statement, passages


def _request(question: str, statement: str, passages: Sequence[str]) -> Request:
    return Request((Message("system", question), *(Message("user", text) for text in (statement, *passages))))
