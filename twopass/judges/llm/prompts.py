"""Questions as prompts. The wording lives in prompts/."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from string import Template

from twopass.cache import digest
from twopass.chat.tokens import estimate_tokens
from twopass.errors import InputError
from twopass.models.content import Content, length_of
from twopass.models.questions import Ask, Question
from twopass.models.result import Message
from twopass.models.settings import Settings
from twopass.resources import PROMPTS

EXCERPT_CHARS = 260
"""Pass 2 sees this much of an item: enough to tell what it is, which is all that ranking needs."""

_OPENING_CHARS = 600
_SHORTEST_FRAGMENT = 150
_CONCERNS = {
    "undecided": "has no verdict yet",
    "alike": "may overlap",
    "merged": "was merged",
    "removed": "was removed",
}
# JSON leaves these bare, yet they end a line or open a chat template's special token.
_ESCAPES = str.maketrans({"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"})


class Prompts:
    """Every prompt of a run starts with the same system message and context, so that providers can cache them."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        shipped = _read_templates(PROMPTS)
        own = _replacements(settings.prompts_dir, shipped) if settings.prompts_dir else {}
        self._templates = shipped | own
        self.digest = digest({name: template.template for name, template in own.items()})

    def overlaps(self, question: Question) -> list[Message]:
        numbers = numbers_for(question)
        removals = "\n" + self._fill("removals") if any(ask.get("may_remove") for ask in question.asks) else ""
        is_repair = question.node == "repair"
        if is_repair and all(ask["concern"] in ("alike", "merged") for ask in question.asks):
            question = _with_opening_only(question)
        return self.messages(
            "repair" if is_repair else self._settings.strategy,
            question,
            verdicts=self._fill("verdicts", removals=removals),
            removals=removals,
            asked="\n".join(_concern(ask, numbers) for ask in question.asks) if is_repair else _rows_wanted(question),
        )

    def priorities(self, question: Question) -> list[Message]:
        again = self._fill("prioritize_again") + "\n" if question.node == "repair" else ""
        return self.messages("prioritize", question, chars=EXCERPT_CHARS, asked=again + _rows_wanted(question))

    def conflicts(self, question: Question) -> list[Message]:
        return self.messages("contradictions", question, asked=_rows_wanted(question))

    def messages(self, task: str, question: Question, chars: int | None = None, **values: str) -> list[Message]:
        criteria = self._settings.criteria.strip()
        system = self._fill(
            "system",
            preset=self._fill(f"preset_{self._settings.preset}"),
            criteria=f"Also apply these criteria: {criteria}" if criteria else "",
        )
        limit = min(chars or self._settings.max_item_chars, self._settings.max_item_chars)
        lines = [f"{number} {item_line(question.cards[item], limit)}" for item, number in numbers_for(question).items()]
        context = f"Context: {_as_json(question.context.strip())}\n\n" if question.context.strip() else ""
        user = context + self._fill(task, items="\n".join(lines), **values)
        return [Message(role="system", content=system), Message(role="user", content=user)]

    def _fill(self, name: str, **values: str) -> str:
        return self._templates[name].safe_substitute(values).strip()


def numbers_for(question: Question) -> dict[str, int]:
    """The small integers that stand for IDs. The items asked about come first."""
    order = dict.fromkeys([*(ask["id"] for ask in question.asks), *question.shown])
    return {item: number for number, item in enumerate(order, 1)}


def item_line(content: Content, limit: int) -> str:
    """One line of JSON, which no text can break out of."""
    fields = _shortened(content["fields"], limit) if length_of(content) > limit else content["fields"]
    return _as_json(fields["text"] if list(fields) == ["text"] else fields)


def item_tokens(content: Content, limit: int) -> int:
    return estimate_tokens(item_line(content, limit))


def _shortened(fields: Mapping[str, str], limit: int) -> dict[str, str]:
    """Short fields stay whole and the long ones share the rest, or leave it to the first if it would be scraps."""
    allowed = {}
    for done, name in enumerate(sorted(fields, key=lambda name: len(fields[name]))):
        allowed[name] = min(len(fields[name]), limit // (len(fields) - done))
        limit -= allowed[name]
    first, *later = [name for name in fields if allowed[name] < len(fields[name])]
    if allowed[first] < _SHORTEST_FRAGMENT:
        allowed[first] += sum(allowed.pop(name) for name in later)
    return {n: text[: allowed[n]] + "…" * (allowed[n] < len(text)) for n, text in fields.items() if n in allowed}


def _with_opening_only(question: Question) -> Question:
    """To compare two items again, it is enough to know what the list is about. Relevance needs the whole context."""
    context = question.context.strip()
    return replace(question, context=context[:_OPENING_CHARS] + "…" * (len(context) > _OPENING_CHARS))


def _as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.translate(_ESCAPES).replace("<|", "\\u003c|")


def _rows_wanted(question: Question) -> str:
    asked, shown = len(question.asks), len(question.shown)
    rest = " The later items are settled: give them no row, though they may cover others." if shown > asked else ""
    return f"Answer for every item from 1 to {asked}.{rest}"


def _concern(ask: Ask, numbers: Mapping[str, int]) -> str:
    others = ", ".join(str(numbers[other]) for other in ask["compare_with"])
    return f"Item {numbers[ask['id']]} {_CONCERNS[ask['concern']]}{f'; compare with {others}' if others else ''}."


def _read_templates(folder: Path) -> dict[str, Template]:
    try:
        return {path.stem: Template(path.read_text(encoding="utf-8-sig")) for path in folder.glob("*.txt")}
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot read the prompts in {folder} as UTF-8 text: {error}") from None


def _replacements(folder: Path, shipped: Mapping[str, Template]) -> dict[str, Template]:
    own = _read_templates(folder)
    if (names := own.keys() - shipped.keys()) or not own:
        found = f"{min(names)}.txt is not a prompt" if names else "there is no .txt file"
        raise InputError(f"{folder}: {found}; the prompts are {', '.join(sorted(shipped))}")
    for name, template in own.items():
        if "items" in shipped[name].get_identifiers() and "items" not in template.get_identifiers():
            raise InputError(f"{folder / name}.txt has no $items, so the model would see no list")
    return own
