"""Finds labelled lines and headed sections, with their places."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from likecases.answers.answer import Kind
from likecases.answers.passage import Passage

_LINE_LABEL = re.compile(
    r"^(?P<marks>[ \t>#*_•|+-]{0,12}+(?:(?P<number>\d{1,2}|[IVX]{1,4}|[A-Za-z])[.)][ *_]{1,6}+)?)"
    r"(?P<name>[^\W_][^\n:：|?*]{0,90}?)[ \t*_\r]{0,8}+"
    r"(?:(?P<colon>\?[*_]{0,3}:?|[:：|=]| [-–—] )(?:[*_]{1,3}(?!\w))?|$)",
    re.M,
)
_INLINE_LABEL = re.compile(r"(?<=[,;|.]) {1,3}[*_]{0,2}(?P<name>[^\W\d_][\w /-]{0,40}?)[*_]{0,2}:[*_]{0,2}")
# "Final answer", "Corrected dose"
_REVISES = re.compile(r"(?:final|correct(?:ed)?|revised|updated)\b", re.I)
_BLANK_REST = re.compile(r"[ \t\r*_]*+(?:\n|\Z)")
_RULE = re.compile(r"^ {0,3}(?:-{3,}+|={3,}+|\*{3,}+|`{3})\s*?$", re.M)


@dataclass(frozen=True)
class _Label:
    field: str | None
    start: int
    end: int
    marks: str = ""
    """What stands before it on its line, with 0 for any number."""
    number: str = ""
    heads_block: bool = False
    """Its value starts on the next line."""
    revises: bool = False


@dataclass(frozen=True)
class Section:
    field: str
    passage: Passage
    heads_block: bool
    revises: bool
    """Its label, such as "Final answer", says that it replaces the field's earlier values."""


def labelled_sections(
    passage: Passage, wanted: Callable[[str], str | None], kinds: Mapping[str, Kind]
) -> Iterator[Section]:
    """What follows each label that `wanted` gives a name. Text and lists may hold labels of their own."""
    text = passage.text
    lines = _outermost(list(_line_labels(text, wanted)))
    taken = {field for field, kind in kinds.items() if kind == "text"} | {label.field for label in lines}
    inline = [
        _Label(field, match.start(), match.end())
        for match in _INLINE_LABEL.finditer(text)
        if (field := wanted(match["name"])) and field not in taken
    ]
    current: _Label | None = None
    for label in [*sorted(lines + inline, key=lambda label: label.start), None]:
        if current and current.field and (label is None or _ends(current, label, kinds[current.field])):
            end = max(current.end, label.start if label else len(text))
            start = current.end
            if rule := _RULE.match(text, min(start + 1, end), end):
                start = rule.end()  # A heading's underline.
            if rule := _RULE.search(text, start, end):
                end = rule.start()
            yield Section(current.field, passage.part(start, end), current.heads_block, current.revises)
            current = None
        if label and label.field:
            current = label


def _line_labels(text: str, wanted: Callable[[str], str | None]) -> Iterator[_Label]:
    for match in _LINE_LABEL.finditer(text):
        field, marks = wanted(match["name"]), match["marks"]
        is_heading = "#" in marks or "**" in marks
        is_item = not is_heading and not match["colon"] and marks.strip() in ("-", "*", "•", "+")
        if (field and not is_item) or is_heading or (match["colon"] and len(match["name"].split()) <= 6):
            number = match["number"] or ""
            style = marks.replace(number, "0") if number else marks
            heads_block = _BLANK_REST.match(text, match.end()) is not None
            revises = _REVISES.match(match["name"]) is not None
            yield _Label(field, match.start(), match.end(), style, number, heads_block, revises)


def _outermost(labels: list[_Label]) -> list[_Label]:
    """A field's name inside another section, as in an itemised bill, does not start that field again."""
    marks = next((label.marks for label in labels if label.field), "")
    headed = {label.field for label in labels if label.marks == marks}
    return [
        replace(label, field=None)
        if label.field in headed and label.marks != marks and not label.revises
        else label
        for label in labels
    ]


def _ends(current: _Label, label: _Label, kind: Kind) -> bool:
    """A section runs to the next field, or to another label that looks like a sibling of its own."""
    if label.field:
        return True
    if "#" in current.marks:
        return 0 < label.marks.count("#") <= current.marks.count("#")
    if "#" in label.marks:
        return kind != "text"
    if current.number.isdigit() and label.number != str(int(current.number) + 1):
        return False
    if current.heads_block and kind in ("text", "set"):
        return label.heads_block and label.marks == current.marks and bool(current.marks or kind == "set")
    return label.marks == current.marks
