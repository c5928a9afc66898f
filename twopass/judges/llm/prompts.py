"""Questions as requests. The wording lives in prompts/."""

from functools import partial

from twopass.chat.protocol import Request
from twopass.grouping import grouped
from twopass.judges.lines import context_line, item_line
from twopass.judges.llm import schemas
from twopass.judges.llm.templates import Templates
from twopass.models.calls import Message
from twopass.models.questions import Capacity, Question
from twopass.models.settings import GROUPED_BATCH_SIZE, ROW_BATCH_SIZE, Settings

_WITHOUT_PRESET = ("pair_ideas", "prioritize", "order", "order_with_reasons", "contradictions")
"""Given the definition of ideas, a small model says no to most true pairs. The other tasks merge nothing."""


class Prompts:
    """Writes requests. All of a run's start with one system message and context, so that providers can cache them."""

    def __init__(self, settings: Settings) -> None:
        templates = Templates(settings.prompts_dir)
        self._settings, self._fill, self.digest = settings, templates.fill, templates.digest

    @property
    def capacity(self) -> Capacity:
        has_rows = self._settings.strategy != "coverage"
        return Capacity(ROW_BATCH_SIZE if has_rows else GROUPED_BATCH_SIZE, self._settings.batch_tokens)

    def overlaps(self, question: Question) -> Request:
        """Write a question of pass 1. The task decides the reply's format, whoever wrote its prompt."""
        if question.is_pair:
            return Request(self._messages(f"pair_{self._settings.preset}", question), schemas.SAME)
        task = "repair" if question.node == "repair" else self._settings.strategy
        wants_rows, may_remove = task in schemas.ROWS, any(ask.get("may_remove") for ask in question.asks)
        removals = "\n" + self._fill("removals") if may_remove else ""
        messages = self._messages(
            task,
            question,
            removals=removals,
            deletions=" " + self._fill("deletions", removals=removals) if may_remove else "",
            asked=_comparisons(question) if task == "repair" else _answers_wanted(question, wants_rows=wants_rows),
        )
        return Request(messages, schemas.ROWS[task] if wants_rows else schemas.GROUPS[may_remove])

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

    def _messages(self, task: str, question: Question, **values: str) -> list[Message]:
        criteria, preset = self._settings.criteria.strip(), self._fill(f"preset_{self._settings.preset}")
        system = self._fill("system", criteria=criteria and f"Also apply these criteria: {criteria}")
        definition = f"{preset}\n" if task not in _WITHOUT_PRESET else ""
        items = "\n".join(self._lines(question, is_ranking=task == "prioritize"))
        opening = context_line(question.context, question.asks) + definition
        user = opening + self._fill(task, items=items, **values)
        return [Message(role="system", content=system), Message(role="user", content=user)]

    def _lines(self, question: Question, *, is_ranking: bool) -> list[str]:
        line = partial(item_line, limit=self._settings.max_item_chars, is_ranking=is_ranking)
        return [f"{number} {line(question.cards[item])}" for item, number in numbers_for(question).items()]


def numbers_for(question: Question) -> dict[str, int]:
    """Number the items, since a model never sees their IDs. The items asked about come first."""
    order = dict.fromkeys([*(ask["id"] for ask in question.asks), *question.shown])
    return {item: number for number, item in enumerate(order, 1)}


def _answers_wanted(question: Question, *, wants_rows: bool = True) -> str:
    wanted = f"Answer for every item from 1 to {len(question.asks)}."
    if len(question.shown) == len(question.asks):
        return wanted
    if wants_rows:
        return f"{wanted} The later items are settled: give them no row, though they may cover others."
    return f'{wanted} A later item can only be a group\'s "keep".'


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


def _comparisons(question: Question) -> str:
    """Say which items repair wants compared. What was answered before is left unsaid, as it would sway the model."""
    numbers = numbers_for(question)
    pairs: set[tuple[str, str]] = set()
    parts = []
    for ask in question.asks:
        others = [other for other in ask["compare_with"] if (other, ask["id"]) not in pairs]
        pairs.update((ask["id"], other) for other in others)
        parts += [f"{numbers[ask['id']]} with {', '.join(str(numbers[other]) for other in others)}"] if others else []
    return f"Compare {'; '.join(parts) or 'them all'}. {_answers_wanted(question, wants_rows=False)}"
