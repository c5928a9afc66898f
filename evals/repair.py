"""Repair of real answers.

Each of the 315 recorded runs (PlanExe-prompt-lab; seven models) is **replayed** as it was answered, and then given to
the graph as `decisions`, where the local judge is **measured** as it repairs them. The last row of each table ignores
the recorded answer. The local judge has fast effort, whose weights were fitted on some of these lists. Four runs
have no rows at all; as in the data's own figures, an item with no row survives.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from evals.publish import publish, quality_table, run, summary_of
from twopass.evaluation.recordings import RecordedRun, read_recorded_runs
from twopass.evaluation.runner import PlannedTrial
from twopass.evaluation.scoring import broken_links
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import twopass_system


def sections(data: Path) -> Iterator[str]:
    cases = load_cases([data / "lists"])
    case_of = {case.name: case for case in cases}
    system = partial(twopass_system, effort="fast")
    runs = read_recorded_runs(data / "recorded-runs.jsonl", cases)

    def plan(recorded: RecordedRun) -> PlannedTrial:
        decisions = [row.model_dump() for row in recorded.decisions]
        return PlannedTrial(system(decisions=decisions), case_of[recorded.list])

    alone = {trial.case: trial for trial in run(PlannedTrial(system(), c) for c in cases)}
    versions = {
        "As recorded": [recorded.trial().model_copy(update={"system": "recorded"}) for recorded in runs],
        "Repaired by the local judge": run(map(plan, runs)),
        "The local judge alone": [alone[recorded.list] for recorded in runs],
    }
    selections: dict[str, Callable[[RecordedRun], bool]] = {
        "All runs": lambda _: True,
        "Iteration 52, the single call that PlanExe shipped": lambda recorded: recorded.iteration == "52",
        "The runs with a broken link or a missing item": lambda r: broken_links(case_of[r.list], r.decisions) > 0,
    }
    for title, is_selected in selections.items():
        summaries = {
            name: summary_of([trial for trial, r in zip(trials, runs, strict=True) if is_selected(r)], cases)
            for name, trials in versions.items()
        }
        yield f"## {title}\n\n" + quality_table(
            "Answer", summaries, broken_runs=lambda s: s.broken_runs, degraded=lambda s: s.degraded
        )


if __name__ == "__main__":
    publish("repair", __doc__, sections)
