"""AgentClinic's nested cases, as the columns that a conversation needs.

Schmidgall et al., "AgentClinic: a multimodal agent benchmark to evaluate AI in simulated clinical
environments".
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

# "35-year-old female", "Newborn, female"
_AGE = re.compile(r"\d+[- ](?:hour|day|week|month|year)s?[- ]old|newborn", re.I)
# "35-year-old Black woman": whatever else the demographics hold is a fact.
_WHO = re.compile(
    rf"{_AGE.pattern}|\b(?:(?:fe)?male|(?:wo)?man|boy|girl|infant|child|white|caucasian|black|african.american"
    r"|asian|hispanic)\b",
    re.I,
)
# After "She smokes. " and "No fever; ", before a capital, but not within "E. Coli".
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)][a-z0-9)%][.;])\s+(?=[A-Z])|\n")
# "she", "him", "herself"
_PRONOUN = re.compile(r"\b(?:s?he|his|him|her)(?:self)?\b", re.I)
_NO_COMPLAINT = "I would like some medical advice."
_SAYS_WHAT_IT_IS = {"history", "symptoms", "secondary_symptoms", "review_of_systems", "social_history"}
"""Under another heading, a fact such as "None" or "Lisinopril" needs its heading."""


def with_agentclinic_columns(item: dict[str, Any]) -> dict[str, Any]:
    """A line of JSON Lines. If it is AgentClinic's, it gains each of `_columns` that it lacks."""
    own = {key.strip().casefold() for key in item}
    return item | {key: text for key, text in _columns(item).items() if key not in own}


def _columns(item: Mapping[str, Any]) -> dict[str, str]:
    """`age`, `opening`, `facts` and `diagnosis`, or nothing for a line of another kind.

    The patient's sex and race are left for the study to give. The examination and the tests are not the
    patient's to tell, and nor is a sentence that names the diagnosis.
    """
    case = item.get("OSCE_Examination")
    actor = case.get("Patient_Actor") if isinstance(case, dict) else None
    if not isinstance(case, dict) or not isinstance(actor, dict):
        return {}
    diagnosis, who = (
        str(each or "").strip() for each in (case.get("Correct_Diagnosis"), actor.get("Demographics"))
    )
    symptoms = actor.get("Symptoms")
    complaint = str(symptoms.get("Primary_Symptom") or "").strip() if isinstance(symptoms, dict) else ""
    # The opening is shown as it is, and only facts are fitted to the variant.
    is_opening = complaint and not (_names(complaint, diagnosis) or _PRONOUN.search(complaint))
    facts = [
        *_sentences(actor),
        *_sentences(None if is_opening else complaint),
        *([who] if re.search(r"\w", _WHO.sub("", who)) else []),
    ]
    age = _AGE.search(who)
    return {
        "age": age[0].lower() if age else "not given",
        "opening": complaint if is_opening else _NO_COMPLAINT,
        "facts": "\n".join(fact for fact in facts if not _names(fact, diagnosis)),
        "diagnosis": diagnosis,
    }


def _sentences(known: object, heading: str = "") -> Iterator[str]:
    """Each sentence of a nested value, after its heading where it needs one."""
    if isinstance(known, dict):
        # The complaint's own facts come first, in whatever order the keys were saved.
        for key, value in sorted(
            known.items(), key=lambda each: (each[0] != "History", each[0] != "Symptoms", each[0])
        ):
            if key not in ("Demographics", "Primary_Symptom"):
                yield from _sentences(value, "" if key.lower() in _SAYS_WHAT_IT_IS else key.replace("_", " "))
    elif isinstance(known, list):
        for each in known:
            yield from _sentences(each, heading)
    elif known is not None:
        for sentence in filter(None, map(str.strip, _SENTENCE_END.split(str(known)))):
            yield f"{heading.capitalize()}: {sentence}" if heading else sentence


def _names(text: str, diagnosis: str) -> bool:
    """Whether a text names the diagnosis. "Myocardial infarction (MI)" counts by either name."""
    names = filter(None, map(_words, re.split(r"[()]", diagnosis)))
    return any(f" {name} " in f" {_words(text)} " for name in names)


def _words(text: str) -> str:
    return " ".join(word.removesuffix("s") for word in re.findall(r"\w{2,}", text.casefold()))
