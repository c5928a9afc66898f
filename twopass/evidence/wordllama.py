"""The encoder that needs no download: WordLlama's static table of token vectors."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2s
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer

from twopass.evidence.neural.catalogue import TABLE
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.tensors import mapped
from twopass.evidence.text.terms import Counts, count_words, tally
from twopass.evidence.vectors import Vectors, unit

_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\x00-\x7f]")
_SECONDS_TO_REACH_THE_HUB = 30


@cache
def load_table(models_dir: Path | None = None) -> tuple[NDArray[Any], Tokenizer]:
    """From the `wordllama` wheel, or else from the hub. Importing that package would configure logging."""
    if package := find_spec("wordllama"):
        weights, tokenizers = (Path(str(package.origin)).with_name(name) for name in ("weights", "tokenizers"))
    else:
        weights = tokenizers = folder_of(TABLE, models_dir, _SECONDS_TO_REACH_THE_HUB)
    table = mapped(weights / TABLE.weights.name)["embedding.weight"]
    return table, Tokenizer.from_file(str(tokenizers / TABLE.tokenizer.name))


class WordLlama:
    """A text's vector is the sum of its words', so each distinct word is encoded once."""

    name = "wordllama/l2_supercat_256"

    def __init__(self, models_dir: Path | None = None) -> None:
        self._models_dir = models_dir

    def encode(self, texts: Sequence[str]) -> Vectors:
        return unit(self.sums(count_words(texts)))

    def sums(self, counts: Counts) -> Vectors:
        (table, tokenizer), words = load_table(self._models_dir), counts.words
        by_token, tokens = tally([tokenizer.encode(word, add_special_tokens=False).ids for word in words])
        vectors = by_token @ table[tokens].astype(np.float32)
        # The table is English, and finds all Chinese alike. Rows drawn by its hash make a word match only itself.
        for row in (row for row, word in enumerate(words) if _OTHER_SCRIPT.search(word)):
            drawn = np.frombuffer(blake2s(words[row].encode(), digest_size=8).digest(), np.int16).astype(int)
            vectors[row] = np.where(drawn < 0, -1, 1) @ table[np.abs(drawn) % len(table)]
        return np.asarray(counts.matrix @ vectors, np.float32)
