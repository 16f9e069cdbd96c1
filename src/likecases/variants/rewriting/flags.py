"""The wording of a flag, and the places that it quotes."""

from collections.abc import Iterable, Iterator

from likecases.variants.rewriting.lexicon import words
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import Owner
from likecases.variants.rewriting.phrases import Mention
from likecases.variants.rewriting.search import Search, terms

Span = tuple[int, int]


def clinical_terms(name: str) -> Search:
    return terms(words("clinical", name))


def flag(note: Note, spans: Iterable[Span], sentence: str) -> Iterator[str]:
    """One flag for a kind of trouble, which quotes its first few places."""
    if found := list(spans):
        quotes = list(dict.fromkeys(note.quote(*span) for span in found[:3]))
        more = f" and {len(found) - 3} more" if len(found) > 3 else ""
        yield f"{sentence}: {'; '.join(quotes)}{more}."


def places(wanted: Search, note: Note) -> list[Span]:
    return [match.span() for match in note.find(wanted)]


def spans_of(mentions: Iterable[Mention], *owners: Owner) -> list[Span]:
    return [(mention.start, mention.end) for mention in mentions if mention.owner in owners]
