"""From open findings to what the judge is asked, about the items concerned and no others."""

from collections.abc import Callable, Iterable, Iterator, Set

from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic
from twopass.models.questions import Ask, Concern

_BETWEEN_SURVIVORS = {"survivors_overlap", "above_band"}
_NEIGHBOURS_SHOWN = 3
_WORTH_SHOWING = 0.1


def asks_for(
    diagnostics: Iterable[Diagnostic],
    resolution: Resolution,
    matcher: Matcher,
    may_remove: Callable[[str], bool],
    refused: Set[str],
    *,
    is_cascade: bool = False,
) -> list[Ask]:
    """Make an ask for each item that a finding names, with the items that it should be compared with.

    Items that were `refused` are left out, since they would get the others refused too.
    """
    asks: dict[str, Ask] = {}
    for finding in (finding for finding in diagnostics if refused.isdisjoint(finding["ids"])):
        for item, others in _comparisons(finding, resolution):
            concern = _concern(item, resolution)
            removable = concern in ("undecided", "removed") and may_remove(item)
            ask = asks.setdefault(item, Ask(id=item, compare_with=[], concern=concern, may_remove=removable))
            ask["compare_with"] += others

    # An item that may come back needs its other likely homes in view, or it would return as a duplicate.
    homeless = [item for item, ask in asks.items() if ask["concern"] != "alike"]
    homes = list(dict.fromkeys(h for h in (*resolution.fixed, *resolution.standing, *homeless) if h not in refused))
    for item, matches in matcher.closest(homeless, homes, _NEIGHBOURS_SHOWN).items():
        floor = 0 if asks[item]["concern"] == "undecided" else _WORTH_SHOWING
        shown = matches[:1] if is_cascade and asks[item]["concern"] == "merged" else matches
        asks[item]["compare_with"] += [
            o for o, score in shown if score >= floor and not resolution.settled.has(item, o)
        ]

    for ask in asks.values():
        ask["compare_with"] = list(dict.fromkeys(ask["compare_with"]))[: 2 * _NEIGHBOURS_SHOWN]
    return list(_candidates_first(asks))


def _comparisons(finding: Diagnostic, resolution: Resolution) -> Iterator[tuple[str, list[str]]]:
    kind, (item, *others) = finding["kind"], finding["ids"]
    if kind == "nothing_survives" and resolution.settled.has(item):
        return
    if kind == "link_to_removed" and resolution.settled.has(others[0]):
        others = []
    yield item, others
    if kind in _BETWEEN_SURVIVORS or kind in ("wrong_direction", "link_to_removed"):
        yield from ((other, [item]) for other in others if other not in resolution.fixed)


def _concern(item: str, resolution: Resolution) -> Concern:
    if item not in resolution.verdicts:
        return "undecided"
    decision = resolution.verdicts[item]["decision"]
    return "merged" if decision == "absorb" else "removed" if decision == "remove" else "alike"


def _candidates_first(asks: dict[str, Ask]) -> Iterator[Ask]:
    """Order the asks depth first, so that an item's candidates land in its own batch or in an earlier one."""
    waiting, opened = list(reversed(asks)), set()
    while waiting:
        if (item := waiting[-1]) in asks and item not in opened:
            opened.add(item)
            waiting += (other for other in reversed(asks[item]["compare_with"]) if other not in opened)
        elif ask := asks.pop(waiting.pop(), None):
            yield ask
