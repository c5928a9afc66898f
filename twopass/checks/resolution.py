"""Pass 1 so far, as the checks read it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from twopass.checks.structure import broken_links, mend_links
from twopass.grouping import grouped
from twopass.models.content import Content
from twopass.models.findings import Diagnostic
from twopass.models.links import ends_of
from twopass.models.verdicts import Pair, Verdicts, links


class Settled(set[frozenset[str]]):
    """The questions that repair has had answered. One of a single item is that of its removal."""

    def has(self, *items: str) -> bool:
        return bool(self) and frozenset(items) in self


@dataclass
class Resolution:
    """The verdicts of pass 1 so far, with their links mended, and the views of them that the checks share."""

    free: Sequence[str]
    """The items that a judge decides, in input order."""
    fixed: Collection[str]
    """Pinned and accepted items. They survive, and may absorb others."""
    given: Verdicts
    """Usable verdicts on free items, as they were given."""
    settled: Settled
    keep_apart: Sequence[Pair] = ()
    bounds: Mapping[str, Content] = field(default_factory=dict)
    """The items that have a scope or a reach."""
    settled_alone: Settled = field(default_factory=Settled)
    """The part of `settled` that was answered with no other item in view."""
    verdicts: Verdicts = field(init=False)
    """Those verdicts with their links mended."""
    mended: list[Diagnostic] = field(init=False)

    def __post_init__(self) -> None:
        self.verdicts, self.mended = mend_links(self.given, self.keep_apart, self.bounds)

    def is_decided(self, item: str) -> bool:
        return item in self.verdicts or item in self.fixed

    def home(self, item: str) -> str | None:
        """Return the item that stands for this one, perhaps itself. A removed one has none."""
        end = self._ends.get(item, item)
        return None if end in self.verdicts and self.verdicts[end]["decision"] == "remove" else end

    @cached_property
    def _ends(self) -> dict[str, str]:
        return ends_of(links(self.verdicts))

    def open_pairs(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Select, each once, the pairs of survivors that neither an answer nor a person has kept apart."""
        closed = self.settled | {frozenset(map(self.home, pair)) for pair in self.keep_apart}
        return [first for key, (first, *_) in grouped((frozenset(p), p) for p in pairs).items() if key not in closed]

    @cached_property
    def broken(self) -> list[Diagnostic]:
        return broken_links(self.verdicts)

    @cached_property
    def followed(self) -> Counter[str]:
        """The items that others were put into, and how many."""
        return Counter(links(self.given).values())

    @cached_property
    def undecided(self) -> list[str]:
        return [item for item in self.free if item not in self.given]

    @cached_property
    def standing(self) -> list[str]:
        """Free items that would survive if the run ended now."""
        return [item for item in self.free if item not in self.verdicts or self.verdicts[item]["decision"] == "keep"]

    @cached_property
    def merges(self) -> list[Pair]:
        """Each absorbed item, with the item that the judge named."""
        return [pair for pair in links(self.given).items() if self.verdicts[pair[0]]["absorbed_into"] is not None]

    @cached_property
    def removals(self) -> list[str]:
        return [item for item, verdict in self.verdicts.items() if verdict["decision"] == "remove"]

    @cached_property
    def unconfirmed_links(self) -> list[Pair]:
        """The merges that repair has not looked at."""
        return [pair for pair in self.merges if not self.settled.has(*pair)]

    @cached_property
    def unconfirmed_removals(self) -> list[str]:
        return [item for item in self.removals if not self.settled.has(item)]
