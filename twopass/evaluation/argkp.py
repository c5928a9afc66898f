"""IBM's ArgKP (Bar-Haim et al., ACL 2020): arguments that people matched to key points."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from twopass.errors import InputError
from twopass.evaluation.cases import Case, Labels
from twopass.files import read_text
from twopass.intake.fields import canonical


def read_argkp(arguments_file: Path) -> Iterator[Case]:
    """One list for each topic and stance, of the arguments that match exactly one key point."""
    labels_file = arguments_file.with_name(arguments_file.name.replace("arguments", "labels", 1))
    key_points: dict[str, list[str]] = {}
    for row in _rows(labels_file, "arg_id", "key_point_id", "label"):
        if row["label"] not in ("0", "1", "0.0", "1.0"):
            raise InputError(f"{labels_file}: the label of {row['arg_id']!r} is {row['label']!r}, not 0 or 1")
        if float(row["label"]):
            key_points.setdefault(row["arg_id"], []).append(row["key_point_id"])

    sides: dict[tuple[str, str], list[dict[str, str]]] = {}
    for row in _rows(arguments_file, "arg_id", "argument", "topic", "stance"):
        if len(key_points.get(row["arg_id"], ())) == 1:
            sides.setdefault((row["topic"], row["stance"]), []).append({"id": row["arg_id"], "text": row["argument"]})

    for (topic, stance), items in sides.items():
        groups: dict[str, list[str]] = {}
        for item in items:
            groups.setdefault(key_points[item["id"]][0], []).append(item["id"])
        side = "against" if stance.startswith(("-", "−")) else "for"
        labels = Labels(groups=list(groups.values()), coarse=True)
        yield Case.of(f"{topic} ({side})", items, f"Arguments {side} the motion: {topic}", labels)


def _rows(path: Path, *columns: str) -> Iterator[dict[str, str]]:
    for record in csv.DictReader(io.StringIO(read_text(path))):
        row: dict[str, Any] = {canonical(name): value for name, value in dict(record).items()}
        if missing := [column for column in columns if column not in row]:
            raise InputError(f"{path} has no column {missing[0]!r}")
        yield {column: str(row[column]).strip() for column in columns}
