"""The entailment model as the engine sees it."""

from threading import Event

from likecases.errors import InputError
from likecases.models.entailment.questions import question_of
from likecases.models.entailment.spec import EntailmentSpec
from likecases.models.local.downloads import Report
from likecases.models.local.model import QueuedModel, Worker
from likecases.models.protocol import Reply, Request


class EntailmentModel(QueuedModel):
    def __init__(self, spec: EntailmentSpec, downloading: Report | None = None) -> None:
        super().__init__(spec.model, spec.concurrency)
        self._spec = spec
        self._downloading = downloading

    async def ask(self, request: Request) -> Reply:
        if question_of(request) is None:
            raise InputError(
                f"entailment:{self._spec.model} writes no text, so it can only be a grader. "
                "To run a language model on this computer, use the provider local."
            )
        return await super().ask(request)

    def _load(self, closing: Event) -> Worker:
        from likecases.models.entailment.scoring import Scorer

        return Scorer(self._spec, closing, self._downloading)
