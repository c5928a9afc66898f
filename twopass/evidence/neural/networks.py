"""A model with its tokenizer. It cuts its inputs into tasks, has them run, and keeps what comes back."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from twopass.cache import digest
from twopass.evidence.compute import HERE, Compute
from twopass.evidence.neural.catalogue import HubModel
from twopass.evidence.neural.sessions import Runner, TokenBatch
from twopass.evidence.vectors import Vectors, unit
from twopass.grouping import parts

_TOKENS_A_BATCH, _BATCHES_A_TASK, _FEWEST_TASKS = 384, 16, 32
_ENCODED_TOKENS, _ENCODED_CHARS = 128, 2_000
_UNKNOWN = 3
"""In both readers' vocabularies."""


class OnnxModel:
    def __init__(self, model: HubModel, folder: Path, compute: Compute = HERE) -> None:
        self.name, self._runner, self._compute = model.name, Runner(model, folder, compute.provider), compute

    def with_model(self, model: HubModel) -> "OnnxModel":
        """Return the same pretrained weights under another adapter."""
        return OnnxModel(model, self._runner.folder, self._compute)

    @property
    def tokenizer(self) -> Tokenizer:
        return _tokenizer(self._runner.folder / self._runner.model.tokenizer.name)

    def tokenize(self, text: str) -> list[int]:
        """All of a text, with no special token. Letters that the vocabulary lacks are spelled by their code points."""
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        spans = (span for token, span in zip(encoding.ids, encoding.offsets, strict=True) if token == _UNKNOWN)
        if unknown := {ord(char): f" U+{ord(char):X} " for start, end in spans for char in text[start:end].strip()}:
            encoding = self.tokenizer.encode(text.translate(unknown), add_special_tokens=False)
        return list(encoding.ids)

    def run(self, inputs: Sequence[list[int]]) -> Vectors:
        """The model's output for each list of tokens. Inputs of one length share a batch, so that little is padding."""
        if not inputs:
            return np.zeros((0, 0), np.float32)
        order = sorted(range(len(inputs)), key=lambda row: -len(inputs[row]))
        batches: list[TokenBatch] = []
        for row in order:
            if not batches or len(batches[-1]) * len(batches[-1][0]) >= _TOKENS_A_BATCH:
                batches.append([])
            batches[-1].append(inputs[row])
        tasks = parts(batches, min(_BATCHES_A_TASK, 1 + len(batches) // _FEWEST_TASKS))
        outputs, done = [], 0
        for output in self._outputs(tasks):
            outputs.append(output)
            self._compute.report(
                "read" if self._runner.model.adapter else "encode", done := done + len(output), len(inputs)
            )
        return np.asarray(np.vstack(outputs)[np.argsort(order)])

    def _outputs(self, tasks: list[list[TokenBatch]]) -> Iterator[Vectors]:
        work = self._compute.work
        keys = [digest(self._runner.model, task) if work else "" for task in tasks]
        kept = work.get(keys, _unpacked) if work else {}
        to_do = [task for key, task in zip(keys, tasks, strict=True) if key not in kept]
        with closing(self._compute.map(self._runner.run, to_do)) as done:
            for key in keys:
                output = kept[key] if key in kept else next(done)
                if work and key not in kept:
                    work.put({key: _packed(output)})
                yield output


class SentenceEncoder(OnnxModel):
    def encode(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for the opening of each text. An empty text has no direction."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        tokens = (self.tokenizer.encode(text[:_ENCODED_CHARS]).ids for text in rows)
        vectors = unit(self.run([[*each[:-1][: _ENCODED_TOKENS - 1], each[-1]] for each in tokens]))
        vectors[[row for text, row in rows.items() if not text]] = 0
        return vectors[[rows[text] for text in texts]]


@cache
def _tokenizer(path: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


def _packed(output: Vectors) -> bytes:
    np.save(file := io.BytesIO(), output)
    return file.getvalue()


def _unpacked(stored: bytes) -> Vectors:
    return np.asarray(np.lib.format.read_array(io.BytesIO(stored)))
