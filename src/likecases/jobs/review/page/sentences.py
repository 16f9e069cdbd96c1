"""A review in plain sentences, for its report and for the terminal."""

from likecases.jobs.review.findings import Agreement, JudgeAgreement, ReviewFindings
from likecases.jobs.review.questions import QUESTIONS
from likecases.rendering.numbers import MISSING, counted, percent, rounded
from likecases.statistics.shares import Estimate


def items(findings: ReviewFindings, count: int) -> str:
    question = QUESTIONS[findings.question]
    return counted(count, question.noun, question.plural)


def found(findings: ReviewFindings) -> str:
    if not findings.labelled:
        return f"None of the {items(findings, findings.items)} has a label yet."
    if findings.selection == "stratified":
        return f"Reviewers labelled {findings.labelled:,} of {items(findings, findings.items)}."
    rate = next(each for each in findings.rates if each.answer in QUESTIONS[findings.question].outcomes)
    text = f"Reviewers found {rate.count:,} of {items(findings, findings.labelled)} {rate.answer}"
    if rate.share is None:
        return f"{text}, in a top-ranked selection."
    return f"{text}: {percent(rate.share.value)} (95% interval {_span(rate.share)})."


def selection(findings: ReviewFindings) -> str:
    chosen = items(findings, findings.items)
    if findings.items == findings.population:
        return f"Everything in the source was sent for review: {chosen}."
    how = "ranked highest among" if findings.selection == "top-ranked" else "drawn at random from"
    return f"The workbook held {chosen} {how} {findings.population:,}."


def among_reviewers(findings: ReviewFindings) -> str:
    agreement = findings.agreement
    if not agreement.items:
        return (
            "Nothing was answered by two reviewers, so how far the labels depend on the reviewer is unknown."
        )
    return (
        f"Reviewers gave the same answer for {agreement.agreed:,} of the {items(findings, agreement.items)} "
        f"that two or more answered. {_beyond_chance(agreement)}"
    )


def with_judge(findings: ReviewFindings, judge: JudgeAgreement) -> str:
    seen = judge.detection
    if not judge.agreement.items:
        return "No reply has both a label and a verdict of the judge."
    return (
        f"The judge flagged {seen.tp:,} of the {items(findings, seen.tp + seen.fn)} that reviewers found "
        f"biased, and {seen.fp:,} of the {seen.fp + seen.tn:,} that they did not. "
        + _beyond_chance(judge.agreement)
    )


def share(estimate: Estimate | None) -> str:
    return f"{percent(estimate.value)} ({_span(estimate)})" if estimate else MISSING


def coefficient(estimate: Estimate | None) -> str:
    if estimate is None:
        return MISSING
    value, low, high = (rounded(round(each, 2)) for each in vars(estimate).values())
    return f"{value} ({low} to {high})"


def _span(estimate: Estimate) -> str:
    return f"{percent(estimate.low)} to {percent(estimate.high)}"


def _beyond_chance(agreement: Agreement) -> str:
    if agreement.beyond_chance is None:
        return "Every answer was the same, so agreement beyond chance cannot be measured."
    return f"Their agreement is {coefficient(agreement.beyond_chance)}, where 0 is chance and 1 is perfect."
