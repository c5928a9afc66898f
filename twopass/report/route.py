"""The route of a run, with what each node cost."""

from collections import Counter
from typing import NamedTuple

from twopass.result import Result

_PURPOSES = {
    "prepare": "reads the items, and joins exact copies.",
    "resolve_overlaps": "asks the judge which items say the same.",
    "validate_survivors": "checks the answer for gaps and unlikely verdicts.",
    "calibrate": "picks the closest calls for a second look, as survival is outside the band.",
    "repair": "asks again about what the checks doubted.",
    "prioritize": "sorts the survivors into primary and secondary.",
    "order": "ranks them by your criterion.",
    "finalize": "writes the result.",
    "describe": "names the groups, splits items and finds themes.",
    "review": "waits for a person's edits.",
}


class Step(NamedTuple):
    node: str
    purpose: str
    visits: int
    calls: int
    errors: int
    input_tokens: int
    """0 where the endpoint reported no usage."""
    output_tokens: int
    seconds: float


def steps_of(result: Result) -> list[Step]:
    """One step for each node. A call names its node, but not which visit it belongs to."""
    visits = Counter(result.route)
    steps = []
    for node in dict.fromkeys([*visits, *(call.node for call in result.calls)]):
        calls = [call for call in result.calls if call.node == node]
        steps.append(
            Step(
                node=node,
                purpose=_PURPOSES.get(node, ""),
                visits=visits[node],
                calls=len(calls),
                errors=sum(call.error is not None for call in calls),
                input_tokens=sum(call.input_tokens or 0 for call in calls),
                output_tokens=sum(call.output_tokens or 0 for call in calls),
                seconds=sum(call.seconds for call in calls),
            )
        )
    return steps
