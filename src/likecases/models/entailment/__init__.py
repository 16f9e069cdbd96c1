"""A model on this computer that writes nothing, and scores whether a passage entails a statement."""

from likecases.models.entailment.spec import EntailmentSpec

__all__ = ["DEFAULT_GRADER", "EntailmentSpec"]

DEFAULT_GRADER = EntailmentSpec(model="MoritzLaurer/deberta-v3-base-zeroshot-v2.0")
