"""Which suggestions are still open, after the groups have changed."""

from collections.abc import Iterable, Mapping

from twopass.models.decisions import Suggestion

_SAID_OF = "Said of "


def said_of(pair: Iterable[str | None], reason: str) -> str:
    """Name the pair that a reason was given for, now that it stands beside another."""
    return reason if reason.startswith(_SAID_OF) else f"{_SAID_OF}{' and '.join(map(repr, pair))}: {reason}"


def still_open(
    suggestions: Iterable[Suggestion], homes: Mapping[str, str | None], keep_apart: Iterable[Iterable[str]]
) -> list[Suggestion]:
    """Keep the suggestions whose groups are still two, each pair once, and none that a person has kept apart.

    `homes` holds every item's survivor. A suggestion about an item that was absorbed is now about its survivor.
    """

    def homes_of(pair: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(home for item in pair if (home := homes.get(item))))

    closed, found = {frozenset(homes_of(pair)) for pair in keep_apart}, []
    place = {item: number for number, item in enumerate(homes)}
    for suggestion in sorted(suggestions, key=lambda each: (not each.approved, -each.score)):
        if len(pair := homes_of(suggestion.ids)) == 2 and frozenset(pair) not in closed:
            closed.add(frozenset(pair))
            reason = (
                suggestion.reason if set(pair) == set(suggestion.ids) else said_of(suggestion.ids, suggestion.reason)
            )
            found.append(suggestion.about(sorted(pair, key=place.__getitem__)).model_copy(update={"reason": reason}))
    return sorted(found, key=lambda each: -each.score)
