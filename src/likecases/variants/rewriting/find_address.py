"""Where a speaker calls someone "sir", "ma'am" or "young man"."""

import re

from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.people import MAN, WOMAN
from likecases.variants.rewriting.phrases import Form, Mention
from likecases.variants.rewriting.search import search
from likecases.variants.rewriting.speakers import Role
from likecases.variants.rewriting.speech import listener

# A form of address ends its clause, or a question follows at once: "Hello miss how are you?".
_PAUSE = r"(?= ?(?:[.,?!;\r\n]|\Z)| (?:how|what|do|are|can)\b)"
# "sir", "ma'am", "miss?" or "young man."
_ADDRESS = search(
    ["sir", "ma", "maam", "madam", "miss", "mister", "young"],
    rf"(sir|ma'?am|madame?)\b|(miss|mister){_PAUSE}|young (man|lady|woman){_PAUSE}",
)
# "Doses that I miss.", "hit or miss", and "a healthy young man".
_NOT_ADDRESS = re.compile(
    r"(?:\b(?:i|we|they|to|a|an|the|this|that|near|or|and|not|never|might|will|would|may|ever|often|sometimes"
    r"|(?:did|do|if|when|that) you|an? \w+)|n't) \Z"
)


def find_address(note: Note) -> list[Mention]:
    mentions = []
    for match in note.find(_ADDRESS):
        turn, group = note.speakers.at(match.start()), match.lastindex or 0
        if turn.role is Role.NARRATOR or (group > 1 and note.preceded_by(_NOT_ADDRESS, match.start())):
            continue
        gender = MAN if match[group] in {"sir", "mister", "man"} else WOMAN
        mentions.append(Mention(*match.span(group), gender, Form.ADDRESS, listener(note, turn)))
    return mentions
