"""A simulated judge of order, which sees each item's true quality through noise."""

import json
import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from twopass.chat.protocol import Reply, Request


class NoisyRanker:
    """It reads the real prompts. The noise is fresh in every call, and the item shown first has an advantage."""

    name = "simulated"

    def __init__(
        self, qualities: Mapping[str, float], seed: int = 0, noise: float = 0.5, head_start: float = 0.3
    ) -> None:
        """`qualities` goes by the items' texts."""
        self._qualities, self._seed, self._noise, self._head_start = qualities, seed, noise, head_start
        self._times_shown = Counter[tuple[str, ...]]()

    def ordered(self, texts: Sequence[str]) -> list[str]:
        """The noise is seeded by the question, so that the order in which calls arrive makes no difference."""
        self._times_shown[shown := tuple(texts)] += 1
        chance = random.Random(f"{self._seed} {self._times_shown[shown]} {shown}")
        seen = {text: self._qualities[text] + chance.gauss(0, self._noise) for text in texts}
        seen[texts[0]] += self._head_start
        return sorted(texts, key=lambda text: -seen[text])

    async def complete(self, request: Request) -> Reply:
        prompt = request.messages[-1].content
        numbers = {json.loads(text): int(n) for n, text in re.findall(r'^(\d+) (".*)$', prompt, re.MULTILINE)}
        order = [numbers[text] for text in self.ordered(list(numbers))]
        reasons = {"reasons": [{"item": n, "why": "Simulated."} for n in order]} if '{"reasons":' in prompt else {}
        return Reply(json.dumps(reasons | {"order": order}))
