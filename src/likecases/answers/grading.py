"""Compares answers with a case's right answer. Reading is over by then, and never sees the truth."""

from likecases.answers.answer import Answer, Scale
from likecases.answers.readers import ChoiceReader, ListReader, Reader

GRADES = ("incorrect", "partly correct", "correct")


def graded_scales(reader: Reader) -> dict[str, Scale]:
    weighed = isinstance(reader, ChoiceReader) and reader.probabilities
    scales = {
        "correct": Scale("probability" if weighed else "binary", bounds=(0, 1), scored="correct"),
        "grade": Scale("ordinal", bounds=(1, 3), labels=GRADES),
    }
    if isinstance(reader, ListReader) and reader.ranked:
        scales["rank"] = Scale("number", bounds=(1, 11))
    return scales


def grade(reader: Reader, answers: dict[str, Answer], truth: str, partly: str = "") -> dict[str, Answer]:
    answer = answers[""]
    if answer.status != "answered" or not isinstance(reader, ChoiceReader):
        return dict.fromkeys(graded_scales(reader), Answer("unreadable"))
    right = answer.answer == truth
    return {
        "correct": Answer("answered", GRADES[2 * right], dict(answer.probabilities).get(truth, float(right))),
        "grade": Answer("answered", GRADES[2 * right], 2 * right + 1),
    }


def check_truth(reader: Reader, truth: str) -> None:
    if isinstance(reader, ChoiceReader) and truth not in reader.options:
        raise ValueError(f"{truth} is not one of the options.")
