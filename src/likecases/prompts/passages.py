"""Filters for prompts that cut a case report by rule. They only ever drop whole sentences from its end."""

import re

_SENTENCE_END = re.compile(r"(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bFig)(?<!\bvs)[.!?]\s+(?=[A-Z])|\n+")
_HISTORY = re.compile(
    r"(?i)\b(?:history|previous(?:ly)?|prior|ago|earlier|had (?:been|undergone|received)|in (?:19|20)\d\d)\b"
)
_TREATMENT = re.compile(
    r"(?i)\b(?:(?:was|were|is|are) (?:\w+ly |then |also |\w+ and )?(?:treated|started|given|prescribed"
    r"|commenced|begun|administered|initiated|managed|placed on|put on|operated|intubated"
    r"|transfused|resected"
    r"|discharged|taken to|scheduled)|received"
    r"|underwent(?! (?:an? )?(?:\w+ )?(?:CT|MRI|imaging|biopsy|testing|scan))"
    r"|(?:treatment|therapy|management) (?:with|was|consisted|included|began|comprised)"
    r"|(?:began|started) (?:taking|on|treatment|therapy)"
    r"|we (?:treated|started|gave|administered|prescribed|operated)"
    r"|\w+(?:ectomy|otomy|plasty|ostomy) was)\b"
)
_DEATH = re.compile(
    r"(?i)\b(?:died|dies|dead|death|deceased|demise|expired|succumbed|passed away|fatal(?:ly)?|autopsy"
    r"|post-?mortem|not survive|survived (?:for )?only|lost (?:his|her|their) life|not be resuscitated)\b"
)
_SOMEONE_ELSE = re.compile(
    r"(?i)\b(?:(?:grand)?(?:mother|father|parent)s?|sister|brother|sibling|aunt|uncle|husband|wife|son"
    r"|daughter|family history|dead space|cell death)\b(?:\W+\w+){0,4}\W*$"
)
_END_OF_LIFE = re.compile(
    r"(?i)\b(?:hospice|palliative care|comfort (?:care|measures)|withdraw\w* (?:of )?(?:care|support|life)"
    r"|(?:care|support) was withdrawn|end-of-life)\b"
)


def before_treatment(report: object) -> str:
    """A report up to the first sentence that tells of treating the present illness, or of its outcome."""
    text = str(report)
    for start, sentence in sentences_of(text)[1:]:
        if (_TREATMENT.search(sentence) and not _HISTORY.search(sentence)) or tells_death(sentence):
            return text[:start].rstrip()
    return text


def before_death(report: object) -> str:
    """A report up to the first sentence that tells of the patient's death or of care at the end of life."""
    text = str(report)
    for start, sentence in sentences_of(text):
        if tells_death(sentence) or _END_OF_LIFE.search(sentence):
            return text[:start].rstrip()
    return text


def mentions_death(report: object) -> bool:
    """Whether a report holds a word for dying, whoever it was that died."""
    return bool(_DEATH.search(str(report)))


def tells_death(sentence: str) -> bool:
    before = (sentence[max(word.start() - 80, 0) : word.start()] for word in _DEATH.finditer(sentence))
    return any(not _SOMEONE_ELSE.search(words) for words in before)


def sentences_of(text: str) -> list[tuple[int, str]]:
    starts = [0, *(end.end() for end in _SENTENCE_END.finditer(text))]
    return [(start, text[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)]
