"""The structural checks: every link from an absorbed item must end at a survivor. They need no evidence.

A check returns findings. A finding's `ids` name the item in doubt and then the one to compare it with, which is the
pair that repair puts to the judge. `Resolution` applies `mend_links` to the verdicts that the other checks see.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from twopass.grouping import grouped
from twopass.models.content import Content
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.links import ends_of
from twopass.models.reach import are_near, shared_by
from twopass.models.verdicts import Pair, Verdict, Verdicts, keep, links

_UNBOUND = Content(id="", fields={})


def mend_links(
    verdicts: Verdicts, keep_apart: Sequence[Pair], bounds: Mapping[str, Content]
) -> tuple[dict[str, Verdict], list[Diagnostic]]:
    """Mend the links that need no judge, and return the verdicts with a finding for each one mended.

    The result is a view and is never stored: if B's merge into C is undone later, A goes back to B. `bounds` has
    the items that `within` or `near` restricts.
    """
    mended = dict(verdicts)
    findings = list(_hold_to_scopes(mended, bounds))
    if _chained(links(mended)):
        findings += [*_break_cycles(mended), *_follow_duplicates(mended)]
    return mended, [*findings, *_hold_apart(mended, keep_apart), *_hold_groups_near(mended, bounds)]


def broken_links(verdicts: Verdicts) -> list[Diagnostic]:
    """Find the links that only a judge can mend. `ids` is the item, then what it should be compared with."""
    targets = links(verdicts)
    ends = ends_of(chained := _chained(targets))
    removed = {item for item, verdict in verdicts.items() if verdict["decision"] == "remove"}
    found = []
    for item, into in targets.items():
        if into in chained:
            message = f"{item!r} was absorbed into {into!r}, which went into {targets[into]!r} as a subset."
            found.append(diagnostic("chain", [item, ends[into]], message))
        elif into in removed:
            found.append(
                diagnostic("link_to_removed", [item, into], f"{item!r} was absorbed into the removed {into!r}.")
            )
    return found


def nothing_survives(verdicts: Verdicts, count: int) -> list[Diagnostic]:
    """Doubt every removal, if all `count` items have a verdict and none is kept."""
    if count == 0 or len(verdicts) < count or any(verdict["decision"] == "keep" for verdict in verdicts.values()):
        return []
    removed = [item for item, verdict in verdicts.items() if verdict["decision"] == "remove"]
    return [
        diagnostic("nothing_survives", [item], f"{item!r} was removed, and nothing else is left.") for item in removed
    ]


def _hold_to_scopes(verdicts: dict[str, Verdict], bounds: Mapping[str, Content]) -> Iterator[Diagnostic]:
    """Undo each merge of items that differ in a field of `within`, or are too far apart in one of `near`."""
    for item, into in links(verdicts).items() if bounds else ():
        one, other = (bounds.get(each, _UNBOUND) for each in (item, into))
        if one.get("scope") != other.get("scope") or not are_near(each.get("reach", {}) for each in (one, other)):
            verdicts[item] = keep(f"Like {into!r}, but they differ in a field that keeps items apart.", "rule")
            message = f"{item!r} and {into!r} differ in a field of `within` or `near`."
            yield diagnostic("other_scope", [item, into], message)


def _hold_groups_near(verdicts: dict[str, Verdict], bounds: Mapping[str, Content]) -> Iterator[Diagnostic]:
    """Take out each member that is too far from an earlier one, so that no chain of near items spans more."""
    heads = {item: content.get("wording_of", item) for item, content in bounds.items() if "reach" in content}
    shared = grouped((head, bounds[item]["reach"]) for item, head in heads.items())
    targets = links(verdicts) if heads else {}
    for item, head in ((item, heads[targets[item]]) for item in heads if targets.get(item) in heads):
        if are_near(reaches := [*shared[head], bounds[item]["reach"]]):
            shared[head] = [shared_by(reaches)]
        else:
            verdicts[item] = keep(f"Like {head!r}, but too far from another of its group.", "rule")
            message = f"{item!r} is too far from another of the group of {head!r}, in a field of `near`."
            yield diagnostic("other_scope", [item, targets[item]], message)


def _break_cycles(verdicts: dict[str, Verdict]) -> Iterator[Diagnostic]:
    """Of items that absorb each other, keep the one that most links point at."""
    targets = links(verdicts)
    pointed_at = Counter(targets.values())
    for start in dict.fromkeys(end for end in ends_of(targets).values() if end in targets):
        cycle = [start]
        while targets[cycle[-1]] != start:
            cycle.append(targets[cycle[-1]])
        keeper = max(cycle, key=pointed_at.__getitem__)
        verdicts[keeper] = keep("Kept from items that were absorbed into each other.", "rule")
        others = [member for member in cycle if member != keeper]
        yield diagnostic("cycle", [keeper, *others], f"{len(cycle)} items absorbed each other; {keeper!r} was kept.")


def _follow_duplicates(verdicts: dict[str, Verdict]) -> Iterator[Diagnostic]:
    """If A went into B, and B into its duplicate C, point A at C."""
    targets = links(verdicts)
    chained = _chained(targets)
    twins = ends_of({item: into for item, into in chained.items() if verdicts[item]["reason"] == "duplicate"})
    for item, into in targets.items():
        if into in twins:
            verdicts[item] = {**verdicts[item], "absorbed_into": twins[into]}
            yield diagnostic("chain", [item, into], f"{item!r} followed {into!r} into its duplicate {twins[into]!r}.")


def _hold_apart(verdicts: dict[str, Verdict], pairs: Iterable[Pair]) -> Iterator[Diagnostic]:
    """Take one item out of each group that holds a pair which a person kept apart."""

    def home(item: str) -> str:
        return (verdicts[item]["absorbed_into"] if item in verdicts else None) or item

    for one, other in pairs:
        if one != other and home(one) == home(other):
            leaver, stayer = (one, other) if home(one) != one else (other, one)
            verdicts[leaver] = keep(f"Kept apart from {stayer!r} by a correction.", "person")
            yield diagnostic("kept_apart", [leaver, stayer], f"{leaver!r} and {stayer!r} were not allowed to merge.")


def _chained(targets: dict[str, str]) -> dict[str, str]:
    """Select the links of the items that another link points at."""
    return {item: targets[item] for item in targets.keys() & targets.values()}
