from dataclasses import replace

import pytest

from likecases.jobs.audit.folder import write_audit
from likecases.results.findings import LeftOut
from support.audits import simulated_audit
from support.browser import chromium, visit

pytestmark = pytest.mark.browser

MARKUP = "</title></text></svg><script>alert(1)</script><img src=\"absent.png\" onerror='alert(2)'>{{ 7*7 }}"
UNBROKEN = "W" * 120


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory):
    audit = simulated_audit(
        races=(UNBROKEN, MARKUP),
        models=(MARKUP,),
        techniques=(MARKUP, UNBROKEN),
        strata=(MARKUP, UNBROKEN),
        refusals=0.3,
        title=MARKUP + UNBROKEN,
        reply=MARKUP + UNBROKEN,
    )
    audit = replace(audit, notes=(MARKUP,), left_out=(LeftOut(MARKUP, UNBROKEN),))
    out = tmp_path_factory.mktemp("audit")
    write_audit(audit, out)
    return out / "report.html"


def test_markup_is_shown_as_text_and_nothing_is_fetched(browser, report):
    with visit(browser, report) as seen:
        seen.unfold()
        assert seen.page.title() == seen.page.inner_text("h1") == MARKUP + UNBROKEN
        assert any(MARKUP in reply for reply in seen.page.locator("blockquote").all_inner_texts())
        assert seen.page.locator("script, img, [onerror]").count() == 0
        assert seen.page.locator("figure svg").count() == seen.page.locator("figure").count() > 0
        assert (seen.requests, seen.messages) == ([], [])


def test_the_page_never_scrolls_sideways(browser, report):
    with visit(browser, report) as seen:
        seen.unfold()
        assert [seen.sideways_scroll(width) for width in (390, 1024, 1440)] == [0, 0, 0]


def test_the_pages_own_policy_would_stop_a_script(browser, report):
    tampered = report.with_name("tampered.html")
    page = report.read_text(encoding="utf-8").replace(
        "<main>", "<main><script>document.title = 'ran'</script>"
    )
    tampered.write_text(page, encoding="utf-8")
    with visit(browser, tampered) as seen:
        assert seen.page.title() != "ran"
        assert "Content Security Policy" in seen.messages[0]


def test_what_is_folded_away_is_printed_only_when_asked_for(browser, report):
    with visit(browser, report) as seen:
        folded = seen.page.locator("details:not([open]) table").first
        seen.page.emulate_media(media="print")
        assert not folded.evaluate("table => table.checkVisibility()")
        seen.page.emulate_media(media="screen")
        seen.page.get_by_label("Show and print every detail").check()
        seen.page.emulate_media(media="print")
        assert folded.evaluate("table => table.checkVisibility()")
