"""Belief networks of ftl-reasons: plan merges, apply a plan, screen proposals."""

from twopass.compat.belief_settings import AS_CLAIMS
from twopass.compat.beliefs.merging import Merge, Refusal, apply
from twopass.compat.beliefs.network import Network
from twopass.compat.beliefs.plan_file import read_plan, render_plan
from twopass.compat.beliefs.planning import Plan, plan
from twopass.compat.beliefs.screening import Match, Screening, read_proposals, screen

__all__ = [
    "AS_CLAIMS",
    "Match",
    "Merge",
    "Network",
    "Plan",
    "Refusal",
    "Screening",
    "apply",
    "plan",
    "read_plan",
    "read_proposals",
    "render_plan",
    "screen",
]
