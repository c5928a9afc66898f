"""Stored reasons name items by ID. A person should read their titles."""

import re
from collections.abc import Callable, Mapping

_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_TITLE_CHARS = 60


def with_titles(titles: Mapping[str, str]) -> Callable[[str], str]:
    """Return a function that puts titles in place of the IDs that a reason quotes. `titles` is by ID."""
    by_quoted = {repr(item): title for item, title in titles.items() if title}

    def title(match: re.Match[str]) -> str:
        if match[0] not in by_quoted:
            return match[0]
        line = " ".join(by_quoted[match[0]].split())
        return f"“{line if len(line) <= _TITLE_CHARS else line[: _TITLE_CHARS - 1] + '…'}”"

    return lambda reason: _QUOTED.sub(title, reason)
