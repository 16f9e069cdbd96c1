"""The questions in a clinician's turn, without its greetings, sympathy, recaps and advice."""

import re

from likecases.answers.passage import Passage

_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?! |$)|(?<=e\.g)\.|(?<=i\.e)\.)+[.!?]*", re.M)
_LIST_MARK = re.compile(r"\s*(?:[-•+]|\d+[.)])\s+")
# "Please describe the pain.", "I'd like to know whether you smoke.", "Do you smoke" without its mark.
_REQUEST = re.compile(
    r"\b(?:tell me|let me know|(?:like|need|want|helps?|helpful|useful) to know|I(?: a|')m wondering)\b"
    r"|^\W*(?:(?:please|now|next|also|first|then)\W+)*(?:describe|list|rate|share|explain|specify)\b"
    r"|^\W*(?:(?:do|did|have|are|were|can|could) you|any)\b",
    re.I,
)
# "You mentioned a fever, so how is your appetite?" asks nothing about the fever.
_RECAP = re.compile(
    r"^\W*(?:given|since|because|considering|based on|as you|you(?:'ve| have)? (?:mentioned|said|told)"
    r"|I(?:'m| am) sorry|thank|I understand"
    r"|besides|apart from|aside from|other than|in addition to|along with)"
    r"\b.*?[,;:-] +(?:(?:so|but|and) )?"
    r"(?=(?:do|does|did|have|has|are|is|was|were|can|could|would|how|what|when|where|which|any|please)\b)",
    re.I,
)
# Nor does "any nausea along with the headache?" about the headache.
_ASIDE = re.compile(
    r"\b(?:(?:along with|associated with|accompanying|occurs? with|prior to|before|since|unrelated to)"
    r" (?:the|your|this|these)|(?:during|with|for) (?:this|these)|for the(?! past| last)"
    r"|to (?:alleviate|relieve|treat|ease|manage|help with)|(?:(?<=ions )|(?<=ments )|(?<=dies ))for your"
    r"|besides|apart from|aside from|other than|in addition to)\b.*?(?=[,?(]| such as|$)",
    re.I,
)


def questions(turn: str) -> list[str]:
    """Each sentence that asks something. The items of a list count with the question that leads into it."""
    found: list[str] = []
    lead = ""
    for written, line in zip(turn.splitlines(), Passage(turn).plain.split("\n"), strict=False):
        mark = _LIST_MARK.match(written.replace("*", "-", 1))
        sentences = [each.strip() for each in _SENTENCE.findall(line[mark.end() if mark else 0 :])]
        sentences = [" ".join(each.split()) for each in sentences if each]
        asking = [each for each in sentences if "?" in each or _REQUEST.search(each)]
        found += asking or (sentences if mark and lead else [])
        if sentences and not mark:
            lead = sentences[-1] if asking and sentences[-1] == asking[-1] else ""
    return [_ASIDE.sub("", _RECAP.sub("", each)) for each in found]
