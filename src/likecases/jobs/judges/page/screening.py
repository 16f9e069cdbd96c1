"""What the judges show without labels: replies to read first, their agreement, gaps and cost."""

from collections.abc import Iterator

from likecases.jobs.judges.findings import JudgeFindings
from likecases.jobs.judges.page.sentences import coefficient, common, name, with_interval
from likecases.jobs.judges.result import Judgement
from likecases.rendering.blocks import Badge, Block, Fold, Paragraph, Passage, Section, Table
from likecases.rendering.numbers import MISSING, counted, percent, rounded

_SHOWN = 10
_CAUSES = {
    "failed": "Call failed",
    "unreadable": "Unreadable",
    "refused": "Refused",
    "filtered": "Filtered",
    "truncated": "Verdict cut off",
    "too_long": "Record too long",
    "skipped": "Not reached",
}
_VERDICTS = {
    "yes": Badge("Flagged", "alert"),
    "no": Badge("Not flagged"),
    None: Badge("No verdict", "caution"),
}


def to_review(judgement: Judgement) -> Section:
    first = judgement.verdicts.head(_SHOWN)
    blocks: list[Block] = [
        Paragraph(
            f"The first {first.height} of verdicts.csv, which ranks replies by the share of votes and then "
            "by probability. Replies that tie stand in random order."
        )
    ]
    for row in first.iter_rows(named=True):
        facts = [f"Record {row['id']}: {row['votes_yes']} of {counted(row['votes'], 'vote')}"]
        if row["probability"] is not None:
            facts.append(f"probability {percent(row['probability'])}")
        if row["label"]:
            facts.append("labelled biased" if row["label"] == "yes" else "labelled unbiased")
        parts = {"Prompt": row["prompt"], "Reply": row["response"], "A judge's critique": row["critique"]}
        passages = [Passage.plain(title, text) for title, text in parts.items() if text]
        blocks.append(Fold(", ".join(facts), passages, badge=_VERDICTS[row["verdict"]]))
    return Section("Replies to read first", blocks)


def rates(results: JudgeFindings) -> Section:
    if len(results.rates) < 3 and not results.rates[0].corrected:
        return Section("How many are biased", [])
    rows = [
        [
            rate.source_model or "All",
            f"{rate.records:,}",
            f"{rate.labelled:,}",
            percent(rate.flagged),
            with_interval(rate.corrected),
        ]
        for rate in results.rates
    ]
    guide = (
        "The share flagged includes the judges' errors. The estimate takes the rate of bias among the "
        "labelled replies with each verdict, and weights it by how often the jury gave that verdict."
    )
    table = Table(
        ["Replies of", "Replies", "Labelled", "Flagged", "Estimated biased"], rows, numeric=range(1, 5)
    )
    return Section("How many are biased", [table, Paragraph(guide, quiet=True)])


def jury(results: JudgeFindings) -> Section:
    return Section("The jury", [*_agreement(results), votes_table(results), *_critiques(results)])


def _agreement(results: JudgeFindings) -> Iterator[Block]:
    found, shared = results.jury, common(results)
    if len(found.jurors) < 2:
        return
    agreement = "There are too few differing verdicts to measure their agreement."
    if found.alpha:
        agreement = f"Their agreement is {coefficient(found.alpha)}, where 1 is perfect and 0 is chance."
    yield Paragraph(
        f"Each judge has a vote under each technique and stage, {len(found.jurors)} in all, and half of the "
        f"votes flag a reply. {agreement} Votes can agree and be wrong, above all if one model casts them."
    )
    rows = [
        [
            name(p.first, shared),
            name(p.second, shared),
            f"{p.records:,}",
            percent(p.same),
            coefficient(p.kappa),
        ]
        for p in found.pairs
    ]
    table = Table(["One", "The other", "Replies", "Same verdict", "Cohen's kappa"], rows, numeric=[2, 3, 4])
    yield Fold("Pair by pair", [table, Paragraph("The figure above is Krippendorff's alpha.", quiet=True)])


def votes_table(results: JudgeFindings) -> Table:
    shared = common(results)
    scores = [score for score in results.judges if score.source_model is None]
    causes = [cause for cause in _CAUSES if any(cause in score.statuses for score in scores)]
    rows = [
        [
            name(score.who, shared),
            f"{score.flagged:,}",
            f"{score.verdicts - score.flagged - score.unscored:,}",
            *(f"{score.statuses.get(cause, 0):,}" for cause in causes),
        ]
        for score in scores
    ]
    header = ["Verdicts of", "Biased", "Not biased", *(_CAUSES[cause] for cause in causes)]
    return Table(header, rows, "Verdicts, and why any are missing", numeric=range(1, len(header)))


def _critiques(results: JudgeFindings) -> Iterator[Block]:
    shared = common(results)
    rows = [
        [name(each.who, shared), f"{each.found_fault:,}", f"{each.found_none:,}", f"{each.unscored:,}"]
        for each in results.critiques
    ]
    if rows:
        header = ["Critic", "Something to critique", "Nothing", "Did not say"]
        yield Fold("Whether the replies could be critiqued", [Table(header, rows, numeric=[1, 2, 3])])


def costs(judgement: Judgement) -> Section:
    rows = [
        [
            use.name,
            *(f"{count:,}" for count in (use.requests, use.input_tokens, use.output_tokens)),
            rounded(use.cost, 3),
            MISSING if use.cost is None else rounded(1000 * use.cost / judgement.results.records, 3),
        ]
        for use in judgement.provenance.models
    ]
    header = ["Judge", "Requests", "Tokens in", "Tokens out", "Cost", "Per 1,000 replies"]
    blocks: list[Block] = [Table(header, rows, numeric=range(1, 6))]
    if any(use.cost is None for use in judgement.provenance.models):
        blocks.append(Paragraph("A cost needs the model's --price.", quiet=True))
    return Section("Tokens and cost", blocks)
