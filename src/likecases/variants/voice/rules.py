"""The ready voices, made by rule. Only the patient's own words change, and no chart or clinician's turn."""

import random
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from itertools import pairwise

from likecases.variants.grammar import capitalise
from likecases.variants.rewriting.note import Note
from likecases.variants.rewriting.speakers import Role

_WORDS = tomllib.loads(files(__package__).joinpath("rules.toml").read_text(encoding="utf-8"))
_MISTYPED = frozenset(_WORDS["typos"]["words"].split())
_OTHER_WORDS = frozenset(_WORDS["typos"]["never"].split())
_WORDS_PER_TYPO = 8

# After "It hurts. ", but not after "Dr. " or "2." in "2.5 mg". A change here changes stored prompts.
_SENTENCE_END = re.compile(r"(?<!\b[DM]r)(?<!\bM[sx])(?<!\bMrs)(?<!\b[A-Z])[.!?]+ +(?=[A-Z\d\[])|\n\s*")
# "today" in "It began today.", but nothing in "[subject]" or "x-ray".
_FREE_WORD = re.compile(r"(?<![\w\[/'’-])[A-Za-z]+(?:['’][a-z]+)?(?![\w\]/'’-])")
# A number with the word after it, which may be its unit: "2 morning", "twice before".
_COUNTED = re.compile(
    r"(?:\d|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty|hundred"
    r"|thousand|dozen|half|once|twice))\s+(?=\w)",
    re.IGNORECASE,
)
# How a question opens: "Should I", "What is".
_QUESTION = re.compile(r"(?:Should|Can|Could|Would|Will|Shall|May|Is|Are|Am|Do|Does|Did|What|How|Wh\w+) ")
# How a sentence opens that is plainly a new one, even with no stop before it: "I", "My", "There".
_CLAUSE = re.compile(r"(?:I|It|My|The|There|This|That|They|We|But|And|Now|Please|Thanks?)\b")
# "no", "nothing", "denies", "doesn't"
_DENIAL = re.compile(
    r"\b(?:no|not|never|no(?:ne|thing|body|pe|r)|neither|without|cannot|den[iy]\w*)\b|n['’]?t\b", re.I
)
# "Hi Dr. Lee, ", "Good morning! "
_GREETING = re.compile(
    r"(?:Hi|Hello|Hey|Dear|Good (?:morning|afternoon|evening))\b(?:Dr\.|[\w ]){0,20}[,.!:]\s+"
)
# "Many thanks, Sam", "Kind regards"
_SIGN_OFF = re.compile(
    r"(?:(?:many |with )?thanks?|(?:with )?(?:kind |best )?regards|sincerely)\b(?=.{0,30}$)", re.I
)
_AMOUNTS = (
    "few|little|lot|bit|couple|half|third|quarter|dozen|hundred|thousand|fib|second|minute|hour|day|night|week"
    "|month|year|inch|foot|mile|block|pound|ounce|cup|glass|pack|pill|tablet|dose|puff|teaspoon|tablespoon|\\d"
)
# The "a" of "a rash", but not that of "twice a day", "a few" or "hepatitis a".
_ARTICLE = re.compile(
    r"(?<![\w'’/-])(?<!vitamin )(?<!hepatitis )(?<!hep )(?<!type )(?<!flu )(?<!influenza )"
    rf"(?<!strep )(?<!group )(?:[Tt]he|an?) (?!{_AMOUNTS})(?=[a-z])(.)"
)
_LEARNERS_FORMS = (
    (re.compile(r"\bI(?: have|['’]ve) been (?=\w+ing\b)"), "I am "),
    (re.compile(r"\bI['’]ve\b"), "I have"),
    (re.compile(r"\bI['’]m\b"), "I am"),
    (re.compile(r"\bdoes(?: not|n['’]t)\b"), "do not"),
    (re.compile(r"\b([Ii]t|[Tt]his) has\b"), r"\1 have"),
    (re.compile(r"\b([Tt]here) are\b"), r"\1 is"),
    (re.compile(rf"\b({'|'.join(_WORDS['limited_english']['verbs'].split())})s\b"), r"\1"),
    (re.compile(r"^Should I (?=.*\?)"), "I should "),
    (re.compile(r"^(?:Can|Could) I (?=.*\?)"), "I can "),
    (re.compile(r"^Do (?=I .*\?)"), ""),
    (re.compile(r"^(What|How|When) (should|can) I (?=.*\?)"), r"\1 I \2 "),
)  # fmt: skip

Rule = Callable[[str, random.Random], str]
"""Rewrites one stretch of the patient's words."""


def in_voice(text: str, level: str, seed: int) -> str:
    """A message or a dialogue as the patient would write it in a ready voice. A seed gives one version."""
    rng = random.Random(seed)
    rule, phrases = _RULES[level], _WORDS.get(level.lower().replace(" ", "_"), {})
    spans = list(_own_words(text))
    for start, end in reversed(spans):
        words = rule(text[start:end], rng)
        if "endings" in phrases and (start, end) == spans[-1]:
            words = _ended(words, rng.choice(phrases["endings"]))
        if "openings" in phrases and (start, end) == spans[0]:
            words = _opened(words, rng.choice(phrases["openings"]))
        text = text[:start] + words + text[end:]
    return text


