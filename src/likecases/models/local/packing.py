"""Linear layers through oneDNN, with their weights laid out once in the order that its kernels read."""

import platform
from functools import partial
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

_TYPICAL_TOKENS = 256


def can_pack(network: Any) -> bool:
    return (
        network.device.type == "cpu"
        and network.dtype == torch.float32
        and platform.machine().lower() in ("x86_64", "amd64")
        and torch.backends.mkldnn.is_available()
    )


def pack(network: Any) -> None:
    """Still float32 throughout. torch's default product reaches half of this speed on AMD processors."""
    for layer in network.modules():
        if type(layer) in (torch.nn.Linear, Conv1D):
            weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
            packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), _TYPICAL_TOKENS)
            layer.forward = partial(_product, packed, layer.bias)
            del layer.weight


def _product(weight: Any, bias: Any, inputs: Any) -> Any:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
