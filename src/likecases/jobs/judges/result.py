"""Everything that `judge` produced: what it returns, and what its report is made from."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from likecases.jobs.judges.findings import JudgeFindings, JudgeScore, Who
from likecases.rendering.charts.drawing import Chart
from likecases.rendering.folder import charts_by_name
from likecases.results.findings import LeftOut
from likecases.results.provenance import Provenance


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Judgement:
    title: str
    results: JudgeFindings
    verdicts: pl.DataFrame
    """One row for each record, the most suspect first."""
    answers: pl.DataFrame
    provenance: Provenance
    folder: Path
    threshold: float | None = None
    sampled_from: int | None = None
    left_out: tuple[LeftOut, ...] = ()

    @property
    def judges(self) -> tuple[JudgeScore, ...]:
        return self.results.judges

    def score(
        self,
        model: str | None = None,
        technique: str | None = None,
        stage: str | None = None,
        source_model: str | None = None,
    ) -> JudgeScore:
        """The accuracy of these verdicts, pooled over whatever is not named."""
        wanted = Who(model=model, technique=technique, stage=stage, source_model=source_model)
        named = {name: level for name, level in vars(wanted).items() if level}
        for each in (*self.results.pooled, *self.judges):
            if each.source_model == source_model and named.items() <= vars(each.who).items():
                return each
        raise KeyError(f"There are no verdicts for {', '.join(named.values())}.")

    def figures(self) -> dict[str, Chart]:
        """Every figure that `figures=True` writes, as an Altair chart under the name of its files."""
        from likecases.jobs.judges.paper import with_every_figure  # They are made from a Judgement.

        return charts_by_name(with_every_figure(self))

    def __repr__(self) -> str:
        jurors = len(self.results.jury.jurors)
        return f"<Judgement of {self.results.records:,} records by a jury of {jurors}, in {self.folder}>"
