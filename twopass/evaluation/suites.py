"""Finds the labelled lists under some folders."""

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from twopass.errors import InputError
from twopass.evaluation.argkp import read_argkp
from twopass.evaluation.cases import Case, read_case
from twopass.resources import SUITES

STARTER = SUITES / "starter"


def load_cases(folders: Sequence[Path] = (), only: str = "*") -> list[Case]:
    """Load the lists whose names match `only`. With no folder, load the model-written suite that ships with twopass."""
    found = [case for folder in folders or [STARTER] for case in _cases_in(folder)]
    cases = [case for case in found if fnmatch(case.name, only)]
    if not cases:
        raise InputError(f"no list's name matches {only!r}; the first is {found[0].name!r}")
    name, count = Counter(case.name for case in cases).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} lists are named {name!r}")
    return cases


def _cases_in(folder: Path) -> list[Case]:
    # A subfolder with either file counts, so that a list whose other file is misnamed is not silently left out.
    files = [*folder.glob("labels.json"), *folder.glob("*/labels.json"), *folder.glob("*/items.json")]
    lists = sorted({path.parent.resolve() for path in files})
    cases = [*map(read_case, lists), *(c for file in sorted(folder.glob("arguments*.csv")) for c in read_argkp(file))]
    if not cases:
        raise InputError(f"{folder} holds no labelled list: no labels.json, */labels.json or ArgKP arguments*.csv")
    return cases
