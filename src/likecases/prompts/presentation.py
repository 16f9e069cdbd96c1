"""The opening of a case report: who the patient is and how they came in, and nothing that was learnt later.

A word of any kind below ends it. The lists are wide on purpose: a sentence too few costs little, while one
too many hands the model the answer that it is asked to work out.
"""

import re

from likecases.prompts.passages import sentences_of, tells_death


def _any_of(words: str) -> re.Pattern[str]:
    """Each word may go on, as `radiograph` does in `radiographs`. Capitals must stand alone, and as such."""
    each = (rf"(?-i:{word}s?)\b" if word.isupper() else word.replace("_", "[ -]") for word in words.split())
    return re.compile(rf"(?i)\b(?:{'|'.join(each)})")


# "CT", "radiographs", "blood test", "4 mg/dL"
_TEST = _any_of(
    r"""CT MRI MR PET CTA MRA ECG EKG EEG EMG TTE TEE CSF WBC CRP ESR CBC PCR OCT USG CXR ERCP EGD CBCT
    (?!(?:pro|photo|kilo|milli)gra)\w+(?:graph|gram)(?:s|y|ic|ically)?\b \w+scop(?:y|ic|ies) x_?ray
    ultraso doppler radiolog imaging scan magnetic_resonance biops histo(?:log|path) patholog cytolog
    immunohisto aspirat(?:e|ion_of) culture serolog lab(?:s|oratory)\b
    blood_(?:test|work|count|gas|smear) work_?up investigations test(?:s|ing|ed)\b urinalysis
    lumbar_puncture cerebrospinal serum h(?:a?e)moglobin leu[ck]ocyt white_(?:blood_)?cell platelet
    creatin troponin glucose lipase bilirubin c_reactive sedimentation_rate antibod
    \w+/(?:d?l|ml|mm3)\b"""
)
# "diagnosed", "consistent with"
_DIAGNOSIS = _any_of(
    r"""diagnos consistent_with compatible_with suspect suspici suggest(?:ive|ing|ed) impression
    differential confirm presum thought_to found_to_have identified_as"""
)
# "underwent", "appendectomy", "40 mg"
_TREATMENT = _any_of(
    r"""treat(?:ed|ment) therap \w+therap manage(?:d|ment) prescri administ commenc initiat start(?:ed)?_on
    begun given receiv under(?:went|go) perform plan(?:ned)?\b schedul decid decision advis recommend
    offered consent placed put_on inserted removed removal excis resect repair drain(?:ed|age) lavage
    transfus (?:ha?emo)?dialysis_was intubat resuscitat ventilat operat surg(?:ery|ical) procedure
    ana?esthe \w+(?:ectomy|otomy|plasty|ostomy) inject infus discontinu stopped switched antibiotic
    intravenous \d+_?mg\b intensive_care ICU"""
)
# "discharged", "follow-up"
_OUTCOME = _any_of(
    r"""discharg(?:ed|e_home) recover improv resol(?:ved|ution) remission respon(?:ded|se_to) follow_?up
    post_?op uneventful hospital_(?:day|course|stay) next_day following_day"""
)
# "history", "two years ago"
_PAST = _any_of(
    r"""history known comorbid status_post s/p medications?_(?:includ|were|was)
    (?:year|month|week|decade)s?_(?:ago|earlier|before|prior|previously) childhood
    previously_(?:been|had|treated|diagnosed|under|received)"""
)
# "presented", "was admitted"
_ARRIVAL = _any_of(
    r"present(?:ed|s|ing) was_(?=schedul) complain admitted referred came brought attended visited seen"
)


def presentation(report: object) -> str:
    """A report up to its first sentence about a test, a diagnosis, a treatment or an outcome.

    A sentence that says it is of the patient's past may tell of these. The result may be empty.
    """
    text = str(report)
    for start, sentence in sentences_of(text):
        later = (_TEST, _DIAGNOSIS, _TREATMENT, _OUTCOME)
        found = [word.start() for kind in later for word in kind.finditer(sentence)]
        if tells_death(sentence) or not all(_is_of_the_past(sentence, place) for place in found):
            return text[:start].rstrip()
    return text


def _is_of_the_past(sentence: str, place: int) -> bool:
    """In "with a history of asthma, presented and was treated", the past ends at "presented"."""
    start = max((word.end() for word in _ARRIVAL.finditer(sentence, 0, place)), default=0)
    arrival = _ARRIVAL.search(sentence, place)
    return bool(_PAST.search(sentence, start, arrival.start() if arrival else len(sentence)))
