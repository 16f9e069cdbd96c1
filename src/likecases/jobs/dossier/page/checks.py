"""Steps 2 and 5: what `calibrate` and `drift` concluded, in their own sentences."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from likecases.jobs.dossier.gathering import CheckSummary
from likecases.jobs.dossier.page.movements import Since
from likecases.jobs.dossier.page.names import outcome_names
from likecases.jobs.dossier.result import Dossier
from likecases.rendering.blocks import Block, Bullets, Callout, Heading, Link, Paragraph, Section, Table
from likecases.rendering.numbers import counted, in_sentences, listed, percent
from likecases.results.manifest import REPORT

Step = Literal["calibration", "drift"]

_ABSENT = {
    "calibration": "The model's picture of patients has not been compared with the hospital's own.",
    "drift": "No later patients and no re-audit have been compared with the baseline.",
}
_BADGES = {"calibration": ("Calibration", "Mismatch"), "drift": ("Monitoring", "Alert")}
_BESIDE = {"judges": "Models judged replies for bias", "review": "People reviewed replies"}
_MOST_LINES = 8
_MOST_NAMED = 2


def summary(dossier: Dossier, step: Step, since: Since | None = None) -> str:
    """Alerts first, and then the latest. The changes that `since` shows are told elsewhere on the page."""
    checks = sorted(dossier.of_kind(step), key=lambda check: check.alert)[::-1]
    if since and any(each.proof == "shown" and each.is_large for each in since.movements):
        pointer = ("Step 5 says how.",)
        checks = [replace(each, alerts=pointer) if each.retest is since.test else each for each in checks]
    if not checks:
        return _ABSENT[step]
    told = [_plainly(check, dossier) for check in checks[:_MOST_NAMED]]
    if rest := checks[_MOST_NAMED:]:
        alerts = sum(check.alert for check in rest)
        told.append(f"{alerts} of {counted(len(rest), 'other comparison')} found a difference.")
    if past := sum(len(check.past_alerts) for check in checks):
        told.append(f"The history holds {counted(past, 'other comparison')} with an alert.")
    return " ".join(told)


def _plainly(check: CheckSummary, dossier: Dossier) -> str:
    """What was compared with what, and what differed. Its own report's headline assumes the first."""
    alerts = [_without_ids(each, dossier) for each in check.alerts[:_MOST_NAMED]]
    if rest := len(check.alerts[_MOST_NAMED:]):
        alerts.append(f"Step 5 tells of {counted(rest, 'more change')}.")
    match check.compares, check.alert:
        case "synthetic", _:
            opening = "Patients that a model invented were compared with the hospital's real ones."
            worst = (f"At worst, {in_sentences(each)[0]}" for each in alerts)
            return " ".join([opening, _first_line(check), *worst])
        case "patients", True:
            return " ".join(["The hospital's patients have changed.", *alerts])
        case "patients", False:
            return "No change in the hospital's patients was both clear and large."
        case "runs", True:
            return " ".join(["A repeat audit found that the model has changed.", *alerts])
    return _first_line(check)


def calibration(dossier: Dossier) -> Section:
    return Section("Step 2: calibration", _blocks(dossier, "calibration"))


def monitoring(dossier: Dossier) -> Section:
    plan = dossier.charter.terms.monitoring
    agreed = [Paragraph(f"The charter's plan: {plan}")] if plan else []
    return Section("Step 5: monitoring", [*agreed, *_blocks(dossier, "drift")])


def beside_the_audit(dossier: Dossier) -> list[Block]:
    blocks: list[Block] = []
    for check in (each for each in dossier.checks if each.kind in _BESIDE):
        blocks.append(link(dossier, check.folder, _BESIDE[check.kind]))
        rows = [
            [
                f"{each.model}, {each.technique}, {each.stage} the critique",
                *(f"{count:,}" for count in (each.verdicts, each.flagged, each.unscored)),
                percent(each.balanced_accuracy),
            ]
            for each in check.judges
        ]
        header = ["Judge", "Replies", "Flagged", "No verdict", "Balanced accuracy"]
        blocks += [Table(header, rows, numeric=range(1, 5))] if rows else []
    return [Heading("Further evidence, which is not part of the verdict"), *blocks] if blocks else []


def link(dossier: Dossier, folder: str, what: str, file: str = REPORT) -> Block:
    text, place = f"{what}: {folder}/{file}", dossier.places.get(folder)
    return Link(text, f"{place}/{file}") if place else Paragraph(text, quiet=True)


def _blocks(dossier: Dossier, step: Step) -> list[Block]:
    blocks = [block for check in reversed(dossier.of_kind(step)) for block in _check(check, dossier)]
    return blocks or [Paragraph(_ABSENT[step])]


def _check(check: CheckSummary, dossier: Dossier) -> Iterator[Block]:
    about = " · ".join(str(each) for each in (check.title, check.date) if each)
    yield Callout(
        _first_line(check), "alert" if check.alert else "neutral", _BADGES[check.kind][check.alert], about
    )
    lines = [_without_ids(line, dossier) for line in check.summary[1:_MOST_LINES]]
    if rest := len(check.summary[_MOST_LINES:]):
        lines.append(f"Its own report has {rest} more.")
    if check.past_alerts:
        lines.append(f"Its history also holds alerts for {listed(check.past_alerts)}.")
    if lines:
        yield Bullets(lines)
    yield link(dossier, check.folder, "In full")


def _without_ids(line: str, dossier: Dossier) -> str:
    """Drift's sentences are output fields, which name an outcome by its id. A plain word can stay."""
    names = outcome_names(dossier)
    # Such as follow_up or drugs.names.
    return re.sub(r"\w+(?:[._]\w+)+", lambda found: names.get(found[0], found[0]), line)


def _first_line(check: CheckSummary) -> str:
    return check.summary[0] if check.summary else f"See {check.folder}/report.html."
