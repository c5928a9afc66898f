"""Whether an evaluation should fail a CI job."""

from collections.abc import Iterator

from twopass.evaluation.report import Report, Summary

_BETTER = {"f1": 1, "caught": 1, "precision": 1, "priority_accuracy": 1, "lost": -1}


def objections(
    report: Report,
    earlier: Report | None = None,
    tolerance: float = 0.02,
    min_f1: float | None = None,
    max_lost: float | None = None,
) -> Iterator[str]:
    for system in report.systems:
        if system.failed:
            yield f"{system.name}: {system.failed} of {system.runs} runs failed: {system.first_error}"
        for metric, limit in (("f1", min_f1), ("lost", max_lost)):
            if limit is not None:
                yield from _worse_than(system, metric, limit, 0)
    if earlier:
        yield from _regressions(report, earlier, tolerance)


def _regressions(report: Report, earlier: Report, tolerance: float) -> Iterator[str]:
    before = {system.name: system for system in earlier.systems}
    shared = [system for system in report.systems if system.name in before]
    if not shared or earlier.lists != report.lists:
        yield "the baseline has other lists or other systems, so nothing could be compared"
        return
    for system in shared:
        for metric in sorted(_BETTER.keys() & before[system.name].scores.keys()):
            yield from _worse_than(system, metric, before[system.name].scores[metric].value, tolerance)


def _worse_than(system: Summary, metric: str, limit: float, tolerance: float) -> Iterator[str]:
    if metric not in system.scores:
        yield f"{system.name}: {metric} could not be measured"
    elif (system.scores[metric].value - limit) * _BETTER[metric] < -tolerance:
        yield f"{system.name}: {metric} is {system.scores[metric].value:.3f}, against {limit:.3f}"
