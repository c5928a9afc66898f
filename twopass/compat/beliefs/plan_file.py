"""The KEEP/RETRACT file that `reasons deduplicate --accept` applies."""

from collections.abc import Iterator
from pathlib import Path

import regex

from twopass.compat.beliefs.merging import Merge
from twopass.compat.beliefs.planning import Plan
from twopass.errors import InputError
from twopass.files import read_text
from twopass.grouping import grouped

_TITLE = "# Deduplication Plan"
_CLUSTER = "## Cluster"
_HOW_TO = """\
Delete any cluster or RETRACT line that you disagree with. Then run one of:

    reasons deduplicate --accept PLAN
    twopass beliefs apply NETWORK PLAN -o NEW_NETWORK

If you change a KEEP or add a line, use the second: it checks every merge again."""

_ENTRY = regex.compile(r"- \[(KEEP|RETRACT)\] `(\S+?)`")
_MEANT_AS_ENTRY = regex.compile(r"\s*[-*+]?\s*\[\s*(KEEP|RETRACT)\s*\]", regex.IGNORECASE)


def one_line(text: str) -> str:
    """Collapse a text to one line, so that it cannot start a line of its own in a plan or on a terminal."""
    return regex.sub(r"[\s\p{Cc}\p{Cs}]+", " ", text).strip()


def render_plan(plan: Plan) -> str:
    return "\n".join(_lines(plan)) + "\n"


def _lines(plan: Plan) -> Iterator[str]:
    yield from (_TITLE, "", _HOW_TO, "")
    if plan.problem:
        yield from (f"This plan may be incomplete: {one_line(plan.problem)}", "")
    yield "---"
    clusters = grouped((merge.survivor, merge) for merge in plan.merges)
    for number, (survivor, merges) in enumerate(clusters.items(), 1):
        yield from ("", f"{_CLUSTER} {number} ({len(merges) + 1} beliefs)", "")
        yield from _entry("KEEP", survivor, plan)
        for merge in merges:
            yield from _entry("RETRACT", merge.loser, plan)
            yield f"  Why: {one_line(merge.why)}"
    yield from _notes("Left unmerged", [str(refusal) for refusal in plan.refusals])
    pairs = plan.contradictions.pairs
    yield from _notes("Contradictions", [f"{' and '.join(pair.ids)}: {pair.justification}" for pair in pairs])


def _entry(action: str, belief: str, plan: Plan) -> Iterator[str]:
    dependents = plan.network.dependents(belief)
    yield f"- [{action}] `{belief}`" + (f"  ({dependents} dependents)" if dependents else "")
    yield f"  > {one_line(plan.network.beliefs[belief].text)}"


def _notes(heading: str, notes: list[str]) -> Iterator[str]:
    if notes:
        yield from ("", f"## {heading}")
    for note in notes:
        yield from ("", f"> {one_line(note)}")


def read_plan(path: Path | str) -> list[Merge]:
    """Reads a plan as `reasons` does, but refuses the edits that `reasons` would misread without a word."""
    lines = read_text(path).splitlines()
    if not any(line.startswith((_TITLE, _CLUSTER)) or _ENTRY.match(line) for line in lines):
        raise InputError(f"{path} is not a deduplication plan")
    merges = []
    for start, kept, retracted in _clusters(lines, path):
        if retracted and len(kept) != 1:
            raise InputError(f"{path}, line {start}: a cluster needs one KEEP, and this has {len(kept)}")
        merges += [Merge(loser, kept[0]) for loser in retracted]
    return merges


def _clusters(lines: list[str], path: Path | str) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each cluster's first line, its KEEP IDs and its RETRACT IDs."""
    start = 1
    kept: list[str] = []
    retracted: list[str] = []
    for number, line in enumerate(lines, 1):
        if line.startswith(_CLUSTER):
            yield start, kept, retracted
            start, kept, retracted = number, [], []
        elif entry := _ENTRY.match(line):
            (kept if entry[1] == "KEEP" else retracted).append(entry[2])
        elif _MEANT_AS_ENTRY.match(line):
            raise InputError(f"{path}, line {number}: write - [KEEP] `id` or - [RETRACT] `id`, with no indent")
    yield start, kept, retracted
