"""A step whose reply was collected elsewhere."""

from likecases.study.steps.base import Step


class GivenStep(Step):
    """Its filled-in prompt is its reply. No study file can hold one: `analyze` grades a table's texts so."""
