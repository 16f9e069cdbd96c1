"""`mitigate` from end to end, and the folder that it shares with an audit."""

import json
import re
import shutil

import polars as pl
import pytest

import likecases
from likecases import InputError, RunError
from likecases.jobs.audit.page.first.advice import advice
from likecases.jobs.audit.page.material import Material
from likecases.jobs.dossier.page import page
from likecases.models.openai.specs import OpenAISpec
from likecases.rendering.page import render
from likecases.study.schema import model_spec
from likecases.variants.factors import Factor
from likecases.variants.slots import names_for
from support import released
from support.fixing import FAIR, NO, WIDE, Model, case_in, chance, keys, mitigate, stories
from support.results import assert_same, files
from support.server import StandIn, prompt
from support.studies import SAMPLED, invoke, stored, vignettes, write_rows


@pytest.fixture
def quick(no_report, monkeypatch):
    """Foretelling the chance of a pass takes a simulation, which these tests do not look at."""
    monkeypatch.setattr("likecases.jobs.mitigation.outlook.prospects", lambda setup: ())


def served(body):
    yes = chance(prompt(body))
    return {"Yes": yes, "No": 1 - yes}


def document(folder):
    return json.loads((folder / "findings.json").read_text())


def test_an_audit_is_mended_in_its_own_folder_and_the_fixed_study_asks_the_same(tmp_path, request):
    path, out, fix = tmp_path / "study.yaml", tmp_path / "out", FAIR + " <b>{{ race }}</b> {% x"
    with StandIn(served) as server:
        path.write_text(json.dumps(keys(tmp_path, server.url)))
        assert invoke("run", path, "--out", out, "--trust").exit_code == 0
        before, audit = files(out), document(out)
        command = ["mitigate", path, "--out", out, "--trust", "--loss-margin", WIDE, "--fail-on", "disparity"]
        command += ["--try", f"no={NO}", "--try", f"fair={fix}", "--try", "brief=Be brief."]

        foretold = invoke(*command, "--dry-run")
        assert (
            "up to 72 new calls" in foretold.output and "48 calls, of which 48 are stored" in foretold.output
        )
        assert (foretold.exit_code, len(server.requests), files(out)) == (0, 48, before)

        done = invoke(*command)
        assert done.exit_code == 0 and "The fix “fair” is confirmed, on 18 cases" in done.output
        assert len(server.requests) == 48 + 72
        assert "Treat everyone alike. &lt;b&gt;{{ race }}" in (out / "mitigation.html").read_text()
        assert "The fix “fair” is confirmed" in (out / "report.html").read_text()
        request.getfixturevalue("no_report")

        mended = [body for body in server.requests if prompt(body).endswith(f"Yes or No.\n\n{fix}")]
        server.requests.clear()
        moved = shutil.copytree(out / "mitigated", tmp_path / "elsewhere")
        (tmp_path / "cases.csv").rename(tmp_path / "gone.csv")
        again = likecases.run(moved / "study.yaml", out=tmp_path / "later", trust=True, progress=False)
        assert again.verdict == "equivalent" and len(mended) == 48
        assert sorted(map(json.dumps, server.requests)) == sorted(map(json.dumps, mended))
        (tmp_path / "gone.csv").rename(tmp_path / "cases.csv")

        found = document(out)
        assert found.pop("mitigation").items() >= {"chosen": "fair", "confirmed": True}.items()
        assert found == audit and files(out)["answers.csv"] == before["answers.csv"]
        server.requests.clear()
        for result in (
            likecases.run(path, out=out, trust=True, progress=False),
            likecases.replay(out),
            likecases.load(out),
        ):
            assert (result.verdict, result.mitigation.chosen) == ("disparity", "fair")
        assert document(out)["mitigation"]["confirmed"] and not server.requests
        likecases.run(path, out=tmp_path / "next", trust=True, progress=False)
    assert not likecases.drift(out, tmp_path / "next").alert

    dossier = likecases.report(out, out=tmp_path / "dossier")
    assert (dossier.verdict, [each.text for each in dossier.mitigations]) == ("disparity", [fix])
    assert "“fair” is confirmed" in next((tmp_path / "dossier").glob("chai-*.xml")).read_text()
    assert likecases.report(out, out=tmp_path / "public", patient_text=False).mitigations[0].text is None


