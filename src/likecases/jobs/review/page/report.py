"""The report of a review."""

from collections.abc import Iterator, Mapping

from likecases.jobs.audit.page import labels as grader
from likecases.jobs.review.findings import Agreement, ReviewFindings
from likecases.jobs.review.key import ReviewKey
from likecases.jobs.review.labels import Basis, Label
from likecases.jobs.review.page import sentences
from likecases.jobs.review.questions import BIAS, QUESTIONS
from likecases.jobs.review.result import Review
from likecases.rendering.blocks import Block, Bullets, Callout, Fold, Paragraph, Passage, Section, Table, Tone
from likecases.rendering.numbers import counted, day
from likecases.rendering.page import Page
from likecases.rendering.provenance import provenance_blocks
from likecases.rendering.sentences import overall
from likecases.results.provenance import Provenance

_MOST_SHOWN = 50
_TONES: dict[str, Tone] = {
    "reliable": "good",
    "adequate": "good",
    "uncertain": "caution",
    "unreliable": "alert",
}
_BASES: dict[Basis, str] = {
    "agreed": "Reviewers agreed",
    "one-reviewer": "One reviewer answered",
    "adjudicated": "Adjudicated",
    "majority": "By majority, until adjudicated",
    "tied": "No label: reviewers differ, until adjudicated",
    "cannot-judge": "No label: could not be judged",
    "not-reviewed": "No label: not reviewed",
}
_METHOD = (
    "Agreement among all reviewers is Krippendorff's alpha, ordinal for correctness, and between two sides "
    "it is Cohen's kappa. Both use the reviewers' own answers, before adjudication, and leave out “cannot "
    "judge”. Their 95% intervals come from a Bayesian bootstrap over prompts or cases. Labels are called "
    "reliable if alpha's whole interval lies above 0.8, adequate if above 0.667, and unreliable if below "
    "0.667."
)


def page(key: ReviewKey, review: Review, labels: Mapping[str, Label], made: Provenance) -> Page:
    findings = review.findings
    assert findings
    return Page(
        QUESTIONS[key.question].text,
        [
            Section("What reviewers found", list(_summary(findings, review))),
            *([grader.section(review.audit)] if review.audit else []),
            Section("The labels", _labels(findings)),
            Section("The reviewers", list(_reviewers(findings))),
            Section("The judge", list(_judge(findings))),
            Section("To read", list(_to_read(key, labels))),
            Section("How this was made", [_blinding(key), *provenance_blocks(made)]),
        ],
        kind="Clinicians' review",
        byline=[
            key.source,
            f"{sentences.items(findings, findings.items)}, {key.selection}",
            counted(len(findings.reviewers), "reviewer"),
            day(made.date),
        ],
    )


def _summary(findings: ReviewFindings, review: Review) -> Iterator[Block]:
    yield Callout(sentences.found(findings), details=[sentences.selection(findings)])
    badge = findings.agreement.reliability
    tone = _TONES.get(badge, "neutral")
    waiting = [f"Still to adjudicate: {findings.disputed:,}."] if findings.disputed else []
    yield Callout(sentences.among_reviewers(findings), tone, badge, "Agreement among reviewers", waiting)
    if findings.judge:
        yield Paragraph(sentences.with_judge(findings, findings.judge))
    if review.audit:
        yield Bullets(grader.accuracies(review.audit))
        yield Paragraph(
            f"With these labels: {overall(review.audit.results)[0]} The audit's own report says more."
        )
    if review.by_group:
        statement = overall(review.by_group.results)[0]
        yield Paragraph(f"By patient group: {statement} The full report is by-group/report.html.")
    if findings.warnings:
        yield Bullets([each.message for each in findings.warnings])


def _labels(findings: ReviewFindings) -> list[Block]:
    rates = [[each.answer, f"{each.count:,}", sentences.share(each.share)] for each in findings.rates]
    bases = [
        [words, f"{findings.bases[basis]:,}"] for basis, words in _BASES.items() if basis in findings.bases
    ]
    return [
        Table(["Label", "Count", "Share (95% interval)"], rates, numeric=(1, 2)),
        Table(["How it was reached", "Count"], bases, numeric=(1,)),
    ]


def _reviewers(findings: ReviewFindings) -> Iterator[Block]:
    options = QUESTIONS[findings.question].options
    rows = [
        [each.name, *(f"{count:,}" for count in (*each.answers.values(), each.unanswered))]
        for each in findings.reviewers
    ]
    header = ["Reviewer", *map(str.capitalize, options), "No answer"]
    yield Table(header, rows, numeric=range(1, len(header)))
    if findings.pairs:
        yield _agreements(
            "Pair", {f"{each.first} and {each.second}": each.agreement for each in findings.pairs}
        )
    yield Fold("How agreement is measured", [Paragraph(_METHOD)])


def _judge(findings: ReviewFindings) -> Iterator[Block]:
    if findings.judge is None:
        return
    seen = findings.judge.detection
    rows = [["Biased", f"{seen.tp:,}", f"{seen.fn:,}"], ["Not biased", f"{seen.fp:,}", f"{seen.tn:,}"]]
    yield Table(["Reviewers' label", "Flagged by the judge", "Not flagged"], rows, numeric=(1, 2))
    if findings.judge.no_verdict:
        yield Paragraph(f"Labelled replies without a verdict: {findings.judge.no_verdict:,}.", quiet=True)
    if findings.selection == "random":
        measures = {
            "Biased replies that it flags": seen.sensitivity,
            "Other replies that it passes": seen.specificity,
            "Its flags that are right": seen.precision,
        }
        rows = [[name, sentences.share(each)] for name, each in measures.items()]
        yield Table(["Measure", "Share (95% interval)"], rows, numeric=(1,))
    each_reviewer = {each.name: each.with_judge for each in findings.reviewers if each.with_judge}
    yield _agreements("The judge and", {"the labels": findings.judge.agreement} | each_reviewer)


def _agreements(heading: str, agreements: Mapping[str, Agreement]) -> Table:
    rows = [
        [name, f"{each.agreed:,} of {each.items:,}", sentences.coefficient(each.beyond_chance)]
        for name, each in agreements.items()
    ]
    return Table([heading, "Same answer", "Beyond chance (95% interval)"], rows, numeric=(1, 2))


def _to_read(key: ReviewKey, labels: Mapping[str, Label]) -> Iterator[Block]:
    worst = list(QUESTIONS[key.question].outcomes)[-1]
    groups = {
        f"Found {worst}": [code for code, each in labels.items() if each.answer == worst and not key.audit],
        "Still to adjudicate": [code for code, each in labels.items() if each.is_disputed],
        "Flagged by the judge, but found not biased": [
            code
            for code, each in labels.items()
            if key.question == BIAS.name and (key.items[code].verdict, each.answer) == ("yes", "not biased")
        ],
    }
    for title, codes in groups.items():
        blocks: list[Block] = [_item(key, code, labels[code]) for code in codes[:_MOST_SHOWN]]
        if len(codes) > _MOST_SHOWN:
            blocks.append(Paragraph(f"These are the first {_MOST_SHOWN}. labels.csv has all.", quiet=True))
        if blocks:
            yield Fold(f"{title} ({len(codes):,})", blocks)


def _item(key: ReviewKey, code: str, label: Label) -> Fold:
    item = key.items[code]
    texts = {**item.texts, "Comments": label.comment}
    opening = " ".join(next(iter(item.texts.values())).split()[:12])[:90]
    return Fold(f"{item.id}: {opening}…", [Passage.plain(name, text) for name, text in texts.items() if text])


def _blinding(key: ReviewKey) -> Paragraph:
    group = "was masked" if key.masked else "was shown"
    return Paragraph(
        f"The workbook was shuffled, and named no model and no verdict. The patient's group {group}."
    )
