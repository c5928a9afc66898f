"""Merges that the judge's own profiles of the two items speak against."""

from collections.abc import Iterator, Mapping

from twopass.checks.resolution import Resolution
from twopass.evidence.text.english import STOP_WORDS
from twopass.evidence.text.words import stems, words_in
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.verdicts import Profile

_DECIDING = ("actor", "mechanism", "effect")


def unlike_profiles(resolution: Resolution, profiles: Mapping[str, Profile]) -> Iterator[Diagnostic]:
    """Find the merges of items whose actor, mechanism or effect differs."""
    for item, into in resolution.unconfirmed_links if profiles else ():
        ours, theirs = profiles.get(item, {}), profiles.get(into, {})
        if trait := next((each for each in _DECIDING if _differ(ours.get(each, ""), theirs.get(each, ""))), None):
            message = f"{item!r} was absorbed into {into!r}, but its {trait} is {ours[trait]!r}, not {theirs[trait]!r}."
            yield diagnostic("other_profile", [item, into], message)


def _differ(one: str, other: str) -> bool:
    """Say whether each has a word that the other lacks. "Council" and "the town council" do not."""
    ours, theirs = ({*stems([word for word in words_in(text) if word not in STOP_WORDS])} for text in (one, other))
    return bool(ours - theirs and theirs - ours)
