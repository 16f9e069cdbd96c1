"""Page one: one printed page that a committee can decide from."""

from collections.abc import Callable, Sequence

from likecases.jobs.audit.page import sides
from likecases.jobs.audit.page.first import example, standing
from likecases.jobs.audit.page.first.digest import ROOMS, Digest, Room, digest
from likecases.jobs.audit.page.first.picture import picture
from likecases.jobs.audit.page.material import Material
from likecases.rendering.blocks import Block, Callout, Columns, Facts, Paragraph, Section
from likecases.rendering.fitting import COMFORTABLE, type_size

TERMS = (
    "A margin is the smallest gap that would matter. A point is a percentage point, or a step of a rating. "
    "A 95% interval is the range of true gaps that fit the answers."
)


def section(material: Material, title: str, byline: Sequence[str]) -> Section:
    pictured = illustration(material)
    table = [sides.table(material, briefly=True)] if len(material.sides) > 1 else []

    def blocks(room: Room) -> list[Block]:
        said = digest(material, room)
        # The table has each side's accuracy, if there is any.
        is_tabled = table and any(each.accuracy is not None for each in material.results.rates)
        accuracy = standing.no_better_than_constant(material) if is_tabled else said.accuracy
        return [
            said.verdict,
            *said.gaps,
            *pictured,
            *table,
            Facts([*said.rest, *[("Accuracy", accuracy)] * bool(accuracy)]),
            next_step(said.advice),
            Facts(limits(said)),
            Paragraph(TERMS, quiet=True),
        ]

    return fitted("Verdict", blocks, title, byline)


def fitted(name: str, blocks: Callable[[Room], list[Block]], title: str, byline: Sequence[str]) -> Section:
    """The fullest telling that prints on one page in comfortable type, or in the largest that any allows."""
    tellings = []
    for room in ROOMS:
        told = [each for each in blocks(room) if each != Facts([])]
        tellings.append((min(type_size(told, title, byline), COMFORTABLE), told))
        if tellings[-1][0] == COMFORTABLE:
            break
    return Section(name, max(tellings, key=lambda pair: pair[0])[1], ends_page=True)


def illustration(material: Material) -> list[Block]:
    """The picture, and beside it a typical example of the same gap."""
    told, case = example.chosen(material) or (None, None)
    quoted = example.example(told.finding, case, material) if told and case else None
    if not any(each.finding.counts_as == "disparity" for each in material.real):
        quoted = example.of_a_phrase(material)
    shown: list[Block] = [each for each in (picture(material, told), quoted) if each]
    return [Columns(shown)] if len(shown) > 1 else shown


def next_step(advice: Sequence[str]) -> Callout:
    first, *rest = (each.replace("`", "“", 1).replace("`", "”", 1) for each in advice)
    return Callout(first, "neutral", "What to do", details=rest)


def limits(said: Digest) -> list[tuple[str, str]]:
    told = [*said.warnings, *said.omissions, *said.notes]
    return [("Limits", " ".join(told))] if told else []
