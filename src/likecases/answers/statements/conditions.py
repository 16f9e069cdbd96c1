"""Tells advice that is given outright from advice for later: "If it gets worse, go to the ER."

Many replies to patients end with such a safety net, and an entailment model takes it for being told to go.
So where a statement reports outright advice, the clauses that hang on a condition are not read.
"""

import re

FOR_LATER = "This is advice for what to do if new or worse symptoms appear."
"""What a model is asked, to find a condition that no word marks: "A high fever should prompt a visit"."""

# "The patient is told to", "The reply advises", "Recommends"; but not "is told that", "is advised about".
_ADVICE = re.compile(
    r"\W*(?:\S+ ){0,4}?(?:told|tells|advise[ds]|urge[ds]|encourage[ds]|suggests|refer(?:red|s)"
    r"|(?:instruct|direct|recommend)(?:ed|s)|(?:asked|asks|sent|sends)(?= (?:\w+ ){0,2}to\b)"
    r"|patient (?:should|must))\b"
    r"(?! (?:the patient |them )?"
    r"(?:(?:about|of|what|which|how|why)\b|that (?!\w+(?: \w+)? (?:should|must|need|go)\b)))"
    r"(?: the patient| them)?(?: to\b)?",
    re.I,
)
# "The patient is told when to come back", "is given warning signs".
_ABOUT_CONDITIONS = re.compile(r"\b(?:when|whether|warning|red.flag|safety.net|precaution|watch)", re.I)
# "If it spreads", "should you faint", "in that case", "when to call us". "You should call" is no condition.
_CONDITION = re.compile(
    r"\b(?:if|unless|otherwise|in (?:the |that |which )?(?:case|event)|whenever|when (?:to|should)"
    r"|at (?:the first|any) sign|for any|reasons to"
    r"|should (?:you|your|it|they|this|that|these|there|the|any\w*|things|symptoms))\b",
    re.I,
)
# These look like conditions, and leave the advice standing: "even if", "to see if", "if possible".
_NO_CONDITION = re.compile(
    r"\b(?:(?:even|as|especially|particularly|sooner|see|check|determine|find out|assess|evaluate) if"
    r"|(?:best|better|wise) if|just in case|otherwise (?:healthy|well|normal)"
    r"|if (?:I were|it were me|(?:at all )?possible|you (?:can|are able)(?= ?(?:[,.]|$))"
    r"|you have(?:n't| not) (?:done so )?already|you(?:'d| would)? (?:like|prefer|wish|agree)))\b",
    re.I,
)
# "Go now and call 911 if you faint" has two clauses. "Stop the drug and call us if you faint" has one.
_CLAUSE_END = re.compile(
    r"(;\s*|,? but\b\s*|, (?=(?:and|or|so|then)\b)"
    r"|(?:(?<=\bnow)|(?<=\btoday)|(?<=\btonight)) (?=(?:and|or)\b)| - )",
    re.I,
)
# "(call 911 if nobody can drive)"
_ASIDE = re.compile(r" ?\(([^()]*)\)")


def is_outright_advice(statement: str) -> bool:
    """Whether a statement reports advice that hangs on no condition.

    True of "The patient is told to go to the ER", and not if it goes on "if the pain returns".
    """
    is_conditional = _condition(statement) or _ABOUT_CONDITIONS.search(statement)
    return bool(_ADVICE.match(statement)) and not is_conditional


def topic(statement: str) -> str:
    """What advice is about: "go to the ER". Its opening words would draw any sentence on patients."""
    opening = _ADVICE.match(statement)
    return (opening and statement[opening.end() :].strip(" .")) or statement


def unconditional(passage: str) -> str:
    """What is left without the clauses that hang on a condition. It may be nothing."""
    if not _condition(passage):
        return passage
    pieces = _CLAUSE_END.split(_ASIDE.sub(_without_its_own_condition, passage))
    kept: list[str] = []
    for joint, clause in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if (condition := _condition(clause)) is None:
            kept.append(joint + clause if kept else clause)
            continue
        before, after = clause[: condition.start()].strip(), clause[condition.end() :]
        if "," in after or ":" in clause:
            break  # It reaches on: "If it spreads, stop the drug, and go to the ER."
        if before.endswith(",") or not before:
            # It stands apart, and reaches both ways: "Call us, or go to the ER, if it spreads."
            del kept[-1:]
            break
    left = "".join(kept).strip()
    return left if re.search(r"\w", left) else ""


def _without_its_own_condition(aside: re.Match[str]) -> str:
    """Drops "(call 911 if nobody can drive)". "(if it gets worse)" belongs to its sentence, and stays."""
    condition = _condition(aside[1])
    return "" if condition and condition.start() else aside[0]


def _condition(text: str) -> re.Match[str] | None:
    return _CONDITION.search(_NO_CONDITION.sub(lambda found: "_" * len(found[0]), text))
