"""Deduplicate and rank over-generated lists, with a checked reason for every item that goes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from twopass.api import adeduplicate, build_graph, deduplicate
    from twopass.contradictions import afind_contradictions, find_contradictions
    from twopass.dry_run import estimate
    from twopass.errors import InputError, RunError
    from twopass.files import load_result
    from twopass.models.corrections import Corrections
    from twopass.models.decisions import Decision
    from twopass.models.settings import Settings
    from twopass.pool import Match, Pool
    from twopass.result import Result
    from twopass.selection import diverse_clusters, select_diverse

__all__ = [
    "Corrections",
    "Decision",
    "InputError",
    "Match",
    "Pool",
    "Result",
    "RunError",
    "Settings",
    "adeduplicate",
    "afind_contradictions",
    "build_graph",
    "deduplicate",
    "diverse_clusters",
    "estimate",
    "find_contradictions",
    "load_result",
    "select_diverse",
]

# Loaded on first use: LangGraph takes a second to import, and `twopass --help` should not wait for it.
_HOMES = {
    "Corrections": "models.corrections",
    "Decision": "models.decisions",
    "InputError": "errors",
    "Match": "pool",
    "Pool": "pool",
    "Result": "result",
    "RunError": "errors",
    "Settings": "models.settings",
    "adeduplicate": "api",
    "afind_contradictions": "contradictions",
    "build_graph": "api",
    "deduplicate": "api",
    "diverse_clusters": "selection",
    "estimate": "dry_run",
    "find_contradictions": "contradictions",
    "load_result": "files",
    "select_diverse": "selection",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'twopass' has no attribute {name!r}")
    return getattr(import_module(f"twopass.{_HOMES[name]}"), name)
