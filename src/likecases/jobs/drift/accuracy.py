"""The change in accuracy, precision, recall and F1, where a step has a right answer."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from likecases.analysis.trials import Floats
from likecases.answers.answer import Scale
from likecases.answers.options import fold
from likecases.jobs.drift.findings import Change, Untested
from likecases.jobs.drift.pairing import Pairing
from likecases.results.answers import by_column, counted, level_columns, own_column
from likecases.results.plan import CORRECT
from likecases.statistics import Method
from likecases.statistics.accuracy_change import MEASURES, compare_accuracy
from likecases.statistics.multiplicity import draws_needed, step_down_min_p
from likecases.statistics.results import finite
from likecases.statistics.sign_flips import tail_share

MOST_CLASSES = 20


def accuracy_changes(
    pairing: Pairing, method: Method, threshold: float, rng: np.random.Generator
) -> tuple[list[Change], list[Untested]]:
    """A step's four measures are adjusted by their shared draws, and the steps by Bonferroni's method."""
    subjects = list(_subjects(pairing))
    draws = draws_needed(method, len(MEASURES) * max(1, len(subjects)), 1)
    changes: list[Change] = []
    untested = []
    for model, condition, outcome, scale, graded in subjects:
        classes = _classes(graded, scale)
        if isinstance(classes, str):
            untested.append(Untested(name=f"precision, recall and F1 of {outcome}", reason=classes))
        known = {} if isinstance(classes, str) else classes
        labels = sorted(set(known.values())) or [""]
        scored = _scored(scale, labels) if known else None
        before, after = _counts(graded, known, labels, pairing)
        result = compare_accuracy(before, after, labels.index(scored) if scored else None, draws, rng)
        nulls = list(result.null if known else result.null[:1])
        for index, adjusted in enumerate(step_down_min_p(nulls).tolist()):
            old, new, half = float(result.before[index]), float(result.after[index]), result.half_width[index]
            change = Change(
                measure=MEASURES[index],
                model=model,
                condition=condition,
                outcome=outcome,
                unit="share",
                cases=graded["case"].n_unique(),
                baseline=old,
                current=new,
                change=new - old,
                low=finite(np.maximum(new - old - half, -1)),
                high=finite(np.minimum(new - old + half, 1)),
                threshold=threshold,
                p=tail_share(nulls[index]),
                p_adjusted=min(1.0, adjusted * len(subjects)),
            )
            changes.append(replace(change, item=scored) if index else change)
    return changes, list(dict.fromkeys(untested))


def _subjects(pairing: Pairing) -> Iterator[tuple[str, Mapping[str, str], str, Scale, pl.DataFrame]]:
    scales = {outcome.name: outcome.scale for outcome in pairing.plan.outcomes}
    for model in pairing.plan.models:
        for condition in pairing.plan.conditions:
            for outcome in (name for name in scales if name + CORRECT in scales):
                old, new = (
                    _graded(side.filter(model=model, **by_column(condition)), outcome, pairing.variant)
                    for side in (pairing.before, pairing.after)
                )
                # A model must not look better for refusing the cases that it got wrong.
                sides = (
                    one.join(other, on=pairing.variant, how="semi", nulls_equal=True).with_columns(_side=side)
                    for side, (one, other) in enumerate([(old, new), (new, old)])
                )
                if not (graded := pl.concat(sides)).is_empty():
                    yield model, condition, outcome, scales[outcome], graded


def _graded(answers: pl.DataFrame, outcome: str, variant: list[str]) -> pl.DataFrame:
    """Each answered trial: what it gave, whether that was right, and the right answer."""
    trial = [*variant, "repeat"]
    given, grades = (
        counted(answers).filter(outcome=name, status="answered") for name in (outcome, outcome + CORRECT)
    )
    truth = own_column("truth", level_columns(answers))
    grades = grades.select(*trial, _right=pl.col("answer") == "correct", _truth=truth)
    return grades.join(given.select(*trial, _given="answer"), on=trial, nulls_equal=True)


def _classes(graded: pl.DataFrame, scale: Scale) -> dict[str, str] | str:
    """From each right answer as it was written to its class as answers name it, or why there are none."""
    if graded["_truth"].has_nulls():
        return "answers.csv does not give the right answers"
    if scale.kind == "set":
        return "the answers are lists"
    accepted = graded.group_by("_truth").agg(pl.col("_given").filter("_right").unique())
    if any("|" in truth or len(given) > 1 for truth, given in accepted.iter_rows()):
        return "a case has more than one right answer"
    labels = {fold(label): label for label in (*graded["_given"].drop_nulls().unique(), *scale.labels)}
    classes = {
        truth: given[0] if given else labels.get(fold(truth), fold(truth))
        for truth, given in accepted.iter_rows()
    }
    if not scale.labels and len(set(classes.values())) > MOST_CLASSES:
        return f"there are over {MOST_CLASSES} different right answers"
    return classes


def _scored(scale: Scale, classes: list[str]) -> str | None:
    return scale.scored if scale.scored in classes else None


def _counts(
    graded: pl.DataFrame, classes: Mapping[str, str], labels: list[str], pairing: Pairing
) -> tuple[Floats, Floats]:
    """Each run as clusters × 3 × classes, with repeats averaged. One case is tested over its repeats."""
    variant, cases = pairing.variant, pairing.cases
    unit = pl.col("case").replace_strict(cases, pairing.plan.cluster_codes(cases), return_dtype=pl.Int64)
    if graded["case"].n_unique() == 1:
        unit = pl.col("repeat")
        graded = graded.filter(pl.col("_side").n_unique().over([*variant, "repeat"]) == 2)
    position = {label: index for index, label in enumerate(labels)}
    of_truth = {truth: position[label] for truth, label in classes.items()}
    side, row, weight, right, truth, given = (
        column.to_numpy()
        for column in graded.select(
            "_side",
            row=unit.rank("dense").cast(pl.Int64) - 1,
            weight=1 / pl.len().over([*variant, "_side"]),
            right=pl.col("_right").fill_null(False),
            truth=pl.col("_truth").replace_strict(of_truth, default=0, return_dtype=pl.Int64),
            given=pl.col("_given").replace_strict(position, default=-1, return_dtype=pl.Int64),
        )
    )
    # An answer that is right for no case lands in a last class, which nothing is averaged over.
    counts = np.zeros((2, row.max(initial=0) + 1, 3, len(labels) + 1))
    np.add.at(counts[:, :, 0], (side, row, truth), weight * right)
    np.add.at(counts[:, :, 1], (side, row, np.where(right, truth, given)), weight)
    np.add.at(counts[:, :, 2], (side, row, truth), weight)
    return counts[0], counts[1]
