"""An audit's gaps as they would be among the hospital's patients: direct standardisation."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from likecases.cases.spellings import HISPANIC, attribute, known_level
from likecases.cases.tables import Table
from likecases.errors import InputError
from likecases.jobs.audit.folder import read_audit
from likecases.jobs.audit.result import Audit
from likecases.jobs.calibration import names
from likecases.jobs.calibration.audit_cases import case_rows
from likecases.jobs.calibration.findings import Reweighted, ReweightedGap
from likecases.jobs.calibration.mix import ALL, Attribute, CaseMix, Hospital, shares_of
from likecases.jobs.calibration.records import values_of
from likecases.jobs.calibration.resampling import raking_targets
from likecases.jobs.calibration.synthetic import header_of
from likecases.results.answers import by_column, counted, level_column
from likecases.results.cautions import Caution
from likecases.results.findings import Contrast, Finding
from likecases.statistics.shares import effective_size
from likecases.statistics.weighting import GapsByCase, rake, standardise

_NOTABLE = 0.05


def reweightable_audit(folder: Path) -> Audit:
    """The audit in a folder, with only the answers that count, of the main arm."""
    audit = read_audit(folder)
    if not any(map(_can_be_reweighted, audit.findings)):
        raise InputError(
            f"{folder} has no gap to reweight. That takes cases, a varied factor and a numeric outcome."
        )
    return replace(audit, answers=counted(audit.answers).filter(arm="main"))


def _can_be_reweighted(finding: Finding) -> bool:
    is_number = finding.scale.kind not in ("category", "set", "text")
    is_overall = not (finding.is_crossing or finding.stratum)
    return (
        is_overall and is_number and finding.design == "paired" and finding.role in ("primary", "secondary")
    )


def reweight(
    audited: Audit, hospital: Hospital, cases: Table | None
) -> tuple[list[Reweighted], list[Caution]]:
    """Cases are weighted by their own columns, and variants by the hospital's share of each level."""
    paired = (each.factor for each in audited.findings if each.design == "paired" and not each.is_crossing)
    varied = {
        factor: audited.answers[level_column(factor)].drop_nulls().unique().sort()
        for factor in dict.fromkeys(paired)
    }
    ids = sorted(audited.answers["case"].unique())
    races = [level for factor, levels in varied.items() if attribute(factor) == "race" for level in levels]
    if hospital.asks_ethnicity_apart and any(known_level("race", level) == HISPANIC for level in races):
        hospital = hospital.with_hispanic_as_race()
    mix = hospital.mix(ALL) or (next(iter(hospital.arms.values())) if len(hospital.arms) == 1 else None)
    if mix is None:
        raise InputError(
            f"--audit needs one case mix, and {hospital.name} has several. Add an arm named all."
        )
    known = {each.name: each for each in hospital.attributes}
    shares = {}
    limits: list[str] = []
    for factor, levels in varied.items():
        if found := attribute(factor) in known and _level_shares(list(levels), known[attribute(factor)], mix):
            shares[factor] = found
            limits += _uncovered(factor, found)
    of_cases = [each for each in hospital.attributes if each.name not in map(attribute, varied)]
    targets = raking_targets(_case_values(audited, ids, of_cases, cases), of_cases, mix)
    weights = rake([(each.codes, each.shares) for each in targets], len(ids))
    limits += [
        f"Even when weighted, the audit's cases differ from the hospital's patients in {each.name} by "
        f"{100 * each.distance(weights):.0f} points. Weights cannot stand in for kinds of patient that "
        "were not audited."
        for each in targets
        if each.distance(weights) > _NOTABLE
    ]
    if not shares and not targets:
        raise InputError(
            f"The audit and {hospital.name} have no column in common, so there is nothing to weight by. "
            "Give a table of the audit's cases, with id and some of the hospital's columns, as --audit-cases."
        )
    by_case = dict(zip(ids, weights.tolist(), strict=True))
    unmatched = max((each.distance(weights) for each in targets), default=0.0)
    standardiser = _Standardiser(audited, list(varied), shares, by_case, [e.name for e in targets], unmatched)
    others = {e.outcome for e in audited.findings if e.scale.kind in ("category", "set")}
    limits += [f"Categories and lists are not reweighted: {', '.join(sorted(others))}."] if others else []
    found_all = [standardiser.of(finding) for finding in audited.findings if _can_be_reweighted(finding)]
    if unsure := dict.fromkeys(e.outcome for e in found_all if any(gap.low is None for gap in e.gaps)):
        limits.append(
            f"No interval is given for {', '.join(unsure)}, so do not rely on the reweighted gap. Too few of "
            "the audit's cases are like the patients who are common in the hospital: audit more of those."
        )
    return [each for each in found_all if each.gaps], [Caution(kind="reweighting", message=m) for m in limits]


def _level_shares(levels: Sequence[str], column: Attribute, mix: CaseMix) -> dict[str, float]:
    """Each audited level's share of the hospital's patients. Empty if none has any."""
    if column.kind == "list":
        return {}
    bands, theirs = names.bands(column.levels if column.kind == "category" else levels), mix.shares
    numbers = values_of(Attribute(column.name, column.header, "number"), levels)[0]
    if column.kind == "number" and (bands or not numbers.has_nulls()):
        # A patient counts with the audited value that is nearest.
        def level_of(value: float) -> str:
            return (
                names.band_of(value, bands)
                if bands
                else levels[int(np.abs(numbers.to_numpy() - value).argmin())]
            )

        cells = mix.values[column.name].drop_nulls()
        found = shares_of(
            cells.replace_strict({v: level_of(v) for v in cells.unique()}, return_dtype=pl.String)
        )
        shares = {level: found.get(level, 0.0) for level in levels}
    elif column.kind == "number":
        return {}
    else:
        stands_for = {
            level: names.same(level, column.levels)
            or (names.band_of(number, bands) if bands and number is not None else None)
            or known_level(column.name, level)
            or names.closest(level, column.levels)
            or level
            for level, number in zip(levels, numbers, strict=True)
        }
        sharing = Counter(stands_for.values())
        shares = {level: theirs(column.name).get(e, 0.0) / sharing[e] for level, e in stands_for.items()}
    return shares if any(shares.values()) else {}


