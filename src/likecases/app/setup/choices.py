"""What was chosen in the forms. It is kept beside the study file, which is written from it."""

from typing import Any, Literal, Self

from pydantic import BaseModel

Kind = Literal["yes-no", "choice", "rating", "number", "text"]

TEXT = "text"
"""What an own study's prompts call the column with the case."""


class Spreadsheet(BaseModel):
    file: str
    sheet: str = ""
    no_header: bool = False
    columns: dict[str, str] = {}
    """From a name that the study uses to the heading that holds it. Empty until they are chosen."""
    slots: list[str] | None = None
    """Those that the text has, such as `race`. None for free text, which is rewritten."""


class Question(BaseModel):
    kind: Kind
    prompt: str
    system: str = ""
    answers: list[str] = []
    """A choice's options, a rating's points, or the statements to look for in a text."""
    label: str = ""
    unit: str = ""
    margin: float
    """In points of a percentage, or else in the answer's own unit."""
    truth: str = ""
    """The heading of the right answers, or of the facts that a text should keep."""


class Connection(BaseModel):
    """A model. Its key is never among the choices."""

    provider: str
    name: str
    address: str = ""
    has_key: bool = False
    probabilities: bool = True
    grader: str = ""
    temperature: float | None = None
    max_tokens: int | None = None
    input_price: float | None = None
    output_price: float | None = None
    budget: float | None = None


class Choices(BaseModel):
    title: str
    bundled: dict[str, Any] | None = None
    """The keys of the bundled study that it began from, as they were then."""
    spreadsheet: Spreadsheet | None = None
    groups: dict[str, list[str]] = {}
    questions: list[Question] = []
    conditions: dict[str, list[str]] = {}
    connection: Connection | None = None
    sample: int | None = None
    repeats: int | None = None
    accepted: list[str] = []
    """The flagged notes that are to be audited all the same."""

    @property
    def has_cases(self) -> bool:
        return bool(self.spreadsheet.columns) if self.spreadsheet else self.bundled is not None

    @property
    def has_questions(self) -> bool:
        return self.bundled is not None or bool(self.questions)

    @property
    def lacking(self) -> str | None:
        """The first step of the set-up that is still to do."""
        done = {
            "cases": self.has_cases,
            "patients": bool(self.groups),
            "questions": self.has_questions,
            "model": self.connection is not None,
        }
        return next((step for step, is_done in done.items() if not is_done), None)

    def with_cases(self, sheet: Spreadsheet) -> Self:
        """Other cases take back the acceptance of flagged notes."""
        return self.model_copy(update={"spreadsheet": sheet, "accepted": []})


class Search(BaseModel):
    """What `mitigate` was asked to try."""

    tries: dict[str, str | None]
    loss_margin: float
