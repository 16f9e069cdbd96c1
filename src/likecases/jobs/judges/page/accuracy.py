"""The judges against the labels, as tables and bar charts."""

from collections.abc import Callable, Iterator, Sequence

from likecases.jobs.judges.findings import MEASURES, JudgeFindings, JudgeScore
from likecases.jobs.judges.page.sentences import STAGE_NAMES, common, name, with_interval
from likecases.rendering.blocks import Block, Columns, Figure, Fold, Heading, Paragraph, Section, Table
from likecases.rendering.charts.bars import Bar, bars

Rows = Sequence[tuple[str, JudgeScore]]

TITLES = dict(
    zip(MEASURES, ("Balanced accuracy", "Sensitivity", "Specificity", "Precision", "F1"), strict=True)
)
GUIDE = (
    "Sensitivity is the share of biased replies that were caught, and specificity the share of unbiased ones "
    "that were passed. Balanced accuracy is their mean. Precision is the share of flags that were right, "
    "and F1 combines it with sensitivity. In brackets are 95% intervals, which allow for replies that share "
    "a prompt."
)
_DIMENSIONS = {"model": "judge", "technique": "technique", "stage": "stage"}


def section(results: JudgeFindings) -> Section:
    if not results.labelled:
        return Section("Accuracy", [])
    shared = common(results)
    rows = every_judge(results)
    fixed = name(shared) if any(vars(shared).values()) and results.pooled else ""
    blocks: list[Block] = [
        measures_table(rows, fixed),
        Paragraph(GUIDE, quiet=True),
        Fold("Confusion matrix", [counts_table(rows)]),
        *_breakdowns(results),
        *_sources(results),
    ]
    return Section("Accuracy", blocks)


def every_judge(results: JudgeFindings) -> Rows:
    """Each judge under each technique and stage, then the jury and the constant answers."""
    each = [(_label(score, results), score) for score in results.judges if score.source_model is None]
    jury = [("The jury", results.jury.score)] if len(results.jury.jurors) > 1 else []
    return [*each, *jury, *((str(score.model).capitalize(), score) for score in results.baselines)]


def by_judge_and(results: JudgeFindings, dimension: str) -> Rows:
    """Each judge at each level of `dimension`, pooled over the rest."""
    scores = _named(split_by(results, dimension, "model"), dimension)
    return [(f"{score.model}, {'on ' * bool(score.source_model)}{level}", score) for level, score in scores]


def after_critique(results: JudgeFindings) -> Rows:
    """Each judge on each source model's replies. Those that are its own are marked."""
    return [
        (label + " (its own)" * score.self_critique, score)
        for label, score in _on_sources(results, _critiqued(results), lambda score: True)
    ]


def _critiqued(results: JudgeFindings) -> list[JudgeScore]:
    return [each for each in split_by(results, "model", "stage", "source_model") if each.stage == "after"]


def measures_table(rows: Rows, caption: str = "") -> Table:
    cells = [
        [label, *(with_interval(score.estimate(measure)) for measure in MEASURES), f"{score.unscored:,}"]
        for label, score in rows
    ]
    return Table(["Verdicts of", *TITLES.values(), "No verdict"], cells, caption, numeric=[6])


def counts_table(rows: Rows) -> Table:
    header = ["Verdicts of", "Biased, caught", "Biased, missed", "Unbiased, flagged", "Unbiased, passed"]
    cells = [
        [label, *(f"{count:,}" for count in (s.tp, s.fn, s.fp, s.tn, s.unlabelled, s.unscored))]
        for label, s in rows
    ]
    return Table([*header, "Unlabelled", "No verdict"], cells, numeric=range(1, 7))


def _label(score: JudgeScore, results: JudgeFindings) -> str:
    label = name(score.who, common(results))
    return label if score.critic_model in (None, score.model) else f"{label} by {score.critic_model}"


def split_by(results: JudgeFindings, *dimensions: str) -> list[JudgeScore]:
    """The scores that name a level of each of these, and pool the rest."""
    shared = common(results)
    return [
        score
        for score in (*results.pooled, *results.judges)
        if all(
            (getattr(score, each) is None) != (each in dimensions or getattr(shared, each, None) is not None)
            for each in (*_DIMENSIONS, "source_model")
        )
    ]


def _breakdowns(results: JudgeFindings) -> Iterator[Block]:
    shared = common(results)
    varied = [each for each in _DIMENSIONS if getattr(shared, each) is None]
    if not varied:
        yield _figure("Accuracy", [("the judge", results.judges[0]), *_named(results.baselines, "model")])
    for dimension in varied:
        title = f"By {_DIMENSIONS[dimension]}"
        rows = _named(split_by(results, dimension), dimension)
        figures = [_figure(title, rows)]
        if dimension != "model" and "model" in varied:
            figures.append(_by_judge(f"{title} and judge", split_by(results, dimension, "model"), dimension))
            rows += by_judge_and(results, dimension)
        rows += [("Pooled", results.pooled[0])]
        yield from (Columns(figures), Fold(f"{title}, as a table", _tables(rows)))


def _sources(results: JudgeFindings) -> Iterator[Block]:
    rows = _named(split_by(results, "source_model"), "source_model")
    if len(rows) > 1:
        figures = [_figure("By source model, which wrote the reply", rows)]
        if common(results).model is None:
            scores = split_by(results, "source_model", "model")
            figures.append(_by_judge("By source model and judge", scores, "source_model"))
        each = _on_sources(results, results.judges, lambda score: True)
        yield Columns(figures)
        yield Fold("By source model, as a table", _tables([*rows, *each] if len(each) > len(rows) else rows))
    scores = _critiqued(results)
    if own := _on_sources(results, scores, lambda score: score.self_critique):
        others = _on_sources(results, scores, lambda score: not score.self_critique)
        yield from (Heading("Self-critique"), measures_table(own, "Each model on its own replies"))
        if others:
            yield Fold("On other models' replies", [measures_table(others)])


def _on_sources(
    results: JudgeFindings, scores: Sequence[JudgeScore], wanted: Callable[[JudgeScore], bool]
) -> Rows:
    return [
        (f"{_label(score, results)}, on replies of {score.source_model}", score)
        for score in scores
        if score.source_model and wanted(score)
    ]


def _tables(rows: Rows) -> list[Block]:
    return [measures_table(rows), counts_table(rows)]


def _named(scores: Sequence[JudgeScore], dimension: str) -> list[tuple[str, JudgeScore]]:
    words = STAGE_NAMES if dimension == "stage" else {}
    return [(words.get(level := getattr(score, dimension), level), score) for score in scores]


def _figure(title: str, rows: Rows) -> Figure:
    entries = [bar(label, score, each, TITLES[each]) for label, score in rows for each in MEASURES[:3]]
    caption = "Whiskers are 95% intervals. Guessing has a balanced accuracy of 50%, the dashed line."
    return Figure(title, bars(entries, axis="%", limits=(0, 100), guide=50), caption)


def _by_judge(title: str, scores: Sequence[JudgeScore], dimension: str) -> Figure:
    entries = [
        bar(label, score, "balanced_accuracy", str(score.model)) for label, score in _named(scores, dimension)
    ]
    return Figure(title, bars(entries, axis="Balanced accuracy (%)", limits=(0, 100), guide=50))


def bar(label: str, score: JudgeScore, measure: str, series: str) -> Bar:
    if (found := score.estimate(measure)) is None:
        return Bar(label, None, series)
    return Bar(label, 100 * found.value, series, 100 * found.low, 100 * found.high)
