"""What an agent sends to the deduplicating tool and gets back. The LangChain tool and the MCP server share it."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, Field

from twopass.models.decisions import Decision
from twopass.models.findings import Status
from twopass.result import Result

DESCRIPTION = (
    "Remove the duplicates from a list, also those in other words. Returns the survivors, the best first, each with "
    "its support (how many items it stands for); the dropped items, each with the reason and the ID of the survivor "
    "that stands for it; and as suggestions the pairs of survivors that nearly merged. An item with no id has its "
    'position, from 0. Unless status is "ok", duplicates may remain, and problem says why.'
)

Item = str | dict[str, Any]
Items = Annotated[list[Item], Field(description="Texts, or objects that all have the same fields.")]
Context = Annotated[str, Field(description="The goal or question that the items serve, if there is one.")]

_OF_A_SURVIVOR = {"id", "support", "priority", "group_name", "summary", "theme"}
_OF_A_DROPPED_ITEM = {"id", "absorbed_into", "justification"}


class ToolResult(BaseModel):
    """A result without its calls, calibration and route, which would only fill an agent's context."""

    status: Status
    problem: str | None
    survivors: list[dict[str, Any]]
    dropped: list[dict[str, Any]]
    suggestions: list[dict[str, Any]]
    notes: list[str]

    @classmethod
    def of(cls, result: Result) -> Self:
        decided = sorted(zip(result.decisions, result.items, strict=True), key=lambda pair: pair[0].rank or 0)
        return cls(
            status=result.status,
            problem=result.problem,
            survivors=[_row(decision, item) for decision, item in decided if decision.survives],
            dropped=[_row(decision, item) for decision, item in decided if not decision.survives],
            suggestions=[each.model_dump(mode="json", exclude={"approved"}) for each in result.suggestions],
            notes=[finding.message for finding in result.findings if finding.state == "note"],
        )


def _row(decision: Decision, item: Item) -> dict[str, Any]:
    shown = _OF_A_SURVIVOR if decision.survives else _OF_A_DROPPED_ITEM
    return {"item": item} | decision.model_dump(include=shown, exclude_none=True)
