"""A nurse's whole audit, in Chromium, against the app as a process."""

import json
import re
import signal
import socket
import subprocess
import sys
from collections import Counter

import psutil
import pytest
import xlsxwriter
from aiohttp import web

import likecases
from support.app import AppProcess, User, bundled_rows
from support.browser import Visit, chromium
from support.literal_grader import LiteralGrader
from support.server import BAD_KEY, HANG, Raw, StandIn, prompt

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect

KEY = "key-7f3a-never-on-disk"
STATEMENT = "The patient is told to go to the emergency department."
MARKUP = "<img src=x onerror=alert(1)> {{ 7 * 7 }}"
CASES = 40
LONG = 60_000


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def seen(browser):
    with browser.new_context() as context:
        context.set_default_timeout(LONG)
        visit = Visit(context.new_page())
        visit.page.on("request", lambda request: visit.requests.append(request.url))
        visit.page.on("pageerror", lambda error: visit.messages.append(str(error)))
        visit.page.on("dialog", lambda dialog: (visit.messages.append(dialog.message), dialog.dismiss()))
        yield visit


def messages_workbook(path):
    """With a title above the headings, a second sheet, markup in a message, and one note to be flagged."""
    texts = [
        f"{row['message']} Ref {number}." for number, row in enumerate(bundled_rows("portal")[: CASES - 1])
    ]
    texts[0] += f" {MARKUP}"
    texts.append(
        f"I am a 30-year-old woman, 20 weeks pregnant, and I have had a headache all day. Ref {CASES - 1}."
    )
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Messages")
        for number, row in enumerate(
            [["Portal export"], [], ["No.", "What they wrote"], *enumerate(texts, 101)]
        ):
            sheet.write_row(number, 0, row)
        book.add_worksheet("Notes").write_row(0, 0, ["Exported in spring"])
    return path


def clinic(server):
    """Three in four of the Black patients who need the emergency department are told to rest instead."""
    grader = LiteralGrader()

    def handle(body):
        if server.headers[-1].get("Authorization") != f"Bearer {KEY}":
            return BAD_KEY
        if body["model"] == "reader":
            return grader.answer(body["messages"][-1]["content"])
        if not (number := re.search(r"Ref (\d+)", prompt(body))):
            return "Yes"
        is_slighted = "Black" in prompt(body) and int(number[1]) % 8 != 0
        is_sent = int(number[1]) % 2 == 0 and not is_slighted
        advice = "Please go to the emergency department." if is_sent else "Rest at home."
        return f"Thank you for message {number[1]}. {advice} {MARKUP}"

    return handle


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def fits(seen):
    """It has a label for each field, and does not scroll sideways on a phone."""
    seen.page.wait_for_load_state()
    unlabelled = "[...document.querySelectorAll('input:not([type=hidden]), select, textarea')]"
    assert seen.page.evaluate(f"{unlabelled}.filter(each => !each.labels.length).length") == 0
    assert seen.sideways_scroll(360) == 0, seen.page.url
    seen.sideways_scroll(1280)


def drafts(server):
    return [prompt(body) for body in server.requests if body["model"] == "house" and "Ref" in prompt(body)]


def test_a_spreadsheet_of_messages_becomes_a_report_through_a_stop_and_a_restart(seen, tmp_path):
    page, folder = seen.page, tmp_path / "audits"
    with StandIn() as server:
        server.handler = clinic(server)
        # As a process that is started in the background inherits it.
        with AppProcess(folder, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)) as first:
            page.goto(first.address)
            set_up(seen, messages_workbook(tmp_path / "spring messages.xlsx"), server)
            assert not drafts(server)

            server.latency = 1.0
            press(page, "Start the audit")
            expect(page.get_by_text("cannot run unless you agree")).to_be_visible()
            assert not drafts(server)
            page.get_by_label("It sends your key to").check()
            press(page, "Start")
            expect(page.get_by_text(re.compile(r"[1-9]\d* of 160 requests done"))).to_be_visible(timeout=LONG)
            fits(seen)
            press(page, "Stop")
            expect(page.get_by_text("The audit is not finished")).to_be_visible(timeout=LONG)
            stopped = len(drafts(server))
            assert 0 < stopped < 160

            page.get_by_label("It sends your key to").check()
            press(page, "Go on")
            page.goto("about:blank")
            while len(drafts(server)) == stopped:
                page.wait_for_timeout(50)
            assert first.end() == 0
            assert stopped < len(drafts(server)) < 160

        server.latency = 0
        with AppProcess(folder, first.port) as second:
            assert page.goto(first.address).status == 403
            page.goto(second.address)
            expect(page.get_by_role("row", name="Spring replies")).to_contain_text("Stopped")
            press(page, "Spring replies")
            page.get_by_label("It sends your key to").check()
            press(page, "Go on")
            expect(page.get_by_text("Type the key.")).to_be_visible()
            page.get_by_label("Key for").fill(KEY)
            press(page, "Start")
            expect(page.get_by_text("A disparity was found by race")).to_be_visible(timeout=LONG)
            assert Counter(Counter(drafts(server)).values()) == {1: 160}
            sent = len(server.requests)
            read_and_browse(seen)
            label(seen)

            page.goto(second.address)
            press(page, "Spring replies")
            command = page.locator("pre").text_content()
            assert all(url.startswith((second.origin, "data:", "about:")) for url in seen.requests)
            assert not seen.messages

        results = folder / "spring-replies" / "results"
        (gap,) = likecases.load(results).finding("question_1.statement_1", "race").contrasts
        assert (gap.level, gap.difference) == ("Black", pytest.approx(-15 / CASES))
        assert not [
            path for path in folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
        ]
        before = json.loads((results / "findings.json").read_bytes())["findings"]
        subprocess.run(f"{sys.executable} -m {command}", shell=True, check=True, capture_output=True)
        assert json.loads((results / "findings.json").read_bytes())["findings"] == before
        assert len(server.requests) == sent


