"""Token counts, where a server gives none."""

from collections.abc import Iterable

from likecases.models.protocol import Message, Reply

CHARACTERS_PER_TOKEN = 4


def estimated(characters: int) -> int:
    return -(-characters // CHARACTERS_PER_TOKEN)


def in_prompt(messages: Iterable[Message]) -> int:
    return estimated(sum(len(message.transcript) for message in messages))


def is_uncounted(reply: Reply) -> bool:
    """Whether a model worked on this reply, and its server did not say how many tokens that took."""
    is_free = reply.stop in ("filter", "too_long") and not reply.text
    return not (reply.input_tokens or reply.output_tokens or is_free)


def billed(messages: Iterable[Message], limit: object, reply: Reply) -> tuple[int, int]:
    """The input and output tokens to pay for. `limit` is the request's `max_tokens`, if it has one."""
    if not is_uncounted(reply):
        return reply.input_tokens, reply.output_tokens
    if reply.stop == "length" and isinstance(limit, int):
        return in_prompt(messages), limit
    return in_prompt(messages), estimated(len(reply.transcript))
