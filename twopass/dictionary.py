"""An English dictionary: pyspellchecker's. A run needs few of its words, so its sorted text is searched, not parsed."""

import gzip
import re
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.resources import files

_next_entry = re.compile(rb'"([^"]*)": *(\d+)').search


@lru_cache(maxsize=100_000)
def times_seen(word: str) -> int:
    """Of a word in lower case. It is 0 for one that the dictionary lacks."""
    text, wanted = _text(), word.encode()
    at = bisect_left(range(len(text)), True, key=lambda at: not (entry := _next_entry(text, at)) or entry[1] >= wanted)
    return int(entry[2]) if (entry := _next_entry(text, at)) and entry[1] == wanted else 0


@cache
def _text() -> bytes:
    return gzip.decompress(files("spellchecker").joinpath("resources", "en.json.gz").read_bytes())
