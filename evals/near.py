"""Review findings.

**Measured.** Two lists of 40 findings from four reviewers, each with a file, a line and a text. Both are model-written
and model-labelled. `review-findings.json` was used in developing `near`; `unseen-findings.json` was only scored.

The rule reads no text: it sorts each file's findings by line, and starts a new group after a gap of more than five.
F1 is over the pairs that end in one group. A problem is lost if no survivor reports it. The lists hold some different
problems on nearby lines on purpose, and the rule's score depends on how many.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from evals.publish import publish
from twopass import deduplicate
from twopass.evaluation.tables import table
from twopass.files import read_json
from twopass.intake.values import as_span

HERE = Path(__file__).parent
LISTS = HERE.parent / "examples" / "review-findings.json", HERE / "suites" / "unseen-findings.json"
DISTANCE = 5
SYSTEMS: dict[str, dict[str, Any]] = {
    "twopass, `within`": {"within": ["file"]},
    "twopass, `within` and `near`": {"within": ["file"], "near": {"line": DISTANCE}},
}

Homes = dict[str, str]
"""Each finding's survivor, by ID."""


def sections(_: Path) -> Iterator[str]:
    rows = []
    for path in LISTS:
        findings, problems = read_json(path), problems_in(path)
        answers = {"The rule": by_rule(findings)} | {name: by_twopass(findings, **own) for name, own in SYSTEMS.items()}
        rows += [[path.name, name, *scores(homes, problems)] for name, homes in answers.items()]
    yield table(["List", "System", "F1", "True pairs found", "Wrong pairs", "Problems lost"], rows)


def problems_in(path: Path) -> dict[str, str]:
    labels = read_json(HERE / "labels" / "findings.json")[path.name]
    return {finding: problem for problem, findings in labels.items() for finding in findings}


def by_rule(findings: Sequence[Mapping[str, Any]]) -> Homes:
    homes, last = {}, ("", 0.0, "")
    for file, line, item in sorted((each["file"], as_span(each["line"])[0], each["id"]) for each in findings):
        homes[item] = last[2] if file == last[0] and line - last[1] <= DISTANCE else item
        last = file, line, homes[item]
    return homes


def by_twopass(findings: Sequence[Mapping[str, Any]], **settings: Any) -> Homes:
    result = deduplicate(findings, effort="standard", **settings)
    return {decision.id: decision.absorbed_into or decision.id for decision in result.decisions}


def scores(homes: Homes, problems: Mapping[str, str]) -> list[str]:
    merged, true = ({(a, b) for a, b in combinations(homes, 2) if own[a] == own[b]} for own in (homes, problems))
    found, all_problems = len(merged & true), set(problems.values())
    lost = all_problems - {problems[survivor] for survivor in homes.values()}
    f1 = 2 * found / (len(merged) + len(true))
    return [f"{f1:.2f}", f"{found} of {len(true)}", str(len(merged - true)), f"{len(lost)} of {len(all_problems)}"]


if __name__ == "__main__":
    publish("near", __doc__, sections)
