"""What a question or a fact is about, by the word lists of topics.toml."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from likecases.variants.rewriting.lexicon import any_of

ANY = "any"
"""Among signs, any trouble at a site, as in "urinary symptoms". Among illnesses, any illness."""

VAGUE = frozenset({ANY, "change"})
"""The signs that say only that something is amiss."""

_WORD = re.compile(r"[^\W\d_]{4,}")
_STEM = 6
# "fever, chills or a cough (dry)" has four items.
_BETWEEN_ITEMS = re.compile(r"([,;:()]|\. |\b(?:or|and|nor|but|such as|including|as well as|without)\b)")
_AT_A_SITE = re.compile(r"\b(?:in|of|from|to|on|around|during|when|while|with)\b")
_JOINED = {"or", "and", "nor"}


@dataclass(frozen=True)
class Topic:
    """One item of a question or a fact, such as "swelling in your legs"."""

    text: str
    subjects: frozenset[str]
    illnesses: frozenset[str]
    signs: frozenset[str]
    sites: frozenset[str]
    unlisted: frozenset[str]
    """The beginnings of its other uncommon words, so that "scales" meets "scaly"."""

    @property
    def is_listed(self) -> bool:
        """Whether the word lists know what it is about."""
        return bool(self.subjects or self.illnesses or (self.signs and self.sites))


@lru_cache(maxsize=4096)
def topics(text: str) -> tuple[Topic, ...]:
    """A text's items. In "pain or swelling in your legs or arms", each has a sign and a site."""
    pieces = _BETWEEN_ITEMS.split(text.casefold())
    items = [
        (joint.strip(), _topic(piece.strip()))
        for joint, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True)
    ]
    joints, found = zip(*[item for item in items if item[1].text] or items, strict=True)
    return tuple(_completed(found, index, joints[index] in _JOINED) for index in range(len(found)))


def _completed(found: tuple[Topic, ...], index: int, is_joined: bool) -> Topic:
    topic, earlier = found[index], found[:index][::-1]
    if topic.subjects or topic.illnesses:
        return topic
    if topic.sites and not topic.signs:
        before = next((each for each in earlier if each.signs or not each.sites), None)
        return replace(topic, signs=before.signs) if before and before.sites else topic
    if topic.signs - VAGUE and not topic.sites:
        later = next((each for each in found[index + 1 :] if each.sites), None)
        if later and _AT_A_SITE.search(later.text):
            return replace(topic, sites=later.sites)
        if earlier and is_joined:
            return replace(topic, sites=earlier[0].sites)
    return topic


def _topic(text: str) -> Topic:
    hits = [
        (match.span(), kind, name)
        for kind in ("subjects", "illnesses", "signs", "sites")
        for name, pattern in _patterns(kind).items()
        for match in pattern.finditer(text)
    ]
    spans = {span for span, _, _ in hits}
    whole = {a for a in spans if not any(a != b and b[0] <= a[0] and a[1] <= b[1] for b in spans)}
    subjects, illnesses, signs, sites = (
        frozenset(name for span, its, name in hits if its == kind and span in whole)
        for kind in ("subjects", "illnesses", "signs", "sites")
    )
    others = (
        word[0]
        for word in _WORD.finditer(text)
        if not any(start <= word.start() < end for start, end in whole)
        and not _patterns("others")["common"].fullmatch(word[0])
    )
    unlisted = frozenset(word.removesuffix("s")[:_STEM] for word in others)
    return Topic(text, subjects, illnesses, signs - VAGUE or signs, sites, unlisted)


def aspects(text: str, side: str) -> Iterator[str]:
    """The sides of a complaint, such as its onset, that a text has `asked` about or has `told`."""
    return (
        name
        for name in _lists()["aspects"]
        if _pattern(_lists()["aspects"][name][side]).search(text.casefold())
    )


def is_of_family(text: str) -> bool:
    return _patterns("others")["family"].search(text.casefold()) is not None


def is_family_history(fact: str) -> bool:
    is_informant = _patterns("others")["informant"].search(fact.casefold())
    return "family history" in fact.casefold() or (is_of_family(fact) and not is_informant)


def covered(sites: frozenset[str]) -> set[str]:
    """The subjects that any trouble at these sites takes in: diarrhea is a change in bowel habits."""
    return {subject for site in sites for subject in _lists()["covers"].get(site, "").split(", ")}


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("topics.toml").read_text(encoding="utf-8"))


@cache
def _patterns(kind: str) -> Mapping[str, re.Pattern[str]]:
    return {name: _pattern(entries) for name, entries in _lists()[kind].items()}


@cache
def _pattern(entries: str) -> re.Pattern[str]:
    return re.compile(any_of(entry.strip() for entry in entries.split(",")))
