"""A model with its tokenizer. It cuts its inputs into tasks, has them run, and keeps what comes back."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

from twopass.cache import digest
from twopass.evidence.compute import HERE, Compute
from twopass.evidence.neural.catalogue import HubModel
from twopass.evidence.neural.sessions import Runner, TokenBatch
from twopass.evidence.neural.tokenizing import UnigramTokenizer, wordpiece_tokenizer
from twopass.evidence.vectors import Vectors, unit
from twopass.grouping import parts

_TOKENS_A_BATCH, _BATCHES_A_TASK, _FEWEST_TASKS = 384, 16, 32
_ENCODED_TOKENS, _ENCODED_CHARS = 128, 2_000
_START, _END = 0, 2
"""The special tokens of the multilingual encoder."""
_unigram_tokenizer = cache(UnigramTokenizer)


class OnnxModel:
    def __init__(self, model: HubModel, folder: Path, compute: Compute = HERE) -> None:
        self.name, self._runner, self._compute = model.name, Runner(model, folder, compute.provider), compute
        self._tokenizer_file = folder / model.tokenizer.name

    def with_model(self, model: HubModel) -> "OnnxModel":
        """Return the same pretrained weights under another adapter."""
        return OnnxModel(model, self._runner.folder, self._compute)

    def tokenize(self, text: str) -> list[int]:
        """All of a text, with no special token."""
        return _unigram_tokenizer(self._tokenizer_file).tokenize_all(text)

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
        tokens = (self._with_special_tokens(text[:_ENCODED_CHARS]) for text in rows)
        vectors = unit(self.run([[*each[:-1][: _ENCODED_TOKENS - 1], each[-1]] for each in tokens]))
        vectors[[row for text, row in rows.items() if not text]] = 0
        return vectors[[rows[text] for text in texts]]

    def _with_special_tokens(self, text: str) -> list[int]:
        if self._runner.model.is_wordpiece:
            return list(wordpiece_tokenizer(self._tokenizer_file).encode(text).ids)
        return [_START, *_unigram_tokenizer(self._tokenizer_file).tokenize(text), _END]


def _packed(output: Vectors) -> bytes:
    np.save(file := io.BytesIO(), output)
    return file.getvalue()


def _unpacked(stored: bytes) -> Vectors:
    return np.asarray(np.lib.format.read_array(io.BytesIO(stored)))
