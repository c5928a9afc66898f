"""Runs a model's own weights through one of the graphs that twopass ships. This is all that a worker does."""

import os
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import load_file

from twopass.errors import InputError
from twopass.evidence.compute import CPU
from twopass.evidence.neural.catalogue import HubModel
from twopass.evidence.neural.hub import folder_of, is_intact
from twopass.evidence.neural.tensors import mapped
from twopass.evidence.vectors import Vectors
from twopass.models.settings import Settings

TokenBatch = list[list[int]]
"""The tokens of some inputs, the longest first."""

_SECONDS_TO_REACH_THE_HUB = 30
_PACKAGE = Path(__file__).parent
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_WEIGHT_STEPS = 63
"""With all 127, AVX2's sums would saturate."""
_loading = threading.Lock()


class Runner(NamedTuple):
    """Names a model, in a form that can be sent to another machine."""

    model: HubModel
    folder: Path
    provider: str

    def run(self, batches: list[TokenBatch]) -> Vectors:
        """The model loads at its first use, once for each process."""
        with _loading:
            session = _load(self)
        return np.vstack([session.run(batch) for batch in batches])


class _Session:
    def __init__(self, model: HubModel, folder: Path, provider: str) -> None:
        onnxruntime, stored = _onnxruntime(), mapped(folder / model.weights.name)
        precision = "-int8" if provider == CPU else ""  # other providers lack the 8-bit products
        graph = (_PACKAGE / "graphs" / f"{model.graph}{precision}.onnx").read_bytes()
        # The table of words is most of the file. Outside the graph, only the rows in use are ever read.
        self._words = next(tensor for name, tensor in stored.items() if "word_embeddings" in name)
        adapter = load_file(_PACKAGE / "adapters" / model.adapter) if model.adapter else {}
        tensors = dict(_tensors_for(graph, stored | adapter))
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(tensor) for tensor in tensors.values()]
        self._kept_alive = tensors, values
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # short texts keep cores busier with a batch each
        options.log_severity_level = 4  # a failure is raised anyway
        options.add_external_initializers(list(tensors), values)
        self._session = onnxruntime.InferenceSession(graph, options, providers=[provider], enable_fallback=False)
        if provider not in self._session.get_providers():
            raise RuntimeError(f"{provider} did not start")

    def run(self, batch: TokenBatch) -> Any:
        mask = np.arange(len(batch[0])) < np.array([[len(tokens)] for tokens in batch])
        tokens = np.zeros(mask.shape, np.int64)
        tokens[mask] = np.concatenate(batch)
        inputs = {"tokens": tokens, "words": self._words[tokens].astype(np.float32), "mask": mask.astype(np.float32)}
        return self._session.run(None, inputs)[0]


def _tensors_for(graph: bytes, stored: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The tensors that a graph names. An adapter adds a product of two thin matrices to a weight (LoRA).

    Weights are rounded to 8 bits here, one at a time. The runtime would keep every step of that for all at once.
    """
    for name, tensor in stored.items():
        layer = name.removesuffix(".weight")
        is_exact, is_rounded = name.encode() in graph, f"{layer}.int8".encode() in graph
        if not (is_exact or is_rounded):
            continue
        weight = np.asarray(tensor, np.float32)
        if f"{layer}.up" in stored:
            weight = weight + stored[f"{layer}.up"].astype(np.float32) @ stored[f"{layer}.down"].astype(np.float32)
        if is_exact:
            yield name, weight
        if is_rounded:
            steps = np.abs(weight).max(axis=1).clip(1e-9) / _WEIGHT_STEPS
            yield f"{layer}.steps", steps
            yield f"{layer}.int8", (weight.T / steps).round().astype(np.int8, order="C")


@cache
def _onnxruntime() -> Any:
    """Imports ONNX Runtime with its telemetry off. Only the variable does that, and only before the import."""
    earlier, os.environ[_NO_TELEMETRY] = os.environ.get(_NO_TELEMETRY), "1"
    try:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # Windows has a backend of its own
    finally:
        del os.environ[_NO_TELEMETRY]
        os.environ.update({} if earlier is None else {_NO_TELEMETRY: earlier})
    return onnxruntime


@cache
def _load(runner: Runner) -> _Session:
    model, folder, provider = runner
    if provider not in (providers := _onnxruntime().get_available_providers()):  # it would only warn, and use the CPU
        raise InputError(f"onnx_provider {provider!r} is not in this ONNX Runtime, which has {', '.join(providers)}")
    if not is_intact(model, folder):  # another machine has its own
        folder = folder_of(model, Settings.of().models_dir, _SECONDS_TO_REACH_THE_HUB)
    try:
        return _Session(model, folder, provider)
    except Exception as error:  # the runtime raises no class of its own
        raise unusable(model, folder, error) from None


def unusable(model: HubModel, folder: Path, error: Exception) -> InputError:
    return InputError(f"{folder} does not hold a usable {model.name}: {str(error)[:200]}")
