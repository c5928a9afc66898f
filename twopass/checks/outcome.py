"""Closes pass 1: whatever the judge said, the verdicts that leave here keep promises 1 to 3."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from twopass.checks.resolution import Resolution
from twopass.checks.structure import nothing_survives
from twopass.models.findings import Diagnostic
from twopass.models.verdicts import Verdict, Verdicts, absorb, keep, links, members_by_target, survives, unresolved


def close(resolution: Resolution, undone: Iterable[Diagnostic], is_minor: bool) -> dict[str, Verdict]:
    """Give every free item a verdict, and bring back those whose loss is `undone` or leaves a broken link.

    They are kept if that `is_minor`. Otherwise they are unresolved, as an item with no verdict is.
    """
    why: dict[str, str] = {}
    undecided, undone = set(resolution.undecided), list(undone)
    while True:
        why |= {finding["ids"][0]: finding["message"] for finding in reversed(undone)}
        if why:
            resolution = replace(resolution, given={i: v for i, v in resolution.given.items() if i not in why})
        undone = resolution.broken
        if not (undone or resolution.fixed):
            undone = nothing_survives(resolution.verdicts, len(resolution.free))
        if not undone:
            break

    def brought_back(item: str) -> Verdict:
        if is_minor and item not in undecided:
            return keep(f"In doubt, so kept. {why[item]}", "rule")
        return unresolved(f"Unresolved, so kept. {why.get(item, '')}".strip(), "rule")

    return {item: resolution.verdicts.get(item) or brought_back(item) for item in resolution.free}


def add_merges_by_person(
    verdicts: Verdicts, deferred: Verdicts, keep_apart: Sequence[Sequence[str]]
) -> dict[str, Verdict]:
    """Carry out a person's merges of items that were judged. What the judge put into one goes along, if it may."""
    joined = dict(verdicts)
    members = members_by_target(verdicts) if deferred else {}

    def home(item: str) -> str:
        return (item in joined and joined[item]["absorbed_into"]) or item

    for anchor, into in links(deferred).items():
        if home(into) == anchor:
            joined[into] = keep("Kept by a correction.", "person")
        target = home(into)
        barred = {item for pair in keep_apart for item, rival in (pair, pair[::-1]) if home(rival) == target}
        followers = [item for item in members.pop(anchor, ()) if joined[item]["absorbed_into"] == anchor]
        for item in followers:
            follows: Verdict = {**joined[item], "absorbed_into": target}
            joined[item] = keep("Kept apart by a correction.", "person") if item in barred else follows
        joined[anchor] = {**deferred[anchor], "absorbed_into": target}
        members.setdefault(target, []).extend([*followers, anchor])
    return joined


def add_copies(verdicts: Verdicts, folded: Verdicts) -> dict[str, Verdict]:
    """Give each exact copy the fate of the item that was judged for it."""
    unfolded = dict(verdicts)
    for item, verdict in folded.items():
        fate = verdicts.get(verdict["absorbed_into"] or "")
        if fate and fate["decision"] == "remove":
            verdict = fate
        elif fate and fate["decision"] == "absorb":
            verdict = {**verdict, "absorbed_into": fate["absorbed_into"]} if verdict["source"] == "person" else fate
        unfolded[item] = verdict
    return unfolded


def choose_survivors(verdicts: Verdicts, preferred: Sequence[str], unmovable: Collection[str]) -> dict[str, Verdict]:
    """Hand each group to its most preferred member. One that is only a subset cannot stand for the rest."""
    place: Mapping[str, int] = {item: number for number, item in enumerate(preferred)}
    elected = dict(verdicts)
    for survivor, members in members_by_target(verdicts).items():
        if survivor in unmovable:
            continue
        eligible = [item for item in members if verdicts[item]["reason"] == "duplicate"]
        winner = min([survivor, *eligible], key=lambda item: place.get(item, len(place)))
        if winner != survivor:
            for item in members:
                elected[item] = {**verdicts[item], "absorbed_into": winner}
            why = f"Gave way to {winner!r} by the survivor rule. {verdicts[winner]['justification']}".strip()
            elected[survivor] = absorb(winner, "duplicate", why, "rule")
            is_decided = verdicts[survivor]["decision"] == "keep"
            elected[winner] = keep("Chosen by the survivor rule.", "rule") if is_decided else verdicts[survivor]
    return elected


def keep_earlier_subsets(verdicts: Verdicts, order: Sequence[str], unmovable: Collection[str]) -> dict[str, Verdict]:
    """Keep each item that comes before the broader one that absorbed it, where the first is to survive."""
    place, kept = {item: number for number, item in enumerate(order)}, dict(verdicts)
    for item, into in links(verdicts).items():
        is_subset = verdicts[item]["reason"] == "subset" and verdicts[item]["source"] != "person"
        if is_subset and into not in unmovable and place[item] < place[into]:
            kept[item] = keep(f"It comes before {into!r}, which is broader, so both stay.", "rule")
    return kept


def keep_uncovered(before: Verdicts, after: Verdicts, covers: Callable[[str, str], bool]) -> dict[str, Verdict]:
    """Keep each item that has a new survivor which does not cover it."""
    moved = {item: into for item, into in links(after).items() if into != before[item]["absorbed_into"]}
    return dict(after) | {
        item: keep(f"{into!r} was chosen to survive, but does not cover it, so both stay.", "rule")
        for item, into in moved.items()
        if after[item]["source"] != "person" and not covers(into, item)
    }


def rejoin_copies(outcome: Verdicts, folded: Verdicts) -> dict[str, Verdict]:
    """Put each exact copy with its original again, if that has left their group."""
    parted = [item for item, of in links(folded).items() if _were_parted(item, of, outcome)]
    return dict(outcome) | {item: folded[item] for item in parted}


def _were_parted(copy: str, original: str, outcome: Verdicts) -> bool:
    return original in outcome and survives(outcome[original]) and outcome[copy]["absorbed_into"] != original
