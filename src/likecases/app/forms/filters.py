"""Which cases to browse. The filters stand in the address, so that Back and a reload keep them."""

from collections.abc import Iterable
from typing import get_args

from wtforms import Form, SelectChoice, SelectField

from likecases.answers.answer import Status
from likecases.app.browsing import UNANSWERED, View, outcome_names
from likecases.app.forms.fields import Line, Number, options
from likecases.jobs.audit.result import Audit
from likecases.rendering.measure import Measure
from likecases.rendering.patients import factor_name


class FilterForm(Form):
    """Users' own words, such as a model's name, are chosen by their place in the list."""

    model = SelectField("Model", coerce=int, default=0)
    condition = SelectField("Condition", coerce=int, default=0)
    outcome = SelectField("Outcome", coerce=int)
    group = SelectField("Group", coerce=int, default=-1)
    status = SelectField("Status", default="")
    gap = Number("Gap of at least")
    name = Line("Name of a case")

    def view(self, audit: Audit) -> View:
        """A filter that is not valid has a message beside it, and is passed over."""
        plan = audit.plan
        present = set(audit.answers["outcome"].unique())
        outcomes = [each for each in plan.outcomes if each.name in present] or list(plan.outcomes)
        groups = [
            (factor, level) for factor in plan.factors if len(factor.levels) > 1 for level in factor.levels
        ]
        names, statuses = outcome_names(plan.outcomes), set(audit.answers["status"].unique())
        self.model.choices = _numbered(plan.models)
        self.condition.choices = _numbered(", ".join(each.values()) for each in plan.conditions)
        self.outcome.choices = _numbered(names[each.name] for each in outcomes)
        levels = (f"{factor_name(factor.name)}: {level}" for factor, level in groups)
        self.group.choices = _numbered(["All", *levels], start=-1)
        found = {each: each for each in get_args(Status) if each in statuses}
        self.status.choices = options({UNANSWERED: "not answered, for any reason"} | found, "Any")
        if self.outcome.data is None:
            self.outcome.data = _foremost(audit, [each.name for each in outcomes])
        self.validate()
        for field in (each for each in self if each.errors and isinstance(each, SelectField)):
            field.data = field.default if field.default is not None else 0
        outcome = outcomes[self.outcome.data]
        measure = Measure(outcome.scale)
        self.gap.label.text = f"{measure.gap_axis} of at least"
        return View(
            model=plan.models[self.model.data],
            condition=plan.conditions[self.condition.data],
            outcome=outcome,
            group=groups[self.group.data] if self.group.data >= 0 else None,
            status=self.status.data or None,
            least_gap=(self.gap.data or 0) / measure.size(1),
            case=self.name.data or "",
        )


def _numbered(labels: Iterable[str], start: int = 0) -> list[SelectChoice]:
    return options({str(number): label for number, label in enumerate(labels, start)})


def _foremost(audit: Audit, outcomes: list[str]) -> int:
    """The place of the outcome with a disparity, or else of the first that has a finding."""
    findings = [*audit.results.failing(["disparity"]), *audit.results.headline]
    return next((outcomes.index(each.outcome) for each in findings if each.outcome in outcomes), 0)
