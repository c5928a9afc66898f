"""Rebuilds the real lists from clones of the repositories that their labels name.

CLONES holds one clone for each repository, under the repository's own name. Files are read at the recorded commit,
whatever is checked out. Each list is checked against the checksum of the one that was labelled.
"""

import hashlib
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import click

LABELS = Path(__file__).parent / "labels"
CHECKSUMS = Path(__file__).parent / "checksums.json"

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
    (folder / "items.json").write_text(items + "\n", encoding="utf-8", newline="\n")
    (folder / "context.txt").write_text(context.strip() + "\n", encoding="utf-8", newline="\n")
    shutil.copyfile(labels_file, folder / "labels.json")


def checksums(folder: Path) -> dict[str, str]:
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in ("items.json", "context.txt")}


def _items_in(name: str, source: dict[str, Any], clones: Path) -> list[dict[str, Any]]:
    text = _show(name, source, clones)
    if name.endswith(".json"):
        return [{field: lever[field] for field in _LEVER_FIELDS if field in lever} for lever in json.loads(text)]
    return [{"id": belief, "text": claim.strip()} for belief, claim in _BELIEF.findall(text)]


def _show(name: str, source: dict[str, Any], clones: Path) -> str:
    clone = clones / source["repo"].partition("/")[2]
    if not clone.is_dir():
        raise click.ClickException(f"no clone; run: git clone https://github.com/{source['repo']} {clone}")
    if not shutil.which("git"):
        raise click.ClickException("git is not installed")
    command = ["git", "-C", str(clone), "show", f"{source['commit']}:{name}"]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8-sig")
    if shown.returncode:
        cause = " ".join(shown.stderr.split())
        raise click.ClickException(f"cannot read {name} at {source['commit']} in {clone}; is the clone whole? {cause}")
    return shown.stdout


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
def main(clones: Path, output: Path) -> None:
    expected, different = json.loads(CHECKSUMS.read_bytes()), []
    for labels_file in sorted(LABELS.glob("*/labels.json")):
        name = labels_file.parent.name
        rebuild(labels_file, clones, output / name)
        different += [f"{name}/{file}" for file, sha in checksums(output / name).items() if sha != expected[name][file]]
    if different:
        raise click.ClickException(f"written, but not the same as what was labelled: {', '.join(different)}")
    click.echo(f"Rebuilt {len(expected)} lists in {output}. Each is byte for byte the one that was labelled.")


if __name__ == "__main__":
    main()
