"""The sentence encoder and the entailment model. They cut their inputs into tasks, and keep what comes back."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from tokenizers import Tokenizer

from twopass.cache import digest
from twopass.evidence.compute import HERE, Compute, on_all_cores, on_executor
from twopass.evidence.neural.catalogue import HubModel
from twopass.evidence.neural.sessions import Batch, Network, unusable
from twopass.evidence.vectors import Vectors, unit
from twopass.grouping import parts

_MOST_TOKENS, _MOST_CHARS, _TOKENIZED_AT_ONCE = 128, 2_000, 10_000
_TOKENS_A_BATCH, _BATCHES_A_TASK, _FEWEST_TASKS = 384, 16, 32


class Entailment(Protocol):
    @property
    def name(self) -> str: ...

    def read(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        """For each premise and hypothesis, two chances: that the first denies the second, and that it implies it."""


class _Model:
    def __init__(self, model: HubModel, folder: Path, compute: Compute = HERE) -> None:
        self.name, self._network, self._compute = model.name, Network(model, folder, compute.provider), compute

    def _run(self, inputs: Sequence[Any]) -> Vectors:
        """Inputs of one length share a batch, so that little is padding."""
        tokenize = _tokenizer(self._network.model, self._network.folder).encode_batch_fast
        tokens = [each.ids for part in parts(inputs, _TOKENIZED_AT_ONCE) for each in tokenize(part)]
        order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
        batches: list[Batch] = []
        for row in order:
            if not batches or len(batches[-1]) * len(batches[-1][0]) >= _TOKENS_A_BATCH:
                batches.append([])
            batches[-1].append(tokens[row])
        tasks = parts(batches, min(_BATCHES_A_TASK, 1 + len(batches) // _FEWEST_TASKS))
        return np.asarray(np.vstack(list(self._outputs(tasks)))[np.argsort(order)])

    def _outputs(self, tasks: list[list[Batch]]) -> Iterator[Vectors]:
        executor, _, work = self._compute
        keys = [digest(self._network.model, task) if work else "" for task in tasks]
        kept = work.get(keys, _unpacked) if work else {}
        run, to_do = self._network.run, [task for key, task in zip(keys, tasks, strict=True) if key not in kept]
        with closing(on_executor(executor, run, to_do) if executor else on_all_cores(run, to_do)) as done:
            for key in keys:
                yield (output := kept[key] if key in kept else next(done))
                if work and key not in kept:
                    work.put({key: _packed(output)})


class SentenceEncoder(_Model):
    def encode(self, texts: Sequence[str]) -> Vectors:
        """An empty text has no direction."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = unit(self._run([text[:_MOST_CHARS] for text in rows]))
        vectors[[row for text, row in rows.items() if not text]] = 0
        return vectors[[rows[text] for text in texts]]


class EntailmentNetwork(_Model):
    def read(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        odds = np.exp(self._run([(one[:_MOST_CHARS], other[:_MOST_CHARS]) for one, other in pairs]))
        return np.asarray(odds[:, :2] / odds.sum(axis=1, keepdims=True))


@cache
def _tokenizer(model: HubModel, folder: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(folder / model.tokenizer.name))
    except Exception as error:  # it raises no class of its own
        raise unusable(model, folder, error) from None
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    return tokenizer


def _packed(output: Vectors) -> bytes:
    np.save(file := io.BytesIO(), output)
    return file.getvalue()


def _unpacked(stored: bytes) -> Vectors:
    return np.asarray(np.lib.format.read_array(io.BytesIO(stored)))
