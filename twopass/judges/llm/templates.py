"""The prompt files: those shipped, and those that a user put in their place."""

from collections.abc import Mapping
from pathlib import Path
from string import Template

from twopass.cache import digest
from twopass.errors import InputError
from twopass.resources import PROMPTS


class Templates:
    def __init__(self, own_folder: Path | None) -> None:
        shipped = _read(PROMPTS)
        own = _replacements(own_folder, shipped) if own_folder else {}
        self._all = shipped | own
        self.digest = digest({name: template.template for name, template in own.items()})

    def fill(self, name: str, **values: str) -> str:
        return self._all[name].safe_substitute(values).strip()


def _read(folder: Path) -> dict[str, Template]:
    try:
        return {path.stem: Template(path.read_text(encoding="utf-8-sig")) for path in folder.glob("*.txt")}
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot read the prompts in {folder} as UTF-8 text: {error}") from None


def _replacements(folder: Path, shipped: Mapping[str, Template]) -> dict[str, Template]:
    """Read the user's prompts, and refuse one that would be ignored or sent with a gap in it."""
    own = _read(folder)
    if (names := own.keys() - shipped.keys()) or not own:
        found = f"{min(names)}.txt is not a prompt" if names else "there is no .txt file"
        raise InputError(f"{folder}: {found}; the prompts are {', '.join(sorted(shipped))}")
    for name, template in own.items():
        filled, used = set(shipped[name].get_identifiers()), set(template.get_identifiers())
        if unknown := used - filled:
            known = ", ".join(f"${each}" for each in sorted(filled)) or "none"
            raise InputError(
                f"{folder / name}.txt has ${min(unknown)}, which is not one of its placeholders ({known}); "
                "write $$ for a dollar sign"
            )
        if "items" in filled - used:
            raise InputError(f"{folder / name}.txt has no $items, so the model would see no list")
    return own
