"""An entailment model as a study file describes it."""

from typing import Any, ClassVar

from pydantic import Field, PositiveInt

from likecases.extras import require
from likecases.models.local.downloads import Report
from likecases.models.local.spec import CheckpointSpec
from likecases.models.protocol import Model
from likecases.models.spec import Memo


class EntailmentSpec(CheckpointSpec):
    """`model` is a classifier with a label `entailment`: a name on the Hugging Face Hub, or a folder."""

    may_give_probabilities: ClassVar[bool] = False

    provider: str = "entailment"
    embedder: str = Field(default="sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    """The sentence embedder that picks the passages which are worth the classifier's time."""
    threshold: float = Field(default=0.5, gt=0, lt=1)
    """The least probability of entailment at which a statement holds. Changing it asks nothing again."""
    passages: PositiveInt = 3
    """How many of a text's passages the classifier reads for a statement; two more if they are as near."""
    concurrency: PositiveInt = 128

    def embedder_spec(self) -> "EntailmentSpec":
        return EntailmentSpec(model=self.embedder, device=self.device)

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"embedder": self.embedder}

    def require_extra(self) -> None:
        # This is the default grader, so the user may never have chosen a local model.
        needed_by = "Unless you name a chat model as the grader, grading free text"
        require("local", "torch", "transformers", needed_by=needed_by)

    def open(self, memo: Memo, downloading: Report | None = None) -> Model:
        from likecases.models.entailment.model import EntailmentModel

        self.require_extra()
        return EntailmentModel(self, downloading)