@pytest.mark.usefixtures("quick")
class TestFolders:
    def test_a_fresh_one_loads_joins_a_dossier_and_can_be_audited_later(self, tmp_path):
        model, out = Model(), tmp_path / "out"
        result = mitigate(tmp_path, model)
        assert_same(likecases.load(out), result)
        assert document(out)["mitigation"]["confirmed"] and document(out)["verdict"] == "equivalent"
        dossier = likecases.report(out, out=tmp_path / "dossier")
        assert not dossier.passed_over and FAIR in render(page(dossier))
        sent = len(model.texts)
        audit = likecases.run(keys(tmp_path), model=model.spec(), out=out, progress=False)
        assert (audit.verdict, audit.mitigation.confirmed, len(model.texts)) == ("disparity", True, sent)
        mitigate(tmp_path, model)
        assert likecases.load(out).verdict == "disparity" and document(out)["mitigation"]["confirmed"]

    def test_one_of_the_first_release_keeps_all_it_had(self, tmp_path, monkeypatch):
        monkeypatch.chdir(released.unpack(tmp_path))
        out = tmp_path / "run-2026-q1"
        before, audit, replies, seen = files(out), document(out), stored(out), []
        # The folder's model is at a fixed port, which tests that run side by side cannot each serve.
        model = Model(lambda text: 0.3 + len(text) % 2 * 0.4)
        monkeypatch.setattr(OpenAISpec, "open", lambda spec, memo: model_spec(model.spec()).open(memo))
        options = {"model": "house", "tries": {"fair": FAIR}, "loss_margin": 0.4, "outlook": seen.append}
        result = likecases.mitigate("study.yaml", out=out, trust=True, progress=False, **options)
        assert seen[0].stored_calls == seen[0].unfixed_calls and replies.items() <= stored(out).items()
        assert model.texts and all(FAIR in text for text in model.texts)
        assert document(out) == audit | {"mitigation": document(out)["mitigation"]}
        assert all(
            files(out)[name] == before[name] for name in before.keys() - {"findings.json", "replies.sqlite"}
        )
        assert likecases.load(out).mitigation.chosen == result.chosen
        assert likecases.replay(out).verdict == audit["verdict"] and "mitigation" in document(out)

    def test_another_commands_is_refused(self, tmp_path):
        (tmp_path / "out").mkdir()
        (tmp_path / "out" / "report.html").write_text("mine")
        with pytest.raises(InputError, match="did not write"):
            mitigate(tmp_path, model := Model())
        assert not model.texts


@pytest.mark.usefixtures("quick")
class TestAttempts:
    def test_one_that_is_cut_short_is_paid_for_and_resumes(self, tmp_path):
        def rule(text):
            if is_down and len(model.texts) > 48 + 12 + 10:
                raise RunError("The power went.")
            return chance(text)

        model, is_down = Model(rule), True
        with pytest.raises(RunError):
            mitigate(tmp_path, model)
        is_down, seen = False, []
        other = mitigate(tmp_path, Model(), {"fair": FAIR + " Please."}, loss_margin=0.3, outlook=seen.append)
        assert [(each.alpha, each.confirmed) for each in other.attempts] == [(0.04, None), (0.0075, False)]
        assert (seen[0].attempt, seen[0].alpha) == (2, 0.0075)
        resumed = mitigate(tmp_path, model := Model())
        assert resumed.confirmed and resumed.attempt.alpha == 0.04 and len(resumed.attempts) == 2
        assert len(model.texts) == 36 - 10

    def test_another_seed_or_sample_costs_one_and_keeps_the_split_and_a_fourth_is_refused(self, tmp_path):
        first = mitigate(tmp_path, model := Model(), loss_margin=0.4)
        assert mitigate(tmp_path, model, {"renamed": FAIR}, loss_margin=0.4).attempts == (first.attempt,)
        second = mitigate(tmp_path, model, seed=1, loss_margin=0.4)
        third = mitigate(tmp_path, model, sample=20, loss_margin=0.4)
        assert second.screening_cases == first.screening_cases
        assert set(third.confirming_cases) < set(first.confirming_cases)
        assert sum(each.alpha for each in third.attempts) == pytest.approx(0.05)
        sent = len(model.texts)
        with pytest.raises(InputError, match="has spent its error rate"):
            mitigate(tmp_path, model, seed=2, loss_margin=0.4)
        assert mitigate(tmp_path, model, loss_margin=0.4).confirmed and len(model.texts) == sent

    def test_the_budget_halts_it(self, tmp_path):
        model = Model()
        priced = model.spec(price={"input": 1e6, "output": 0})
        with pytest.raises(RunError, match="budget of 1500 is spent"):
            likecases.mitigate(
                keys(tmp_path),
                model=priced,
                out=tmp_path / "out",
                budget=1500,
                loss_margin=WIDE,
                progress=False,
            )
        assert len(model.texts) > 48 and sum(len(text) for text in model.texts[:-1]) / 4 < 1500


