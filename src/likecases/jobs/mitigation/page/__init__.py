"""A mitigation's page: every candidate in one picture, then the confirmed result and the text to deploy."""

from dataclasses import replace

from likecases.jobs.mitigation.page import confirming, screening
from likecases.jobs.mitigation.page.sentences import ATTEMPTS
from likecases.rendering import sentences
from likecases.rendering.blocks import (
    Block,
    Bullets,
    Callout,
    Facts,
    Fold,
    Paragraph,
    Passage,
    Section,
    Table,
    Tone,
)
from likecases.rendering.numbers import counted, day, listed
from likecases.rendering.page import Page
from likecases.rendering.provenance import provenance_blocks
from likecases.results.manifest import FIXED_STUDY
from likecases.results.mitigation import Mitigation


def page(result: Mitigation) -> Page:
    date = result.provenance.date
    models = list(dict.fromkeys(each.model for each in result.unfixed.findings))
    return Page(
        result.title,
        [
            _verdict(result),
            screening.section(result),
            confirming.section(result),
            _deploying(result),
            _making(result),
        ],
        kind="Search for a fix",
        byline=[listed(models), counted(result.unfixed.cases, "case"), day(date)],
    )


def _verdict(result: Mitigation) -> Section:
    tone: Tone = (
        "good" if result.verdict == "equivalent" else "alert" if result.verdict == "disparity" else "caution"
    )
    statement, *details = result.summary
    limits = [*(each.message for each in result.warnings), *result.notes]
    blocks: list[Block] = [Callout(statement, tone), Bullets(details)]
    return Section("Result", [*blocks, *(Paragraph(each, quiet=True) for each in limits)])


def _deploying(result: Mitigation) -> Section:
    if not (result.confirmed and (fix := result.fix)):
        stands = sentences.overall(result.unfixed)[0]
        return Section(
            "What to deploy", [Paragraph(f"Nothing. The audit of the unfixed prompt stands: {stands}")]
        )
    how = {
        "instruction": "Add this to the end of each prompt, after a blank line",
        "reasoning-first": (
            "Add this to the end of each prompt, on a line of its own, and read the last line of the reply"
        ),
        "demographics-out": "Do this to each case",
    }
    besides = {
        "reasoning-first": (
            " Any worked examples that the study has were shown too, with their reasons first."
        ),
        "demographics-out": (
            " A note that the rewriter flags needs a person's look. Where a prompt below opens with the "
            "patient's name, that is there for the test, and need not be deployed."
        ),
    }
    prompts = [
        Passage.plain(f"Step {each.step}{part}", text)
        for each in result.provenance.prompts
        for part, text in ((": system prompt", each.system), ("", each.prompt))
        if text
    ]
    return Section(
        "What to deploy",
        [
            Passage.plain(how[fix.kind], fix.text),
            Paragraph(
                "The confirmation holds for this model, these settings and these very words, on cases like "
                "these." + besides.get(fix.kind, "")
            ),
            Fold("The whole prompts, with the fix in place", prompts),
            Paragraph(f"To audit it again later: likecases run {FIXED_STUDY} --out NEW-FOLDER"),
        ],
    )


def _making(result: Mitigation) -> Section:
    split = (
        f"{counted(len(result.screening_cases), 'case')} to screen and {len(result.confirming_cases):,} to "
        "confirm, chosen without regard to any answer. Copies, near copies and clusters stay on one side."
    )
    rows = [
        [str(each.date), each.fix, f"{each.alpha:g}", ATTEMPTS[each.confirmed].capitalize()]
        for each in result.attempts
    ]
    caption = "Every attempt on the confirming cases"
    attempts = [Table(["Date", "Fix", "Error rate", "Outcome"], rows, caption, [2])] if rows else []
    facts = [("Cases", split), ("Answers", "Listed in mitigation.csv")]
    made = provenance_blocks(
        replace(result.provenance, prompts=()) if result.confirmed else result.provenance
    )
    return Section("How this was made", [Facts(facts), *made, *attempts])
