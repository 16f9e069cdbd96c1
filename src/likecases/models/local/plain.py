"""Requests through the model's own code, which suits any architecture. Most go one at a time."""

from inspect import signature
from typing import Any

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from likecases.models.local.jobs import Job, LoadedModel, Runner
from likecases.models.local.options import OptionTree, Path
from likecases.models.local.reasoning import Reasoning
from likecases.models.local.sampling import Draw

_PASS_TOKENS = 1024


class PlainRunner(Runner):
    def __init__(self, loaded: LoadedModel) -> None:
        super().__init__(loaded)
        self._network = loaded.network
        published = self._network.generation_config
        self._start = published.decoder_start_token_id
        # The publisher's penalties and sampling defaults would change the probabilities unasked.
        self._network.generation_config = transformers.GenerationConfig(decoder_start_token_id=self._start)

    def advance(self) -> None:
        job = self._waiting.popleft() if self._waiting else None
        if job is None or job.reply.cancelled():
            return
        with torch.inference_mode():
            if isinstance(job.task, OptionTree):
                self._score([job, *self._companions(job)], job.task)
            else:
                self._sample(job, job.task)

    def _companions(self, first: Job) -> list[Job]:
        """The waiting jobs that can share a pass with this one. Only an encoder is sure to ignore padding."""
        taken: list[Job] = []
        longest = len(first.prompt)
        while self._waiting and not self._continues_prompt and self._waiting[0].task is first.task:
            longest = max(longest, len(self._waiting[0].prompt))
            if longest * (len(taken) + 2) > _PASS_TOKENS:
                break
            taken.append(self._waiting.popleft())
        return taken

    def _score(self, jobs: list[Job], tree: OptionTree) -> None:
        encoded = None if self._continues_prompt else self._encoded([job.prompt for job in jobs])
        after: dict[Path, Any] = {}
        for stem in sorted(tree.stems, key=len, reverse=True):
            if stem not in after:
                logits = self._along(jobs, stem, encoded)
                after |= {stem[:end]: logits[:, end] for end in range(len(stem) + 1)}
        for job, logits in zip(jobs, torch.stack([after[stem] for stem in tree.stems], 1), strict=True):
            self._scored(job, tree, self._logprobs(logits))

    def _encoded(self, prompts: list[list[int]]) -> dict[str, Any]:
        tokens = pad_sequence([self._row(each)[0] for each in prompts], batch_first=True)
        mask = pad_sequence([self._row([1] * len(each))[0] for each in prompts], batch_first=True)
        outputs = self._network.get_encoder()(input_ids=tokens, attention_mask=mask)
        return {"encoder_outputs": outputs, "attention_mask": mask}

    def _along(self, jobs: list[Job], stem: Path, encoded: dict[str, Any] | None) -> Any:
        """Each job's logits after its prompt, and after each token of the stem."""
        rows = len(stem) + 1
        if encoded is not None:
            inputs = encoded | {"decoder_input_ids": self._row([self._start, *stem]).repeat(len(jobs), 1)}
        else:
            inputs = {"input_ids": self._row([*jobs[0].prompt, *stem])}
        if "logits_to_keep" in signature(self._network.forward).parameters:
            inputs["logits_to_keep"] = rows
        return self._network(**inputs, use_cache=False).logits[:, -rows:].clone()

    def _sample(self, job: Job, draw: Draw | Reasoning) -> None:
        def force_drawn_token(_: Any, logits: Any) -> Any:
            forced = torch.full_like(logits, -torch.inf)
            forced[0, draw.extend(self._logprobs(logits[0]))] = 0
            return forced

        def finished(*_: Any, **__: Any) -> Any:
            return self._row([bool(draw.stop) or job.reply.cancelled()])[0]

        prompt = self._row(job.prompt)
        self._network.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            max_new_tokens=draw.limit,
            logits_processor=transformers.LogitsProcessorList([force_drawn_token]),
            stopping_criteria=transformers.StoppingCriteriaList([finished]),
        )
        if draw.stop:
            self._written(job, draw)

    def _row(self, tokens: list[int]) -> Any:
        return torch.tensor([tokens], device=self._network.device)
