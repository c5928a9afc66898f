"""IBM's ArgKP (Bar-Haim et al., ACL 2020): arguments that people matched to key points."""

import re
from collections.abc import Iterator
from pathlib import Path

from twopass.errors import InputError
from twopass.evaluation.cases import Case, Labels
from twopass.files import Layout, read_text
from twopass.files.delimited import read_rows
from twopass.grouping import grouped
from twopass.intake.fields import canonical


def read_argkp(arguments_file: Path) -> Iterator[Case]:
    """Yield a list for each topic and stance, of the arguments that match exactly one key point."""
    labels_file = arguments_file.with_name(arguments_file.name.replace("arguments", "labels", 1))
    arguments = list(_rows(arguments_file, "arg_id", "argument", "topic", "stance"))
    known = {row["arg_id"] for _, row in arguments}
    key_points: dict[str, set[str]] = {}
    for place, row in _rows(labels_file, "arg_id", "key_point_id", "label"):
        if row["arg_id"] not in known:
            raise InputError(f"{place}: {arguments_file.name} has no argument {row['arg_id']!r}")
        if _one_of(row, "label", (0, 1), place):
            key_points.setdefault(row["arg_id"], set()).add(row["key_point_id"])

    sides: dict[tuple[str, str], dict[str, str]] = {}
    for place, row in arguments:
        side = "for" if _one_of(row, "stance", (1, -1), place) == 1 else "against"
        if len(key_points.get(row["arg_id"], ())) == 1:
            texts = sides.setdefault((" ".join(row["topic"].split()), side), {})
            if texts.setdefault(row["arg_id"], row["argument"]) != row["argument"]:
                raise InputError(f"{place}: another argument has the ID {row['arg_id']!r}")
    if not sides:
        raise InputError(f"by {labels_file}, no argument in {arguments_file.name} matches exactly one key point")

    for (topic, side), texts in sides.items():
        groups = grouped((min(key_points[item]), item) for item in texts)
        items = [{"id": item, "text": text} for item, text in texts.items()]
        labels = Labels(groups=list(groups.values()), coarse=True)
        yield Case.of(f"{topic} ({side})", items, f"Arguments {side} the motion: {topic}", labels)


def _one_of(row: dict[str, str], column: str, allowed: tuple[int, int], place: str) -> int:
    """Read a cell as one of two numbers. A spreadsheet may have added decimals, or a typographic minus."""
    number = re.fullmatch(r"([-+]?\d)(?:[.,]0+)?", row[column].replace("−", "-"))
    if not number or int(number[1]) not in allowed:
        raise InputError(f"{place}: the {column} is {row[column]!r}, not {allowed[0]} or {allowed[1]}")
    return int(number[1])


def _rows(path: Path, *columns: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row under the header, with its place for messages."""
    text = read_text(path)
    try:
        rows = iter(read_rows(text, str(path), Layout(columns=columns), is_tsv=False))
    except InputError as error:  # without its advice, which names a flag of `twopass dedup`
        raise InputError(str(error).partition("; mend it")[0]) from None
    headers = (list(map(canonical, row.cells)) for row in rows)
    if not (header := next((names for names in headers if set(columns) <= set(names)), None)):
        raise InputError(f"{path} has no header with the columns {', '.join(columns)}")
    for row in rows:
        place, cells = f"{path}, row {row.number}", dict(zip(header, row.cells, strict=False))
        if row.extent > len(header):
            raise InputError(
                f"{place}: {row.extent} cells under a header of {len(header)}; quote the cell with a comma"
            )
        if empty := [column for column in columns if not cells.get(column)]:
            raise InputError(f"{place} has no {empty[0]}")
        yield place, cells
