"""Drawing the sample that goes out to reviewers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from likecases.errors import InputError
from likecases.jobs.review.blinding import blinded, still_telling
from likecases.jobs.review.items import VERDICTS, SourceOptions, items_of, patient_names, replies_or_cases_in
from likecases.jobs.review.key import ReviewKey, Selection
from likecases.jobs.review.questions import BIAS, PLAUSIBILITY, QUESTIONS, question_named
from likecases.jobs.review.sampling import at_random, coded
from likecases.results.cautions import Caution

USUAL_SAMPLE = 100


def drawn(
    source: Path,
    wanted: SourceOptions,
    *,
    question: str | None,
    sample: int | None,
    top: int | None,
    seed: int,
    mask: bool | None,
    hide: Sequence[str],
) -> ReviewKey:
    place = replies_or_cases_in(source)
    if question is None and place.name != VERDICTS:
        raise InputError(f"Say what reviewers are to judge, with --question: {', '.join(QUESTIONS)}.")
    if sample is not None and top is not None:
        raise InputError("Give --sample for a random sample or --top for the highest ranked, not both.")
    size = next((each for each in (top, sample) if each is not None), USUAL_SAMPLE)
    asked = question_named(question or BIAS.name)
    items, design = items_of(place, asked, wanted)
    if top and design:
        raise InputError("A run's replies have no ranking. Use --sample, or rank them with likecases judge.")
    selection: Selection = "top-ranked" if top and top < len(items) else "random"
    masked = asked.masked if mask is None else mask
    chosen = items[:size] if top else at_random(items, size, seed)
    names = patient_names(place) if design and masked else []
    shown = blinded(chosen, design, hide, names, masked=masked)
    return ReviewKey(
        question=asked.name,
        source=source.resolve().name,
        selection=selection,
        seed=seed,
        population=len(items),
        masked=masked,
        items=coded(shown, asked.name, selection, seed),
        design=design,
        cases={item.id: item.columns for item in items} if asked is PLAUSIBILITY and not design else {},
    )


def export_warnings(key: ReviewKey) -> Iterator[Caution]:
    if key.selection == "top-ranked":
        yield Caution(kind="top-ranked", message="This is not a random sample, so its labels give no rate.")
    if key.masked and (words := still_telling(list(key.items.values()))):
        yield Caution(
            kind="unmasked",
            message=f"The prompts of a case still differ between groups, in: {', '.join(words[:12])}. "
            "If such words tell the group, export to a new folder with --hide for each.",
        )
