"""The encoder that needs no download: WordLlama's static table of token vectors, run by model2vec."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2s
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import regex
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from twopass.evidence.neural.catalogue import TABLE
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.text.terms import Counts, count_words
from twopass.evidence.vectors import Vectors, unit
from twopass.grouping import parts

if TYPE_CHECKING:
    from model2vec import StaticModel

_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\x00-\x7f]")
_SECONDS_TO_REACH_THE_HUB = 30
_WORDS_AT_ONCE = 5_000
"""For more, older versions of model2vec would start processes and set a variable in the environment."""


@cache
def static_model(models_dir: Path | None = None) -> "StaticModel":
    """From the `wordllama` wheel, or else from the hub. Importing that package would configure logging."""
    from model2vec import StaticModel

    if package := find_spec("wordllama"):
        weights, tokenizers = (Path(str(package.origin)).with_name(name) for name in ("weights", "tokenizers"))
    else:
        weights = tokenizers = folder_of(TABLE, models_dir, _SECONDS_TO_REACH_THE_HUB)
    table = load_file(weights / TABLE.weights.name)["embedding.weight"].astype(np.float32)
    return StaticModel(vectors=table, tokenizer=Tokenizer.from_file(str(tokenizers / TABLE.tokenizer.name)))


class WordLlama:
    """A text's vector is the sum of its words', so each distinct word is encoded once."""

    name = "wordllama/l2_supercat_256"

    def __init__(self, models_dir: Path | None = None) -> None:
        self._models_dir = models_dir

    def encode(self, texts: Sequence[str]) -> Vectors:
        return unit(self.sums(count_words(texts)))

    def sums(self, counts: Counts) -> Vectors:
        model, words = static_model(self._models_dir), counts.words
        means = np.vstack([model.encode(part) for part in parts(words, _WORDS_AT_ONCE)])
        vectors = means * np.array([[len(pieces)] for pieces in model.tokenize(words)], np.float32)
        # The table is English, and finds all Chinese alike. Rows drawn by its hash make a word match only itself.
        for row in (row for row, word in enumerate(words) if _OTHER_SCRIPT.search(word)):
            drawn = np.frombuffer(blake2s(words[row].encode(), digest_size=8).digest(), np.int16).astype(int)
            vectors[row] = np.where(drawn < 0, -1, 1) @ model.embedding[np.abs(drawn) % len(model.embedding)]
        return np.asarray(counts.matrix @ vectors, np.float32)
