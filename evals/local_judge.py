"""The local judge.

Every figure is **measured**, through the whole graph, with default settings. Each cell has F1, and in brackets the
share of items lost. *Found* is the share of surplus copies that are merged, or that a suggestion would merge.

No list on this page trained the reader or was in a fit: `training/splits.py` keeps them out. The *familiar* suites
have sister lists that did. The *unfamiliar* lists are of genres or languages that did not, though the training text has
blocks of test cases, risks, feedback posts and German. The figures are not quite held out: after a first run of this
page, two numbers that set the judge's caution were changed, with the familiar suites and the first two unfamiliar lists
in view.

People labelled the `people/` suites and ArgKP. The others are model-labelled, and all but the levers and beliefs of
`lists` are model-written too. Most rows have only a few dozen true pairs, so a difference of 0.1 in F1 can be chance.

*Offline* is the default where no model can be fetched. SemHash has the WordLlama table, and MiniLM is all-MiniLM-L6-v2
with a cosine threshold. Each has the threshold that gave it the best mean F1 on the whole familiar suites.
"""

import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from evals.publish import publish
from training.splits import SUITES, cases_of
from twopass import Result, deduplicate
from twopass.evaluation.cases import Case
from twopass.evaluation.cosine import minilm
from twopass.evaluation.metrics import METRICS, pooled
from twopass.evaluation.scoring import Tally, count
from twopass.evaluation.semhash import semhash
from twopass.evaluation.suites import load_cases
from twopass.evaluation.tables import table
from twopass.evaluation.trials import SystemOutput
from twopass.models.content import Content

UNFAMILIAR = Path(__file__).parent / "suites" / "unfamiliar"

_LISTS_JOINED = 3


def sections(data: Path) -> Iterator[str]:
    familiar = {suite: cases for suite in SUITES if (cases := cases_of(data, suite, "test"))}
    del familiar["people/uses-whole"]  # it holds the samples that were tuned on
    unfamiliar = {case.name: [case] for case in load_cases([data / "one-liners", UNFAMILIAR])}
    unfamiliar |= {"The seven above, together": load_cases([UNFAMILIAR]), "starter": load_cases()}
    results: dict[str, Result] = {}
    yield "## Familiar suites\n\n" + _scores(familiar, results)
    yield "## Unfamiliar lists\n\n" + _scores(unfamiliar, results)
    yield _stability(data, familiar, results)
    yield _priorities({"Lever lists": familiar["lists"], "Starter suite": unfamiliar["starter"]}, results)
    yield _argkp(load_cases([data / "argkp"]))


def _scores(suites: Mapping[str, Sequence[Case]], results: dict[str, Result]) -> str:
    """Adds each list's result at the default effort to `results`."""
    others: dict[str, Callable[[Case], SystemOutput]] = {
        "Offline": _offline,
        "Fast": lambda case: SystemOutput.of(deduplicate(**case.inputs, effort="fast")),
        "SemHash at 0.55": partial(semhash, threshold=0.55),
        "MiniLM at 0.6": partial(minilm, threshold=0.6),
    }
    rows = []
    for name, cases in suites.items():
        results |= {
            case.name: deduplicate(**case.inputs, effort="standard") for case in cases if case.name not in results
        }
        ours = pooled(count(case, SystemOutput.of(results[case.name]).rows) for case in cases)
        found = 1 - sum(_unfound(case, results[case.name]) for case in cases) / ours["redundant"]
        theirs = (pooled(count(case, system(case).rows) for case in cases) for system in others.values())
        rows.append([name, ours["items"], _cell(ours), f"{found:.0%}", *map(_cell, theirs)])
    return table(["Lists", "Items", "twopass", "Found", *others], rows)


def _offline(case: Case) -> SystemOutput:
    with tempfile.TemporaryDirectory() as empty, mock.patch("huggingface_hub.constants.HF_HUB_OFFLINE", True):
        result = deduplicate(**case.inputs, models_dir=Path(empty))
    assert result.effort == "fast", "the models were found after all"
    return SystemOutput.of(result)


