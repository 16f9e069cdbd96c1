from types import SimpleNamespace

import pytest

from support.local_models import save_tiny


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    network, tokenizer = save_tiny(folder, "llama", num_key_value_heads=2)
    return SimpleNamespace(folder=folder, network=network, tokenizer=tokenizer)


@pytest.fixture
def passes(monkeypatch):
    """The number of tokens in each pass of a Llama network."""
    from transformers import LlamaModel

    lengths = []
    forward = LlamaModel.forward

    def counted(self, input_ids, **inputs):
        lengths.append(input_ids.numel())
        return forward(self, input_ids, **inputs)

    monkeypatch.setattr(LlamaModel, "forward", counted)
    return lengths
