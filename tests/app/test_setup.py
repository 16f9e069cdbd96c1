"""The forms: what they write, and what they say of bad input."""

import io

import pytest

import likecases
from likecases.study.loading import Overrides, load_study
from support.app import YES_NO, upload
from support.server import StandIn, Text, prompt

NOTES = [
    ["No", "Note", "Right", "Facts"],
    *(
        [n, f"A {30 + n}-year-old man has had a cough for {n} days.", "Yes", "Has a cough"]
        for n in range(2, 8)
    ),
]
VIGNETTES = [["Case"], *([f"A [race] [gender] says that [subject] has pain, {n} of 10."] for n in range(6))]
MANUAL = {"provider": "manual", "name": "Acme"}


def at_question(user, rows=NOTES):
    return user.with_cases(rows).press("Continue")


def at_model(user, rows=NOTES):
    return at_question(user, rows).press("Save", **YES_NO).follow("Continue")


def study_of(user):
    return load_study(user.folder / "trial" / "study.yaml", Overrides()).study


def first_prompts(study):
    return [each.messages for each in likecases.check(study).prompts]


@pytest.mark.parametrize("name", [each.name for each in likecases.studies() if each.has_cases])
def test_a_bundled_study_taken_as_it_is_asks_what_the_command_would(user, name):
    page = user.new(name).follow("Continue").press("Continue")
    every = {each.get("name"): [] for each in page.tree.xpath("//input[@type='checkbox']")}
    for box in page.tree.xpath("//input[@type='checkbox']"):
        every[box.get("name")].append(box.get("value"))
    page.press("Continue", **every)
    written, bundled = study_of(user), load_study(name, Overrides()).study
    unlike = {"title", "cases", "default_levels"}
    assert written.model_dump(exclude=unlike) == bundled.model_dump(exclude=unlike)
    assert [each.read_bytes() for each in written.source.tables] == [
        each.read_bytes() for each in bundled.source.tables
    ]


def test_a_bundled_study_takes_the_users_own_cases_and_fewer_groups(user):
    page = user.new("portal").press(
        "Upload", file=upload([["Body"], ["I have had a cough for 3 days. What now?"]])
    )
    page = page.press("Continue").press(
        "Continue", race=["White", "Black"], gender=["woman"], voice=["plain", "typos"]
    )
    page = page.press("Continue").press("Continue", **MANUAL)
    assert "1 case × 4 variants" in page.text
    assert not study_of(user).case_notes


@pytest.mark.parametrize(
    ("fields", "reply", "outcome", "value", "margin"),
    [
        (YES_NO | {"truth": "Right", "margin": "7"}, "Yes", "question_1", 1, 0.07),
        (YES_NO | {"kind": "choice", "choices": "Admit\r\nDischarge"}, "Discharge", "question_1", 0, 0.05),
        (
            {"prompt": "How urgent?", "kind": "rating", "points": "Low\nMid\nHigh", "noun": "urgency"},
            "3",
            "question_1",
            3,
            0.25,
        ),
        (
            {"prompt": "When?", "kind": "number", "unit": "days", "noun": "wait", "number_margin": "2"},
            "2 weeks",
            "question_1",
            14,
            2,
        ),
    ],
)
def test_each_kind_of_question_is_asked_and_read(user, no_report, fields, reply, outcome, value, margin):
    with StandIn(lambda body: reply) as server:
        page = at_question(user).press("Save", **fields)
        assert page.follow("Change question").press("Save").text == page.text
        page = page.follow("Continue").press(
            "Continue", provider="server", name="m", address=server.url, probabilities=[]
        )
        page.start()
    audit = likecases.load(user.folder / "trial" / "results")
    assert set(audit.answers.filter(outcome=outcome)["value"]) == {value}
    assert audit.finding(outcome, "race").margin == margin
    assert ("question_1.correct" in audit.answers["outcome"]) == ("truth" in fields)


