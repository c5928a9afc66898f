"""The local judge.

Every figure is **measured**, through the whole graph, with one set of default settings. Each list is scored with
weights that were fitted without its plan, its object, its kind of product or its third of the claims. The starter
suite and the one-liners are in no fit. But features, thresholds and rules were chosen while looking at all these
scores, so none is held out in the strict sense: expect somewhat less on new lists. People labelled the `people/`
suites and ArgKP. The others are model-labelled, and the starter suite and the one-liners are model-written too.
Intervals are from a bootstrap over lists.

SemHash has the WordLlama table. MiniLM is all-MiniLM-L6-v2 with a cosine threshold. The best threshold of each is the
one, in steps of 0.05, with the highest mean F1 over the suites below, chosen on these same lists.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from evals.fit import fold_of, held_out_weights
from evals.publish import publish, quality_table, run, summary_of, value
from evals.synthetic import real_levers
from twopass import Result, deduplicate
from twopass.evaluation.cases import Case, Labels
from twopass.evaluation.report import Summary, summarise
from twopass.evaluation.runner import PlannedTrial
from twopass.evaluation.scoring import homes, merged_pairs
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import system_named, twopass_system
from twopass.evaluation.tables import interval, table
from twopass.evaluation.trials import Output
from twopass.evidence.weights import Weights
from twopass.models.settings import Effort

_SUITES = ("people/uses", "people/uses-whole", "people/reviews", "people/arguments", "lists")
_BASELINES = {"SemHash": ("semhash", 0.9), "MiniLM": ("minilm", 0.75)}
_THRESHOLDS = [step / 20 for step in range(10, 19)]
_SAMPLES_A_LIST = 10


def sections(data: Path) -> Iterator[str]:
    suites = {name: load_cases([data / name]) for name in _SUITES} | {"starter": load_cases()}
    standard, fast = held_out_weights(data, "english"), held_out_weights(data, "table")
    one_liners = {f"one-liners/{case.name}": [case] for case in load_cases([data / "one-liners"])}
    shown = suites | one_liners
    rows = {
        "twopass": {name: _ours(cases, "standard", standard) for name, cases in shown.items()},
        "twopass, fast": {name: _ours(cases, "fast", fast) for name, cases in shown.items()},
    }
    for title, (system, default) in _BASELINES.items():
        sweep = {t: {name: _theirs(cases, f"{system}:{t}") for name, cases in shown.items()} for t in _THRESHOLDS}
        best = max(sweep, key=lambda t: fmean(sweep[t][name].scores["f1"].value for name in suites))
        rows |= {f"{title} at {default} (default)": sweep[default], f"{title} at {best} (best)": sweep[best]}
    cells = [[name, *(_cell(row[name]) for row in rows.values())] for name in shown]
    crossing = ["Merges across sides", *(_share(row["people/arguments"], "across_sides") for row in rows.values())]
    yield "## F1, and the share of items lost\n\n" + table(["Suite", *rows], [*cells, crossing])
    yield "## Standard effort\n\n" + quality_table("Suite", rows["twopass"])
    yield "## Fast effort\n\n" + quality_table("Suite", rows["twopass, fast"])

    samples = {size: list(_samples(suites["lists"], size)) for size in (2, 3)}
    short = {f"{size} items": _ours(cases, "standard", standard) for size, cases in samples.items()}
    yield (
        "## Lists of two or three items\n\nSamples of `lists`. Half of them hold a true pair; "
        "the rest is drawn at random.\n\n" + quality_table("Size", short)
    )
    yield _stability(data, suites["people/uses-whole"])
    yield _priorities({"Lever lists": rows["twopass"]["lists"], "Starter suite": rows["twopass"]["starter"]})
    yield _argkp(load_cases([data / "argkp"]))


def _ours(cases: Sequence[Case], effort: Effort, weights: Mapping[str, Weights]) -> Summary:
    """A list that is in no fit gets the shipped weights."""
    folds = [fold_of(replace(case, name=case.name.partition("#")[0])) for case in cases]
    systems = [twopass_system(effort=effort, weights=weights.get(fold)) for fold in folds]
    return summary_of(run(map(PlannedTrial, systems, cases)), cases)


def _theirs(cases: Sequence[Case], system: str) -> Summary:
    return summary_of(run(PlannedTrial(system_named(system), case) for case in cases), cases)


def _cell(summary: Summary) -> str:
    return f"{value(summary, 'f1')} ({_share(summary, 'lost')})"


def _share(summary: Summary, metric: str) -> str:
    return f"{summary.scores[metric].value:.1%}" if metric in summary.scores else "-"


def _stability(data: Path, whole: Sequence[Case]) -> str:
    levers = [{"id": number, **lever} for number, lever in enumerate(random.Random(0).sample(real_levers(data), 1_000))]
    lists = {"1,000 random levers": levers} | {case.name: case.inputs["items"] for case in whole}
    rows = []
    for name, items in lists.items():
        for effort in ("standard", "fast"):
            first, backwards = (deduplicate(each, effort=effort) for each in (items, items[::-1]))
            absorbed = len(deduplicate(first.survivors, effort=effort).redirects()) / len(first.survivors)
            one, other = _pairs(first), _pairs(backwards)
            agreement = 2 * len(one & other) / (len(one) + len(other))
            rows.append([name, effort, len(first.survivors), f"{absorbed:.1%}", f"{agreement:.3f}"])
    header = ["List", "Effort", "Survivors", "Absorbed by a run on them", "Pair F1 with the reversed list"]
    return "## Stability\n\nWith the shipped weights.\n\n" + table(header, rows)


def _pairs(result: Result) -> set[frozenset[str]]:
    return merged_pairs(homes([decision.id for decision in result.decisions], Output.of(result).rows))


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
    ours = run(PlannedTrial(twopass_system(), case) for case in cases)
    survival = summary_of(ours, cases).scores["survival"].value
    theirs = [
        run(PlannedTrial(system_named(f"semhash:{step / 100}"), case) for case in cases) for step in range(50, 81)
    ]
    matched = min(theirs, key=lambda trials: abs(summary_of(trials, cases).scores["survival"].value - survival))
    report = summarise([*ours, *matched], cases)
    rows = [[s.name, f"{1 - s.scores['survival'].value:.3f}", interval(s.scores["precision"])] for s in report.systems]
    assert report.comparison is not None
    return (
        "## ArgKP\n\nLabelled by people for IBM (Bar-Haim et al., ACL 2020), and not used in fitting. Precision is the "
        "share of absorbed arguments whose survivor has the same key point. SemHash has the "
        "threshold at which it absorbs most nearly the same share.\n\n"
        + table(["System", "Absorbed", "Precision [95%]"], rows)
        + f"\n\nPaired difference in precision: {interval(report.comparison.differences['precision'], '+.3f')}."
    )


if __name__ == "__main__":
    publish("local_judge", __doc__, sections)
