"""Batches and the cascade.

The judge is **simulated**: it answers from the labels through the real prompts, with reasons of 8 words, so what is
missed is what it was never shown together. It keeps apart the pairs on which the labellers disagree. Pass 2 is off
except where it is named. Tokens are estimated, at four bytes each. The local judge's rows are **measured**. It clusters
the whole list whatever the batch size, so on the pools they show only that the graph loses none of that. The reader was
trained on some of these lists.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from evals.publish import publish, quality_table, run, summary_of
from twopass.evaluation.cases import Case
from twopass.evaluation.runner import PlannedTrial
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import twopass_system

_ONE_BATCH = {"batch_size": 100, "batch_tokens": 100_000}
_VARIANTS: dict[str, dict[str, Any]] = {
    "Simulated": {"prioritize": False},
    "Simulated, cascade": {"prioritize": False, "cascade": True},
    "Simulated, with pass 2": {},
    "Simulated, cascade, with pass 2": {"cascade": True},
}


def sections(data: Path) -> Iterator[str]:
    yield _cascade("people/uses-whole", load_cases([data / "people" / "uses-whole"]))
    pools = load_cases([data / "lists"], "pool-*")
    yield _cascade("The three pool lists", pools)

    summaries = {}
    for label, changes in (("one batch", _ONE_BATCH), ("batches of 20", {"batch_size": 20})):
        system = twopass_system("twopass", prioritize=False, **changes)
        simulated = run(PlannedTrial(system, case, "simulated", SimulatedChat(case)) for case in pools)
        summaries[f"Simulated, {label}"] = summary_of(simulated, pools)
        summaries[f"Local, {label}"] = summary_of(run(PlannedTrial(system, case) for case in pools), pools)
    yield "## Those lists in small batches\n\n" + quality_table(
        "Judge", dict(sorted(summaries.items())), degraded=lambda s: s.degraded, calls=lambda s: f"{s.calls:.1f}"
    )


def _cascade(title: str, cases: Sequence[Case]) -> str:
    summaries = {"Local": summary_of(run(PlannedTrial(twopass_system(), case) for case in cases), cases)}
    for name, changes in _VARIANTS.items():
        plans = (PlannedTrial(twopass_system(**changes), c, "simulated", SimulatedChat(c, why_words=8)) for c in cases)
        summaries[name] = summary_of(run(plans), cases)
    items = fmean(len(case.contents) for case in cases)
    return f"## {title}\n\n" + quality_table(
        "Judge",
        summaries,
        degraded=lambda s: s.degraded,
        calls_an_item=lambda s: f"{(s.calls or 0) / items:.4f}",
        tokens=lambda s: f"{(s.input_tokens or 0) + (s.output_tokens or 0):,.0f}",
    )


if __name__ == "__main__":
    publish("batches", __doc__, sections)
