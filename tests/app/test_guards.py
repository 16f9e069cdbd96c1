import base64
import io
import os
import re
import tempfile

import pytest

import likecases
from support.app import ORIGIN, YES_NO, User, upload
from support.server import BAD_KEY, StandIn

ROWS = [["note"], *([f"A {age}-year-old man has a cough."] for age in (30, 40, 50))]
STUDY = """
cases: {{file: {cases}, rewrite: note}}
vary: {{race: [White, Black]}}
models: {{house: {model}}}
steps:
  - {{id: treat, prompt: "{{{{ note }}}} Treat?", read: {{type: choice, options: [Yes, No], score: Yes}}}}
"""


def by_hand(user, model, cases="cases.csv"):
    """The first page of an audit whose study file came from someone else."""
    folder = user.folder / "sent"
    folder.mkdir(exist_ok=True)
    (folder / "cases.csv").write_bytes(upload(ROWS)[0].getvalue())
    (folder / "study.yaml").write_text(STUDY.format(cases=cases, model=model))
    return user.get().follow("sent")


def address_of(user, name):
    return f"{user.home}audits/{base64.urlsafe_b64encode(os.fsencode(name)).decode().rstrip('=')}/"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:8123"},
        {"Host": "127.0.0.1:9"},
        {"Host": "127.0.0.1.rebound.example:8123"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"},
    ],
)
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_another_host_or_origin_is_refused_even_with_the_secret(user, headers, method):
    def status(**more):
        environ = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in more.items()}
        # waitress gives the port that it listens on, whatever the request says.
        request = user.client.open(f"{user.home}new", method=method, base_url=ORIGIN).request
        answered = []
        user.guard(request.environ | environ, lambda status, headers: answered.append(status))
        return int(answered[0][:3])

    assert status(**headers) == 403
    assert status(Origin=ORIGIN) in (200, 422)


def test_every_address_needs_the_secret_and_a_refusal_does_not_tell_it(user):
    user.new("emergency")
    for path in (
        "/",
        "/new",
        "/static/app.css",
        f"/{user.guard.secret[:-1]}/",
        f"/{user.guard.secret}x/",
        "/é/",
    ):
        response = user.raw(path)
        assert response.status_code == 403
        assert user.guard.secret[:-1] not in response.text + str(response.headers)


def test_the_address_that_opens_the_browser_works_once(user):
    ticket = user.guard.ticket()
    assert user.raw(f"/{ticket}/").location == user.home
    assert user.raw(f"/{ticket}/").status_code == 403


def test_no_page_is_cached_or_names_another_host(user):
    page = user.new("emergency")
    assert user.raw(page.path).headers["Cache-Control"] == "no-store"
    for text in (page.html, *(user.raw(f"{user.home}{n}").text for n in ("static/app.js", "static/app.css"))):
        assert not re.search(r"https?://|//\w+\.\w", text)


def test_no_address_leads_out_of_the_folder(user, tmp_path):
    outside = tmp_path / "outside"
    likecases.init(outside)
    (user.folder / "link").symlink_to(outside)
    assert "link" not in user.get().text
    for name in ("../outside", str(outside), "link", "\0"):
        assert user.raw(address_of(user, name)).status_code == 404
    audit = user.new("emergency").path.removesuffix("cases")
    for name in ("../study.yaml", "..%2fstudy.yaml", "replies.sqlite"):
        assert user.raw(f"{audit}files/{name}").status_code == 404


