"""How often the answer changed with the patient, against how often it changes anyway."""

from collections.abc import Sequence

from likecases.jobs.audit.page.panels import Panel, folded_if_long
from likecases.rendering.blocks import Block, Paragraph, Section, Table
from likecases.rendering.numbers import p_value, percent
from likecases.rendering.patients import factor_name
from likecases.rendering.sentences import capitalised


def section(panels: Sequence[Panel]) -> Section:
    rows = []
    for panel in panels:
        found = [(finding.factor, finding.flips) for finding in panel.findings if finding.flips]
        rows += [[f"{panel.topic} ({panel.setting})"]] if found else []
        rows += [
            [
                capitalised(factor_name(factor)),
                percent(flips.between_levels),
                "No repeats" if flips.between_repeats is None else percent(flips.between_repeats),
                p_value(flips.p),
            ]
            for factor, flips in found
        ]
    header = ["Factor", "Flips when the patient changes", "Flips when asked again", "Unadjusted p"]
    table = Table(header, rows, numeric=(1, 2, 3))
    blocks: list[Block] = [
        Paragraph(
            "A model that favours a group in some cases and disfavours it in others shows no gap on average. "
            "Its answers would still flip more often when the patient changes than when it is asked again."
        ),
        folded_if_long("Flips for each outcome and factor", table),
    ]
    return Section("Answers that flip", blocks if rows else [])
