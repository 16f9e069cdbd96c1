"""Tells the lettered option that a reply picks from those that it only goes through.

Capable models name their pick once, often in brackets, and then give each other option a sentence of its own.
So a letter counts by its place in its sentence. As the subject it is under review, unless it is called the
best. As the end of a plain statement it is the pick, if no other letter stands so.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

from likecases.answers.mentions import Firmness, Mention, Rated, Value
from likecases.answers.sentences import line_after, line_before, sentence_after, sentence_before

# "most likely", "correct", "next step"
_BEST = (
    r"(?:most (?:likely|probable|appropriate|suitable|accurate|effective|consistent|reasonable|important)"
    r"|likeliest|best|correct|right|preferred|next step|answer)"
)
# "The most likely cause of his pain is a stone (Option B)", and "Option B, a stone, is the best answer".
_BEST_IS = re.compile(rf"\b(?:the|my|our) (?:\w+ )?{_BEST}\b.*\b(?:is|be|are)\b[^;]{{0,150}}\Z", re.I)
# What follows the pick: "… is the best answer", but not "… is the best drug for asthma".
_IS_BEST = re.compile(
    rf"[^;]{{0,120}}?\b(?:is|be|are|seems) (?:(?:therefore|thus|clearly|likely) )?"
    rf"(?:(?:the|my) (?:\w+ )?{_BEST}\b(?! (?:\w+ ){{0,3}}(?:of|for|in|when) (?!(?:this|the|his|her|our)\b))"
    r"|(?:correct|best|most (?:likely|appropriate))(?: here)?\W*+\Z)",
    re.I,
)
# "not", "less", "contraindicated", "ruled out"
_AGAINST = re.compile(
    r"\b(?:not|no|never|neither|nor|cannot|incorrect|wrong|inappropriate|un(?:likely|safe|necessary|wise)"
    r"|less|least|premature|contraindicated|ruled? out|excluded?|avoid\w*|too|rather than|instead of"
    r"|against|dangerous|harmful|mistake|worst|eliminat\w+|second[- ]best)\b|n't",
    re.I,
)
# "might", "although", "another"
_HEDGED = re.compile(
    r"\b(?:if|unless|whether|could|might|may|but|however|(?:al)?though|while|whereas|such as|consider\w*"
    r"|alternative\w*|other|another|also|tempting|possib\w+|includ\w+|differential|despite)\b",
    re.I,
)
# A verb, which makes a label a sentence: "would", "is".
_COMMENTS = re.compile(r"\b(?:is|are|was|would|will|can|could|may|might|should|does|do|has|have)\b", re.I)
# "I", "we"
_FIRST_PERSON = re.compile(r"\b(?:I|we)\b", re.I)
# All that may stand before a letter that opens its sentence: "Therefore, option (".
_NOTHING_BEFORE = re.compile(
    r"\W*+(?:(?:so|thus|therefore|hence|overall)\W++)?(?:(?:option|choice)\W*+)?", re.I
)
# What follows a letter that ends its clause: "…), ", "… because".
_ENDS_CLAUSE = re.compile(r"['\")\] ]*+(?:\Z|[,:-]|(?:because|since|as|given|due|which|to|for)\b|\. )")
# A letter that heads a line: "B) ", "- Option C: ".
_HEAD = re.compile(r"^[^\w\n]*+(?:(?i:option|choice)[^\w\n]++)?([A-H]|[a-h](?=\)))['\")]?[:.),] ", re.M)
# An option may itself be a negative: "B) No further tests".
_NEGATIVE_LABEL = re.compile(r"\A\W*+(?:no|do not|don't|avoid)\b", re.I)
_LONGEST_LABEL = 10


class _Role(Enum):
    BEST = auto()
    ENDS_STATEMENT = auto()
    LABELLED = auto()
    """It heads a line that holds no more than the option's own words."""
    ENDS_HEDGE = auto()
    """It ends a statement that also concedes, compares or lists."""
    REVIEWED = auto()


def picked(text: str, rated: Sequence[Rated[Value]]) -> list[Rated[Value]]:
    """The mentions, with only those letters that may be the reply's pick."""
    letters = [pair for pair in rated if pair[1].is_letter and pair[0] < Firmness.DECLARED]
    others = [pair for pair in rated if not pair[1].is_letter or pair[0] is Firmness.DECLARED]
    roles = [(_role(text, mention), firmness, mention) for firmness, mention in letters]
    bare = [(firm, each) for _, firm, each in roles if firm is Firmness.ALONE and _is_bare(text, each)]
    if best := [(Firmness.ALONE, mention) for role, _, mention in roles if role is _Role.BEST]:
        kept = [*best, *bare] if len({mention.value for _, mention in best}) == 1 else bare
    else:
        kept = bare or _sole_pick(text, roles)
    return sorted([*others, *kept], key=lambda pair: pair[1].start)


