"""Which cases screen the candidates, and which are kept to confirm one.

The split follows from the cases alone, never from a seed or an answer, and the folder remembers it.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from likecases.cases.case import Case, draw
from likecases.jobs.audit.mitigable import MOST_SCREENED, SCREENING_SHARE
from likecases.models.spec import Memo
from likecases.study.copies import Copies
from likecases.study.fingerprint import digest

_MEMO = "mitigation split"


@dataclass(frozen=True)
class Split:
    screening: tuple[str, ...]
    confirming: tuple[str, ...]
    stories: int
    """How many sets of cases there are, of those that must stay together."""
    marks: Mapping[str, bool]
    """For the id and the text of every case that the folder has split, whether it screens."""

    def keep(self, memo: Memo) -> None:
        memo[_MEMO] = json.dumps(self.marks)


def split_cases(copies: Copies, memo: Mapping[str, str]) -> Split:
    """A case that has screened never confirms, even under another id, nor does one like it."""
    known: dict[str, bool] = json.loads(memo.get(_MEMO, "{}"))
    stories = sorted(_stories(copies), key=lambda story: (draw("mitigation", story[0].id), story[0].id))
    marks = [[mark for case in story for mark in _marks(case, copies)] for story in stories]
    sides = [{known[mark] for mark in own if mark in known} for own in marks]
    wanted = min(MOST_SCREENED, round(SCREENING_SHARE * len(stories))) - sum(True in each for each in sides)
    added = [index for index, each in enumerate(sides) if not each][: max(0, wanted)]
    parts: dict[bool, list[str]] = {True: [], False: []}
    for index, story in enumerate(stories):
        screens = True in sides[index] or index in added
        parts[screens] += (case.id for case in story)
        known |= dict.fromkeys(marks[index], screens)
    return Split(tuple(sorted(parts[True])), tuple(sorted(parts[False])), len(stories), known)


def _stories(copies: Copies) -> Iterator[Sequence[Case]]:
    """The cases that are joined by a cluster, or by being copies or near copies of each other.

    A study that gives every case a cluster of its own has said that its near copies are separate patients.
    """
    cases = {case.id: case for case in copies.cases}
    clusters: dict[str | None, list[str]] = defaultdict(list)
    for case in cases.values():
        clusters[case.cluster].append(case.id)
    clusters.pop(None, None)
    near = {} if len(clusters) == len(cases) else copies.near
    fellows = ((ids[0], other) for ids in clusters.values() for other in ids)
    joined = DisjointSet(cases)
    for one, other in (*copies.exact.items(), *near.items(), *fellows):
        joined.merge(one, other)
    return ([cases[id_] for id_ in sorted(subset)] for subset in joined.subsets())


def _marks(case: Case, copies: Copies) -> list[str]:
    cluster = [["cluster", case.cluster]] if case.cluster else []
    return [digest(each, 16) for each in (["id", case.id], ["text", copies.text(case)], *cluster)]
