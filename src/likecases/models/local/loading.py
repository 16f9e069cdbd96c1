"""Weights from the Hub or a folder, and the runner that suits them."""

import logging
import warnings
from pathlib import Path
from threading import Event
from typing import Any

import huggingface_hub
import torch
import transformers
from safetensors import SafetensorError

from likecases.errors import InputError, RunError
from likecases.models.local.batched import BatchedRunner, can_batch
from likecases.models.local.jobs import Loaded, Runner
from likecases.models.local.plain import PlainRunner
from likecases.models.local.spec import LocalSpec
from likecases.models.local.text import Vocabulary


def load_runner(spec: LocalSpec, closing: Event) -> Runner:
    _silence_libraries()
    device = _device(spec)
    try:
        tokenizer, network, revision = _read(spec)
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot load the local model {spec.model}. Name a language model on the Hugging Face Hub that "
            "needs no code of its own, or a folder that holds one; a gated model also needs HF_TOKEN. "
            f"The cause: {cause}"
        ) from error
    _stop_between_layers(network, closing)
    chat = _uses_template(spec, tokenizer)
    loaded = Loaded(
        network=network.to(device),
        vocabulary=Vocabulary(tokenizer, chat=chat, template_variables=spec.template_variables),
        served=f"{spec.model}{revision} ({spec.dtype})",
        context=_context(network.config.get_text_config(), tokenizer),
        ends=_ends(network, tokenizer),
    )
    if can_batch(network.config):
        return BatchedRunner(loaded, cache_bytes=int(spec.cache_gb * 1e9))
    return PlainRunner(loaded)


def _silence_libraries() -> None:
    transformers.logging.set_verbosity(logging.CRITICAL)
    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="transformers|huggingface_hub|torch")


def _device(spec: LocalSpec) -> Any:
    if spec.device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(spec.device)
    if (device.index or 0) >= torch.get_device_module(device).device_count():
        raise InputError(
            f"PyTorch finds no device {spec.device} for {spec.model}. Set device to auto or cpu."
        )
    return device


def _read(spec: LocalSpec) -> tuple[Any, Any, str]:
    source = {"revision": spec.revision, "trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(spec.model, **source)
    kind = (
        transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    )
    network, report = kind.from_pretrained(
        spec.model, dtype=getattr(torch, spec.dtype), output_loading_info=True, **source
    )
    if missing := sorted(report["missing_keys"]):
        # transformers would fill them with random numbers, and the audit would be of noise.
        raise ValueError(f"{len(missing)} of its weights are missing, such as {missing[0]}.")
    return transformers.AutoTokenizer.from_pretrained(spec.model, **source), network, _revision(spec)


def _revision(spec: LocalSpec) -> str:
    if Path(spec.model).is_dir():
        return ""
    config = huggingface_hub.hf_hub_download(
        spec.model, "config.json", revision=spec.revision, local_files_only=True
    )
    return f"@{Path(config).parent.name}"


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


def _stop_between_layers(network: Any, closing: Event) -> None:
    """One pass of a large model can take a minute, which is too long to wait after Ctrl-C."""

    def check(*_: Any) -> None:
        if closing.is_set():
            raise RunError("The model was closed.")

    for module in network.modules():
        if isinstance(module, transformers.modeling_layers.GradientCheckpointingLayer):
            module.register_forward_pre_hook(check)
