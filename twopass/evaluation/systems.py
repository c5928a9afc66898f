"""The systems that can be evaluated, by name."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from twopass.api import adeduplicate
from twopass.chat.caller import Caller
from twopass.chat.protocol import Chat
from twopass.chat.threads import in_thread
from twopass.errors import InputError
from twopass.evaluation import baselines, cosine, semhash
from twopass.evaluation.cases import Case
from twopass.evaluation.trials import SystemOutput
from twopass.models.settings import Settings, Strategy
from twopass.runtime import caller_for

RunSystem = Callable[[Case, Chat | None, Settings], Awaitable[SystemOutput]]


@dataclass(frozen=True)
class System:
    name: str
    run: RunSystem
    model: Literal["optional", "required", "never"]


def twopass_system(name: str = "twopass", **changes: Any) -> System:
    """twopass, with some of `deduplicate`'s arguments changed."""

    async def run(case: Case, chat: Chat | None, settings: Settings) -> SystemOutput:
        return SystemOutput.of(await adeduplicate(**case.inputs | changes, model=chat, settings=settings))

    return System(name, run, "required" if changes.keys() & {"strategy", "cascade"} else "optional")


def system_named(name: str) -> System:
    kind, _, threshold = name.partition(":")
    if kind == "semhash":
        semhash.check_installed()
        value = _threshold(name, threshold or semhash.DEFAULT_THRESHOLD)
        return System(name, lambda case, _chat, _settings: in_thread(partial(semhash.semhash, case, value)), "never")
    if kind == "minilm":
        value = _threshold(name, threshold or cosine.DEFAULT_THRESHOLD)
        return System(name, lambda case, _, s: in_thread(partial(cosine.minilm, case, value, s.models_dir)), "never")
    if name not in SYSTEMS:
        others = "semhash[:THRESHOLD] and minilm[:THRESHOLD]"
        raise InputError(f"there is no system {name!r}; the systems are {', '.join(SYSTEMS)}, {others}")
    return SYSTEMS[name]


def _threshold(name: str, given: str | float) -> float:
    try:
        value = float(given)
    except ValueError:
        raise InputError(f"the threshold in {name!r} is not a number") from None
    if not 0 <= value <= 1:
        raise InputError(f"the threshold in {name!r} must lie between 0 and 1")
    return value


def _baseline(name: str, ask: Callable[[Case, Caller], Awaitable[SystemOutput]]) -> System:
    async def run(case: Case, chat: Chat | None, settings: Settings) -> SystemOutput:
        assert chat is not None
        return await ask(case, caller_for(chat, settings))

    return System(name, run, "required")


_STRATEGIES: tuple[Strategy, ...] = ("clusters", "mechanism", "pairs")
SYSTEMS = {
    system.name: system
    for system in (
        twopass_system(),
        *(twopass_system(f"twopass-{strategy}", strategy=strategy) for strategy in _STRATEGIES),
        twopass_system("twopass-cascade", cascade=True),
        _baseline("single-call", baselines.single_call),
        _baseline("groups", baselines.duplicate_groups),
        _baseline("per-item", baselines.per_item),
    )
}
