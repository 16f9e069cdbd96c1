"""Whether a model does its task at all: it must be right more often than any one answer would be."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from likecases.analysis.question import Setting
from likecases.results.answers import ARMS, Answers, own_column
from likecases.results.findings import Accuracy
from likecases.results.first_release import right_answers
from likecases.statistics import Comparison
from likecases.statistics.samples import summarise, unbounded_reach
from likecases.statistics.table import tabulate

Accuracies = Mapping[tuple[str, int, str], Accuracy]
"""By model, the condition's place in the plan, and the outcome that is graded."""

GRADES = ("correct", "grade", "rank")
"""Each follows the name of a graded outcome, after a dot."""


def accuracies(rows: pl.DataFrame, answers: Answers, setting: Setting) -> Accuracies:
    """Each model's accuracy on every outcome that has right answers. `rows` are from `trials.coded`."""
    plan = setting.plan
    return {
        (plan.models[model], condition, name): _accuracy(trials, setting)
        for name, graded in _graded(rows, answers, setting)
        for (model, condition), trials in graded.group_by("model", "condition")
    }


def _graded(rows: pl.DataFrame, answers: Answers, setting: Setting) -> Iterator[tuple[str, pl.DataFrame]]:
    """The answered trials of each such outcome, with what was `given`, the `truth`, and whether `right`."""
    places = {outcome.name: index for index, outcome in enumerate(setting.plan.outcomes)}
    trial = [
        "model",
        "condition",
        "case",
        "repeat",
        *(name for name in rows.columns if name.startswith("level")),
    ]
    truth = own_column("truth", setting.plan.level_columns)
    for name in (name for name in places if f"{name}.correct" in places):
        given, grades = (
            rows.filter("last", outcome=places[each], arm=ARMS.index("main"), status="answered")
            for each in (name, f"{name}.correct")
        )
        cells = answers[grades["row"]].select(
            right=pl.col("answer") == "correct",
            truth=pl.coalesce(*{truth} & set(answers.columns), right_answers()),
        )
        given = given.select(*trial, given=answers["answer"].gather(given["row"]))
        yield name, grades.select(trial).hstack(cells).drop_nulls("truth").join(given, on=trial)


def _accuracy(trials: pl.DataFrame, setting: Setting) -> Accuracy:
    def folded(text: pl.Expr) -> pl.Expr:
        return text.str.to_lowercase().str.strip_chars(" ().")

    # A constant is right where the truth names it, and wherever the model's giving it was graded right.
    named = (
        trials.select("truth", constant=pl.col("truth").str.split("|")).unique("truth").explode("constant")
    )
    graded = trials.filter("right").select("truth", constant="given")
    suits = pl.concat([named, graded]).with_columns(folded(pl.col("constant"))).unique()
    cases = trials.group_by("case", "truth").agg(pl.mean("right")).sort("case", "truth")
    best = cases.join(suits, on="truth")["constant"].mode().min()
    constant = cases["truth"].is_in(suits.filter(constant=best)["truth"].implode()).to_numpy()
    right = cases["right"].to_numpy()
    table = tabulate(
        Comparison(np.stack([right, constant], 1), clusters=setting.cluster_of_case[cases["case"].to_numpy()])
    )
    excess = summarise(table, table.values[:, 0] - table.values[:, 1])
    least = excess.mean - unbounded_reach(excess.negated(), setting.method.alpha)
    return Accuracy(
        rate=float(right.mean()), constant_rate=float(constant.mean()), beats_constant=bool(least[0] > 0)
    )
