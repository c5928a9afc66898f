"""What a checkpoint records of how a run was set up."""

from typing import Any, NotRequired

from typing_extensions import TypedDict  # before Python 3.12, pydantic makes no schema from typing's

from twopass.models.settings import Effort


class Job(TypedDict):
    """Small enough to go to every worker. It names no host, file or key."""

    options: dict[str, Any]
    setup: str
    prompts: NotRequired[str]
    encoder: NotRequired[list[float]]
    effort: NotRequired[Effort]
    is_one_batch: NotRequired[bool]
    audits_first: NotRequired[bool]
    """A cascade's audit had a round of its own."""
    is_narrow: NotRequired[bool]
    """Pass 1 asks about single pairs, and not for groups."""
