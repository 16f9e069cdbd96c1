"""Reviewers' answers. Each reviewer has a table in `returned`, which is imported as a workbook would be."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock

from likecases.app.workspace import free_path
from likecases.errors import InputError
from likecases.jobs.review.folder import read_key, read_review
from likecases.jobs.review.key import ANSWER, CODE, COMMENT, FINAL_ANSWER, ReviewKey
from likecases.jobs.review.labels import labels_of
from likecases.jobs.review.returned import FilledWorkbook, read_returned, read_workbook
from likecases.results.files import write_files, write_json_lines
from likecases.results.manifest import FINDINGS

RETURNED, ADJUDICATOR = "returned", "Adjudicator"
_OWN = ".jsonl"
_WRITING = Lock()


@dataclass(frozen=True)
class Labelling:
    folder: Path

    @cached_property
    def key(self) -> ReviewKey:
        return read_key(self.folder)

    def files(self) -> list[Path]:
        """Those of the app's reviewers, and the workbooks that were uploaded."""
        return sorted(each for each in (self.folder / RETURNED).glob("[!.~]*") if each.is_file())

    def returned(self) -> list[FilledWorkbook]:
        return read_returned(self.files(), self.key)

    def file_of(self, reviewer: str) -> Path | None:
        """Some disks do not tell capitals apart, so neither does this."""
        return next((each for each in self.files() if each.stem.casefold() == reviewer.casefold()), None)

    def has_workbook(self, reviewer: str) -> bool:
        return bool((file := self.file_of(reviewer)) and file.suffix != _OWN)

    def of(self, reviewer: str) -> FilledWorkbook:
        if file := self.file_of(reviewer):
            return read_workbook(file, self.key, file.stem)
        is_final = reviewer == ADJUDICATOR
        return FilledWorkbook(reviewer=reviewer, adjudicates=is_final, answers={}, comments={}, edited=())

    def codes(self, reviewer: str) -> list[str]:
        """What this reviewer is shown, in order. The adjudicator sees the items on which reviewers differ."""
        if reviewer != ADJUDICATOR:
            return list(self.key.items)
        labels = labels_of(self.key, [each for each in self.returned() if not each.adjudicates])
        return [code for code, label in labels.items() if label.is_disputed]

    def record(self, reviewer: str, code: str, answer: str, comment: str) -> None:
        with _WRITING:
            own = self.of(reviewer)
            answers, comments = {**own.answers, code: answer}, {**own.comments, code: comment}
            write_json_lines(_rows(own, answers, comments), self.folder / RETURNED / (own.reviewer + _OWN))

    def take(self, reviewer: str, suffix: str, content: bytes) -> None:
        """Keep a filled workbook, if it can be read. An earlier one of that reviewer's is set aside."""
        earlier, aside = self.file_of(reviewer), self.folder / RETURNED / "earlier"
        if suffix == _OWN or (earlier and not self.has_workbook(reviewer)):
            raise InputError(f"{reviewer} labels in the app, or this is no workbook. Give it another name.")
        with _WRITING:
            draft = free_path(aside / f"{reviewer}{suffix}")
            write_files({draft.name: content}, aside)
            try:
                read_returned([*(each for each in self.files() if each != earlier), draft], self.key)
            except InputError:
                draft.unlink()
                raise
            if earlier:
                earlier.rename(free_path(aside / earlier.name))
            draft.rename(self.folder / RETURNED / f"{reviewer}{suffix}")

    def require_every_reviewer(self) -> None:
        """An import replaces the last, so it must not lack a workbook that the command line was given."""
        findings = read_review(self.folder).findings if (self.folder / FINDINGS).is_file() else None
        names = [each.name.rpartition("/")[2] for each in findings.reviewers] if findings else []
        if missing := [name for name in names if not self.file_of(name)]:
            raise InputError(
                f"The present labels count the answers of {missing[0]}, which would be lost. "
                "Upload that workbook first, under that name."
            )


def _rows(
    own: FilledWorkbook, answers: Mapping[str, str], comments: Mapping[str, str]
) -> Iterator[dict[str, str]]:
    """The name keeps two reviewers who agree on everything from passing for one file that was sent twice."""
    column = FINAL_ANSWER if own.adjudicates else ANSWER
    return (
        {"Reviewer": own.reviewer, CODE: code, column: answer, COMMENT: comments.get(code, "")}
        for code, answer in answers.items()
    )