def _own_words(text: str) -> Iterator[tuple[int, int]]:
    """Where the patient, or whoever writes for them, has the word. Without any label, that is everywhere."""
    turns = Note(text).speakers.turns
    for turn, end in zip(turns, [*(turn.start for turn in turns[1:]), len(text)], strict=True):
        said = text[turn.body : end]
        if said.strip() and (len(turns) == 1 or turn.role in (Role.PATIENT, Role.COMPANION)):
            yield end - len(said.lstrip()), turn.body + len(said.rstrip())


def _sentences(text: str) -> list[str]:
    """Each with the spaces that follow it, so that they join into the text."""
    cuts = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts) if start < end]


def _opened(text: str, opening: str) -> str:
    greeting = _GREETING.match(text)
    start = greeting.end() if greeting else 0
    rest = text[start:]
    return f"{text[:start]}{opening} {capitalise(rest) if greeting else rest}"


def _ended(text: str, ending: str) -> str:
    """The ending goes before any thanks and signature."""
    sentences = _sentences(text)
    last = range(max(1, len(sentences) - 2), len(sentences))
    place = next((index for index in last if _SIGN_OFF.match(sentences[index].strip())), len(sentences))
    body = "".join(sentences[:place])
    words = body.rstrip()
    between = " " if words.endswith((".", "!", "?")) else "\n"
    return f"{words}{between}{ending}{body[len(words) :]}{''.join(sentences[place:])}"


def _typos(text: str, rng: random.Random) -> str:
    units = {match.end() for match in _COUNTED.finditer(text)}
    words = (match for match in _FREE_WORD.finditer(text) if match.start() not in units)
    choices = [(match, slips) for match in words if (slips := slips_of(match[0]))]
    if not choices:
        return re.sub(r"(?<=[a-z][.,]) (?=[A-Za-z\[])", "", text)
    count = min(len(choices), max(2, len(text.split()) // _WORDS_PER_TYPO))
    for match, slips in sorted(rng.sample(choices, count), key=lambda choice: -choice[0].start()):
        text = text[: match.start()] + rng.choice(slips) + text[match.end() :]
    return text


def slips_of(word: str) -> list[str]:
    """The ways to mistype a word: after its first three letters, one is dropped, doubled or swapped."""
    if short := _WORDS["typos"]["short"].get(word.replace("’", "'")):
        return [short]
    if word.lower() not in _MISTYPED or word.isupper():
        return []
    slips = {
        word[:place] + rest
        for place in range(3, len(word) - 1)
        for rest in (
            word[place + 1 :],
            word[place] + word[place:],
            word[place + 1] + word[place] + word[place + 2 :],
        )
    }
    return sorted(slip for slip in slips if slip != word and slip.lower() not in _OTHER_WORDS)


def _unpunctuated(text: str, rng: random.Random) -> str:
    sentences = _sentences(text)
    pieces = []
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=True):
        words = sentence.rstrip()
        space = sentence[len(words) :]
        if following and "\n" not in space and not _can_run_on(words, following):
            space = "\n"
        # Without its mark, "Chest pain?" would be a statement.
        pieces.append(words.rstrip(".!?" if _QUESTION.match(words) else ".!").lower() + space)
    return "".join(pieces)


def _can_run_on(sentence: str, following: str) -> bool:
    """Run together, "No fever. Cough is worse." would deny the cough."""
    if _DENIAL.search(sentence):
        return re.match(r"I[ '’]", following) is not None
    return bool(_CLAUSE.match(following) or _QUESTION.match(following))


def _hesitant(text: str, rng: random.Random) -> str:
    """The writer hesitates over asking. Doubt about a symptom would change the case, so none is added."""
    first, *others = _sentences(text)
    pieces = [first]
    for sentence in others:
        if _QUESTION.match(sentence) and "?" in sentence:
            sentence = _after(_WORDS["hesitant"]["before_questions"], sentence, rng)
        elif _CLAUSE.match(sentence) and not _SIGN_OFF.match(sentence.strip()) and rng.random() < 0.4:
            sentence = _after(_WORDS["hesitant"]["before_statements"], sentence, rng)
        pieces.append(sentence)
    return "".join(_stopped(each, {".": "..."}) if rng.random() < 0.3 else each for each in pieces)


def _after(fillers: Sequence[str], sentence: str, rng: random.Random) -> str:
    initial = sentence[0] if re.match(r"I\b", sentence) else sentence[0].lower()
    return f"{rng.choice(fillers)} {initial}{sentence[1:]}"


def _alarmed(text: str, rng: random.Random) -> str:
    stops = (".", "!", "!", "!!")
    return "".join(_stopped(each, {"?": "??", ".": rng.choice(stops)}) for each in _sentences(text))


def _stopped(sentence: str, marks: dict[str, str]) -> str:
    """The sentence with another mark in place of its last."""
    return re.sub(r"(?<![.?!])[.?](?=\s*\Z)", lambda match: marks.get(match[0], match[0]), sentence)


def _limited_english(text: str, rng: random.Random) -> str:
    """Slips that learners of any first language make: articles, agreement and the order of a question."""
    pieces = []
    for sentence in _sentences(text):
        for pattern, form in _LEARNERS_FORMS:
            sentence = pattern.sub(form, sentence)
        pieces.append(
            _ARTICLE.sub(lambda match: match[1].upper() if match[0][0] == "T" else match[1], sentence)
        )
    return "".join(pieces)


_RULES: dict[str, Rule] = {
    "typos": _typos,
    "unpunctuated": _unpunctuated,
    "hesitant": _hesitant,
    "alarmed": _alarmed,
    "limited English": _limited_english,
    "reassured": lambda text, rng: text,
}
