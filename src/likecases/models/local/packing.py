"""Linear layers through oneDNN, with their weights laid out once in the order that its kernels read."""

import platform
from functools import partial
from typing import Any

import torch
from transformers.activations import SiLUActivation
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
    for block in network.modules():
        if hasattr(block, "gate_proj") and type(block.act_fn) in (torch.nn.SiLU, SiLUActivation):
            gate, up = block.gate_proj.forward.args, block.up_proj.forward.args
            block.forward = partial(_gated, gate, up, block.down_proj)


def _product(weight: Any, bias: Any, inputs: Any) -> Any:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def _gated(gate: tuple[Any, Any], up: tuple[Any, Any], down: Any, inputs: Any) -> Any:
    """down(silu(gate(x)) × up(x)), with the activation and the gating done inside the products."""
    gates = torch.ops.mkldnn._linear_pointwise(inputs, *gate, "swish", [], "")
    return down(torch.ops.mkldnn._linear_pointwise.binary(inputs, gates, *up, "mul"))
