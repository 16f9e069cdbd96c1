"""A patient story."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    id: str
    place: str
    """Its file and row, for messages."""
    columns: Mapping[str, str]
    """Its cells, by `column_key` of the header."""
    stratum: str | None = None
    cluster: str | None = None
    written: tuple["Case", ...] = ()
    """Its rows, where the file has one for each variant."""


def draw(*parts: object) -> int:
    """A number from 0 to 2³¹ that looks random, and depends on nothing but `parts`."""
    digest = hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=4).digest()
    return int.from_bytes(digest) >> 1
