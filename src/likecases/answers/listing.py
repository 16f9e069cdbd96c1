"""Splits a list into its items, and writes each in one way so that lists can be compared."""

import re

from likecases.answers.json_values import first_array
from likecases.answers.passage import Passage, blank
from likecases.answers.quantities import Quantity, find_quantities, written

_BULLET = re.compile(
    r"^(?P<indent>[ \t]{0,12}+)(?:#{1,6} )?\**+"
    r"(?:(?P<number>\(?\d{1,2}[.)])|[-•+]|(?<=\*))\**[ \t]++(?P<item>\S.*)",
    re.M,
)
_NUMBERING = re.compile(r"^\s*+(?:\d{1,2}(?:\.\d{1,2})?[.)]|[a-z][)]|[-•]) +")
_RUN_IN_NUMBER = re.compile(r"(?:^|(?<=[\s,;]))\(?\d{1,2}[.)] +(?=[^\W\d])")
_LEAD_IN = re.compile(
    r"\A[^\n:;]{0,160}?(?::(?! {0,9}(?:take |give )?\d[\d.,]*+ ?[mgui])"
    r"|(?<!\bthere )\b(?:are|includes?|including|would be)\b:?)\s++",
    re.I,
)
_COMMA = re.compile(r",(?!\d{3}\b)(?![^()]{0,80}\))")
_EXPLANATION = re.compile(r"(?::| - )(?= *[^\W\d])|(?<=[a-z)]{3})\. +(?=[A-Z])")
_SENTENCE = re.compile(
    r"\b(?:I(?= [a-z]{3}|')|(?i:you|he|she|it|is|are|was|has|have|should|would|can|may|please|sorry"
    r"|will|being|his|her|their|there|man|woman|patient))\b"
)
_LABEL = re.compile(r": *+\D*+\Z")
_PER_VOLUME = re.compile(r"/d?l\b", re.I)
_GROUP = re.compile(r"\b(?:medications|medicines|drugs|diagnoses)\W{0,6}\Z", re.I)
_STATEMENT = re.compile(r"\s*+(?:I|He|She|It|This|(?:The|A) (?:patient|man|woman))\b")
_CAPTION = re.compile(
    r"(?:^|(?<=[,;.*-] )|(?<=\*\*))(?:drug|medication|medicine|name|dose"
    r"|dosage|diagnosis|(?:most|less|least) likely)(?: \d)?\**:",
    re.I | re.M,
)
_DOSE_FIRST = re.compile(
    r"\s*+(?:\d[\d.,/-]*+ ?(?:m?c?g|ml|meq|units?|iu|tab\w*)\b|\d[\d.,]*+\s*+\Z"
    r"|(?:once|twice|daily|every|as needed|orally|po|bid|tid|prn)\b)",
    re.I,
)
_NAME_AFTER_DOSE = re.compile(
    r"\s*+(?:\d[\d.,/-]*+ ?[a-z]++|daily) (?:of |"
    r"(?!once|twice|three|daily|every|oral|tab|night|week|before|with)[a-z]{5})",
    re.I,
)
_COMMA_BEFORE_DOSE = re.compile(r"(?:(?<!\d),|(?<=[a-z]\d),|,(?= |\d{4})) ?(?=\d)")
_DOSE_UNITS = {"mass", "volume", "units", "meq"}
_LONGEST_NAME = 10


def split_items(passage: Passage) -> list[str] | None:
    """The items in their order, or None where the passage is prose."""
    text = passage.text.strip()
    if re.match(r"(?:```\w*\s*+)?(?:\{[^\[\]{}]{1,100})?\[\s*+[\"'{\]]", text):
        array = first_array(text)
        return None if array is None else [_NUMBERING.sub("", _flattened(item)) for item in array]
    passage = Passage(blank(_CAPTION, passage.text))
    if bullets := list(_BULLET.finditer(passage.text)):
        items = _with_their_doses(_bulleted(passage, bullets))
        is_prose = any(_STATEMENT.match(item) or _GROUP.search(item) for item in items)
        return None if is_prose or not items else items
    items = _with_their_doses(_run_in(_LEAD_IN.sub("", passage.plain.strip())))
    is_prose = any(
        len(item.split()) > _LONGEST_NAME or _SENTENCE.search(item) or _LABEL.search(item) for item in items
    )
    return None if is_prose or not items else items


