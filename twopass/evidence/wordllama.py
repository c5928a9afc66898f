"""The encoder of fast effort and of long items: WordLlama's static table, which its wheel holds."""

from array import array
from collections.abc import Sequence
from functools import cache
from hashlib import blake2s
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse
from tokenizers import Tokenizer

from twopass.evidence.compute import multiplied
from twopass.evidence.neural.catalogue import TABLE
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.tensors import mapped
from twopass.evidence.text.corpus import Corpus
from twopass.evidence.vectors import Vectors, unit
from twopass.grouping import slices
from twopass.models.settings import Settings

_TEXTS_AT_ONCE = 2_000
_is_foreign = regex.compile(r"[^\p{Latin}\x00-\x7f]").search


def load_table() -> tuple[NDArray[np.float16], Tokenizer]:
    """The table is mapped anew each time, so that the rows that were read do not stay in memory."""
    weights, tokenizer = _files()
    return mapped(weights)["embedding.weight"], tokenizer


@cache
def _files() -> tuple[Path, Tokenizer]:
    """From the `wordllama` wheel, or else from the hub. Importing the package would configure logging."""
    if package := find_spec("wordllama"):
        weights, tokenizers = (Path(str(package.origin)).with_name(name) for name in ("weights", "tokenizers"))
    else:
        weights = tokenizers = folder_of(TABLE, Settings.of().models_dir, patience=30)
    return weights / TABLE.weights.name, Tokenizer.from_file(str(tokenizers / TABLE.tokenizer.name))


class WordLlama:
    """A text is the sum of its words, so each distinct word is tokenized only once."""

    name = "wordllama/l2_supercat_256"

    def encode(self, texts: Sequence[str]) -> Vectors:
        by_chunk, by_word, words, _ = (texts if isinstance(texts, Corpus) else Corpus(texts)).counts
        pieces = _pieces(words)
        used = np.unique(pieces.indices)
        pieces, table = by_word @ pieces[:, used], load_table()[0][used].astype(np.float32)
        vectors = np.zeros((len(texts), table.shape[1]), np.float32)

        def add_up(rows: slice) -> None:
            if (part := by_chunk[rows]).nnz:  # else its memory is never touched
                vectors[rows] = unit((part @ pieces) @ table)

        multiplied(add_up, slices(len(texts), _TEXTS_AT_ONCE))
        return vectors


def _pieces(words: list[str]) -> sparse.csr_array:
    """Each word as a sum of rows of the table."""
    table, tokenizer = load_table()
    split = tokenizer.model.tokenize  # the tokenizer around it would only add the "▁", and take three times as long
    # The table is English, and finds all Chinese alike. Random rows with random signs make a word match only itself.
    pieces = [
        array("h", blake2s(word.encode(), digest_size=8).digest())
        if _is_foreign(word)
        else [piece.id for piece in split(f"▁{word}")]
        for word in words
    ]
    signed = np.fromiter(chain.from_iterable(pieces), np.int32)
    starts = np.cumsum([0, *map(len, pieces)], dtype=np.int32)
    entries = np.where(signed < 0, -1, 1).astype(np.float32), np.abs(signed) % len(table), starts
    return sparse.csr_array(entries, (len(words), len(table)))
