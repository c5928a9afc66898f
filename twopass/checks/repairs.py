"""From open findings to what the judge is asked, about the items concerned and no others."""

from collections.abc import Callable, Iterable, Iterator

from twopass.checks.ledger import Ledger
from twopass.models.findings import Doubt
from twopass.models.questions import Ask, Concern
from twopass.similarity.likeness import Likeness

_BETWEEN_SURVIVORS = {"survivors_overlap", "above_band"}
_NEIGHBOURS_SHOWN = 3
_WORTH_SHOWING = 0.1


def asks_for(
    doubts: Iterable[Doubt], ledger: Ledger, likeness: Likeness, may_remove: Callable[[str], bool]
) -> list[Ask]:
    asks: dict[str, Ask] = {}
    for finding in doubts:
        for item, others in _comparisons(finding, ledger):
            concern = _concern(item, ledger)
            removable = concern in ("undecided", "removed") and may_remove(item)
            ask = asks.setdefault(item, Ask(id=item, compare_with=[], concern=concern, may_remove=removable))
            ask["compare_with"] += others

    # An item that may come back needs its other likely homes in view, or it would return as a duplicate.
    homeless = [item for item, ask in asks.items() if ask["concern"] != "alike"]
    homes = list(dict.fromkeys([*ledger.fixed, *ledger.standing, *homeless]))
    for item, matches in likeness.closest(homeless, homes, _NEIGHBOURS_SHOWN).items():
        floor = 0 if asks[item]["concern"] == "undecided" else _WORTH_SHOWING
        asks[item]["compare_with"] += [o for o, score in matches if score >= floor and not ledger.settled.has(item, o)]

    for ask in asks.values():
        ask["compare_with"] = list(dict.fromkeys(ask["compare_with"]))[: 2 * _NEIGHBOURS_SHOWN]
    return list(_related_together(asks))


def _comparisons(finding: Doubt, ledger: Ledger) -> Iterator[tuple[str, list[str]]]:
    kind, (item, *others) = finding["kind"], finding["ids"]
    if kind == "nothing_survives" and ledger.settled.has(item):
        return
    if kind == "link_to_removed" and ledger.settled.has(others[0]):
        others = []
    yield item, others
    if kind in _BETWEEN_SURVIVORS or kind in ("wrong_direction", "link_to_removed"):
        yield from ((other, [item]) for other in others if other not in ledger.fixed)


def _concern(item: str, ledger: Ledger) -> Concern:
    if item not in ledger.verdicts:
        return "undecided"
    decision = ledger.verdicts[item]["decision"]
    return "merged" if decision == "absorb" else "removed" if decision == "remove" else "alike"


def _related_together(asks: dict[str, Ask]) -> Iterator[Ask]:
    """Depth first, so that asks which show the same items land in the same batch."""
    waiting = list(reversed(asks))
    while waiting:
        if ask := asks.pop(waiting.pop(), None):
            yield ask
            waiting += reversed(ask["compare_with"])