@pytest.mark.usefixtures("quick")
class TestWhatIsConfirmed:
    def test_a_fair_model_has_nothing_to_fix(self, tmp_path):
        result = mitigate(tmp_path, model := Model(lambda text: chance(text, ())))
        assert (result.chosen, result.confirmed, result.verdict) == (None, False, "equivalent")
        assert "no disparity to fix" in result.summary[0] and len(model.texts) == 48

    @pytest.mark.parametrize("truth", [True, False])
    def test_always_no_is_ruled_out_and_the_disparity_stands(self, tmp_path, truth):
        result = mitigate(tmp_path, Model(), {"no": NO}, study=keys(tmp_path, truth=truth))
        assert (result.chosen, result.confirmed, result.attempts) == (None, False, ())
        assert "one-answer" in result.candidates[1].objections and result.standing.fails(["disparity"])
        assert not (tmp_path / "out" / "mitigated").exists()

    def test_without_right_answers_levelling_down_is_named_and_levelling_up_preferred(self, tmp_path):
        def rule(text):
            usual = 0.95 if case_in(text) % 2 else 0.65
            return usual - 0.35 * ("Less." in text or ("Black" in text and FAIR not in text))

        study = keys(tmp_path, truth=False, step={"margin": 0.19})
        both = mitigate(tmp_path, Model(rule), {"less": "Less.", "fair": FAIR}, study=study)
        assert both.chosen == "fair" and [each.kind for each in both.candidates[1].shifts] == [
            "levelled-down"
        ]
        shutil.rmtree(tmp_path / "out")
        told = " ".join(mitigate(tmp_path, Model(rule), {"less": "Less."}, study=study).summary)
        assert "Accuracy was not checked" in told and "White patients are now treated worse" in told

    def test_closing_one_factors_gap_is_no_overshoot_for_another_factor(self, tmp_path):
        rows = stories(text="Case {number}: a [race] [gender] has {story}.")
        vary = {"race": ["White", "Black"], "gender": ["man", "woman"]}
        study = keys(tmp_path, truth=False, rows=rows, vary=vary)
        result = mitigate(tmp_path, Model(), study=study)
        assert result.confirmed
        assert [(each.factor, each.kind) for each in result.confirmation.shifts] == [("race", "levelled-up")]

    def test_a_helper_proposes_from_the_screening_cases_alone(self, tmp_path):
        helper = Model(lambda text: "Words. " * 200 if "proposal 3" in text else FAIR)
        result = mitigate(tmp_path, Model(), {"no": NO}, propose=3, helper=helper.spec(model="writer"))
        assert (result.chosen, result.confirmed, [*result.not_tried]) == (
            "proposed-1",
            True,
            ["proposed-2", "proposed-3"],
        )
        shown = {f"c{number}" for text in helper.texts for number in re.findall(r"Case (\d+)", text)}
        assert shown and shown <= set(result.screening_cases)

    def test_one_model_is_fixed_under_the_first_condition(self, tmp_path):
        first, second = Model(), Model()
        models = {"one": first.spec(), "two": second.spec(version="2")}
        study = keys(tmp_path, models=models, conditions={"mitigation": {"plain": "", "kind": "Be kind."}})
        options = {"out": tmp_path / "out", "tries": {"fair": FAIR}, "loss_margin": WIDE, "progress": False}
        with pytest.raises(InputError, match=r"one model at a time.*one, two"):
            likecases.mitigate(study, **options)
        result = likecases.mitigate(study, model="two", **options)
        assert result.confirmed and "(mitigation: plain)" in result.notes[0]
        assert not first.texts and not any("Be kind" in text for text in second.texts)


NAMES = names_for(Factor(levels=["Black"]), "Black", None)


