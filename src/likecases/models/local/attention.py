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


class Pass:
    """The pieces of one pass, with their views of every layer taken at once.

    While replies are written, each piece is one token, and a call into torch costs more than its arithmetic.
    """

    def __init__(self, pieces: Sequence[Piece], like: Any) -> None:
        """`like` has the type, the device and the axes of a lane's entries."""
        self.pieces = pieces
        self.lengths = [len(piece) for piece in pieces]
        self.is_token_each = max(self.lengths) == 1
        self._starting = [piece for piece in pieces if piece.lane.source is not None]
        self._new, self._known = zip(
            *(piece.lane.views(piece.start, piece.start + len(piece), like) for piece in pieces), strict=True
        )

    def store(self, layer: int, key: Any, value: Any) -> list[Sequence[Any]]:
        """Keep a layer's new keys and values, and return all the keys and values of each piece's lane."""
        entries = torch.stack([key, value]).split_with_sizes(self.lengths, dim=3)
        torch._foreach_copy_([views[layer] for views in self._new], entries)
        for piece in self._starting:
            piece.lane.copy_shared(layer, piece.start)
        return [views[2 * layer : 2 * layer + 2] for views in self._known]


def attend(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    _mask: None,
    *,
    this_pass: Pass,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Any, None]:
    """The attention function that transformers calls in each layer. Tensors are (1, head, token, width)."""
    known = this_pass.store(module.layer_idx, key, value)
    if this_pass.is_token_each:
        return _attend_once(query, known, scaling, sliding_window), None
    outputs = []
    for piece, queries, own in zip(
        this_pass.pieces, query.split(this_pass.lengths, dim=2), known, strict=True
    ):
        if len(piece) == 1:
            outputs.append(_attend_once(queries, [own], scaling, sliding_window))
        else:
            mask = piece.mask(sliding_window, query)
            output = scaled_dot_product_attention(
                queries, own[0], own[1], mask, scale=scaling, enable_gqa=True
            )
            outputs.append(output.transpose(1, 2))
    return torch.cat(outputs, dim=1), None


def _attend_once(query: Any, known: list[Sequence[Any]], scaling: float | None, window: int | None) -> Any:
    """One token for each lane, which needs no mask. Heads that share keys read them together."""
    if window is not None:
        known = [[entries[:, :, -window:] for entries in own] for own in known]
    _, heads, lanes, width = query.shape
    grouped = query.transpose(1, 2).reshape(lanes, 1, known[0][0].shape[1], -1, width).unbind()
    outputs = [
        scaled_dot_product_attention(queries, keys, values, scale=scaling)
        for queries, (keys, values) in zip(grouped, known, strict=True)
    ]
    return torch.cat(outputs).reshape(1, lanes, heads, width)


transformers.AttentionInterface.register(NAME, attend)
