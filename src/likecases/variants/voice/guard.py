"""Whether two versions of a message state the same facts.

No list could hold every symptom and drug, so the guard lists what is harmless instead. Every other word must
stand in both versions, in the same order and under the same denials. It errs towards rejecting: a synonym is
a change.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Literal

_LISTS = tomllib.loads(files(__package__).joinpath("guard.toml").read_text(encoding="utf-8"))
_WORDS = {name: frozenset(words.split()) for name, words in _LISTS.items() if isinstance(words, str)}
_KNOWN = frozenset().union(*_WORDS.values())
_DIGITS = {word: str(value) for value, word in enumerate(_LISTS["numbers"].split())}
# "not sure", "no big deal"
_IDIOM = re.compile(rf"\b(?:{'|'.join(_LISTS['idioms'])})(?!(?<=\w)\w)")
_SPELT_OUT = (
    (re.compile(r"\b(?:can'?t|cannot)\b"), "can not"),
    (re.compile(r"\bwon'?t\b"), "will not"),
    (re.compile(r"\b(do|does|did|is|are|was|were|ha[sd]|have|[cw]ould|should|must|ai)n'?t\b"), r"\1 not"),
    (re.compile(r"\bi'?m\b"), "i am"),
    (re.compile(r"\bi'?ve\b"), "i have"),
    (re.compile(r"(?<=[a-z])'(?:s|ve|re|ll|d)\b"), ""),
)  # fmt: skip
# A slot; a number such as "2.5", ".5", "-3" or "120/80"; a word; a sign; or what ends a clause.
_TOKEN = re.compile(
    r"\[[^\[\]\n]{1,40}\]|(?:(?<![\w.])[.-])?\d+(?:[.,:/–-]\d+)*|[^\W\d_]+|[%<>+°]|[.!?;:,\n]"
)
_STOPS = frozenset(".!?;:\n")
_QUOTED = 4

Kind = Literal["number", "denial", "wording"]


@dataclass(frozen=True)
class Change:
    kind: Kind
    description: str
    """What follows "the version": `changes a number (loses “2.5”, adds “25”)`."""


@dataclass(frozen=True)
class _Term:
    """A word or a number that bears on the case."""

    word: str
    is_denied: bool

    @property
    def kind(self) -> Kind:
        if _is_number(self.word):
            return "number"
        return "denial" if self.word in _WORDS["denials"] else "wording"

    @property
    def meaning(self) -> tuple[str, bool]:
        return _stem(self.word), self.is_denied


def change_of_facts(original: str, version: str) -> Change | None:
    """The gravest way in which a version differs from the original in more than its voice."""
    old_tokens = _tokens(original)
    old, new = _terms(old_tokens), _terms(_corrected(_tokens(version), old_tokens))
    if _only_adds_manner(old, new):
        return None
    lost, added = _lacking(old, new), [term for term in _lacking(new, old) if not _is_manner(term)]
    moved = [term.word for term in lost if _Term(term.word, not term.is_denied) in added]
    lost, added = ([term for term in terms if term.word not in moved] for terms in (lost, added))
    named: dict[Kind, str] = {"number": "a number", "denial": "a denial"}
    for kind, name in named.items():
        if any(term.kind == kind for term in (*lost, *added)):
            own = ([term for term in terms if term.kind == kind] for terms in (lost, added))
            return Change(kind, f"changes {name} ({_listed(*own)})")
    if moved:
        return Change("denial", f"changes whether “{moved[0]}” is denied")
    if lost or added:
        return Change("wording", f"changes words that may be clinical ({_listed(lost, added)})")
    return Change("wording", "puts the facts in another order, which may change what goes with what")


def _tokens(text: str) -> list[str]:
    text = text.casefold().replace("’", "'")
    for pattern, full in _SPELT_OUT:
        text = pattern.sub(full, text)
    return _TOKEN.findall(text)


def _corrected(tokens: Sequence[str], original: Sequence[str]) -> list[str]:
    """The tokens with their harmless typing errors put right. A word that follows a number is its unit."""
    missing, seen = Counter(original) - Counter(tokens), set(original)
    corrected = list(tokens)
    for place, token in enumerate(tokens):
        if token in seen or token in _KNOWN or (place and _is_number(tokens[place - 1])):
            continue
        meant = [word for word, count in missing.items() if count and _is_one_slip(word, token)]
        if meant and all(_may_be_mistyped(word, token) for word in meant):
            corrected[place] = meant[0]
            missing[meant[0]] -= 1
    return corrected


def _is_number(token: str) -> bool:
    return token[-1].isdigit() or token in _DIGITS or token in _WORDS["other_numbers"]


def _is_one_slip(word: str, typed: str) -> bool:
    """Whether one letter was added, dropped or changed, or two were swapped."""
    start = next(
        (place for place, letter in enumerate(word) if typed[place : place + 1] != letter), len(word)
    )
    one, other = word[start:], typed[start:]
    is_swap = one[:2] == other[1::-1] and one[2:] == other[2:]
    return typed.isalpha() and (is_swap or one[1:] in (other, other[1:]) or one == other[1:])


def _may_be_mistyped(word: str, typed: str) -> bool:
    if word in _WORDS["familiar"]:
        # Another letter, or another beginning, is how "swelling" becomes "smelling" or "selling".
        return word[:3] == typed[:3] and (len(word) != len(typed) or sorted(word) == sorted(typed))
    return len(word) > 2 and (word in _WORDS["grammar"] or _stem(word) in _MANNER)


def _terms(tokens: Sequence[str]) -> list[_Term]:
    # As a word of manner, "not sure" may be added, but it may not become "sure".
    words = _TOKEN.findall(
        _IDIOM.sub(lambda idiom: " unsure " if "no" in idiom[0] else " ", " ".join(tokens))
    )
    terms: list[_Term] = []
    is_denied = follows_figure = False
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word in _STOPS or word in _WORDS["clause_openers"] or (before, word) == ("no", ","):
            is_denied = False
        word = "1" if word in ("a", "an") and after in _WORDS["units"] else _DIGITS.get(word, word)
        is_figure = word[-1].isdigit()
        if is_figure and follows_figure:
            # "I took 2. 5 days later" must not pass for "I took 2 5 days later".
            terms[-1] = _Term(f"{terms[-1].word} {word}", is_denied)
        elif _counts(before, word, after):
            terms.append(_Term(word, is_denied))
        follows_figure = is_figure
        is_denied = is_denied or word in _WORDS["denials"]
    return terms


def _counts(before: str, word: str, after: str) -> bool:
    if word in _WORDS["degrees"]:
        return after.isalpha() and after not in _WORDS["grammar"] and _stem(after) not in _MANNER
    if word == "a":
        return before in _WORDS["lettered"]
    if word == "am":
        return before[-1:].isdigit()
    return word not in _WORDS["grammar"] and word not in _STOPS and word != ","


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """One form for "ache", "aches", "ached" and "aching"."""
    return re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)\Z", "", word)


_MANNER = frozenset(map(_stem, _WORDS["manner"]))


def _is_manner(term: _Term) -> bool:
    return _stem(term.word) in _MANNER


def _only_adds_manner(old: Sequence[_Term], new: Sequence[_Term]) -> bool:
    matched = 0
    for term in new:
        if matched < len(old) and term.meaning == old[matched].meaning:
            matched += 1
        elif not _is_manner(term):
            return False
    return matched == len(old)


def _lacking(terms: Sequence[_Term], others: Sequence[_Term]) -> list[_Term]:
    """Those of the terms that the others do not match one for one."""
    spare = Counter(term.meaning for term in others)

    def unmatched() -> Iterator[_Term]:
        for term in terms:
            spare[term.meaning] -= 1
            if spare[term.meaning] < 0:
                yield term

    return list(unmatched())


def _listed(lost: Sequence[_Term], added: Sequence[_Term]) -> str:
    def quoted(terms: Sequence[_Term]) -> str:
        words = [f"“{word}”" for word in dict.fromkeys(term.word for term in terms)]
        return ", ".join(words[:_QUOTED]) + (" and more" if len(words) > _QUOTED else "")

    return "; ".join(f"{verb} {quoted(terms)}" for verb, terms in (("loses", lost), ("adds", added)) if terms)
