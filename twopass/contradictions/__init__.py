"""Finds the items of a list that contradict each other, so that they can be reported and kept apart."""

from twopass.contradictions.report import Contradiction, Contradictions
from twopass.contradictions.search import afind_contradictions, find_contradictions

__all__ = ["Contradiction", "Contradictions", "afind_contradictions", "find_contradictions"]
