"""The route of a run, with what each node cost."""

from collections import Counter
from typing import NamedTuple

from twopass.models.result import Result


class Step(NamedTuple):
    node: str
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
                visits=visits[node],
                calls=len(calls),
                errors=sum(call.error is not None for call in calls),
                input_tokens=sum(call.input_tokens or 0 for call in calls),
                output_tokens=sum(call.output_tokens or 0 for call in calls),
                seconds=sum(call.seconds for call in calls),
            )
        )
    return steps
