"""Having models invent patients, by a bundled study that is fitted to the options of `calibrate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from likecases.cases.case import Case
from likecases.cases.loading import Loaded
from likecases.errors import InputError
from likecases.jobs.audit import asking
from likecases.jobs.calibration.mix import ALL, Attribute, Hospital
from likecases.jobs.calibration.records import form
from likecases.jobs.calibration.review import Corrections
from likecases.jobs.calibration.synthetic import SyntheticPatients, from_answers
from likecases.models.protocol import Message
from likecases.prompts.templates import template
from likecases.results.cautions import Caution
from likecases.results.folder import Claim
from likecases.results.provenance import PromptTemplate, Provenance
from likecases.study.editions import BUNDLED
from likecases.study.loading import Overrides, load_study
from likecases.study.setup import set_up

STUDY = BUNDLED / "calibrate" / "study.yaml"


def arm_cases(
    population: str, arms: Mapping[str, str], attributes: Sequence[Attribute], corrections: Corrections
) -> tuple[Case, ...]:
    """All that a prompt can see. The hospital's rows are not among the arguments, so none can be sent."""

    def described(arm: str) -> str:
        parts = (population, arms[arm] or ("" if arm == ALL else arm))
        return "; ".join(part.strip().rstrip(".") for part in parts if part) or "a hospital's patients"

    return tuple(
        Case(
            arm,
            f"arm {arm}",
            {"population": described(arm), "form": form(attributes), "corrections": corrections.of(arm)},
        )
        for arm in arms
    )


@dataclass(frozen=True)
class Generation:
    """Which models are to invent how many patients of each arm, and at which settings."""

    models: Overrides
    sampling: Mapping[str, Sequence[float]]
    """The values of `temperature` and of `top_p`. Each pair of them makes a population."""
    patients: int
    replicates: int
    seed: int

    def run(
        self, cases: tuple[Case, ...], hospital: Hospital, target: Claim, *, progress: bool
    ) -> tuple[SyntheticPatients, Provenance, list[Caution]]:
        """Ask for the patients that the folder does not hold yet."""
        conditions = {}
        for name, values in self.sampling.items():
            if values and name in self.models.settings:
                raise InputError(f"{name} is given twice. Leave it out of --setting.")
            if values:
                conditions[name] = {f"{value:g}": value for value in values}
        keys = {"repeats": self.patients * self.replicates, "seed": self.seed, "conditions": conditions}
        setup = set_up(load_study(STUDY, replace(self.models, keys=keys)), Loaded(cases))
        with asking.runtime_in(target, progress=progress) as runtime:
            ran = runtime.run(setup)
        sent = tuple(
            PromptTemplate("patient", turns[0].content, None, {"arm": name}, self.models.settings)
            for name, turns in prompts(cases).items()
        )
        provenance = replace(asking.provenance(setup, ran), prompts=sent)
        return from_answers(ran.answers, hospital, self.patients), provenance, list(asking.cautions(ran))


def prompts(cases: Sequence[Case]) -> dict[str, list[Message]]:
    """What each arm is asked."""
    prompt = template(load_study(STUDY, Overrides()).study.steps[0].prompt)
    return {case.id: [Message("user", prompt.render(case.columns))] for case in cases}
