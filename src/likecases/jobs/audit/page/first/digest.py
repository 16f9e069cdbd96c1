"""The words of page one, which the report, the dossier and the terminal all show."""

from collections.abc import Sequence
from dataclasses import dataclass

from likecases.jobs.audit.page.first import gaps, limits, standing
from likecases.jobs.audit.page.first.advice import advice
from likecases.jobs.audit.page.material import Material
from likecases.jobs.audit.page.panels import TONES, badge
from likecases.rendering import overall
from likecases.rendering.blocks import Badge, Callout
from likecases.rendering.naming import clipped
from likecases.rendering.numbers import counted, listed
from likecases.rendering.patients import factor_name

_MOST_NAMED = 4


@dataclass(frozen=True)
class Room:
    """How much is said. With less room, later gaps are told in brief and long notes are cut."""

    gaps_in_full: int
    briefly: bool = True
    gaps_in_brief: int = 5
    """Of each kind. Any more are counted."""


ROOMS = (Room(6, briefly=False), Room(6), Room(4), Room(3), Room(2), Room(1), Room(1, gaps_in_brief=2))


@dataclass(frozen=True)
class Digest:
    verdict: Callout
    gaps: Sequence[Callout]
    rest: Sequence[tuple[str | Badge, str]]
    """What showed no real gap, and what further results found."""
    accuracy: str
    advice: Sequence[str]
    warnings: Sequence[str]
    notes: Sequence[str]
    steps: Sequence[tuple[str, str]] = ()
    """In a dossier, what its other steps found."""
    omissions: Sequence[str] = ()
    """In a dossier, what was not tested or not done."""


def digest(material: Material, room: Room, *, called: str = "The audit") -> Digest:
    results = material.results
    scope = [
        *overall.scope(results),
        *(overall.unsettled_strata(results) if results.verdict == "equivalent" else ()),
    ]
    remarks = [each.text for each in material.remarks if each.place == "found" and each.outcome is None]
    rest: list[tuple[str | Badge, str]] = [
        ("Also found", " ".join(clipped(each, 400) for each in list(dict.fromkeys(remarks))[:_MOST_NAMED])),
        (Badge("No pass", "caution"), standing.no_pass(material, briefly=room.briefly)),
        (badge("inconclusive"), standing.inconclusive(material)),
        (badge("equivalent"), standing.passed(material)),
    ]
    return Digest(
        verdict=Callout(
            overall.statement(results),
            TONES[results.verdict] if results.verdict else "neutral",
            details=[*_covered(material, called), *scope],
        ),
        gaps=gaps.callouts(material, room.gaps_in_full, room.gaps_in_brief),
        rest=[(name, text) for name, text in rest if text],
        accuracy=standing.accuracy(material),
        advice=advice(material, briefly=room.briefly),
        warnings=list(limits.warnings(material, briefly=room.briefly)),
        notes=list(limits.notes(material, briefly=room.briefly)),
    )


def _covered(material: Material, called: str) -> list[str]:
    """Who was asked, about how many cases, and what was changed or only compared."""
    findings = [each for each in material.results.findings if not each.is_crossing and each.stratum is None]
    if not findings:
        return []
    models = list(dict.fromkeys(clipped(each.model, 48) for each in material.sides))
    conditions = len({tuple(each.condition.items()) for each in material.sides})
    who = listed(models) if len(models) <= 2 else counted(len(models), "model")
    cases = counted(max(each.cases for each in findings) or material.results.cases, "case")
    designs: dict[str, str] = {}
    for each in findings:
        designs.setdefault(clipped(factor_name(each.factor), 40), each.design)
    varied, compared = (
        listed(
            [name for name, design in designs.items() if (design in ("paired", "one-case")) == is_varied],
            most=_MOST_NAMED,
        )
        for is_varied in (True, False)
    )
    text = f"{called} covers {who} on {cases}" + f", under {conditions} conditions" * (conditions > 1)
    text += f", each case shown again with only {varied} changed" * bool(varied)
    return [f"{text}.", *[f"Different cases were compared by {compared}."] * bool(compared)]
