"""What is settled before any judge is asked: exact copies, pinned items and a person's corrections."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from twopass.errors import InputError
from twopass.grouping import grouped
from twopass.intake.fields import canonical
from twopass.models.content import Content, copy_key, text_of
from twopass.models.corrections import Corrections
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.links import end_of, ends_of
from twopass.models.validation import explained
from twopass.models.verdicts import Verdict, absorb


def read_corrections(
    given: Any, contents: Sequence[Content], old_texts: Iterable[tuple[str, str]]
) -> tuple[Corrections, list[Diagnostic]]:
    """Return the corrections that apply to these contents, and a note on the IDs that were not found.

    An item with no ID is found by its compared text, with or without the names of its fields, or else among
    `old_texts`, the pairs of an ID and the text that an earlier release knew it by.
    """
    with explained("corrections"):
        corrections = Corrections.model_validate(given or {})
    known = {content["id"] for content in contents}
    found = _found_by_text(corrections.texts, ((each["id"], text_of(each)) for each in contents))
    if len(found) < len(corrections.texts):
        found |= _found_by_text(corrections.texts, old_texts)
        unlabelled = ((each["id"], text_of(each | {"labelled": []})) for each in contents)
        found |= _found_by_text(corrections.texts, unlabelled)
    stale: dict[str, None] = {}

    def locate(ids: Iterable[str]) -> list[str]:
        located = {item: found.get(item) if item in corrections.texts else item for item in ids}
        stale.update({item: None for item, now in located.items() if now not in known})
        return [now for now in located.values() if now is not None and now in known]

    def pairs(given_pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
        return [(pair[0], pair[1]) for pair in map(locate, given_pairs) if len(pair) == 2]

    applicable = Corrections(
        must_merge=pairs(corrections.must_merge),
        keep_apart=pairs(corrections.keep_apart),
        never_remove=locate(corrections.never_remove),
        anchors=locate(corrections.anchors),
        priorities={now: value for item, value in corrections.priorities.items() for now in locate([item])},
    )
    message = f"Corrections that name {len(stale)} item(s) not in this list were skipped."
    return applicable, [diagnostic("stale_correction", list(stale), message)] if stale else []


def _found_by_text(texts: dict[str, str], listed: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each ID in `texts` to the ID of the `listed` item that has its text."""
    holders = grouped((text, item) for item, text in listed) if texts else {}
    # Copies of one text are matched in order, so that a ruling between two copies survives.
    return {item: holders[text].pop(0) for item, text in texts.items() if holders.get(text)}


def fold(contents: Sequence[Content], fixed: Collection[str], corrections: Corrections) -> dict[str, Verdict]:
    """Absorb must-merge pairs and exact copies. Each points at an item that is not itself folded."""
    folds = _Folds(fixed, corrections.keep_apart)
    for item, into in corrections.must_merge:
        if not folds.join(item, into) and not (item in fixed and into in fixed):
            raise InputError(f"corrections: {item!r} must merge with {into!r}, but other rulings hold them apart")
    by_person = set(folds.heads)

    # Of copies, one that a person kept, or kept something apart from, stands for the rest.
    kept = set(corrections.never_remove)
    chosen = kept.union(*(pair for pair in corrections.keep_apart if kept.intersection(pair)))
    originals: dict[tuple[str, ...], str] = {}
    for content in sorted(contents, key=lambda content: (content["id"] not in fixed, content["id"] not in chosen)):
        if (original := originals.setdefault(copy_key(content), content["id"])) != content["id"]:
            folds.join(content["id"], original)

    return {
        item: absorb(head, why="Merged by a correction.", source="person")
        if item in by_person
        else absorb(head, why="The compared text is an exact copy.", source="rule")
        for item, head in folds.heads.items()
    }


def differing_fields(contents: Sequence[Content], chosen: Sequence[str]) -> list[Diagnostic]:
    """Return a note for each field that twopass has `chosen` itself, if it keeps items of one text apart."""
    names, firsts = {canonical(name): name for name in chosen}, dict[str, Content]()
    parted: dict[str, list[tuple[str, str]]] = {}
    for content in contents if chosen else ():
        text, *_ = copy_key(content)
        first = firsts.setdefault(text, content)
        scopes = first.get("scope", "{}"), content.get("scope", "{}")
        if scopes[0] != scopes[1] and all(scope.startswith(('{"', "{}")) for scope in scopes):  # not a bare ID
            one, other = map(json.loads, scopes)
            for name in (name for key, name in names.items() if one.get(key) != other.get(key)):
                parted.setdefault(name, []).append((first["id"], content["id"]))
    return [
        diagnostic(
            "differing_field",
            [],
            f"{len(pairs):,} item(s) with the text of an earlier one were kept apart by {name!r}, such as "
            f"{pairs[0][1]!r} from {pairs[0][0]!r}. If it does not matter, name the fields to compare with "
            "--text-field, or text_fields= in Python.",
        )
        for name, pairs in parted.items()
    ]


class _Folds:
    """Disjoint sets that never hold two fixed items or a pair that is to be kept apart."""

    def __init__(self, fixed: Collection[str], keep_apart: Iterable[tuple[str, str]]) -> None:
        self._fixed, self._folded_into = fixed, dict[str, str]()
        self._kept_apart = grouped(pair for one, other in keep_apart for pair in ((one, other), (other, one)))

    @property
    def heads(self) -> dict[str, str]:
        """Each folded item with the item that stands for it."""
        return ends_of(self._folded_into)

    def join(self, item: str, into: str) -> bool:
        head, loser = sorted(map(self._head, (into, item)), key=lambda each: each not in self._fixed)
        if head != loser:
            if loser in self._fixed or head in map(self._head, self._kept_apart.get(loser, ())):
                return False
            self._folded_into[loser] = head
            self._kept_apart.setdefault(head, []).extend(self._kept_apart.pop(loser, ()))
        return True

    def _head(self, item: str) -> str:
        return end_of(item, self._folded_into)


def unread_numbers(contents: Sequence[Content], near: Collection[str]) -> list[Diagnostic]:
    """Return a note for each `near` field that holds text in place of a number, such as "130:5"."""
    lacking = [each for each in contents if len(each.get("reach", ())) < len(near)]
    scopes = [json.loads(scope) for each in lacking if (scope := each.get("scope", "")).startswith('{"')]
    unread = {name: [text for scope in scopes if (text := scope.get(canonical(name)))] for name in near}
    message = "{:,} item(s) have no number or range in {!r}, such as {!r}. They merge only with the same text there."
    return [
        diagnostic("unread_fields", [], message.format(len(texts), name, texts[0]))
        for name, texts in unread.items()
        if texts
    ]