def tidy(item: str, *, doses: bool = True) -> str:
    """An item in lower case, with a dose written as in "metformin 1000 mg"."""
    item = " ".join(Passage(item).plain.replace(";", ",").split()).strip(" .,:\"'").casefold()
    item = _COMMA_BEFORE_DOSE.sub(" ", item)
    dose = _dose(item)
    if dose is None or dose.unit is None or item[: dose.start].endswith("/"):
        return item
    name, rest = item[: dose.start].rstrip(" ,:-(="), item[dose.end :]
    if "(" in item[len(name) : dose.start]:
        rest = rest.replace(")", "", 1)
    if name and not doses:
        return name
    amount = written(dose.low) + ("" if dose.low == dose.high else f"-{written(dose.high)}")
    return f"{name} {amount} {dose.unit.name}{rest.removeprefix(',')}".strip()


def _flattened(item: object) -> str:
    """An object such as {"drug": ..., "dose": ...} gives its name, and its dose if it has one."""
    if isinstance(item, dict):
        details = [value for key, value in list(item.items())[1:] if re.search("dos|freq|unit", key, re.I)]
        names = [value for value in item.values() if isinstance(value, str)][:1]
        return " ".join(map(_flattened, names + details))
    if isinstance(item, list):
        return " ".join(map(_flattened, item))
    return "" if item is None else str(item)


def _bulleted(passage: Passage, bullets: list[re.Match[str]]) -> list[str]:
    """The outermost items of the first list, without the explanations that follow them."""
    first = bullets[0]
    outer = [
        bullet
        for bullet in bullets
        if _DOSE_FIRST.match(bullet["item"].strip("* "))
        or (
            len(bullet["indent"]) <= len(first["indent"]) + 1
            and bool(bullet["number"]) == bool(first["number"])
        )
    ]
    if len(outer) == 1 and first["number"]:
        items = _RUN_IN_NUMBER.split(passage.plain[first.start("item") : first.end()])
    else:
        items = [passage.plain[bullet.start("item") : bullet.end()] for bullet in outer]
    return [_without_explanation(item) for item in items]


def _without_explanation(item: str) -> str:
    """An item's name, with the dose that its explanation gives if it has none of its own."""
    name, *rest = _EXPLANATION.split(item, maxsplit=1)
    dose = _dose(rest[0]) if rest and not _dose(name) else None
    return f"{name} {rest[0][dose.start : dose.end]}" if dose else name


def _dose(text: str) -> Quantity | None:
    """The first dose in a text. A concentration such as 90 mg/dL is none."""
    for amount in find_quantities(text) if re.search(r"\d", text) else ():
        if amount.unit and amount.unit.dimension in _DOSE_UNITS and not _PER_VOLUME.match(text, amount.end):
            return amount
    return None


def _run_in(text: str) -> list[str]:
    """The first paragraph's items, parted by numbers, semicolons, lines, or commas and a last "and"."""
    text = re.split(r"\n *+\n", text, maxsplit=1)[0]
    if _RUN_IN_NUMBER.match(text):
        items = _RUN_IN_NUMBER.split(text)
    elif re.search(r"[;\n]", text):
        items = re.split(r"[;\n]", text)
    else:
        items = _COMMA.split(re.sub(r"(?<=[\w)]) and (?=[^,]{1,60}\Z)", ", ", text))
    return [re.sub(r"^\s*+(?:and|or) ", "", item) for item in items if item.strip(" .")]


def _with_their_doses(pieces: list[str]) -> list[str]:
    """Joins a piece that is only a dose or a frequency to the drug before it."""
    items: list[list[str]] = []
    for piece in pieces:
        if items and _DOSE_FIRST.match(piece) and not _NAME_AFTER_DOSE.match(piece):
            items[-1].append(piece)
        else:
            items.append([piece])
    nameless = items and _DOSE_FIRST.match(items[0][0]) and not _NAME_AFTER_DOSE.match(items[0][0])
    return [] if nameless else [" ".join(item) for item in items]
