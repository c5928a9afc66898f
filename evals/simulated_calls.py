"""Prints the calls that a simulated judge gets on a suite. It runs against any release, so it imports little."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from twopass import deduplicate
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases

if TYPE_CHECKING:
    from twopass.models.calls import Call


def calls_on(suite: Path, why_words: int, *, prioritize: bool = True) -> list[list["Call"]]:
    """These suites have no priorities, so every other item is taken to be primary."""
    cases = [replace(c, labels=c.labels.model_copy(update={"primary": c.ids[::2]})) for c in load_cases([suite])]
    return [
        deduplicate(**case.inputs, model=SimulatedChat(case, why_words=why_words), prioritize=prioritize).calls
        for case in cases
    ]


if __name__ == "__main__":
    lists = calls_on(Path(sys.argv[1]), int(sys.argv[2]))
    json.dump([[call.model_dump(mode="json") for call in calls] for calls in lists], sys.stdout)
