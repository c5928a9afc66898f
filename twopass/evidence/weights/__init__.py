"""The fitted part of the pair score. Each file here belongs to one encoder, and `evals/fit.py` writes it."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel

FittedFor = Literal["table", "english", "multilingual"]


class Regression(BaseModel):
    """A logistic regression over named features."""

    bias: float
    features: dict[str, float]

    def logit(self, features: Mapping[str, Any]) -> Any:
        return self.bias + sum(weight * features[name] for name, weight in self.features.items())


class Weights(BaseModel):
    long: Regression
    short: Regression
    entailed: Regression | None = None
    """For a short pair that the entailment model has read."""


@cache
def shipped_weights(encoder: FittedFor) -> Weights:
    return Weights.model_validate_json(files(__name__).joinpath(f"{encoder}.json").read_bytes())
