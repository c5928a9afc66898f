"""The prompt files: those shipped, and those that a user put in their place."""

from collections.abc import Mapping
from pathlib import Path
from string import Template

from twopass.cache import digest
from twopass.errors import InputError
from twopass.resources import PROMPTS

FIRST_RELEASE = PROMPTS / "0.1"
"""The wording under which release 0.1 stored its replies."""

_BARE_LISTS = {"coverage": "alone", "repair": "alone", "prioritize": "secondary"}


class Templates:
    def __init__(self, own_folder: Path | None, folder: Path = PROMPTS) -> None:
        shipped = _read(PROMPTS)
        self.own = _replacements(own_folder, shipped) if own_folder else {}
        self._all = shipped | _read(folder) | self.own
        self.digest = digest({name: template.template for name, template in self.own.items()})

    def fill(self, name: str, **values: str) -> str:
        return self._all[name].safe_substitute(values).strip()

    def has_placeholder(self, name: str, placeholder: str) -> bool:
        return placeholder in self._all[name].get_identifiers()

    def for_task(self, task: str) -> str:
        """A user's own list of verdicts needs a prompt that has a place for it."""
        needs_rows = task in ("coverage", "repair") and "verdicts" in self.own and task not in self.own
        return "rows" if needs_rows else task

    def asks_for_rows(self, task: str) -> bool:
        """Unless its format names the bare list, a prompt gets a row for every item."""
        return task not in _BARE_LISTS or not self.asks_for(self.for_task(task), _BARE_LISTS[task])

    def asks_for(self, name: str, key: str) -> bool:
        return f'"{key}":' in self._all[name].template


def _read(folder: Path) -> dict[str, Template]:
    try:
        return {path.stem: Template(path.read_text(encoding="utf-8-sig")) for path in folder.glob("*.txt")}
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot read the prompts in {folder} as UTF-8 text: {error}") from None


def _replacements(folder: Path, shipped: Mapping[str, Template]) -> dict[str, Template]:
    own = _read(folder)
    if (names := own.keys() - shipped.keys()) or not own:
        found = f"{min(names)}.txt is not a prompt" if names else "there is no .txt file"
        raise InputError(f"{folder}: {found}; the prompts are {', '.join(sorted(shipped))}")
    for name, template in own.items():
        if "items" in shipped[name].get_identifiers() and "items" not in template.get_identifiers():
            raise InputError(f"{folder / name}.txt has no $items, so the model would see no list")
    return own
