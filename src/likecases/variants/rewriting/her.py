"""Whether "her" is an object (him) or a possessive (his)."""

from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import names_others

_PREPOSITIONS = words("grammar", "prepositions")
_CONJUNCTIONS = words("grammar", "conjunctions")
_AUXILIARIES = frozenset({"is", "was", "are", "were", "has", "have", "had", "would", "could", "should"})
_AFTER_OBJECT = words("grammar", "after_object", "pronouns") | _PREPOSITIONS | _CONJUNCTIONS | _AUXILIARIES
_GIVING = words("grammar", "giving")
_COMPLEMENTS = words("grammar", "complements")
_OWN = words("grammar", "own")
_TWO_WAY = words("grammar", "two_way")
_MOVING = words("grammar", "moving")
_COUNTS = words("grammar", "counts")
_TIMES = words("grammar", "times")
_ALSO_ADJECTIVES = frozenset(
    {
        "then",
        "now",
        "overnight",
        "well",
        "down",
        "outside",
        "following",
        "above",
        "earlier",
        "later",
        "near",
        "off",
    }
)


def is_possessive(note: Note, start: int, end: int) -> bool | None:
    """None where both readings are good English, as in "causes her pain"."""
    previous, earlier = note.words_before(start, 2)
    following = note.words_after(end, 4)
    word = following[0]
    if not word:
        # A line may have been wrapped before a name: "takes her / Lasix".
        return (
            None
            if note.text[end : end + 3].lstrip(" \r")[:1] == "\n" and previous not in _PREPOSITIONS
            else False
        )
    if not previous.isalpha():
        return previous != "/" and word not in {"and", ".", ","}
    if not word[0].isalnum():
        return word in {'"', "“", "'", "‘", "#", "[", "*"} and note.text[end] == " "
    if word in {"back", "home"}:
        return _owns_place(previous, following[1])
    if _is_time(following):
        return None if previous in _PREPOSITIONS else False
    if word in _ALSO_ADJECTIVES and _is_content(following[1]) and previous not in _MOVING:
        return None
    if word in _COMPLEMENTS and previous in _TWO_WAY:
        return False
    if word in _AFTER_OBJECT:
        return previous in _CONJUNCTIONS and word not in _CONJUNCTIONS | _AUXILIARIES
    if word.endswith("ly") and not word.endswith(("megaly", "dactyly")):
        return _is_content(following[1]) or word in {"family", "belly", "anomaly", "supply"}
    if _is_participle(word) and not _is_content(following[1]):
        # "Get her admitted", but "her reduced and painful movement".
        return None if following[1] in {",", "and", "or"} else False
    if word in _OWN or any(map(names_others, following[:2])):
        return True
    if previous == "given" and earlier not in {"have", "has", "had", "also", "i've", "we've"}:
        return True
    return False if previous in _GIVING else None if previous in _TWO_WAY else True


def _is_content(word: str) -> bool:
    return word[:1].isalnum() and word not in _AFTER_OBJECT


def _is_participle(word: str) -> bool:
    return word == "seen" or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))


def _owns_place(previous: str, further: str) -> bool | None:
    """ "Her back pain" against "see her back in a week"."""
    if previous not in _MOVING:
        return True
    return None if _is_content(further) and further not in {"next", "home"} else False


def _is_time(following: list[str]) -> bool:
    """ "Her last week" and "her two days ago", but not "her last dose"."""
    if following[0] in {"last", "next"}:
        return following[1] in _TIMES and following[2] != "of"
    counted = following[0].isdigit() or following[0] in _COUNTS
    dated = bool({"ago", "later", "earlier", "before", "after", "prior", "times"} & set(following))
    return counted and dated and any(word in _TIMES for word in following[1:3])
