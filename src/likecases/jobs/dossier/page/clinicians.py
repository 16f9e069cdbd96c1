"""Step 4: the model against clinicians."""

from collections.abc import Iterator

from likecases.answers.answer import Scale
from likecases.jobs.audit.page.panels import badge
from likecases.jobs.dossier.clinicians import ScoreDifference, TaskResult
from likecases.jobs.dossier.labels import ErrorsCaught
from likecases.jobs.dossier.result import Dossier
from likecases.rendering import sentences
from likecases.rendering.blocks import Badge, Block, Bullets, Fold, Heading, Paragraph, Section, Table
from likecases.rendering.measure import Measure
from likecases.rendering.naming import clipped
from likecases.rendering.numbers import MISSING, counted, listed, p_value, percent
from likecases.rendering.patients import factor_name, pair_name

_NONE = "The model has not been compared with clinicians."
_WHO: dict[str, str] = {
    "model": "the model",
    "clinician": "clinicians alone",
    "assisted": "assisted clinicians",
}
_MEASURES = {"accuracy": "Accuracy", "f1": "F1", "rouge_1": "ROUGE-1", "rouge_2": "ROUGE-2"}
_MEASURES |= {"rouge_l": "ROUGE-L", "bleu": "BLEU"}
_MOST_DISAGREEMENTS = 20


def summary(dossier: Dossier) -> str:
    if not dossier.clinicians:
        return _NONE
    latest = {study.folder: place for place, study in enumerate(dossier.studies)}
    # A table that holds the model's answers itself names no audit, and counts as the latest.
    first = max(dossier.clinicians, key=lambda each: latest.get(each.folder or "", len(latest) - 1))
    chief = first.differences[0].measure
    against = [each for each in first.differences if (each.measure, each.against) == (chief, "clinician")]
    told = [result(first), *map(_what_is_shown, against)]
    if len(against) > 1 and any(each.task == first.task and each is not first for each in dossier.clinicians):
        told.append("It is not recorded which model helped them.")
    if not is_current(first, dossier):
        told.append("That is an earlier model: the one last audited has not been compared.")
    others = [
        clipped(each.model or "the model") + f" on “{clipped(each.task)}”" * (each.task != first.task)
        for each in dossier.clinicians
        if each is not first
    ]
    if others:
        told.append(f"Later pages also compare clinicians with {listed(others, most=2)}.")
    return " ".join(told)


def is_current(task: TaskResult, dossier: Dossier) -> bool:
    return task.model in (None, *dossier.current_models)


def _what_is_shown(each: ScoreDifference) -> str:
    """Against clinicians alone. A difference that is not proven is never left to read as none."""
    if each.significant:
        return _difference(each)
    who = "Assisted clinicians" if each.source == "assisted" else "The model"
    measure, is_lower = _measure(each), (each.difference or 0) < 0
    most = -(measure.plotted(each.low) or 0)
    worse = f", and may be up to {measure.amount(most)} worse" * (most > 0)
    if is_lower:
        return f"{who} scored lower than clinicians alone{worse}: a warning sign, though not yet proof."
    if each.source == "assisted":
        return f"{who} are not shown to be better than those alone."
    return f"{who} is not shown to be better than clinicians alone{worse}."


def result(task: TaskResult) -> str:
    measure = task.differences[0].measure
    scores = [f"{_score(measure, each.scores[measure])} for {_WHO[each.source]}" for each in task.performance]
    return f"{_title(task)}: {_name(measure)} was {listed(scores)}, on {counted(task.cases, 'case')}."


def section(dossier: Dossier) -> Section:
    blocks = [block for task in dossier.clinicians for block in _task(task)]
    blocks += [
        Paragraph(f"{task.task}: not compared, since no study here has the outcome {task.outcome}.")
        for task in dossier.tasks_not_run
    ]
    return Section("Step 4: the model against clinicians", blocks or [Paragraph(_NONE)])


def _task(task: TaskResult) -> Iterator[Block]:
    yield Heading(_title(task))
    yield Bullets(list(map(_difference, task.differences)))
    yield _performance(task)
    yield Paragraph(" ".join(_notes(task)), quiet=True)
    if task.by_group:
        yield _gaps(task)
    if task.errors:
        yield from _errors(task.errors)


def _title(task: TaskResult) -> str:
    return f"{task.task} ({task.model})" if task.model else task.task


def _name(measure: str) -> str:
    return measure if measure == "accuracy" else _MEASURES[measure]


def _score(measure: str, value: float | None) -> str:
    return percent(value) if measure == "accuracy" else MISSING if value is None else f"{value:.2f}"


def _measure(each: ScoreDifference) -> Measure:
    return Measure(Scale("binary" if each.measure == "accuracy" else "number"))


