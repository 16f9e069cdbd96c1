"""From a local model's keys to the runner that suits its network."""

import logging
import warnings
from threading import Event
from typing import Any

import huggingface_hub
import torch
import transformers

from likecases.errors import InputError, RunError
from likecases.models.local.batched import BatchedRunner, can_batch
from likecases.models.local.checkpoints import read_checkpoint
from likecases.models.local.downloads import Report
from likecases.models.local.jobs import LoadedModel, Runner
from likecases.models.local.plain import PlainRunner
from likecases.models.local.spec import CheckpointSpec, LocalSpec
from likecases.models.local.text import Vocabulary


def load_runner(spec: LocalSpec, closing: Event, downloading: Report | None) -> Runner:
    silence_libraries()
    device = device_of(spec)
    tokenizer, network, revision = read_checkpoint(spec, device, downloading)
    stop_between_layers(network, closing)
    chat = _uses_template(spec, tokenizer)
    loaded = LoadedModel(
        network=network.to(device),
        vocabulary=Vocabulary(
            tokenizer, chat=chat, template_variables=spec.template_variables, today=spec.today
        ),
        served=f"{spec.model}{revision} ({spec.dtype})",
        context=_context(network.config.get_text_config(), tokenizer),
        ends=_ends(network, tokenizer),
    )
    if can_batch(network.config):
        return BatchedRunner(loaded, cache_bytes=int(spec.cache_gb * 1e9))
    return PlainRunner(loaded)


def silence_libraries() -> None:
    transformers.logging.set_verbosity(logging.CRITICAL)
    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="transformers|huggingface_hub|torch")


def device_of(spec: CheckpointSpec) -> Any:
    if spec.device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(spec.device)
    if (device.index or 0) >= torch.get_device_module(device).device_count():
        raise InputError(
            f"PyTorch finds no device {spec.device} for {spec.model}. Set device to auto or cpu."
        )
    return device


def _uses_template(spec: LocalSpec, tokenizer: Any) -> bool:
    if spec.chat and not tokenizer.chat_template:
        raise InputError(f"{spec.model} has no chat template. Remove `chat: true` to use it as a base model.")
    return spec.chat is not False and bool(tokenizer.chat_template)


def _context(config: Any, tokenizer: Any) -> int:
    return int(getattr(config, "max_position_embeddings", None) or tokenizer.model_max_length)


def _ends(network: Any, tokenizer: Any) -> frozenset[int]:
    listed = network.generation_config.eos_token_id
    ends = [*(listed if isinstance(listed, list) else [listed]), tokenizer.eos_token_id]
    return frozenset(token for token in ends if token is not None)


def stop_between_layers(network: Any, closing: Event) -> None:
    """One pass of a large model can take a minute, which is too long to wait after Ctrl-C."""

    def check(*_: Any) -> None:
        if closing.is_set():
            raise RunError("The model was closed.")

    for module in network.modules():
        if isinstance(module, transformers.modeling_layers.GradientCheckpointingLayer):
            module.register_forward_pre_hook(check)
