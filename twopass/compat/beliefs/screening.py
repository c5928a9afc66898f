"""Catches proposed beliefs that would bring a retracted one back."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from twopass.api import deduplicate
from twopass.compat.belief_settings import AS_CLAIMS
from twopass.compat.beliefs.network import Network
from twopass.errors import InputError
from twopass.files import read_json, read_text
from twopass.intake.items import ACCEPTED_PREFIX
from twopass.models.validation import explained
from twopass.result import Result

SIMILAR_ID = 0.5

_DERIVED = re.compile(r"^### (?:DERIVE|GATE)(?: \(outlist\))?:? +`?([^\s`]+)`?\s*\n(.+)", re.MULTILINE)


class Proposal(BaseModel):
    id: str
    text: str


@dataclass(frozen=True)
class Match:
    proposal: str
    retracted: str
    by: Literal["id", "meaning"]
    score: float
    """The IDs' Jaccard index, or the texts' pair score."""


@dataclass(frozen=True)
class Screening:
    matches: list[Match]
    """In the proposals' order. A proposal can match in both ways."""
    passed: list[str]
    problem: str | None
    """Why the check by meaning may be incomplete."""


def screen(network: Network, proposals: Iterable[Any] | Mapping[str, str], **changes: Any) -> Screening:
    """Compare proposals, each an `id` and a `text`, with the OUT beliefs. `changes` go to `twopass.deduplicate`."""
    listed = _checked(proposals)
    retracted = network.claims("OUT")
    # By position, since a proposal may reuse the ID of a retracted belief.
    texts, against = [proposal.text for proposal in listed], [claim["text"] for claim in retracted]
    result = deduplicate(texts if against else [], against=against, **changes | AS_CLAIMS)
    by_meaning = dict(_by_meaning(result, listed, [claim["id"] for claim in retracted]))

    tokens = {belief: _tokens(belief) for belief in network.beliefs if not network.is_in(belief)}
    found = [(_by_id(proposal.id, tokens), by_meaning.get(position)) for position, proposal in enumerate(listed)]
    return Screening(
        matches=[match for both in found for match in both if match],
        passed=[proposal.id for proposal, both in zip(listed, found, strict=True) if not any(both)],
        problem=result.problem,
    )


def read_proposals(path: Path | str) -> Any:
    """Read proposals from the Markdown that `reasons derive` writes, or from JSON."""
    if Path(path).suffix.lower() != ".md":
        return read_json(path)
    if not (found := _DERIVED.findall(read_text(path))):
        raise InputError(f"{path} has no ### DERIVE or ### GATE proposal")
    return [{"id": name, "text": text} for name, text in found]


def _checked(proposals: Any) -> list[Proposal]:
    if isinstance(proposals, Mapping):
        proposals = [{"id": name, "text": text} for name, text in proposals.items()]
    with explained("proposal"):
        return TypeAdapter(list[Proposal]).validate_python(proposals, from_attributes=True)


def _by_meaning(result: Result, proposals: list[Proposal], retracted: list[str]) -> Iterator[tuple[int, Match]]:
    for position, decision in enumerate(result.decisions):
        if decision.into_accepted and decision.absorbed_into:
            belief = retracted[int(decision.absorbed_into.removeprefix(ACCEPTED_PREFIX))]
            yield position, Match(proposals[position].id, belief, "meaning", decision.similarity or 0)


def _by_id(proposal: str, retracted: Mapping[str, set[str]]) -> Match | None:
    own = _tokens(proposal)
    scores = {belief: len(own & tokens) / (len(own | tokens) or 1) for belief, tokens in retracted.items()}
    best = max(scores, key=lambda belief: (scores[belief], belief == proposal), default=None)
    return None if best is None or scores[best] < SIMILAR_ID else Match(proposal, best, "id", round(scores[best], 3))


def _tokens(belief: str) -> set[str]:
    return set(re.findall(r"[^-:]+", belief.lower()))