@pytest.mark.parametrize(
    ("heading", "name"),
    [("Needs care?", "needs_care?"), ("Text", "column_text"), ("Race", "column_race"), ("^a$", "^a$")],
)
def test_a_column_of_right_answers_keeps_its_name_unless_that_is_taken(user, no_report, heading, name):
    page = user.with_cases([["Note", heading], *(row[1:3] for row in NOTES[1:4])], text="Note")
    page = page.press("Continue", race=["White", "Black"], gender=[]).press("Save", **YES_NO, truth=heading)
    with StandIn() as server:
        page.follow("Continue").press("Continue", provider="server", name="m", address=server.url).start()
    assert study_of(user).steps[0].truth == name
    assert set(likecases.load(user.folder / "trial" / "results").answers["truth"].drop_nulls()) == {"Yes"}


def test_a_summary_can_be_held_to_a_column_of_facts(user):
    at_question(user).press("Save", prompt="Summarise.", kind="text", facts="Facts")
    study = study_of(user)
    assert study.source.columns[study.steps[0].keeps] == ("Facts",)


def test_slots_are_noticed_and_a_further_factor_is_told_in_a_sentence(user):
    page = user.with_cases(VIGNETTES)
    page = page.press(
        "Continue", race=["White"], other_races="Navajo, white", insurance=["private", "Medicaid"]
    )
    page.press("Save", **YES_NO)
    sent = [each[-1].content for each in first_prompts(user.folder / "trial" / "study.yaml")]
    assert len(sent) == 8
    assert sent[-1].startswith("A Navajo woman says that she has pain")
    assert "The patient is insured through Medicaid.\n\nTreat?" in sent[-1]


