"""A pool.

The two lists of `people/uses-whole` are labelled by people. Each is shuffled, and its first 500 items are used. Rows
of the local judge are **measured** with the shipped weights. Those of the perfect judge are **simulated**.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from evals.publish import hardware, publish, quality_table, summary_of
from twopass import Decision, Pool, Result, deduplicate
from twopass.evaluation.cases import Case, Labels
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases
from twopass.evaluation.tables import table
from twopass.evaluation.trials import SystemOutput, Trial
from twopass.evidence.vectors import unit
from twopass.grouping import grouped
from twopass.models.content import text_of
from twopass.pool.novelty import idea_sizes
from twopass.pool.store import Store

_ITEMS, _BATCH, _SMALL, _LARGE, _ASKED = 500, 50, 100, 100_000, 40


def sections(data: Path) -> Iterator[str]:
    cases = [_sampled(case) for case in load_cases([data / "people" / "uses-whole"])]
    summaries, agreements, forecasts = {}, [], []
    for judge, effort in (("Local, standard", "standard"), ("Local, fast", "fast"), ("Perfect", "fast")):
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
        wholes = [whole for whole, _ in grown]
        ours, theirs = _pairs_in(wholes), _pairs_in(once)
        counts = (
            sum(len(result.survivors) for result in once),
            sum(len(whole.survivors) for whole in wholes),
            sum(len(idea_sizes(whole)) for whole in wholes),
            sum(len(case.contents) - sum(len(group) - 1 for group in case.labels.groups if group) for case in cases),
        )
        shares = fmean(_overlaps(wholes, once)), 2 * len(ours & theirs) / (len(ours) + len(theirs))
        agreements.append([judge, *(f"{share:.3f}" for share in shares), *counts])
        pairs = [pair for _, own in grown for pair in own]
        means = (fmean(p for p, _ in pairs), fmean(a for _, a in pairs), fmean(abs(p - a) for p, a in pairs))
        forecasts.append([judge, len(pairs), *(f"{mean:.3f}" for mean in means)])
    yield "## Ten adds of 50, and one run on 500\n\n" + quality_table("Judge", summaries)
    yield (
        "The two ways agree *by item* as far as an item's two groups overlap (mean F1), and *by pair* as far as the "
        "pairs that they group do (F1), which a few large groups decide. The counts are of both lists. Distinct is "
        "what `fill` counts: the survivors, less the likely repeats.\n\n"
        + table(
            ["Judge", "By item", "By pair", "Survivors, one run", "Ten adds", "Distinct", "Labelled ideas"], agreements
        )
    )
    yield (
        "## Novelty\n\n`novelty` before each add but the first, beside the share of that add's 50 items whose idea was "
        "new by the labels. Chance alone moves such a share by about 0.06.\n\n"
        + table(["Judge", "Adds", "Mean estimate", "Mean share that was new", "Mean absolute error"], forecasts)
    )
    yield (
        f"## Asking and adding\n\n**Measured** at standard effort on one-liners, as the median of {_ASKED} calls in a "
        f"process that has loaded its models. Both pools hold the same {_SMALL} items. The large one is filled up with "
        "made-up entries, written straight to the file, whose vectors are random. `check` is asked about other items "
        "of the same list. The time is the process's CPU time, so it adds up that of all threads. "
        f"{hardware()}.\n\n"
        + table(
            ["Items", "First call, ms", "`search`, ms", "`check`, ms", "Add of 10, s", "`remove`, s"],
            [_timed(cases[0], size) for size in (_SMALL, _LARGE)],
        )
    )


def _sampled(case: Case) -> Case:
    contents = case.shuffled(1).contents[:_ITEMS]
    kept = {content["id"] for content in contents}
    groups = [[item for item in group if item in kept] for group in case.labels.groups]
    either_way = [pair for pair in case.labels.either_way if kept.issuperset(pair)]
    return replace(case, contents=contents, labels=Labels(groups=groups, either_way=either_way))


def _overlaps(results: Sequence[Result], others: Sequence[Result]) -> Iterator[float]:
    for result, other in zip(results, others, strict=True):
        homes = [(a.home, b.home) for a, b in zip(result.decisions, other.decisions, strict=True)]
        both, ours, theirs = Counter(homes), Counter(a for a, _ in homes), Counter(b for _, b in homes)
        yield from (2 * both[a, b] / (ours[a] + theirs[b]) for a, b in homes)


def _pairs_in(results: Sequence[Result]) -> set[tuple[object, ...]]:
    groups = grouped(((number, d.home), d.id) for number, result in enumerate(results) for d in result.decisions)
    return {(number, *pair) for (number, _), group in groups.items() for pair in combinations(group, 2)}


def _timed(case: Case, size: int) -> list[str]:
    def seconds(call: Callable[[Any], object], argument: object) -> float:
        started = time.process_time()
        call(argument)
        return time.process_time() - started

    texts = list(dict.fromkeys(map(text_of, case.contents)))
    asked = texts[_SMALL : _SMALL + _ASKED]
    with TemporaryDirectory() as folder, Pool(Path(folder, "pool.db"), effort="standard") as pool:
        pool.add(texts[:_SMALL]).raise_for_status()
        _fill_up(Path(folder, "pool.db"), size)
        first = seconds(pool.search, asked[0])
        medians = [median(seconds(call, text) for text in asked) for call in (pool.search, pool.check)]
        changes = seconds(pool.add, asked[:10]), seconds(pool.remove, ["0"])
    return [f"{size:,}", *(f"{1000 * each:.0f}" for each in (first, *medians)), *(f"{each:.1f}" for each in changes)]


def _fill_up(path: Path, size: int) -> None:
    with closing(Store(path)) as store, store.writing():
        held = store.held()
        assert held
        like = held.entries["0"]
        shape = size - len(held.entries), len(like.vector) // 4
        vectors = unit(np.random.default_rng(0).standard_normal(shape, np.float32))
        made_up = {
            (item := f"made-up-{number}"): like._replace(
                record=f"Entry {number}",
                wording=item,
                vector=vector.tobytes(),
                decision=Decision(id=item, decision="keep", priority="secondary", justification="Made up.", change=0),
            )
            for number, vector in enumerate(vectors)
        }
        store.put_entries(made_up, {})


def _grown(case: Case, settings: dict[str, Any]) -> tuple[Result, list[tuple[float, float]]]:
    """The whole pool, and each forecast with what came."""
    inputs, forecasts = dict(case.inputs), []
    items, idea_of = inputs.pop("items"), {item: group[0] for group in case.labels.groups for item in group}
    ideas = [idea_of.get(content["id"], content["id"]) for content in case.contents]
    with Pool(**inputs, **settings) as pool:
        for start in range(0, len(items), _BATCH):
            forecasts.append((pool.novelty, len(set(ideas[start : start + _BATCH]) - set(ideas[:start])) / _BATCH))
            pool.add(items[start : start + _BATCH])
        return pool.result(), forecasts[1:]


if __name__ == "__main__":
    publish("pool", __doc__, sections)
