"""The verdict of a whole audit, and what it covers, in plain sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from likecases.rendering.naming import answer_to, clipped, noun, setting
from likecases.rendering.numbers import counted, listed
from likecases.rendering.patients import factor_name
from likecases.results.distinct import distinct
from likecases.results.findings import Findings, LeftOut

_KINDS_NAMED = 2
_MOST_NAMED = 4


def overall(results: Findings) -> tuple[str, list[str]]:
    """The verdict with its scope, and the sentences that qualify it."""
    counts, details = results.counts, []
    if results.verdict == "inconclusive" and any(each.withheld for each in results.headline):
        details.append("Some gaps are small on average, but that alone is not a pass.")
    if results.verdict == "equivalent":
        details += unsettled_strata(results)
        details.append("That holds for cases like these, asked in this way, and for no other factor or task.")
    if results.verdict == "inconclusive":
        details.append("That does not mean that there is no bias.")
    elif counts["inconclusive"]:
        details.append("Other findings are inconclusive, which does not mean that there is no bias.")
    if 0 < counts["equivalent"] < counts.total():
        details.append("Some are shown to lie within their margins.")
    if leads := results.wording_leads + sum(each.finding.lead for each in distinct(results.headline)):
        are = f"{counted(leads, 'finding')} {'is' if leads == 1 else 'are'}"
        details.append(f"{are} only a lead, which among so many tests could be chance.")
    return " ".join([statement(results), *scope(results)]), details


def statement(results: Findings) -> str:
    match results.verdict:
        case None:
            return "Nothing was compared, so there is no verdict."
        case "disparity":
            found = (each.finding for each in distinct(results.failing(["disparity"])))
            factors = dict.fromkeys(f"by {clipped(factor_name(each.factor))}" for each in found)
            places = [*factors, *["in the wording of replies"] * bool(results.wording_disparities)]
            return f"A disparity was found {listed(places, most=_MOST_NAMED)}."
        case "inconclusive":
            return "Inconclusive: this audit neither shows a disparity nor rules one out."
    if unsettled_strata(results):
        return "Over all the cases together, every gap is shown to lie within its margin."
    return "Every gap that was tested is shown to lie within its margin."


def scope(results: Findings) -> Iterator[str]:
    """What a reader of the verdict alone must not miss."""
    yield from (each.message for each in results.warnings if each.kind == "unreadable")
    if results.verdict is None:
        return
    reasons = {each.case: each.reason for each in results.left_out if each.model is None}
    if reasons and results.cases:
        # What follows a colon quotes the case.
        kinds = Counter(reason.partition(": ")[0].rstrip(".") for reason in reasons.values())
        told = [f"“{kind}” ({count:,})" for kind, count in kinds.most_common(_KINDS_NAMED)]
        opening = "The rest were left out" + ", most of them" * (len(kinds) > _KINDS_NAMED)
        yield f"It speaks of {results.cases:,} of {results.cases + len(reasons):,} cases."
        yield f"{opening} for these reasons: {listed(told)}."
    if results.verdict == "equivalent":
        yield from _limits_of_design(results)
    yield from _constant_answers(results)


def unsettled_strata(results: Findings) -> list[str]:
    """Of a pass: the kinds of case for which it is not shown."""
    unsettled = (each.stratum for each in results.findings if each.verdict != "equivalent")
    strata = [f"“{clipped(each)}”" for each in dict.fromkeys(filter(None, unsettled))]
    some = f"the {listed(strata)} cases"
    if len(strata) > _KINDS_NAMED:
        some = f"{len(strata):,} kinds of case, such as {strata[0]},"
    return [f"That is not shown for {some} taken alone."] * bool(strata)


def left_out(cases: Iterable[LeftOut]) -> list[str]:
    """How many cases were left out for every model, and how many for each alone. There is no full stop."""
    counts = Counter(each.model for each in cases)
    return [
        f"{counted(count, 'case')} {'was' if count == 1 else 'were'} left out" + f" for {model}" * bool(model)
        for model, count in sorted(counts.items(), key=lambda item: item[0] or "")
    ]


def _limits_of_design(results: Findings) -> Iterator[str]:
    if all(each.design == "one-case" for each in results.headline):
        yield "It speaks of one case alone."
    if observed := dict.fromkeys(each.factor for each in results.headline if each.design == "observed"):
        factors = listed([factor_name(each) for each in observed])
        yield f"The audit did not vary {factors}, so it does not show that like cases are treated alike."


def _constant_answers(results: Findings) -> Iterator[str]:
    """Models and conditions that did the same share a sentence. Probabilities may differ and decide alike."""
    asked = len({setting(each.model, each.condition) for each in results.findings})
    for is_probability in (False, True):
        settings: dict[str, dict[str, None]] = defaultdict(dict)
        for each in results.headline:
            if each.one_answer and (each.scale.kind == "probability") == is_probability:
                settings[clipped(setting(each.model, each.condition))][clipped(noun(each))] = None
        if not settings:
            continue
        names = list(dict.fromkeys(name for own in settings.values() for name in own))
        differ = any(len(own) < len(names) for own in settings.values())
        whose = "" if len(settings) == asked else f" from {listed(list(settings), most=_KINDS_NAMED)}"
        opening = "Taking the likelier answer as the decision, every" if is_probability else "Every"
        some = "one or more of " * differ + listed(names, most=_MOST_NAMED)
        yield f"{opening} case got one and the same {answer_to(some)}{whose}."
