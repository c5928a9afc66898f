"""The encoder of fast effort and of long items: WordLlama's static table, which its wheel holds."""

from array import array
from collections.abc import Sequence
from functools import cache
from hashlib import blake2s
from importlib.metadata import distribution
from itertools import chain

import numpy as np
import regex
from langchain_core.embeddings import Embeddings
from safetensors.numpy import load_file
from scipy import sparse
from tokenizers import Tokenizer

from twopass.evidence.text.words import Corpus
from twopass.evidence.vectors import Vectors, unit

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

    name = "wordllama/l2_supercat_256"

    def encode(self, texts: Sequence[str]) -> Vectors:
        counts, words = (texts if isinstance(texts, Corpus) else Corpus(texts)).word_counts
        table, pieces = load_table()[0], _pieces(words)
        return unit(counts @ (pieces @ table) if len(words) < len(table) else (counts @ pieces) @ table)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [row.tolist() for row in self.encode(texts)]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


def _pieces(words: list[str]) -> sparse.csr_array:
    """Each word as a sum of rows of the table."""
    table, tokenizer = load_table()
    own = iter(tokenizer.encode_batch_fast([word for word in words if not _is_foreign(word)], add_special_tokens=False))
    # The table is English, and finds all Chinese alike. Random rows with random signs make a word match only itself.
    pieces = [
        array("h", blake2s(word.encode(), digest_size=8).digest()) if _is_foreign(word) else next(own).ids
        for word in words
    ]
    signed, starts = np.fromiter(chain.from_iterable(pieces), np.int32), np.cumsum([0, *map(len, pieces)])
    entries = np.where(signed < 0, -1, 1).astype(np.float32), np.abs(signed) % len(table), starts
    return sparse.csr_array(entries, (len(words), len(table)))
