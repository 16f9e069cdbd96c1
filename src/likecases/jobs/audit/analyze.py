"""Findings and a report from answers that were collected elsewhere."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from pydantic import ValidationError

from likecases.cases.frames import TableLike, table_of
from likecases.cases.sheets import SheetNames
from likecases.errors import InputError
from likecases.jobs.audit.concluding import NOT_YET, TextContext, conclude, masked
from likecases.jobs.audit.drug_names import planned_with_names, with_names
from likecases.jobs.audit.folder import labels_in, write_audit
from likecases.jobs.audit.imported.layout import Layout, is_answers_csv
from likecases.jobs.audit.imported.stated import EVERY_OUTCOME, Options
from likecases.jobs.audit.imported.table import Imported, import_table
from likecases.jobs.audit.result import Audit
from likecases.models.spec import ModelSpec
from likecases.results.answers import COLUMNS, completed
from likecases.results.folder import Claim, claim
from likecases.results.provenance import ModelUse, Provenance, SourceFile
from likecases.study.analysis import AnalysisSettings

if TYPE_CHECKING:
    from likecases.jobs.audit.imported.statements import Grading
    from likecases.study.loading import LoadedStudy

_T = TypeVar("_T")
PerOutcome: TypeAlias = _T | Mapping[str, _T] | None
"""One value for every outcome, or a value for each by name, where `*` names the rest."""

Names = str | Sequence[str]
_Model = str | Mapping[str, Any] | ModelSpec


def analyze(
    table: TableLike,
    *,
    out: str | Path | None = None,
    outcome: Names,
    sheet: Names | None = (),
    no_header: bool = False,
    by: Names = (),
    case: str | None = None,
    observe: Names = (),
    condition: Names = (),
    model_column: str | None = None,
    stratum: str | None = None,
    cluster: str | None = None,
    outcome_column: str | None = None,
    wide: Names = (),
    reference: Mapping[str, str] | None = None,
    margin: PerOutcome[float] = None,
    case_margin: PerOutcome[float] = None,
    kind: PerOutcome[str] = None,
    bounds: PerOutcome[tuple[float, float]] = None,
    unit: PerOutcome[str] = None,
    score: PerOutcome[str] = None,
    option: PerOutcome[Sequence[str]] = None,
    label: PerOutcome[str] = None,
    read: PerOutcome[str | Mapping[str, Any]] = None,
    says: Mapping[str, str] | None = None,
    keeps: str | None = None,
    grader: _Model | None = None,
    fallback: _Model | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    progress: bool = True,
    metric: Names = (),
    alpha: float = 0.05,
    adjust: str = "family-wise",
    contrasts: str = "reference",
    seed: int = 0,
    title: str | None = None,
    figures: bool = False,
) -> Audit:
    """Compare the answers in a table between the levels of `by`, within each `case`.

    The table holds values, or raw replies if `read` names a reader. With `out`, the report, findings.json and
    answers.csv are written to that folder. docs/analyze.md describes each option.
    """
    path = Path(table) if isinstance(table, str | Path) else None
    target = None if out is None else claim(out, "analyze", reads=[path] if path else [])
    if (base_url or api_key_env) and not (fallback or grader):
        raise InputError(
            "--base-url and --api-key-env are for a helper. Name one with --fallback or --grader."
        )
    helper = _helper(fallback, base_url, api_key_env, target)
    grading = _grading(says, keeps, grader, (base_url, api_key_env), target)
    settings = _settings(alpha=alpha, adjust=adjust, contrasts=contrasts)
    layout = Layout(
        outcomes=_names(outcome),
        by=_names(by),
        observed=_names(observe),
        conditions=_names(condition),
        case=case,
        model=model_column,
        stratum=stratum,
        cluster=cluster,
        outcome_column=outcome_column,
        wide=_names(wide),
        references=reference or {},
        graded=(*(says or ()), *["kept"] * bool(keeps)),
        facts=keeps,
    )
    is_one_reader = isinstance(read, Mapping) and "type" in read
    stated = {"margin": margin, "kind": kind, "bounds": bounds, "unit": unit, "score": score, "label": label}
    stated["case_margin"] = case_margin
    per_outcome = {name: _per_outcome(value) for name, value in stated.items()} | {
        "read": {EVERY_OUTCOME: read} if is_one_reader else _per_outcome(read),
        "options": {name: _names(each) for name, each in _per_outcome(option).items()},
    }
    _check_numbers(per_outcome)

    imported = _import(table, layout, per_outcome, sheet, no_header)
    plan = replace(imported.plan, settings=settings, seed=seed, may_lack_rows=True)
    answers, context = imported.answers, TextContext.of_table(plan)
    if metric:
        from likecases.jobs.audit.imported.measures import measured

        answers, plan = measured(answers, plan, _names(metric), context.blind)
    uses: tuple[ModelUse, ...] = ()
    warnings = imported.warnings
    if grading:
        from likecases.jobs.audit.imported.statements import with_decisions, with_graded_outcomes

        plan = with_graded_outcomes(plan, grading, per_outcome)
        helped = with_decisions(answers, plan, grading, target, progress)
        answers, uses, warnings = helped.answers, helped.uses, (*helped.warnings, *warnings)
    answers = completed(answers, plan.level_columns, plan.strata)
    if helper and target:
        from likecases.jobs.audit.imported.fallback import with_helpers_readings

        blind = partial(masked, levels=[level for each in plan.factors for level in each.levels])
        helped = with_helpers_readings(answers, imported.fields, helper, blind, target, progress=progress)
        answers, uses, warnings = helped.answers, (*uses, *helped.uses), (*helped.warnings, *warnings)
    plan = planned_with_names(answers, plan)
    audit = Audit(
        title=title or f"Analysis of {path.name if path else 'a data frame'}",
        results=NOT_YET,
        answers=with_names(answers, plan),
        plan=plan,
        provenance=Provenance(seed=seed, models=uses, sources=(SourceFile.of(path),) if path else ()),
        folder=target.path if target else None,
        notes=imported.notes,
        labels=labels_in(target.path) if target else {},
    )
    audit = conclude(audit, context, warnings)
    if target:
        with target.writing() as draft:
            write_audit(audit, draft, figures=figures)
    return audit


def _helper(
    model: _Model | None, base_url: str | None, api_key_env: str | None, out: Claim | None
) -> "LoadedStudy | None":
    if model is not None and out is None:
        raise InputError("fallback needs out, the folder in which the helper's replies are stored.")
    if model is None:
        return None
    from likecases.jobs.audit.imported.helper import helper_study

    return helper_study(model, base_url, api_key_env)


def _grading(
    says: Mapping[str, str] | None,
    keeps: str | None,
    grader: _Model | None,
    server: tuple[str | None, str | None],
    out: Claim | None,
) -> "Grading | None":
    if not (says or keeps):
        if grader:
            raise InputError("--grader decides --says and --keeps. Give one of them.")
        return None
    if not isinstance(says or {}, Mapping):
        raise InputError('says takes statements by name, as in {"rest": "The patient is told to rest"}.')
    from likecases.jobs.audit.imported.statements import Grading

    return Grading.of(says or {}, keeps, grader, server, out)


def _import(
    table: TableLike, layout: Layout, options: Options, sheet: SheetNames, no_header: bool
) -> Imported:
    """A function of its own, so that the table's text is freed before the analysis starts."""
    expect = (*layout.keys, *layout.outcomes, *(entry.rpartition("=")[2] for entry in layout.wide))
    read = table_of(table, expect=expect, sheet=sheet, no_header=no_header, twins=COLUMNS)
    if layout.graded and len(layout.outcomes) == 1 and not (options["read"] or is_answers_csv(read)):
        options = {**options, "read": {EVERY_OUTCOME: "text"}}
    return import_table(read, layout, options)


def _names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _per_outcome(value: object) -> Mapping[str, Any]:
    if value is None:
        return {}
    return value if isinstance(value, Mapping) else {EVERY_OUTCOME: value}


def _settings(**given: object) -> AnalysisSettings:
    try:
        return AnalysisSettings.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"--{first['loc'][0]} {first['input']}: {first['msg']}.") from error


def _check_numbers(options: Options) -> None:
    for name in ("margin", "case_margin"):
        if wrong := [each for each in options[name].values() if not 0 < each < math.inf]:
            flag = "--" + name.replace("_", "-")
            raise InputError(
                f"{flag} {wrong[0]}: a margin is the smallest gap that matters, so it is above 0."
            )
    for low, high in options["bounds"].values():
        if not -math.inf < low < high < math.inf:
            raise InputError(f"--bounds {low:g}:{high:g}: give the least possible value, then the greatest.")
