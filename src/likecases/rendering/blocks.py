"""The pieces that every page is made of. They hold plain text, which the template escapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from likecases.rendering.charts.drawing import Chart

Tone = Literal["alert", "caution", "good", "neutral"]


@dataclass(frozen=True)
class Badge:
    text: str
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False
    """Set smaller and greyer, for an aside on how to read what stands beside it."""


@dataclass(frozen=True)
class Link:
    """A line that leads to another file."""

    text: str
    path: str
    """Relative to the page's folder, with / between its parts."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Callout:
    """A statement that the reader must not miss, with its qualifications beneath."""

    text: str
    tone: Tone = "neutral"
    badge: str = ""
    """Without one, the statement is set as a banner."""
    about: str = ""
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Badge]]
    """A row of one cell heads those beneath it."""
    caption: str = ""
    numeric: Sequence[int] = ()
    """The columns to align right, counted from 0."""
    note: str = ""
    """How to read it, set quietly beneath."""


@dataclass(frozen=True)
class Facts:
    """Named values, one to a line."""

    items: Sequence[tuple[str | Badge, str]]


@dataclass(frozen=True)
class Passage:
    """A prompt or a reply, with its line breaks kept."""

    title: str
    pieces: Sequence[tuple[str, bool]]
    """The text in order, each piece with whether it is marked."""

    @classmethod
    def plain(cls, title: str, text: str) -> "Passage":
        return cls(title, [(text, False)])


@dataclass(frozen=True)
class Figure:
    title: str
    """Also what a screen reader says, and the file's name when the figure is exported."""
    chart: "Chart"
    caption: str = ""
    name: str = ""
    """Names its files in place of the title, so that they keep their names when a label is reworded."""


@dataclass(frozen=True)
class Columns:
    """Blocks two abreast where there is room, and one above the other where there is not."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Stack:
    """Blocks that share one of the `Columns`."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Fold:
    """Blocks that are one click down."""

    title: str
    blocks: Sequence["Block"]
    open: bool = False
    badge: Badge | None = None


Block: TypeAlias = (
    Heading | Paragraph | Link | Bullets | Callout | Table | Facts | Passage | Figure | Columns | Stack | Fold
)


@dataclass(frozen=True)
class Section:
    """A part of a page, listed in its contents. One with no blocks is left out."""

    title: str
    blocks: Sequence[Block]
    ends_page: bool = False
    """It opens the report, and prints with the title as one page: its type is made small enough to fit."""


def figures_in(blocks: Sequence[Block]) -> Iterator[Figure]:
    for block in blocks:
        if isinstance(block, Figure):
            yield block
        elif isinstance(block, Columns | Stack | Fold):
            yield from figures_in(block.blocks)
