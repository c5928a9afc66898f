"""What a checkpoint records of how a run was set up."""

from typing import Any, NotRequired

from typing_extensions import TypedDict  # before Python 3.12, pydantic makes no schema from typing's

from twopass.models.settings import Effort


class Job(TypedDict):
    """Small enough to go to every worker. It names no host, file or key."""

    options: dict[str, Any]
    setup: str
    """A digest of the settings and the judge's name."""
    prompts: str
    encoder: list[float]
    effort: NotRequired[Effort]
    is_one_batch: NotRequired[bool]
    """The list is short and fits one batch, so its requests are capped."""
