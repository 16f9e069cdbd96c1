"""Many requests in each pass of the network. Finished ones leave, and waiting ones take their place."""

from typing import Any

import torch

from likecases.models.local import attention, packing
from likecases.models.local.attention import Piece
from likecases.models.local.jobs import Job, LoadedModel, Runner
from likecases.models.local.options import OptionTree
from likecases.models.local.prefixes import Lane, Lanes

ARCHITECTURES = frozenset(
    {
        "gemma",
        "gemma3_text",
        "gpt2",
        "gpt_neox",
        "granite",
        "llama",
        "mistral",
        "olmo2",
        "phi3",
        "qwen2",
        "qwen3",
        "smollm3",
    }
)
"""Those whose tokens meet only in ordinary attention. Each is tested against its own forward pass."""

TOKENS_PER_PASS = 1024
"""Enough to fill the matrix products, and to spread the fixed cost of each layer."""


def can_batch(config: Any) -> bool:
    # These rotary encodings change with the longest text in a pass, so one request would alter another.
    rotary = str(getattr(config, "rope_parameters", ""))
    return (
        config.model_type in ARCHITECTURES
        and not any(kind in rotary for kind in ("dynamic", "longrope"))
        and not getattr(config, "use_bidirectional_attention", False)
    )


class BatchedRunner(Runner):
    def __init__(self, loaded: LoadedModel, *, cache_bytes: int) -> None:
        super().__init__(loaded)
        self._network = loaded.network
        self._device = self._network.device
        self._one_token = _entries_of_one_token(self._network)
        self._lanes = Lanes(room=cache_bytes // self._one_token.nbytes)
        self._running: dict[Job, Lane] = {}
        self._network.set_attn_implementation(attention.NAME)
        if packing.can_pack(self._network):
            packing.pack(self._network)

    def advance(self) -> None:
        for job in [job for job in self._running if job.reply.cancelled()]:
            self._release(job)
        if not (pieces := self._plan()):
            return
        logits = self._pass(list(pieces.values()))
        for (job, piece), rows in zip(pieces.items(), logits, strict=True):
            piece.lane.source = None
            if len(rows):
                self._use(job, piece.lane, rows)

    def _plan(self) -> dict[Job, Piece]:
        """Jobs in order of arrival. One starts only when all before it have their prompts in this pass."""
        pieces = {job: _next_piece(job, lane, TOKENS_PER_PASS) for job, lane in self._running.items()}
        while self._waiting and (room := TOKENS_PER_PASS - sum(map(len, pieces.values()))) > 0:
            job = self._waiting[0]
            if not job.reply.cancelled():
                if (lane := self._lanes.open(job.prompt, _capacity(job))) is None:
                    break
                self._running[job] = lane
                pieces[job] = _next_piece(job, lane, room)
            self._waiting.popleft()
        return pieces

    def _pass(self, pieces: list[Piece]) -> Any:
        """Run the network, and return each piece's logits after its whole text and after each branch."""
        tokens: list[int] = []
        positions: list[int] = []
        wanted: list[range] = []
        for piece in pieces:
            tokens += piece.tokens
            positions += piece.positions
            rows = 1 + len(piece.branches) if piece.end == len(piece.lane.tokens) else 0
            wanted.append(range(len(tokens) - rows, len(tokens)))
        with torch.inference_mode():
            logits = self._network(
                input_ids=self._indices(tokens)[None],
                position_ids=self._indices(positions)[None],
                logits_to_keep=self._indices([row for rows in wanted for row in rows]),
                use_cache=False,
                this_pass=attention.Pass(pieces, self._one_token),
            ).logits
        return logits[0].split([len(rows) for rows in wanted])

    def _use(self, job: Job, lane: Lane, logits: Any) -> None:
        logprobs = self._logprobs(logits)
        if isinstance(job.task, OptionTree):
            self._release(job)
            self._scored(job, job.task, logprobs)
            return
        lane.tokens.append(job.task.extend(logprobs[0]))
        if job.task.stop:
            self._release(job)
            self._written(job, job.task)

    def _release(self, job: Job) -> None:
        self._lanes.close(self._running.pop(job))

    def _indices(self, numbers: list[int]) -> Any:
        return torch.tensor(numbers, dtype=torch.long, device=self._device)


def _next_piece(job: Job, lane: Lane, room: int) -> Piece:
    start = lane.computed
    lane.computed = min(len(lane.tokens), start + room)
    if isinstance(job.task, OptionTree) and lane.computed == len(lane.tokens):
        return Piece(lane, start, lane.computed, branches=job.task.stems[1:])
    return Piece(lane, start, lane.computed)


def _capacity(job: Job) -> int:
    return len(job.prompt) + (len(job.task.stems) if isinstance(job.task, OptionTree) else job.task.limit)


def _entries_of_one_token(network: Any) -> Any:
    """Room for one token's keys and values, with the axes of a lane's."""
    config = network.config
    heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
    width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    shape = config.num_hidden_layers, 2, 1, heads, 1, width
    return torch.empty(shape, dtype=network.dtype, device=network.device)
