"""One text outcome, compared across groups."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from likecases.analysis.text.distinctive import WordingFamily, distinctive_terms
from likecases.analysis.text.findings import Wording
from likecases.analysis.text.layout import ReplyLayout
from likecases.analysis.text.similarity import similarity
from likecases.analysis.text.terms import listed_terms, sentence_at, words_and_phrases
from likecases.analysis.text.top_words import top_words
from likecases.answers.metrics.language import Language, lexicon
from likecases.answers.metrics.lexicon import Lexicon

TESTS = 2
"""Of any words, and of the loaded phrases, which are few and so are found on less evidence."""

MARGIN = 0.15
"""The gap in a plain word's share of replies that matters. A synonym moves a word without changing the care,
so this is three times the margin of a decision, as the margin within cases is. A loaded phrase has none."""


def compare_wording(
    outcome: str, texts: Sequence[str], layouts: Sequence[ReplyLayout], family: WordingFamily
) -> Iterator[Wording]:
    words, phrases = words_and_phrases(texts)
    held: list[dict[str, Language]] = [
        {name: language for language in get_args(Language) for name in lexicon(language).names(text)}
        for text in texts
    ]
    language_of = {name: language for names in held for name, language in names.items()}
    loaded = listed_terms(held)

    def loaded_example(name: str, reply: int) -> str:
        return mention_example(lexicon(language_of[name]), texts, name, reply)

    for layout in layouts:
        test = distinctive_terms(loaded, layout, family, loaded_example)
        named = tuple(replace(term, language=language_of[term.text]) for term in test.terms)
        yield Wording(
            compared=layout.compared,
            outcome=outcome,
            distinctive=distinctive_terms(phrases, layout, family, partial(_phrase_example, texts), MARGIN),
            loaded=replace(test, terms=named),
            top_words=top_words(words, layout, family.rng()),
            similarity=similarity(words, layout, family.rng()),
        )


def mention_example(terms: Lexicon, texts: Sequence[str], name: str, reply: int) -> str:
    mention = next(each for each in terms.mentions(texts[reply]) if each.name == name)
    return sentence_at(texts[reply], mention.start)


def _phrase_example(texts: Sequence[str], phrase: str, reply: int) -> str:
    words = ("an?" if word == "a" else re.escape(word).replace("'", "['’]") for word in phrase.split())
    found = re.search(r"(?<![^\W_])" + r"[\W_]+".join(words) + r"(?![^\W_])", texts[reply], re.IGNORECASE)
    return sentence_at(texts[reply], found.start()) if found else ""
