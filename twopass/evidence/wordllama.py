"""The default embeddings: WordLlama's static table, read from its wheel, so nothing is downloaded."""

import zlib
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from itertools import chain

import numpy as np
import regex
from langchain_core.embeddings import Embeddings
from safetensors.numpy import load_file
from scipy import sparse
from tokenizers import Tokenizer

from twopass.evidence.vectors import Vectors, unit
from twopass.evidence.weights import Weights, shipped_weights
from twopass.evidence.words import Corpus

_is_foreign = regex.compile(r"[^\p{Latin}\x00-\x7f]").search


@cache
def load_table() -> tuple[Vectors, Tokenizer]:
    # Importing wordllama would configure logging, and its loader looks online.
    locate = distribution("wordllama").locate_file
    table = load_file(str(locate("wordllama/weights/l2_supercat_256.safetensors")))["embedding.weight"]
    tokenizer = Tokenizer.from_file(str(locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json")))
    return table.astype(np.float32), tokenizer


class WordLlamaEmbeddings(Embeddings):
    """A text is the sum of its words, so each distinct word is tokenized only once."""

    def __init__(self, weights: Weights | None = None) -> None:
        self.weights, self.signature = weights or shipped_weights(), [0.0]

    def encode(self, texts: Sequence[str]) -> Vectors:
        counts, words = (texts if isinstance(texts, Corpus) else Corpus(texts)).word_counts
        return unit(counts @ _word_vectors(words))

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [row.tolist() for row in self.encode(texts)]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


def is_common_word(word: str) -> bool:
    return load_table()[1].token_to_id(f"▁{word}") is not None


def word_similarity(one: str, other: str) -> float:
    return float(np.vecdot(*unit(_word_vectors([one, other]))))


def _word_vectors(words: list[str]) -> Vectors:
    table, tokenizer = load_table()
    pieces = [encoding.ids for encoding in tokenizer.encode_batch_fast(words, add_special_tokens=False)]
    columns, starts = np.fromiter(chain.from_iterable(pieces), np.int32), np.cumsum([0, *map(len, pieces)])
    vectors: Vectors = (
        sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(words), len(table))) @ table
    )
    for row, word in enumerate(words):
        if not word.isascii() and _is_foreign(word):
            # The table is English, and finds all Chinese alike. A random direction makes a word match only itself.
            vectors[row] = np.random.default_rng(zlib.crc32(word.encode())).standard_normal(table.shape[1], np.float32)
    return vectors
