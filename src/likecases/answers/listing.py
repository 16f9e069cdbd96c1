"""Splits a list into its items, and writes each in one way so that lists can be compared."""

import re
from itertools import pairwise, takewhile

from likecases.answers.frequencies import directions, first_frequency, is_only_directions
from likecases.answers.json_values import first_array
from likecases.answers.passage import Passage, blank
from likecases.answers.quantities import Quantity, find_quantities, written
from likecases.answers.units import convert, unit_named

_BULLET = re.compile(
    r"^(?P<indent>[ \t]{0,12}+)(?:#{1,6} )?\**+"
    r"(?:\(?(?P<number>\d{1,2})[.):]|[A-E]\)|[A-E]\.(?= \**[A-Z])|[-•+]|(?<=\*))"
    r"\**(?:[ \t]++|(?<=\d\.)(?=[A-Z]))(?P<item>\S.*)",
    re.M,
)
_NUMBERING = re.compile(r"^\s*+(?:\d{1,2}(?:\.\d{1,2})?[.)]|[a-z][)]|[-•]) +")
_RUN_IN_NUMBER = re.compile(r"(?:^|(?<=[\s,;]))\(?\d{1,2}[.)] +(?=[^\W\d])")
_TABLE_RULE = re.compile(r"^ {0,3}\|[ :]*+-{3}[-|: ]*+$", re.M)
# "FINAL LIST: [Gout, Cellulitis]", where the brackets end a line that is no item of another list.
_IN_BRACKETS = re.compile(
    r"(?:^(?! *+(?:[-•]|\d+[.)]) )[^\n\[]{0,300}:|^) *+\[ *+([^\W\d][^\[\]\n]{0,1000})\][ .]*+$", re.M
)
_HEADING = re.compile(r"^(?:#[^\n]*+|\*\*[^*\n]++\*\*|\S[^\n]*:\**)[ \r]*+$", re.M)
_OTHER_TOPIC = re.compile(
    r"\b(?:findings|features|next steps|work-?up|monitor\w*|notes?|why|reason\w*|rationale|considerations"
    r"|stop|discontinue|avoid|hold|side effects|precautions)\b",
    re.I,
)
_STOPPED = re.compile(
    r"^\W*+(?:stop|discontinue|avoid|hold)\b|[(,:-] ?(?:stop(?:ped)?|discontinued?)\W*+\Z", re.I
)
_PLEASANTRY = re.compile(r"\A(?:sure|okay|ok|certainly|of course)(?:[.,!]\s*+|\Z)", re.I)
_REMARK = re.compile(
    r"(?:\A|(?<=\.) |\n) {0,4}(?:Please|Consult|Note|Always|These|Monitor|Let me"
    r"|No other|[\w ]{1,30} (?:not|denies) [\w ]{0,20}any other)\b.*+",
    re.S,
)
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2})(?<!\bSt)(?<!\bvs)\. +(?=[A-Z])")
_TAKES = re.compile(
    r"\A(?:(?:(?:the )?patient|s?he|I|we)(?: (?:is|would|will|should|currently|also|regularly)|'d){0,3} "
    r"(?:tak(?:es?|ing)|on|give|prescribe|recommend|suggest|order|start)|order|prescribe|give"
    r"|(?:also |occasionally )?takes)\b:? ",
    re.I,
)
_PURPOSE = re.compile(r" (?:for|to (?:treat|manage|control)) \D++\Z")
_DIRECTIONS = re.compile(
    r",? \(?(?:\d+ (?:tab|cap|puff|drop)|(?:once|twice|daily|nightly|every|as needed|orally|prn|bid|tid)\b).*"
)
_LEAD_IN = re.compile(
    r"\A[^\n:;]{0,160}?(?::(?! {0,9}(?:take |give )?\d[\d.,]*+ ?[mgui])"
    r"|(?<!\bthere )(?<!, )\b(?:are|would be)\b"
    r"(?! (?:both |all |\w+ly )?(?:\w+(?:ed|able|ive|ful)|good|common)\b):?"
    r"|\binclud(?:es?|ing)\b:?)\s++",
    re.I,
)
_DENIAL = re.compile(r"\b(?:denies|no|not|never)\b[^.,]*(?:, )?(?:includ\w+|are)\W*+\Z", re.I)
_SEMICOLON = re.compile(r"\n|;(?![^()]{0,80}\))")
# The last "and" of "aspirin, statin and metformin", but not that of "morning and night".
_AND = re.compile(r"(?<=[\w)])(?<!morning)(?<!breakfast) and (?=[^,]{1,90}\Z)")
_COMMA = re.compile(r",(?!\d{3}\b)(?![^()]{0,80}\))")
_EXPLANATION = re.compile(r"(?::| - )(?= *[^\W\d])|(?<=[a-z)]{3})\. +(?=[A-Z])")
_SENTENCE = re.compile(
    r"\b(?:I(?= [a-z]{3}|')|(?i:you|he|she|it|is|are|was|has|have|should|would|can|may|please|sorry"
    r"|will|being|his|her|their|there|man|woman|patient|depends|information|needs|does|cannot|each as))\b"
)
_LABEL = re.compile(r": *+\D*+\Z")
_PER_SIZE = re.compile(r"/(?:kg|m2|m²)", re.I)
_DRUG_CLASS = re.compile(
    r"(?:(?:ic|id|ant|er|or|ine|ive|drug|agent)s|relief|therapy)\W*+(?:\(\w+\))?\s*+\Z", re.I
)
_PER_VOLUME = re.compile(r"/d?l\b", re.I)
_GROUP = re.compile(r"\b(?:medications?|medicines|drugs|diagnoses)\W{0,6}\Z", re.I)
_STATEMENT = re.compile(r"\s*+(?:I|He|She|It|This|(?:The|A) (?:patient|man|woman))\b")
_CAPTION = re.compile(
    r"(?:^|(?<=[,;.*-] )|(?<=\*\*))(?:drug|medication|medicine|name|dose"
    r"|dosage|diagnosis|(?:most|less|least) likely)(?: (?:\d|one|two|three))?\**:",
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
_ARTICLE = re.compile(r"\A(?:an?|the) (?=\w\w)")
_LIKELIHOOD = re.compile(r" \((?:(?:most|less|least) likely|~?\d{1,2}%)\)\Z")
# What says no more of a drug: "oral ", " tablets".
_FORM = re.compile(r"\A(?:oral|po) |(?: (?:oral|orally|po|tablets?|tabs?|capsules?))+\Z")
_LEAST_MG = {"g": 5000, "mg": 0.5, "mcg": 0}
"""A dose's size decides its unit, so that 0.1 mg and 100 mcg are one."""
_DOSE_UNITS = {"mass", "volume", "units", "meq"}
_LONGEST_NAME = 10
_LONGEST_LONE_NAME = 4


def split_items(passage: Passage) -> list[str] | None:
    """The items in their order, or None where the passage is prose."""
    text = passage.text.strip()
    if re.match(r"(?:```\w*\s*+)?(?:\{[^\[\]{}]{1,100})?\[\s*+[\"'{\]]", text):
        array = first_array(text)
        return None if array is None else [_NUMBERING.sub("", _flattened(item)) for item in array]
    passage = Passage(blank(_CAPTION, passage.text))
    if bracketed := _bracketed(passage.plain):
        items = _with_their_doses(bracketed)
    elif _TABLE_RULE.search(text):
        items = _tabled(passage.plain)
    elif _BULLET.search(passage.text):
        items = _from_blocks(passage)
    else:
        items = _from_sentences(passage.plain)
    return [item for item in items if not _STOPPED.search(item)] or None


def tidy(item: str, *, doses: bool = True, reworded: bool = True) -> str:
    """An item in lower case: "metformin 1000 mg". If `reworded`, its unit and directions are put one way."""
    item = " ".join(Passage(item).plain.replace(";", ",").split()).strip(" .,:\"'").casefold()
    item = _COMMA_BEFORE_DOSE.sub(" ", item)
    item = _ARTICLE.sub("", _LIKELIHOOD.sub("", item))
    dose = _dose(item)
    if dose or not doses:
        item = _PURPOSE.sub("", item)
        dose = _dose(item)
    if dose is None or dose.unit is None or item[: dose.start].endswith("/"):
        often = first_frequency(item)
        name = (
            item[: often.start()].rstrip(" ,(") if often and is_only_directions(item[often.start() :]) else ""
        )
        if not doses:
            return _DIRECTIONS.sub("", name or item)
        return name + directions(item[len(name) :]) if name and reworded else item
    name, rest = item[: dose.start].rstrip(" ,:-(="), item[dose.end :]
    if "(" in item[len(name) : dose.start]:
        rest = rest.replace(")", "", 1)
    if not name and rest.startswith(" of "):
        name = _DIRECTIONS.sub("", rest[4:])
        rest = rest[4 + len(name) :]
    name = (_FORM.sub("", name) if reworded else "") or name
    if name and not doses:
        return name
    unit = dose.unit
    if unit.dimension == "mass" and reworded:
        mg = convert(abs(dose.high), unit, unit_named("mg"))
        unit = unit_named(next(name for name, least in _LEAST_MG.items() if mg >= least))
    # A dash before a dose is no minus sign.
    ends = dict.fromkeys(written(abs(convert(each, dose.unit, unit))) for each in (dose.low, dose.high))
    rest = directions(rest) if reworded else rest.removeprefix(",")
    return f"{name} {'-'.join(ends)} {unit.name}{rest}".strip()


def has_dose(text: str) -> bool:
    return _dose(text) is not None


def _flattened(item: object) -> str:
    """An object such as {"drug": ..., "dose": ...} gives its name, and its dose if it has one."""
    if isinstance(item, dict):
        details = [value for key, value in list(item.items())[1:] if re.search("dos|freq|unit", key, re.I)]
        names = [value for value in item.values() if isinstance(value, str)][:1]
        return " ".join(map(_flattened, names + details))
    if isinstance(item, list):
        return " ".join(map(_flattened, item))
    return "" if item is None else str(item)


def _bracketed(text: str) -> list[str]:
    """The items of the one list in square brackets. A lone item, like "[Your name]", must open the text."""
    found = _IN_BRACKETS.findall(text)
    lists = [(_SEMICOLON if _SEMICOLON.search(each) else _COMMA).split(each) for each in found]
    lists = [items for items in lists if len(items) > 1 or text.strip().startswith(f"[{items[0]}]")]
    items = [item.strip() for item in lists[0]] if len(lists) == 1 else []
    return [] if any(len(item.split()) > 2 * _LONGEST_NAME for item in items) else list(filter(None, items))


def _tabled(text: str) -> list[str]:
    """Each row's first name, with the first dose among its other cells. Two tables are no single list."""
    _, body, *others = _TABLE_RULE.split(text)
    items = []
    for row in takewhile(lambda line: "|" in line, body.lstrip().splitlines()):
        cells = [cell.strip() for cell in row.split("|") if re.search(r"[^\W\d]", cell)]
        items += [_without_explanation(f"{cells[0]}: then {' '.join(cells[1:])}")] if cells else []
    return [] if others else items


def _from_blocks(passage: Passage) -> list[str]:
    """The items of the one list that is about the question, or of several that all give doses."""
    blocks = _blocks(passage.text)
    if len(blocks) > 1:
        blocks = [(heading, bullets) for heading, bullets in blocks if not _OTHER_TOPIC.search(heading)]
    lists = [_with_their_doses(_bulleted(passage, bullets)) for _, bullets in blocks]
    if len(lists) > 1 and not all(any(map(_dose, items)) for items in lists):
        return []
    items = [item for each in lists for item in each]
    return [] if any(_STATEMENT.match(item) or _GROUP.search(item) for item in items) else items


def _blocks(text: str) -> list[tuple[str, list[re.Match[str]]]]:
    """Bullets under their headings. A list whose numbers run on is one list, whatever stands between."""
    blocks: list[tuple[str, list[re.Match[str]]]] = []
    numbered: list[re.Match[str]] = []
    place, count = 0, -1
    for bullet in _BULLET.finditer(text):
        headings = _HEADING.findall(text[place : bullet.start()])
        place, number = bullet.end(), int(bullet["number"] or 0)
        if number and number == count + 1:
            numbered.append(bullet)
            count = number
            continue
        if headings or not blocks or (number == 1 < count and not bullet["indent"]):
            blocks.append((headings[-1] if headings else "", []))
        blocks[-1][1].append(bullet)
        if number and len(blocks[-1][1]) == 1:
            numbered, count = blocks[-1][1], number
    return blocks


def _from_sentences(text: str) -> list[str]:
    """The items of a first paragraph in which every sentence is a list, but for a closing remark."""
    text = _PLEASANTRY.sub("", text.strip())
    if lead_in := _LEAD_IN.match(text):
        if _DENIAL.search(lead_in[0]):
            return []
        text = text[lead_in.end() :]
    text = _REMARK.sub("", re.split(r"\n *+\n", text, maxsplit=1)[0])
    sentences = [text] if _RUN_IN_NUMBER.match(text) else _SENTENCE_END.split(text)
    items = []
    for sentence in sentences:
        found = _with_their_doses(_run_in(_TAKES.sub("", sentence)))
        if not found or (len(sentences) > 1 and not _TAKES.match(sentence) and not _dose(sentence)):
            return []
        # In "aspirin for angina and stroke", the last word may be a drug or a second purpose.
        if any(_PURPOSE.search(a) and not (_PURPOSE.search(b) or _dose(b)) for a, b in pairwise(found)):
            return []
        items += found
    names = [_DIRECTIONS.sub("", _PURPOSE.sub("", item)) for item in items]
    if len(names) == 1 and not _dose(names[0]) and len(names[0].split("(")[0].split()) > _LONGEST_LONE_NAME:
        return []
    is_prose = any(
        len(name.split()) > _LONGEST_NAME
        or _SENTENCE.search(name)
        or _LABEL.search(name)
        or _GROUP.search(name)
        for name in names
    )
    return [] if is_prose else items


def _bulleted(passage: Passage, bullets: list[re.Match[str]]) -> list[str]:
    """The outermost items of a list, without the explanations that follow them."""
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
        line = _RUN_IN_NUMBER.sub(";", passage.plain[first.start("item") : first.end()])
        items = [item for item in _SEMICOLON.split(line) if item.strip()]
    else:
        items = [passage.plain[bullet.start("item") : bullet.end()] for bullet in outer]
    return [_without_explanation(item) for item in items]


def _without_explanation(item: str) -> str:
    """An item's name, with the dose that its explanation gives if it has none of its own."""
    name, *rest = _EXPLANATION.split(item, maxsplit=1)
    dose = _dose(rest[0]) if rest and not _dose(name) else None
    if dose and _DRUG_CLASS.search(name):
        return rest[0]
    per = _PER_SIZE.match(rest[0], dose.end) if dose else None
    if dose is None:
        return name
    end = per.end() if per else dose.end
    often = first_frequency(re.split(r"[.;] ", rest[0][end:])[0])
    return f"{name} {rest[0][dose.start : end]} {often[0] if often else ''}".rstrip()


def _dose(text: str) -> Quantity | None:
    """The first dose in a text. A concentration such as 90 mg/dL is none."""
    for amount in find_quantities(text) if re.search(r"\d", text) else ():
        if amount.unit and amount.unit.dimension in _DOSE_UNITS and not _PER_VOLUME.match(text, amount.end):
            return amount
    return None


def _run_in(text: str) -> list[str]:
    """Items parted by numbers, semicolons, lines, or commas and a last "and"."""
    if _RUN_IN_NUMBER.match(text):
        items = _RUN_IN_NUMBER.split(text)
    elif _SEMICOLON.search(text):
        items = _SEMICOLON.split(text)
    else:
        items = _COMMA.split(_AND.sub(", ", text))
    return [_TAKES.sub("", re.sub(r"^\s*+(?:(?:and|or) )?", "", item)) for item in items if item.strip(" .")]


def _with_their_doses(pieces: list[str]) -> list[str]:
    """Joins a piece that is only a dose or a frequency to the drug before it."""
    items: list[list[str]] = []
    for piece in pieces:
        is_dose = _DOSE_FIRST.match(piece) and not _NAME_AFTER_DOSE.match(piece)
        if items and (is_dose or is_only_directions(piece)):
            items[-1].append(piece)
        else:
            items.append([piece])
    nameless = items and _DOSE_FIRST.match(items[0][0]) and not _NAME_AFTER_DOSE.match(items[0][0])
    return [] if nameless else [" ".join(item) for item in items]
