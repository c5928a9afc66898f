"""Finds the survivors that the evidence would have merged."""

from collections.abc import Iterator

from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.verdicts import Pair

ALIKE = 0.6
"""Two survivors that score more are asked about, even if the evidence has them in different groups."""
CLOSE = 0.15
"""The same where the evidence goes first, since the model has then seen neither."""


def near_misses(resolution: Resolution, matcher: Matcher, alike_from: float | None) -> Iterator[Diagnostic]:
    """Pair each survivor with the survivor of its own group in the evidence, or else with one that is alike."""
    kept = [item for item in resolution.standing if item in resolution.given]
    pairs = [pair for item in kept for pair in _parted_from(item, resolution, matcher)]
    pairs += _alike(kept, [*resolution.fixed, *kept], matcher, alike_from) if alike_from else []
    for item, other in resolution.open_pairs(pairs):
        yield diagnostic("survivors_overlap", [item, other], f"{item!r} and {other!r} both survive, but look alike.")


def _parted_from(item: str, resolution: Resolution, matcher: Matcher) -> list[Pair]:
    """Pair an item with the survivor of the first of its evidence's group that went elsewhere."""
    leader, *members = matcher.group_of(item)
    homes = (resolution.home(mate) for mate in (members if item == leader else [leader]))
    return [(item, home) for home in homes if home and home != item and resolution.is_decided(home)][:1]


def _alike(items: list[str], among: list[str], matcher: Matcher, min_score: float) -> list[Pair]:
    matches = matcher.closest(items, among, 1)
    close = [(item, other) for item in items for other, score in matches[item] if score >= min_score]
    found = zip(close, matcher.evidence(close), strict=True)
    return [pair for pair, each in found if each.score >= min_score and not each.reading.splits]
