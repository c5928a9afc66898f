"""An English dictionary: pyspellchecker's, read without the set-up that its own checker needs."""

import gzip
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from pydantic_core import from_json


@cache
def word_counts() -> Mapping[str, int]:
    """Each word in lower case, with how often it was seen."""
    packed = files("spellchecker").joinpath("resources", "en.json.gz").read_bytes()
    counts: dict[str, int] = from_json(gzip.decompress(packed), cache_strings=False)
    return counts
