"""Splits text of any script into words."""

import unicodedata
from itertools import pairwise

import regex
import Stemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]"
_TOKEN = regex.compile(
    rf"""(?V1x)
    {_LETTER}+(?:['’]{_LETTER}+)*[+\#]*      # a word; C++ and C# keep their symbols
    | (?:(?<![\w%.])[-−+.])?\d+(?:[.,:/]\d+)*   # a number, with its sign
    | [\p{{L}}\p{{N}}]\p{{M}}*               # one character of a script that has no spaces
    | [!<>=]= | [[\p{{S}}%‰&]--[`´]]
    """
)
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]+")
_SYLLABLES = regex.compile(rf"[{_UNSPACED}\p{{Hangul}}]{{2,}}")


def tokens_in(text: str) -> list[str]:
    """The words, numbers and symbols of a text, in order and in their own case."""
    return _TOKEN.findall(unicodedata.normalize("NFC", text))


def words_in(text: str) -> list[str]:
    """The tokens in lower case. In Chinese, Korean and their like, pairs of characters stand for words too."""
    return tokens_in(text.lower()) + [a + b for run in _SYLLABLES.findall(text) for a, b in pairwise(run)]


def length_in_words(text: str) -> float:
    """In a script that has no spaces, two characters count as one word."""
    return len(text.split()) + sum(map(len, _UNSPACED_RUN.findall(text))) / 2


def stems(words: list[str]) -> list[str]:
    return list(Stemmer.Stemmer("english", 0).stemWords(words))  # a stemmer cannot be shared between threads
