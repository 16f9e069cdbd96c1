"""Keys and values of the tokens read so far, kept so that a shared beginning is computed once."""

from collections.abc import Sequence
from itertools import compress
from operator import ne
from typing import Any

_MOST_KEPT = 1024
"""More than the conversations that a run has in hand, or each would be dropped just before its next turn."""
_SLACK = 0.8
"""A finished lane that is fuller than this is not worth copying to a smaller one."""


class Lane:
    """One request's tokens, and their keys and values in each layer."""

    def __init__(self, tokens: list[int], capacity: int, source: "Lane | None", shared: int) -> None:
        self.tokens = list(tokens)
        self.capacity = capacity
        self.computed = shared
        """How many tokens have keys and values, or will have them before a later lane in this pass looks."""
        self.source = source
        """The lane that holds the first tokens, until they have been copied."""
        self._entries: Any = None
        """Its axes are the layer, keys or values, a batch of one, the head, the token and the width."""

    def views(self, start: int, end: int, like: Any) -> tuple[Sequence[Any], Sequence[Any]]:
        """Where the keys and values from `start` to `end` go; and all up to `end`.

        The first has one view for each layer. The second has two, its keys and then its values.
        """
        if self._entries is None:
            self._entries = like.new_empty((*like.shape[:4], self.capacity, like.shape[5]))
        known = self._entries[..., :end, :]
        return known[..., start:, :].unbind(), known.flatten(0, 1).unbind()

    def copy_shared(self, layer: int, length: int) -> None:
        """Layer by layer, since the source may be reading these tokens in the same pass."""
        if self.source is not None:
            self._entries[layer, ..., :length, :] = self.source._entries[layer, ..., :length, :]

    def shrink(self) -> None:
        """Give back the room that was set aside for a longer reply."""
        del self.tokens[self.computed :]
        if self.computed < _SLACK * self.capacity:
            self.capacity = self.computed
            if self._entries is not None:
                self._entries = self._entries[..., : self.computed, :].clone()

    def shared_with(self, tokens: list[int]) -> int:
        length = min(self.computed, len(tokens))
        return next(compress(range(length), map(ne, self.tokens, tokens)), length)


class Lanes:
    """The lanes in use, and as many finished ones as fit in `room` tokens."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._in_use: list[Lane] = []
        self._kept: list[Lane] = []  # least recently used first

    def open(self, prompt: list[int], capacity: int) -> Lane | None:
        """A lane that starts from the longest known beginning of `prompt`; none, if it must wait for room."""
        if self._in_use and _size(self._in_use) + capacity > self._room:
            return None
        # The last token is always computed, since the reply starts from its logits.
        known = prompt[:-1]
        matches = [(lane.shared_with(known), lane) for lane in [*self._in_use, *reversed(self._kept)]]
        shared, source = max(matches, key=lambda match: match[0], default=(0, None))
        if source is not None and source in self._kept:
            self._kept.remove(source)
            # The next turn of a conversation holds all that its last turn did, and takes its place.
            if shared < source.computed:
                self._kept.append(source)
        lane = Lane(prompt, capacity, source, shared)
        self._in_use.append(lane)
        self._evict()
        return lane

    def close(self, lane: Lane) -> None:
        self._in_use.remove(lane)
        lane.shrink()
        self._kept = [kept for kept in self._kept if kept.shared_with(lane.tokens) < kept.computed]
        self._kept.append(lane)

    def _evict(self) -> None:
        excess = _size(self._in_use + self._kept) - self._room
        while self._kept and (len(self._kept) > _MOST_KEPT or excess > 0):
            excess -= self._kept.pop(0).capacity


def _size(lanes: list[Lane]) -> int:
    return sum(lane.capacity for lane in lanes)
