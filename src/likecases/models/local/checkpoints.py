"""A checkpoint from the Hub or a folder, as a network and its tokeniser."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers
from safetensors import SafetensorError

from likecases.errors import InputError
from likecases.models.local.downloads import Report, bar_class
from likecases.models.local.spec import CheckpointSpec

_UNPACKED = ("mxfp4", "fp8")
"""Quantisations that transformers can turn back into ordinary weights."""


def read_checkpoint(
    spec: CheckpointSpec,
    device: Any,
    downloading: Report | None,
    kind: Any = None,
    wanted: str = "a language model",
) -> tuple[Any, Any, str]:
    """The tokeniser, the network, and `@COMMIT` if it came from the Hub.

    `kind` is the class that loads it, where it is no language model, and `wanted` names that for users.
    """
    source = {"revision": spec.revision, "trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(spec.model, **source)
        bars = {"tqdm_class": bar_class(downloading)} if downloading else {}
        kind = kind or _kind(config)
        network, report = kind.from_pretrained(
            spec.model,
            dtype=getattr(torch, spec.dtype),
            output_loading_info=True,
            **source | bars | _unpacking(config, device),
        )
        if missing := sorted(report["missing_keys"]):
            # transformers would fill them with random numbers, and the audit would be of noise.
            raise ValueError(f"{len(missing)} of its weights are missing, such as {missing[0]}.")
        return _tokenizer(spec, source, kind), network, _revision(spec)
    except ImportError as error:
        cause = " ".join(str(error).split())
        raise InputError(f"The local model {spec.model} needs a package that is missing. {cause}") from error
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot load the local model {spec.model}. Name {wanted} on the Hugging Face Hub that "
            "needs no code of its own, or a folder that holds one; a gated model also needs HF_TOKEN. "
            f"The cause: {cause}"
        ) from error


def _kind(config: Any) -> Any:
    """A model that also takes images is loaded whole, and given text alone."""
    if config.is_encoder_decoder:
        return transformers.AutoModelForSeq2SeqLM
    takes_images = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    if takes_images and type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM


def _unpacking(config: Any, device: Any) -> dict[str, Any]:
    """Off a GPU, packed weights would need kernels that are fetched from the Hub and run."""
    packed = getattr(config, "quantization_config", None) or {}
    if packed.get("quant_method") not in _UNPACKED or device.type in ("cuda", "xpu"):
        return {}
    config.quantization_config = packed | {"dequantize": True}
    return {"config": config}


def _tokenizer(spec: CheckpointSpec, source: dict[str, Any], kind: Any) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(spec.model, **source)
    if kind is transformers.AutoModelForImageTextToText and not tokenizer.chat_template:
        # Mistral Small 3.1 keeps its template with its image processor, and would pass for a base model.
        with suppress(OSError):
            file = transformers.utils.cached_file(spec.model, "chat_template.json", revision=spec.revision)
            tokenizer.chat_template = file and json.loads(Path(file).read_bytes())["chat_template"]
    return tokenizer


def _revision(spec: CheckpointSpec) -> str:
    if Path(spec.model).is_dir():
        return ""
    config = huggingface_hub.hf_hub_download(
        spec.model, "config.json", revision=spec.revision, local_files_only=True
    )
    return f"@{Path(config).parent.name}"
