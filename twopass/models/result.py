"""The result of a run: format 1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Final, Literal, Self

from pydantic import BaseModel, ModelWrapValidatorHandler, field_serializer, model_validator

from twopass.errors import InputError, RunError
from twopass.grouping import grouped
from twopass.models.corrections import Corrections
from twopass.models.findings import HALTS, FindingKind
from twopass.models.plain import plain
from twopass.models.ranks import ranked
from twopass.models.settings import Effort
from twopass.models.verdicts import Outcome, Priority, PrioritySource, Profile, Reason, Source

FORMAT_VERSION: Final = 1
_FEWEST_CALIBRATED = 8
_CUT = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")

Status = Literal["ok", "degraded", "failed"]
Side = Literal["within", "above", "below", "skipped"]
Role = Literal["key", "link", "email", "date", "person", "status", "label", "quantity", "weight", "flag", "nested"]
Failure = Literal["transient", "fatal", "too_long", "rejected"]


class Decision(BaseModel):
    """What became of one item, and why."""

    id: str
    decision: Outcome
    absorbed_into: str | None = None
    reason: Reason | None = None
    priority: Priority | None = None
    justification: str = ""
    source: Source = "judge"
    priority_justification: str | None = None
    priority_source: PrioritySource | None = None
    similarity: float | None = None
    """For an absorbed item, the pair score from 0 to 1. Low marks a merge worth a look."""
    into_accepted: bool = False
    """`absorbed_into` names an item of the accepted set."""
    rank: int | None = None
    """A survivor's place. 1 is best, and there are no ties or gaps."""
    support: int | float | None = None
    """The size of a survivor's group, or the sum of `weight_field` over it."""
    rank_justification: str | None = None
    """With `rank_by`, what earned one of the best its place."""
    profile: Profile | None = None
    """What the `mechanism` strategy's judge made of it."""
    group_name: str | None = None
    """What the `clusters` strategy's judge called a survivor's group."""
    approved: bool = False
    """A person let it stand. That binds no later run."""

    @property
    def is_reviewed(self) -> bool:
        return self.approved or "person" in (self.source, self.priority_source)

    @property
    def survives(self) -> bool:
        return self.decision in ("keep", "unresolved")

    @property
    def home(self) -> str | None:
        """The survivor that stands for it, perhaps itself. A removed item has none."""
        return self.id if self.survives else self.absorbed_into


class Finding(BaseModel):
    """Something that a check saw. An `open` one makes the run degraded."""

    kind: FindingKind
    ids: list[str]
    message: str
    state: Literal["open", "resolved", "note"]


class Message(BaseModel):
    role: Literal["system", "user"]
    content: str


class Call(BaseModel):
    """One request to a model. A retry is another call."""

    node: str
    model: str
    messages: list[Message]
    reply: str | None = None
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float = 0.0
    error: str | None = None
    failure: Failure | None = None
    """For a request that failed, which kind of failure it was taken for."""
    cached: bool = False

    @property
    def was_cut(self) -> bool:
        """The reply ended at a cap on its length."""
        return str(self.finish_reason).lower() in _CUT


class Calibration(BaseModel):
    """Outside the band with `second_look` set, the judge was asked again and stood by its answer."""

    survival: float
    band: tuple[float, float] | None
    verdict: Side
    second_look: bool

    @classmethod
    def of(cls, band: tuple[float, float] | None, survivors: int, items: int, second_look: bool = False) -> Self:
        survival = survivors / items if items else 1.0
        if band is None or items < _FEWEST_CALIBRATED:
            return cls(survival=survival, band=band, verdict="skipped", second_look=second_look)
        side: Side = "below" if survival < band[0] else "above" if survival > band[1] else "within"
        return cls(survival=survival, band=band, verdict=side, second_look=second_look)

    @property
    def percentages(self) -> list[str]:
        """Survival and the band's ends, with as many decimals as it takes to tell survival from an end."""
        ends = self.band or ()
        is_clear = (
            all(f"{self.survival:.{n}%}" != f"{end:.{n}%}" for end in ends if end != self.survival) for n in range(9)
        )
        decimals = next((n for n, is_so in enumerate(is_clear) if is_so), 0)
        return [f"{self.survival:.{decimals}%}", *(f"{100 * end:g}%" for end in ends)]


class Fields(BaseModel):
    """How the items were read."""

    id: str | None = None
    """None where the IDs are positions."""
    heading: str | None = None
    text: list[str] = []
    labelled: list[str] = []
    """The text fields that were compared together with their names, the fullest first."""
    within: list[str] = []
    """Items that differ in one of these were kept apart. A field may be compared as text too."""
    left_out: dict[str, Role] = {}
    """The other fields that hold anything, with what each was taken for. Empty if the caller named the text fields."""
    weight: str | None = None
    category: str | None = None


class Suggestion(BaseModel):
    """Two survivors that nearly merged."""

    ids: tuple[str, str]
    """In input order."""
    score: float
    reason: str
    approved: bool = False
    """A person let the two stay apart. That binds no later run."""

    def about(self, ids: Iterable[str]) -> Self:
        """The same suggestion for these two items. It is itself, if they are its own."""
        return self if (pair := tuple(ids)) == self.ids else self.model_copy(update={"ids": pair})


class Result(BaseModel):
    """`decisions` and `items` are in input order and of one length."""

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
    """The encoders and the entailment model that gave the evidence."""
    ranked_by: str | None = None
    """The criterion by which a judge ordered the survivors. With none, they go by priority and then support."""

    @field_serializer("survivors", "items", "accepted")
    def _as_plain_data(self, value: Any) -> Any:
        return plain(value)

    @model_validator(mode="after")
    def _one_decision_an_item(self) -> Self:
        if len(self.decisions) != len(self.items):
            raise ValueError(f"{len(self.decisions)} decisions for {len(self.items)} items")
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _rank_what_was_saved_without(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        result = validate(data)
        if isinstance(data, dict) and any(isinstance(row, dict) and "rank" not in row for row in data["decisions"]):
            result.decisions = ranked(result.decisions, Counter(d.home or "" for d in result.decisions), {})
        return result

    def __repr_args__(self) -> list[tuple[str | None, Any]]:
        return [("status", self.status), ("items", len(self.items)), ("survivors", len(self.survivors))]

    def _repr_html_(self) -> str:
        from twopass.report.notebook import as_html  # a notebook calls this hook, so it can point outwards

        return as_html(self)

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

    def decisions_frame(self) -> Any:
        """For items that came in a DataFrame, one of the same kind with a row for each decision."""
        from twopass.files.frames import decisions_frame

        return decisions_frame(self)

    def survivors_frame(self, *, top: int | None = None, sums: Sequence[str] = (), collects: Sequence[str] = ()) -> Any:
        """The surviving rows of that DataFrame, rolled up as in a file of survivors."""
        from twopass.files.frames import survivors_frame
        from twopass.rollups import RollUp

        return survivors_frame(self, RollUp(top, sums, collects))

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
