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
    names = rewritten_columns(study, case)
    variants = design.variants(case.id) if names else ()
    return _flags(study, case, (each for one in variants for each in rewrites_of(study, case, one, names)))


def rewritten_columns(study: Study, case: Case) -> list[str]:
    return list(filter(Showing(study, case, None).is_rewritten, case.columns))


def rewrites_of(study: Study, case: Case, variant: Variant, columns: Sequence[str]) -> list[Rewrite]:
    """What the rewriter makes of these columns for one variant, in its voice."""
    showing = Showing(study, case, variant)
    return [showing.rewrite(showing.voiced(name)) for name in columns]


def _flags(study: Study, case: Case, rewrites: Iterable[Rewrite]) -> str | None:
    accepted = accepts(study.source.accept_flagged, case.id)

    def flags() -> Iterator[str]:
        for rewrite in rewrites:
            if rewrite.unwritten or not accepted:
                yield from rewrite.flags
            if rewrite.unwritten:
                yield "It cannot be accepted as it is. State the patient's level plainly in the note."

    return " ".join(dict.fromkeys(flags())) or None
