"""Counts what an answer got right. Counts are pooled over lists before any ratio is taken."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from twopass.evaluation.cases import Case, UnorderedPair
from twopass.evaluation.trials import GivenDecision
from twopass.grouping import grouped
from twopass.models.links import ends_of

Tally = Counter[str]
"""Named counts, such as `right_pairs`, from which the metrics are worked out."""


def homes(ids: Iterable[str], rows: Sequence[GivenDecision]) -> dict[str, str | None]:
    """Map each item to the survivor at the end of its links. One with no row survives; a removal or cycle has none."""
    items, last_rows = list(ids), {row.id: row for row in rows}.values()
    ends = ends_of({row.id: row.absorbed_into or row.id for row in last_rows if row.decision == "absorb"})
    survivors = set(items) - {row.id for row in last_rows if row.decision in ("absorb", "remove")}
    return {item: end if (end := ends.get(item, item)) in survivors else None for item in items}


def merged_pairs(home_of: Mapping[str, str | None]) -> set[UnorderedPair]:
    clusters = grouped((home, item) for item, home in home_of.items() if home is not None)
    return {frozenset(pair) for members in clusters.values() for pair in combinations(members, 2)}


def count(case: Case, rows: Sequence[GivenDecision]) -> Tally:
    home_of = homes(case.ids, rows)
    survivors = {item for item, home in home_of.items() if home == item}
    absorbed = [frozenset((item, home)) for item, home in home_of.items() if home not in (None, item) and home]
    scored = [pair for pair in absorbed if pair not in case.unscored_pairs]
    broken = broken_links(case, rows)
    counts = Counter(
        items=len(home_of),
        survivors=len(survivors),
        absorptions=len(scored),
        right_absorptions=sum(pair in case.true_pairs for pair in scored),
        broken_links=broken,
        broken_runs=int(broken > 0),
    )
    if side := set(case.labels.against):
        counts.update(sided=len(absorbed), across_sides=sum(len(pair & side) == 1 for pair in absorbed))
    if not case.labels.coarse:
        counts.update(_overlap_counts(case, home_of, survivors))
    counts.update(_priority_counts(case, rows, survivors))
    return counts


def broken_links(case: Case, rows: Sequence[GivenDecision]) -> int:
    """Count the items with no row, and the absorptions into anything but a survivor."""
    known = set(case.ids)
    standing = known - {row.id for row in rows if row.decision in ("absorb", "remove")}
    dangling = sum(row.decision == "absorb" and row.absorbed_into not in standing for row in rows if row.id in known)
    return dangling + len(known - {row.id for row in rows})


def _overlap_counts(case: Case, home_of: Mapping[str, str | None], survivors: set[str]) -> dict[str, int]:
    labels = case.labels
    merged, true = merged_pairs(home_of) - case.unscored_pairs, case.true_pairs - case.unscored_pairs
    gone = home_of.keys() - survivors
    directed = [(narrow, broad) for narrow, broad in labels.narrow_into_broad if home_of[narrow] == home_of[broad]]
    return {
        "right_pairs": len(merged & true),
        "merged_pairs": len(merged),
        "true_pairs": len(true),
        "redundant": sum(len(group) - 1 for group in labels.groups),
        "redundant_left": sum(max(len(survivors.intersection(group)) - 1, 0) for group in labels.groups),
        "losable": len(home_of),
        "lost": sum(survivors.isdisjoint(case.partners[item]) for item in gone.difference(labels.irrelevant)),
        "directed": sum(home_of[narrow] is not None for narrow, _ in directed),
        "reversed": sum(narrow in survivors for narrow, _ in directed),
        "irrelevant": len(labels.irrelevant),
        "irrelevant_gone": len(gone.intersection(labels.irrelevant)),
    }


def _priority_counts(case: Case, rows: Sequence[GivenDecision], survivors: set[str]) -> Tally:
    truth = dict.fromkeys(case.labels.primary, "primary") | dict.fromkeys(case.labels.secondary, "secondary")
    counts: Tally = Counter()
    for item, priority in {row.id: row.priority for row in rows}.items():
        if priority and item in survivors and item in truth:
            for suffix in ("", *([f":{case.categories[item]}"] if item in case.categories else [])):
                counts[f"ranked{suffix}"] += 1
                counts[f"ranked_right{suffix}"] += priority == truth[item]
            counts["truly_primary"] += truth[item] == "primary"
    return counts
