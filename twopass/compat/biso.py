"""x-creative's hypothesis deduplication, on the two-pass graph."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar

import structlog

from twopass.api import adeduplicate
from twopass.chat import Reply, Request
from twopass.log import logger
from twopass.models.settings import Settings
from twopass.result import Result

Hypothesis = TypeVar("Hypothesis")
DuplicateGroups = dict[str, list[list[int]]]

_COMPARED = ("description", "observable")
_CRITERIA = (
    "The same mechanism is a duplicate even when it is borrowed from another source domain, or its observable differs. "
    "Be conservative: when in doubt, keep both."
)
_FIXED = {"id_field": "position", "survivor": "first", "allow_removal": False, "prioritize": False}


class Router(Protocol):
    async def complete(self, *, task: str, messages: list[dict[str, str]]) -> Any: ...


async def deduplicate_hypotheses(
    hypotheses: list[Hypothesis], router: Router | None = None, enabled: bool = True, **changes: Any
) -> list[Hypothesis]:
    """Keep the first hypothesis of each group, in order. On any failure, log a warning and keep them all.

    With no router, the local judge decides. `changes` are further arguments of `twopass.adeduplicate`.
    """
    if not enabled or len(hypotheses) < 2:
        return hypotheses
    try:
        found = await find_duplicate_groups(hypotheses, router, **changes)
    except Exception as error:  # a step that only tidies up must not end the host's pipeline
        logger().warning("biso_dedup_failed", error=f"{type(error).__name__}: {error}", original_count=len(hypotheses))
        return hypotheses
    repeats = {position for group in found["duplicate_groups"] for position in group[1:]}
    kept = [hypothesis for position, hypothesis in enumerate(hypotheses) if position not in repeats]
    structlog.get_logger().info(  # as the host logs, which does not configure structlog
        "biso_dedup_complete", original_count=len(hypotheses), deduplicated_count=len(kept), removed_count=len(repeats)
    )
    return kept


async def find_duplicate_groups(
    hypotheses: Sequence[Any], router: Router | None = None, **changes: Any
) -> DuplicateGroups:
    """The groups as positions in `hypotheses`, from 0. Raises `RunError` unless the run is `ok`."""
    items = [{"position": n, **texts} for n, hypothesis in enumerate(hypotheses) if (texts := _texts_of(hypothesis))]
    # To the host, two hypotheses with one mechanism are duplicates even if their observables name other numbers.
    chosen: dict[str, Any] = {"band": "off", "withhold_conflicts": False, **changes, **_FIXED}
    chosen["text_fields"] = [name for name in _COMPARED if any(name in item for item in items)]
    if router is not None:
        chosen = {"attempts": 1, **chosen, "model": _RouterChat(router)}  # the router has retries of its own
    if chosen.get("model") or Settings.of(chosen.get("settings")).model:
        chosen.setdefault("criteria", _CRITERIA)
    result = await adeduplicate(items, **chosen)
    groups = duplicate_groups(result.raise_for_status())["duplicate_groups"]
    return {"duplicate_groups": [[items[place]["position"] for place in group] for group in groups]}


def duplicate_groups(result: Result) -> DuplicateGroups:
    """Any result's groups as positions in its list, from 0. In each group the survivor comes first."""
    position = {decision.id: number for number, decision in enumerate(result.decisions)}
    groups = [[survivor, *members] for survivor, members in result.groups().items() if survivor in position]
    return {"duplicate_groups": sorted([position[item] for item in group] for group in groups)}


def _texts_of(hypothesis: Any) -> dict[str, Any]:
    """Return a hypothesis's compared fields. One that has none is compared with nothing."""
    read = hypothesis.get if isinstance(hypothesis, Mapping) else partial(getattr, hypothesis)
    return {name: text for name in _COMPARED if (text := str(read(name) or "").strip())}


class _RouterChat:
    name = "router"

    def __init__(self, router: Router) -> None:
        self._router = router

    async def complete(self, request: Request) -> Reply:
        messages = [message.model_dump() for message in request.messages]
        reply = await self._router.complete(task="knowledge_extraction", messages=messages)
        return Reply(reply.content or "", reply.finish_reason, reply.prompt_tokens, reply.completion_tokens)
