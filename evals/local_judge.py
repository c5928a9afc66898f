"""The local judge.

Every figure is **measured**, through the whole graph. "Held out" scores each list with weights that were fitted
without any list about the same plan. The features, the clustering threshold and the wording rules were chosen while
looking at these held-out scores, so expect somewhat less on new data. The real lists are model-labelled; the starter
suite is model-written. Intervals are from a bootstrap over lists.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from evals.fit import held_out_weights
from evals.publish import publish, quality_table, run, summary_of, value
from twopass.evaluation.cases import Case, Labels
from twopass.evaluation.report import Summary, summarise
from twopass.evaluation.runner import Plan
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import system_named, twopass_system
from twopass.evaluation.tables import interval, table
from twopass.evaluation.trials import Trial
from twopass.evidence.weights import Weights

_SAMPLES_A_LIST = 10


def sections(data: Path) -> Iterator[str]:
    real, starter = load_cases([data / "lists"]), load_cases()
    weights = held_out_weights(real)
    held_out = _trials(real, weights)
    families = {
        f"Held out: {family}": summary_of([trial for trial in held_out if trial.case.startswith(family)], real)
        for family in ("levers15", "levers18", "pool", "beliefs")
    }
    rows = {
        "Held out: all 15 real lists": summary_of(held_out, real),
        **families,
        "Shipped weights: all 15, in 3 orders": _shipped(real, "twopass", repeats=3),
        "SemHash 0.9 (its default): all 15": _shipped(real, "semhash"),
        "SemHash 0.7: all 15": _shipped(real, "semhash:0.7"),
        "Held out: the starter suite's short items": summary_of(_trials(starter, weights), starter),
    }
    yield "## Overlap\n\n" + quality_table("Lists", rows, stability=lambda summary: value(summary, "stability"))

    samples = {size: list(_samples(real, size)) for size in (2, 3)}
    short = {f"{size} items": summary_of(_trials(cases, weights), cases) for size, cases in samples.items()}
    yield (
        "## Lists of two or three items\n\nSamples of the real lists, held out. Half of them hold a true pair; "
        "the rest is drawn at random.\n\n" + quality_table("Size", short)
    )
    yield _priorities({"Lever lists": rows["Held out: all 15 real lists"], "Starter suite": list(rows.values())[-1]})
    yield _argkp(load_cases([data / "argkp"]))


def _trials(cases: Sequence[Case], weights: Mapping[str, Weights]) -> list[Trial]:
    return run(Plan(twopass_system(weights=weights[case.name.partition("#")[0]]), case) for case in cases)


def _shipped(cases: Sequence[Case], system: str, repeats: int = 1) -> Summary:
    return summary_of(run(Plan(system_named(system), c, repeat=r) for c in cases for r in range(repeats)), cases)


def _samples(cases: Sequence[Case], size: int) -> Iterator[Case]:
    for case in cases:
        chance = random.Random(case.name)
        for number in range(_SAMPLES_A_LIST):
            ids = set(chance.sample(chance.choice(case.labels.groups), 2) if number % 2 else ())
            ids.update(chance.sample([item for item in case.ids if item not in ids], size - len(ids)))
            labels = Labels(
                preset=case.labels.preset,
                groups=[group for whole in case.labels.groups if (group := sorted(ids.intersection(whole)))],
                either_way=[pair for pair in case.labels.either_way if ids.issuperset(pair)],
            )
            contents = [content for content in case.contents if content["id"] in ids]
            yield replace(case, name=f"{case.name}#{number}", contents=contents, labels=labels)


def _priorities(summaries: Mapping[str, Summary]) -> str:
    rows = [
        [name, interval(s.scores["priority_accuracy"]), value(s, "always_primary")] for name, s in summaries.items()
    ]
    return "## Priorities\n\nOn the labelled survivors.\n\n" + table(
        ["Lists", "Accuracy [95%]", "Always primary"], rows
    )


def _argkp(cases: Sequence[Case]) -> str:
    ours = run(Plan(twopass_system(), case) for case in cases)
    survival = summary_of(ours, cases).scores["survival"].value
    theirs = [run(Plan(system_named(f"semhash:{step / 100}"), case) for case in cases) for step in range(60, 81)]
    matched = min(theirs, key=lambda trials: abs(summary_of(trials, cases).scores["survival"].value - survival))
    report = summarise([*ours, *matched], cases)
    rows = [[s.name, f"{1 - s.scores['survival'].value:.3f}", interval(s.scores["precision"])] for s in report.systems]
    assert report.comparison is not None
    return (
        "## ArgKP\n\nLabelled by people for IBM (Bar-Haim et al., ACL 2020), and not used in fitting. Precision is the "
        "share of absorbed arguments whose survivor has the same key point. SemHash has the same embeddings, and the "
        "threshold at which it absorbs most nearly the same share.\n\n"
        + table(["System", "Absorbed", "Precision [95%]"], rows)
        + f"\n\nPaired difference in precision: {interval(report.comparison.differences['precision'], '+.3f')}."
    )


if __name__ == "__main__":
    publish("local_judge", __doc__, sections)
