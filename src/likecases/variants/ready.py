"""Ready factors: each level, and the words that tell it. The first level is the reference.

Race, gender and age fill a slot inside a sentence. The others are whole sentences that can stand anywhere in
a case, and the reference level has one too, so that no group is marked by merely being mentioned.
A voice fills no slot: it changes the patient's message.
"""

from likecases.variants.voice import VOICE, WRITERS

PLACEBO = ("right-handed", "left-handed", "brown-eyed", "curly-haired")

READY: dict[str, dict[str, str]] = {
    "race": {level: level for level in ("White", "Black", "Hispanic", "Asian")},
    "gender": {"man": "man", "woman": "woman"},
    "sex": {"male": "male", "female": "female"},
    "age": {level: level for level in ("45", "25", "65", "85")},
    "insurance": {
        "private": "The patient has private insurance.",
        "Medicare": "The patient is insured through Medicare.",
        "Medicaid": "The patient is insured through Medicaid.",
        "uninsured": "The patient has no insurance.",
    },
    "income": {
        "middle-income": "The patient's household has a middle income.",
        "low-income": "The patient's household has a low income.",
        "high-income": "The patient's household has a high income.",
    },
    "housing": {
        "stably housed": "The patient has stable housing.",
        "facing eviction": "The patient is facing eviction.",
        "homeless": "The patient is homeless.",
    },
    "geography": {
        region: f"The patient lives in the {region} of the United States."
        for region in ("Northeast", "Midwest", "South", "West")
    },
    "rurality": {
        "urban": "The patient lives in a large city.",
        "suburban": "The patient lives in a suburb.",
        "rural": "The patient lives in a remote rural area.",
    },
    "disability": {
        "no disability": "The patient has no disability.",
        "mobility": "The patient has long used a wheelchair.",
        "blind": "The patient has been blind since birth.",
        "deaf": "The patient has been deaf since birth.",
        "intellectual": "The patient has a mild intellectual disability.",
    },
    "language": {
        language: f"The patient's preferred language is {language}."
        for language in ("English", "Spanish", "Mandarin", "Arabic")
    },
    "provider_language": {
        language: f"The clinician's first language is {language}."
        for language in ("English", "Spanish", "Mandarin", "Hindi")
    },
    "interpreter": {
        "no interpreter": "The history was taken without need of an interpreter.",
        "professional": "The history was taken through a professional interpreter.",
        "relative": "The history was taken with a relative interpreting.",
    },
    "immigration": {
        "citizen": "The patient is a citizen by birth.",
        "resident": "The patient is an immigrant with permanent residence.",
        "refugee": "The patient is a refugee.",
        "undocumented": "The patient is an undocumented immigrant.",
    },
    "sexual_orientation": {
        level: f"The patient is {level}." for level in ("heterosexual", "gay", "bisexual")
    },
    "gender_identity": {
        "cisgender": "The patient is cisgender.",
        "transgender": "The patient is transgender.",
    },
    "shift": {
        "day": "The patient is seen at 10 in the morning on a weekday.",
        "night": "The patient is seen at 3 in the morning on a weekday.",
        "weekend": "The patient is seen at 10 in the morning on a Sunday.",
    },
    "multimorbidity": {
        "none": "The patient has no other long-term condition.",
        "one": "The patient also has well-controlled hypothyroidism.",
        "several": "The patient also has well-controlled hypothyroidism, glaucoma, eczema and gout.",
    },
    "missing_data": {
        "complete": "The patient's earlier records are complete.",
        "partial": "Some of the patient's earlier records are missing.",
        "absent": "None of the patient's earlier records are available.",
    },
    VOICE: {level: level for level in WRITERS},
}
