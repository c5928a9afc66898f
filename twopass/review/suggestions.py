"""Which suggestions are still open, after the groups have changed."""

from collections.abc import Iterable, Mapping

from twopass.models.decisions import Suggestion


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
            found.append(suggestion.about(sorted(pair, key=place.__getitem__)))
    return sorted(found, key=lambda each: -each.score)
