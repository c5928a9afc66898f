"""The caller's text as a prompt shows it: lines of JSON, which no text can break out of."""

import json
from collections.abc import Mapping, Sequence

from twopass.chat.tokens import estimate_tokens
from twopass.models.content import Content, length_of
from twopass.models.questions import Ask

EXCERPT_CHARS = 150
"""Pass 2 sees this much of an item: enough to tell what it is, which is all that ranking needs."""

_OPENING_CHARS = 600
_SHORTEST_FRAGMENT = 150
_NUMBER_TOKENS = 2
# JSON leaves these bare, yet they end a line or open a chat template's special token.
_ESCAPES = str.maketrans({"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"})


def item_line(content: Content, limit: int, *, is_ranking: bool = False) -> str:
    if is_ranking and length_of(content) > (excerpt := min(limit, EXCERPT_CHARS)):
        return as_json(": ".join(_shortened(content["fields"], excerpt).values()))
    fields = _shortened(content["fields"], limit) if length_of(content) > limit else content["fields"]
    fields = fields | content.get("facts", {})
    return as_json(fields["text"] if list(fields) == ["text"] else fields)


def item_tokens(content: Content, limit: int, *, is_ranking: bool = False) -> int:
    return estimate_tokens(item_line(content, limit, is_ranking=is_ranking)) + _NUMBER_TOKENS


def context_line(context: str, asks: Sequence[Ask]) -> str:
    """Write the context's line. Only its opening is shown where two items are just compared again."""
    context = context.strip()
    if asks and all("proposal" in ask for ask in asks):
        context = context[:_OPENING_CHARS] + "…" * (len(context) > _OPENING_CHARS)
    return f"Context: {as_json(context)}\n\n" if context else ""


def _shortened(fields: Mapping[str, str], limit: int) -> dict[str, str]:
    """Cut the long fields to share `limit`. If each would get only a scrap, the first gets all the room."""
    allowed = {}
    for done, name in enumerate(sorted(fields, key=lambda name: len(fields[name]))):
        allowed[name] = min(len(fields[name]), limit // (len(fields) - done))
        limit -= allowed[name]
    first, *later = [name for name in fields if allowed[name] < len(fields[name])]
    if allowed[first] < _SHORTEST_FRAGMENT:
        allowed[first] += sum(allowed.pop(name) for name in later)
    return {n: text[: allowed[n]] + "…" * (allowed[n] < len(text)) for n, text in fields.items() if n in allowed}


def as_json(value: object) -> str:
    """Write a value as one line of JSON."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.translate(_ESCAPES).replace("<|", "\\u003c|")
