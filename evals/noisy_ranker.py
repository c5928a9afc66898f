"""A simulated judge of order, which sees each item's true quality through noise."""

import json
import random
import re
from collections.abc import Mapping, Sequence

from twopass.chat.protocol import Reply, Request


class NoisyRanker:
    """It reads the real prompts. The noise is fresh in every call, and the item shown first has an advantage."""

    name = "simulated"

    def __init__(
        self, qualities: Mapping[str, float], seed: int = 0, noise: float = 0.5, head_start: float = 0.3
    ) -> None:
        """`qualities` goes by the items' texts."""
        self._qualities, self._chance, self._noise, self._head_start = qualities, random.Random(seed), noise, head_start

    def ordered(self, texts: Sequence[str]) -> list[str]:
        seen = {text: self._qualities[text] + self._chance.gauss(0, self._noise) for text in texts}
        seen[texts[0]] += self._head_start
        return sorted(texts, key=lambda text: -seen[text])

    async def complete(self, request: Request) -> Reply:
        prompt = request.messages[-1].content
        numbers = {json.loads(text): int(n) for n, text in re.findall(r'^(\d+) (".*)$', prompt, re.MULTILINE)}
        order = [numbers[text] for text in self.ordered(list(numbers))]
        reasons = {"reasons": [{"item": n, "why": "Simulated."} for n in order]} if '{"reasons":' in prompt else {}
        return Reply(json.dumps(reasons | {"order": order}))
