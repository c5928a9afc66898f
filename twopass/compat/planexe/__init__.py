"""PlanExe's `DeduplicateLevers`, on the two-pass graph."""

from twopass.compat.planexe.levers import InputLever, LeverDecision, OutputLever
from twopass.compat.planexe.step import DeduplicateLevers, TriageLevers

__all__ = ["DeduplicateLevers", "InputLever", "LeverDecision", "OutputLever", "TriageLevers"]