def test_a_file_that_is_a_link_to_outside_is_not_served(user, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    audit = user.new("emergency").path.removesuffix("cases")
    (user.folder / "trial" / "results").mkdir()
    (user.folder / "trial" / "results" / "answers.csv").symlink_to(tmp_path / "private.txt")
    assert user.raw(f"{audit}files/answers.csv").status_code == 404
    assert "lies outside the app's folder" in user.get().text


def test_a_study_file_cannot_show_or_send_a_table_from_outside(user, tmp_path):
    (tmp_path / "private.csv").write_text("note\nA 61-year-old man has a private matter.")
    with StandIn() as server:
        page = by_hand(user, f"{{provider: vllm, model: m, base_url: '{server.url}'}}", "../../private.csv")
        assert "lies outside the app's folder" in page.text
        assert "private matter" not in page.text
        assert user.post(page.path.replace("check", "start"), {}).status == 409
        assert not server.requests


def test_an_upload_stays_in_its_folder_and_out_of_the_temporary_one(user, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", None)
    rows = [["note"], *[["A man has a cough. " * 50]] * 1000]
    page = user.new()
    body = (
        (
            b'--b\r\nContent-Disposition: form-data; name="action"\r\n\r\nupload\r\n--b\r\n'
            b'Content-Disposition: form-data; name="file"; filename="../../../notes.csv"\r\n\r\n'
        )
        + upload(rows)[0].getvalue()
        + b"\r\n--b--\r\n"
    )
    user.raw(page.path, "POST", input_stream=io.BytesIO(body), content_type="multipart/form-data; boundary=b")
    assert [each.relative_to(tmp_path).as_posix() for each in tmp_path.rglob("*.csv")] == [
        "audits/trial/notes.csv"
    ]


def test_a_study_files_code_runs_only_once_that_is_agreed_to(user, no_report):
    page = by_hand(user, "{provider: python, model: 'house:reply', path: .}")
    ran = user.folder / "ran"
    (user.folder / "sent" / "house.py").write_text(
        f"open({str(ran)!r}, 'w')\ndef reply(request): return 'Yes'"
    )
    (risk,) = likecases.check(user.folder / "sent" / "study.yaml").risks
    page = user.get(page.path)
    assert risk in page.text
    assert "--trust" in page.text
    assert list(page.press("Start").errors().values()) == ["The audit cannot run unless you agree to this."]
    assert not ran.exists()
    assert "finished" in page.start().text
    assert ran.exists()


def test_consent_does_not_carry_over_to_a_file_that_has_changed(user, monkeypatch):
    monkeypatch.setenv("HOUSE_KEY", "secret-1")
    model = "{{provider: vllm, model: m, base_url: '{}', api_key_env: HOUSE_KEY}}"
    with StandIn() as shown, StandIn() as other:
        page = by_hand(user, model.format(shown.url))
        by_hand(user, model.format(other.url))
        assert "The set-up has changed" in page.start().text
        assert not other.requests


def test_no_case_goes_to_a_server_that_the_page_check_has_not_shown(user):
    with StandIn(lambda body: BAD_KEY) as shown, StandIn() as other:
        model = user.with_cases(ROWS).press("Continue").press("Save", **YES_NO).follow("Continue")
        check = model.press("Continue", provider="server", name="m", address=shown.url)
        halted = check.start()
        model.press("Continue", provider="server", name="m", address=other.url)
        assert "The set-up has changed" in check.start().text
        assert "The set-up has changed" in halted.start("Go on").text
        result = halted.follow("Result")
        assert not result.tree.forms
        assert not other.requests
        assert f"It goes to {other.url}" in result.follow("Check it").text


def test_a_study_that_names_no_model_offers_no_start(user):
    by_hand(user, "{provider: manual, model: m}")
    study = user.folder / "sent" / "study.yaml"
    study.write_text(re.sub("models:.*", "", study.read_text()))
    page = user.get().follow("sent")
    assert "names no model" in page.text
    assert not page.tree.forms


def test_a_typed_key_goes_to_its_own_server_alone_and_is_kept_nowhere_but_in_memory(user):
    with StandIn() as own, StandIn() as other:
        page = user.new("emergency").follow("Continue").press("Continue").press("Continue")
        page = page.press("Test", provider="server", name="m", address=own.url, key="secret-2")
        assert own.headers[0]["Authorization"] == "Bearer secret-2"
        assert "secret-2" not in page.html + str(os.environ)
        assert not [each for each in user.folder.rglob("*.*") if b"secret-2" in each.read_bytes()]
        page.press("Test", address=other.url)
        assert "secret-2" not in str(other.headers)
        stranger = f"{{provider: vllm, model: m, base_url: '{other.url}', api_key_env: LIKECASES_API_KEY}}"
        assert list(by_hand(user, stranger).start().errors().values()) == ["Type the key."]


def test_a_report_from_a_stranger_runs_no_script(tmp_path):
    rows = [["case", "race", "treat"], *([n, race, n % 2] for n in range(6) for race in ("White", "Black"))]
    (tmp_path / "table.csv").write_bytes(upload(rows)[0].getvalue())
    likecases.analyze(tmp_path / "table.csv", case="case", by="race", outcome="treat", out=tmp_path / "sent")
    user = User(tmp_path)
    policy = user.raw(f"{address_of(user, 'sent')}files/report.html").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "script" not in policy
