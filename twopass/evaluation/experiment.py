"""What one evaluation will run and score, gathered from its three sources and checked before anything is spent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from twopass.errors import InputError
from twopass.evaluation.cases import Case
from twopass.evaluation.recordings import read_recording, read_runs, recorded_trials
from twopass.evaluation.runner import LOCAL, PlannedTrial, plan_grid, plan_replay
from twopass.evaluation.systems import system_named
from twopass.evaluation.trials import Trial
from twopass.models.settings import Settings


@dataclass
class Experiment:
    cases: Sequence[Case]
    plans: list[PlannedTrial] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    """Runs that were made elsewhere."""
    notes: list[str] = field(default_factory=list)

    def add_grid(self, systems: Sequence[str], models: Sequence[str], repeats: int, settings: Settings) -> None:
        if not (models or settings.model):
            settings.refuse_without_model("base_url", "criteria", "prompts_dir")
        models = list(dict.fromkeys(models)) or [settings.model or LOCAL]
        chosen = dict.fromkeys(systems) or (["twopass"] if models == [LOCAL] else ["twopass", "single-call"])
        plans = list(plan_grid([system_named(name) for name in chosen], models, self.cases, repeats, settings))
        self._check_new(plan.name for plan in plans)
        self.plans += plans

    def add_replay(self, path: Path) -> None:
        recording = read_recording(path)
        self._note_other_lists(path, [trial.case for trial in recording])
        plans = list(plan_replay(recording, self.cases))
        self._check_new(plan.name for plan in plans)
        self.plans += plans

    def add_recorded(self, path: Path, *, by_model: bool) -> None:
        runs, known = read_runs(path), {case.name for case in self.cases}
        self._note_other_lists(path, [run.list for run in runs])
        trials = list(recorded_trials((run for run in runs if run.list in known), self.cases, by_model=by_model))
        self._check_new(trial.name for trial in trials)
        self.trials += trials

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(plan.name for plan in self.plans), *(trial.name for trial in self.trials)]))

    @property
    def models(self) -> list[str]:
        return sorted({plan.model for plan in self.plans} | {trial.variant for trial in self.trials})

    @property
    def lists(self) -> set[str]:
        return {plan.case.name for plan in self.plans} | {trial.case for trial in self.trials}

    def _check_new(self, names: Iterable[str]) -> None:
        if twice := sorted(set(names).intersection(self.names)):
            raise InputError(
                f"{twice[0]!r} would be both read from a file and run, and the two pooled; "
                "--system and --model add new runs to those of --replay and --recorded"
            )

    def _note_other_lists(self, path: Path, lists: Sequence[str]) -> None:
        known = {case.name for case in self.cases}
        others = [name for name in lists if name not in known]
        if len(others) == len(lists):
            raise InputError(f"{path} was made on other lists, such as {others[0]!r}; give the folder that holds them")
        if others:
            self.notes.append(f"Left out: {len(others)} run(s) in {path.name} on other lists, such as {others[0]!r}.")
