"""Real models, beside one plain call.

`groups` is one call that lists the duplicates. Pass 2 is off. Each list was run once, in one order, so differences of a
few points are noise. The price is input + 4 × output tokens, as a multiple of the plain call's. The prompts and
thresholds were chosen on other lists of the same suites, and on shoe-all. The local judge's rows are **measured**.
The others score the runs in `evals/recordings`, which `python -m evals.record` makes. Those hold the replies and the
decisions, and not the items.
"""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from evals.publish import RECORDINGS, publish, quality_table, run, summary_of
from evals.record import SUITES
from twopass.evaluation.cases import Case
from twopass.evaluation.plot import OUTPUT_WEIGHT
from twopass.evaluation.recordings import read_recording
from twopass.evaluation.report import Summary
from twopass.evaluation.runner import PlannedTrial
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import twopass_system
from twopass.evaluation.trials import Trial
from twopass.grouping import grouped

_KINDS = {
    "Short lists of uses, reviews and arguments": ("button-[0-9]*", "hotel*", "pc*", "rest*", "claim-*"),
    "The two whole lists of uses": ("*-all",),
    "Bug reports": ("hadoop-*",),
    "Levers": ("pool-*", "levers*"),
}


def sections(data: Path) -> Iterator[str]:
    known = load_cases([data / suite for suite in SUITES])
    yield (
        "## A large model's blind replies\n\nThe replies are **model-written**: a large model was shown the rendered "
        "prompts and nothing else, and what it wrote was fed back. No reader saw both systems' prompts, or two rounds "
        "of one run, but one reader answered many prompts of a round. People labelled all but the levers, which are "
        "model-labelled. Tokens are counted with `cl100k_base`. `twopass-uncalibrated` has the band off."
    )
    blind = read_recording(RECORDINGS / "blind.jsonl.gz")
    for title, patterns in _KINDS.items():
        yield _table(title, [trial for trial in blind if any(fnmatch(trial.case, each) for each in patterns)], known)
    yield (
        "## SmolLM3-3B\n\n**Measured.** The model ran at 4 bits in llama.cpp, at temperature 0, with no reasoning and "
        "with `--max-output-tokens 500`, since it can loop. A first run on nine other lists scored 0.45 with 7.6% "
        "lost, and showed which replies are nonsense by their form. These lists were run once, after that was mended."
    )
    yield _table("Short lists", read_recording(RECORDINGS / "smollm3.jsonl.gz"), known)


def _table(title: str, recorded: Sequence[Trial], known: Sequence[Case]) -> str:
    cases = [case for case in known if case.name in {trial.case for trial in recorded}]
    trials = grouped((trial.system, trial) for trial in recorded)
    trials["The local judge"] = run(PlannedTrial(twopass_system(), case) for case in cases)
    summaries = {system: summary_of(each, cases) for system, each in trials.items()}
    return f"### {title}\n\nLists: {', '.join(case.name for case in cases)}.\n\n" + quality_table(
        "System",
        summaries,
        degraded=lambda summary: summary.degraded,
        calls=lambda summary: f"{summary.calls:.1f}",
        price=lambda summary: f"{_price(summary) / _price(summaries['groups']):.2f}",
    )


def _price(summary: Summary) -> float:
    return (summary.input_tokens or 0) + OUTPUT_WEIGHT * (summary.output_tokens or 0)


if __name__ == "__main__":
    publish("real_models", __doc__, sections)
