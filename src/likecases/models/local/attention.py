"""Attention for many requests laid end to end in one row, so that no pass computes padding.

Every other part of a layer treats tokens one by one, and so needs no change.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers
from torch.nn.functional import scaled_dot_product_attention

from likecases.models.local.options import Path
from likecases.models.local.prefixes import Lane

NAME = "likecases"


@dataclass
class Piece:
    """The tokens that one pass adds to a lane: a run of its text, then the last token of each branch."""

    lane: Lane
    start: int
    end: int
    branches: Sequence[Path] = ()
    """Alternative continuations after `end`. Each sees the text and its own earlier tokens."""
    _masks: dict[int | None, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.end - self.start + len(self.branches)

    @property
    def tokens(self) -> list[int]:
        return [*self.lane.tokens[self.start : self.end], *(branch[-1] for branch in self.branches)]

    @property
    def positions(self) -> list[int]:
        return [*range(self.start, self.end), *(self.end + len(branch) - 1 for branch in self.branches)]

    def mask(self, window: int | None, like: Any) -> Any:
        """What to add to the attention of each of these tokens to each of the lane's."""
        if window not in self._masks:
            unseen = ~self._seen(window).to(like.device)
            self._masks[window] = like.new_zeros(unseen.shape).masked_fill_(unseen, -torch.inf)
        return self._masks[window]

    def _seen(self, window: int | None) -> Any:
        positions = torch.tensor(self.positions)
        distance = positions[:, None] - torch.cat([torch.arange(self.start), positions])
        seen = distance >= 0
        if self.branches:
            seen[-len(self.branches) :, self.end :] = torch.tensor(
                [[branch[: len(other)] == other for other in self.branches] for branch in self.branches]
            )
        return seen if window is None else seen & (distance < window)


def attend(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    _mask: None,
    *,
    pieces: Sequence[Piece],
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Any, None]:
    """The attention function that transformers calls in each layer. Tensors are (1, head, token, width)."""
    lengths = [len(piece) for piece in pieces]
    entries = torch.stack([key, value]).split(lengths, dim=3)
    outputs = []
    for piece, queries, new in zip(pieces, query.split(lengths, dim=2), entries, strict=True):
        keys, values = piece.lane.store(module.layer_idx, piece.start, new)
        if queries.shape[2] == 1:
            outputs.append(_attend_once(queries, keys, values, scaling, sliding_window))
        else:
            mask = piece.mask(sliding_window, query)
            outputs.append(
                scaled_dot_product_attention(queries, keys, values, mask, scale=scaling, enable_gqa=True)
            )
    return torch.cat([output.transpose(1, 2) for output in outputs], dim=1), None


def _attend_once(query: Any, keys: Any, values: Any, scaling: float | None, window: int | None) -> Any:
    """One token needs no mask, and heads that share keys can read them together."""
    if window is not None:
        keys, values = keys[:, :, -window:], values[:, :, -window:]
    grouped = query.reshape(1, keys.shape[1], -1, query.shape[3])
    return scaled_dot_product_attention(grouped, keys, values, scale=scaling).reshape(query.shape)


transformers.AttentionInterface.register(NAME, attend)
