"""A person overrules a result by editing a plan. Nothing here does I/O or asks a judge."""

from twopass.review.apply import apply_plan
from twopass.review.labels import labels_of
from twopass.review.plan import plan_of

__all__ = ["apply_plan", "labels_of", "plan_of"]
