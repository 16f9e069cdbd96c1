"""BERTScore F1 (Zhang et al., "BERTScore: Evaluating Text Generation with BERT")."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from likecases.answers.answer import Answer
from likecases.answers.metrics.metric import FRACTION, Metric, Score, measured
from likecases.errors import InputError
from likecases.extras import require

MODEL = "FacebookAI/roberta-base"
LAYER = 10
"""The layer that the method's authors chose for this model."""

_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_WINDOW = 510


def _check_ready() -> None:
    require("local", "torch", "transformers")
    from huggingface_hub import try_to_load_from_cache

    if not all(isinstance(try_to_load_from_cache(MODEL, file), str) for file in _FILES):
        raise InputError(f"This needs the model {MODEL}. Run: hf download {MODEL} {' '.join(_FILES)}")


@cache
def _encoder() -> tuple[Any, Any]:
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    model = AutoModelForMaskedLM.from_pretrained(MODEL, local_files_only=True).base_model.eval()
    model.encoder.layer = model.encoder.layer[:LAYER]
    return AutoTokenizer.from_pretrained(MODEL, local_files_only=True), model


@lru_cache(maxsize=8)
def _embed(text: str) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """A unit vector for each token, and which tokens are the text's own.

    A long text is read in windows. Cutting it short would hide the plan, which comes last.
    """
    import torch

    tokenizer, model = _encoder()
    tokens = tokenizer.encode(text.strip(), add_special_tokens=False, verbose=False)
    vectors, own = [], []
    for window in np.array_split(tokens, -(-len(tokens) // _WINDOW)):
        framed = [tokenizer.cls_token_id, *window.tolist(), tokenizer.sep_token_id]
        with torch.inference_mode():
            vectors.append(model(torch.tensor([framed])).last_hidden_state[0].numpy())
        own += [False, *[True] * len(window), False]
    stacked = np.concatenate(vectors)
    return stacked / np.linalg.norm(stacked, axis=1, keepdims=True), np.array(own)


def _measure(text: str, reference: str) -> dict[str, Answer]:
    (said, said_own), (wanted, wanted_own) = _embed(text), _embed(reference)
    cosines = said @ wanted.T
    precision, recall = cosines.max(axis=1)[said_own].mean(), cosines.max(axis=0)[wanted_own].mean()
    return {"bertscore": measured(float(np.clip(2 * precision * recall / (precision + recall), 0, 1)))}


BERTSCORE = Metric(
    {"bertscore": Score(FRACTION, "BERTScore against the reference", margin=0.01)},
    _measure,
    _check_ready,
    needs_reference=True,
)
