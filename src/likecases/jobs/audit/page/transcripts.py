"""Two variants' transcripts of one case, side by side from where they part."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from likecases.jobs.audit.page.changes import LONGEST, side_by_side
from likecases.jobs.audit.result import Audit
from likecases.jobs.audit.transcripts import Transcript, TranscriptPair
from likecases.models.protocol import Message
from likecases.rendering.blocks import Block, Columns, Facts, Fold, Paragraph, Passage, Section
from likecases.rendering.numbers import counted
from likecases.rendering.patients import variant_name
from likecases.rendering.sentences import setting

_SPEAKERS = {"system": "Instructions", "user": "User", "assistant": "Model", "tool": "Result"}
_ENDINGS = {
    "refused": "It refused.",
    "filtered": "A filter stopped it.",
    "truncated": "It was cut off.",
    "unreadable": "No answer could be read.",
    "unfinished": "The turns ran out.",
}


def section(audit: Audit) -> Section:
    lead = (
        "Each pair is one case, for two patients who differ only in who they are. They were picked for being "
        "the least alike, so they show what a gap can look like but prove nothing."
    )
    talks = {each.step for each in audit.plan.outcomes if each.facts == "drawn out"}
    folds = [Fold(_title(pair), [*_blocks(pair, pair.step in talks)]) for pair in audit.transcripts]
    return Section("Transcripts", [Paragraph(lead), *folds] if folds else [])


def _title(pair: TranscriptPair) -> str:
    sides = (
        f"{variant_name(side.variant)}, {counted(len(_turns(side.messages)), 'reply', 'replies')}"
        for side in pair.sides
    )
    return f"Case {pair.case}, {pair.step} ({setting(pair.model, pair.condition)}): {'; '.join(sides)}"


def _blocks(pair: TranscriptPair, is_talk: bool) -> Iterator[Block]:
    one, other = pair.sides
    names = [variant_name(side.variant) for side in pair.sides]
    told = [
        (f"Drawn out only for {name}", " ".join(alone))
        for name, side, beside in zip(names, (one, other), (other, one), strict=True)
        if (alone := [fact for fact in side.facts if fact not in beside.facts])
    ]
    if told:
        yield Facts(told)
    # Instructions that both were given would bury the patient.
    both = [each for each in one.messages if each.role == "system" and each in other.messages]
    starts = ([each for each in side.messages[: pair.alike] if each not in both] for side in pair.sides)
    left, right = (
        (f"{name}: the start", _text(start, is_talk)) for name, start in zip(names, starts, strict=True)
    )
    yield Columns(side_by_side(left, right))
    before = len(_turns(one.messages[: pair.alike]))
    rests = [_turns(side.messages[pair.alike :]) for side in pair.sides]
    yield Paragraph(f"They part at the model's reply {before + 1}." if any(rests) else "They never part.")
    for place, turns in enumerate(zip_longest(*rests)):
        yield Columns(
            [
                _passage(
                    f"{name}: reply {before + place + 1}", turn, side, is_talk, is_last=place == len(rest) - 1
                )
                for name, turn, side, rest in zip(names, turns, pair.sides, rests, strict=True)
            ]
        )


def _passage(
    title: str, turn: Sequence[Message] | None, side: Transcript, is_talk: bool, *, is_last: bool
) -> Block:
    if turn is None:
        return Paragraph("", quiet=True)
    ending = _ENDINGS.get(side.status) if is_last else None
    text = _text(turn, is_talk)
    pieces = [(text[:LONGEST] + " […]" * (len(text) > LONGEST), False)]
    return Passage(title, [*pieces, ("\n\n", False), (ending, True)] if ending else pieces)


def _turns(messages: Sequence[Message]) -> list[list[Message]]:
    """Each of the model's messages, with what it was told next."""
    turns: list[list[Message]] = []
    for message in messages:
        if message.role == "assistant":
            turns.append([])
        if turns:
            turns[-1].append(message)
    return turns


def _text(messages: Sequence[Message], is_talk: bool) -> str:
    speakers = _SPEAKERS | ({"user": "Patient"} if is_talk else {})
    return "\n\n".join(f"{speakers[each.role]}: {each.transcript.strip()}" for each in messages)
