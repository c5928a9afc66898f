"""Updates to a memory.

**Measured.** Each sequence of `evals/suites/updates.json` is a few model-written facts, with model-written labels that
say which replaces which. They are added one at a time to an empty pool with `supersede=True`, and no chat model. The
sequences are held out: they were written apart from the training text, and nothing was chosen while looking at them.

An update is caught if the outdated fact is retired once its replacement has come. Any other retirement counts as a true
fact retired, out of the facts that nothing replaces.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from evals.publish import publish
from twopass import Pool
from twopass.evaluation.tables import table
from twopass.files import read_json

SEQUENCES = Path(__file__).parent / "suites" / "updates.json"


def sections(_: Path) -> Iterator[str]:
    sequences, rows = read_json(SEQUENCES), []
    for effort in ("standard", "fast"):
        total = sum((counted(each, retired_in(each["facts"], effort)) for each in sequences), Counter[str]())
        shares = _share(total["caught"], total["outdated"]), _share(total["wrong"], total["true"])
        rows.append([effort, len(sequences), *shares])
    yield table(["Effort", "Sequences", "Updates caught", "True facts retired"], rows)


def retired_in(facts: Sequence[str], effort: str) -> dict[int, int]:
    """The position of each fact that was retired, with that of the fact whose add retired it."""
    retired: dict[int, int] = {}
    with Pool(effort=effort, id_field="id", text_fields=["text"]) as pool:
        for position, fact in enumerate(facts):
            findings = pool.add([{"id": str(position), "text": fact}], supersede=True).findings
            retired |= {int(finding.ids[1]): position for finding in findings if finding.kind == "superseded"}
    return retired


def counted(sequence: Mapping[str, Any], retired: Mapping[int, int]) -> Counter[str]:
    outdated = {older for _, older in sequence["retires"]}
    caught = {older for newer, older in sequence["retires"] if retired.get(older, -1) >= newer}
    true = len(sequence["facts"]) - len(outdated)
    return Counter(outdated=len(outdated), caught=len(caught), true=true, wrong=len(retired) - len(caught))


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})"


if __name__ == "__main__":
    publish("updates", __doc__, sections)
