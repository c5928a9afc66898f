"""The fixed settings for beliefs. They stand outside `beliefs/`, so that `--help` need not import the graph."""

from typing import Any

MIN_SCORE = 0.8
"""The default score for a merge. One network's beliefs share so many words that most lower pairs share only a topic."""

AS_CLAIMS: dict[str, Any] = {
    "id_field": None,
    "text_fields": (),
    "within": (),
    "near": {},
    "preset": "claims",
    "band": "off",
    "survivor": "general",
    "allow_removal": False,
    "prioritize": False,
    "weight_field": None,
    "category_field": None,
    "rank_by": "",
}
"""The settings that no flag or variable changes."""