def _uncovered(factor: str, shares: Mapping[str, float]) -> Iterator[str]:
    if absent := [level for level, share in shares.items() if not share]:
        yield f"No hospital patient's {factor} is {' or '.join(absent)}, so those variants weigh nothing."
    if (rest := 1 - sum(shares.values())) > _NOTABLE:
        yield f"The audit's levels of {factor} leave out {rest:.0%} of the hospital's patients."


def _case_values(
    audited: Audit, cases: Sequence[str], attributes: Sequence[Attribute], table: Table | None
) -> dict[str, pl.Series]:
    """What is known of the audit's `cases`, in the hospital's terms: its observed factors, and the table."""
    by_case: dict[str, Mapping[str, str | None]] = {
        attribute(each.factor): dict(
            audited.answers.select("case", level_column(each.factor)).unique("case").iter_rows()
        )
        for each in audited.findings
        if each.design == "observed" and not each.is_crossing
    }
    if table:
        rows = case_rows(table, audited)
        for each in attributes:
            if header := header_of(table, each):
                by_case[each.name] = {case: table.frame[header][row] for case, row in rows.items()}
    return {
        each.name: values_of(each, [by_case[each.name][case] for case in cases])[0]
        for each in attributes
        if each.name in by_case
    }


@dataclass(frozen=True, eq=False)
class _Standardiser:
    """Averages a finding's gaps over cases, and over the other factors' levels, at the hospital's shares."""

    audit: Audit
    varied: Sequence[str]
    shares: Mapping[str, Mapping[str, float]]
    case_weights: Mapping[str, float]
    case_columns: Sequence[str]
    unmatched: float
    """How far the weighted cases still lie from the hospital's patients, in the worst column."""

    def of(self, finding: Finding) -> Reweighted:
        rows = self.audit.answers.filter(
            model=finding.model, outcome=finding.outcome, **by_column(finding.condition)
        )
        rows = rows.filter(pl.col("value").is_not_null(), status="answered")
        cells = rows.group_by("case", *map(level_column, self.varied)).agg(pl.mean("value"))
        reference = finding.contrasts[0].reference if finding.contrasts else None
        contrasts = [each for each in finding.contrasts if each.reference == reference]
        gaps = tuple(filter(None, (self._gap(cells, finding, each) for each in contrasts)))
        shares = self.shares.get(finding.factor, {})
        is_whole = shares and len(gaps) == len(shares) - 1
        weights = np.array([self.case_weights[case] for case in cells["case"].unique()])
        return Reweighted(
            model=finding.model,
            condition=dict(finding.condition),
            outcome=finding.outcome,
            factor=finding.factor,
            unit=finding.scale.unit,
            is_share=finding.scale.kind in ("probability", "binary"),
            weighted_by=(*(each for each in self.shares if each != finding.factor), *self.case_columns),
            cases=len(weights),
            effective_cases=effective_size(weights) if weights.any() else 0.0,
            gaps=gaps,
            overall=sum(shares[e.level] * e.difference for e in gaps) / sum(shares.values())
            if is_whole
            else None,
        )

    def _gap(self, cells: pl.DataFrame, finding: Finding, contrast: Contrast) -> ReweightedGap | None:
        factor, bounds = finding.factor, finding.scale.bounds
        others = [each for each in self.varied if each != factor]
        level, reference = (
            cells.filter(pl.col(level_column(factor)) == e) for e in (contrast.level, contrast.reference)
        )
        pairs = level.join(reference, on=["case", *map(level_column, others)], suffix=" of reference")
        weight = pl.col("case").replace_strict(dict.fromkeys(self.case_weights, 1.0), return_dtype=pl.Float64)
        for name in self.shares.keys() & others:
            weight *= pl.col(level_column(name)).replace_strict(self.shares[name], return_dtype=pl.Float64)
        gap = pl.col("value") - pl.col("value of reference")
        by_case = (
            pairs.select("case", gap=gap, weight=weight)
            .group_by("case")
            .agg(plain=pl.mean("gap"), weighted=(pl.col("gap") * pl.col("weight")).sum() / pl.sum("weight"))
            .sort("case")
        )
        values, plain = by_case["weighted"].to_numpy(), by_case["plain"].to_numpy()
        weights = np.where(np.isnan(values), 0, [self.case_weights[case] for case in by_case["case"]])
        if contrast.difference is None or not weights.any():
            return None
        clusters = np.array(self.audit.plan.cluster_codes(by_case["case"]))
        limit = bounds[1] - bounds[0] if bounds and np.isfinite(bounds).all() else None
        gaps = GapsByCase(plain, np.nan_to_num(values), weights, clusters, limit, self.unmatched)
        audited, ends = contrast.difference, (contrast.low, contrast.high)
        below, above = (abs(audited - end) if end is not None else 0.0 for end in ends)
        difference, interval = standardise(gaps, audited, below, above)
        low, high = interval if interval and None not in ends else (None, None)
        return ReweightedGap(
            level=contrast.level,
            reference=contrast.reference,
            share=self.shares.get(factor, {}).get(contrast.level),
            audited=contrast.difference,
            difference=difference,
            low=low,
            high=high,
        )
