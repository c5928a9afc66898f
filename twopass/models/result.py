"""The result of a run: format 1."""

from collections.abc import Iterable
from typing import Any, Final, Literal, Self

from pydantic import BaseModel, field_serializer, model_validator

from twopass.errors import InputError, RunError
from twopass.grouping import grouped
from twopass.migrations import migrate_result
from twopass.models.calibration import Calibration
from twopass.models.calls import Call
from twopass.models.corrections import Corrections
from twopass.models.decisions import Decision, Suggestion, Theme
from twopass.models.fields import Fields
from twopass.models.findings import HALTS, Finding, Status
from twopass.models.plain import plain
from twopass.models.settings import Effort

FORMAT_VERSION: Final = 1


class ResultData(BaseModel):
    """All that a result stores. `twopass.Result` adds the views of it that need more than plain data."""

    format_version: Literal[1] = FORMAT_VERSION
    status: Status
    decisions: list[Decision]
    survivors: list[Any]
    calibration: Calibration
    items: list[Any]
    findings: list[Finding] = []
    calls: list[Call] = []
    accepted: dict[str, Any] = {}
    """The items of the accepted set that absorbed something, by ID."""
    fields: Fields = Fields()
    context: str = ""
    preset: str = "ideas"
    judge: str = "local"
    route: list[str] = []
    """The nodes that ran, in order."""
    corrections: Corrections = Corrections()
    """A person's rulings on these items, from this and earlier rounds. Give them to the next run."""
    suggestions: list[Suggestion] = []
    """The likeliest first."""
    effort: Effort = "fast"
    models: list[str] = []
    """The encoders and the readers that gave the evidence."""
    ranked_by: str | None = None
    """The criterion by which a judge ordered the survivors. With none, they go by priority and then support."""
    themes: list[Theme] = []
    """The best supported first, and "other" last."""

    @field_serializer("survivors", "items", "accepted")
    def _as_plain_data(self, value: Any) -> Any:
        return plain(value)

    @model_validator(mode="after")
    def _one_decision_an_item(self) -> Self:
        if len(self.decisions) != len(self.items):
            raise ValueError(f"{len(self.decisions)} decisions for {len(self.items)} items")
        return self

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, data: Any) -> Any:
        return migrate_result(data)

    def __repr_args__(self) -> list[tuple[str | None, Any]]:
        return [("status", self.status), ("items", len(self.items)), ("survivors", len(self.survivors))]

    @property
    def problem(self) -> str | None:
        """One line on why the status is not `ok`."""
        still_open = [finding for finding in self.findings if finding.state == "open"]
        if not still_open:
            return None
        halts = [finding.message for finding in still_open if finding.kind in HALTS]
        errors = [call.error for call in self.calls if call.error] if self.status == "failed" else []
        return (halts or errors or [f"{len(still_open)} open finding(s); the first: {still_open[0].message}"])[0]

    def raise_for_status(self) -> Self:
        if self.status != "ok":
            raise RunError(f"{self.status}: {self.problem}")
        return self

    def top(self, count: int | None = None) -> list[Any]:
        """The survivors, the best first: all of them, or this many."""
        if count is not None and count < 0:
            raise InputError(f"cannot give the top {count}")
        ranks = [decision.rank or 0 for decision in self.decisions if decision.survives]
        return [self.survivors[place] for place in sorted(range(len(ranks)), key=ranks.__getitem__)[:count]]

    def groups(self) -> dict[str, list[str]]:
        """Each item that absorbed others, with their IDs in input order."""
        return grouped((into, item) for item, into in self.redirects().items())

    def redirects(self) -> dict[str, str]:
        """Each absorbed ID with the survivor that stands for it."""
        return {d.id: d.absorbed_into for d in self.decisions if d.absorbed_into is not None}

    def rewrite(self, references: Iterable[str]) -> list[str]:
        """References with each absorbed ID replaced by its survivor, once. Other IDs pass through."""
        redirects = self.redirects()
        return list(dict.fromkeys(redirects.get(reference, reference) for reference in references))