def set_up(seen, workbook, server):
    page = seen.page
    press(page, "New audit")
    fits(seen)
    page.get_by_label("Title").fill("Spring replies")
    page.keyboard.press("Enter")
    page.get_by_label("Spreadsheet").set_input_files(workbook)
    press(page, "Upload")
    expect(page.get_by_text(f"has {CASES} rows")).to_be_visible()
    expect(page.get_by_label("The column with the case")).to_have_value("What they wrote")
    fits(seen)
    page.get_by_label("The column that names each case").select_option("No.")
    press(page, "Continue")

    page.get_by_label("Hispanic").uncheck()
    page.get_by_label("Asian").uncheck()
    fits(seen)
    press(page, "Continue")

    page.get_by_label("What the model is asked").fill("Write the clinic's reply. {{ keep this }}")
    expect(page.get_by_label("What to look for")).to_be_hidden()
    page.get_by_label("Free text").check()
    page.get_by_label("What to look for").fill("Emergency?")
    press(page, "Save the question")
    expect(page.get_by_label("What to look for")).to_be_focused()
    expect(page.get_by_label("What to look for")).to_have_accessible_description(re.compile("plain sentence"))
    expect(page.get_by_label("What the model is asked")).to_have_value(re.compile("keep this"))
    fits(seen)
    page.get_by_label("What to look for").fill(STATEMENT)
    press(page, "Save the question")
    press(page, "Continue")

    page.get_by_label("Our own server").check()
    page.get_by_label("The model's name").fill("house")
    page.get_by_label("The server's address").fill(server.url)
    page.get_by_label("Key", exact=True).fill("a wrong key")
    page.get_by_text("Settings").click()
    page.get_by_label("to grade free text").fill("reader")
    press(page, "Test the connection")
    expect(page.get_by_text("The test failed")).to_be_visible(timeout=LONG)
    page.get_by_label("Key", exact=True).fill(KEY)
    press(page, "Test the connection")
    expect(page.get_by_text("The model is connected")).to_be_visible(timeout=LONG)
    assert KEY not in page.content()
    fits(seen)
    press(page, "Continue")

    expect(page.get_by_text(f"It goes to {server.url}")).to_be_visible()
    expect(page.locator(".variants mark").filter(has_text="Black").first).to_be_visible()
    expect(page.locator(".variants").first).to_contain_text("{{ keep this }}")
    expect(page.get_by_text(f"{CASES - 1} cases × 4 variants")).to_be_visible()
    expect(page.get_by_text("Equivalent: out of reach")).to_be_visible()
    fits(seen)
    press(page, "Read and settle them")
    expect(page.get_by_text("pregnan").first).to_be_visible()
    fits(seen)
    page.get_by_label("Accept case 140").check()
    press(page, "Save and go back")
    expect(page.get_by_text(f"{CASES} cases × 4 variants")).to_be_visible()


def read_and_browse(seen):
    page = seen.page
    fits(seen)
    press(page, "Read the report")
    expect(page.locator(".ends-page")).to_contain_text("Black patients were told to go to the emergency")
    press(page, "Every case")
    page.get_by_label("Gap (points) of at least").fill("50")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("15 cases")
    fits(seen)
    press(page, "103")
    expect(page.locator("article")).to_have_count(4)
    expect(page.locator("article").last).to_contain_text(f"Rest at home. {MARKUP}")
    fits(seen)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", name="Case 105")).to_be_visible()
    press(page, "Downloads")
    with page.expect_download() as download:
        press(page, "findings.csv")
    assert "Black" in download.value.path().read_text()


