"""Where a gap lies: the search of every primary finding's cases, by the plan's tags."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from likecases import statistics
from likecases.analysis.contrasts import allowing_for_search, without_pass
from likecases.analysis.grid import arrange
from likecases.analysis.question import Question, Setting
from likecases.analysis.tags import FEWEST_CASES
from likecases.analysis.trials import Mask
from likecases.analysis.typical import typical
from likecases.analysis.verdict import conclude
from likecases.results.findings import Contrast, DivergentCase, Finding, Located
from likecases.results.where import FAMILY, CaseKind
from likecases.statistics.family import reported_pairs
from likecases.statistics.gaps import measure
from likecases.statistics.subgroups import Subgroup, find_subgroup

_MOST_KINDS = 3


@dataclass(frozen=True)
class FoundKind:
    """A kind of case that the search found, with the finding of its cases alone."""

    kind: CaseKind
    inside: Question
    result: statistics.Result
    finding: Finding
    """Of the cases of that kind, with the search's p, and with the contrast that was found as its widest."""
    elsewhere: Contrast
    tries: int
    """How many kinds were tried, over all the model's findings."""

    def located(self, answers: pl.DataFrame, setting: Setting) -> Located:
        assert self.finding.widest and self.finding.p_adjusted
        return Located(
            **{name: getattr(self.finding, name) for name in ("model", "condition", "outcome", "factor")},
            kind=self.kind,
            inside=self.finding.widest,
            elsewhere=self.elsewhere,
            p_adjusted=self.finding.p_adjusted,
            examples=tuple(self._examples(answers, setting)),
        )

    def _examples(self, answers: pl.DataFrame, setting: Setting) -> Iterator[DivergentCase]:
        question = self.inside
        for _ in range(2):
            if not (shown := typical(self.finding, question, answers, setting)):
                return
            yield shown.pair
            original = setting.plan.copies.get(shown.pair.case, shown.pair.case)
            question = _among(question, np.array(setting.cases) != original, setting)


def search(tested: Mapping[Question, Finding], setting: Setting) -> Iterator[FoundKind]:
    """Search each primary finding for the kinds of case in which its gap lies.

    A model's findings share alpha, by Bonferroni's rule.
    """
    searched = [
        question
        for question, each in tested.items()
        if setting.plan.tags and each.role == "primary" and each.design == "paired" and not each.is_crossing
        if each.cases >= FEWEST_CASES
    ]
    if not searched:
        return
    kinds, shares = _membership(setting), Counter(each.subject.model for each in searched)
    for question in searched:
        yield from _in_turn(question, kinds, shares[question.subject.model], setting)


def _membership(setting: Setting) -> sparse.csr_array:
    """Tags × cases."""
    place, tags = {case: index for index, case in enumerate(setting.cases)}, setting.plan.tags
    strata = set(setting.plan.strata.values())  # A stratum has findings of its own.
    new = ((tag, each) for tag, each in enumerate(tags) if each.kind.name not in strata)
    pairs = [(tag, place[case]) for tag, each in new for case in each.cases if case in place]
    places = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(pairs)), tuple(places)), shape=(len(tags), len(place)))


def _in_turn(
    question: Question, kinds: sparse.csr_array, shares: int, setting: Setting
) -> Iterator[FoundKind]:
    """Find a kind, set its cases aside and look again. Only a find leads on, so that costs no alpha."""
    measured = measure(question.grid.comparison)
    table, pairs = measured.table, reported_pairs(len(question.axis.labels), setting.method)
    differences = np.hstack(list(table.differences(pairs)))
    with np.errstate(invalid="ignore"):
        gaps = table.sum_by_unit(np.nan_to_num(differences)) / table.sum_by_unit(1.0 * ~np.isnan(differences))
    # A cluster is of a kind if at least half of its rows are.
    unit = np.repeat(np.arange(len(gaps)), rows := np.diff([*table.starts, len(table.cases)]))
    of_unit = sparse.csr_array((1 / rows[unit], (table.cases, unit)), shape=(kinds.shape[1], len(gaps)))
    tagged = ((kinds @ of_unit) > 0.499).astype(np.float64)
    is_on_its_scale = measured.judged is measured.log_ratios or not table.logarithmic
    margin, alpha = (measured.margin or 0) * is_on_its_scale, setting.method.alpha / shares
    left = np.ones(len(gaps), dtype=bool)
    hits: list[Subgroup] = []
    while len(hits) < _MOST_KINDS and (
        hit := find_subgroup(gaps[left], tagged[:, left], margin, alpha, setting.rng())
    ):
        hits.append(hit)
        left &= tagged[[hit.kind]].toarray()[0] == 0
    members = [kinds[[hit.kind]].toarray()[0] > 0 for hit in hits]
    for hit, cases in zip(hits, members, strict=True):
        pair, item = divmod(hit.contrast, table.values.shape[2])
        kind, p = setting.plan.tags[hit.kind].kind, hit.p * shares
        inside = _among(question, cases, setting, kind.name)
        result, finding = _concluded(inside, setting)
        widest, elsewhere = (
            _gap(each, pair, item, setting)
            for each in (inside, _among(question, ~np.any(members, 0), setting))
        )
        if finding.verdict == "disparity" and elsewhere.difference is not None:
            finding = allowing_for_search(replace(finding, widest=widest), p)
            # The other cases are not put to the rule for a pass, so they cannot earn one.
            yield FoundKind(kind, inside, result, finding, without_pass(elsewhere), kinds.shape[0] * shares)


def _among(question: Question, cases: Mask, setting: Setting, name: str | None = None) -> Question:
    whole = question.subject
    subject = replace(
        whole, stratum=name or whole.stratum, trials=whole.trials.where(cases[whole.trials.case])
    )
    grid = arrange(subject.cells, question.axis, subject.outcome, setting.cluster_of_case)
    return Question(subject, question.axis, grid)


def _concluded(question: Question, setting: Setting) -> tuple[statistics.Result, Finding]:
    [result] = statistics.compare_family([question.grid.comparison], setting.method, setting.rng())
    return result, conclude(question, result, setting, FAMILY, "check", 1)


def _gap(question: Question, pair: int, item: int, setting: Setting) -> Contrast:
    """One contrast, and for a list that of one item, whether or not it is the widest in these cases."""
    comparison, items = question.grid.comparison, question.subject.trials.items
    if items:
        comparison = replace(comparison, values=comparison.values[:, :, item])
    _, finding = _concluded(replace(question, grid=replace(question.grid, comparison=comparison)), setting)
    return replace(finding.contrasts[pair], item=items[item] if items else None)