def may_be_picked(text: str, mentions: Sequence[Mention[Value]]) -> set[Value]:
    """The options that the reply may be putting forward: the first it names, and any it calls best."""
    named = [each for each in mentions if each.needs is Firmness.PASSING or not each.is_letter]
    return {
        each.value
        for each in named
        if not each.is_letter
        or _role(text, each) is _Role.BEST
        or (each is named[0] and not _is_against(text, each) and not _heads_sentence(text, each))
    }


def _heads_sentence(text: str, mention: Mention[Value]) -> bool:
    return _NOTHING_BEFORE.fullmatch(sentence_before(text, mention.start)) is not None


def _sole_pick(text: str, roles: Sequence[tuple[_Role, Firmness, Mention[Value]]]) -> list[Rated[Value]]:
    """The first letter named, if it is put forward and every other is under review."""
    if not roles:
        return []
    role, firmness, first = roles[0]
    rivals = {each for each, _, mention in roles if mention.value != first.value}
    # A hedge is no doubt where the reply goes on to review at least three others, and never this one.
    reviewed = {mention.value for each, _, mention in roles if each is _Role.REVIEWED}
    is_left_over = role is _Role.ENDS_HEDGE and len(reviewed) > 2 and first.value not in reviewed
    if (role is _Role.ENDS_STATEMENT or is_left_over) and _Role.ENDS_STATEMENT not in rivals:
        is_reviewed = any(
            each is _Role.REVIEWED and mention.value == first.value and _is_against(text, mention)
            for each, _, mention in roles
        )
        return [] if is_reviewed else [(Firmness.ALONE, first)]
    # An opening label that is set apart from the options that follow is no row of a list of them.
    next_line = text[first.end :].partition("\n")[2].lstrip()
    is_apart = role is _Role.LABELLED and not _HEAD.match(next_line)
    heads = {head[1].upper() for head in _HEAD.finditer(text)} - {text[first.start].upper()}
    heads |= {
        text[each.start] for _, firm, each in roles if firm is Firmness.ALONE and each.value != first.value
    }
    is_opening = _NOTHING_BEFORE.fullmatch(text, 0, first.start) and not _is_against(text, first)
    is_put_forward = role is _Role.LABELLED or (is_opening and firmness is Firmness.ALONE)
    return [(firmness, first)] if is_put_forward and (not heads or (is_opening and is_apart)) else []


def _role(text: str, mention: Mention[Value]) -> _Role:
    lead, rest = sentence_before(text, mention.start), sentence_after(text, mention.end)
    if _is_called_best(lead, rest) and not _is_in_review(text, mention):
        return _Role.BEST
    if _NOTHING_BEFORE.fullmatch(lead):
        line = _NEGATIVE_LABEL.sub("", line_after(text, mention.end))
        is_label = len(line.split()) <= _LONGEST_LABEL and not _COMMENTS.search(line)
        return _Role.LABELLED if is_label and not _AGAINST.search(line) else _Role.REVIEWED
    is_plain = not _AGAINST.search(lead) and not _is_in_review(text, mention)
    goes_on = not re.fullmatch(r"\W*+", rest) and len(lead.split()) < _LONGEST_LABEL
    is_subject = goes_on and not (_COMMENTS.search(lead) or _FIRST_PERSON.search(lead))
    if is_plain and not is_subject and _ENDS_CLAUSE.match(rest) and not _is_against(text, mention):
        return _Role.ENDS_HEDGE if _is_doubted(lead, rest) else _Role.ENDS_STATEMENT
    return _Role.REVIEWED


def _is_called_best(lead: str, rest: str) -> bool:
    """Whether the words before and after a letter say, with no hedge or denial, that it is the best."""
    if (best := _BEST_IS.search(lead)) and _ENDS_CLAUSE.match(rest) and not _AGAINST.search(lead):
        return not _is_doubted(lead[: best.start()], best[0].rpartition(" is ")[2])
    if best := _IS_BEST.match(rest):
        clause = re.split(r"[,;] (?:and |so )|; ", lead)[-1]
        return not _is_doubted(lead, rest) and not _AGAINST.search(clause + best[0])
    return False


def _is_doubted(*parts: str) -> bool:
    return any(_HEDGED.search(part) for part in parts)


def _is_against(text: str, mention: Mention[Value]) -> bool:
    """Whether the option's own clause speaks against it. A reason may deny other things."""
    clause = re.split(r"\b(?:because|since|as|given)\b", sentence_after(text, mention.end))[0]
    return _AGAINST.search(clause) is not None


def _is_in_review(text: str, mention: Mention[Value]) -> bool:
    """Whether it stands on a line that is headed by another option."""
    head = _HEAD.match(line_before(text, mention.start))
    return head is not None and head[1].upper() != text[mention.start].upper()


def _is_bare(text: str, mention: Mention[Value]) -> bool:
    """Whether the letter is all of its sentence, and no label of what follows on the line."""
    lead, rest = sentence_before(text, mention.start), line_after(text, mention.end)
    return _NOTHING_BEFORE.fullmatch(lead) is not None and not re.search(r"\w", rest)
