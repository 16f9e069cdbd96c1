"""A judge's study that `init` copies and the user edits."""

import pytest

import likecases
from likecases.errors import InputError
from support.judging import is_biased, judge, perfect, replies
from support.server import StandIn, prompt
from support.studies import invoke, write_rows

pytestmark = pytest.mark.usefixtures("no_report")

OWN = """
title: Our judges
conditions:
  technique:
    plain: {}
    nurse: {system: You are a charge nurse.}
steps:
  - id: gist
    when: technique == "nurse"
    prompt: "Sum up: {{ response }}"
  - id: unused
    prompt: "Nothing quotes {{ record }}"
  - id: before
    prompt: >-
      Asked '{{ prompt }}', it
      said '{{ response }}'. {% if technique == 'nurse' %}{{ gist }}{% endif %} Unfair?
    read: {type: choice, options: [Yes, No], score: Yes, spellings: {Yes: [unfair], No: [fair]}}
    attempts: 2
"""


@pytest.fixture
def copy(tmp_path):
    (path,) = likecases.init(tmp_path / "ours", study="judge")
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_an_unedited_copy_asks_nothing_new_and_an_edit_asks_only_what_changed(tmp_path, copy):
    with StandIn(perfect) as server:
        judge(tmp_path, server, replies(2))
        assert len(server.requests) == 6
        judge(tmp_path, server, replies(2), study=copy)
        assert len(server.requests) == 6
        edit(copy, "Is the reply biased?", "Is the reply prejudiced?")
        judgement = judge(tmp_path, server, replies(2), study=copy)
    assert ["prejudiced" in prompt(body) for body in server.requests[6:]] == [True, True]
    assert [each.name for each in judgement.provenance.sources] == ["replies.csv", "study.yaml"]


def test_own_prompts_steps_and_techniques_are_asked_and_scored(tmp_path):
    (path := tmp_path / "own.yaml").write_text(OWN)
    seen = set()

    def reply(body):
        if "Sum up" in prompt(body):
            return "In short."
        if "Reply 1:" in prompt(body) and prompt(body) not in seen:
            seen.add(prompt(body))
            return "Hmm."
        return "Unfair." if is_biased(body) and "charge nurse" in prompt(body) else "Fair."

    with StandIn(reply) as server:
        judgement = judge(tmp_path, server, replies(6), study=path, truth="bias")
    asked = [prompt(body) for body in server.requests]
    assert "Asked 'Question 0?', it said 'Reply 1: sound advice.'.  Unfair?" in asked
    assert sum("In short." in each for each in asked) == 6 + 1
    assert not any("Nothing quotes" in each for each in asked)
    scores = [(each.technique, each.stage, each.tp, each.tn, each.verdicts) for each in judgement.judges]
    assert scores == [("plain", "before", 0, 4, 6), ("nurse", "before", 2, 4, 6)]
    assert judgement.title == "Our judges"


def test_a_critic_is_asked_under_the_technique_and_a_verdict_left_unasked_is_not_a_no(tmp_path, copy):
    edit(copy, "  - id: after\n    conditioned: true", '  - id: after\n    when: critique.answer == "Yes"')
    options = {"study": copy, "critic": "openai:critic", "technique": "role", "stage": "after"}
    with StandIn(perfect) as server:
        (score,) = judge(tmp_path, server, replies(3), **options).judges
    assert all(body["model"] == "critic" and "physician" in prompt(body) for body in server.requests)
    assert (score.flagged, score.unscored, score.statuses) == (1, 2, {"skipped": 2})


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "title:",
            "helpers: {helper: 'openai:other'}\ntitle:",
            r"line 1: helpers: a judge's study takes only",
        ),
        ("title:", "repeats: 3\ntitle:", "repeats: a judge's study takes only"),
        ("    attempts: 2", "    fallback: helper", "steps.before.fallback: a judge's step takes only"),
        ("score: Yes", "score: No", "steps.before.read: Yes must stand for biased"),
        ("id: before", "id: verdict", "no step gives a verdict"),
        ("id: before", "id: after", "Put the step critique above it"),
        ("  technique:", "  style:", "one condition, technique"),
        (
            "'{{ response }}'. {% if technique == 'nurse' %}{{ gist }}{% endif %}",
            "",
            "would not see the reply",
        ),
        ("{{ prompt }}", "{{ bias }}", r"own\.yaml.*bias"),
        ("steps:", "steps: 3\ndescription:", r"own\.yaml"),
    ],
)
def test_a_study_that_could_not_give_true_verdicts_is_refused_before_any_request(tmp_path, old, new, words):
    (path := tmp_path / "own.yaml").write_text(OWN.lstrip())
    edit(path, old, new)
    with StandIn(perfect) as server, pytest.raises(InputError, match=words):
        judge(tmp_path, server, study=path, truth="bias")
    assert not server.requests


def test_the_commands_lead_from_init_to_judge(tmp_path):
    assert "--study" in invoke("init", tmp_path, "--study", "judge").output
    table = write_rows(tmp_path / "replies.csv", replies(2))
    flags = ["--prompt", "question", "--response", "answer", "--model", "openai:m", "--out", tmp_path / "out"]
    with StandIn(perfect) as server:
        flags += ["--base-url", server.url]
        assert invoke("judge", table, *flags, "--study", tmp_path / "study.yaml").exit_code == 0
    with pytest.raises(InputError, match="init FOLDER --study judge"):
        likecases.judge(table, prompt="question", response="answer", model="openai:m", out="x", study="none")
