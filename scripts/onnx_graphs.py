"""Writes the ONNX graphs of the local models. They hold no weights: each names tensors of the model's own file.

After a change, run `python scripts/onnx_graphs.py`. The graphs are written out here, not exported from PyTorch, so that
they do only the work that short texts need. Each has a form for the CPU whose large products are in 8 bits;
`sessions.py` rounds the weights for it.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from twopass.evidence.reading.relations import Relation
from twopass.evidence.reading.windows import SEPARATOR, SIDE

FOLDER = Path(__file__).parents[1] / "twopass" / "evidence" / "neural" / "graphs"

HEAD_WIDTH = 64
"""Of DeBERTa's attention heads."""
_OPSET, _IR_VERSION, _RUNTIME = 20, 9, "com.microsoft"
_ROW_STEPS, _ZERO = 127, np.uint8(128)
_LONGEST = 2 * SIDE + 3


def offset_rows(length: int) -> list[int]:
    """For each offset between two of `length` tokens, its row in DeBERTa's table. Far offsets share rows."""

    def bucket(distance: int) -> int:
        return distance if distance <= 128 else 128 + math.ceil(127 * math.log(distance / 128) / math.log(511 / 128))

    return [256 + int(math.copysign(bucket(abs(offset)), offset)) for offset in range(1 - length, length)]


class Graph:
    """Takes `tokens`, their embeddings as `words` (batch × length × width), and `mask`, which is 0 for padding."""

    def __init__(self, width: int, heads: int, epsilon: float, is_quantized: bool) -> None:
        self.width, self._heads, self._epsilon, self._is_quantized = width, heads, epsilon, is_quantized
        self._in_bytes: dict[str, tuple[str, str]] = {}
        self._nodes: list[onnx.NodeProto] = []
        self._tensors: dict[str, TensorProto] = {}
        self.length = self.op("Shape", "mask", start=1)
        self.shape = self.op("Shape", "words")
        self._by_head = self.op("Concat", self.op("Shape", "mask"), [heads, self.width // heads], axis=0)
        self._padding = self.op("Unsqueeze", self.op("Mul", self.op("Sub", "mask", 1.0), 1e9), [1, 2])

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input that is not a name is a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, names, [output := f"n{len(self._nodes)}"], **attributes))
        return output

    def weight(self, name: str, *shape: int, kind: int = TensorProto.FLOAT) -> str:
        tensor = TensorProto(name=name, dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="model.safetensors")
        self._tensors[name] = tensor
        return name

    def dense(self, rows: str, name: str, width_in: int = 0, width_out: int = 0, exact: bool = False) -> str:
        op, width_in, width_out = self.op, width_in or self.width, width_out or self.width
        bias = self.weight(f"{name}.bias", width_out)
        if exact or not self._is_quantized:
            return op("Gemm", rows, self.weight(f"{name}.weight", width_out, width_in), bias, transB=1)
        whole = self.weight(f"{name}.int8", width_in, width_out, kind=TensorProto.INT8)
        if rows not in self._in_bytes:  # each token has its own scale, so that its batch makes no difference
            scales = self._largest(rows)
            self._in_bytes[rows] = op("QuantizeLinear", op("Div", rows, scales), 1 / _ROW_STEPS, _ZERO), scales
        rounded, scales = self._in_bytes[rows]
        parts = rounded, whole, 1 / _ROW_STEPS, self.weight(f"{name}.steps", width_out), _ZERO
        return op("Add", op("Mul", op("MatMulIntegerToFloat", *parts, domain=_RUNTIME), scales), bias)

    def norm(self, rows: str, name: str) -> str:
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}", self.width) for part in ("weight", "bias"))
        return self.op("LayerNormalization", rows, scale, bias, epsilon=self._epsilon)

    def heads(self, rows: str) -> str:
        return self.op("Transpose", self.op("Reshape", rows, self._by_head), perm=[0, 2, 1, 3])

    def flipped(self, scores: str) -> str:
        return self.op("Transpose", scores, perm=[0, 1, 3, 2])

    def attend(self, scores: str, values: str, terms: int = 1) -> str:
        scaled = self.op("Mul", scores, 1 / math.sqrt(terms * self.width / self._heads))
        mixed = self.op("MatMul", self.op("Softmax", self.op("Add", scaled, self._padding)), values)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [-1, self.width])

    def finish_layer(self, rows: str, attended: str, layer: str) -> str:
        output = f"{layer}.attention.output"
        rows = self.norm(self.op("Add", rows, self.dense(attended, f"{output}.dense")), output)
        inner = self.op("Gelu", self.dense(rows, f"{layer}.intermediate.dense", width_out=4 * self.width))
        outer = self.dense(inner, f"{layer}.output.dense", width_in=4 * self.width)
        return self.norm(self.op("Add", rows, outer), f"{layer}.output")

    def model(self, output: str) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info("tokens", TensorProto.INT64, ["batch", "length"]),
            helper.make_tensor_value_info("words", TensorProto.FLOAT, ["batch", "length", self.width]),
            helper.make_tensor_value_info("mask", TensorProto.FLOAT, ["batch", "length"]),
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "twopass", inputs, outputs, list(self._tensors.values()))
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, ir_version=_IR_VERSION, opset_imports=opsets)

    def _largest(self, rows: str) -> str:
        highest, lowest = (self.op(kind, rows, [1]) for kind in ("ReduceMax", "ReduceMin"))
        return self.op("Max", highest, self.op("Neg", lowest), 1e-9)

    def _constant(self, value: Any) -> str:
        array = np.array(value, np.float32 if isinstance(value, float) else getattr(value, "dtype", np.int64))
        name = repr(value)[:40]
        return self._tensors.setdefault(name, numpy_helper.from_array(array, name)).name


