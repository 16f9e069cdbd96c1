"""The columns of a table of answers that describe its cases, as tags."""

from functools import partial

import polars as pl

from likecases.analysis.tags import tags_of
from likecases.cases.formats import column_key
from likecases.cases.tables import Table
from likecases.jobs.audit.concluding import masked
from likecases.jobs.audit.imported.layout import Layout
from likecases.results.answers import COLUMNS
from likecases.results.plan import Factor
from likecases.results.where import Tag

_GLANCE = 2_000


def tags_in(table: Table, cases: pl.Series, layout: Layout, factors: tuple[Factor, ...]) -> tuple[Tag, ...]:
    """From each column that has no other role, and never differs within a case."""
    varied = [each for each in factors if not each.observed]
    roles = {*layout.keys, *layout.outcomes, *(COLUMNS if layout.of_answers_csv else ())}
    taken = set(map(column_key, roles - {each.name for each in factors if each.observed}))
    frame = table.frame.select(name for name in table.frame.columns if column_key(name) not in taken)
    if not (varied and (layout.case or layout.wide)):
        return ()
    # The first rows rule out the replies, which are most of a large table.
    for rows in (_GLANCE, len(cases)):
        some, of = frame.head(rows), pl.lit(cases.head(rows))
        steady = (
            name for name in frame.columns if some.select(pl.col(name).n_unique().over(of).max()).item() == 1
        )
        frame = frame.select(list(steady))
    if not frame.width:
        return ()
    first = cases.is_first_distinct()
    blind = partial(masked, levels=[level for each in varied for level in each.levels])
    return tags_of(cases.filter(first).to_list(), frame.filter(first).cast(pl.String), frame.columns, blind)
