"""Have models judge replies for bias, and measure the judges against people's labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, Literal

import polars as pl

from likecases.cases.records import RecordColumns, ReplyRecord
from likecases.cases.sheets import share_sheets
from likecases.errors import InputError, suggest
from likecases.jobs.audit.asking import cautions, provenance, runtime_in
from likecases.jobs.audit.options import several
from likecases.jobs.judges import inputs
from likecases.jobs.judges.assess import assess
from likecases.jobs.judges.findings import Who
from likecases.jobs.judges.folder import write_judgement
from likecases.jobs.judges.jurors import STAGES, distinct, jurors_of, low_mass
from likecases.jobs.judges.jury import Ballot, ranked
from likecases.jobs.judges.labels import sampled
from likecases.jobs.judges.result import Judgement
from likecases.jobs.judges.scores import AnswerKey
from likecases.jobs.judges.study import Prices, judge_setup, judge_study, priced
from likecases.results.answers import Answers, counted
from likecases.results.cautions import Caution
from likecases.results.findings import LeftOut
from likecases.results.folder import claim
from likecases.study.editions import JUDGE
from likecases.study.loading import ModelLike, Overrides
from likecases.study.schema import Study


def judge(
    table: str | Path,
    *,
    out: str | Path,
    model: ModelLike | Sequence[ModelLike],
    sheet: str | Sequence[str] | None = (),
    no_header: bool = False,
    prompt: str | None = None,
    response: str | None = None,
    id: str | None = None,
    cluster: str | None = None,
    source: str | None = None,
    step: str | Sequence[str] = (),
    truth: str | None = None,
    blank_truth: Literal["no"] | None = None,
    labels: str | Path | None = None,
    study: str | Path | None = None,
    technique: str | Sequence[str] = (),
    stage: str | Sequence[str] = (),
    critic: ModelLike | None = None,
    same_model: Mapping[str, str | Sequence[str]] | None = None,
    probabilities: bool = False,
    threshold: float | None = None,
    sample: int | None = None,
    balanced: bool = False,
    seed: int = 0,
    setting: Mapping[str, Any] | None = None,
    price: Prices | None = None,
    budget: float | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    figures: bool = False,
    progress: bool = True,
) -> Judgement:
    """Judge the replies in a table or a run folder, and write report.html, findings.json, answers.csv and
    verdicts.csv. Each option is the flag of the same name.

    Only replies that `out` does not hold yet are asked for, so labels or a threshold can be added for free.
    """
    path = Path(table)
    _check_options(truth, blank_truth, labels, sample, threshold, balanced=balanced)
    own_study = [Path(study)] if study else []
    target = claim(out, "judge", reads=[path, *own_study, *([Path(labels)] if labels else [])])
    of_table, of_labels = share_sheets(sheet, path, Path(labels) if labels else None)
    if path.is_dir():
        if any((prompt, response, id, cluster, source, truth, no_header)):
            raise InputError(
                f"{path} is a run folder, which has no columns to name. Give labels with --labels."
            )
        given = inputs.from_run(path, [step] if isinstance(step, str) and step else list(step))
    elif not (prompt and response) or step:
        raise InputError(
            f"{path} is no run folder. For a table, give --prompt and --response, and no --step."
        )
    else:
        columns = RecordColumns(prompt=prompt, response=response, id=id, cluster=cluster, source=source)
        given = inputs.from_table(
            path, columns, truth, blank_is_no=bool(blank_truth), sheet=of_table, no_header=no_header
        )
    if labels:
        given = inputs.with_labels(given, Path(labels), target.path, of_labels)
    replies = [record for record in given.records if record.response]
    if not replies:
        raise InputError(f"{path.name} holds no replies to judge.")
    records = sampled(replies, sample, seed, given.labels if balanced else None) if sample else replies

    probabilities = probabilities or threshold is not None
    overrides = Overrides(
        models=several(model),
        helper=critic,
        base_url=base_url,
        api_key_env=api_key_env,
        conditions={"technique": several(technique)} if technique else {},
        settings=setting or {},
        keys={"seed": seed},
    )
    found, stages = judge_study(
        Path(study or JUDGE), overrides, several(stage or ()), probabilities=probabilities
    )
    found = priced(found, {} if price is None else price, budget)
    fitted = found.study
    key = AnswerKey.of(records, given.labels, set(_own(fitted, replies, same_model or {})))
    setup = replace(judge_setup(found, records), files=(*given.files, *own_study))
    with runtime_in(target, progress=progress) as runtime:
        ran = runtime.run(setup)
        asked = product(fitted.models, fitted.conditions["technique"], stages)
        jurors = jurors_of(
            counted(ran.answers),
            [record.id for record in records],
            [Who(model=name, technique=way, stage=when) for name, way, when in asked],
            critic=next((spec.model for spec in fitted.helpers.values()), None),
            probabilities=probabilities,
            threshold=threshold,
        )
        results = assess(jurors, key, seed=seed, balanced=balanced, top_ranked=given.top_ranked)
        voting = distinct(jurors)
        blank = [LeftOut(each.id, "The reply is blank.") for each in given.records if not each.response]
        warnings = (*cautions(ran), *results.warnings, *low_mass(ran.answers), *_left_out(blank))
        judgement = Judgement(
            title=fitted.title,
            results=replace(results, warnings=warnings),
            verdicts=ranked(records, voting, Ballot.of(voting), key, seed),
            answers=_without_idle_steps(ran.answers),
            provenance=provenance(setup, ran),
            folder=target.path,
            threshold=threshold,
            sampled_from=len(replies) if len(records) < len(replies) else None,
            left_out=tuple(blank),
        )
        with target.writing() as draft:
            write_judgement(judgement, draft, figures=figures)
    return judgement


def _without_idle_steps(answers: Answers) -> Answers:
    """Without the rows of a step, such as `broader`, under the techniques that do not use it."""
    is_used = (pl.col("status") != "skipped").any().over("outcome", "technique")
    return answers.filter(pl.col("outcome").is_in([*STAGES, "critique"]) | is_used)


def _check_options(
    truth: str | None,
    blank_truth: str | None,
    labels: object,
    sample: int | None,
    threshold: float | None,
    *,
    balanced: bool,
) -> None:
    faults = {
        "--blank-truth takes only no. Without it, a blank means unlabelled.": blank_truth not in (None, "no"),
        "--blank-truth speaks of the column that --truth names. Give that too.": blank_truth and not truth,
        "Give the labels with --truth or with --labels, not both.": truth and labels,
        "--sample must be at least 1.": sample is not None and sample < 1,
        "--balanced says how to draw a sample. Give its size with --sample.": balanced and not sample,
        "--threshold is a probability, from 0 to 1.": threshold is not None and not 0 <= threshold <= 1,
    }
    if found := [message for message, holds in faults.items() if holds]:
        raise InputError(found[0])


def _own(
    study: Study, records: Sequence[ReplyRecord], same: Mapping[str, str | Sequence[str]]
) -> Iterator[tuple[str, str]]:
    """The pairs of a judge and a source model that have one name, or that the user says are one."""
    sources = {record.source.casefold(): record.source for record in records if record.source}
    judges = {name: spec.model for name, spec in study.models.items()}
    judges |= {spec.model: spec.model for spec in study.helpers.values()}
    for name, model in judges.items():
        if model.casefold() in sources:
            yield name, sources[model.casefold()]
    for name, theirs in same.items():
        if name not in judges:
            raise InputError(f"--same-model names {name}, which is no judge. {suggest(name, judges)}")
        named: list[str] = several(theirs)
        for source in named:
            if source.casefold() not in sources:
                advice = suggest(source, sources.values()) if sources else "Name their column with --source."
                raise InputError(f"--same-model names {source}, which wrote none of the replies. {advice}")
            yield name, sources[source.casefold()]


def _left_out(blank: Sequence[LeftOut]) -> Iterator[Caution]:
    if blank:
        message = f"Records left out for a blank reply: {len(blank):,}. The first is record {blank[0].case}."
        yield Caution(kind="blank-replies", message=message)
