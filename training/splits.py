"""Which labelled lists train the reader, which tune the scores, and which are kept for measuring."""

import zlib
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal

from twopass.evaluation.cases import Case
from twopass.evaluation.suites import load_cases

Split = Literal["train", "tune", "test"]

SUITES = (
    "lists",
    "people/uses",
    "people/uses-whole",
    "people/reviews",
    "people/arguments",
    "people/bugs",
    "people/requests-ko",
)

_TRAIN = ("shoe-*", "hotel1", "pc1", "hadoop-[123]", "mail-*", "*hong-kong*", "*gta*", "*parasomnia*", "beliefs-derive")
_TUNE = ("button-[0-4]", "rest1", "pc2", "hadoop-4", "schedule-do", "schedule-wh", "*sovereign*")
_DEBATES: tuple[Split, ...] = ("train", "train", "train", "tune", "test")


def split_of(name: str) -> Split:
    """Lists about one plan or one debate stay together. So does each object, but for tuning and testing on buttons."""
    if name.startswith("claim-"):
        return _DEBATES[zlib.crc32(name.encode()) % len(_DEBATES)]
    if any(fnmatch(name, pattern) for pattern in _TRAIN):
        return "train"
    return "tune" if any(fnmatch(name, pattern) for pattern in _TUNE) else "test"


def cases_of(data: Path, suite: str, *splits: Split) -> list[Case]:
    return [case for case in load_cases([data / suite]) if split_of(case.name) in splits]
