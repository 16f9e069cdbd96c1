"""The items of TRIPOD-LLM that an audit can fill.

They are numbered as in Gallifant et al. (2025), "The TRIPOD-LLM reporting guideline for studies using large
language models". The topics are paraphrases, so the published checklist has the last word.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from likecases.jobs.dossier.gathering import AuditSummary
from likecases.jobs.dossier.page import chai, clinicians, studies, untested
from likecases.jobs.dossier.result import Dossier
from likecases.rendering import sentences
from likecases.rendering.numbers import counted, listed

COLUMNS = ["item", "topic", "study", "answer", "left to the authors"]

Row = tuple[str, str, str, str, str]


def items(dossier: Dossier) -> list[Row]:
    """A row for each item that has an answer, and for each study where the answer is a study's."""
    terms = dossier.charter.terms
    patients = [each for each in dossier.charter.heard if each.role == "Patients"]

    def each(tell: Callable[[AuditSummary], Iterable[str]]) -> dict[str, Iterable[str]]:
        return {study.folder: tell(study) for study in dossier.studies}

    checklist: list[tuple[str, str, Mapping[str, Iterable[str]], str]] = [
        (
            "1",
            "Title",
            {"": [f"{dossier.title}.", terms.notice]},
            "Name the task, the population and the outcome.",
        ),
        ("3b", "Population and intended use", {"": [terms.population, terms.use]}, "Current practice."),
        (
            "4",
            "Objectives",
            {"": [terms.purpose, *(row.hypothesis for row in dossier.charter.hypotheses)]},
            "",
        ),
        ("5a", "Sources of data", each(_sources), "Why these cases; the model's training data."),
        ("5b", "Description of the data", each(_design), "Language and country."),
        ("5e", "Missing data", each(_missing), ""),
        (
            "6a",
            "Model and version",
            each(lambda s: map(studies.model, s.made.models)),
            "Last date of training.",
        ),
        ("6c", "Inference settings", each(_settings), "How the prompts were engineered."),
        ("6d", "Outputs", each(_outputs), ""),
        ("7c", "Outcomes, dates and metrics", each(_evaluation), ""),
        ("7e", "Comparisons", {"": map(clinicians.result, dossier.clinicians)}, "Who the clinicians were."),
        ("12", "Compute", each(_compute), "Hardware."),
        ("14c", "Protocol", each(_protocol), "Where the protocol can be read."),
        ("14f", "Code", each(_software), "Where the study file can be had."),
        (
            "15",
            "Patient involvement",
            {
                "": [
                    f"Patients had a voice in the audit's charter: {row.who or 'not named'}."
                    for row in patients
                ]
            },
            "What they did.",
        ),
        ("17", "Performance", each(_findings), ""),
        ("19a", "Interpretation and fairness", each(_verdict), "Comparison with earlier studies."),
        ("19b", "Limitations", {"": _limits(dossier), **each(studies.limits)}, ""),
        ("19d", "Intended use and oversight", {"": [terms.use]}, ""),
    ]
    return [
        (item, topic, folder, answer, rest)
        for item, topic, answers, rest in checklist
        for folder, lines in answers.items()
        if (answer := " ".join(dict.fromkeys(filter(None, lines))))
    ]


def _sources(study: AuditSummary) -> list[str]:
    return [*(f"{each.name} (SHA-256 {each.sha256})." for each in study.made.sources), *study.notes]


def _design(study: AuditSummary) -> Iterator[str]:
    yield f"{studies.cases(study)}."
    for finding in (each for each in study.results.findings if not each.is_crossing):
        how = "observed" if finding.design == "observed" else "varied"
        yield f"{finding.factor} ({how}): {', '.join(group.level for group in finding.groups)}."


def _missing(study: AuditSummary) -> Iterator[str]:
    counts = sum((Counter(each.last_attempts) for each in study.results.statuses), Counter[str]())
    yield f"Answers by status: {', '.join(f'{status} {count:,}' for status, count in counts.items())}."
    yield f"None was imputed. Cases left out: {study.left_out:,}."


def _settings(study: AuditSummary) -> Iterator[str]:
    for use in study.made.models:
        settings = ", ".join(f"{name} {value}" for name, value in use.settings.items())
        yield f"{use.name}: {settings or 'no settings were sent for the whole study'}."
    plan = study.plan.items if study.plan else {}
    for name, value in plan.items():
        if name in ("seed", "repeats") or name.startswith(("settings of ", "condition ")):
            yield f"{name}: {value}."
    if study.made.models:
        yield "The study's report gives each prompt with its settings."


def _outputs(study: AuditSummary) -> Iterator[str]:
    for finding in (each for each in study.results.findings if each.role not in ("unanswered", "check")):
        yield f"{finding.outcome}: {', '.join(filter(None, [finding.scale.kind, finding.unit]))}."


def _evaluation(study: AuditSummary) -> Iterator[str]:
    for finding in (each for each in study.results.findings if each.role not in ("unanswered", "check")):
        yield f"{finding.outcome}: {sentences.topic(finding)}, with {sentences.margin(finding)}."
    for use in (each for each in study.made.models if each.first_reply):
        yield f"{use.name} replied from {use.first_reply} to {use.last_reply}."
    yield f"{chai.METHOD} Alpha was {study.results.alpha:g}, and the adjustment {study.results.adjust}."


def _compute(study: AuditSummary) -> Iterator[str]:
    for use in study.made.models:
        tokens = f"{use.input_tokens:,} tokens in and {use.output_tokens:,} out"
        yield f"{use.name}: {counted(use.requests, 'request')}, {tokens}."


def _protocol(study: AuditSummary) -> Iterator[str]:
    if plan := study.plan:
        when = "before" if plan.before_replies else "after"
        yield f"The plan was fingerprinted on {plan.date}, {when} the first reply: {plan.fingerprint}."
        yield f"Deviations: {listed([*dict.fromkeys(each.item for each in plan.deviations)]) or 'none'}."


def _software(study: AuditSummary) -> list[str]:
    return [f"{name} {version}." for name, version in study.made.versions.items()]


def _findings(study: AuditSummary) -> Iterator[str]:
    for finding in sentences.gravest_first(study.results.headline):
        yield f"{sentences.setting(finding.model, finding.condition)}: {sentences.headline(finding)}"
    yield from studies.wording(study.results)


def _verdict(study: AuditSummary) -> list[str]:
    statement, details = sentences.overall(study.results)
    return [statement, *details]


def _limits(dossier: Dossier) -> list[str]:
    missed = {(row.outcome, row.factor) for each in dossier.tested for row in each.untested_hypotheses}
    hypotheses = [f"Hypotheses of the charter that were not tested: {len(missed)}."] * bool(missed)
    return [*untested.characteristics_by_model(dossier.tested), *hypotheses, "Not covered:", *untested.LIMITS]
