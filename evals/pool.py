"""A pool.

The two lists of `people/uses-whole` are labelled by people. Each is shuffled, and its first 1,000 items are used. Rows
of the local judge are **measured** with the shipped weights. Those of the perfect judge are **simulated**.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from evals.publish import hardware, publish, quality_table, summary_of
from evals.synthetic import one_liners
from twopass import Pool, Result, deduplicate
from twopass.evaluation.cases import Case, Labels
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases
from twopass.evaluation.tables import table
from twopass.evaluation.trials import SystemOutput, Trial

_ITEMS, _BATCH, _LARGE, _SMALL = 1_000, 100, 10_000, 10


def sections(data: Path) -> Iterator[str]:
    cases = [_sampled(case) for case in load_cases([data / "people" / "uses-whole"])]
    summaries, forecasts = {}, []
    for judge, effort in (("Local, standard", "standard"), ("Local, fast", "fast"), ("Perfect", "standard")):
        settings: list[dict[str, Any]] = [
            {"effort": effort, "prioritize": False, "model": SimulatedChat(case) if judge == "Perfect" else None}
            for case in cases
        ]
        once = [deduplicate(**case.inputs, **each) for case, each in zip(cases, settings, strict=True)]
        grown = [_grown(case, each) for case, each in zip(cases, settings, strict=True)]
        for name, results in (("one run", once), ("ten adds", [result for result, _ in grown])):
            trials = [
                Trial.of(SystemOutput.of(result), system=name, model=judge, case=case.name)
                for case, result in zip(cases, results, strict=True)
            ]
            summaries[f"{judge}: {name}"] = summary_of(trials, cases)
        pairs = [pair for _, own in grown for pair in own]
        means = (fmean(p for p, _ in pairs), fmean(a for _, a in pairs), fmean(abs(p - a) for p, a in pairs))
        forecasts.append([judge, len(pairs), *(f"{mean:.3f}" for mean in means)])
    yield "## Ten adds of 100, and one run on 1,000\n\n" + quality_table("Judge", summaries)
    yield (
        "## Novelty\n\n`novelty` before each add but the first, beside the share of that add's 100 items that were new "
        "ideas. Chance alone moves such a share by about 0.04.\n\n"
        + table(["Judge", "Adds", "Mean estimate", "Mean share that was new", "Mean absolute error"], forecasts)
    )
    yield (
        f"## Adding {_SMALL} items to {_LARGE:,}\n\n**Measured** with the local judge, within one process that has "
        f"loaded its models, on synthetic one-liners. The add includes opening the file. {hardware()}.\n\n"
        + table(["Effort", "First add, s", "Later add, s", "Share"], [_timed(data, e) for e in ("standard", "fast")])
    )


def _sampled(case: Case) -> Case:
    contents = case.shuffled(1).contents[:_ITEMS]
    kept = {content["id"] for content in contents}
    groups = [[item for item in group if item in kept] for group in case.labels.groups]
    either_way = [pair for pair in case.labels.either_way if kept.issuperset(pair)]
    return replace(case, contents=contents, labels=Labels(groups=groups, either_way=either_way))


def _timed(data: Path, effort: str) -> list[str]:
    items, seconds = one_liners(data, _LARGE + _SMALL), []
    with TemporaryDirectory() as folder:
        for batch in (items[:_LARGE], items[_LARGE:]):
            started = time.perf_counter()
            with Pool(Path(folder, "pool.db"), effort=effort) as pool:
                pool.add(batch).raise_for_status()
            seconds.append(time.perf_counter() - started)
    return [effort, f"{seconds[0]:.1f}", f"{seconds[1]:.2f}", f"{seconds[1] / seconds[0]:.3f}"]


def _grown(case: Case, settings: dict[str, Any]) -> tuple[Result, list[tuple[float, float]]]:
    """The whole pool, and each forecast with what came."""
    inputs, forecasts = dict(case.inputs), []
    items = inputs.pop("items")
    with Pool(**inputs, **settings) as pool:
        for start in range(0, len(items), _BATCH):
            forecasts.append((pool.novelty, len(pool.add(items[start : start + _BATCH]).survivors) / _BATCH))
        return pool.result(), forecasts[1:]


if __name__ == "__main__":
    publish("pool", __doc__, sections)
