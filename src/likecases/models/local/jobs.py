"""A request in tokens, from its arrival to its reply."""

from abc import ABC, abstractmethod
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from likecases.errors import InputError, RunError
from likecases.models.local.options import OptionTree
from likecases.models.local.sampling import Draw
from likecases.models.local.settings import read_settings
from likecases.models.local.text import Vocabulary
from likecases.models.protocol import Reply, Request


@dataclass(frozen=True)
class Loaded:
    network: Any
    vocabulary: Vocabulary
    served: str
    context: int
    """The most tokens that the model can read."""
    ends: frozenset[int]
    """The tokens that end a reply."""


@dataclass(frozen=True, eq=False)
class Job:
    prompt: list[int]
    task: OptionTree | Draw
    reply: Future[Reply]


class Runner(ABC):
    """Turns requests into jobs and finished jobs into replies. A subclass does the work between."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self._waiting: deque[Job] = deque()
        self._tree = lru_cache(maxsize=256)(partial(OptionTree, encodings=loaded.vocabulary.encodings))

    @abstractmethod
    def advance(self) -> None:
        """Do a short piece of work, and reply to the jobs that it finishes."""

    def add(self, request: Request, reply: Future[Reply]) -> None:
        prompt = self._loaded.vocabulary.prompt(request.messages)
        if not prompt:
            raise InputError(
                "A prompt is empty, so the model has nothing to continue. Check the step's prompt."
            )
        task = self._task(request, len(prompt))
        if task is None:
            self._send(reply, Reply("", "too_long", input_tokens=len(prompt)))
        else:
            self._waiting.append(Job(prompt, task, reply))

    def _task(self, request: Request, length: int) -> OptionTree | Draw | None:
        """What to do after a prompt of this length; nothing, if it does not fit."""
        context = self._loaded.context
        if length > context:
            return None
        room = context if self._loaded.network.config.is_encoder_decoder else context - length
        if request.options and request.answer_first:
            tree = self._tree(request.options)
            return tree if max(map(len, tree.stems)) <= room else None
        settings = read_settings(request.settings)
        return Draw(
            self._loaded.vocabulary,
            settings.model_copy(update={"max_tokens": min(settings.max_tokens, room + 1)}),
            seed=request.seed,
            ends=self._loaded.ends,
            ranked=bool(request.options),
        )

    def _send_scores(self, job: Job, scores: dict[str, float]) -> None:
        likeliest = max(scores, key=scores.__getitem__)
        self._send(job.reply, Reply(likeliest, scores=scores, input_tokens=len(job.prompt)))

    def _send_draw(self, job: Job, draw: Draw) -> None:
        assert draw.stop is not None
        reply = Reply(draw.text, draw.stop, tuple(draw.tokens))
        self._send(job.reply, replace(reply, input_tokens=len(job.prompt), output_tokens=draw.drawn))

    def _send(self, future: Future[Reply], reply: Reply) -> None:
        if future.set_running_or_notify_cancel():
            future.set_result(replace(reply, served=self._loaded.served))

    def _logprobs(self, logits: Any) -> NDArray[np.float64]:
        logprobs: NDArray[np.float64] = logits.cpu().double().log_softmax(-1).numpy()
        if np.isnan(logprobs[..., 0]).any():
            raise RunError(
                f"{self._loaded.served} gave probabilities that are not numbers. Try dtype float32."
            )
        return logprobs
