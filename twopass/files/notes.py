"""Says what a reader left out."""

import re
from collections.abc import Collection

from twopass.intake.textless import spans

SIGN_OFF = re.compile(
    r"(?i)\W*(let me know|would you like|do you want|want me to|shall i|i hope|hope (this|these|that)|feel free"
    r"|if you('d|’d| would| want| like| need)|i can also|happy to)\b"
)
"""How a chat model ends its answer."""
_QUOTED_CHARS = 40


def left_out_lines(text: str, used: Collection[int], opening: str = "") -> list[str]:
    """Return a note on the lines that have a letter or a digit and are not in `used`, which counts from 1."""
    lines = text.split("\n")
    rest = [n for n, line in enumerate(lines, 1) if n not in used and any(map(str.isalnum, line))]
    if not rest:
        return []
    first = lines[rest[0] - 1].strip()
    quoted = first[:_QUOTED_CHARS] + "…" * (len(first) > _QUOTED_CHARS)
    return [f"{opening} Left out: {spans('line', rest)}, starting “{quoted}”.".strip()]
