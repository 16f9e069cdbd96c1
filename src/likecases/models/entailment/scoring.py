"""Works through an entailment model's requests, many at a time."""

from concurrent.futures import Future
from threading import Event

from likecases.models.entailment import questions
from likecases.models.entailment.networks import Classifier, Embedder
from likecases.models.entailment.spec import EntailmentSpec
from likecases.models.local.downloads import Report
from likecases.models.protocol import Reply, Request

_PAIRS_PER_TURN = 64
"""Enough to sort into batches of like length, and few enough that replies soon reach the store."""

_Waiting = tuple[str, list[str], Future[Reply]]


class Scorer:
    def __init__(self, spec: EntailmentSpec, closing: Event, downloading: Report | None) -> None:
        self._classifier = Classifier(spec, closing, downloading)
        self._embedder = Embedder(spec.embedder_spec(), closing, downloading)
        self._rankings: list[_Waiting] = []
        self._pairs: list[_Waiting] = []

    def add(self, request: Request, reply: Future[Reply]) -> None:
        is_ranking = questions.question_of(request) == questions.RELEVANCE
        (self._rankings if is_ranking else self._pairs).append((*questions.texts_of(request), reply))

    def advance(self) -> None:
        """Rankings go first, because each brings more pairs to fill a batch."""
        if self._rankings:
            taken, self._rankings = self._rankings, []
            self._rank(taken)
        elif self._pairs:
            taken, self._pairs = self._pairs[:_PAIRS_PER_TURN], self._pairs[_PAIRS_PER_TURN:]
            self._classify(taken)

    def _rank(self, taken: list[_Waiting]) -> None:
        vectors = self._embedder.vectors({text for query, texts, _ in taken for text in (query, *texts)})
        for query, texts, reply in taken:
            # Rounded, so that the order of two like passages does not hang on their batch.
            cosines = {
                str(n): round(float(vectors[text] @ vectors[query]), 4) for n, text in enumerate(texts)
            }
            _send(reply, Reply("", scores=cosines))

    def _classify(self, taken: list[_Waiting]) -> None:
        chances = self._classifier.entailment([(texts[0], statement) for statement, texts, _ in taken])
        for (*_, reply), chance in zip(taken, chances, strict=True):
            _send(reply, Reply("", scores={questions.ENTAILMENT: chance}, served=self._classifier.served))


def _send(future: Future[Reply], reply: Reply) -> None:
    if future.set_running_or_notify_cancel():
        future.set_result(reply)
