"""DeBERTa in PyTorch, with frozen weights, low-rank adapters (LoRA) and a head for the reader's labels.

It computes what `scripts/onnx_graphs.py` does. Unlike the `transformers` model it attends only over the offsets that
occur, which matters for short pairs on a CPU.
"""

import math
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from scripts.onnx_graphs import HEAD_WIDTH, offset_rows
from twopass.evidence.reading.relations import Relation
from twopass.evidence.reading.windows import SEPARATOR

_LAYERS, _RANK = 12, 16
_PROJECTIONS = ("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj")
_DENSE = (*_PROJECTIONS, "attention.output.dense", "intermediate.dense", "output.dense")


class ReaderNetwork:
    def __init__(self, weights: Path, adapted_layers: int) -> None:
        self._frozen = {name: each.bfloat16() for name, each in load_file(weights).items() if each.is_floating_point()}
        self._width = len(self._frozen["pooler.dense.bias"])
        layers = range(_LAYERS - adapted_layers, _LAYERS)
        adapted = ["pooler.dense", *(f"deberta.encoder.layer.{layer}.{part}" for layer in layers for part in _DENSE)]
        self.adapter = {
            "head.weight": torch.zeros(len(Relation), 3 * self._width),
            "head.bias": torch.zeros(len(Relation)),
        }
        """What is trained. A layer's weight grows by the product of its `up` and its `down`."""
        for name in adapted:
            outputs, inputs = self._frozen[f"{name}.weight"].shape
            self.adapter[f"{name}.down"] = torch.randn(_RANK, inputs) / math.sqrt(inputs)
            self.adapter[f"{name}.up"] = torch.zeros(outputs, _RANK)
        for tensor in self.adapter.values():
            tensor.requires_grad_()

    def __call__(self, tokens: Tensor) -> Tensor:
        """The logits of a batch of windows, padded with zeros."""
        length = tokens.shape[1]
        rows = self._norm(self._frozen["deberta.embeddings.word_embeddings.weight"][tokens], "deberta.embeddings")
        table = self._norm(
            self._frozen["deberta.encoder.rel_embeddings.weight"][offset_rows(length)], "deberta.encoder"
        )
        padding = torch.where(tokens == 0, -1e9, 0).bfloat16()[:, None, None]
        for layer in (f"deberta.encoder.layer.{number}" for number in range(_LAYERS)):
            attended = self._dense(self._attend(rows, table, padding, layer), f"{layer}.attention.output.dense")
            rows = self._norm(rows + attended, f"{layer}.attention.output")
            inner = functional.gelu(self._dense(rows, f"{layer}.intermediate.dense"))
            rows = self._norm(rows + self._dense(inner, f"{layer}.output.dense"), f"{layer}.output")
        ends = (tokens == SEPARATOR).long()
        sides = functional.one_hot(ends.cumsum(1) - ends, 3)[..., :2].mT.float()
        means = (sides @ rows.float() / sides.sum(2, keepdim=True)).flatten(1)
        pooled = functional.gelu(self._dense(rows[:, 0], "pooler.dense")).float()
        return functional.linear(torch.cat([pooled, means], 1), self.adapter["head.weight"], self.adapter["head.bias"])

    def _attend(self, rows: Tensor, table: Tensor, padding: Tensor, layer: str) -> Tensor:
        """Disentangled attention: content with content, and the content of either token with their offset."""

        def heads(inputs: Tensor, part: str) -> Tensor:
            return self._dense(inputs, f"{layer}.{part}").unflatten(-1, (-1, HEAD_WIDTH)).transpose(-2, -3)

        query, key, value = (heads(rows, part) for part in _PROJECTIONS)
        offset_query, offset_key = (heads(table, part) for part in _PROJECTIONS[:2])
        places = torch.arange(rows.shape[1])
        offsets = (places[:, None] - places + len(places) - 1).expand(*query.shape[:2], -1, -1)
        scores = query @ key.mT + (query @ offset_key.mT).gather(3, offsets)
        scores = scores + (key @ offset_query.mT).gather(3, offsets.mT).mT
        weights = (scores / math.sqrt(3 * HEAD_WIDTH) + padding).softmax(-1)
        return (weights @ value).transpose(1, 2).flatten(2)

    def _dense(self, rows: Tensor, name: str) -> Tensor:
        flat = rows.flatten(0, -2)
        outputs = functional.linear(flat, self._frozen[f"{name}.weight"], self._frozen[f"{name}.bias"])
        if f"{name}.up" in self.adapter:
            down, up = (self.adapter[f"{name}.{part}"].bfloat16() for part in ("down", "up"))
            outputs = outputs.addmm_(flat @ down.T, up.T)
        return outputs.unflatten(0, rows.shape[:-1])

    def _norm(self, rows: Tensor, name: str) -> Tensor:
        scale, bias = (self._frozen[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(rows, [self._width], scale, bias, eps=1e-7)
