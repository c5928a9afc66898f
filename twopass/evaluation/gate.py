"""Whether an evaluation should fail a CI job."""

from collections.abc import Collection, Iterator

from twopass.errors import InputError
from twopass.evaluation.report import Report, Summary

_BETTER = {"f1": 1, "caught": 1, "precision": 1, "priority_accuracy": 1, "lost": -1}
_ROUNDING = 1e-9


def check_comparable(earlier: Report, lists: Collection[str], systems: Collection[str]) -> None:
    """Refuse a baseline of other lists or systems, since a gate that compares nothing would always pass."""
    if odd := sorted(set(earlier.lists).symmetric_difference(lists)):
        raise InputError(f"the baseline was made on other lists: only one of the two has {odd[0]!r}")
    if not any(system.name in systems for system in earlier.systems):
        raise InputError(f"the baseline has none of these systems: {'; '.join(systems)}")


def objections(
    report: Report,
    earlier: Report | None = None,
    tolerance: float = 0.02,
    min_f1: float | None = None,
    max_lost: float | None = None,
) -> Iterator[str]:
    """Yield each reason to fail the job. Failed runs of another program are no such reason."""
    for system in report.systems:
        if system.failed and not system.from_elsewhere:
            yield f"{system.name}: {system.failed} of {system.runs} runs failed: {system.first_error}"
        for metric, limit in (("f1", min_f1), ("lost", max_lost)):
            if limit is not None:
                yield from _worse_than(system, metric, limit, 0)
    if earlier:
        yield from _regressions(report, earlier, tolerance)


def _regressions(report: Report, earlier: Report, tolerance: float) -> Iterator[str]:
    check_comparable(earlier, report.lists, [system.name for system in report.systems])
    by_name = {system.name: system for system in earlier.systems}
    for system, before in ((system, by_name[system.name]) for system in report.systems if system.name in by_name):
        for metric in sorted(_BETTER.keys() & before.scores.keys()):
            yield from _worse_than(system, metric, before.scores[metric].value, tolerance)
        now, then = (f"{each.broken_runs + each.failed} of {each.runs}" for each in (system, before))
        if _unsound(system) - _unsound(before) > tolerance + _ROUNDING:
            yield f"{system.name}: {now} runs are broken or failed, against {then}"


def _unsound(system: Summary) -> float:
    return (system.broken_runs + system.failed) / max(system.runs, 1)


def _worse_than(system: Summary, metric: str, limit: float, tolerance: float) -> Iterator[str]:
    if metric not in system.scores:
        yield f"{system.name}: {metric} could not be measured"
    elif (system.scores[metric].value - limit) * _BETTER[metric] < -tolerance - _ROUNDING:
        yield f"{system.name}: {metric} is {system.scores[metric].value:.4f}, against {limit:.4f}"