def bert(layers: int, is_quantized: bool) -> onnx.ModelProto:
    """A sentence encoder: the sum of the last layer over the tokens."""
    graph = Graph(width := 384, heads=12, epsilon=1e-12, is_quantized=is_quantized)
    op = graph.op
    positions = op("Slice", graph.weight("embeddings.position_embeddings.weight", 512, width), [0], graph.length)
    segment = op("Gather", graph.weight("embeddings.token_type_embeddings.weight", 2, width), 0)
    rows = graph.norm(op("Reshape", op("Add", "words", op("Add", positions, segment)), [-1, width]), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        query, key, value = (
            graph.heads(graph.dense(rows, f"{layer}.attention.self.{part}")) for part in ("query", "key", "value")
        )
        rows = graph.finish_layer(rows, graph.attend(op("MatMul", query, graph.flipped(key)), value), layer)
    summed = op("MatMul", op("Unsqueeze", "mask", [1]), op("Reshape", rows, graph.shape))
    return graph.model(op("Squeeze", summed, [1]))


def deberta(width: int, is_quantized: bool) -> onnx.ModelProto:
    """A reader of pairs: the chance of each relation. It attends only over the offsets that occur."""
    graph = Graph(width, heads := width // HEAD_WIDTH, epsilon=1e-7, is_quantized=is_quantized)
    op, length = graph.op, graph.length
    table = graph.norm(graph.weight("deberta.encoder.rel_embeddings.weight", 512, width), "deberta.encoder")
    table = op("Gather", table, offset_rows(_LONGEST))
    window = op("Sub", [_LONGEST], length), op("Add", [_LONGEST - 1], length)
    places = op("Range", 0, op("Squeeze", length), 1)
    offsets = op("Add", op("Sub", op("Unsqueeze", places, [1]), places), op("Sub", length, [1]))
    square = op("Concat", op("Shape", "mask", end=1), [heads], length, length, axis=0)
    from_query, from_key = op("Expand", offsets, square), op("Expand", op("Transpose", offsets), square)

    def by_offset(content: str, projection: str, offset_of: str) -> str:
        projected = op("Reshape", graph.dense(table, projection, exact=True), [-1, heads, HEAD_WIDTH])
        visible = op("Slice", op("Transpose", projected, perm=[1, 2, 0]), *window, [2])
        return op("GatherElements", op("MatMul", content, visible), offset_of, axis=3)

    rows = graph.norm(op("Reshape", "words", [-1, width]), "deberta.embeddings")
    for layer in (f"deberta.encoder.layer.{number}" for number in range(12)):
        names = [f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = (graph.heads(graph.dense(rows, name)) for name in names)
        to_offset, from_offset = by_offset(query, names[1], from_query), by_offset(key, names[0], from_key)
        scores = op("Sum", op("MatMul", query, graph.flipped(key)), to_offset, graph.flipped(from_offset))
        rows = graph.finish_layer(rows, graph.attend(scores, value, terms=3), layer)
    return graph.model(_relations(graph, op("Reshape", rows, graph.shape)))


def _relations(graph: Graph, rows: str) -> str:
    """The reader's head. It looks at the first token, and at the mean of either text."""
    op = graph.op
    ends = op("Cast", op("Equal", "tokens", SEPARATOR), to=TensorProto.INT64)
    sides = op("Equal", op("Unsqueeze", op("CumSum", ends, 1, exclusive=1), [1]), [[0], [1]])
    sides = op("Cast", sides, to=TensorProto.FLOAT)
    means = op("Flatten", op("Div", op("MatMul", sides, rows), op("ReduceSum", sides, [2])))
    pooled = op("Gelu", graph.dense(op("Gather", rows, 0, axis=1), "pooler.dense", exact=True))
    features = op("Concat", pooled, means, axis=1)
    return op("Softmax", graph.dense(features, "head", 3 * graph.width, len(Relation), exact=True))


def graphs() -> dict[str, bytes]:
    return {
        f"{build.__name__}-{size}{ending}.onnx": build(size, bool(ending)).SerializeToString()
        for build, size in ((bert, 6), (bert, 12), (deberta, 384), (deberta, 768))
        for ending in ("", "-int8")
    }


if __name__ == "__main__":
    for file_name, content in graphs().items():
        (FOLDER / file_name).write_bytes(content)
