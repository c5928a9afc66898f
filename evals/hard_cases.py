"""Hard cases.

**Measured** with the shipped weights. Each case is a small model-written list of a kind that breaks deduplicators, with
the groups that must merge. A case has a wrong merge if any other pair ends in one group. The rules were written while
looking at `pitfalls.json` and `hard-cases.json`. `evals/suites/unseen-cases.json` holds other cases of the same kinds,
written by a model that had not seen the product, and nobody looked at them while writing a rule.

The long list is 10,000 one-line items, made as for the [speed benchmark](speed.md). Into it go the cases of
`hard-cases.json` that are plain strings, one preset at a time. Only pairs within one case are scored.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from evals.publish import publish
from evals.synthetic import one_liners
from twopass import deduplicate
from twopass.evaluation.tables import table
from twopass.files import read_json

UNSEEN = Path(__file__).parent / "suites" / "unseen-cases.json"

HardCase = Mapping[str, Any]
Faults = tuple[bool, bool]
"""Whether a case has a wrong merge, and whether it has a missed one."""


def sections(data: Path) -> Iterator[str]:
    rows = []
    for path in (data / "pitfalls.json", data / "hard-cases.json", UNSEEN):
        cases = read_json(path)
        rows += [_row(path.name, e, cases, [faults_in(case, e) for case in cases]) for e in ("standard", "fast")]
    strings = [case for case in read_json(data / "hard-cases.json") if isinstance(case["items"][0], str)]
    strings.sort(key=lambda case: case["preset"])
    for effort in ("standard", "fast"):
        faults = [each for preset in ("claims", "ideas") for each in _planted(strings, preset, effort, data)]
        rows.append(_row("In the long list", effort, strings, faults))
    yield table(["Cases", "Effort", "With a wrong merge", "True merges missed"], rows)


def faults_in(case: HardCase, effort: str) -> Faults:
    result = deduplicate(case["items"], preset=case.get("preset", "ideas"), effort=effort, **case.get("settings", {}))
    return _faults(case, [decision.absorbed_into or decision.id for decision in result.decisions])


def _planted(cases: Sequence[HardCase], preset: str, effort: str, data: Path) -> Iterator[Faults]:
    own = [case for case in cases if case["preset"] == preset]
    items = [item for case in own for item in case["items"]]
    result = deduplicate([*items, *one_liners(data, 10_000)], preset=preset, effort=effort)
    homes = (decision.absorbed_into or decision.id for decision in result.decisions)
    yield from (_faults(case, [next(homes) for _ in case["items"]]) for case in own)


def _faults(case: HardCase, homes: list[str]) -> Faults:
    merged = {(a, b) for a, b in combinations(range(len(homes)), 2) if homes[a] == homes[b]}
    true = {pair for group in case["groups"] for pair in combinations(sorted(group), 2)}
    return bool(merged - true), bool(true - merged)


def _row(name: str, effort: str, cases: Sequence[HardCase], faults: list[Faults]) -> list[str]:
    wrong, missed = map(sum, zip(*faults, strict=True))
    return [name, effort, f"{wrong} of {len(cases)}", f"{missed} of {sum(bool(case['groups']) for case in cases)}"]


if __name__ == "__main__":
    publish("hard_cases", __doc__, sections)
