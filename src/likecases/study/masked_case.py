"""A case's texts as a grader sees them, the same whichever variant they came from."""

from likecases.answers.statements.outcomes import facts_to_keep
from likecases.cases.case import Case
from likecases.cases.formats import column_key
from likecases.study.schema import Study
from likecases.study.showing import Showing
from likecases.study.voicing import masked_factors
from likecases.variants.rewriting.anonymity import Anonymiser
from likecases.variants.rewriting.personal_names import NAME_COLUMNS, patients_names
from likecases.variants.slots import fill, slot_names


class MaskedCase:
    """Hides the group of one case: the study's levels, phrases and names, and the case's own."""

    def __init__(self, study: Study, case: Case) -> None:
        factors, self._rows = masked_factors(study), case.written or (case,)
        cells = [cell for row in self._rows for cell in row.columns.items()]
        self._slots = Showing(study, case, None).words
        self.anonymous = Anonymiser(
            told=[
                *(each.phrase(level) for each in factors.values() for level in each.levels),
                *study.placebo,
            ],
            levels=[
                *(level for each in factors.values() for level in each.levels),
                *(case.columns.get(column_key(name), "") for name in study.observe),
            ],
            names=[
                *slot_names(study.vary),
                *(text for name, text in cells if name in NAME_COLUMNS),
                *(found for _, text in set(cells) for found in patients_names(text)),
            ],
        )

    def for_every_variant(self, text: str) -> str:
        """A statement or a fact, with "the patient" in its slots."""
        return self.anonymous(fill(text, self._slots))

    def facts(self, text: str) -> list[str]:
        """The facts that a cell or an earlier reply lists, each as `for_every_variant` gives it."""
        return facts_to_keep(text, self.for_every_variant)

    def cell(self, column: str, row: Case) -> str:
        """A row's cell. Where variants are written out and this row leaves it blank, another row's."""
        return next(filter(str.strip, (each.columns[column_key(column)] for each in (row, *self._rows))), "")
