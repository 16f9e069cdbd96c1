"""DeBERTa scores each token against 512 relative positions, of which a short text can use only a few."""

from functools import partial
from typing import Any


def skip_distant_positions(network: Any) -> None:
    """The scores stay as they were. Another architecture is left alone."""
    if network.config.model_type != "deberta-v2":
        return
    for layer in network.modules():
        if hasattr(layer, "disentangled_attention_bias") and layer.relative_attention:
            bias = layer.disentangled_attention_bias
            layer.disentangled_attention_bias = partial(_near_bias, layer, bias, layer.pos_ebd_size)


def _near_bias(
    layer: Any, bias: Any, middle: int, query: Any, key: Any, distances: Any, table: Any, scale: int
) -> Any:
    """`table` has a row for each distance from -middle to middle."""
    layer.pos_ebd_size = reach = min(middle, key.shape[-2])
    return bias(query, key, distances, table[middle - reach : middle + reach], scale)
