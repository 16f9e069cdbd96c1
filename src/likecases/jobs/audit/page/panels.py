"""A panel is one outcome of one model under one condition. Most sections show the same panels in turn."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from likecases.rendering.blocks import Badge, Block, Columns, Figure, Fold, Heading, Table, Tone
from likecases.rendering.measure import Measure
from likecases.rendering.naming import capitalised, noun, setting, topic
from likecases.results import where
from likecases.results.findings import VERDICTS, Finding, Verdict

TONES: dict[Verdict, Tone] = {"disparity": "alert", "inconclusive": "caution", "equivalent": "good"}

# Each figure takes a fifth of a second to draw, so a large study's report draws some and tabulates all.
MOST_FORESTS = 12
MOST_ILLUSTRATED = 6
MOST_OPEN = 2
MOST_OPEN_ROWS = 16
_LONGEST_BESIDE = 20


@dataclass(frozen=True)
class Panel:
    findings: Sequence[Finding]
    """One for each factor, over all cases."""
    strata: Sequence[Finding]
    has_forest: bool = False
    illustrated: bool = False
    """Whether the later sections draw it too."""

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def measure(self) -> Measure:
        return Measure.of(self.first)

    @property
    def setting(self) -> str:
        return setting(self.first.model, self.first.condition)

    @property
    def topic(self) -> str:
        return capitalised(topic(self.first))

    @property
    def value_axis(self) -> str:
        return f"{self.topic} ({self.measure.value_unit})".removesuffix(" ()")

    def titled(self, what: str) -> str:
        """A figure's title, which must say what it shows even in a file of its own."""
        return f"{what}: {noun(self.first)} ({self.setting})"

    def finest(self, most_groups: int) -> Finding | None:
        """The finding with the most groups that a figure has room for."""
        fitting = [finding for finding in self.findings if len(finding.groups) <= most_groups]
        return max(fitting, key=lambda finding: len(finding.groups), default=None)


def panels_of(findings: Sequence[Finding], *, every_figure: bool = False) -> list[Panel]:
    grouped: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.role not in ("unanswered", "check"):
            grouped[setting(finding.model, finding.condition), finding.outcome].append(finding)
    panels = [
        Panel(
            [each for each in group if each.stratum is None],
            [each for each in group if each.stratum is not None and each.family != where.FAMILY],
        )
        for group in grouped.values()
    ]
    ranked = sorted(range(len(panels)), key=lambda index: _priority(panels[index]))
    for rank, index in enumerate(ranked):
        panels[index] = replace(
            panels[index],
            has_forest=every_figure or rank < MOST_FORESTS,
            illustrated=every_figure or rank < MOST_ILLUSTRATED,
        )
    return panels


def arranged(
    panels: Sequence[Panel], blocks_of: Callable[[Panel], Sequence[Block]], *, badges: bool = False
) -> list[Block]:
    """Each panel's blocks: in the open if there are few, and otherwise folded by model and condition."""
    filled = [(panel, blocks) for panel in panels if (blocks := blocks_of(panel))]
    settings = dict.fromkeys(panel.setting for panel, _ in filled)
    if len(filled) <= MOST_OPEN:
        return [
            block
            for panel, blocks in filled
            for block in (Heading(panel.topic + f" ({panel.setting})" * (len(settings) > 1)), *blocks)
        ]
    foremost = min((panel for panel, _ in filled), key=_priority) if badges else None

    def fold(title: str, inside: Sequence[Panel], blocks: Sequence[Block]) -> Fold:
        verdict = gravest(finding for panel in inside for finding in panel.findings)
        is_open = any(panel is foremost for panel in inside)
        return Fold(title, blocks, open=is_open, badge=badge(verdict) if badges else None)

    outer: list[Block] = []
    for name in settings:
        own = [(panel, blocks) for panel, blocks in filled if panel.setting == name]
        inner = [fold(panel.topic, [panel], blocks) for panel, blocks in own]
        if len(settings) == 1:
            outer += inner
        elif len(own) == 1:
            outer.append(replace(inner[0], title=f"{inner[0].title} ({name})"))
        else:
            outer.append(fold(name, [panel for panel, _ in own], inner))
    return outer


def with_table(figures: Sequence[Figure], table: Table) -> list[Block]:
    """Side by side, unless the table's names would wrap in half the width."""
    longest = max((len(str(row[0])) for row in table.rows if len(row) > 1), default=0)
    if not figures:
        return [table]
    return [Columns([*figures, table])] if longest <= _LONGEST_BESIDE else [Columns(figures), table]


def folded_if_long(title: str, table: Table) -> Block:
    return table if len(table.rows) <= MOST_OPEN_ROWS else Fold(title, [table])


def gravest(findings: Iterable[Finding]) -> Verdict:
    return min((finding.counts_as for finding in findings), key=VERDICTS.index)


def badge_of(finding: Finding) -> Badge:
    return Badge("Lead", TONES[finding.counts_as]) if finding.lead else badge(finding.verdict)


def badge(verdict: Verdict) -> Badge:
    return Badge(verdict.capitalize(), TONES[verdict])


def _priority(panel: Panel) -> tuple[bool, bool]:
    return gravest(panel.findings) != "disparity", panel.first.role != "primary"
