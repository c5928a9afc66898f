"""Rebuilds the real lists from clones of the repositories that their labels name.

CLONES holds one clone for each repository, under the repository's own name. Files are read at the recorded commit,
whatever is checked out.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import click

LABELS = Path(__file__).parent / "labels"

_LEVER_FIELDS = ("lever_id", "name", "consequences", "options", "review")
_BELIEF = re.compile(r"^### (\S+) \[\w+\].*\n(.*)$", re.MULTILINE)
_BELIEF_CONTEXT = (
    "Beliefs about the code base of ftl-reasons, a truth maintenance system. Each belief is one factual claim.\n"
)


def rebuild(labels_file: Path, clones: Path, folder: Path) -> None:
    labels = json.loads(labels_file.read_bytes())
    source = labels["source"]
    found = {item[labels["id_field"]]: item for name in source["files"] for item in _items_in(name, source, clones)}
    if missing := [item for item in labels["ids"] if item not in found]:
        raise click.ClickException(f"{folder.name}: {source['repo']} has no item {missing[0]!r}")
    context = _show(source["context_file"], source, clones) if "context_file" in source else _BELIEF_CONTEXT

    folder.mkdir(parents=True, exist_ok=True)
    items = json.dumps([found[item] for item in labels["ids"]], indent=1, ensure_ascii=False)
    (folder / "items.json").write_text(items + "\n", encoding="utf-8")
    (folder / "context.txt").write_text(context.strip() + "\n", encoding="utf-8")
    shutil.copyfile(labels_file, folder / "labels.json")


def _items_in(name: str, source: dict[str, Any], clones: Path) -> list[dict[str, Any]]:
    text = _show(name, source, clones)
    if name.endswith(".json"):
        return [{field: lever[field] for field in _LEVER_FIELDS} for lever in json.loads(text)]
    return [{"id": belief, "text": claim.strip()} for belief, claim in _BELIEF.findall(text)]


def _show(name: str, source: dict[str, Any], clones: Path) -> str:
    clone = clones / source["repo"].partition("/")[2]
    command = ["git", "-C", str(clone), "show", f"{source['commit']}:{name}"]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8")
    if shown.returncode:
        raise click.ClickException(f"cannot read {name} from a clone of {source['repo']}: {shown.stderr.strip()}")
    return shown.stdout


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
def main(clones: Path, output: Path) -> None:
    for labels_file in sorted(LABELS.glob("*/labels.json")):
        rebuild(labels_file, clones, output / labels_file.parent.name)


if __name__ == "__main__":
    main()