def _unfound(case: Case, result: Result) -> int:
    """How many surplus survivors would be left if every right suggestion were accepted."""
    left = 0
    for group in case.labels.groups:
        parts = [{item} for item in group if item not in result.redirects()]
        for pair in (set(each.ids) for each in result.suggestions if set(each.ids) <= set(group)):
            parts = [
                *(part for part in parts if not part & pair),
                set().union(*(part for part in parts if part & pair)),
            ]
        left += max(len(parts) - 1, 0)
    return left


def _stability(data: Path, suites: Mapping[str, Sequence[Case]], results: Mapping[str, Result]) -> str:
    arguments, uses = (load_cases([data / "people" / name]) for name in ("arguments", "uses-whole"))
    unrelated = {
        "people/arguments": uses,
        "people/uses": arguments,
        "people/reviews": [*uses, *arguments],
        "lists": [
            case for case in load_cases([data / "lists"]) if "silo" not in case.name and "beliefs" not in case.name
        ],
    }
    rows = []
    for suite, others in unrelated.items():
        cases = [case for case in suites[suite] if case.labels.preset == "ideas"][:_LISTS_JOINED]
        strangers = [content for case in others for content in case.contents]
        alone = pooled(count(case, SystemOutput.of(results[case.name]).rows) for case in cases)
        joined = pooled(_among(case, strangers) for case in cases)
        again = [_run_on(results[case.name].survivors, case) for case in suites[suite]]
        absorbed = sum(len(result.redirects()) for result in again) / sum(len(result.items) for result in again)
        rows.append([suite, _cell(alone), _cell(joined), f"{absorbed:.1%}"])
    return (
        f"## Stability\n\nThe first {_LISTS_JOINED} lists of each suite, alone and among up to ten times as many "
        "items on other subjects; and a second run on the survivors of all its lists. The levers are joined with those "
        "of other plans, on which the score was fitted.\n\n"
        + table(["Lists", "Alone", "Among unrelated items", "Absorbed by a second run"], rows)
    )


def _run_on(items: list[Any], case: Case) -> Result:
    inputs: dict[str, Any] = {**case.inputs, "items": items}
    return deduplicate(**inputs)


def _among(case: Case, strangers: Sequence[Content]) -> Tally:
    """The list's own counts in a longer one. An item that went into a stranger counts as removed."""
    drawn = random.Random(0).sample(strangers, min(10 * len(case.contents), len(strangers)))
    more = [content | {"id": f"other-{number}"} for number, content in enumerate(drawn)]
    rows = SystemOutput.of(deduplicate(**replace(case, contents=[*case.contents, *more]).inputs)).rows
    return count(case, rows[: len(case.contents)])


def _priorities(suites: Mapping[str, Sequence[Case]], results: Mapping[str, Result]) -> str:
    rows = []
    for name, cases in suites.items():
        counts = pooled(count(case, SystemOutput.of(results[case.name]).rows) for case in cases)
        rows.append(
            [name, counts["ranked"], *(f"{_ratio(counts, m):.2f}" for m in ("priority_accuracy", "always_primary"))]
        )
    return "## Priorities\n\n" + table(["Lists", "Labelled survivors", "Accuracy", "Always primary"], rows)


def _argkp(cases: Sequence[Case]) -> str:
    ours = pooled(count(case, SystemOutput.of(deduplicate(**case.inputs)).rows) for case in cases)
    sweep = (pooled(count(case, semhash(case, step / 100).rows) for case in cases) for step in range(55, 90, 2))
    theirs = min(sweep, key=lambda counts: abs(counts["survivors"] - ours["survivors"]))
    rows = [
        [name, f"{1 - _ratio(counts, 'survival'):.0%}", f"{_ratio(counts, 'precision'):.2f}"]
        for name, counts in (("twopass", ours), ("SemHash", theirs))
    ]
    return (
        "## ArgKP\n\nLabelled by people for IBM (Bar-Haim et al., ACL 2020). Precision is the share of absorbed "
        "arguments whose survivor has the same key point. SemHash has the threshold at which it absorbs most nearly "
        "the same share.\n\n" + table(["System", "Absorbed", "Precision"], rows)
    )


def _cell(counts: Tally) -> str:
    return f"{_ratio(counts, 'f1'):.2f} ({_ratio(counts, 'lost'):.1%})"


def _ratio(counts: Counter[str], metric: str) -> float:
    above, below = METRICS[metric].terms(counts)
    return above / below if below else 0


if __name__ == "__main__":
    publish("local_judge", __doc__, sections)
