"""An English dictionary. It takes half a second to load, so ask only when nothing quicker can tell."""

from collections.abc import Mapping
from functools import cache


@cache
def word_counts() -> Mapping[str, int]:
    """Each word in lower case, with how often it was seen."""
    from spellchecker import SpellChecker

    return SpellChecker("en").word_frequency.dictionary
