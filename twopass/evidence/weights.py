"""The fitted part of the pair score. `evals/fit.py` writes weights.json."""

from functools import cache
from importlib.resources import files

from pydantic import BaseModel

FEATURES = ("similarity", "heading_words", "heading_meaning", "claims", "brevity")


class Weights(BaseModel):
    """A logistic regression over `FEATURES`, which `WordScorer.features` defines."""

    bias: float
    features: dict[str, float]


@cache
def shipped_weights() -> Weights:
    return Weights.model_validate_json(files(__package__).joinpath("weights.json").read_bytes())
