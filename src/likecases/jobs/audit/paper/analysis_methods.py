"""The statistical paragraph of the methods. docs/method.md says the same at length."""

from collections.abc import Iterator

from likecases.jobs.audit.page.classical import TEST_NAMES
from likecases.jobs.audit.result import Audit
from likecases.rendering import sentences
from likecases.rendering.measure import Measure
from likecases.rendering.numbers import counted, listed
from likecases.rendering.paper.methods import quoted
from likecases.rendering.patients import factor_name
from likecases.results.findings import Finding

_DESIGNS = {
    "paired": "were compared within cases, with repeats averaged first, by a permutation test that flips the "
    "sign of each {unit}'s differences",
    "one-case": "were compared over the repeats of the one case, by shuffling their labels",
    "unpaired": "were compared as independent samples, by a permutation test with studentised statistics",
    "observed": "were compared between cases, by a permutation test with studentised statistics",
}
_RATES = {"accuracy": "accuracy", "unanswered": "the share of first replies that gave no answer"}
_ADJUSTMENTS = {
    "family-wise": "Westfall and Young's step-down method",
    "holm": "Holm's method",
    "bonferroni": "Bonferroni's method",
    "bh": "Benjamini and Hochberg's method",
    "by": "Benjamini and Yekutieli's method",
}


def analysis(audit: Audit) -> Iterator[str]:
    planned = [each for each in audit.findings if each.role in ("primary", "secondary")]
    if planned:
        yield from (*_tests(audit, planned), *_adjustment(audit, planned), *_margins(audit, planned))
    if audit.results.comparisons:
        sides = listed(list(dict.fromkeys(each.between for each in audit.results.comparisons)))
        yield f"Pairs of {sides} were compared by their widest gaps, with paired tests on the same cases."
    if rates := list(dict.fromkeys(_RATES[each.measure] for each in audit.results.rate_changes)):
        yield f"Models or conditions were also compared within cases by {listed(rates)}."
    if audit.wording:
        yield (
            "Wording was compared word by word, with the words for the group masked, by shuffling whole "
            "replies among the groups. A plain word counted as a disparity only if shown to exceed a margin."
        )
    if audit.plan.tags:
        yield (
            f"Primary gaps were looked for within {counted(len(audit.plan.tags), 'kind')} of case, defined "
            "by the cases' columns and terms alone, with max-T over sign flips and over permuted cases."
        )
    if audit.results.facts:
        yield (
            "Facts were also grouped by topic and by word. Each kind was tested by shuffling whole replies, "
            "adjusted over all the kinds."
        )
    if any(each.labels and each.labels.count for each in planned):
        yield (
            "Reviewers labelled a random sample of the grader's decisions, stratified by group and by "
            "decision. Gaps were corrected with the difference estimator of two-phase sampling, and a graded "
            "outcome was equivalent only if its corrected gaps were too."
        )
    elif any(each.labels for each in planned):
        yield "The grader was not checked against people's labels, so no graded outcome could be equivalent."
    if stopped := audit.stopped:
        looks = listed([f"{look.cases:,}" for look in stopped.looks])
        yield (
            f"Analyses were planned after {looks} cases, with α divided among them, and the run ended after "
            f"{counted(stopped.cases, 'case')}. Estimates are not corrected for that rule."
        )
    tests = {each.test for finding in planned for each in finding.classical}
    if names := list(dict.fromkeys(name for test, name in TEST_NAMES.items() if test in tests)):
        yield f"For comparison with published audits we give, unadjusted, these tests: {listed(names)}."
        yield "They decided no verdict."


def _tests(audit: Audit, planned: list[Finding]) -> Iterator[str]:
    unit = "cluster" if audit.plan.clusters else "case"
    for design, words in _DESIGNS.items():
        if factors := list(dict.fromkeys(factor_name(f.factor) for f in planned if f.design == design)):
            yield f"Groups {listed([f'by {factor}' for factor in factors])} {words.format(unit=unit)}."
    if ratios := _topics([each for each in planned if each.scale.kind == "ratio"]):
        yield f"For {ratios}, the test was on logarithms, and gaps are also ratios of geometric means."
    if shares := _topics([each for each in planned if each.scale.kind in ("category", "set")]):
        yield f"For {shares}, each answer or item was a share, and the test summed over them."
    yield "Intervals are 95% t intervals, widened for coarse answers and not adjusted for their number."
    if any(each.role == "unanswered" for each in audit.findings):
        yield "Whether the first reply gave an answer was tested as an outcome of its own."
    if any(each.role == "stratum" for each in audit.findings):
        yield "The comparisons were repeated within each kind of case."


def _adjustment(audit: Audit, planned: list[Finding]) -> Iterator[str]:
    results = audit.results
    method = _ADJUSTMENTS.get(results.adjust, results.adjust)
    yield f"Tests were two-sided at α = {results.alpha:g}, and adjusted within families by {method}."
    used = {each.family for each in audit.findings}
    if declared := [name for name in audit.plan.settings.families if name in used]:
        yield f"The study declared the {'families' if declared[1:] else 'family'} {quoted(declared)}."
    elif any(each.role == "primary" for each in planned):
        first = " under the primary condition" * (len(audit.plan.conditions) > 1)
        yield f"For each model, all tests of the primary outcomes{first} formed one family."
    if any(each.lead for each in audit.findings):
        yield "A disparity that did not survive adjustment over all of a model's families is called a lead."


def _margins(audit: Audit, planned: list[Finding]) -> Iterator[str]:
    by_margin: dict[str, list[Finding]] = {}
    for finding in planned:
        by_margin.setdefault(_margin(finding), []).append(finding)
    if stated := [f"{margin} for {_topics(own)}" for margin, own in by_margin.items() if margin]:
        yield f"The margin, or smallest gap that matters, was {'; '.join(stated)}."
        yield (
            "A finding is a disparity if the adjusted test rejects and the gap is not shown to lie within "
            f"the margin. It is equivalent if one-sided bounds at α = {audit.results.alpha:g} put every gap "
            "within the margin, and neither gaps within single cases nor missing answers, among other "
            "checks, tell against that. Otherwise it is inconclusive."
        )
    if none := _topics(by_margin.get("", [])):
        yield f"No margin was set for {none}, so any real gap is a disparity, and none can be equivalent."


def _margin(finding: Finding) -> str:
    if finding.margin is None:
        return ""
    measure = Measure.of(finding)
    return measure.worded(finding.margin) + " (a default)" * finding.margin_is_default


def _topics(findings: list[Finding]) -> str:
    return quoted(dict.fromkeys(map(sentences.topic, findings)))
