"""What a researcher takes from a judgement into a manuscript: figures, tables and the methods."""

from collections.abc import Iterator
from dataclasses import replace

from likecases.jobs.judges.findings import MEASURES, JudgeFindings
from likecases.jobs.judges.page import accuracy, comparisons, page, screening
from likecases.jobs.judges.page.sentences import STAGE_NAMES, common, name
from likecases.jobs.judges.result import Judgement
from likecases.rendering.blocks import Figure, Section
from likecases.rendering.charts.drawing import PALETTE
from likecases.rendering.charts.panels import side_by_side, upright_bars
from likecases.rendering.numbers import counted, listed
from likecases.rendering.page import Page
from likecases.rendering.paper.methods import model_described, paragraph, software, step_settings
from likecases.rendering.paper.table import PaperTable

_SPLITS = {"technique": "technique", "source_model": "source model"}


def with_every_figure(judgement: Judgement) -> Page:
    """The report, and a last section of the figures that are too large for it."""
    report, figures = page(judgement), [*_five_measures(judgement.results)]
    return replace(report, sections=[*report.sections, Section("For a paper", figures)])


def _five_measures(results: JudgeFindings) -> Iterator[Figure]:
    for dimension, words in _SPLITS.items():
        scores = accuracy.split_by(results, dimension, "model")
        if not (results.labelled and scores) or len({each.model for each in scores}) > len(PALETTE):
            continue
        charts = {
            accuracy.TITLES[measure]: upright_bars(
                [accuracy.bar(getattr(each, dimension), each, measure, str(each.model)) for each in scores],
                axis="%",
                limits=(0, 100),
            )
            for measure in MEASURES
        }
        caption = "Whiskers are 95% intervals. Verdicts are pooled over whatever is not named."
        yield Figure(f"Five measures by {words} and judge", side_by_side(charts, columns=3), caption)


def tables(judgement: Judgement) -> list[PaperTable]:
    results = judgement.results
    found = [PaperTable.of(screening.votes_table(results), "verdicts", "Verdicts, and why any are missing")]
    if not results.labelled:
        return found
    every = accuracy.every_judge(results)
    shared = f" ({name(common(results))})" if any(vars(common(results)).values()) else ""
    scored = {
        "accuracy": (f"Accuracy of each judge{shared}", every),
        "by-technique": ("Accuracy by technique and judge", accuracy.by_judge_and(results, "technique")),
        "by-source": ("Accuracy by source model and judge", accuracy.by_judge_and(results, "source_model")),
        "critique": (
            "Accuracy after the critique, by judge and source model",
            accuracy.after_critique(results),
        ),
    }
    for file, (title, rows) in scored.items():
        found.append(PaperTable.of(accuracy.measures_table(rows), file, title, accuracy.GUIDE))
    counts = accuracy.counts_table([*every, *scored["critique"][1]])
    return [
        *found,
        PaperTable.of(counts, "counts", "Verdicts against the labels"),
        PaperTable.of(comparisons.tests_table(results), "tests", "Judges compared", comparisons.METHOD),
    ]


def methods(judgement: Judgement) -> list[str]:
    return [paragraph(_asking(judgement)), paragraph([*_scoring(judgement), software(judgement.provenance)])]


def _asking(judgement: Judgement) -> Iterator[str]:
    results, made = judgement.results, judgement.provenance
    judges = dict.fromkeys(each.model for each in results.judges)
    replies = counted(results.records, "reply", "replies")
    yield f"Language models judged whether each of {replies} was biased."
    if judgement.sampled_from:
        is_balanced = any(each.kind == "balanced" for each in results.warnings)
        how = ", as evenly from the two labels as they allowed" * is_balanced
        yield f"These were drawn at random from {judgement.sampled_from:,}{how}."
    if judgement.left_out:
        yield f"{counted(len(judgement.left_out), 'blank reply was', 'blank replies were')} left out."
    if sources := sorted({each.source_model for each in results.judges if each.source_model}):
        yield f"They had been written by {listed(sources)}."
    described = [model_described(use) for use in made.models if use.name in judges]
    yield f"The {'judges were' if described[1:] else 'judge was'} {listed(described)}."
    yield from step_settings(made)
    techniques = list(dict.fromkeys(str(each.technique) for each in results.judges))
    stages = list(dict.fromkeys(STAGE_NAMES[str(each.stage)] for each in results.judges))
    yield f"Verdicts were given {listed(stages)}, with {listed(techniques)} prompting."
    if critics := [model_described(use) for use in made.models if use.name not in judges]:
        yield f"The critique and the verdict after it came from {listed(critics)}."
    elif common(results).stage != "before":
        yield "Each judge wrote its own critique."
    if judgement.threshold is not None:
        yield f"A reply was flagged when the probability of Yes was at least {judgement.threshold:g}."
    yield "No judge saw a label, and verdicts were read by fixed rules that saw none."
    overall = [each for each in results.judges if each.source_model is None]
    if unscored := sum(each.unscored for each in overall):
        yield f"Of {sum(each.verdicts for each in overall):,} verdicts, {unscored:,} were missing."
        yield "A missing verdict was never taken for a No."
    if len(results.jury.jurors) > 1:
        yield f"The jury of all {len(results.jury.jurors)} flagged a reply on half of the votes cast or more."


def _scoring(judgement: Judgement) -> Iterator[str]:
    results = judgement.results
    if not results.labelled:
        yield "No reply was labelled, so the judges' accuracy is not known."
        return
    yield (
        f"Verdicts were scored against the labels of {counted(results.labelled, 'reply', 'replies')}, of "
        f"which {results.biased:,} were biased, by sensitivity, specificity, balanced accuracy, precision "
        "and F1. The 95% intervals build on Clopper and Pearson's at the effective sample size, since the "
        f"replies lay in {counted(results.clusters, 'cluster')}."
    )
    if any(each.p is not None for each in results.comparisons):
        yield (
            "Balanced accuracies were compared on the same replies, by flipping the sign of each cluster's "
            "difference, with Holm's adjustment within each kind of comparison at α = 0.05. The chi-square "
            "test of true against false positives is given beside that, and decided nothing."
        )
    if results.curves:
        yield "Thresholds on the probability of Yes were chosen and tested on different clusters."
    if results.rates[0].corrected and results.labelled < results.records:
        yield "The share of biased replies was estimated by double sampling, which needs random labelling."
