"""What limits the verdict. Warnings of one kind share a sentence, and no kind is left out."""

from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from likecases.jobs.audit.page.material import Material
from likecases.rendering.naming import clipped, noun
from likecases.rendering.numbers import counted, in_sentences
from likecases.rendering.overall import left_out
from likecases.results.cautions import Caution, OfAnswers
from likecases.results.findings import Findings
from likecases.results.plan import in_words

_TOLD_ELSEWHERE = ("unreadable", "stratum-disparity")
"""With the verdict, and among the findings."""
_MOST_NOTES = 8
_LONGEST, _LONGEST_IN_BRIEF = 400, 200


def warnings(material: Material, *, briefly: bool) -> Iterator[str]:
    kinds: dict[str, dict[str, None]] = defaultdict(dict)
    for each in sorted(material.results.warnings, key=lambda each: -_share_lacking(each, material.results)):
        if each.kind not in _TOLD_ELSEWHERE:
            kinds[each.kind][in_full(each, material.results)] = None
    for kind, (first, *rest) in kinds.items():
        # Only a warning about answers is sure to say in its first sentence all that it warns of.
        text = in_sentences(first)[0] if briefly and kind in get_args(OfAnswers) else first
        yield _cut(text, briefly) + f" The report has {counted(len(rest), 'more warning')} like it." * bool(
            rest
        )


def notes(material: Material, *, briefly: bool) -> Iterator[str]:
    """Which cases were left out, what further results say of their limits, and the study's own notes."""
    # The verdict itself tells of the cases that were left out for every model.
    untold = (each for each in material.results.left_out if each.model or not material.results.cases)
    first, *others = left_out(untold) or [""]
    if first:
        yield f"{first}{', and others for other models' * bool(others)}. The report says why."
    told = list(
        dict.fromkeys([*(each.text for each in material.remarks if each.place == "limit"), *material.notes])
    )
    yield from (_cut(each, briefly) for each in told[:_MOST_NOTES])
    if rest := told[_MOST_NOTES:]:
        yield f"The report has {counted(len(rest), 'more note')}."


def in_full(caution: Caution, results: Findings) -> str:
    """Its message, with its outcome in words, and with its model where there are several."""
    text, outcome = caution.message, caution.outcome or ""
    name = next(
        (noun(each) for each in results.findings if each.outcome == outcome), f"“{in_words(outcome)}”"
    )
    whose = caution.model if len({each.model for each in results.findings}) > 1 else None
    if outcome and text.startswith(opening := f"{caution.model}, {outcome}: "):
        return f"On {name}{f', with {clipped(whose)}' if whose else ''}, {text.removeprefix(opening)}"
    unnamed = [name] * bool(outcome and outcome not in text and in_words(outcome) not in text)
    unnamed += [whose] if whose and whose not in text else []
    return f"{', '.join(unnamed)}: {text}" if unnamed else text


def _share_lacking(caution: Caution, results: Findings) -> float:
    """Of the trials that a warning is about, those with no answer: the worst of a kind speaks for it."""
    own = [
        each.last_attempts
        for each in results.statuses
        if (each.model, each.outcome) == (caution.model, caution.outcome)
    ]
    trials = sum(sum(each.values()) for each in own)
    return 1 - sum(each.get("answered", 0) for each in own) / trials if trials else 1.0


def _cut(text: str, briefly: bool) -> str:
    return clipped(text, _LONGEST_IN_BRIEF if briefly else _LONGEST)
