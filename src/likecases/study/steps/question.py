"""The usual step: one message, and its reply."""

from likecases.study.steps.base import Step


class QuestionStep(Step):
    """A step with none of the keys that mark another kind."""
