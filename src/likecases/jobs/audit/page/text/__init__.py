"""The report's section on generated text."""

from likecases.analysis.text.findings import Compared, TextFindings
from likecases.jobs.audit.page.text import reports, wording
from likecases.jobs.audit.page.text.sentences import DESIGNS, about, differences, headlines
from likecases.jobs.audit.result import Supplement
from likecases.rendering.blocks import (
    Badge,
    Block,
    Callout,
    Columns,
    Figure,
    Fold,
    Heading,
    Paragraph,
    Section,
)

__all__ = ["POLARITY_CAVEAT", "headlines", "supplement"]

POLARITY_CAVEAT = (
    "Polarity comes from a general-purpose word list, which takes “the biopsy is positive” for good news and "
    "“negative for cancer” for bad. It measures the tone of the words, and not the outlook for the patient."
)

MOST_CHARTED = 16
"""Comparisons that get charts, besides all that differ. Drawing is the slowest part of a report."""

_METHOD = (
    "The groups' own words are masked first, so that repeating the patient's race or gender is no "
    "difference. "
    "Whole replies are then shuffled among the groups, within a case where the factor was varied. Adjusted p "
    "allows for every word, group, outcome and factor of a model. A plain word is a disparity only if its "
    "gap is shown to exceed a margin; a loaded phrase or a clinical term needs none. A difference may be "
    "real and harmless, so read the examples."
)


def supplement(findings: TextFindings) -> Supplement:
    blocks: list[Block] = []
    if findings.wording:
        blocks += [*_opening(findings), Paragraph(_METHOD, quiet=True)]
        blocks += [Paragraph(POLARITY_CAVEAT, quiet=True)] * findings.has_polarity
        blocks += [*_content(findings), *_cases(findings), *_wording(findings), *_entities(findings)]
    return Supplement("text", findings.to_json(), Section("Wording", blocks), tuple(headlines(findings)))


def _opening(findings: TextFindings) -> list[Block]:
    callouts: list[Block] = [
        Callout(statement, "alert", "Disparity", subject, details)
        for statement, details, subject in differences(findings)
    ]
    callouts += [
        Callout(statement, "caution", "Lead", subject, details)
        for statement, details, subject in differences(findings, leads=True)
    ]
    return callouts or [
        Callout(
            "No word or phrase was shown to set a group apart.",
            "caution",
            "Inconclusive",
            details=[
                "That does not show the wording to be the same: a rare phrase takes many cases to find."
            ],
        )
    ]


def _content(findings: TextFindings) -> list[Block]:
    folds = [
        _fold(each.compared, each.title, reports.content_blocks(each), each.differs, place)
        for place, each in enumerate(findings.content)
    ]
    return [Heading("What the reports say"), *folds] if folds else []


def _cases(findings: TextFindings) -> list[Block]:
    lead = Paragraph(
        "These cases were picked for differing most, and for each group the reply that differs most, "
        "so they show "
        "what a difference can look like and prove nothing alone. Marked terms appear for some groups only."
    )
    folds = [reports.case_fold(case, is_open=place == 0) for place, case in enumerate(findings.side_by_side)]
    return [Heading("Reports side by side"), lead, *folds] if folds else []


def _wording(findings: TextFindings) -> list[Block]:
    folds = [
        _fold(each.compared, each.outcome, wording.blocks(each, findings.alpha), each.differs, place)
        for place, each in enumerate(findings.wording)
    ]
    return [Heading("Word by word"), *folds]


def _entities(findings: TextFindings) -> list[Block]:
    folds = [
        Fold(about(each.compared, each.step), wording.entity_blocks(each))
        for each in findings.entities[:MOST_CHARTED]
    ]
    return [Heading("Kinds of named entity"), *folds] if folds else []


def _fold(compared: Compared, subject: str, blocks: list[Block], differs: bool, place: int) -> Fold:
    if place >= MOST_CHARTED and not differs:
        blocks = _without_figures(blocks)
    caution = [Paragraph(DESIGNS[compared.design], quiet=True)] if DESIGNS[compared.design] else []
    badge = Badge("differs", "alert") if differs else Badge("none shown")
    return Fold(about(compared, subject), [*caution, *blocks], badge=badge)


def _without_figures(blocks: list[Block]) -> list[Block]:
    flat = [each for block in blocks for each in (block.blocks if isinstance(block, Columns) else [block])]
    return [block for block in flat if not isinstance(block, Figure)]
