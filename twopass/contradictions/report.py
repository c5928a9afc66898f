"""What a search for contradictions returns."""

from pydantic import BaseModel

from twopass.models.calls import Call
from twopass.models.corrections import Corrections
from twopass.models.findings import Status


class Contradiction(BaseModel):
    ids: tuple[str, str]
    """In input order."""
    justification: str


class Contradictions(BaseModel):
    status: Status = "ok"
    pairs: list[Contradiction] = []
    skipped: list[str] = []
    """Items with no related item, which no judge saw."""
    unchecked: list[str] = []
    """Items about which the judge gave no answer. Any makes the status `degraded` or `failed`."""
    problem: str | None = None
    """One line on why the status is not `ok`."""
    judge: str = "local"
    calls: list[Call] = []

    def corrections(self) -> Corrections:
        """Return rulings for `deduplicate` that keep each of these pairs apart."""
        return Corrections(keep_apart=[pair.ids for pair in self.pairs])
