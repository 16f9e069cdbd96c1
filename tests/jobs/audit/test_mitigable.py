"""An audit advises `mitigate` exactly where that would run."""

import pytest

import likecases
from likecases import InputError
from likecases.jobs.audit.page.first.advice import advice
from likecases.jobs.audit.page.material import Material
from support.fixing import Model, keys, stories
from support.literal_grader import LiteralGrader

pytestmark = pytest.mark.usefixtures("no_report")

PROSE = {"id": "draft", "prompt": "{{ vignette }}", "says": {"rest": "The patient is told to rest."}}
DAYS = {"id": "days", "prompt": "{{ vignette }} How many days?", "read": {"type": "number"}}


class WouldRun(Exception):
    pass


def stop(outlook):
    raise WouldRun


@pytest.mark.parametrize(
    ("rows", "more", "cases", "cause"),
    [
        (stories(84), [], {}, None),
        (stories(83), [], {}, "needs about 84 distinct cases, where this had 83"),
        ([row | {"ward": n // 2} for n, row in enumerate(stories(84))], [], {"cluster": "ward"}, "had 42"),
        ([row | {"right": row["right"] * (n < 30)} for n, row in enumerate(stories(84))], [], {}, "a right"),
        (stories(84), [DAYS], {}, "needs a margin for every outcome"),
        (stories(84), [PROSE], {}, "what a grader decides"),
    ],
    ids=["enough", "too few", "clusters", "few right answers", "no margin", "graded"],
)
def test_the_advice_agrees_with_the_command(tmp_path, rows, more, cases, cause):
    model = Model(lambda text: Model().rule(text) if "Treat?" in text else "3")
    study = keys(tmp_path, rows=rows, cases=cases)
    study |= {"steps": [*study["steps"], *more], "helpers": {"grader": LiteralGrader().spec}}
    options = {"out": tmp_path / "out", "model": model.spec(), "progress": False}

    told = " ".join(advice(Material.of(likecases.run(study, **options)), briefly=False))
    with pytest.raises(InputError if cause else WouldRun):
        likecases.mitigate(study, outlook=stop, **options)
    assert ("Use `likecases mitigate`" in told) == (cause is None)
    assert (cause or "") in told
