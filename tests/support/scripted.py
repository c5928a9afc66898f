"""Models that say what a test tells them to."""

import json
import re

from twopass.chat import Reply


def shown(prompt):
    """The items of a prompt: each one's text or fields, by number."""
    return {int(number): json.loads(item) for number, item in re.findall(r'^(\d+) (["{].*)$', prompt, re.MULTILINE)}


def is_pass_2(prompt):
    return "\nprimary: " in prompt


def agreeable(prompt):
    """Keeps everything, and alternates the priorities."""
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

    def reply(prompt):
        texts = {n: item if isinstance(item, str) else next(iter(item.values())) for n, item in shown(prompt).items()}
        rows = []
        for number, text in texts.items():
            verdict = next((v for start, v in verdicts.items() if text.startswith(start)), otherwise)
            verdict, target = verdict if isinstance(verdict, tuple) else (verdict, None)
            into = next(
                (n for n, other in texts.items() if isinstance(target, str) and other.startswith(target)), target
            )
            if verdict:
                rows.append(
                    {"item": number, "verdict": verdict, "into": into, "why": "" if verdict == "keep" else "So."}
                )
        return json.dumps({"rows": rows})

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
