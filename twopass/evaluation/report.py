"""Trials summed up by system, and two systems compared."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

from pydantic import BaseModel

from twopass.errors import InputError
from twopass.evaluation.cases import Case
from twopass.evaluation.metrics import METRICS, Figure, figure, pooled, share
from twopass.evaluation.scoring import Tally, count, homes, merged_pairs
from twopass.evaluation.trials import Provenance, Trial
from twopass.grouping import grouped
from twopass.migrations import may_hold_old_prompts

Price = tuple[float, float]
"""Dollars for a million input tokens, and for a million output tokens."""
_FROM_DECISIONS = (
    "{} run(s) were recorded by an earlier release, whose prompts differ. "
    "They are replayed from the decisions that the recording holds, and not through today's code."
)


class Summary(BaseModel):
    """One system's scores, and its mean spending for a run. Failed runs count in the spending, and in no score."""

    name: str
    evidence: Provenance
    from_elsewhere: bool = False
    lists: int
    """Those with at least one scored run."""
    runs: int
    failed: int
    degraded: int
    broken_runs: int
    broken_links: int
    scores: dict[str, Figure]
    priority_by_category: dict[str, Figure]
    calls: float | None
    input_tokens: float | None
    output_tokens: float | None
    cost: float | None
    seconds: float | None
    first_error: str | None


class Comparison(BaseModel):
    """`first` minus `second`, on the lists and repeats that both finished."""

    first: str
    second: str
    lists: int
    differences: dict[str, Figure]


class Report(BaseModel):
    lists: list[str]
    systems: list[Summary]
    comparison: Comparison | None = None
    notes: list[str] = []


def summarise(
    trials: Sequence[Trial],
    cases: Sequence[Case],
    prices: Mapping[str, Price] | None = None,
    compare: tuple[str, str] | None = None,
) -> Report:
    """Score the trials by system, and compare two systems: those in `compare`, or else the first two."""
    case_of = {case.name: case for case in cases}
    by_name = grouped((trial.name, trial) for trial in trials)
    names = [pick(wanted, list(by_name)) for wanted in compare] if compare else list(by_name)[:2]
    old = sum(may_hold_old_prompts(trial.version) and not trial.from_elsewhere for trial in trials)
    return Report(
        lists=sorted({trial.case for trial in trials}),
        systems=[_summary(own, case_of, prices or {}) for own in by_name.values()],
        comparison=_compare(by_name[names[0]], by_name[names[1]], case_of) if len(names) == 2 else None,
        notes=[_FROM_DECISIONS.format(old)] if old else [],
    )


def pick(wanted: str, names: Sequence[str]) -> str:
    """Return the one name that is `wanted`, or has it as its system or its model."""
    matches = [name for name in names if wanted in (name, *name.split(" / ", 1))]
    if len(matches) != 1:
        raise InputError(f"{wanted!r} must name exactly one of: {'; '.join(names)}")
    return matches[0]


def _summary(trials: list[Trial], cases: Mapping[str, Case], prices: Mapping[str, Price]) -> Summary:
    by_list = list(_counts_by_list(_finished(trials), cases).values())
    total = pooled(by_list)
    categories = sorted(name.partition(":")[2] for name in total if name.startswith("ranked:"))
    by_category = {name: figure(share(f"ranked_right:{name}", f"ranked:{name}"), by_list) for name in categories}
    statuses = Counter(trial.output.status for trial in trials)

    def mean(field: str) -> float | None:
        values = [value for trial in trials if (value := getattr(trial, field)) is not None]
        return fmean(values) if values else None

    costs = [_cost(trial, prices) for trial in trials if trial.input_tokens is not None]
    return Summary(
        name=trials[0].name,
        evidence=trials[0].evidence,
        from_elsewhere=trials[0].from_elsewhere,
        lists=len(by_list),
        runs=len(trials),
        failed=statuses["failed"],
        degraded=statuses["degraded"],
        broken_runs=total["broken_runs"],
        broken_links=total["broken_links"],
        scores=_defined({name: figure(ratio, by_list) for name, ratio in METRICS.items()}),
        priority_by_category=_defined(by_category),
        calls=mean("calls"),
        input_tokens=mean("input_tokens"),
        output_tokens=mean("output_tokens"),
        cost=fmean(cost or 0 for cost in costs) if costs and None not in costs else None,
        seconds=mean("seconds"),
        first_error=next((trial.output.error for trial in trials if trial.output.status == "failed"), None),
    )


def _cost(trial: Trial, prices: Mapping[str, Price]) -> float | None:
    if price := prices.get(trial.variant or trial.model):
        return (price[0] * (trial.input_tokens or 0) + price[1] * (trial.output_tokens or 0)) / 1e6
    return 0 if trial.calls == 0 else None


def _compare(first: list[Trial], second: list[Trial], cases: Mapping[str, Case]) -> Comparison:
    sides = _finished(first), _finished(second)
    both = set.intersection(*({(trial.case, trial.repeat) for trial in side} for side in sides))
    one, other = (_counts_by_list([t for t in side if (t.case, t.repeat) in both], cases) for side in sides)
    differences = {name: figure(ratio, list(one.values()), [other[c] for c in one]) for name, ratio in METRICS.items()}
    return Comparison(first=first[0].name, second=second[0].name, lists=len(one), differences=_defined(differences))


def _counts_by_list(trials: list[Trial], cases: Mapping[str, Case]) -> dict[str, Tally]:
    counts = grouped((trial.case, count(cases[trial.case], trial.output.rows)) for trial in trials)
    by_list = {name: pooled(each) for name, each in counts.items()}
    for (name, _), same in grouped(((trial.case, trial.variant), trial) for trial in trials).items():
        merged = [merged_pairs(homes(cases[name].ids, trial.output.rows)) for trial in same if len(same) > 1]
        for one, other in combinations(merged, 2):
            by_list[name].update(stable_pairs=len(one & other), compared_pairs=len(one) + len(other))
    return dict(sorted(by_list.items()))  # the bootstrap must not depend on the order of the runs


def _finished(trials: list[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.output.status != "failed"]


def _defined(figures: dict[str, Figure | None]) -> dict[str, Figure]:
    return {name: value for name, value in figures.items() if value is not None}
