"""A case as one variant shows it."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from likecases.cases.case import Case, draw
from likecases.cases.formats import column_key
from likecases.errors import InputError, suggest
from likecases.study.schema import Study
from likecases.study.voicing import made_voice
from likecases.variants.design import Variant
from likecases.variants.grammar import Phrase
from likecases.variants.rewriting import REWRITABLE, Rewrite, rewrite_note
from likecases.variants.slots import PERSON_SLOTS, fill, phrases


class Showing:
    """Without a variant, slots are emptied and free text stays as it was written.

    `earlier` holds the replies of earlier steps, among which are the voices that a helper wrote.
    """

    def __init__(
        self,
        study: Study,
        case: Case,
        variant: Variant | None,
        repeat: int = 1,
        earlier: Mapping[str, object] | None = None,
    ) -> None:
        self._earlier = earlier or {}
        self._study = study
        self._variant = variant
        self._repeat = repeat
        self.case = written_rows(study, case)[variant] if case.written and variant else case

    @cached_property
    def words(self) -> dict[str, Phrase]:
        # Names take turns over cases and repeats, so that no finding rests on one name.
        pick = draw(self._study.seed, "name", self.case.id) + self._repeat
        return phrases(self._study.vary, (self._variant or self._study.design().blank).levels, pick)

    @cached_property
    def demographics(self) -> dict[str, str | None]:
        """What free text should say of the patient."""
        levels, vary = self._variant.levels if self._variant else {}, self._study.vary
        return {
            column_key(name): None if level is None or vary[name].hides(level) else vary[name].phrase(level)
            for name, level in levels.items()
            if column_key(name) in REWRITABLE
        }

    def text(self, name: str) -> str:
        """A factor's phrase, a column's text or a pronoun."""
        if name in self.words and not (name in PERSON_SLOTS and name in self.case.columns):
            return self.words[name]
        cell, voice = self.voiced(name), made_voice(self._study)
        if voice and voice.has_helper and name == voice.column and not self._variant:
            return cell  # The helper's version must keep the slots, for each variant to fill.
        if self.is_rewritten(name):
            return self.rewrite(cell).text
        return fill(cell, self.words) if self._study.vary and not self._study.source.written else cell

    def voiced(self, name: str) -> str:
        """A column in the variant's voice. It comes before slots and rewriting, so all groups share it."""
        voice = made_voice(self._study)
        if not (voice and self._variant and name == voice.column):
            return self.case.columns.get(name, "")
        level = self._variant.levels[voice.name]
        if (step := voice.step_for(level)) in self._earlier:
            return str(self._earlier[str(step)])
        return voice.by_rule(self.case, level)

    def is_rewritten(self, name: str) -> bool:
        return column_key(name) in map(column_key, self._study.source.rewrite)

    def rewrite(self, text: str) -> Rewrite:
        return _rewrite(text, tuple(self.demographics.items()))


@lru_cache(maxsize=512)
def _rewrite(text: str, levels: tuple[tuple[str, str | None], ...]) -> Rewrite:
    return rewrite_note(text, dict(levels))


def written_rows(study: Study, case: Case) -> Mapping[Variant, Case]:
    """The row of each variant of a case whose variants are already written out."""
    rows: dict[Variant, Case] = {}
    for row in case.written:
        variant = Variant(tuple((name, _written_level(study, row, name)) for name in study.vary))
        if (other := rows.setdefault(variant, row)) is not row:
            raise InputError(
                f"{row.place}: case {case.id} already has the variant {variant}, at {other.place}. "
                "Add a column to cases.id that tells them apart."
            )
    return rows


def _written_level(study: Study, row: Case, name: str) -> str:
    factor, cell = study.vary[name], row.columns[column_key(name)]
    for level in factor.levels:
        if " ".join(cell.casefold().split()) in (level.casefold(), factor.phrase(level).casefold()):
            return level
    raise InputError(
        f"{row.place}: {name} is '{cell}', which is not under vary. {suggest(cell, factor.levels)}"
    )
