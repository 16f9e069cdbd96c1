"""Whether the rewriter's flags keep a case out of a study."""

from collections.abc import Iterable, Iterator, Sequence

from likecases.cases.case import Case
from likecases.cases.source import accepts
from likecases.study.schema import Study
from likecases.study.showing import Showing
from likecases.variants.design import Design, Variant
from likecases.variants.rewriting import Rewrite


def flagged(study: Study, case: Case, variants: Sequence[Variant], texts: Sequence[str]) -> str | None:
    """Why these texts of a case cannot be rewritten for every variant without a person's look.

    Accepting a flag does not bring back a text that lacks its level: its variants would not differ.
    """
    showings = (Showing(study, case, variant) for variant in variants)
    return _flags(study, case, (showing.rewrite(text) for showing in showings for text in texts))


def flagged_columns(study: Study, case: Case, design: Design) -> str | None:
    """`flagged`, for the columns that the study has rewritten."""
    names = list(filter(Showing(study, case, None).is_rewritten, case.columns))
    showings = (Showing(study, case, variant) for variant in (design.variants(case.id) if names else ()))
    return _flags(study, case, (each.rewrite(each.voiced(name)) for each in showings for name in names))


def _flags(study: Study, case: Case, rewrites: Iterable[Rewrite]) -> str | None:
    accepted = accepts(study.source.accept_flagged, case.id)

    def flags() -> Iterator[str]:
        for rewrite in rewrites:
            if rewrite.unwritten or not accepted:
                yield from rewrite.flags
            if rewrite.unwritten:
                yield "It cannot be accepted as it is. State the patient's level plainly in the note."

    return " ".join(dict.fromkeys(flags())) or None