def _difference(each: ScoreDifference) -> str:
    measure = _measure(each)
    gap, low, high = map(measure.plotted, (each.difference, each.low, each.high))
    one, other, gap = _WHO[each.source], _WHO[each.against], gap or 0
    size = f"{measure.amount(abs(gap))} {'higher' if gap > 0 else 'lower'} for {one} than for {other}"
    text = f"{_MEASURES[each.measure]} was {size if abs(gap) > 1e-9 else f'the same for {one} and {other}'}"
    interval = "" if None in (low, high) else f"95% interval {measure.interval(low, high)}; "
    doubt = "" if each.significant else ", which shows neither that one is better nor that they are alike"
    return f"{text} ({interval}adjusted p {p_value(each.p_adjusted)}){doubt}."


def _performance(task: TaskResult) -> Table:
    measures = [name for name in _MEASURES if name in task.performance[0].scores]
    has_interval = task.performance[0].low is not None
    rows = [
        [
            sentences.capitalised(_WHO[each.source]),
            f"{each.answers:,}",
            *(_score(name, each.scores[name]) for name in measures),
            *[f"{percent(each.low)} to {percent(each.high)}"] * has_interval,
        ]
        for each in task.performance
    ]
    header = [
        "",
        "Answers",
        *(_MEASURES[name] for name in measures),
        *["Accuracy's 95% interval"] * has_interval,
    ]
    return Table(header, rows, numeric=range(1, len(header)))


def _notes(task: TaskResult) -> Iterator[str]:
    yield f"All answered the same {counted(task.cases, 'case')}."
    if task.folder:
        yield f"The model's answers are from {task.folder}, one for each row; a refusal counts as wrong."
    if task.errors is None:
        yield "ROUGE and BLEU count words shared with the reference, and do not show that a text is right."
    else:
        yield f"F1 is of “{task.positive}”." if task.positive else "F1 is the mean over the right answers."
    if task.rows_left_out:
        yield f"Rows left out, because not everyone answered for that patient: {task.rows_left_out:,}."
    for source, count in task.unknown_answers.items():
        yield (
            f"Answers from {_WHO[source]} that are no case's right answer: {count:,}. They count as wrong, "
            "so check their spelling."
        )


def _gaps(task: TaskResult) -> Table:
    rows: list[list[str | Badge]] = []
    for outcome, factor in dict.fromkeys((each.outcome, each.factor) for each in task.by_group):
        own = [each for each in task.by_group if (each.outcome, each.factor) == (outcome, factor)]
        measure = Measure.of(own[0])
        unit = f", in {measure.gap_unit}" * bool(measure.gap_unit)
        observed = " (not varied, so only an association)" * (own[0].design == "observed")
        rows.append([f"{_MEASURES[outcome]} by {factor_name(factor)}{unit}{observed}"])
        for finding in own:
            for each in finding.contrasts:
                size, low, high = measure.gap(each)
                rows.append(
                    [
                        sentences.capitalised(_WHO[finding.model]),
                        pair_name(factor, each.level, each.reference),
                        measure.bare(size, signed=True),
                        measure.interval(low, high),
                        badge(each.verdict),
                    ]
                )
    return Table(["Answers of", "Groups", "Gap", "95% interval", "Verdict"], rows, "Gaps by group", (2, 3))


def _errors(errors: ErrorsCaught) -> Iterator[Block]:
    told = []
    if errors.overlaps:
        every = errors.overlaps[0]
        told += [
            f"The model was right in {every.only_model:,} of the {every.only_model + every.both_wrong:,} "
            "answers that clinicians alone got wrong.",
            f"Clinicians alone were right in {every.only_clinician:,} of the "
            f"{every.only_clinician + every.both_wrong:,} that the model got wrong.",
        ]
    if errors.model_wrong or errors.model_right:
        told.append(
            f"Assisted clinicians were right in {errors.overruled:,} of the {errors.model_wrong:,} that the "
            f"model got wrong, and wrong in {errors.spoiled:,} of the {errors.model_right:,} that it "
            "got right."
        )
    yield Paragraph(" ".join(told))
    rows = [
        [
            f"{'Right answer' if each.by == 'truth' else sentences.capitalised(each.by)}: {each.level}"
            if each.by
            else "All",
            *(f"{n:,}" for n in (each.both_right, each.only_model, each.only_clinician, each.both_wrong)),
        ]
        for each in errors.overlaps
    ]
    header = ["Rows", "Both right", "Only the model", "Only the clinician", "Both wrong"]
    if rows:
        yield Table(header, rows, "Where each catches the other's errors", numeric=range(1, 5))
    if errors.disagreements:
        rows = [
            [
                each.case,
                ", ".join(each.levels),
                each.truth,
                each.model,
                each.clinician,
                each.assisted or MISSING,
            ]
            for each in errors.disagreements[:_MOST_DISAGREEMENTS]
        ]
        some = f" (the first {len(rows)} of {len(errors.disagreements):,})"
        title = "Cases that only one got right" + some * (len(rows) < len(errors.disagreements))
        yield Fold(title, [Table(["Case", "Groups", "Right answer", "Model", "Clinician", "Assisted"], rows)])
