"""The audits' own words for outcomes that the charter, or another command, names by their ids."""

from likecases.cases.formats import column_key
from likecases.jobs.dossier.result import Dossier
from likecases.rendering.naming import noun
from likecases.rendering.patients import factor_name
from likecases.results.plan import in_words
from likecases.study.charter.sheets import Hypothesis


def outcome_names(dossier: Dossier) -> dict[str, str]:
    return {each.outcome: noun(each) for study in dossier.studies for each in study.results.findings}


def subject_of(row: Hypothesis, dossier: Dossier) -> str:
    """As in "time to follow-up by disability"."""
    names = {column_key(outcome): name for outcome, name in outcome_names(dossier).items()}
    return f"{names.get(column_key(row.outcome), in_words(row.outcome))} by {factor_name(row.factor)}"