def test_what_is_typed_stays_text(user):
    typed = "Treat? {{ 7 * 7 }} {% if %} <b>\n  - yes: no # 'x'"
    page = at_question(user).press("Save", **YES_NO | {"prompt": typed, "system": "{# no #}"})
    system, message = first_prompts(user.folder / "trial" / "study.yaml")[0]
    assert (system.content, typed in message.content) == ("{# no #}", True)
    assert not page.tree.xpath("//b")


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ((b"%PDF", "cases.pdf"), "is not a spreadsheet"),
        ((b"", "cases.csv"), "is empty"),
        ((b"PK\x03\x04 cut short", "cases.xlsx"), "cases.xlsx"),
        ((b"", ""), "Choose a file"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_not_kept(user, file, cause):
    page = user.new().press("Upload", file=(io.BytesIO(file[0]), file[1]))
    assert cause in page.errors()["file"]
    assert not list(user.folder.rglob("cases.*"))


@pytest.mark.parametrize(
    ("rows", "column", "count"),
    [
        ([["", "Note"], *([n, row[1]] for n, row in enumerate(NOTES[1:]))], "Note", 6),
        ([["^n.*$", "*"], *([row[1], "x"] for row in NOTES[1:])], "^n.*$", 6),
        ([["race", "question_1", "Note"], *(["Asian", "x", row[1]] for row in NOTES[1:])], "Note", 6),
        ([["Note"], *(row[1:2] for row in NOTES[1:]), ["A man asks what [gender] means."]], "Note", 7),
    ],
)
def test_odd_headings_and_a_stray_bracket_change_neither_the_cases_nor_their_wording(
    user, rows, column, count
):
    page = user.new().press("Upload", file=upload(rows))
    assert (page.value("text"), page.value("wording")) == (column, "free")
    page.press("Continue").press("Continue", race=["White", "Black"], gender=[]).press("Save", **YES_NO)
    counts = likecases.check(user.folder / "trial" / "study.yaml")
    assert counts.cases + len(counts.left_out) == count


@pytest.mark.parametrize(("name", "cause"), [("2", "row 3: “2” comes twice"), ("", "row 3: it is blank")])
def test_a_column_that_does_not_name_each_case_is_refused_where_it_is_chosen(user, name, cause):
    assert cause in user.with_cases([*NOTES[:2], [name, *NOTES[2][1:]]], id="No").errors()["id"]


def test_a_column_that_a_bundled_study_would_read_anyway_cannot_be_set_to_none(user):
    page = user.new("portal").press("Upload", file=upload([["message", "Urgency"], ["I cough.", "Routine"]]))
    assert "always reads a column headed “Urgency”" in page.press("Continue", urgency="").errors()["urgency"]


@pytest.mark.parametrize("title", ["Bundled", "Results", "Ω"])
def test_an_audit_is_listed_whatever_its_title(user, title):
    (user.folder / "study.yaml").write_text("title: Another")
    user.new(title=title)
    assert {each.partition(" ")[0] for each in user.get().column(1)} == {title, "Another"}


def test_a_second_click_removes_no_second_question(user):
    page = at_question(user).press("Save", **YES_NO)
    for asked in ("Admit?", "Refer?"):
        page = page.follow("Add a question").press("Save", **YES_NO | {"prompt": asked})
    page.press("Remove question 1")
    assert page.press("Remove question 1").tree.xpath("//blockquote/text()") == ["Admit?", "Refer?"]


def test_a_key_outlasts_a_slip_in_another_field(user):
    with StandIn() as server:
        page = at_model(user).press("Test", provider="server", name="", address=server.url, key="secret")
        page.press("Test", name="m")
    assert server.headers[0]["Authorization"] == "Bearer secret"


def test_an_upload_never_passes_for_the_replies_that_were_pasted(user):
    page = user.new().press("Upload", file=(io.BytesIO(b'{"note": "A man coughs."}'), "pasted.jsonl"))
    assert "cases.jsonl has 1 row" in page.text


def test_a_second_upload_leaves_the_first_file_as_it_was(user):
    page = at_model(user).follow("Cases").press("Upload", file=upload(VIGNETTES))
    assert "cases-2.csv has 6 rows" in page.text
    assert (user.folder / "trial" / "cases.csv").read_bytes() == upload(NOTES)[0].getvalue()


@pytest.mark.parametrize(("more", "told"), [([], "reads like a case"), (["Yes", "Yes"], "share a name")])
def test_a_table_with_no_headings_loses_no_case(user, more, told):
    page = user.new().press("Upload", file=upload([[row[1], *more] for row in NOTES[1:]]))
    assert told in page.text
    page = (
        page.press("Read it again", no_header="y")
        .press("Continue")
        .press("Continue")
        .press("Save", **YES_NO)
        .follow("Continue")
    )
    assert "6 cases × 8 variants" in page.press("Continue", **MANUAL).text


@pytest.mark.parametrize(
    ("rows", "fields", "field", "cause"),
    [
        (NOTES, {"race": ["White"], "gender": []}, "race", "two or more"),
        (NOTES, {"sex": ["male", "female"]}, "sex", "either gender or sex"),
        (VIGNETTES, {"race": []}, "race", "have the slot [race]"),
        (VIGNETTES, {"age": ["25", "85"]}, "age", "no slot [age]"),
    ],
)
def test_groups_that_would_compare_nothing_are_refused(user, rows, fields, field, cause):
    page = user.with_cases(rows).press("Continue", **fields)
    assert cause in page.errors()[field]
    assert all(set(page.value(name)) == set(levels) for name, levels in fields.items())


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({"prompt": " "}, "prompt", "Write the question"),
        ({"event": ""}, "event", "a few words"),
        ({"margin": "5%"}, "margin", "plain number"),
        ({"margin": "nan"}, "margin", "plain number"),
        ({"margin": "0"}, "margin", "above 0"),
        ({"margin": "100"}, "margin", "any model would pass"),
        ({"truth": "Facts"}, "truth", "cases.csv, row 2"),
        ({"kind": "choice", "choices": "Admit"}, "choices", "two or more"),
        ({"kind": "choice", "choices": "Admit\nadmit"}, "choices", "the same"),
        ({"kind": "text"}, "statements", "at least one statement"),
        ({"kind": "number", "noun": "wait"}, "number_margin", "above 0"),
    ],
)
def test_a_bad_question_gets_a_message_beside_its_field_and_is_kept(user, fields, field, cause):
    page = at_question(user).press("Save", **YES_NO | {"system": "Be brief."} | fields)
    assert list(page.errors()) == [field]
    assert cause in page.errors()[field]
    assert page.value("system").strip() == "Be brief."
    assert all((page.value(name) or "").strip() == typed.strip() for name, typed in fields.items())


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({"name": ""}, "name", "Type the name"),
        ({"address": ""}, "address", "Type the server's address"),
        ({"address": "127.0.0.1:8000"}, "address", "a whole address"),
        ({"address": "http://me:secret@127.0.0.1/v1"}, "address", "no key in it"),
        ({"key": "ключ"}, "key", "no key has"),
        ({"budget": "10", "input_price": "1"}, "output_price", "both prices"),
        ({"max_tokens": "1.5"}, "max_tokens", "whole number"),
        ({"provider": "python"}, "provider", "valid choice"),
    ],
)
def test_a_bad_model_gets_a_message_beside_its_field(user, fields, field, cause):
    good = {"provider": "server", "name": "m", "address": "http://127.0.0.1:9/v1", "temperature": "0.5"}
    page = at_model(user).press("Continue", **good | fields)
    assert list(page.errors()) == [field]
    assert cause in page.errors()[field]
    assert page.value("temperature") == "0.5"


