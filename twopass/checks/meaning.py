"""Verdicts that similarity finds hard to believe. It only nominates: the judge decides."""

from collections import Counter
from collections.abc import Iterator

from twopass.checks.ledger import Ledger
from twopass.models.findings import Doubt, doubt
from twopass.similarity.likeness import Likeness

UNLIKE = 0.1
"""An absorption that scores less is asked about."""
ALIKE = 0.6
"""Two survivors that score more are asked about, even if they fell into different clusters."""
_COLLAPSE_FROM = 4
_COLLAPSE_SHARE = 0.25


def doubtful_absorptions(ledger: Ledger, likeness: Likeness) -> Iterator[Doubt]:
    pairs = ledger.unconfirmed_links
    strangers = [(item, into) for item, into in pairs if not likeness.together(item, into)]
    scores = dict(zip(strangers, likeness.scores(strangers), strict=True))
    swallowed = Counter(into for _, into in strangers)
    too_many = max(_COLLAPSE_FROM, _COLLAPSE_SHARE * min(len(ledger.free), 60))
    for item, into in pairs:
        if scores.get((item, into), 1) < UNLIKE:
            yield doubt("unlike_absorption", [item, into], f"{item!r} was absorbed into {into!r}, which is unlike it.")
        elif (item, into) in scores and swallowed[into] >= too_many:
            yield doubt("collapse", [item, into], f"{item!r} is one of {swallowed[into]} loose matches for {into!r}.")
        elif into not in ledger.fixed and _looks_reversed(item, into, ledger, likeness):
            yield doubt("wrong_direction", [item, into], f"{item!r} looks broader than {into!r}, which absorbed it.")


def _looks_reversed(item: str, into: str, ledger: Ledger, likeness: Likeness) -> bool:
    is_subset = ledger.given[item]["reason"] == "subset"
    if ledger.settled.has(into):
        return False
    return likeness.should_yield(into, item) or (is_subset and likeness.has_narrower_heading(into, item))


def doubtful_removals(ledger: Ledger, likeness: Likeness) -> Iterator[Doubt]:
    """What is kept cannot have an irrelevant twin: one of the two verdicts is wrong."""
    if ledger.unconfirmed_removals:
        kept = {likeness.cluster_of(item): item for item in (*ledger.standing, *ledger.fixed)}
        for item in ledger.unconfirmed_removals:
            if twin := kept.get(likeness.cluster_of(item)):
                yield doubt("removed_twin", [item, twin], f"{item!r} was removed, but is much like the kept {twin!r}.")


def overlapping_survivors(ledger: Ledger, likeness: Likeness) -> Iterator[Doubt]:
    standing = ledger.standing
    everyone = [*ledger.fixed, *standing]
    leaders: dict[int, str] = {}
    for item in sorted(everyone, key=lambda item: (item not in ledger.fixed, likeness.places[item])):
        leaders.setdefault(likeness.cluster_of(item), item)
    pairs = [(item, leader) for item in standing if (leader := leaders[likeness.cluster_of(item)]) != item]
    closest, alike = likeness.closest(standing, everyone, 1), likeness.space.raised(ALIKE)
    close = [(item, other) for item, matches in closest.items() for other, score in matches if score >= alike]
    pairs += [pair for pair, score in zip(close, likeness.scores(close), strict=True) if score >= alike]

    seen = {frozenset(pair) for pair in ledger.keep_apart}
    for item, other in pairs:
        both_looked_at = ledger.settled.has(item) and (ledger.settled.has(other) or other in ledger.fixed)
        if frozenset((item, other)) not in seen and not both_looked_at and not ledger.settled.has(item, other):
            seen.add(frozenset((item, other)))
            yield doubt("survivors_overlap", [item, other], f"{item!r} and {other!r} both survive, but look alike.")
