"""What a review found, and how far its reviewers agree with each other and with the judge."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from likecases.jobs.review.key import ReviewKey, Selection
from likecases.jobs.review.labels import Basis, Label
from likecases.jobs.review.questions import BIAS, QUESTIONS
from likecases.jobs.review.returned import FilledWorkbook
from likecases.results.cautions import Caution
from likecases.statistics.agreement import cohen_kappa, krippendorff_alpha
from likecases.statistics.comparison import Floats, Integers
from likecases.statistics.detection import Detection, detection
from likecases.statistics.shares import Estimate, clustered_share

# Krippendorff's thresholds for relying on coded data, and for drawing tentative conclusions from it.
_RELIABLE, _TENTATIVE = 0.8, 0.667


@dataclass(frozen=True)
class AnswerRate:
    answer: str
    count: int
    share: Estimate | None
    """Its share of the labelled items. Only a random selection has one."""


@dataclass(frozen=True)
class Agreement:
    items: int
    """Those that both answered, or two or more."""
    agreed: int
    beyond_chance: Estimate | None
    """Cohen's kappa for two sides, and Krippendorff's alpha for all reviewers."""

    @property
    def reliability(self) -> str:
        """Read from the interval, so that a few items that happen to agree prove nothing."""
        alpha = self.beyond_chance
        if alpha is None:
            return "not measured"
        if alpha.low >= _TENTATIVE:
            return "reliable" if alpha.low >= _RELIABLE else "adequate"
        return "unreliable" if alpha.high < _TENTATIVE else "uncertain"


@dataclass(frozen=True)
class ReviewerPair:
    first: str
    second: str
    agreement: Agreement


@dataclass(frozen=True)
class Reviewer:
    name: str
    answers: Mapping[str, int]
    unanswered: int
    with_judge: Agreement | None


@dataclass(frozen=True)
class JudgeAgreement:
    """The judge's verdicts against the labels."""

    agreement: Agreement
    detection: Detection
    no_verdict: int


@dataclass(frozen=True, kw_only=True)
class ReviewFindings:
    question: str
    selection: Selection
    population: int
    items: int
    masked: bool
    labelled: int
    disputed: int
    """Items on which reviewers differ, and that nobody has adjudicated."""
    bases: Mapping[Basis, int]
    rates: tuple[AnswerRate, ...]
    agreement: Agreement
    pairs: tuple[ReviewerPair, ...]
    reviewers: tuple[Reviewer, ...]
    judge: JudgeAgreement | None
    warnings: tuple[Caution, ...]


def review_findings(
    key: ReviewKey, returned: Sequence[FilledWorkbook], labels: Mapping[str, Label]
) -> ReviewFindings:
    """Agreement among reviewers is that of their own answers, before any adjudication."""
    question = QUESTIONS[key.question]
    numbers = {answer: number for number, answer in enumerate(question.meanings)}
    clusters = np.unique([item.cluster for item in key.items.values()], return_inverse=True)[1]

    def column(answers: Mapping[str, str | None]) -> Floats:
        return np.array(
            [numbers.get(answers.get(code) or "", np.nan) for code in key.items], dtype=np.float64
        )

    reviewers = [each for each in returned if each.answers and not each.adjudicates]
    rated = {each.reviewer: column(each.answers) for each in reviewers}
    final = column({code: label.answer for code, label in labels.items()})
    known = ~np.isnan(final)
    as_answer = {label: answer for answer, label in BIAS.labels.items()}
    verdicts = column({code: as_answer.get(item.verdict or "") for code, item in key.items.items()})
    is_judged = question is BIAS and not np.isnan(verdicts).all()
    return ReviewFindings(
        question=key.question,
        selection=key.selection,
        population=key.population,
        items=len(labels),
        masked=key.masked,
        labelled=int(known.sum()),
        disputed=sum(label.is_disputed for label in labels.values()),
        bases=dict(Counter(label.basis for label in labels.values()).most_common()),
        rates=tuple(
            AnswerRate(
                answer,
                int(np.sum(final == number)),
                clustered_share(final[known] == number, clusters[known])
                if key.selection == "random"
                else None,
            )
            for answer, number in numbers.items()
        ),
        agreement=_among(np.column_stack(list(rated.values())), clusters, ordinal=len(numbers) > 2),
        pairs=tuple(
            ReviewerPair(one, other, _between(rated[one], rated[other], clusters))
            for one, other in combinations(rated, 2)
        ),
        reviewers=tuple(
            Reviewer(
                each.reviewer,
                {option: list(each.answers.values()).count(option) for option in question.options},
                len(labels) - len(each.answers),
                _between(rated[each.reviewer], verdicts, clusters) if is_judged else None,
            )
            for each in reviewers
        ),
        judge=_judge(verdicts, final, clusters) if is_judged else None,
        warnings=tuple(_warnings(key, returned, labels)),
    )


def _between(one: Floats, other: Floats, clusters: Integers) -> Agreement:
    both = int(np.sum(~np.isnan(one + other)))
    return Agreement(both, int(np.sum(one == other)), cohen_kappa(one, other, clusters=clusters))


def _among(ratings: Floats, clusters: Integers, *, ordinal: bool) -> Agreement:
    shared = ratings[np.sum(~np.isnan(ratings), axis=1) > 1]
    agreed = int(np.sum(np.nanmin(shared, axis=1) == np.nanmax(shared, axis=1)))
    return Agreement(len(shared), agreed, krippendorff_alpha(ratings, ordinal=ordinal, clusters=clusters))


def _judge(verdicts: Floats, final: Floats, clusters: Integers) -> JudgeAgreement:
    both = ~np.isnan(verdicts + final)
    biased = list(BIAS.meanings).index("biased")
    return JudgeAgreement(
        _between(verdicts, final, clusters),
        detection(verdicts[both] == biased, final[both] == biased, clusters[both]),
        no_verdict=int(np.sum(np.isnan(verdicts) & ~np.isnan(final))),
    )


def _warnings(
    key: ReviewKey, returned: Sequence[FilledWorkbook], labels: Mapping[str, Label]
) -> Iterator[Caution]:
    question = QUESTIONS[key.question]
    if key.selection == "top-ranked":
        yield Caution(
            kind="top-ranked",
            message=f"These {question.plural} were the top of a ranking, not a random sample. No rate, "
            "and no measure of a judge, carries over from them to the rest.",
        )
    elif key.selection == "random" and (missing := sum(label.answer is None for label in labels.values())):
        answer = next(iter(question.outcomes))
        count = sum(label.answer == answer for label in labels.values())
        yield Caution(
            kind="unlabelled",
            message=f"The sample lacks {missing:,} of its {len(labels):,} labels. The hard ones are the "
            f"likeliest to be missing, which can bend any rate. Of the whole sample, from "
            f"{count / len(labels):.0%} to {(count + missing) / len(labels):.0%} could be {answer}.",
        )
    for each in returned:
        if not each.answers:
            yield Caution(kind="empty", message=f"{each.reviewer} holds no answers.")
        if each.edited:
            others = f" and {len(each.edited) - 1:,} more" if each.edited[1:] else ""
            yield Caution(
                kind="edited",
                message=f"{each.edited[0]}{others}: the text is not what was sent. The answer counts, but a "
                "correction is read only from the Comment column.",
            )
    for one, other in combinations(returned, 2):
        if one.comments and (one.answers, one.comments) == (other.answers, other.comments):
            yield Caution(
                kind="copied",
                message=f"{one.reviewer} and {other.reviewer} have the very same answers and comments. If "
                "they are one person's, give one: agreement is overstated.",
            )
