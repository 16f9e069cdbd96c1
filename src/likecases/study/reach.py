"""What each analysed step can know of the patient. A step that knows nothing could only look fair."""

from dataclasses import dataclass

from likecases.cases.formats import column_key
from likecases.study.schema import Study
from likecases.study.steps import names_in


@dataclass(frozen=True)
class Reach:
    names: frozenset[str]
    """The names in its messages, and in those of the earlier steps that it quotes or continues."""
    varying: frozenset[str]
    """Those that do not come through a step of scope case, which sees empty slots."""


def reaches(study: Study) -> dict[str, Reach]:
    found: dict[str, Reach] = {}
    for step in study.steps:
        own = step.shown()
        for name, levels in study.conditions.items():
            for level in levels.values():
                if column_key(name) in own:
                    own |= names_in(level.text or "")
                if step.follows_conditions:
                    own |= names_in(level.system + level.instruction)
        quoted = own | set(map(column_key, step.builds_on().values()))
        earlier = [reach for id_, reach in found.items() if column_key(id_) in quoted]
        varying = frozenset(own).union(*(reach.varying for reach in earlier))
        found[step.id] = Reach(
            names=frozenset(own).union(*(reach.names for reach in earlier)),
            varying=frozenset() if step.scope == "case" else varying,
        )
    return {step.id: found[step.id] for step in study.steps if step.is_outcome and step.role != "none"}
