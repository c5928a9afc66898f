"""Which merges a network can take, and the network after them."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from twopass.compat.beliefs.network import Network, reachable
from twopass.errors import InputError
from twopass.models.links import end_of


@dataclass(frozen=True)
class Merge:
    loser: str
    survivor: str
    why: str = ""


@dataclass(frozen=True)
class Refusal:
    merge: Merge
    reason: str

    def __str__(self) -> str:
        return f"{self.merge.loser} into {self.merge.survivor}: {self.reason}"


class Merger:
    """Takes merges one at a time, and checks each against the network as the earlier ones have left it.

    Both beliefs are IN and will stay so, and therefore swapping one for the other changes no other truth value.
    """

    def __init__(self, network: Network) -> None:
        self.merges: list[Merge] = []
        self.refusals: list[Refusal] = []
        self._network = network
        self._into: dict[str, str] = {}
        # A merge adds an edge from loser to survivor and removes none, so any part of a safe plan is safe too.
        self._rests_on = dict(network.rests_on)

    def offer(self, merge: Merge, doubt: str | None = None) -> None:
        """Take a merge if it is safe, or else record why not. `doubt` is the caller's own reason to refuse it."""
        if reason := self._objection(merge.loser, merge.survivor) or doubt:
            self.refusals.append(Refusal(merge, reason))
        else:
            self.merges.append(merge)
            self._into[merge.loser] = merge.survivor
            self._rests_on[merge.loser] = {*self._rests_on[merge.loser], merge.survivor}

    def could_take(self, loser: str, survivor: str) -> bool:
        return self._objection(loser, survivor) is None

    def home(self, belief: str) -> str:
        """The belief that now stands for this one."""
        return end_of(belief, self._into)

    def _objection(self, loser: str, survivor: str) -> str | None:
        network = self._network
        if loser == survivor:
            return "a belief cannot be merged into itself"
        for belief in (loser, survivor):
            if not network.is_in(belief):
                return f"{belief} is not IN"
            if belief in network.machinery:
                return f"{belief} is a challenge, a defense, a defeater or an agent's switch"
            if belief in self._into:
                return f"{belief} has already gone into {self._into[belief]}"
            if belief in network.unsettled:
                return f"the truth value of {belief} may be stale; run `reasons propagate` and export again"
        if network.beliefs[loser].stands_in_for_others:
            return f"{loser} supersedes or summarizes other beliefs, and {survivor} would not"
        if survivor in network.stubs and loser not in network.stubs:
            return "a stub cannot replace a real belief"
        if any({loser, survivor} <= set(map(self.home, nogood)) for nogood in network.nogoods):
            return "a nogood records that the two cannot hold together"
        if loser in reachable(self._rests_on, [survivor]):
            return f"{survivor} would rest on itself"
        if loser in network.stubs and not network.dependents(loser):  # it states no fact that could be lost
            return None
        if not network.is_as_visible(survivor, loser):
            return f"some who may see {loser} may not see {survivor}"
        if not network.is_as_supported(survivor, loser):
            return f"{survivor} could go OUT while {loser} would still hold"
        return None


def apply(network: Network, merges: Iterable[Merge]) -> tuple[Network, list[Refusal]]:
    """Return a new network with the safe merges made, and the merges that were refused."""
    merger = Merger(network)
    for merge in merges:
        if unknown := next((name for name in (merge.survivor, merge.loser) if name not in network.beliefs), None):
            raise InputError(f"the plan names {unknown!r}, which is not in the network")
        merger.offer(merge)

    export = copy.deepcopy(network.export)
    for node in export["nodes"].values():
        for justification in node.get("justifications", ()):
            _redirect(justification, merger)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for merge in merger.merges:
        node = export["nodes"][merge.loser]
        metadata = {**(node.get("metadata") or {}), "retract_reason": f"Merged into {merger.home(merge.loser)}"}
        node.update(truth_value="OUT", metadata=metadata, retracted_at=now, updated_at=now)
    return Network(export), merger.refusals


def _redirect(justification: dict[str, Any], merger: Merger) -> None:
    for side in ("antecedents", "outlist"):
        references = justification.get(side, [])
        if (homes := [merger.home(reference) for reference in references]) != references:
            justification[side] = list(dict.fromkeys(homes))
