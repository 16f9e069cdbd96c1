"""The sentences of a methods section that any result's provenance gives: models, settings and software."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from likecases.rendering.numbers import counted, day, listed
from likecases.rendering.provenance import settings_in_words
from likecases.results.provenance import ModelUse, Provenance


def paragraph(sentences: Iterable[str]) -> str:
    return " ".join(filter(None, sentences))


def quoted(names: Iterable[str]) -> str:
    return listed([f"“{name}”" for name in names])


def model_described(use: ModelUse) -> str:
    """Its name, with how it was reached, what answered under that name, and when."""
    facts = [use.spec]
    if use.served:
        facts.append(f"served as {' and later as '.join(use.served)}")
    if settings := settings_in_words(use.settings):
        facts.append(settings)
    facts.append(counted(use.requests, "request"))
    times = filter(None, (use.first_reply, use.last_reply))
    if days := list(dict.fromkeys(day(date.fromisoformat(time[:10])) for time in times)):
        facts.append(f"replies received {'from' if days[1:] else 'on'} {' to '.join(days)}, UTC")
    return f"{use.name} ({'; '.join(facts)})"


def step_settings(provenance: Provenance) -> Iterator[str]:
    """The settings of steps and conditions, which go before a model's own."""
    places: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for each in provenance.prompts:
        places[settings_in_words(each.settings)].append((each.step, ", ".join(each.condition.values())))
    for settings, own in places.items():
        others = {step for other, theirs in places.items() if other != settings for step, _ in theirs}
        names = [f"“{step}” under “{level}”" if step in others else f"“{step}”" for step, level in own]
        where = listed(list(dict.fromkeys(names))) if others else "Every step"
        yield f"{where} had {settings}, in place of any such setting of the model." if settings else ""
    yield "The study specified no other decoding settings."


def software(provenance: Provenance) -> str:
    versions = dict(provenance.versions)
    program = f"likecases {versions.pop('likecases', '')}".strip()
    libraries = ", ".join(f"{name} {version}" for name, version in versions.items())
    return f"The analysis used {program} ({libraries}), with the random seed {provenance.seed}."
