"""findings.csv: every gap between two levels, for a spreadsheet or a statistics package."""

import polars as pl

from likecases.jobs.audit.result import Audit

_OF_THE_CONTRAST = {"exceeds_margin": pl.Boolean, "worst_low": pl.Float64, "worst_high": pl.Float64}
_OF_THE_FINDING = dict.fromkeys(("label", "design", "role"), pl.String) | dict.fromkeys(
    ("margin_is_default", "margin_is_relative", "lead"), pl.Boolean
)


def contrast_table(audit: Audit) -> pl.DataFrame:
    """`Audit.contrasts`, with the further fields that a row needs to be read alone."""
    rows = [
        {name: getattr(contrast, name) for name in _OF_THE_CONTRAST}
        | {name: getattr(finding, name) for name in _OF_THE_FINDING}
        | {"withheld": "; ".join(finding.withheld) or None, "finding.verdict": finding.verdict}
        for finding in audit.findings
        for contrast in finding.contrasts
    ]
    schema = {**_OF_THE_CONTRAST, **_OF_THE_FINDING, "withheld": pl.String, "finding.verdict": pl.String}
    return audit.contrasts.hstack(pl.DataFrame(rows, schema=schema))
