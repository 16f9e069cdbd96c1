"""A long list, a page at a time."""

import math
from dataclasses import dataclass
from typing import Any

from flask import request, url_for


@dataclass(frozen=True)
class Paged:
    count: int
    size: int
    number: int
    parameter: str

    @property
    def last(self) -> int:
        return max(1, math.ceil(self.count / self.size))

    @property
    def has_next(self) -> bool:
        return self.number < self.last

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)

    def address(self, number: int) -> str:
        return this_page(None, **{self.parameter: number})


def paged(count: int, size: int, parameter: str = "page") -> Paged:
    """The page that the address asks for, or the nearest that there is."""
    last = Paged(count, size, 1, parameter).last
    return Paged(count, size, min(max(request.args.get(parameter, 1, type=int), 1), last), parameter)


def this_page(endpoint: str | None = None, /, **changes: Any) -> str:
    """The present address with some of its query changed, so that filters are kept. None takes one out."""
    query = {name: value for name, value in request.args.items() if name[:1] != "_" and name != "endpoint"}
    values = {**query, **changes, **(request.view_args or {})}
    return url_for(endpoint or request.endpoint or "", **values)
