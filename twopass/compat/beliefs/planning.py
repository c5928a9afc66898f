"""From a network to the merges that are both judged right and safe."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import regex
from langchain_core.embeddings import Embeddings

from twopass.api import deduplicate
from twopass.chat.budget import Budget
from twopass.compat.belief_settings import AS_CLAIMS, MIN_SCORE
from twopass.compat.beliefs.merging import Merge, Merger, Refusal, apply
from twopass.compat.beliefs.network import Network, reachable
from twopass.contradictions import Contradictions, find_contradictions
from twopass.grouping import grouped
from twopass.models.calls import Call
from twopass.models.settings import Settings
from twopass.result import Result
from twopass.runtime import Model

_is_writable = regex.compile(r"[^\s`\p{Cc}\p{Cs}]+").fullmatch
"""Whether a plan can name this ID. `reasons` reads one only up to a backtick, and would retract another belief."""


@dataclass(frozen=True)
class Plan:
    network: Network
    merges: list[Merge]
    refusals: list[Refusal]
    contradictions: Contradictions
    result: Result
    """The judge's decisions on the IN beliefs, before the network's own checks."""

    @property
    def problem(self) -> str | None:
        """Why the plan may be incomplete. Its merges are safe all the same."""
        return self.contradictions.problem or self.result.problem

    def applied(self) -> Network:
        """The network with every merge made, for those who do not review a plan."""
        return apply(self.network, self.merges)[0]


def plan(
    network: Network,
    *,
    min_score: float = MIN_SCORE,
    model: Model | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    **changes: Any,
) -> Plan:
    """Find the duplicates among the IN beliefs.

    With the local judge, a merge whose pair score is under `min_score` is only noted. The other arguments are those of
    `twopass.deduplicate`.
    """
    settings = Settings.of(settings, **changes | AS_CLAIMS)
    claims = [claim for claim in network.claims() if _is_writable(claim["id"])]
    ids = [claim["id"] for claim in claims]

    contradictions = find_contradictions(claims, model=model, settings=settings, embeddings=embeddings)
    corrections = contradictions.corrections()
    corrections.keep_apart += [pair for nogood in network.nogoods for pair in combinations(nogood, 2)]
    result = deduplicate(
        claims,
        model=model,
        settings=_after_spending(settings, contradictions.calls),
        embeddings=embeddings,
        corrections=corrections,
        prefer=sorted(ids, key=lambda belief: _fitness(belief, network), reverse=True),
    )

    merger = Merger(network)
    for decision in result.decisions:
        if decision.absorbed_into is not None:
            merge = Merge(decision.id, decision.absorbed_into, f"{decision.reason}: {decision.justification}")
            score = None if model or settings.model else decision.similarity
            merger.offer(merge, _doubt(merge, network, contradictions, score, min_score))
    for merge in _merges_among_copies(result, merger):
        merger.offer(merge, _doubt(merge, network, contradictions, None, min_score))
    for stub in filter(network.is_in, filter(_is_writable, network.stubs)):
        if named := _belief_behind(stub, network):
            merger.offer(Merge(stub, merger.home(named), f"A stub for {named}."))
    apart = [each for each in merger.refusals if merger.home(each.merge.loser) != merger.home(each.merge.survivor)]
    return Plan(network, merger.merges, apart, contradictions, result)


def _merges_among_copies(result: Result, merger: Merger) -> Iterator[Merge]:
    """Yield other safe merges among copies, for those that the chosen survivor could not take."""
    copies = grouped((d.absorbed_into, d.id) for d in result.decisions if d.absorbed_into and d.similarity == 1)
    for survivor, members in copies.items():
        for loser, into in permutations([survivor, *members], 2):
            if loser not in {merge.survivor for merge in merger.merges} and merger.could_take(loser, into):
                yield Merge(loser, into, "duplicate: The two say the same.")


def _fitness(name: str, network: Network) -> tuple[int, bool, int, str]:
    """Rank a belief as a survivor: the most widely visible first, then a premise, then the one most often named."""
    belief = network.beliefs[name]
    return -len(belief.access_tags), not belief.justifications, network.dependents(name), name


def _doubt(
    merge: Merge, network: Network, contradictions: Contradictions, score: float | None, min_score: float
) -> str | None:
    """Return a reason to refuse a merge that the judge made, if any. `score` is None if the judge was a model."""
    if merge.loser in contradictions.unchecked or merge.survivor in contradictions.unchecked:
        return "the two were not checked for a contradiction"
    if score is None or score == 1:
        return None
    if score < min_score:
        return f"their pair score of {score:.2f} is under {min_score:g}"
    if merge.survivor in reachable(network.rests_on, [merge.loser]):
        return "a conclusion echoes the words of what it rests on, and may well say more"
    return None


def _belief_behind(stub: str, network: Network) -> str | None:
    """The first real IN belief that the stub names, directly or through other IN stubs."""
    waiting, seen = [stub], set()
    for belief in waiting:
        if network.is_in(belief) and belief not in seen:
            if belief not in network.stubs and _is_writable(belief):
                return belief
            seen.add(belief)
            waiting += network.stubs.get(belief, ())
    return None


def _after_spending(settings: Settings, calls: list[Call]) -> Settings:
    """Subtract these calls from the limits, so that one budget covers both of the plan's runs."""
    spent = Budget.after(calls)
    limits = {"max_calls": (settings.max_calls, spent.calls), "max_tokens": (settings.max_tokens, spent.tokens)}
    left = {name: max(limit - used, 0) for name, (limit, used) in limits.items() if limit is not None}
    return Settings.of(settings, **left)