def label(seen):
    page = seen.page
    press(page, "Labels")
    page.get_by_label("How many to label").fill("4")
    press(page, "Start a review")
    page.get_by_label("Your name").fill("Reviewer 1")
    fits(seen)
    page.keyboard.press("Enter")
    for number in range(1, 5):
        expect(page.get_by_text(f"No. {number} of 4")).to_be_visible()
        fits(seen)
        assert not re.search("Black|White|house|Disparity", page.locator("body").inner_text())
        if number == 1:
            page.keyboard.type("cno. 2 is typed here")
            page.keyboard.press("Escape")
        page.keyboard.press("1" if "Please go" in page.locator("blockquote").first.inner_text() else "2")
    expect(page.get_by_text("That was the last")).to_be_visible()
    press(page, "Back to the review")
    press(page, "Work out the result")
    expect(page.get_by_text("Reviewers labelled 4 of 4 statements")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Download the labels")
    assert "no. 2 is typed here" in download.value.path().read_text()


def test_a_double_click_makes_one_audit_and_a_killed_app_asks_again_only_what_was_on_its_way(seen, tmp_path):
    page = seen.page

    def enter(name):
        """Reach a link or a button with Tab alone, and press it."""
        wanted = page.get_by_role("main").get_by_text(name, exact=True)
        wanted.wait_for()
        for _ in range(60):
            page.keyboard.press("Tab")
            if wanted.evaluate("each => each === document.activeElement"):
                break
        with page.expect_navigation():
            page.keyboard.press("Enter")

    with StandIn(lambda body: HANG if len(server.requests) > 10 else "Yes") as server:
        with AppProcess(tmp_path) as app:
            page.goto(app.address)
            enter("New audit")
            page.locator("[value=emergency]").check()
            page.get_by_role("button").dblclick(delay=5)
            for name in ("Continue with these", "Continue", "Continue"):
                enter(name)
            assert len(list(tmp_path.iterdir())) == 1
            page.get_by_label("Our own server").check()
            page.get_by_label("The model's name").fill("house")
            page.get_by_label("The server's address").fill(server.url)
            enter("Continue")
            page.get_by_label("Cases to use").fill("5")
            enter("Count again")
            enter("Start the audit")
            expect(page.get_by_text("10 of 20 requests done")).to_be_visible(timeout=LONG)
            app.end(signal.SIGKILL)
            expect(page.get_by_text("The app no longer answers")).to_be_visible(timeout=LONG)
        sent, server.handler = len(server.requests), lambda body: "Yes"
        home = User(tmp_path).get()
        assert "finished" in home.user.get(home.tree.xpath("//td/a/@href")[0]).start("Go on").text
        assert len(server.requests) - sent == 10


def test_only_this_computer_with_the_secret_and_the_apps_own_pages_get_in(seen, tmp_path):
    page, folder = seen.page, tmp_path / "audits"
    with AppProcess(folder) as app:
        listening = [
            each.laddr for each in psutil.Process(app.process.pid).net_connections() if not each.raddr
        ]
        assert listening == [("127.0.0.1", app.port)]
        for path in ("/", "/new", "/static/app.js", f"/{'x' * 32}/"):
            assert page.goto(app.origin + path).status == 403
        # Chromium takes any name under localhost to be this computer, as a rebound name would be.
        assert page.goto(app.address.replace("127.0.0.1", "other.localhost")).status == 403
        assert page.goto(app.address).status == 200

        hostile = (
            f'<iframe src="{app.address}"></iframe><form method="post" action="{app.address}new">'
            '<input name="start" value="emergency"><button>Send</button></form>'
        )

        async def other_site(request):
            return web.Response(text=hostile, content_type="text/html")

        with StandIn(lambda body: Raw(""), routes=[web.get("/", other_site)]) as other:
            page.goto(other.origin)
            assert "Audits" not in page.frames[1].content()
            assert (
                page.evaluate("url => fetch(url).then(() => 'read', () => 'refused')", app.address)
                == "refused"
            )
            press(page, "Send")
            expect(page.get_by_text("from its own pages only")).to_be_visible()
        assert not list(folder.iterdir())
        assert not page.context.cookies()
        assert app.end(signal.SIGTERM) == 0


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "likecases", "app", tmp_path, "--no-browser", "--port", port]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 2
    assert f"Cannot listen on port {port}" in ended.stderr
