"""Every setting. Each field is also a command-line flag and a `TWOPASS_` variable."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveInt,
    SecretStr,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from twopass.errors import InputError
from twopass.models.validation import explained

Preset = Literal["ideas", "claims"]
Strategy = Literal["coverage", "clusters", "mechanism", "pairs"]
Effort = Literal["standard", "fast"]
Band = tuple[float, float]
Themes = PositiveInt | tuple[str, ...] | None
"""A number of themes, or their names."""

IDEAS_BAND: Band = (0.35, 0.70)
MIN_SCORE = 0.3
ROW_BATCH_SIZE = 60
"""For a judge that writes a row for every item."""

# These change how fast or how far a run goes, not what it asks, so a run may be resumed with other values.
_OPERATIONAL = {
    "effort",  # a job records its own
    "models_dir",
    "onnx_provider",
    "api_key",
    "timeout",
    "attempts",
    "concurrency",
    "requests_per_minute",
    "max_calls",
    "max_tokens",
    "cache_dir",
    "cache_embeddings",
    "cache_replies",
    "trace",
}


class Settings(BaseSettings):
    """How a run reads, judges and checks a list."""

    model_config = SettingsConfigDict(env_prefix="TWOPASS_", env_ignore_empty=True, frozen=True, extra="forbid")

    id_field: str | None = Field(None, description="The field that holds each item's ID.")
    text_fields: Annotated[tuple[str, ...], NoDecode] = Field(
        (), description="A field to compare; chosen from the data if none."
    )
    within: Annotated[tuple[str, ...], NoDecode] = Field((), description="Items that differ in this field never merge.")
    near: Annotated[dict[str, NonNegativeFloat], NoDecode] = Field(
        {}, description="Items merge only if their numbers in FIELD differ by N or less."
    )
    weight_field: str | None = Field(None, description="A number, such as votes, whose sum is a group's support.")
    category_field: str | None = Field(None, description="A category with no primary item gets one second look.")

    effort: Effort | None = Field(
        None,
        description="standard has a small model read each merge, and fast merges on resemblance. "
        "If unset, standard, or offline a comparison of words.",
    )
    models_dir: Path | None = Field(None, description="The folder of those models; the hub's own cache if unset.")
    onnx_provider: str = Field("CPUExecutionProvider", description="ONNX Runtime's execution provider for them.")

    preset: Preset = Field("ideas", description="ideas merges the same point; claims only where no fact is lost.")
    min_score: float = Field(MIN_SCORE, gt=0, le=1, description="The score that a merge needs, with no model.")
    strategy: Strategy = Field("coverage", description="How pass 1 puts its question to a model.")
    cascade: bool = Field(False, description="Ask a model only about the pairs that the evidence is unsure of.")
    criteria: str = Field("", description="Your own criteria, added to every prompt.")
    prompts_dir: Path | None = Field(None, description="A folder whose files replace the prompts of the same name.")
    survivor: Literal["general", "first"] = Field("general", description="Which member of a group survives.")
    allow_removal: bool = Field(True, description="Let the judge remove irrelevant items.")
    prioritize: bool = Field(True, description="Run pass 2.")
    rank_by: str = Field("", description="Have the model order the survivors by this criterion.")
    band: Annotated[Band | Literal["preset", "off"], NoDecode] = Field(
        "preset", description="Survival outside LOW,HIGH (such as 0.35,0.7) buys a second look; or 'off'."
    )
    similarity_checks: bool = Field(True, description="Check the judge's answers against similarity.")
    withhold_conflicts: bool = Field(True, description="Keep apart opposites and other numbers that a judge merges.")
    repair_rounds: int = Field(2, ge=0, le=20, description="Rounds of repair in each pass.")

    name_groups: bool = Field(False, description="Give each survivor a short name, and each group a summary.")
    language: str = Field("", description="The language of names, summaries and themes; the items' own if unset.")
    split: bool = Field(False, description="Count an item that asks for two things towards both groups.")
    themes: Annotated[Themes, NoDecode] = Field(None, description="Sort the survivors into this many themes.")

    model: str | None = Field(None, description="The chat model to ask. With none, the local judge decides.")
    base_url: str | None = Field(None, description="An OpenAI-compatible endpoint.")
    api_key: SecretStr | None = Field(None, description="The endpoint's key. Prefer TWOPASS_API_KEY to the flag.")
    temperature: float | None = Field(None, ge=0, description="Sampling temperature; not sent if unset.")
    reasoning_effort: str | None = Field(None, description="Reasoning effort, such as low; not sent if unset.")
    max_output_tokens: int | None = Field(None, gt=0, description="The cap on one reply; not sent if unset.")
    timeout: float = Field(300, gt=0, description="Seconds for one whole request.")
    attempts: int = Field(4, ge=1, description="Tries for a request that fails for a passing reason.")
    embedding_model: str | None = Field(None, description="A sentence-transformers model to embed with, locally.")

    batch_size: int | None = Field(None, ge=4, description="Most items in one question; if unset, as many as fit.")
    batch_tokens: int = Field(24_000, ge=100, description="Estimated tokens of items in one prompt.")
    max_item_chars: int = Field(8_000, ge=50, description="A longer item is shortened in a prompt that lists many.")
    cross_rounds: int = Field(3, ge=0, le=20, description="Rounds in which survivors meet those of other batches.")
    concurrency: int = Field(4, ge=1, description="Requests in flight at once.")
    requests_per_minute: float | None = Field(None, gt=0, description="The rate limit.")
    max_calls: int | None = Field(None, ge=0, description="End the run as degraded after this many requests.")
    max_tokens: int | None = Field(None, ge=0, description="End the run as degraded at this many tokens.")

    cache_dir: Path | None = Field(None, description="Where caches live; your user cache folder if unset.")
    cache_embeddings: bool = Field(
        True, description="Keep your embedding model's vectors, and a long run's until it ends."
    )
    cache_replies: bool = Field(False, description="Keep usable replies, and reuse them for identical requests.")
    trace: bool = Field(False, description="Allow LangSmith tracing, which sends the items to LangSmith.")

    @field_validator("text_fields", "within", mode="before")
    @classmethod
    def _split_names(cls, value: object) -> object:
        return value.split(",") if isinstance(value, str) else value or ()

    @field_validator("near", mode="before")
    @classmethod
    def _read_distances(cls, value: Any) -> object:
        parts = value.split(",") if isinstance(value, str) else value or {}
        if not isinstance(parts, list | tuple):
            return parts
        if not all("=" in str(part) for part in parts):
            raise ValueError("give a field and a distance, such as line=5")
        return dict(part.rsplit("=", 1) for part in parts)

    @field_validator("themes", mode="before")
    @classmethod
    def _read_themes(cls, value: Any) -> object:
        if isinstance(value, str) and not value.strip().lstrip("-").isdecimal():
            value = value.split(",")
        if isinstance(value, list | tuple):
            return tuple(dict.fromkeys(filter(None, (str(name).strip() for name in value)))) or None
        return value

    @field_validator("band", mode="before")
    @classmethod
    def _read_band(cls, value: Any) -> object:
        if value in (None, "off", "preset"):
            return value or "off"
        try:
            low, high = map(float, value.split(",") if isinstance(value, str) else value)
        except (TypeError, ValueError):
            raise ValueError("give two shares, such as 0.35,0.7, or 'off'") from None
        if not 0 <= low <= high <= 1:
            raise ValueError("the shares must lie between 0 and 1, the lower one first")
        return low, high

    @field_validator("base_url")
    @classmethod
    def _check_url(cls, value: str | None) -> str | None:
        if value is not None and not value.startswith(("http://", "https://")):
            raise ValueError("must start with http:// or https://")
        return value

    @model_validator(mode="after")
    def _check_prompts_dir(self) -> Self:
        if self.prompts_dir and not self.prompts_dir.is_dir():
            raise ValueError(f"prompts_dir {self.prompts_dir} is not a folder")
        return self

    @classmethod
    def of(cls, base: "Settings | None" = None, /, **changes: Any) -> "Settings":
        """`base`, or else the environment, with some fields changed. A bad value is an `InputError`."""
        with explained("setting"):
            return cls(**{**(dict(base) if base else {}), **changes})

    @property
    def survival_band(self) -> Band | None:
        if self.band == "preset":
            return IDEAS_BAND if self.preset == "ideas" else None
        return None if self.band == "off" else self.band

    @property
    def is_evidence_first(self) -> bool:
        """Whether the evidence forms the groups, and a model is asked only about the close calls."""
        return self.cascade or self.strategy == "pairs"

    @property
    def describes(self) -> bool:
        """Whether a run adds names, splits or themes to its result."""
        return bool(self.name_groups or self.split or self.themes)

    def refuse_without_model(self, *names: str) -> None:
        """The local judge would ignore these, and the user would believe that a model had answered."""
        for name in names:
            if getattr(self, name) != Settings.model_fields[name].default:
                raise InputError(f"{name} needs a model: name one with --model, or model= in Python")

    def decisive(self) -> dict[str, Any]:
        """The settings that a resumed run must share with the run that it continues."""
        return self.model_dump(mode="json", exclude=_OPERATIONAL, exclude_defaults=True)


class Options(BaseModel):
    """The settings that a graph's caller may choose for one run. None names a file, a host or a budget."""

    model_config = ConfigDict(extra="forbid")

    id_field: str | None = None
    text_fields: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    near: dict[str, NonNegativeFloat] = {}
    weight_field: str | None = None
    category_field: str | None = None
    preset: Preset = "ideas"
    min_score: float = Field(MIN_SCORE, gt=0, le=1)
    criteria: str = ""
    survivor: Literal["general", "first"] = "general"
    allow_removal: bool = True
    prioritize: bool = True
    rank_by: str = ""
    name_groups: bool = False
    language: str = ""
    split: bool = False
    themes: Themes = None
