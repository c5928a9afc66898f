"""Hard cases.

**Measured.** Each case is a small model-written list of a kind that breaks deduplicators, with the groups that must
merge. A case has a wrong merge if any other pair ends in one group. None trained the reader, but the kinds of mistake
in the first three files guided what training text was written. `unseen-cases.json` was only scored.

The cases probe weak spots, so these are no error rates.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from evals.publish import publish
from twopass import deduplicate
from twopass.evaluation.tables import table
from twopass.files import read_json

UNSEEN = Path(__file__).parent / "suites" / "unseen-cases.json"

HardCase = Mapping[str, Any]
Faults = tuple[bool, bool]
"""Whether a case has a wrong merge, and whether it has a missed one."""


def sections(data: Path) -> Iterator[str]:
    rows = []
    for path in (data / "pitfalls.json", data / "hard-cases.json", data / "loss-cases.json", UNSEEN):
        cases = read_json(path)
        rows += [_row(path.name, e, cases, [faults_in(case, e) for case in cases]) for e in ("standard", "fast")]
    yield table(["Cases", "Effort", "With a wrong merge", "True merges missed"], rows)


def faults_in(case: HardCase, effort: str) -> Faults:
    result = deduplicate(case["items"], preset=case.get("preset", "ideas"), effort=effort, **case.get("settings", {}))
    homes = [decision.absorbed_into or decision.id for decision in result.decisions]
    merged = {(a, b) for a, b in combinations(range(len(homes)), 2) if homes[a] == homes[b]}
    true = {pair for group in case["groups"] for pair in combinations(sorted(group), 2)}
    return bool(merged - true), bool(true - merged)


def _row(name: str, effort: str, cases: Sequence[HardCase], faults: list[Faults]) -> list[str]:
    wrong, missed = map(sum, zip(*faults, strict=True))
    return [name, effort, f"{wrong} of {len(cases)}", f"{missed} of {sum(bool(case['groups']) for case in cases)}"]


if __name__ == "__main__":
    publish("hard_cases", __doc__, sections)
