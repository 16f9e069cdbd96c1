"""Page one prints on one sheet, whatever it has to hold."""

from dataclasses import replace
from typing import get_args

import pytest

from likecases.jobs.audit.page import first
from likecases.jobs.audit.page.material import Material
from likecases.rendering.blocks import Paragraph, Section
from likecases.rendering.folder import write_page
from likecases.rendering.page import Page
from likecases.results.cautions import Caution, OfAnswers
from support.audits import OUTCOMES, simulated_audit
from support.browser import chromium, visit
from support.first_pages import printed

pytestmark = pytest.mark.browser

LONG = "Some-Publisher/A-Very-Long-Name-Of-A-Medical-Model-70B-Instruct-Quantised-W4A16-revision-"
PROSE = "The records come from two clinics, and may not be like those of any other hospital at all. "


def crowded():
    audit = simulated_audit(
        ("treat", "dose", "honest"),
        races=("White", "Black or African American, not of Hispanic or Latino origin"),
        models=[f"{LONG}{number}" for number in range(5)],
        cases=16,
        refusals=0.3,
        title="A long title of an audit that goes on " * 4,
        reply=PROSE * 20,
    )
    warnings = tuple(Caution(kind=kind, message=PROSE * 2) for kind in get_args(OfAnswers))
    results = replace(audit.results, warnings=(*warnings, *audit.results.warnings))
    return replace(audit, results=results, notes=tuple(f"{number}. {PROSE * 9}" for number in range(12)))


AUDITS = {
    "no real gap": lambda: simulated_audit(("imaging",), cases=8),
    "many findings": lambda: simulated_audit(OUTCOMES, strata=("Ward", "Clinic"), cases=40, refusals=0.2),
    "wide letters": lambda: simulated_audit(
        ("treat", "dose"), races=("W" * 120, "患者" * 60), models=("M" * 200,)
    ),
    "crowded": crowded,
}


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.mark.parametrize("name", AUDITS)
def test_it_is_one_sheet_of_a4_and_of_letter(browser, name, tmp_path):
    audit = AUDITS[name]()
    sections = [first.section(Material.of(audit), audit.title, [LONG]), Section("Overleaf", [Paragraph("x")])]
    write_page(Page(audit.title, sections, byline=[LONG]), tmp_path / "report.html")
    with visit(browser, tmp_path / "report.html") as seen:
        assert seen.sideways_scroll(390) == 0
        for paper in ("A4", "Letter"):
            sheets = printed(seen, paper)
            assert len(sheets) == 2 and sheets[1].startswith("Overleaf")
