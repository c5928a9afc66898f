"""A network as `reasons export` writes it."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from twopass.compat.beliefs.stubs import names_in_stub
from twopass.errors import InputError
from twopass.files import read_json
from twopass.grouping import grouped

_MACHINERY_KEYS = {"challenge_target", "defense_target", "defeats_node", "scope_of"}
_AGENT_ROLES = ("agent_premise", "agent_inactive")
_AGENT_SWITCH = re.compile(r":(?:in)?active$")
_CHALLENGE = re.compile(r"(?:^|:)(?:challenge|defense)-")


class Justification(BaseModel):
    type: str = "SL"
    antecedents: list[str] = []
    outlist: list[str] = []


class Belief(BaseModel):
    text: str = ""
    truth_value: Literal["IN", "OUT"] = "IN"
    justifications: list[Justification] = []
    metadata: dict[str, Any] | None = None

    @property
    def access_tags(self) -> set[str]:
        """The tags that one must all hold to see this belief."""
        tags = (self.metadata or {}).get("access_tags") or []
        return set(map(str, tags)) if isinstance(tags, list) else {str(tags)}

    @property
    def is_marked_as_machinery(self) -> bool:
        metadata = self.metadata or {}
        return not _MACHINERY_KEYS.isdisjoint(metadata) or metadata.get("role") in _AGENT_ROLES

    @property
    def stands_in_for_others(self) -> bool:
        """Whether it supersedes or summarizes others. A merge would not move that record to the survivor."""
        return any((self.metadata or {}).get(key) for key in ("supersedes", "summarizes"))

    @property
    def references(self) -> list[str]:
        return [name for each in self.justifications for name in (*each.antecedents, *each.outlist)]


class _Nogood(BaseModel):
    nodes: list[str] = []


class _Export(BaseModel):
    nodes: dict[str, Belief]
    nogoods: list[_Nogood] = []


class Network:
    """A checked view of an export, which it never changes."""

    def __init__(self, export: Any, name: str = "the network") -> None:
        checked = _check(export, name)
        self.export: dict[str, Any] = export
        self.beliefs = dict(sorted(checked.nodes.items()))
        self.nogoods = [nogood.nodes for nogood in checked.nogoods]
        """Sets of beliefs that are on record as unable to hold together."""

    @classmethod
    def read(cls, path: Path | str) -> Self:
        return cls(read_json(path), str(path))

    def is_in(self, belief: str) -> bool:
        return belief in self.beliefs and self.beliefs[belief].truth_value == "IN"

    def dependents(self, belief: str) -> int:
        """How many beliefs name this one, as an antecedent or in an outlist."""
        return len(self._supports.get(belief, ()))

    def is_as_visible(self, belief: str, other: str) -> bool:
        """Whether all who may see `other` may see `belief`, also once tags are inherited from what each rests on."""
        own, others = self.beliefs[belief].access_tags, self.beliefs[other].access_tags
        return own <= others and self._traced_tags(belief) <= self._traced_tags(other)

    def is_as_supported(self, belief: str, other: str) -> bool:
        """Whether `belief` stays IN for as long as `other` would, whatever else is retracted or asserted."""
        ours, theirs = self.beliefs[belief].justifications, self.beliefs[other].justifications

        def follows_from(grounds: Justification) -> bool:
            return belief in grounds.antecedents or any(
                set(own.antecedents) <= set(grounds.antecedents) and set(own.outlist) <= set(grounds.outlist)
                for own in ours
            )

        return not ours or (bool(theirs) and all(map(follows_from, theirs)))

    def claims(self, truth_value: Literal["IN", "OUT"] = "IN") -> list[dict[str, str]]:
        """The beliefs that say something, as items for twopass. Stubs and machinery do not."""
        silent = self.stubs.keys() | self.machinery
        return [
            {"id": name, "text": belief.text}
            for name, belief in self.beliefs.items()
            if belief.truth_value == truth_value and name.strip() and belief.text.strip() and name not in silent
        ]

    @cached_property
    def machinery(self) -> set[str]:
        """The nodes that `reasons` makes to switch other beliefs: challenges, defenses, defeaters and agents' switches.

        Such a node means what it switches, whatever its text. Where an import has lost the metadata, its ID tells.
        """
        outlisted = {name for b in self.beliefs.values() for each in b.justifications for name in each.outlist}
        return {
            name
            for name, belief in self.beliefs.items()
            if belief.is_marked_as_machinery
            or _AGENT_SWITCH.search(name)
            or (name in outlisted and _CHALLENGE.search(name))
        }

    @cached_property
    def stubs(self) -> dict[str, list[str]]:
        """Each stub, with the IDs that it names."""
        named = {name: names_in_stub(belief.text, self.beliefs) for name, belief in self.beliefs.items()}
        return {name: names for name, names in named.items() if names is not None and name not in self.machinery}

    @cached_property
    def rests_on(self) -> dict[str, set[str]]:
        """Each belief's antecedents and outlist entries."""
        return {name: set(belief.references) for name, belief in self.beliefs.items()}

    @cached_property
    def _supports(self) -> dict[str, list[str]]:
        return grouped((ground, name) for name, grounds in self.rests_on.items() for ground in grounds)

    @cached_property
    def unsettled(self) -> set[str]:
        """Beliefs that `reasons propagate` could change: those stored IN without support, and all that rest on them.

        One that is stored OUT despite its support is not stale: `reasons import-json` takes it as retracted.
        """
        stale = [name for name, belief in self.beliefs.items() if self.is_in(name) and not self._is_supported(belief)]
        return reachable(self._supports, stale)

    def _traced_tags(self, belief: str) -> set[str]:
        grounds = reachable(self._antecedents, [belief]) & self.beliefs.keys()
        return {tag for name in grounds for tag in self.beliefs[name].access_tags}

    @cached_property
    def _antecedents(self) -> dict[str, list[str]]:
        return {name: [a for each in b.justifications for a in each.antecedents] for name, b in self.beliefs.items()}

    def _is_supported(self, belief: Belief) -> bool:
        return not belief.justifications or any(
            each.type in ("SL", "CP")
            and all(map(self.is_in, each.antecedents))
            and not any(map(self.is_in, each.outlist))
            for each in belief.justifications
        )


def reachable(edges: Mapping[str, Iterable[str]], starts: Iterable[str]) -> set[str]:
    found = set(layer := set(starts))
    while layer := {to for name in layer for to in edges.get(name, ())} - found:
        found |= layer
    return found


def _check(export: Any, name: str) -> _Export:
    if not isinstance(export, dict):
        raise InputError(f'{name} is not a `reasons export` file: it must be an object with "nodes"')
    try:
        return _Export.model_validate(export)
    except ValidationError as error:  # `explained` would leave out the belief's ID, which is how to find the fault
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"{name} is not a `reasons export` file: {place}: {fault['msg']}") from None
