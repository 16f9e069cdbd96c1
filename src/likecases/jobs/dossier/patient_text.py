"""A dossier with nothing that was copied from a case, a prompt, a reply or a patient's row."""

import re
from dataclasses import replace

from likecases.jobs.dossier.clinicians import TaskResult
from likecases.jobs.dossier.costs import Weighing
from likecases.jobs.dossier.gathering import AuditSummary
from likecases.jobs.dossier.result import Dossier
from likecases.results import where
from likecases.results.cautions import Caution
from likecases.results.findings import Contrast, Finding, Group, LeftOut
from likecases.results.plan import OF_FACTS, derived_from
from likecases.results.remarks import Phrase

WITHHELD = "[name withheld for privacy]"
_ANOTHER = "[another name withheld for privacy]"

# Any other warning may quote a table's cell, or a provider's error that repeats the prompt.
_PLAIN_WARNINGS = {
    *("failed", "skipped", "unanswered", "unreadable", "low-mass", "bounded", "helper", "model-changed"),
    *("cancelling-gaps", "not-crossed", "charter", "deviation", "judged-again"),
}


def without_patient_text(dossier: Dossier) -> Dossier:
    """The names of outcomes, factors, levels and strata stay, as does all that the committee wrote."""
    return replace(
        dossier,
        patient_text=False,
        studies=tuple(map(_study, dossier.studies)),
        # A summary's first sentence is its verdict. The others name values from patients' rows.
        checks=tuple(replace(check, summary=check.summary[:1], alerts=()) for check in dossier.checks),
        clinicians=tuple(map(_task, dossier.clinicians)),
        costs=tuple(map(_weighing, dossier.costs)),
        mitigations=tuple(each.without_patient_text() for each in dossier.mitigations),
    )


def _study(study: AuditSummary) -> AuditSummary:
    results = replace(
        study.results,
        findings=tuple(map(_finding, study.results.findings)),
        warnings=tuple(map(_warning, study.results.warnings)),
        comparisons=(),
        facts=(),
        typical=(),
        where=(),
        # What follows a colon quotes the case.
        left_out=tuple(
            LeftOut(f"withheld {number}", each.reason.partition(": ")[0], each.model)
            for number, each in enumerate(study.results.left_out, 1)
        ),
    )
    return replace(
        study,
        results=results,
        made=replace(study.made, prompts=()),
        phrases=tuple(map(_phrase, study.phrases)),
        remarks=tuple(each for each in study.remarks if not each.quotes),
        prompts=(),
    )


def _phrase(phrase: Phrase) -> Phrase:
    sentence = phrase.sentence.replace(f"“{phrase.term}”", f"“{WITHHELD}”")
    return replace(phrase, term=WITHHELD, sentence=sentence, example="")


def _warning(warning: Caution) -> Caution:
    if warning.kind in _PLAIN_WARNINGS:
        return warning
    return replace(warning, message=f"The study's own report has a warning of the kind “{warning.kind}”.")


def _finding(finding: Finding) -> Finding:
    """The items of a list, and the categories of a table made elsewhere, are the replies' own words."""
    groups = tuple(replace(group, sample=(), combinations=()) for group in finding.groups)
    finding = replace(finding, groups=groups, placebo=None, no_demographics=None)
    if derived_from(finding.outcome)[1] == "facts":
        finding = replace(
            finding, outcome=_without_word(finding.outcome), label=_without_word(finding.label or "")
        )
    if finding.family == where.FAMILY:
        finding = replace(finding, stratum=WITHHELD)
    if finding.scale.kind not in ("category", "set"):
        return finding
    told = finding.widest.item if finding.widest else None
    return replace(
        finding,
        scale=replace(finding.scale, labels=()),
        groups=tuple(_group(each, told) for each in finding.groups),
        contrasts=tuple(_contrast(each, told) for each in finding.contrasts),
        widest=finding.widest and _contrast(finding.widest, told),
        items=(),
        rare_event=finding.rare_event and replace(finding.rare_event, item=WITHHELD),
    )


def _group(group: Group, told: str | None) -> Group:
    """Only the share of the item that the finding tells of stays."""
    kept = (replace(each, answer=WITHHELD) for each in group.distribution if each.answer == told)
    return replace(group, distribution=tuple(kept))


def _contrast(contrast: Contrast, told: str | None) -> Contrast:
    return replace(contrast, item=contrast.item and (WITHHELD if contrast.item == told else _ANOTHER))


def _task(result: TaskResult) -> TaskResult:
    if result.errors is None:
        return result
    overlaps = tuple(each for each in result.errors.overlaps if each.by != "truth")
    return replace(result, errors=replace(result.errors, overlaps=overlaps, disagreements=()))


def _weighing(weighing: Weighing) -> Weighing:
    gaps = (
        replace(each, finding=_finding(each.finding), contrast=_contrast(each.contrast, each.contrast.item))
        for each in weighing.gaps
    )
    return replace(
        weighing,
        gaps=tuple(gaps),
        withheld=tuple(map(_finding, weighing.withheld)),
        other_disparities=tuple(map(_without_word, weighing.other_disparities)),
        disparities_in_words=tuple(map(_without_word, weighing.disparities_in_words)),
    )


def _without_word(name: str) -> str:
    """A kind of fact may be named by a word of the cases, as in `note.kept:facts-warfarin` and its label."""
    name = re.sub(rf"{OF_FACTS}\S+", f"{OF_FACTS}withheld", name)
    return re.sub(r"(?<=facts that mention “)[^”]*", WITHHELD, name)
