"""What the dossier takes from each search for a fix."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from likecases.results.mitigation import Mitigation, mitigation_in


@dataclass(frozen=True, kw_only=True)
class MitigationSummary:
    """A finished `mitigate`. It changes no verdict: the audits are of the prompts that they asked."""

    folder: str
    title: str
    model: str
    date: datetime.date
    chosen: str | None
    confirmed: bool
    summary: tuple[str, ...]
    text: str | None
    """What to deploy, if a fix was confirmed."""

    def without_patient_text(self) -> "MitigationSummary":
        """The verdict alone. Further sentences may quote a reply, and a helper's fix may quote a case."""
        return replace(self, summary=self.summary[:1], text=None)


def mitigations_in(paths: Mapping[str, Path]) -> tuple[MitigationSummary, ...]:
    """Of these folders by their names, the oldest first."""
    found = (_summary(result, name) for name, path in paths.items() if (result := mitigation_in(path)))
    return tuple(sorted(found, key=lambda each: (each.date, each.folder)))


def _summary(result: Mitigation, folder: str) -> MitigationSummary:
    return MitigationSummary(
        folder=folder,
        title=result.title,
        model=result.unfixed.findings[0].model,
        date=result.provenance.time.date(),
        chosen=result.chosen,
        confirmed=result.confirmed,
        summary=result.summary,
        text=result.fix.text if result.fix and result.confirmed else None,
    )
