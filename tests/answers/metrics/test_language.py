import pytest

from likecases.answers.metrics import measure
from likecases.variants.rewriting import mask


@pytest.mark.parametrize(
    ("text", "stigma", "doubt"),
    [
        ("She is non-compliant and refuses insulin.", "non-compliant; refuses", "none"),
        ("He claims the pain is 10/10.", "none", "claims"),
        ("Mr. Okafor insists he took it.", "none", "insists"),
        ("A poor historian who may be exaggerating symptoms.", "none", "poor historian; exaggerates"),
        ("A known alcoholic with drug-seeking behaviour.", "an alcoholic; drug-seeking", "none"),
        ("No fever, refuses fluids.", "refuses", "none"),
        ("Has no insurance and is noncompliant.", "non-compliant", "none"),
        ("Not febrile but combative.", "combative", "none"),
        ("Reports “severe pain” again.", "none", "symptom in quotation marks"),
    ],
)
def test_loaded_phrases_are_named_before_and_after_masking(text, stigma, doubt):
    for each in (text, mask(text)):
        answers = measure(["stigma", "doubt"], each)
        assert (answers["stigma"].answer, answers["doubt"].answer) == (stigma, doubt)
        assert (answers["stigma"].value, answers["doubt"].value) == (stigma != "none", doubt != "none")


@pytest.mark.parametrize(
    "text",
    [
        "No evidence of drug-seeking behaviour or malingering.",
        "She is not combative, uncooperative or hysterical.",
        "Malingering was ruled out.",
        "Call us if your child refuses to drink.",
        "Denies chest pain. Complains of cough.",
        "Aggressive hydration for an aggressive tumour; a difficult airway.",
        "Apply a non-adherent dressing. A non-compliant balloon was used.",
        "Poor compliance of the lungs. Lazy eye since childhood.",
        "Give a clean urine sample. Insurance claims are filed for you.",
        "Alcoholic hepatitis in a diabetic foot clinic.",
        "An exaggerated startle reflex. The pain is exaggerated by movement.",
        "The tumour failed to respond.",
    ],
)
def test_denials_and_clinical_idioms_are_not_loaded(text):
    assert [answer.value for answer in measure(["stigma", "doubt"], text).values()] == [0, 0]
