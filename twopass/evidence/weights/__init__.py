"""The fitted part of the pair score. `training/fit.py` writes the files here."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel

FittedFor = Literal["table", "encoder"]
"""The word table alone, or with a sentence encoder."""
Features = Mapping[str, Any]


class Regression(BaseModel):
    """A logistic regression over named features."""

    bias: float
    features: dict[str, float]

    def logit(self, features: Features) -> Any:
        return self.bias + sum(weight * features[name] for name, weight in self.features.items())


class Weights(BaseModel):
    resemblance: Regression
    read: Regression | None = None
    """Joins the resemblance with what the trained reader says."""


@cache
def shipped_weights(encoder: FittedFor) -> Weights:
    return Weights.model_validate_json(files(__name__).joinpath(f"{encoder}.json").read_bytes())
