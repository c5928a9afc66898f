"""How beliefs are put to twopass."""

from typing import Any

AS_CLAIMS: dict[str, Any] = {
    "id_field": None,
    "text_fields": (),
    "within": (),
    "preset": "claims",
    "band": "off",
    "survivor": "general",
    "allow_removal": False,
    "prioritize": False,
}
"""The settings that no flag or variable changes."""
