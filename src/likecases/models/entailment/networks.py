"""The two networks of an entailment model: a classifier of pairs of texts, and a sentence embedder."""

from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from threading import Event
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from likecases.errors import InputError, RunError
from likecases.models.entailment.deberta import skip_distant_positions
from likecases.models.local import packing
from likecases.models.local.checkpoints import read_checkpoint
from likecases.models.local.downloads import Report
from likecases.models.local.loading import device_of, silence_libraries, stop_between_layers
from likecases.models.local.spec import CheckpointSpec

TOKENS_PER_PASS = 768
_LONGEST = 512
"""In tokens. Few such networks were trained on more, whatever they accept."""
_VECTORS_KEPT = 20_000


class _Encoder:
    """A network that reads whole texts. One that does not fit is read in overlapping windows, never cut."""

    def __init__(
        self, spec: CheckpointSpec, closing: Event | None, downloading: Report | None, kind: Any, wanted: str
    ) -> None:
        silence_libraries()
        device = device_of(spec)
        self._tokenizer, network, revision = read_checkpoint(spec, device, downloading, kind, wanted)
        self._network = network.to(device)
        self._device = device
        self._longest = min(
            _LONGEST, self._tokenizer.model_max_length, network.config.max_position_embeddings
        )
        self.served = f"{spec.model}{revision} ({spec.dtype})"
        stop_between_layers(network, closing or Event())
        skip_distant_positions(network)
        if packing.can_pack(network):
            packing.pack(network)

    def _passes(self, *texts: Sequence[str]) -> Iterator[tuple[list[int], Any, Any]]:
        """Batches of windows of like length: each one's text, the padding's mask and the outputs."""
        windows = self._tokenizer(
            *map(list, texts),
            truncation="only_first",
            max_length=self._longest,
            stride=self._longest // 8,
            return_overflowing_tokens=True,
            split_special_tokens=True,
        )
        owners = windows.pop("overflow_to_sample_mapping")
        lengths = [len(tokens) for tokens in windows["input_ids"]]
        order = sorted(range(len(lengths)), key=lengths.__getitem__)
        while order:
            # A batch ends where more than a fifth of its shortest window's row would be padding.
            like = [row for row in order if lengths[row] <= 1.25 * lengths[order[0]]]
            rows = like[: max(1, TOKENS_PER_PASS // lengths[like[-1]])]
            del order[: len(rows)]
            inputs = {name: [values[row] for row in rows] for name, values in windows.items()}
            padded = self._tokenizer.pad(inputs, return_tensors="pt").to(self._device)
            with torch.inference_mode():
                outputs = self._network(**padded)
            yield [owners[row] for row in rows], padded["attention_mask"], outputs


class Classifier(_Encoder):
    """A model of natural language inference."""

    def __init__(
        self, spec: CheckpointSpec, closing: Event | None = None, downloading: Report | None = None
    ) -> None:
        kind = transformers.AutoModelForSequenceClassification
        super().__init__(spec, closing, downloading, kind, "an entailment (NLI) model")
        labels = {label.lower(): number for number, label in self._network.config.id2label.items()}
        if "entailment" not in labels:
            raise InputError(
                f"{spec.model} is not an entailment model: its labels are {', '.join(labels)}, "
                "and one of them must be entailment."
            )
        self._label = labels["entailment"]

    def entailment(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each passage and statement, the probability that the passage entails the statement."""
        passages, statements = zip(*pairs, strict=True)
        for statement in set(statements):
            if len(self._tokenizer.tokenize(statement)) > self._longest // 2:
                raise InputError(
                    f"The statement that begins {statement[:60]!r} is too long for the grader. "
                    "Split it into statements of one sentence each."
                )
        chances = np.zeros(len(pairs))
        for owners, _, outputs in self._passes(passages, statements):
            logits = outputs.logits.cpu().double()
            if logits.isnan().any():
                raise RunError(f"{self.served} gave probabilities that are not numbers. Try dtype float32.")
            np.maximum.at(chances, owners, logits.softmax(-1)[:, self._label].numpy())
        return list(map(float, chances))


class Embedder(_Encoder):
    """A sentence embedder that takes the mean of its tokens, as most of sentence-transformers' do."""

    def __init__(
        self, spec: CheckpointSpec, closing: Event | None = None, downloading: Report | None = None
    ) -> None:
        super().__init__(spec, closing, downloading, transformers.AutoModel, "a sentence embedder")
        self._known: OrderedDict[str, NDArray[np.float32]] = OrderedDict()

    def vectors(self, texts: Collection[str]) -> dict[str, NDArray[np.float32]]:
        """Each text's unit vector. The latest are remembered."""
        if new := sorted(set(texts) - self._known.keys()):
            self._known.update(zip(new, self._embedded(new), strict=True))
        vectors = {text: self._known[text] for text in texts}
        for text in texts:
            self._known.move_to_end(text)
        while len(self._known) > _VECTORS_KEPT:
            self._known.popitem(last=False)
        return vectors

    def _embedded(self, texts: list[str]) -> NDArray[np.float32]:
        sums = np.zeros((len(texts), self._network.config.hidden_size), np.float32)
        for owners, mask, outputs in self._passes(texts):
            states = outputs.last_hidden_state * mask[..., None]
            np.add.at(sums, owners, states.sum(1).cpu().float().numpy())
        units: NDArray[np.float32] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return units
