"""Questions as requests. The wording lives in prompts/."""

import sys
from collections.abc import Iterable, Iterator, Sequence

from twopass.chat.protocol import Request
from twopass.grouping import grouped
from twopass.judges.lines import as_json, context_line, item_line
from twopass.judges.llm import schemas
from twopass.judges.llm.schemas import Schema
from twopass.judges.llm.templates import Templates
from twopass.models.calls import Message
from twopass.models.questions import Capacity, Question
from twopass.models.settings import ROW_BATCH_SIZE, Settings

_MOST_LISTED, _MOST_GROUPED = 200, 2_000
"""The items of a question whose reply names every one, and of one whose reply names only the duplicates."""


class Prompts:
    """Writes requests. All of a run's start with one system message and context, so that providers can cache them."""

    def __init__(self, settings: Settings) -> None:
        templates = Templates(settings.prompts_dir)
        self._settings, self._fill, self.digest = settings, templates.fill, templates.digest

    @property
    def capacity(self) -> Capacity:
        tokens = self._settings.batch_tokens
        if self._settings.strategy in schemas.ROWS:
            return Capacity(ROW_BATCH_SIZE, tokens)
        return Capacity(_MOST_LISTED, tokens, grouped_items=_MOST_GROUPED)

    def overlaps(self, question: Question) -> Request:
        """Write a question of pass 1. The task decides the reply's format, whoever wrote its prompt."""
        asks, task = question.asks, self._settings.strategy
        if question.is_of_pairs:
            rule = self._fill(f"same_{self._settings.preset}")
            if len(asks) == 1:  # a small model can say true or false, and loses its way in lists
                return Request(self._messages("pair", question, rule=rule), schemas.SAME)
            asked = f"Answer for every pair from 1 to {len(asks)}."
            return Request(self._messages("pairs", question, rule=rule, asked=asked), schemas.PAIRS)
        if "concern" in asks[0]:
            return Request(self._messages("removal", question, removals=self._fill("removals")), schemas.REMOVAL)
        may_remove, has_folded = any(a.get("may_remove") for a in asks), any(a.get("is_folded") for a in asks)
        if task in schemas.ROWS:
            removals = "\n" + self._fill("removals") if may_remove else ""
            messages = self._messages(task, question, removals=removals, asked=_answers_wanted(question))
            return Request(messages, schemas.ROWS[task])
        messages = self._messages(
            "coverage",
            question,
            folded=" " + self._fill("folded") if has_folded else "",
            deletions=" " + self._fill("deletions") if may_remove else "",
            asked=_groups_wanted(question),
        )
        return Request(messages, schemas.groups(*["mixed"] * has_folded, *["removed"] * may_remove))

    def priorities(self, question: Question) -> Request:
        is_overlooked = question.asks[0].get("concern") == "overlooked"
        again = self._fill("prioritize_overlooked" if is_overlooked else "prioritize_again") + "\n"
        messages = self._messages(
            "prioritize",
            question,
            tiers=self._fill(f"tiers_{self._settings.preset}"),
            support=_support(question),
            asked=again * (question.node == "repair") + _priorities_wanted(question),
        )
        return Request(messages, schemas.TIERS)

    def order(self, question: Question) -> Request:
        is_explained = any(ask.get("concern") == "explain" for ask in question.asks)
        messages = self._messages(
            "order_with_reasons" if is_explained else "order",
            question,
            criterion=" ".join(self._settings.rank_by.split()),
            support=_support(question),
            asked=_answers_wanted(question),
        )
        return Request(messages, schemas.ORDER[is_explained])

    def conflicts(self, question: Question) -> Request:
        return Request(self._messages("contradictions", question, asked=_answers_wanted(question)), schemas.CONFLICTS)

    def listing(self, task: str, context: str, values: Sequence[object], schema: Schema, **others: str) -> Request:
        """Write a request that shows each value as a numbered line."""
        lines = (f"{number} {as_json(value)}" for number, value in enumerate(values, 1))
        asked = f"Go through every line from 1 to {len(values)}."
        return Request(self._filled(task, context_line(context, ()), lines, asked=asked, **others), schema)

    def _messages(self, task: str, question: Question, **values: str) -> list[Message]:
        definition = self._fill(f"preset_{self._settings.preset}") + "\n" if task in ("coverage", *schemas.ROWS) else ""
        lines = self._pair_lines(question) if task == "pairs" else self._lines(question, task)
        return self._filled(task, context_line(question.context, question.asks) + definition, lines, **values)

    def _filled(self, task: str, opening: str, lines: Iterable[str], **values: str) -> list[Message]:
        criteria = self._settings.criteria.strip()
        system = self._fill("system", criteria=criteria and f"Also apply these criteria: {criteria}")
        user = opening + self._fill(task, items="\n".join(lines), **values)
        return [Message(role="system", content=system), Message(role="user", content=user)]

    def _lines(self, question: Question, task: str) -> Iterator[str]:
        """Write a line for each number. Repair shows its items whole, since nothing may be merged half read."""
        is_whole = task in ("pair", "removal")
        limit, folded = sys.maxsize if is_whole else self._settings.max_item_chars, folded_in(question)
        for item, number in numbers_for(question).items():
            wordings = [item, *folded.get(item, ())]
            line = ",".join(item_line(question.cards[i], limit, is_ranking=task == "prioritize") for i in wordings)
            yield f"{number} [{line}]" if item in folded else f"{number} {line}"

    def _pair_lines(self, question: Question) -> Iterator[str]:
        for number, ask in enumerate(question.asks, 1):
            pair = (item_line(question.cards[item], sys.maxsize) for item in (*ask["compare_with"], ask["id"]))
            yield f"{number} [{','.join(pair)}]"


def folded_in(question: Question) -> dict[str, list[str]]:
    """Map each item to the others that are shown on its line."""
    return grouped((ask["like"], ask["id"]) for ask in question.asks if ask.get("is_folded"))


def numbers_for(question: Question) -> dict[str, int]:
    """Number the lines, since a model never sees IDs. The items asked about come first."""
    is_folded = {ask["id"]: ask.get("is_folded") for ask in question.asks}
    lines = (item for item in dict.fromkeys([*is_folded, *question.shown]) if not is_folded.get(item))
    return {item: number for number, item in enumerate(lines, 1)}


def _groups_wanted(question: Question) -> str:
    lines = sum(not ask.get("is_folded") for ask in question.asks)
    settled = " The later items are settled, and can only cover others." * (len(question.shown) > len(question.asks))
    return f"Go through every item from 1 to {lines}.{settled}"


def _answers_wanted(question: Question) -> str:
    wanted = f"Answer for every item from 1 to {len(question.asks)}."
    if len(question.shown) == len(question.asks):
        return wanted
    return f"{wanted} The later items are settled: give them no row, though they may cover others."


def _support(question: Question) -> str:
    supports = {number: question.cards[item].get("support") for item, number in numbers_for(question).items()}
    counted = [f"{number}:{support}" for number, support in supports.items() if support not in (1, None)]
    return f"Supporters, as item:count, where not 1: {' '.join(counted)}\n" if counted else ""


def _priorities_wanted(question: Question) -> str:
    later = list(numbers_for(question).items())[len(question.asks) :]
    tiers = grouped((question.cards[item].get("priority"), str(number)) for item, number in later)
    before = "; ".join(f"{tier} {', '.join(numbers)}" for tier, numbers in tiers.items())
    bar = f" The later items were sorted before, so hold to the same bar: {before}." if later else ""
    return f"Answer for every item from 1 to {len(question.asks)}.{bar}"
