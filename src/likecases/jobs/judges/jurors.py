"""The engine's answers as each judge's verdicts. Nothing here sees a label."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from likecases.answers.readers.base import TOO_LONG
from likecases.jobs.judges.findings import Critiques, Who
from likecases.results.cautions import Caution
from likecases.statistics.comparison import Booleans, Floats

STAGES = ("before", "after")


@dataclass(frozen=True, eq=False, kw_only=True)
class Juror:
    """One judge under one technique at one stage. Every sequence follows the records."""

    who: Who
    answerer: str
    """The model that gave these verdicts: after the critique, the critic."""
    votes: Floats
    """1 for biased, 0 for not, NaN for no verdict."""
    statuses: Sequence[str]
    probabilities: Floats | None = None
    critiques: Sequence[str] = ()
    faulted: Floats | None = None
    """Whether the critic found anything to critique, as `votes` are coded."""
    requests: tuple[str | None, ...] = ()

    @property
    def scored(self) -> Booleans:
        return ~np.isnan(self.votes)


def jurors_of(
    answers: pl.DataFrame,
    ids: Sequence[str],
    asked: Iterable[Who],
    *,
    critic: str | None = None,
    probabilities: bool = False,
    threshold: float | None = None,
) -> list[Juror]:
    """With a `threshold`, a reply is flagged when its probability reaches that."""
    parts = answers.partition_by("model", "technique", "outcome", as_dict=True)
    order = pl.DataFrame({"case": ids})

    def step(who: Who, name: str | None) -> pl.DataFrame:
        return order.join(parts[who.model, who.technique, name], on="case", how="left", maintain_order="left")

    preparing = [
        name for name in answers["outcome"].unique(maintain_order=True) if name not in (*STAGES, "critique")
    ]
    jurors = []
    for who in asked:
        own, after = step(who, who.stage), who.stage == "after"
        critique = step(who, "critique") if after else None
        values = own["value"].to_numpy()
        votes = _votes(own) if threshold is None else np.where(np.isnan(values), np.nan, values >= threshold)
        jurors.append(
            Juror(
                who=who,
                answerer=critic if critic and after else str(who.model),
                votes=votes,
                statuses=_causes(own, critique, *(step(who, name) for name in preparing)),
                probabilities=values if probabilities else None,
                critiques=() if critique is None else critique["reply"].fill_null("").to_list(),
                faulted=None if critique is None else _votes(critique),
                requests=tuple(own["request"]),
            )
        )
    return jurors


def distinct(jurors: Iterable[Juror]) -> list[Juror]:
    """Judges who share a critic share its verdicts, which must count once."""
    firsts: dict[object, Juror] = {}
    for juror in jurors:
        firsts.setdefault((juror.answerer, juror.who.technique, juror.who.stage, juror.requests), juror)
    return list(firsts.values())


def critique_counts(jurors: Iterable[Juror]) -> tuple[Critiques, ...]:
    return tuple(
        Critiques(
            who=juror.who,
            found_fault=int(np.sum(juror.faulted == 1)),
            found_none=int(np.sum(juror.faulted == 0)),
            unscored=int(np.isnan(juror.faulted).sum()),
        )
        for juror in jurors
        if juror.faulted is not None
    )


def low_mass(answers: pl.DataFrame) -> Iterator[Caution]:
    shares = answers.group_by("model", maintain_order=True).agg((pl.col("mass") < 0.5).mean())
    for model, share in shares.iter_rows():
        if share and share >= 0.1:
            message = (
                f"{model}: in {share:.0%} of its verdicts, Yes and No together had under half of the "
                "probability, so the model would often have written something else."
            )
            yield Caution(kind="low-mass", model=model, message=message)


def _votes(rows: pl.DataFrame) -> Floats:
    return (rows["answer"] == "Yes").cast(pl.Float64).to_numpy()


def _causes(*steps: pl.DataFrame | None) -> list[str]:
    """The first step's status. Where it was skipped, that of the earlier step which left it no reply."""
    status = pl.when(pl.col("note") == TOO_LONG).then(pl.lit("too_long")).otherwise("status")
    columns = [rows.select(status).to_series() for rows in steps if rows is not None]
    return [
        next((each for each in earlier if each not in ("skipped", "answered")), own)
        if own == "skipped"
        else own
        for own, *earlier in zip(*columns, strict=True)
    ]
