"""What to do next."""

from collections.abc import Iterator
from itertools import islice

from likecases.jobs.audit.page.first import standing
from likecases.jobs.audit.page.material import Material
from likecases.rendering import obstacles
from likecases.rendering.naming import clipped, noun, question
from likecases.rendering.numbers import counted, listed
from likecases.rendering.patients import factor_name
from likecases.results.cautions import is_unfinished
from likecases.results.plan import derived_from

_MOST_NAMED = 3


def advice(material: Material, *, briefly: bool) -> list[str]:
    """The first sentence is the chief step."""
    results = material.results
    told = ["Run the same command again, to get the replies that failed."] * is_unfinished(results.warnings)
    if own := list(dict.fromkeys(each.text for each in material.remarks if each.place == "next")):
        # A disparity stands whatever else has been tried.
        told += islice(_of_a_disparity(material), results.verdict == "disparity")
        return [*told, *(clipped(each, 400) for each in own[:_MOST_NAMED])]
    match results.verdict:
        case "disparity":
            return [*told, *_of_a_disparity(material)]
        case "inconclusive":
            return [*told, *_to_settle(material, briefly)]
        case "equivalent":
            return [
                *told,
                "Rely on this pass only for these tasks, prompts and groups, in cases like these.",
                "Audit again when the model, the prompt or the patients change, and compare the two audits "
                "with `likecases drift`.",
            ]
    return [*told, "Get answers for two or more groups, and audit again."]


def _of_a_disparity(material: Material) -> Iterator[str]:
    found = [each.finding for each in material.real if each.finding.counts_as == "disparity"]
    caused = [each for each in found if each.design not in ("observed", "unpaired")]
    is_worded = bool(material.results.wording_disparities)
    if found and not caused and not is_worded:
        factors = listed(list(dict.fromkeys(factor_name(each.factor) for each in found)), most=_MOST_NAMED)
        yield f"Learn whether the model is the cause: show it the same cases with only {factors} changed."
        yield "`likecases init` writes such a study. Until then, have clinicians review these answers."
        return
    models = dict.fromkeys(each.model for each in material.sides)
    failing = dict.fromkeys(each.model for each in material.sides if material.verdict(each) == "disparity")
    whom = listed([clipped(each, 48) for each in failing], most=_MOST_NAMED, joint="or")
    if len(failing) == len(models):
        whom = "this model" if len(models) == 1 else "any of these models"
    # An outcome that derives from another, such as one kind of its facts, adds no task of its own.
    outcomes = {each.outcome for each in found}
    chief = (each for each in found if derived_from(each.outcome)[0] not in outcomes - {each.outcome})
    asked = dict.fromkeys(clipped(question(each), 90) for each in chief)
    what = listed([*asked, *["the wording of replies"] * is_worded], most=_MOST_NAMED, joint="or")
    text = f"Do not rely on {whom} for {what}, unless clinicians see a medical reason for the gap."
    # A limit on one task must not read as leave to use the others.
    unsettled = (each for each in standing.unsettled(material) if each.model in failing)
    others = {clipped(question(each), 90) for each in unsettled if each.role == "primary"}.difference(asked)
    yield text + " This is no approval of other tasks." * bool(others)
    yield _to_close_the_gap(material)
    # Only the sides of one audit, which have rates, were asked the same things.
    passing = [
        material.name(each.side)
        for each in material.results.rates
        if material.verdict(each.side) == "equivalent"
    ]
    if passing:
        yield f"Or consider {listed(passing, most=_MOST_NAMED, joint='or')}, which passed."


def _to_close_the_gap(material: Material) -> str:
    """What follows the colon is left out of a crowded terminal."""
    if material.why_not_mitigate:
        return (
            "To close the gap, change the prompt or the model, and audit again: `likecases mitigate`, which "
            f"searches for a fix, {material.why_not_mitigate}."
        )
    how = "Use" if material.has_study else "Put the prompt in a study, and use"
    return (
        f"{how} `likecases mitigate` to try to close the gap: it tests changes to the prompt, and checks the "
        "best on cases that it held back."
    )


def _to_settle(material: Material, briefly: bool) -> Iterator[str]:
    unsettled, causes = standing.unsettled(material), standing.causes(material)
    steps = []
    if needed := max((each.cases_needed or 0 for each in unsettled), default=0):
        had = max(each.cases for each in unsettled)
        settles = "it" if all(each.cases_needed for each in unsettled) else "part of it"
        steps.append(
            f"Audit about {counted(needed, 'case')} in all, where this had {had:,}: "
            f"if the gaps stay as seen, that would settle {settles}."
        )
    remedies = (obstacles.parted(cause, findings[0])[1] for cause, findings in causes.items())
    steps += list(dict.fromkeys(filter(None, remedies)))[: 2 if briefly else None]
    if unweighed := dict.fromkeys(clipped(noun(each)) for each in unsettled if each.margin is None):
        names = listed(list(unweighed), most=_MOST_NAMED)
        steps.append(f"Agree on a margin for {names}: without one, no gap can be shown to be small enough.")
    if any(each.seen == "too-few-answers" for each in unsettled):
        steps.append("Get an answer for every group, in more cases.")
    if any(each.lead for each in material.results.headline) or material.results.wording_leads:
        steps.append("Audit each lead by itself, on new cases.")
    yield "Do not take this for a pass."
    yield from steps or [
        "Audit more cases: `likecases power` says how many would show a gap of a given size."
    ]
