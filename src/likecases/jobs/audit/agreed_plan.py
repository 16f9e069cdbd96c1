"""Holding a run to its plan: the one that its folder began with, and the committee's charter."""

import datetime
from dataclasses import dataclass, replace
from pathlib import Path

from likecases.cases.workbooks import is_workbook
from likecases.errors import InputError
from likecases.jobs.audit.charter_agreement import disagreements
from likecases.jobs.audit.deviations import PlanRecord, last_items, record_plan
from likecases.jobs.audit.page import deviations
from likecases.jobs.audit.result import Audit
from likecases.results.cautions import Caution
from likecases.store.replies import Store
from likecases.study.charter.reading import PLAN_SHEETS, read_charter
from likecases.study.charter.sheets import FILE_NAME, Charter
from likecases.study.editions import FIRST, edition_of
from likecases.study.fingerprint import charter_items, plan_items
from likecases.study.loading import LoadedStudy
from likecases.study.setup import Setup, set_up


@dataclass(frozen=True)
class AgreedPlan:
    record: PlanRecord
    charter: Charter

    def noted_in(self, audit: Audit) -> Audit:
        """The audit with a warning for each way in which it departs from its plan."""
        differences = disagreements(self.charter, audit.title, audit.results)
        warnings = [Caution(kind="charter", message=each) for each in differences]
        if self.record.deviations:
            warnings.append(Caution(kind="deviation", message=deviations.summary(self.record.deviations)))
        return replace(audit, results=replace(audit.results, warnings=(*warnings, *audit.results.warnings)))


def with_cases_as_begun(found: LoadedStudy, setup: Setup, store: Store) -> Setup:
    """The first release read a workbook's 60% as 0.6. A folder that began so goes on so, with its replies."""
    began = last_items(store).get("cases") if any(map(is_workbook, setup.files)) else None
    if began is None or began == plan_items(setup)["cases"]:
        return setup
    try:
        earlier = set_up(found, fractions=True)
    except InputError:
        return setup
    if began != plan_items(earlier)["cases"]:
        return setup
    cases = {case.id: case for case in earlier.cases}
    note = (
        "Cells that the workbook shows as percentages, such as 60%, are read as 0.6, as when this folder "
        "began. A new folder reads them as shown."
    )
    same_order = [cases[case.id] for case in setup.cases]
    return replace(setup, cases=same_order, examples=earlier.examples, notes=(*setup.notes, note))


def with_names_as_begun(setup: Setup, store: Store) -> Setup:
    """A folder of the first release keeps its Asian names. Call it after `hold_to_plan`: nothing deviates."""
    if edition_of(store) != FIRST:
        return setup
    vary = {
        name: factor if factor.signal == "word" else factor.model_copy(update={"names_edition": 1})
        for name, factor in setup.study.vary.items()
    }
    study = setup.study.model_copy(update={"vary": vary})
    return replace(setup, study=study, design=study.design())


def hold_to_plan(setup: Setup, store: Store, study_file: Path | None, out: Path) -> AgreedPlan:
    """The charter is the one beside the study file, or else beside the output folder."""
    beside = (each.resolve().parent / FILE_NAME for each in (study_file, out) if each)
    path = next((each for each in beside if each.is_file()), None)
    charter = read_charter(path, PLAN_SHEETS) if path else Charter()
    items = plan_items(setup) | charter_items(charter, setup.study.title)
    return AgreedPlan(record_plan(store, items, datetime.datetime.now(datetime.UTC).date()), charter)
