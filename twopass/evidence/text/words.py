"""Splits text of any script into words."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain, pairwise

import regex
import Stemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]"
_TOKEN = regex.compile(
    rf"""(?V1x)
    (?:(?<![\w%.])[-−+.])?\d+(?:[.,:/]\d+)*   # a number, with its sign
    | _*{_LETTER}+(?:(?:['’]|_+){_LETTER}+)*[+\#]*   # a word; C++, C# and snake_case keep their symbols
    | [\p{{L}}\p{{N}}]\p{{M}}*               # one character of a script that has no spaces
    | [!<>=]= | [[\p{{S}}%‰&*]--[`´]] | (?<=\s)[-/](?=\s*\d) | (?<=\b\p{{Lu}})[-−](?![\w-])
    | [,.;:!?，。；：、！？\n]
    """
)
_chunks = re.compile(r"\s?(?:[-/]\s+\d\S*|\S+)|\n").findall
"""No token looks beyond its chunk, and most chunks have been seen before."""
_tokens_in_chunk = lru_cache(maxsize=30_000)(lambda chunk: tuple(_TOKEN.findall(chunk)))
_is_plain, _plain_words = re.compile(r"""[-a-z,.;:!?()/"']+""").fullmatch, re.compile(r"[a-z]+(?:'[a-z]+)*").findall
"""What `_TOKEN` would find in the commonest chunks, many times sooner."""
is_unspaced = regex.compile(rf"[{_UNSPACED}]").match
_unspaced = regex.compile(rf"[{_UNSPACED}]").findall
_THOUSANDS = regex.compile(r"[-+]?\d{1,3}(,\d{3})+(\.\d+)?")
_IDLE_ZEROS = regex.compile(r"^0+(?=\d+$)|\.0$")
_ASCII = bytes(range(128))
SEPARATORS = frozenset(",.;:!?，。；：、！？\n")


def tokens_in(text: str) -> list[str]:
    """Words, numbers, symbols and the punctuation between clauses, in their own case."""
    return list(chain.from_iterable(map(_tokens_in_chunk, _chunks(unicodedata.normalize("NFC", text)))))


@lru_cache(maxsize=100_000)
def folded(token: str) -> str:
    """One spelling for what differs only in case, apostrophes or the way a number is written."""
    if token[-1].isdecimal():
        number = token.replace("−", "-")
        return _IDLE_ZEROS.sub("", number.replace(",", "") if _THOUSANDS.fullmatch(number) else number)
    return token.casefold() if token.isalpha() else token.casefold().replace("'", "").replace("’", "") or token


def length_in_words(text: str) -> float:
    """In a script that has no spaces, two characters count as one."""
    return len(text.split()) + (0 if text.isascii() else len(_unspaced(_without_ascii(text))) / 2)


def _without_ascii(text: str) -> str:
    return text.encode().translate(None, _ASCII).decode()


def words_in(chunk: str) -> list[str]:
    """The words in a run of text without spaces. In Chinese and its like, pairs of characters stand for words."""
    if chunk.isascii() and chunk.isalpha():
        return [chunk]
    if _is_plain(chunk):
        return _plain_words(chunk)
    words = [token for token in tokens_in(chunk.replace("_", " ")) if token not in SEPARATORS]
    return (
        words if chunk.isascii() else words + [a + b for a, b in pairwise(words) if is_unspaced(a) and is_unspaced(b)]
    )


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    return stems([word])[0]


def stems(words: list[str]) -> list[str]:
    return list(Stemmer.Stemmer("english", 0).stemWords(words))  # a stemmer cannot be shared between threads
