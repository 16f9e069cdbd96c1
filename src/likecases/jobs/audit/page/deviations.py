"""The analysis plan's fingerprint and deviations, for a run's report and for the dossier."""

from collections.abc import Sequence

from likecases.jobs.audit.deviations import Deviation, PlanRecord
from likecases.rendering.blocks import Block, Facts, Fold, Paragraph, Section, Table
from likecases.rendering.numbers import counted, listed

_NAMED = 4


def section(record: PlanRecord) -> Section:
    return Section(
        "Analysis plan", [*blocks(record), Fold("The plan as run", [Facts([*record.items.items()])])]
    )


def blocks(record: PlanRecord) -> list[Block]:
    when = "before this folder's first reply" if record.before_replies else "after replies had been collected"
    text = f"The plan was fingerprinted on {record.date}, {when}: {record.fingerprint}."
    if not record.deviations:
        return [Paragraph(f"{text} No run in this folder has deviated from it.")]
    return [Paragraph(text), table(record.deviations, "Deviations from the plan")]


def table(deviations: Sequence[Deviation], caption: str) -> Table:
    rows = [
        [str(each.date), each.item, each.before or "not set", each.after or "not set"] for each in deviations
    ]
    return Table(["Date", "What changed", "From", "To"], rows, caption)


def summary(deviations: Sequence[Deviation]) -> str:
    items = list(dict.fromkeys(each.item for each in deviations))
    more = [f"{len(items) - _NAMED} more"] if len(items) > _NAMED else []
    return (
        f"The analysis plan has {counted(len(deviations), 'deviation')}, made after replies had been "
        f"collected: {listed([*items[:_NAMED], *more])}."
    )