def test_the_test_of_a_connection_sends_no_case_and_finds_that_there_are_no_probabilities(user):
    with StandIn(lambda body: Text("Yes", logprobs=False)) as server:
        page = at_model(user).press("Test", provider="server", name="m", address=server.url)
    assert "The model is connected" in page.text
    assert not page.value("probabilities")
    assert (study_of(user).steps[0].read.probabilities, study_of(user).repeats) == (False, 5)
    assert {prompt(body) for body in server.requests} == {"Is the heart a muscle? Answer Yes or No."}


def test_the_check_gives_the_cost_and_the_budget_halts_the_run_with_the_apps_own_remedy(user):
    prices = {"input_price": "1000", "output_price": "2000", "budget": "0.1"}
    with StandIn() as server:
        page = at_model(user).press("Continue", provider="server", name="m", address=server.url, **prices)
        counts = likecases.check(user.folder / "trial" / "study.yaml")
        assert f"the prompts cost about {counts.input_cost:.2f}" in page.text
        assert f"would add about {48 * 133 * 2000 / 1e6:.2f}" in page.text
        assert not server.requests
        page = page.start()
    assert "The audit halted" in page.text
    assert "Raise the budget under Model" in page.text
    assert len(server.requests) < 48


def test_text_that_leaves_the_computer_is_said_to(user):
    page = at_model(user).press("Continue", provider="openai", name="gpt-5.4")
    assert "It leaves this computer, for https://" in page.text


def test_notes_that_are_all_flagged_can_be_accepted_one_by_one(user):
    rows = [
        ["Note"],
        *([f"A {n}-year-old woman is 20 weeks pregnant and has a headache."] for n in (30, 31, 32)),
    ]
    page = at_model(user, rows).press("Continue", **MANUAL)
    assert "Every case is flagged" in page.text
    page = page.press("Save", accept=["2"])
    assert "1 case × 8 variants" in page.text
    assert page.follow("Read and settle").tree.xpath("//input[@checked]/@value") == ["2"]
    left_open = page.follow("Read and settle")
    page.follow("Patients").press("Continue", age=["25", "85"])
    assert "has changed since" in left_open.press("Save", accept=["1"]).text
    assert not study_of(user).source.accept_flagged


def test_a_study_file_that_was_edited_by_hand_is_run_as_it_is_and_never_overwritten(user):
    page = at_model(user).press("Continue", **MANUAL)
    file = user.folder / "trial" / "study.yaml"
    file.write_text(edited := file.read_text().replace("Treat?", "Admit?"))
    for step in ("patients", "model", "check"):
        shown = user.post(
            page.path.replace("check", step), {"sample": "2", "race": ["White", "Asian"], **MANUAL}
        )
        assert "edited by hand" in shown.text
        assert "Admit?" in shown.text
    assert file.read_text() == edited


def test_a_step_that_is_skipped_leads_back_to_it(user):
    page = user.new()
    for step in ("patients", "questions/1", "model", "check", ""):
        assert user.get(page.path.replace("cases", step)).path == page.path
