"""A stand-in for a model: it reads the real prompts and answers from the labels.

It shows what the machinery costs and mends. It says nothing about any model's quality.
"""

import json
import re
import sys
from collections.abc import Collection, Sequence, Set
from functools import cached_property
from itertools import cycle, islice
from typing import Any

from twopass.chat.protocol import Reply, Request
from twopass.evaluation.baselines import instructions
from twopass.evaluation.cases import Case
from twopass.grouping import grouped
from twopass.judges.lines import item_line
from twopass.models.content import text_of
from twopass.models.settings import Settings
from twopass.models.verdicts import TRAITS

_RANK_WORDS, _POINT_WORDS = 8, 3
_LINE = r'^(\d+) (["{[].*)$'

TrueVerdicts = dict[str, tuple[str, str | None]]


class SimulatedChat:
    name = "simulated"

    def __init__(
        self,
        case: Case,
        why_words: int = 20,
        max_item_chars: int = Settings.model_fields["max_item_chars"].default,
    ) -> None:
        """`case` has its items in the order that the prompts will show."""
        self._case, self._why_words, self._max_item_chars = case, why_words, max_item_chars
        self._contents = {content["id"]: content for content in case.contents}
        self._group = {item: group for group in case.labels.groups for item in group}
        self._narrow = {narrow for narrow, _ in case.labels.narrow_into_broad}
        self._primary = set(case.labels.primary)

    async def complete(self, request: Request) -> Reply:
        system, prompt = (message.content for message in request.messages)
        if system == instructions("single_call"):
            answer: Any = {"decisions": [{"id": i, **self._classified(i, v)} for i, v in self._unnumbered().items()]}
        elif system == instructions("per_item"):
            item = json.loads(prompt.rpartition("Classify: ")[2])
            answer = self._classified(item, self._unnumbered().get(item, ("keep", None)), removal="absorb")
        elif system == instructions("groups"):
            groups = self._groups(self._unnumbered(), {item: n for n, item in enumerate(self._case.ids, 1)})
            answer = {"duplicate_groups": [members for members in groups.values() if len(members) > 1]}
        else:
            answer = self._twopass(prompt, request.schema["properties"] if request.schema else ())
        return Reply(json.dumps(answer, ensure_ascii=False, separators=(",", ":")))

    def _twopass(self, prompt: str, keys: Collection[str]) -> dict[str, Any]:
        """Answer one of twopass's own prompts, in the format whose schema has these `keys`."""
        lines = {int(n): self._items_on(line) for n, line in re.findall(_LINE, prompt, re.MULTILINE)}
        if "yes" in keys:
            covered = [number for number, (other, item) in lines.items() if self._covers(other, item, prompt)]
            return {"yes": covered, "no": [number for number in lines if number not in covered]}
        numbers = {first: number for number, (first, *_) in lines.items()}
        if "same" in keys:
            return {"same": self._covers(lines[2][0], lines[1][0], prompt)}
        if "verdict" in keys:
            verdict, _ = self._verdicts(lines[1], lines[1], prompt, may_remove=True).get(lines[1][0], ("keep", None))
            return {"item": 1, "verdict": verdict, "why": self._why(lines[1][0], verdict)}
        asked = list(numbers)[: int(re.findall(r"from 1 to (\d+)", prompt)[-1])]
        if "primary" in keys:
            return {
                "primary": [
                    {"item": numbers[i], "why": self._words(i, _RANK_WORDS)} for i in asked if i in self._primary
                ],
                "secondary": [numbers[item] for item in asked if item not in self._primary],
            }

        may_remove = "removed" in keys or "\nirrelevant: " in prompt
        verdicts = self._verdicts(asked, list(numbers), prompt, may_remove=may_remove)
        if "groups" in keys:
            mixed = [n for n, (first, *rest) in lines.items() if not self._case.partners[first].issuperset(rest)]
            return {
                key: value
                for key, value in (self._grouped(verdicts, numbers) | {"mixed": mixed}).items()
                if key in keys
            }
        if "profiles" not in keys:
            return {"rows": self._group_rows(verdicts, numbers)}
        rows = [
            {"item": numbers[i], "verdict": verdict, "into": numbers.get(into or ""), "why": self._why(i, verdict)}
            for i, (verdict, into) in verdicts.items()
        ]
        alike = {item: self._words(self._group.get(item, [item])[0], 3) for item in asked}
        return {
            "profiles": [{"item": numbers[i], **dict.fromkeys(TRAITS, alike[i])} for i in asked],
            "rows": rows,
        }

    def _grouped(self, verdicts: TrueVerdicts, numbers: dict[str, int]) -> dict[str, Any]:
        members = grouped((into, numbers[item]) for item, (_, into) in verdicts.items() if into)
        having = grouped((verdict, numbers[item]) for item, (verdict, _) in verdicts.items())
        return {
            "groups": [[self._words(head, _POINT_WORDS), numbers[head], *others] for head, others in members.items()],
            "narrower": having.get("subset", []),
            "removed": having.get("irrelevant", []),
        }

    def _covers(self, other: str, item: str, prompt: str) -> bool:
        return self._verdicts([item], [item, other], prompt, may_remove=False).get(item, ("", None))[1] == other

    def _items_on(self, line: str) -> list[str]:
        """Return the one item that a line shows, or the several of a pair or of a folded line."""
        value = json.loads(line)
        return [self._by_text[str(each)] for each in (value if isinstance(value, list) else [value])]

    def _verdicts(self, asked: Sequence[str], shown: Sequence[str], prompt: str, *, may_remove: bool) -> TrueVerdicts:
        """Return the right verdict on each item that is asked about. A subclass may vary them by the `prompt`."""
        in_question, in_view = set(asked), set(shown)
        return {
            item: self._verdict(item, self._group_among(item, in_view), in_question, may_remove=may_remove)
            for item in asked
        }

    def _verdict(self, item: str, group: Sequence[str], asked: Set[str], *, may_remove: bool) -> tuple[str, str | None]:
        """A group goes into a member that is settled already, or else into one that is not narrower than another."""
        if may_remove and item in self._case.labels.irrelevant:
            return "irrelevant", None
        survivor = min(group, key=lambda other: (other in asked, other in self._narrow))
        return ("keep", None) if item == survivor else ("subset" if item in self._narrow else "duplicate", survivor)

    def _group_among(self, item: str, shown: Set[str]) -> list[str]:
        return [other for other in self._group.get(item, [item]) if other == item or other in shown]

    def _unnumbered(self) -> TrueVerdicts:
        return self._verdicts(self._case.ids, self._case.ids, "", may_remove=True)

    def _classified(self, item: str, verdict: tuple[str, str | None], removal: str = "remove") -> dict[str, Any]:
        if verdict[0] == "keep" or (removal == "absorb" and verdict[1] is None):
            return {"classification": self._priority(item), "justification": self._why(item)}
        return {"classification": removal, "justification": f"Covered by {verdict[1] or 'nothing'}. {'so ' * 17}"}

    def _groups(self, verdicts: TrueVerdicts, numbers: dict[str, int]) -> dict[str, list[int]]:
        return grouped((into or item, numbers[item]) for item, (_, into) in verdicts.items())

    def _group_rows(self, verdicts: TrueVerdicts, numbers: dict[str, int]) -> list[dict[str, Any]]:
        rows = []
        for head, members in self._groups(verdicts, numbers).items():
            verdict = verdicts[head][0] if members == [numbers[head]] else "duplicate"
            rows.append(
                {
                    "members": members,
                    "representative": numbers[head],
                    "verdict": verdict,
                    "name": "" if verdict == "keep" else self._words(head, 3),
                    "why": self._why(head, verdict),
                }
            )
        return rows

    def _priority(self, item: str) -> str:
        return "primary" if item in self._primary else "secondary"

    def _why(self, item: str, verdict: str = "") -> str:
        return "" if verdict == "keep" else self._words(item, self._why_words)

    def _words(self, item: str, count: int) -> str:
        """The item's own words, so that they cost what real ones would."""
        return " ".join(islice(cycle(text_of(self._contents[item]).split()), count))

    @cached_property
    def _by_text(self) -> dict[str, str]:
        return {
            str(json.loads(item_line(content, limit, is_ranking=is_ranking))): item
            for limit, is_ranking in ((self._max_item_chars, True), (self._max_item_chars, False), (sys.maxsize, False))
            for item, content in reversed(self._contents.items())
        }
