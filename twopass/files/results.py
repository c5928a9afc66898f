"""Saves and loads results, and the corrections in them."""

from pathlib import Path
from typing import Any

from twopass.errors import InputError
from twopass.files.decoding import name_of, read_json
from twopass.files.writing import write_atomically
from twopass.models.corrections import Corrections
from twopass.models.result import FORMAT_VERSION
from twopass.models.validation import explained
from twopass.result import Result


def load_result(path: Path | str) -> Result:
    """Load a saved result. The items come back as JSON data."""
    return result_from(read_json(path), name_of(path))


def save_result(result: Result, path: Path | str) -> None:
    write_atomically(path, result.model_dump_json(indent=2) + "\n")


def load_corrections(path: Path | str) -> Corrections:
    """Load corrections from a result that holds them, or from a file of their own."""
    value, name = read_json(path), name_of(path)
    if is_result(value):
        return result_from(value, name).corrections
    with explained(f"{name}: corrections"):
        return Corrections.model_validate(value)


def is_result(value: Any) -> bool:
    return isinstance(value, dict) and "format_version" in value and ("decisions" in value or "survivors" in value)


def result_from(value: Any, name: str) -> Result:
    version = value.get("format_version") if isinstance(value, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{name} is not a twopass result; `twopass dedup FILE -o RESULT` writes one")
    if version > FORMAT_VERSION:
        raise InputError(f"{name} is in format {version}, and this twopass reads format {FORMAT_VERSION}; upgrade it")
    with explained(f"{name}: result"):
        result = Result.model_validate(value)
    if fault := _find_inconsistency(result):
        raise InputError(f"{name} is damaged: {fault}")
    return result


def _find_inconsistency(result: Result) -> str | None:
    """Describe an inconsistency that a hand edit may have left in a result, if there is one."""
    if not all(isinstance(item, str | dict) for item in (*result.items, *result.accepted.values())):
        return "an item is neither a string nor an object"
    if len({*(d.id for d in result.decisions), *result.accepted}) != len(result.decisions) + len(result.accepted):
        return "an ID has two decisions"
    if len(result.survivors) != sum(decision.survives for decision in result.decisions):
        return "its survivors do not match its decisions; to overrule a result, use `twopass plan`"
    standing = {*(d.id for d in result.decisions if d.survives), *result.accepted}
    for decision in result.decisions:
        if decision.absorbed_into not in (standing if decision.decision == "absorb" else {None}):
            return f"{decision.id!r} does not go into a survivor"
    return None
