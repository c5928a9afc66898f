import csv
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from tests.fixtures import FORMAT_1, HOSTILE
from tests.support.scripted import Scripted
from twopass import InputError, deduplicate, load_result
from twopass.files import check_outputs, read_items, write_atomically, write_survivors
from twopass.files.cells import guarded, unguarded

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "\t=A1", "＝A1"]


def all_kept(items):
    return deduplicate(items, model=Scripted(), similarity_checks=False, band="off")


@pytest.mark.parametrize("name", ["s.json", "s.jsonl", "s.jsonl.gz", "s.csv", "s.tsv", "s.xlsx"])
def test_survivors_read_back_as_they_were(tmp_path, name):
    items = [{"id": f"i{n}", "text": text, "priority": "mine"} for n, text in enumerate(["=1+1", "'=2", 'é, "x"\ny'])]
    write_survivors(all_kept(items), tmp_path / name)
    assert read_items(tmp_path / name) == items


@pytest.mark.parametrize("name", ["s.txt", "s.md"])
def test_text_formats_hold_one_item_a_line_whatever_it_says(tmp_path, name):
    texts = [*HOSTILE, "# Heading", "- bullet", "1. first", "> twopass: note", "[x] done", "```", "---", "a &amp; b"]
    write_survivors(all_kept(texts), tmp_path / name)
    assert read_items(tmp_path / name) == [" ".join(text.split()) for text in texts]


def test_survivors_say_their_priority_and_what_they_absorbed(tmp_path):
    write_survivors(load_result(FORMAT_1), tmp_path / "s.csv")
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert [row["id"] for row in rows] == ["sunday", "hours", "fines", "van", "tools"]
    assert rows[2] == {
        "id": "fines",
        "title": "End fines",
        "description": "Stop charging fines for overdue books.",
        "twopass_priority": "primary",
        "twopass_absorbed": "amnesty, pardon",
        "twopass_absorbed_text": "No late fees | Forgive fines",
        "twopass_rank": "1",
        "twopass_support": "3",
    }


def test_no_cell_becomes_a_formula(tmp_path):
    result = all_kept([{"id": f"={n}", "=text": f"{text} {n}", "votes": -5} for n, text in enumerate(FORMULAS)])
    write_survivors(result, tmp_path / "s.csv")
    write_survivors(result, tmp_path / "s.xlsx")
    header, *rows = csv.reader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines())
    assert header[1] == "'=text"
    assert [row[:3] for row in rows] == [[f"'={n}", f"'{text} {n}", "-5"] for n, text in enumerate(FORMULAS)]
    cells = [cell for row in load_workbook(tmp_path / "s.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}


@given(st.text("'=+- \t5a"))
def test_guarding_a_cell_can_be_undone(text):
    assert unguarded(guarded(text)) == text


def test_excel_gets_what_it_cannot_hold_as_text_or_not_at_all(tmp_path):
    write_survivors(all_kept([{"id": 2**60, "text": "a\x07b", "tags": ["x"]}]), tmp_path / "s.xlsx")
    assert read_items(tmp_path / "s.xlsx") == [{"id": str(2**60), "text": "a\ufffdb", "tags": '["x"]'}]
    with pytest.raises(InputError, match="32,767 characters"):
        write_survivors(all_kept(["long " * 8000]), tmp_path / "s.xlsx")


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "out", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(tmp_path / "out", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_replaced_file_keeps_its_link_and_permissions(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_atomically(tmp_path / "link", "new")
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (["in"], "overwrite the input"),
        (["soft"], "overwrite the input"),
        (["hard"], "overwrite the input"),
        (["out", None, "./out"], "overwrite the output"),
        (["nowhere/out"], "no folder"),
        (["."], "is a folder"),
    ],
)
def test_outputs_are_checked(tmp_path, monkeypatch, outputs, cause):
    monkeypatch.chdir(tmp_path)
    Path("in").touch()
    Path("soft").symlink_to("in")
    Path("hard").hardlink_to("in")
    with pytest.raises(InputError, match=cause):
        check_outputs(outputs, [None, "in"])
