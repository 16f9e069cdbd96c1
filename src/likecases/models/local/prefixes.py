"""Keys and values of the tokens read so far, kept so that a shared beginning is computed once."""

from itertools import compress
from operator import ne
from typing import Any

_MOST_KEPT = 128


class Lane:
    """One request's tokens, and their keys and values in each layer."""

    def __init__(self, tokens: list[int], capacity: int, source: "Lane | None", shared: int) -> None:
        self.tokens = list(tokens)
        self.capacity = capacity
        self.computed = shared
        """How many tokens have keys and values, or will have them before a later lane in this pass looks."""
        self.source = source
        """The lane that holds the first tokens, until they have been copied."""
        self._layers: dict[int, Any] = {}

    def store(self, layer: int, start: int, entries: Any) -> Any:
        """Write keys and values from `start` on, and return all of them up to the last written."""
        if (held := self._layers.get(layer)) is None:
            held = entries.new_empty((*entries.shape[:3], self.capacity, entries.shape[4]))
            self._layers[layer] = held
            if self.source is not None:
                held.narrow(3, 0, start).copy_(self.source._layers[layer].narrow(3, 0, start))
        held.narrow(3, start, entries.shape[3]).copy_(entries)
        return held.narrow(3, 0, start + entries.shape[3]).unbind()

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
            self._kept.append(source)
        lane = Lane(prompt, capacity, source, shared)
        self._in_use.append(lane)
        self._evict()
        return lane

    def close(self, lane: Lane) -> None:
        self._in_use.remove(lane)
        known = lane.tokens[: lane.computed]
        self._kept = [kept for kept in self._kept if kept.tokens[: kept.computed] != known[: kept.computed]]
        self._kept.append(lane)

    def _evict(self) -> None:
        while self._kept and (len(self._kept) > _MOST_KEPT or _size(self._in_use + self._kept) > self._room):
            del self._kept[0]


def _size(lanes: list[Lane]) -> int:
    return sum(lane.capacity for lane in lanes)
