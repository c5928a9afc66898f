"""What each node earns.

**Simulated**: a judge answers from the labels through the real prompts, and errs at the rates counted in the 315
recorded runs on the lever lists. A wrong merge goes into an item with similar words. This shows what the graph mends,
not how good any model is. Whether a real model repeats a mistake when asked again is not known, so both extremes are
given. A judge that repeats a miss does so whichever of the two items it is asked about. Lever lists have seven seeds
each and the others one. The local judge's rows are **measured**, with the shipped reader, which was trained on some of
these lists.

The checks of shape (missing rows, cycles, chains) keep the promises, and cannot be switched off. "Validator off"
switches off its similarity checks; "Pass 1 alone" scores the first reply as it came. With repair off, what is in doubt
survives. Pass 2 is off throughout.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from evals.erring_chat import ErringChat, ErrorRates
from evals.publish import publish, quality_table, run, summary_of
from twopass.chat.caller import Caller
from twopass.chat.protocol import Chat
from twopass.evaluation.cases import Case
from twopass.evaluation.recordings import RecordedRun, read_recorded_runs
from twopass.evaluation.runner import PlannedTrial
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import System, twopass_system
from twopass.evaluation.tables import table
from twopass.evaluation.trials import GivenDecision, SystemOutput
from twopass.judges.llm import LLMJudge
from twopass.models.questions import Ask, Question
from twopass.models.settings import Settings

_SEEDS = 7
_SWITCHED_OFF: dict[str, dict[str, Any]] = {
    "Everything on": {},
    "Calibration off": {"band": None},
    "Validator off": {"similarity_checks": False},
    "Repair off": {"repair_rounds": 0},
}


def sections(data: Path) -> Iterator[str]:
    cases = load_cases([data / "lists"], "levers*")
    rates = recorded_rates(read_recorded_runs(data / "recorded-runs.jsonl", cases), cases)
    counted = {name: rate for name, rate in asdict(rates).items() if name != "stubborn"}
    yield table(["Error", *counted], [["Rate", *(f"{rate:.3f}" for rate in counted.values())]])

    yield _ablation("The ten lever lists", cases, rates, _SEEDS)
    for suite in ("uses", "arguments"):
        yield _ablation(f"people/{suite}", load_cases([data / "people" / suite]), rates, 1)


def _ablation(title: str, cases: Sequence[Case], rates: ErrorRates, seeds: int) -> str:
    systems = [twopass_system(name, prioritize=False, **changes) for name, changes in _SWITCHED_OFF.items()]
    systems.append(System("Pass 1 alone", _pass_1_alone, "required"))
    plans = {
        "The local judge": [PlannedTrial(twopass_system(), case) for case in cases],
        "A perfect judge": _plans(systems[0], cases, ErrorRates(), 1),
    }
    for judge, stubborn in (("Errs afresh", False), ("Repeats its mistakes", True)):
        errors = replace(rates, stubborn=stubborn)
        plans |= {f"{judge}: {system.name.lower()}": _plans(system, cases, errors, seeds) for system in systems}
    return f"## {title}\n\n" + quality_table(
        "Judge and graph",
        {name: summary_of(run(each), cases) for name, each in plans.items()},
        broken_runs=lambda summary: summary.broken_runs,
        degraded=lambda summary: summary.degraded,
        calls=lambda summary: f"{summary.calls:.1f}",
    )


def recorded_rates(runs: Sequence[RecordedRun], cases: Sequence[Case]) -> ErrorRates:
    case_of = {case.name: case for case in cases}
    seen: Counter[str] = Counter()
    for recorded in runs:
        case, row_of = case_of[recorded.list], {row.id: row for row in recorded.decisions}
        seen.update(items=len(case.ids), omitted=len(set(case.ids) - row_of.keys()))
        for row in row_of.values():
            seen["removed"] += row.decision == "remove"
            seen["misplaced"] += row.decision == "absorb" and row.absorbed_into not in {row.id, *case.partners[row.id]}
        for group in case.labels.groups:
            rows = [row_of[item] for item in group if item in row_of]
            seen.update(groups=1, redundant=len(group) - 1, looped=all(row.absorbed_into in group for row in rows))
            seen["missed"] += max(sum(row.decision == "keep" for row in rows) - 1, 0)
    return ErrorRates(
        omitted=seen["omitted"] / seen["items"],
        missed=seen["missed"] / seen["redundant"],
        misplaced=seen["misplaced"] / seen["items"],
        looped=seen["looped"] / seen["groups"],
        removed=seen["removed"] / seen["items"],
    )


def _plans(system: System, cases: Sequence[Case], rates: ErrorRates, seeds: int) -> list[PlannedTrial]:
    return [
        PlannedTrial(system, c, "simulated", ErringChat(c, rates, seed), seed) for c in cases for seed in range(seeds)
    ]


async def _pass_1_alone(case: Case, chat: Chat | None, settings: Settings) -> SystemOutput:
    assert chat is not None
    asks = [Ask(id=item, compare_with=[], may_remove=True) for item in case.ids]
    question = Question("resolve_overlaps", case.context, asks, {content["id"]: content for content in case.contents})
    answer = await LLMJudge(Caller(chat, settings), settings).resolve(question)
    return SystemOutput(
        rows=[GivenDecision.model_validate({"id": item, **v}) for item, v in answer.verdicts], calls=answer.calls
    )


if __name__ == "__main__":
    publish("ablation", __doc__, sections)
