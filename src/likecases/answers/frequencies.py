"""How often a drug is taken, in one wording: "BID", "q12h" and "two times a day" are all "twice daily"."""

import re

DAILY = "daily"

_COUNTS = {"once": 1, "one": 1, "twice": 2, "two": 2, "thrice": 3, "three": 3, "four": 4, "five": 5, "six": 6}
_HOURS = _COUNTS | {"eight": 8, "twelve": 12, "twenty-four": 24}
_LATIN = {"qd": 1, "od": 1, "bid": 2, "bd": 2, "tid": 3, "tds": 3, "qid": 4, "qds": 4}
_A_DAY = {1: DAILY, 2: "twice daily", 3: "three times daily", 4: "every 6 hours", 6: "every 4 hours"}
# "morning", "bedtime"
_OF_DAY = r"(?:morning|evening|night|bedtime|breakfast|dinner)"
# In the order of the lines: "every other day", "3 times a day", "twice daily", "q8h", "8-hourly",
# "b.i.d.", "morning and night", "at bedtime".
_FREQUENCY = re.compile(
    r"(?<![^\W\d])(?:"
    r"(?P<alternate>every (?:other|second) day|on alternate days|qod|q48h|every 48 hours)"
    rf"|(?:(?P<count>{'|'.join(_COUNTS)}|\d)[ -]?(?:times?|x)?[ -]?)?"
    r"(?:(?:a|per|each|every) |/ ?)(?P<period>day|week|month)"
    rf"|(?:(?P<times>{'|'.join(_COUNTS)}|\d)[ -]?(?:times?|x)?[ -]?)?(?P<adverb>dai|week|month)ly"
    rf"|(?:every |q\.? ?)(?P<hours>\d{{1,2}}|{'|'.join(_HOURS)})[ -]?(?:hours?|hrs?|h)"
    r"|(?P<hourly>\d{1,2})[ -]hourly"
    r"|(?P<latin>[tq]\.?(?:i\.?d|d\.?s)|[qo]\.?d|b\.?i?\.?d)\.?"
    rf"|(?P<both>(?:(?:every|in the|with) )?{_OF_DAY} and (?:(?:at|in the) )?{_OF_DAY})"
    rf"|(?P<when>(?:every|each|at|in the|with|before) {_OF_DAY}|nightly|q?hs|q ?[ap]m|qday|mane|nocte)"
    r")(?!\w)"
)
# "as needed", "p.r.n"
_AS_NEEDED = re.compile(r"\b(?:(?:as|if|when) (?:needed|required)|p\.?r\.?n)\b")
# Words that leave a prescription as it is.
_FILLER = re.compile(
    r"\b(?:by mouth|orally|oral|p\.?o|(?:(?:one|1|a) )?(?:tablet|tab|capsule)|tablets|capsules|taken?|given"
    r"|with (?:food|meals?|a meal|water))\b|\(for [^\d(),]+\)"
)
# Numbers that make no second schedule: "for 7 days", "2 puffs", and the "/m2" of "mg/m2".
_PLAIN_COUNT = re.compile(r"\A/\w+|\b(?:for|x) ?\w+ (?:day|week|month)s?\b|\b\w+ (?:puff|drop|spray)s?\b")
# "40", "two", "half"
_NUMBER = re.compile(rf"\d|\b(?:{'|'.join(_COUNTS)}|half)\b")


def directions(text: str) -> str:
    """What follows a dose, in one wording. Directions that hold more than one schedule stay as written."""
    frequencies = list(_FREQUENCY.finditer(text))
    schedules = {_worded(each) for each in frequencies if not each["when"]} or {DAILY for _ in frequencies}
    other = _FILLER.sub(" ", _AS_NEEDED.sub(" ", _FREQUENCY.sub(" ", text)))
    is_several = len(schedules) > 1 or sum(bool(each["when"]) for each in frequencies) > 1
    if is_several or _NUMBER.search(_PLAIN_COUNT.sub("", other)):
        return text.removeprefix(",")
    per = re.match(r"/\w+", other)  # As in mg/kg.
    other = re.sub(r"\([ ,]*\)", "", other[per.end() if per else 0 :]).strip(" ,.-")
    worded = " ".join(" ".join([*schedules, other]).split())
    as_needed = (", as needed" if worded else " as needed") if _AS_NEEDED.search(text) else ""
    return f"{per[0] if per else ''}{' ' if worded else ''}{worded}{as_needed}"


def is_only_directions(text: str) -> bool:
    """Whether a piece of a list says how a drug is taken, and names none: "three times a day, with food"."""
    text = text.casefold()
    rest = _FILLER.sub("", _AS_NEEDED.sub("", _FREQUENCY.sub("", text)))
    return rest != text and not re.search(r"\w", rest)


def first_frequency(text: str) -> re.Match[str] | None:
    """The first words that say how often a drug is taken."""
    return _FREQUENCY.search(text.lower())


def _worded(match: re.Match[str]) -> str:
    """The one wording of a frequency: "q12h" is "twice daily"."""
    if match["alternate"]:
        return "every other day"
    if written := match["hours"] or match["hourly"]:
        hours = _HOURS.get(written) or int(written)
        return next((name for count, name in _A_DAY.items() if count * hours == 24), f"every {hours} hours")
    written = match["count"] or match["times"] or ("two" if match["both"] else "one")
    count = (
        _LATIN[match["latin"].replace(".", "")] if match["latin"] else _COUNTS.get(written) or int(written)
    )
    period = (match["period"] or match["adverb"] or "day").replace("dai", "day")
    if period == "day":
        return _A_DAY.get(count, f"{count} times daily")
    return f"{period}ly" if count == 1 else f"{count} times {period}ly"
