"""Splits text into a model's tokens. The encoder and both readers have Unigram vocabularies from SentencePiece."""

from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

from pydantic_core import from_json, to_json
from tokenizers import Tokenizer
from tokenizers.models import Unigram

_WORDS_KEPT = 100_000


class UnigramTokenizer:
    """Gives the tokens that a model's `tokenizer.json` defines, but no special ones: "[SEP]" in an item is text.

    `Tokenizer.from_file` first builds a trie of up to 250,000 pieces, which takes longer than reading a short list.
    Here the library splits each word with only the pieces that occur in it, which gives the same split.
    """

    def __init__(self, path: Path) -> None:
        stored = from_json(path.read_bytes(), cache_strings=False)
        model = stored["model"]
        self._unknown, self._scores = model["unk_id"], [score for _, score in model["vocab"]]
        self._ids = {piece: token for token, (piece, _) in enumerate(model["vocab"])}
        for special in stored["added_tokens"]:
            self._ids.pop(special["content"], None)
        self._longest, self._lowest_score = max(map(len, self._ids)), min(self._scores)
        empty = Tokenizer.from_str(to_json(stored | {"model": {"type": "Unigram", "vocab": []}}).decode())
        self._normalizer, self._pre_tokenizer = empty.normalizer, empty.pre_tokenizer
        self._tokens_of = lru_cache(_WORDS_KEPT)(self._split)

    def tokenize(self, text: str) -> list[int]:
        """Letters that the vocabulary lacks become the unknown token."""
        words = self._pre_tokenizer.pre_tokenize_str(self._normalizer.normalize_str(text))
        return list(chain.from_iterable(self._tokens_of(word) for word, _ in words))

    def tokenize_all(self, text: str) -> list[int]:
        """Letters that the vocabulary lacks are spelled by their code points, so that a reader can tell them apart."""
        if self._unknown not in (tokens := self.tokenize(text)):
            return tokens
        spelled = {ord(char): f" U+{ord(char):X} " for char in set(text) if self._unknown in self.tokenize(char)}
        return self.tokenize(text.translate(spelled))

    def _split(self, word: str) -> list[int]:
        starts = range(len(word))
        parts = {word[start : last + 1] for start in starts for last in starts[start : start + self._longest]}
        pieces = [(part, self._scores[self._ids[part]]) for part in parts if part in self._ids]
        model = Unigram([("", self._lowest_score), *pieces], 0, False)  # the first stands for what is unknown
        return [self._ids.get(piece.value, self._unknown) for piece in model.tokenize(word)]


@cache
def wordpiece_tokenizer(path: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer
