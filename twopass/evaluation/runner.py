"""Runs systems × models × lists × repeats, concurrently."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from twopass.chat.protocol import Chat
from twopass.chat.providers import named_chat
from twopass.errors import InputError
from twopass.evaluation.cases import Case
from twopass.evaluation.recordings import ReplayedChat
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.systems import System, system_named
from twopass.evaluation.trials import Provenance, SystemOutput, Trial
from twopass.judges.llm.prompts import Prompts
from twopass.migrations import may_hold_old_prompts
from twopass.models.settings import Settings

LOCAL, SIMULATED = "local", "simulated"
_WITHOUT_A_MODEL = {"criteria": "", "prompts_dir": None, "cascade": False}


@dataclass(frozen=True)
class PlannedTrial:
    """A trial that is yet to run."""

    system: System
    case: Case
    model: str = LOCAL
    chat: Chat | None = None
    repeat: int = 0
    evidence: Provenance = "measured"
    recorded: Trial | None = None

    @property
    def name(self) -> str:
        return f"{self.system.name} / {self.model}"

    @property
    def is_live(self) -> bool:
        return self.chat is not None and self.evidence == "measured"


def plan_grid(
    systems: Sequence[System], models: Sequence[str], cases: Sequence[Case], repeats: int, settings: Settings
) -> Iterator[PlannedTrial]:
    chats = {name: named_chat(name, settings) for name in models if name not in (LOCAL, SIMULATED)}
    Prompts(settings)  # a faulty prompt file is bad input, and not a failure of every run
    for system in systems:
        usable = [name for name in models if name != LOCAL or system.model != "required"]
        if not usable:
            raise InputError(f"the system {system.name!r} needs a model: name one with --model")
        for model, case, repeat in product([LOCAL] if system.model == "never" else usable, cases, range(repeats)):
            if model == SIMULATED:
                chat = SimulatedChat(case.shuffled(repeat), max_item_chars=settings.max_item_chars)
                yield PlannedTrial(system, case, model, chat, repeat, "simulated")
            else:
                yield PlannedTrial(system, case, model, chats.get(model), repeat)


def plan_replay(recording: Sequence[Trial], cases: Sequence[Case]) -> Iterator[PlannedTrial]:
    """Plan the recorded trials again, to run through today's code with the recorded replies."""
    case_of = {case.name: case for case in cases}
    for trial in (trial for trial in recording if trial.case in case_of):
        system, case = system_named(trial.system), case_of[trial.case]
        if trial.model == LOCAL:
            yield PlannedTrial(system, case, repeat=trial.repeat)
        else:
            evidence: Provenance = "simulated" if trial.evidence == "simulated" else "replayed"
            chat = ReplayedChat(trial.model, trial.output.calls)
            yield PlannedTrial(system, case, trial.model, chat, trial.repeat, evidence, trial)


async def run_trials(
    plans: Sequence[PlannedTrial], settings: Settings, jobs: int = 4, on_trial: Callable[[Trial], None] | None = None
) -> list[Trial]:
    slots = asyncio.Semaphore(jobs)
    # Each plan brings its own chat and strategy. The rate limit is for the whole evaluation: the jobs share it out.
    rate = settings.requests_per_minute and settings.requests_per_minute / jobs
    shared = {"model": None, "base_url": None, "strategy": Settings.model_fields["strategy"].default}

    async def run(position: int, plan: PlannedTrial) -> Trial:
        own = {"requests_per_minute": rate if plan.is_live else None, **({} if plan.chat else _WITHOUT_A_MODEL)}
        async with slots:
            trial = await _run(plan, settings.model_copy(update=shared | own), position)
            if on_trial:
                on_trial(trial)
            if rate and plan.is_live and position + jobs < len(plans):
                await asyncio.sleep(60 / rate)  # the next run's limiter lets its first request through at once
        return trial

    return list(await asyncio.gather(*(run(position, plan) for position, plan in enumerate(plans))))


async def _run(plan: PlannedTrial, settings: Settings, position: int) -> Trial:
    started = time.perf_counter()
    try:
        output = await plan.system.run(plan.case.shuffled(plan.repeat), plan.chat, settings)
    except Exception as error:  # one system's crash must not cost the others their paid runs
        output = SystemOutput(status="failed", error=f"{type(error).__name__}: {error}")
    if plan.recorded and isinstance(plan.chat, ReplayedChat) and plan.chat.missed:
        is_whole = {row.id for row in plan.recorded.output.rows} == set(plan.case.ids)
        if is_whole and may_hold_old_prompts(plan.recorded.version):
            return plan.recorded.model_copy(update={"position": position, "evidence": plan.evidence})
        output.status = "failed"
    return Trial.of(
        output,
        system=plan.system.name,
        model=plan.model,
        case=plan.case.name,
        repeat=plan.repeat,
        position=position,
        evidence=plan.evidence,
        seconds=(plan.recorded and plan.recorded.seconds) or time.perf_counter() - started,
    )
