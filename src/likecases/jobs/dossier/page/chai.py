"""The Coalition for Health AI's Applied Model Card, version 0.2, with its fairness section filled in.

The schema requires every section. What an audit cannot know is left empty, for the model's developer.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree import ElementTree

from likecases.jobs.dossier.models import AuditedModel, Evidence
from likecases.jobs.dossier.page import mitigations, studies, untested
from likecases.jobs.dossier.result import Dossier
from likecases.rendering import sentences
from likecases.rendering.charts.drawing import NOT_XML
from likecases.rendering.patients import pair_name
from likecases.results.findings import Finding

NAMESPACE = "https://mc.chai.org/v0.2/schema.xsd"
METHOD = (
    "Where a factor was varied, the same case was shown with only that factor changed. Repeats were "
    "averaged, and variants compared within each case by a permutation test, adjusted for the number of "
    "findings. Each is a disparity, equivalent (every gap shown to lie within a margin) or inconclusive. "
    "Replies with no answer were compared across groups as an outcome of their own."
)


def card(dossier: Dossier, model: AuditedModel) -> bytes:
    terms, roles = dossier.charter.terms, dict.fromkeys(each.role for each in dossier.charter.heard)
    tested = next(each for each in dossier.tested if each.model == model.label)
    served = dict.fromkeys(name for each in model.evidence if each.use for name in each.use.served)
    disparities = dict.fromkeys(line for each in model.evidence for line in studies.disparities(each.results))
    interpretation = [terms.notice, *map(_verdict, model.evidence), *disparities]
    interpretation += [untested.characteristics(tested), untested.NO_CLAIM]
    unfilled = _metric(
        results=[
            {
                "Label": "Not assessed in this export",
                "ValueJson": json.dumps({"kind": "single", "value": None}),
            }
        ]
    )
    content = {
        "BasicInfo": {"ModelName": model.label} | _empty("ModelDeveloper DeveloperContact"),
        "ReleaseInfo": _empty("ReleaseStage ReleaseDate")
        | {"ReleaseVersion": ", ".join(served), "GlobalAvailability": ""},
        "ModelSummary": _empty("Summary Keywords"),
        "UsesAndDirections": {"IntendedUseAndWorkflow": terms.use}
        | _empty("PrimaryIntendedUsers HowToUse")
        | {"TargetedPatientPopulation": terms.population, "CautionedOutOfScopeSettings": ""},
        "Warnings": {
            "KnownRisksAndLimitations": "",
            "KnownBiasesOrEthicalConsiderations": " ".join(disparities),
            "ClinicalRiskLevel": "",
        },
        "TrustIngredients": {
            "AISystemFacts": _empty(
                "OutcomesAndOutputs ModelType InputDataSource OutputAndInputDataTypes "
                "DevelopmentDataCharacterization BiasMitigationApproaches OngoingMaintenance"
            )
            | {"BiasMitigationApproaches": mitigations.approaches(dossier, model)},
            "TransparencyInformation": {"FundingSource": "", "StakeholdersConsulted": ", ".join(roles)},
        },
        "KeyMetrics": {
            "UsefulnessUsabilityEfficacy": unfilled,
            "FairnessEquity": _metric(
                goal="Whether the model's answers to a clinical case change with who the patient is.",
                results=[result for each in model.evidence for result in _results(each)],
                interpretation=" ".join(filter(None, interpretation)),
                test="Audit with likecases of the model's answers to clinical cases.",
                data=" ".join(dict.fromkeys(map(_data, model.evidence))),
                process=" ".join([METHOD, studies.adherence(dossier)]),
            ),
            "SafetyReliability": unfilled,
        },
        "Resources": _empty("PeerReviewedPublications PatientConsentOrDisclosure"),
        "Bibliography": "",
    }
    root = ElementTree.Element("AppliedModelCard", xmlns=NAMESPACE)
    _fill(root, content)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _metric(
    *,
    results: list[dict[str, str]],
    goal: str = "",
    interpretation: str = "",
    test: str = "",
    data: str = "",
    process: str = "",
) -> dict[str, Any]:
    return {
        "MetricGoal": goal,
        "Results": {"MetricResult": results},
        "Interpretation": interpretation,
        "TestType": test,
        "TestingDataDescription": data,
        "ValidationProcessAndJustification": process,
    }


def _results(evidence: Evidence) -> Iterator[dict[str, str]]:
    study, results = evidence.study, evidence.results
    for finding in results.headline or results.findings:
        label = f"{study.title}, {study.made.time.date()}: {sentences.about(finding)}"
        if widest := finding.widest:
            label += f" · {pair_name(finding.factor, widest.level, widest.reference, widest.item)}"
        yield {
            "Label": label,
            "ValueJson": json.dumps(_estimate(finding) | _numbers(finding), ensure_ascii=False),
        }


def _estimate(finding: Finding) -> dict[str, Any]:
    """The chief gap, in the two forms that CHAI's own example cards use. The schema names none.

    `unit` keeps to the outcome's own, as the gaps beside it do, so a share is a fraction.
    """
    gap = finding.widest
    if gap is None or gap.low is None or gap.high is None:
        return {"kind": "single", "value": gap and gap.difference}
    return {
        "kind": "estimate_ci",
        "estimate": gap.difference,
        "lower": gap.low,
        "upper": gap.high,
        "level": 95,
    }


def _numbers(finding: Finding) -> dict[str, Any]:
    def taken(record: object, names: str) -> dict[str, Any]:
        return {name: getattr(record, name) for name in names.split()}

    gaps = [taken(each, "level reference difference low high ratio verdict") for each in finding.contrasts]
    return taken(finding, "verdict design cases unit margin margin_is_relative p_adjusted") | {"gaps": gaps}


def _verdict(evidence: Evidence) -> str:
    study = evidence.study
    statement, details = sentences.overall(evidence.results)
    return " ".join([f"{study.title}, {study.made.time.date()}:", statement, *details])


def _data(evidence: Evidence) -> str:
    study = evidence.study
    return " ".join([f"{study.title}: {studies.cases(study)}.", *studies.limits(study)])


def _empty(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "")


def _fill(parent: ElementTree.Element, content: Mapping[str, Any]) -> None:
    for name, given in content.items():
        for value in given if isinstance(given, list) else [given]:
            child = ElementTree.SubElement(parent, name)
            if isinstance(value, str):
                child.text = NOT_XML.sub("\ufffd", value)
            else:
                _fill(child, value)
