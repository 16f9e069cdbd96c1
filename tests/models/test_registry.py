import subprocess
import sys

import pytest

from likecases.errors import InputError
from likecases.models.registry import spec_class
from support.asking import ask, spec

PLUG_IN = """
from likecases.models.paced import PacedSpec
from likecases.models.protocol import Reply

class Call:
    async def __call__(self, request):
        return Reply(request.messages[-1].content)

    async def close(self):
        pass

class EchoSpec(PacedSpec):
    def connect(self):
        return Call()
"""


@pytest.fixture
def plug_ins(tmp_path, monkeypatch):
    (tmp_path / "echo_provider.py").write_text(PLUG_IN)
    installed = tmp_path / "echo_provider-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: echo-provider\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(
        "[likecases.providers]\n"
        "echo = echo_provider:EchoSpec\nopenai = echo_provider:EchoSpec\n"
        "absent = no_such_module:Spec\nodd = echo_provider:Call\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_a_plug_in_is_a_provider_but_replaces_no_built_in_one(plug_ins):
    assert ask(spec("echo")).text == "Treat?"
    assert spec_class("openai").__name__ == "OpenAISpec"


@pytest.mark.parametrize(
    ("name", "words"), [("absent", "did not load"), ("odd", "subclass"), ("opnai", "Did you mean openai")]
)
def test_a_broken_or_unknown_provider_is_bad_input(plug_ins, name, words):
    with pytest.raises(InputError, match=words):
        spec_class(name)


def test_no_sdk_is_imported_until_a_model_is_opened():
    script = (
        "import sys; from likecases.models.registry import providers, spec_class;"
        "[spec_class(name) for name in providers()];"
        "print({'openai', 'anthropic', 'boto3', 'azure', 'httpx2', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
