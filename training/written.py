"""Reads the model-written text in `text/`, whose format the README describes."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "text"

_MARK = re.compile(r"(?:([>+!]) )?(.*)")
_ONE_HELD_OUT_IN = 25


class Line(NamedTuple):
    """One item."""

    wordings: list[str]
    mark: str
    """How it relates to the first line of its family: `>`, `+` or `!`. That line itself has none."""


class Block(NamedTuple):
    """Items on one subject."""

    heading: str
    families: list[list[Line]]
    """Each unmarked line with the marked ones below it."""
    is_marked: bool
    """If not, its lines are only known to stay apart: they may conflict, or add an idea to each other."""

    @property
    def language(self) -> str:
        return self.heading.removeprefix("# ").partition(":")[0]

    @property
    def is_held_out(self) -> bool:
        """The reader never trains on it, so that scores can be tuned on it."""
        return zlib.crc32(self.heading.encode()) % _ONE_HELD_OUT_IN == 0


def blocks(pattern: str = "*") -> Iterator[Block]:
    """The blocks of the files whose names match."""
    for path in sorted(FOLDER.glob(f"{pattern}.txt")):
        for text in re.split(r"\n+(?=# )", path.read_text(encoding="utf-8").strip()):
            heading, *rows = filter(str.strip, text.split("\n"))
            families: list[list[Line]] = []
            for mark, wordings in (_MARK.findall(row)[0] for row in rows):
                line = Line([each.strip().replace("\\n", "\n") for each in wordings.split(" | ")], mark)
                if mark and families:
                    families[-1].append(line)
                else:
                    families.append([line])
            yield Block(heading, families, is_marked=not path.name.startswith("apart-"))