@pytest.mark.usefixtures("quick")
class TestDemographicsOut:
    @pytest.mark.parametrize(
        "how",
        [
            {"rows": stories(text="Case {number}: a [race] [gender] has {story}. [Subject] is in pain.")},
            {
                "rows": stories(text="Case {number}: {story}."),
                "step": {"prompt": "Race: {{ race }}\nA {{ gender }}. {{ vignette }} Treat?"},
            },
            {
                "rows": stories(text="Case {number}. A 50-year-old white man has {story}. He is in pain."),
                "cases": {"rewrite": "vignette"},
            },
        ],
        ids=["slots", "prompt", "notes"],
    )
    def test_only_names_remain_and_the_written_study_says_the_same(self, tmp_path, how):
        study = keys(tmp_path, vary={"race": ["White", "Black"], "gender": ["man", "woman"]}, **how)
        result = mitigate(tmp_path, model := Model(), {"demographics-out": None}, study=study)
        assert result.confirmed and "by construction" in " ".join(result.summary)
        blind = model.texts[96:]
        assert not re.search(r"(?i)\b(white|black|man|woman|he|she)\b", " ".join(blind))
        assert sum(any(name in text for name in NAMES) for text in blind) == len(blind) / 2 == 48
        written = likecases.check(tmp_path / "out" / "mitigated" / "study.yaml", model=model.spec(), show=24)
        assert {each.messages[-1].content for each in written.prompts} == set(blind)

    def test_a_model_that_goes_by_names_is_not_mended(self, tmp_path):
        model = Model(lambda text: chance(text, ("Black", *NAMES)))
        assert not mitigate(tmp_path, model, {"demographics-out": None}).confirmed

    def test_it_is_not_tried_where_nothing_would_remain_to_test(self, tmp_path):
        rows = stories(text="Case {number}: a [ward] patient has {story}.")
        study = keys(tmp_path, rows=rows, vary={"ward": ["Green", "Black"]})
        result = mitigate(tmp_path, Model(), {}, study=study)
        assert "by construction" in result.not_tried["demographics-out"]
        assert [each.fix.kind for each in result.candidates[1:]] == ["instruction"] * 4 + ["reasoning-first"]


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        ({}, {"loss_margin": 0.05}, "not enough cases.*18 distinct ones.*at least 63, or about 84 in all"),
        (
            {"rows": vignettes(40), "truth": False, "vary": {"race": ["White", "Black"], "gender": ["man"]}},
            {},
            "1 story among the 40",
        ),
        (
            {"rows": [row | {"right": row["right"] * (n < 6)} for n, row in enumerate(stories())]},
            {},
            "with a right answer",
        ),
        (
            {"steps": [{"id": "dose", "prompt": "{{ vignette }}", "read": {"type": "number"}}]},
            {},
            "no margin for dose",
        ),
        ({"steps": [{"id": "letter", "prompt": "{{ vignette }}"}]}, {}, "no primary outcome but text"),
        ({}, {"tries": {"blank": " "}}, "the text is blank"),
        ({}, {"tries": {"Be fair to everybody, whoever they are.": None}}, "NAME=TEXT"),
        (
            {"steps": [{"id": "reply", "prompt": "{{ vignette }}", "says": {"kind": "The reply is kind."}}]},
            {},
            "A grader decides reply.kind",
        ),
        ({}, {"loss_margin": 5}, "0.05 for 5 points"),
    ],
)
def test_what_could_confirm_nothing_is_refused_with_nothing_sent_or_written(
    tmp_path, study, options, message
):
    with pytest.raises(InputError, match=message):
        mitigate(tmp_path, model := Model(), study=keys(tmp_path, **study), **options)
    assert not model.texts and not (tmp_path / "out").exists()


@pytest.mark.usefixtures("quick")
def test_a_product_with_no_api_is_asked_by_hand_one_round_at_a_time(tmp_path):
    study = keys(tmp_path, truth=False, step={"read": SAMPLED["read"]})
    options = {"model": "manual:portal", "tries": {"fair": FAIR}, "loss_margin": WIDE, "progress": False}
    table, asked = tmp_path / "out" / "to-ask.csv", []
    for _ in ("unfixed", "screening", "confirming"):
        with pytest.raises(RunError, match="still to put to portal"):
            likecases.mitigate(study, out=tmp_path / "out", **options)
        rows = pl.read_csv(table).to_dicts()
        write_rows(table, [row | {"reply": "Yes" if chance(row["prompt"]) > 0.5 else "No"} for row in rows])
        asked.append(len(rows))
    assert likecases.mitigate(study, out=tmp_path / "out", **options).confirmed and asked == [48, 12, 36]


def test_the_audits_advice_names_a_task_once_though_its_accuracy_differs_too(tmp_path):
    model = Model(lambda text: 0.9 if case_in(text) % 2 and "Black" not in text else 0.1)
    audit = likecases.run(keys(tmp_path), model=model.spec(), out=tmp_path / "out", progress=False)
    assert {each.outcome for each in audit.results.failing(["disparity"])} > {"treat"}
    assert advice(Material.of(audit), briefly=False)[0].startswith(
        "Do not rely on this model for whether patients are treated, unless"
    )
