"""Runs a model's own weights through one of the graphs that twopass ships."""

import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from scipy.special import softmax
from tokenizers import Tokenizer

from twopass.errors import InputError
from twopass.evidence.neural.catalogue import TOKENIZER, WEIGHTS, HubModel
from twopass.evidence.vectors import Vectors, unit

_MOST_TOKENS, _MOST_CHARS, _TOKENS_A_BATCH, _MOST_THREADS = 128, 2_000, 384, 8
_loading = threading.Lock()


class Entailment(Protocol):
    @property
    def name(self) -> str: ...

    def read(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        """For each premise and hypothesis, two chances: that the first denies the second, and that it implies it."""


class _Model:
    """Loads at its first use, and once for each process."""

    def __init__(self, model: HubModel, folder: Path) -> None:
        self.name, self._model, self._folder = model.name, model, folder

    def _run(self, inputs: Sequence[Any]) -> Vectors:
        with _loading:
            network = _load(self._model, self._folder)
        return network.run(inputs)


class SentenceEncoder(_Model):
    def encode(self, texts: Sequence[str]) -> Vectors:
        """An empty text has no direction."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = unit(self._run([text[:_MOST_CHARS] for text in rows]))
        vectors[[row for text, row in rows.items() if not text]] = 0
        return vectors[[rows[text] for text in texts]]


class EntailmentNetwork(_Model):
    def read(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        logits = self._run([(one[:_MOST_CHARS], other[:_MOST_CHARS]) for one, other in pairs])
        return np.asarray(softmax(logits, axis=1)[:, :2])


class _Network:
    def __init__(self, graph: bytes, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        stored = _mapped(folder / WEIGHTS)
        # The table of words is most of the file. Outside the graph, only the rows in use are ever read.
        self._words = next(tensor for name, tensor in stored.items() if "word_embeddings" in name)
        self._tensors = {name: tensor for name, tensor in stored.items() if name.encode() in graph}
        self._values = [onnxruntime.OrtValue.ortvalue_from_numpy(tensor) for tensor in self._tensors.values()]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # short texts keep cores busier with a batch each
        options.log_severity_level = 4  # a failure is raised anyway
        options.add_external_initializers(list(self._tensors), self._values)
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def run(self, inputs: Sequence[Any]) -> Vectors:
        """Inputs of one length share a batch, so that little is padding."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(inputs)]
        order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
        batches: list[list[list[int]]] = []
        for row in order:
            if not batches or len(batches[-1]) * len(batches[-1][0]) >= _TOKENS_A_BATCH:
                batches.append([])
            batches[-1].append(tokens[row])
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            return np.asarray(np.vstack(list(threads.map(self._run_batch, batches)))[np.argsort(order)])

    def _run_batch(self, batch: list[list[int]]) -> Any:
        mask = np.arange(len(batch[0])) < np.array([[len(tokens)] for tokens in batch])
        padded = np.zeros(mask.shape, np.intp)
        padded[mask] = np.concatenate(batch)
        return self._session.run(None, {"words": self._words[padded], "mask": mask.astype(np.float32)})[0]


def _mapped(path: Path) -> dict[str, Vectors]:
    """The float tensors of a safetensors file, left on disk. Its own library would copy them all into memory."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    entries = {name: entry for name, entry in json.loads(bytes(data[8:start])).items() if entry.get("dtype") == "F32"}
    return {
        name: np.asarray(data[start:][slice(*entry["data_offsets"])]).view(np.float32).reshape(entry["shape"])
        for name, entry in entries.items()
    }


@cache
def _load(model: HubModel, folder: Path) -> _Network:
    try:
        return _Network(files(__package__).joinpath("graphs", model.graph).read_bytes(), folder)
    except Exception as error:  # the runtime and the tokenizer raise no class of their own
        raise InputError(f"{folder} does not hold a usable {model.name}: {str(error)[:200]}") from None
