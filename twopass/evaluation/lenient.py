"""The base of the JSON objects that people write for the harness."""

import re
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

_NEARLY = 0.85


class LenientModel(BaseModel):
    """Keys may be spelled in any case style, and null is no value.

    Unknown keys are the writer's own, except one that is nearly a field's name: dropping it would change the scores.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, given: Any) -> Any:
        if isinstance(given, BaseModel):
            return given
        if not isinstance(given, dict):
            raise ValueError("must be a JSON object")
        fields = {_letters(name): name for name in cls.model_fields}
        absent = fields.keys() - set(map(_letters, given))
        for key in given:
            if _letters(key) not in fields and (near := get_close_matches(_letters(key), absent, 1, _NEARLY)):
                raise ValueError(f"the key {key!r} is unknown; did you mean {fields[near[0]]!r}?")
        return {fields.get(_letters(key), key): value for key, value in given.items() if value is not None}


def _letters(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).casefold()
