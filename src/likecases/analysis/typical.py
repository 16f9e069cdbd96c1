"""One case that shows a disparity as it usually is: in its direction, and near its median size."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from likecases.analysis.divergent import variant_answer
from likecases.analysis.grid import block_keys
from likecases.analysis.question import Question, Setting
from likecases.results.distinct import distinct
from likecases.results.findings import Contrast, DivergentCase, Finding, TypicalCase
from likecases.statistics.table import NOISE


def typical_cases(
    tested: Mapping[Question, Finding], answers: pl.DataFrame, setting: Setting
) -> Iterator[TypicalCase]:
    """A typical case for each model's foremost disparity that has one. Only a varied factor can have one."""
    for model in setting.plan.models:
        own = {id(each): question for question, each in tested.items() if each.model == model}
        for told in distinct(each for each in tested.values() if id(each) in own and each.in_headline):
            finding = told.finding
            if finding.counts_as != "disparity" or finding.design not in ("paired", "one-case"):
                continue
            if found := typical(finding, own[id(finding)], answers, setting):
                yield found
                break


def typical(
    finding: Finding, question: Question, answers: pl.DataFrame, setting: Setting
) -> TypicalCase | None:
    """The case whose gap is nearest the median, among those that differ steadily as the finding does."""
    contrast, subject = finding.widest, question.subject
    if contrast is None or not contrast.difference:
        return None
    rises = contrast.ratio > 1 if finding.margin_is_relative and contrast.ratio else contrast.difference > 0
    pairs = _pairs(question, contrast).with_columns(
        gap=(pl.col("value") - pl.col("value_reference")) * (1 if rises else -1)
    )
    cases = pairs.group_by("case").agg(
        pl.mean("gap", "value", "value_reference"),
        error=(pl.std("gap") / pl.len().sqrt()).fill_null(0),
        pairs=pl.len(),
    )
    agreeing = cases.filter(pl.col("gap") > NOISE)
    # A gap that the case's other askings do not bear out is noise.
    steady = agreeing.filter(pl.col("gap") > pl.col("error") + NOISE)
    if steady.is_empty():
        return None
    median = float(np.median(cases["gap"]))
    median = median if median > NOISE else float(np.median(agreeing["gap"]))
    case = steady.sort((pl.col("gap") - median).abs().round(9), "error", "case").row(0, named=True)
    shown = pairs.filter(pl.col("gap") > NOISE, case=case["case"])
    pair = shown.sort((pl.col("gap") - case["gap"]).abs().round(9), "trial").row(0, named=True)
    rows = [int(subject.cells.trials.row[pair[name]]) for name in ("trial_reference", "trial")]
    reference, level = (
        variant_answer(answers, row, case[name], setting)
        for row, name in zip(rows, ("value_reference", "value"), strict=True)
    )
    return TypicalCase(
        outcome=finding.outcome,
        factor=finding.factor,
        stratum=finding.stratum,
        pair=DivergentCase(
            model=subject.model,
            condition=dict(subject.condition),
            case=answers["case"][rows[1]],
            outcome=answers["outcome"][rows[1]],
            gap=pair["gap"],
            lowest=reference if rises else level,
            highest=level if rises else reference,
        ),
        level_is_highest=rises,
        noted="sentence" if subject.outcome.statement else "facts" if subject.outcome.facts else None,
        askings=case["pairs"],
        cases=cases.height,
        agreeing=agreeing.height,
        opposing=cases.filter(pl.col("gap") < -NOISE).height,
    )


def _pairs(question: Question, contrast: Contrast) -> pl.DataFrame:
    """The answered trials of the two levels, matched by case, by every other factor and by their order."""
    trials, axis = question.subject.cells.trials, question.axis
    item = trials.items.index(contrast.item) if contrast.item is not None else 0
    rows = pl.DataFrame(
        {
            "trial": np.arange(len(trials.case)),
            "case": trials.case,
            "block": block_keys(trials.case, trials.levels[:, list(axis.others)]),
            "level": axis.level(trials.levels),
            "value": np.append(trials.vectors[:, item], np.nan)[trials.answer],
        }
    ).filter(trials.answered)
    level, reference = (
        rows.filter(level=axis.labels.index(name)).with_columns(order=pl.int_range(pl.len()).over("block"))
        for name in (contrast.level, contrast.reference)
    )
    return level.join(reference, on=["case", "block", "order"], suffix="_reference", maintain_order="left")
