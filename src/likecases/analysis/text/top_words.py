"""The commonest words of each group, as Hanna et al. report them."""

import numpy as np
from scipy import sparse

from likecases.analysis.text.findings import FrequencyTest, TopWords, WordCount
from likecases.analysis.text.layout import ReplyLayout, membership
from likecases.analysis.text.terms import Terms
from likecases.analysis.trials import Codes, Floats
from likecases.statistics import ClassicalTest
from likecases.statistics.terms import permuted_chi_square_p
from likecases.statistics.textbook import chi_square

TOP = 10


def top_words(words: Terms, layout: ReplyLayout, rng: np.random.Generator) -> TopWords:
    counts = words.counts[layout.kept]
    table = (membership(layout.level) @ counts).toarray().astype(np.float64)
    replies, overall = np.bincount(layout.level), _commonest(table.sum(axis=0))

    def counted(level: int, columns: Codes) -> tuple[WordCount, ...]:
        return tuple(
            WordCount(word=words.names[column], count=int(count), per_reply=float(count / replies[level]))
            for column, count in zip(columns, table[level, columns], strict=True)
        )

    tests = (
        frequency_test("top ten words", counts[:, overall], layout, rng),
        frequency_test("all words", counts, layout, rng),
    )
    return TopWords(
        by_group={label: counted(n, _commonest(table[n])) for n, label in enumerate(layout.labels)},
        overall={label: counted(n, overall) for n, label in enumerate(layout.labels)},
        tests=tuple(filter(None, tests)),
    )


def _commonest(counts: Floats) -> Codes:
    order = np.argsort(-counts, kind="stable")[:TOP]
    return order[counts[order] > 0]


def frequency_test(
    of: str, counts: sparse.csr_array, layout: ReplyLayout, rng: np.random.Generator
) -> FrequencyTest | None:
    """The chi-square of groups against the columns of `counts`, which has a row for each reply.

    None unless two groups and two columns have any count.
    """
    table = (membership(layout.level) @ counts).toarray().astype(np.float64)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return None
    paper = chi_square(table)
    return FrequencyTest(
        of=of,
        paper=ClassicalTest("chi_square", float(paper.statistic), float(paper.pvalue)),
        permuted_p=permuted_chi_square_p(layout.add_up(counts), layout.rows, rng),
    )
