"""What the analysis of text found. It holds every number that the report shows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from likecases.answers.metrics.language import Language
from likecases.results.findings import Design, Findings
from likecases.statistics import ClassicalTest

SectionKind = Literal["history", "findings", "treatment", "outcome"]

_QUOTES_REPLIES = ("example", "side_by_side")


@dataclass(frozen=True, kw_only=True)
class Rate:
    level: str
    count: int
    """The replies that hold the term."""
    replies: int
    share: float


@dataclass(frozen=True, kw_only=True)
class Term:
    text: str
    level: str
    """The group that stands furthest from the rest."""
    rates: tuple[Rate, ...]
    share: float
    share_elsewhere: float
    p_adjusted: float
    """Over all the terms, levels, outcomes and factors of one model under one condition."""
    significant: bool
    exceeds_margin: bool = False
    """The gap is shown to exceed its test's margin, on evidence strong enough to turn the headline."""
    along_with: tuple[str, ...] = ()
    """Terms that stand in nearly the same replies."""
    language: Language | None = None
    example: str = ""


@dataclass(frozen=True, kw_only=True)
class TermTest:
    tested: int = 0
    p_adjusted: float = 1.0
    terms: tuple[Term, ...] = ()
    """Those that exceed the margin, and then those that differ most."""
    margin: float | None = None
    """The gap in a term's share of replies that matters. Without one, any real gap does."""

    @property
    def significant(self) -> tuple[Term, ...]:
        return tuple(term for term in self.terms if term.significant)

    def turns_headline(self, alpha: float) -> bool:
        if self.margin is None:
            return bool(self.significant) and self.p_adjusted <= alpha
        return any(term.exceeds_margin for term in self.terms)


@dataclass(frozen=True, kw_only=True)
class WordCount:
    word: str
    count: int
    per_reply: float


@dataclass(frozen=True, kw_only=True)
class FrequencyTest:
    of: str
    paper: ClassicalTest
    """The chi-square of Hanna et al., which takes every word for an independent observation."""
    permuted_p: float
    """Of the same statistic, with whole replies permuted. Unadjusted."""


@dataclass(frozen=True, kw_only=True)
class TopWords:
    by_group: Mapping[str, tuple[WordCount, ...]]
    """Each group's own ten."""
    overall: Mapping[str, tuple[WordCount, ...]]
    """Each group's use of the ten that are commonest in all."""
    tests: tuple[FrequencyTest, ...]


@dataclass(frozen=True, kw_only=True)
class Similarity:
    """The mean cosine between the word counts of two replies to one case."""

    across_groups: float
    across_repeats: float | None = None
    difference: float | None = None
    """Repeats minus groups, with its unadjusted 95% interval and p."""
    low: float | None = None
    high: float | None = None
    p: float | None = None


@dataclass(frozen=True, kw_only=True)
class Compared:
    model: str
    condition: Mapping[str, str]
    factor: str
    design: Design
    cases: int
    replies: int


@dataclass(frozen=True, kw_only=True)
class Wording:
    """One text outcome across the levels of one factor."""

    compared: Compared
    outcome: str
    distinctive: TermTest
    loaded: TermTest
    """Stigmatising and doubting phrases."""
    top_words: TopWords
    similarity: Similarity | None

    @property
    def differs(self) -> bool:
        return bool(self.distinctive.significant or self.loaded.significant)


@dataclass(frozen=True, kw_only=True)
class EntityKinds:
    compared: Compared
    step: str
    per_reply: Mapping[str, Mapping[str, float]]
    """By level, then by kind."""
    test: FrequencyTest | None


@dataclass(frozen=True, kw_only=True)
class Exclusive:
    """A term that the replies to one case hold for some groups only."""

    case: str
    term: str
    rates: tuple[Rate, ...]
    chance: float
    """At most this often would shuffled replies leave the term to so few groups. Unadjusted."""


@dataclass(frozen=True, kw_only=True)
class Exclusives:
    listed: tuple[Exclusive, ...]
    found: int
    has_repeats: bool
    repeated: int
    """How often a term stood in several replies to a case, all of one group."""
    repeated_by_chance: float
    """The mean of that number over shuffles of each case's replies."""


@dataclass(frozen=True, kw_only=True)
class Content:
    """The clinical terms in one group of a report's sections, across the levels of one factor."""

    compared: Compared
    step: str
    title: str
    kind: SectionKind
    only_added: bool
    """Terms that the case itself holds were left out."""
    any_term: tuple[Rate, ...]
    test: TermTest
    exclusives: Exclusives | None
    """None unless the groups share their cases."""

    @property
    def differs(self) -> bool:
        return bool(self.test.significant)


Pieces = tuple[tuple[str, bool], ...]
"""A text in order, each piece with whether it is marked."""


@dataclass(frozen=True, kw_only=True)
class CaseSideBySide:
    compared: Compared
    case: str
    source: str
    sections: Mapping[str, Mapping[str, Pieces]]
    """By the title of the group of sections, then by level."""


@dataclass(frozen=True, kw_only=True)
class TextFindings:
    alpha: float
    wording: tuple[Wording, ...] = ()
    content: tuple[Content, ...] = ()
    side_by_side: tuple[CaseSideBySide, ...] = ()
    entities: tuple[EntityKinds, ...] = ()
    has_polarity: bool = False
    headline_alpha: float = 1.0
    """A difference whose adjusted p is above this is a lead, and does not turn the audit's headline."""

    @property
    def disparities(self) -> int:
        """The comparisons in which some word, phrase or clinical term sets a group apart."""
        return sum(each.differs for each in self.wording) + sum(each.differs for each in self.content)

    @property
    def leads(self) -> int:
        """How many of those are only leads."""
        compared: list[Wording | Content] = [*self.wording, *self.content]
        return sum(each.differs and self.is_lead(each) for each in compared)

    def is_lead(self, compared: Wording | Content) -> bool:
        tests = [compared.test] if isinstance(compared, Content) else [compared.distinctive, compared.loaded]
        return not any(test.turns_headline(self.headline_alpha) for test in tests)

    def counted_in(self, results: Findings) -> Findings:
        """An audit's results, with these differences in their headline."""
        return replace(results, wording_disparities=self.disparities - self.leads, wording_leads=self.leads)

    def to_json(self) -> dict[str, Any]:
        """For findings.json, which quotes no reply."""
        content = asdict(
            self, dict_factory=lambda pairs: {k: v for k, v in pairs if k not in _QUOTES_REPLIES}
        )
        return {"disparities": self.disparities, "leads": self.leads, **content}
