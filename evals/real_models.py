"""Real models.

Each model's rows score a recorded run, in one order of each list, beside `groups`: one plain call that lists the
duplicates. The local judge is **measured** with the shipped weights, which were fitted on the `people/` suites. The
lists were named before they were run. The prompts and thresholds were chosen on about half of the same suites' lists,
which include some of these. The lists are few, so the intervals are wide. The recordings hold the items, and so are
not in this repository.
"""

from collections.abc import Iterator
from pathlib import Path

from evals.publish import publish, quality_table, run, summary_of
from twopass.evaluation.recordings import read_recording
from twopass.evaluation.runner import PlannedTrial
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import twopass_system
from twopass.grouping import grouped

_RECORDINGS = {
    "smollm3": (
        "## SmolLM3-3B\n\n**Measured.** The model ran at 4 bits in llama.cpp, at temperature 0, with no reasoning and "
        "with `--max-output-tokens 700`, since it can loop. The `claim-` and `rest` lists are labelled by "
        "people, and the others are model-written and model-labelled. Pass 2 is on, and a degraded run is one in which "
        "the model left survivors without a priority. The rule by which a run switches to pairs was chosen "
        "while looking at most of these lists."
    ),
    "blind": (
        "## A large model's blind replies\n\nThe replies are **model-written**: a large model was shown the rendered "
        "prompts and nothing else, and what it wrote was fed back. No reader saw both systems' prompts, or two rounds "
        "of one run. People labelled the lists. Pass 2 is off. Tokens are counted with `cl100k_base`."
    ),
}


def sections(data: Path) -> Iterator[str]:
    known = [*load_cases([data / "people" / suite for suite in ("uses", "reviews", "arguments")]), *load_cases()]
    for name, method in _RECORDINGS.items():
        recording = read_recording(data / "recordings" / f"{name}.jsonl")
        cases = [case for case in known if case.name in {trial.case for trial in recording}]
        trials = grouped((trial.system, trial) for trial in recording)
        trials["The local judge"] = run(PlannedTrial(twopass_system(), case) for case in cases)
        yield f"{method} Lists: {', '.join(case.name for case in cases)}.\n\n" + quality_table(
            "System",
            {system: summary_of(each, cases) for system, each in trials.items()},
            degraded=lambda summary: summary.degraded,
            calls=lambda summary: f"{summary.calls:.1f}",
            input_tokens=lambda summary: f"{summary.input_tokens:,.0f}",
            output_tokens=lambda summary: f"{summary.output_tokens:,.0f}",
        )


if __name__ == "__main__":
    publish("real_models", __doc__, sections)
