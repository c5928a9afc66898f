"""Judges answer the graph's questions. The graph checks whatever they say."""

from twopass.judges.protocol import Judge

__all__ = ["Judge"]
