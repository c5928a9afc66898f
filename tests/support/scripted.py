"""Models that say what a test tells them to."""

import json
import re

from twopass.chat import Reply
from twopass.grouping import grouped


def shown(prompt):
    """The lines of a prompt by number: an item's text or fields, or a list of them for a pair or a folded line."""
    return {int(number): json.loads(item) for number, item in re.findall(r'^(\d+) (["{[].*)$', prompt, re.MULTILINE)}


def is_pass_2(prompt):
    return "\nprimary: " in prompt


def is_of_pairs(prompt):
    return "\nPairs:\n" in prompt


def _text(item):
    return item if isinstance(item, str) else _text(item[0] if isinstance(item, list) else next(iter(item.values())))


def agreeable(prompt):
    """Keeps everything, and alternates the priorities."""
    if is_of_pairs(prompt):
        return json.dumps({"no": list(shown(prompt))})
    if is_pass_2(prompt):
        rows = [
            {"item": n, "why": "It matters.", "priority": "primary" if n % 2 else "secondary"} for n in shown(prompt)
        ]
    else:
        rows = [{"item": n, "verdict": "keep", "into": None, "why": ""} for n in shown(prompt)]
    return json.dumps({"rows": rows})


def says(verdicts, *, otherwise="keep"):
    """A reply to pass 1 or its repair. Items are named by the start of their text: {"Train": ("subset", "Hire")}.

    An item whose verdict is None gets no row.
    """

    def verdict_on(text):
        verdict = next((v for start, v in verdicts.items() if text.startswith(start)), otherwise)
        return verdict if isinstance(verdict, tuple) else (verdict, None)

    def covers(other, item):
        (_, target), (kind, back) = verdict_on(_text(item)), verdict_on(_text(other))
        return _text(other).startswith(str(target)) or (kind == "duplicate" and _text(item).startswith(str(back)))

    def on_pairs(prompt):
        answers = {"yes": [], "no": []}
        for number, (other, item) in shown(prompt).items():
            if verdict_on(_text(item))[0] not in (None, "unsure"):
                answers["yes" if covers(other, item) else "no"].append(number)
        return json.dumps(answers)

    def reply(prompt):
        if is_of_pairs(prompt):
            return on_pairs(prompt)
        texts = {n: _text(item) for n, item in shown(prompt).items()}
        if '{"same":true}' in prompt and covers(texts[2], texts[1]):
            return '{"same":true}'
        rows = []
        for number, text in texts.items():
            verdict, target = verdict_on(text)
            into = next(
                (n for n, other in texts.items() if isinstance(target, str) and other.startswith(target)), target
            )
            if verdict:
                rows.append(
                    {"item": number, "verdict": verdict, "into": into, "why": "" if verdict == "keep" else "So."}
                )
        return json.dumps({"rows": rows})

    return reply


def by_key(key, removes=lambda item: False):
    """A model that groups the items with one key, in the formats that the prompts ask for."""

    def reply(prompt):
        lines = shown(prompt)
        if is_pass_2(prompt):
            return agreeable(prompt)
        if is_of_pairs(prompt):
            same = [number for number, (one, other) in lines.items() if key(one) == key(other)]
            return json.dumps({"yes": same, "no": [number for number in lines if number not in same]})
        if '{"same":true}' in prompt:
            return json.dumps({"same": key(lines[1]) == key(lines[2])})
        if "Should this item stay" in prompt:
            return json.dumps({"item": 1, "verdict": "irrelevant" if removes(lines[1]) else "keep", "why": "So."})
        wordings = {number: line if isinstance(line, list) else [line] for number, line in lines.items()}
        removed = [number for number, (first, *_) in wordings.items() if removes(first)]
        groups = grouped((key(first), number) for number, (first, *_) in wordings.items() if number not in removed)
        return json.dumps(
            {
                "groups": [["one idea", *numbers] for numbers in groups.values() if len(numbers) > 1],
                "mixed": [number for number, items in wordings.items() if len(set(map(key, items))) > 1],
                "removed": removed,
            }
        )

    return reply


def ranks_all(priority):
    return lambda prompt: json.dumps({"rows": [{"item": n, "why": "So.", "priority": priority} for n in shown(prompt)]})


class Scripted:
    """A `Chat` with queued replies: a text, an exception, or a function of the prompt. After them it is `then`."""

    name = "scripted"

    def __init__(self, *replies, then=agreeable):
        self.replies = list(replies)
        self.then = then
        self.prompts = []

    async def complete(self, request):
        prompt = request.messages[-1].content
        self.prompts.append(prompt)
        reply = self.replies.pop(0) if self.replies else self.then
        if isinstance(reply, Exception):
            raise reply
        reply = reply(prompt) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)
