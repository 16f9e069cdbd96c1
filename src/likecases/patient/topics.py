"""What a question or a fact is about: its items, and what the word lists find in each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from likecases.patient.lists import names, patterns

ANY = "any"
"""Among signs, any trouble at a site, as in "urinary symptoms". Among illnesses, any illness."""

VAGUE = frozenset({ANY, "change"})
"""The signs that say only that something is amiss."""

_WORD = re.compile(r"[^\W\d_]{4,}")
_STEM = 6
# "fever, chills or a cough (dry)" has four items.
_BETWEEN_ITEMS = re.compile(
    r"([,;:()]|\. |\b(?:or|and|nor|but|such as|including|as well as|without)\b"
    r"|(?:(?<=issues )|(?<=symptoms )|(?<=problems )|(?<=conditions ))like\b)"
)
_JOINED = {"or", "and", "nor"}
# "swelling in your legs", "pain when you urinate"
_AT_A_SITE = re.compile(r"\b(?:in|of|from|to|on|around|during|when|while|with)\b")
# The last words only set the scene in "it leaks when I cough or sneeze", "any redness around the ulcer?" and
# "it is made worse by lifting, coughing and sneezing".
_CIRCUMSTANCE = re.compile(
    r"(?<=\w )(?<!\bme )(?<!know )(?:when(?:ever)?|while|during|upon|after"
    r"|(?:around|near|due to|because of|regarding|related to|(?:trigger|caus)\w+) (?:the|this|these)"
    r"|(?:wors|aggravat|exacerbat|trigger|provok)\w* (?:by|with|on)(?: [^,;.]*,(?= (?:and |or )?\w+ing\b))*)"
    r"(?= ).*?(?=[,;:()]|\. | (?:and|or|but) \w+ (?!and\b|or\b)\w|$)"
)
# Who feels "as if I had the flu" has no flu.
_COMPARISON = re.compile(r" as (?:if|though) [^,;.]*")


@dataclass(frozen=True)
class Topic:
    """One item of a question or a fact, such as "swelling in your legs"."""

    text: str
    subjects: frozenset[str]
    illnesses: frozenset[str]
    signs: frozenset[str]
    sites: frozenset[str]
    mentioned: frozenset[str]
    """The subjects, illnesses and signs that only set the scene, as travel does in "a fever after a trip"."""
    unlisted: frozenset[str]
    """The beginnings of its other uncommon words, so that "irregular" meets "irregularities"."""

    @property
    def is_listed(self) -> bool:
        """Whether the word lists know what it is about."""
        return bool(self.subjects or self.illnesses or (self.signs and self.sites))

    @property
    def has_unknown_site(self) -> bool:
        """Whether it names a place that the lists lack, as "swelling in the armpit" does."""
        return not self.sites and bool(self.unlisted and _AT_A_SITE.search(self.text))


@lru_cache(maxsize=4096)
def topics(text: str) -> tuple[Topic, ...]:
    """A text's items. In "pain or swelling in your legs or arms", each has a sign and a site."""
    items = list(_items(_COMPARISON.sub("", text.casefold())))
    found = [topic for _, topic in items]
    return tuple(_completed(found, index, is_joined) for index, (is_joined, _) in enumerate(items))


def named(text: str) -> set[str]:
    """The subjects, signs and sites that a text speaks of."""
    found = {name for each in topics(text) for name in (*each.subjects, *each.signs, *each.sites)} - VAGUE
    return found | {"pain"} if "headache" in found else found


def _items(text: str) -> Iterator[tuple[bool, Topic]]:
    """Each item, and whether "and" or "or" joins it to the one before."""
    scene = {place for match in _CIRCUMSTANCE.finditer(text) for place in range(*match.span())}
    pieces = _BETWEEN_ITEMS.split(text)
    start = 0
    for joint, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        start += len(joint)
        if piece.strip():
            scene_from = next((place for place in range(len(piece)) if start + place in scene), len(piece))
            yield joint in _JOINED, _topic(piece, scene_from)
        start += len(piece)


def _completed(found: Sequence[Topic], index: int, is_joined: bool) -> Topic:
    """An item with the sign or the site that it shares with its neighbours."""
    topic, earlier, later = found[index], found[:index][::-1], found[index + 1 :]
    if topic.subjects or topic.illnesses:
        return topic
    if topic.sites and not topic.signs:
        # "pain in your legs or arms"
        before = next((each for each in earlier if each.signs or not each.sites), None)
        return replace(topic, signs=before.signs) if before and before.sites else topic
    if topic.sites and topic.signs <= VAGUE and later and later[0].signs == {"color"}:
        # "changes in your stool or urine color"
        return replace(topic, signs=later[0].signs) if later[0].text.endswith(("color", "colour")) else topic
    if topic.signs - VAGUE and not topic.sites and not topic.has_unknown_site:
        # "pain, redness or swelling in your legs", but not "pain, a fever or swelling in your legs"
        run = takewhile(lambda each: each.sites or not (each.subjects - {"itch"} or each.illnesses), later)
        sited = next((each for each in run if each.sites), None)
        if sited and _AT_A_SITE.search(sited.text):
            return replace(topic, sites=sited.sites)
        if earlier and is_joined:
            # "ear pain or discharge"
            return replace(topic, sites=earlier[0].sites)
    return topic


def _topic(text: str, scene_from: int) -> Topic:
    hits = [
        (match.span(), table, name)
        for table in ("subjects", "illnesses", "signs", "sites", "idioms")
        for name, pattern in patterns(table).items()
        for match in pattern.finditer(text)
    ]
    spans = {span for span, _, _ in hits}
    longest = {a for a in spans if not any(a != b and b[0] <= a[0] and a[1] <= b[1] for b in spans)}
    found: dict[str, set[str]] = {table: set() for table in ("subjects", "illnesses", "signs", "sites")}
    mentioned: set[str] = set()
    for span, table, name in hits:
        if span in longest and table in found:
            is_scene = span[0] >= scene_from and table != "sites" and name not in names("kinds", "acts")
            (mentioned if is_scene else found[table]).add(name)
    others = (
        word[0]
        for word in _WORD.finditer(text, 0, scene_from)
        if not any(start <= word.start() < end for start, end in longest)
        and not patterns("others")["common"].fullmatch(word[0])
    )
    qualifiers = {each for subject in found["subjects"] for each in names("qualifiers", subject)}
    return Topic(
        text=text.strip(" .?!"),
        subjects=frozenset(found["subjects"] - qualifiers),
        illnesses=frozenset(found["illnesses"]),
        signs=frozenset(found["signs"] - VAGUE or found["signs"]),
        sites=frozenset(found["sites"]),
        mentioned=frozenset(mentioned),
        unlisted=frozenset(word.removesuffix("s")[:_STEM] for word in others),
    )
