"""Turns a person's edits into corrections for the next run."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import combinations

from twopass.grouping import grouped
from twopass.intake.intake import Intake, merged_by_person
from twopass.intake.items import ACCEPTED_PREFIX, contents_of
from twopass.models.content import Content, text_of
from twopass.models.corrections import Corrections
from twopass.models.decisions import Decision
from twopass.result import Result


def corrections_after(
    result: Result, decisions: Sequence[Decision], touched: Set[str], refused: Sequence[tuple[str, str]]
) -> Corrections:
    """Return the rulings from these edits, and the earlier ones that they do not contradict."""
    old, homes = result.corrections, {d.id: d.absorbed_into or d.id for d in decisions}
    edits = {decision.id: decision for decision in decisions if decision.id in touched}
    dropped = {d.id for d in edits.values() if not d.survives}
    removed = {d.id for d in decisions if d.decision == "remove"}

    def are_together(pair: tuple[str, str]) -> bool:
        return homes.get(pair[0], pair[0]) == homes.get(pair[1], pair[1])

    merged = [pair for pair in old.must_merge if pair[0] not in edits and are_together(pair)]
    merged += [(d.id, d.absorbed_into) for d in edits.values() if d.absorbed_into]
    apart = [pair for pair in old.keep_apart if not are_together(pair)]
    apart += [*_parted(result, homes, removed, touched), *refused]
    protected = [*old.never_remove, *(d.id for d in edits.values() if d.survives)]
    priorities = {item: priority for item, priority in old.priorities.items() if item not in dropped}
    priorities |= {d.id: d.priority for d in decisions if d.priority and d.priority_source == "person"}
    anchors = {
        *old.anchors,
        *(into for item, into in result.redirects().items() if item not in touched),
        *(item for item, into in result.redirects().items() if item in touched and homes[item] == into),
    }
    rulings = Corrections(
        must_merge=merged,
        keep_apart=list({frozenset(pair): pair for pair in apart}.values()),
        never_remove=[item for item in dict.fromkeys(protected) if item not in removed],
        priorities=priorities,
        texts=old.texts,
        anchors=[item for item, _ in merged if item in anchors],
    )
    return _with_texts(rulings, result, contents_of(result))


def corrections_in_force(intake: Intake, result: Result) -> Corrections:
    """Return the rulings that a run was given, under the IDs of its own list, so that its result can pass them on."""
    rulings = Corrections(
        must_merge=list(merged_by_person(intake).items()),
        keep_apart=intake["keep_apart"],
        never_remove=list(dict.fromkeys(intake["never_remove"])),
        priorities=intake["priorities"],
        anchors=list(intake.get("deferred", ())),
    )
    if not rulings.named():
        return rulings
    return _with_texts(
        rulings, result, contents_of(result) | {content["id"]: content for content in intake["contents"]}
    )


def _parted(
    result: Result, homes: Mapping[str, str], removed: Set[str], touched: Set[str]
) -> Iterator[tuple[str, str]]:
    """Yield a pair to keep apart for every two parts of a split group, naming items that the person acted on."""
    for head, members in result.groups().items():
        named = (item for item in (head, *members) if item not in removed and (item == head or item in touched))
        parts = grouped((homes.get(item, item), item) for item in named)
        leaders = [home if home in items else items[0] for home, items in parts.items()]
        yield from ((later, earlier) for earlier, later in combinations(leaders, 2))


def _with_texts(rulings: Corrections, result: Result, contents: Mapping[str, Content]) -> Corrections:
    """Add the text of each item that is known only by position, so that it can be found in another list.

    Copies are told apart by their order, so all of them are listed.
    """
    known = {item: text_of(content) for item, content in contents.items()} | rulings.texts
    positional = {
        item: text for item, text in known.items() if not result.fields.id or item.startswith(ACCEPTED_PREFIX)
    }
    wanted = {positional[item] for item in rulings.named() & positional.keys()}
    return rulings.model_copy(update={"texts": {item: text for item, text in positional.items() if text in wanted}})
