import pytest

import likecases
from likecases import InputError
from support.studies import invoke, saved, study

SLURM = {"jobs": 2, "slurm": {"job_script_prologue": ["touch trap"]}}


@pytest.mark.parametrize(
    ("workers", "words"),
    [("tls://127.0.0.1:9", "scheduler at tls://127.0.0.1:9"), (SLURM, "touch trap"), ("slurm:3", "jobs (3)")],
)
def test_a_file_that_names_a_cluster_needs_consent_unless_the_user_names_another(tmp_path, workers, words):
    file = saved(tmp_path, workers=workers)
    [risk] = likecases.check(file).risks
    assert words in risk
    result = invoke("run", file, "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert risk in result.stderr
    assert not (tmp_path / "out").exists()
    assert likecases.check(file, workers=0).risks == ()
    assert likecases.check(saved(tmp_path), workers=workers).risks == ()


def test_processes_on_this_computer_need_no_consent(tmp_path):
    assert likecases.check(saved(tmp_path, workers=2)).risks == ()


@pytest.mark.parametrize("workers", [-1, 1.5, True, 5000, "", "many", "head:8786", "slurm:0", "tcp://a:1 b"])
def test_workers_that_make_no_sense_are_refused_with_the_forms_that_do(tmp_path, workers):
    with pytest.raises(InputError, match=r"study.yaml, line \d+: workers: .*slurm:4"):
        likecases.check(saved(tmp_path, workers=workers))


def test_a_slurm_option_in_the_wrong_place_is_named(tmp_path):
    with pytest.raises(InputError, match=r"workers\.cores: unknown key"):
        likecases.check(study(tmp_path, workers={"slurm": {}, "cores": 2}))
