"""The result that a caller gets: the data of format 1, and its views as DataFrames and in a notebook."""

from collections.abc import Iterable, Sequence
from typing import Any

from twopass.models.calls import Call
from twopass.models.decisions import Decision
from twopass.models.findings import Finding, status_of
from twopass.models.result import ResultData
from twopass.result.frames import decisions_frame, survivors_frame
from twopass.result.notebook import as_html
from twopass.rollups import RollUp


class Result(ResultData):
    """`decisions` and `items` are in input order and of one length."""

    def decisions_frame(self) -> Any:
        """For items that came in a DataFrame, return one of the same kind with a row for each decision."""
        return decisions_frame(self)

    def survivors_frame(self, *, top: int | None = None, sums: Sequence[str] = (), collects: Sequence[str] = ()) -> Any:
        """Return the surviving rows of that DataFrame, rolled up as in a file of survivors."""
        return survivors_frame(self, RollUp(top, sums, collects))

    def _repr_html_(self) -> str:
        return as_html(self)


def with_items(result: Result, items: list[Any]) -> Result:
    """Put the caller's own objects back into a result, since a checkpoint or a pool holds them only as data."""
    return result.model_copy(update={"items": items, "survivors": survivors_among(items, result.decisions)})


def with_findings(result: Result, findings: Iterable[Finding], calls: Iterable[Call]) -> Result:
    """Add a later step's findings and calls, and work out the status again."""
    findings = [*result.findings, *findings]
    status = status_of(findings, has_failed=result.status == "failed")
    return result.model_copy(update={"findings": findings, "status": status, "calls": [*result.calls, *calls]})


def survivors_among(items: Sequence[Any], decisions: Sequence[Decision]) -> list[Any]:
    return [item for item, decision in zip(items, decisions, strict=True) if decision.survives]
