"""Batches.

The judge is **simulated**: it answers from the labels through the real prompts, so what is missed is what batching
never brought together. Each idea of the 10,000 items joins the name of one real lever to passages from three
others, and appears in one to three wordings that each drop 35% of the words. The local judge's rows are
**measured**. It clusters the whole list whatever the batch size, so on the pools they show only that the graph loses
none of that. Its discount for long lists was chosen while looking at synthetic lists like this one.
"""

from collections.abc import Iterator
from pathlib import Path

from evals.publish import publish, quality_table, run, summary_of
from evals.synthetic import grouped_list
from twopass.evaluation.runner import Plan
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import twopass_system

_ONE_BATCH = {"batch_size": 100, "batch_tokens": 100_000}


def sections(data: Path) -> Iterator[str]:
    large = grouped_list(data, 10_000)
    summary = summary_of(run([Plan(twopass_system(), large, "simulated", SimulatedChat(large))]), [large])
    yield "## 10,000 items with known groups\n\n" + quality_table(
        "Judge",
        {"Simulated": summary, "Local": summary_of(run([Plan(twopass_system(), large)]), [large])},
        degraded=lambda s: s.degraded,
        calls=lambda s: f"{s.calls:.0f}",
        calls_an_item=lambda s: f"{(s.calls or 0) / len(large.contents):.3f}",
    )

    pools = load_cases([data / "lists"], "pool-*")
    summaries = {}
    for label, changes in (("one batch", _ONE_BATCH), ("batches of 20", {"batch_size": 20})):
        system = twopass_system("twopass", **changes)
        simulated = run(Plan(system, case, "simulated", SimulatedChat(case)) for case in pools)
        summaries[f"Simulated, {label}"] = summary_of(simulated, pools)
        summaries[f"Local, {label}"] = summary_of(run(Plan(system, case) for case in pools), pools)
    yield "## The three pool lists\n\n" + quality_table(
        "Judge", dict(sorted(summaries.items())), degraded=lambda s: s.degraded, calls=lambda s: f"{s.calls:.1f}"
    )


if __name__ == "__main__":
    publish("batches", __doc__, sections)
