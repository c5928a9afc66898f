import csv
import os
from datetime import date, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from tests.fixtures import FORMAT_1, HOSTILE
from tests.support.scripted import Scripted
from twopass import InputError, deduplicate, load_result
from twopass.files import check_outputs, read_items, write_atomically, write_survivors
from twopass.files.escaping import escape_formula, unescape_formula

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
    assert unescape_formula(escape_formula(text)) == text


def test_excel_gets_what_it_cannot_hold_as_text(tmp_path):
    days = {"old": date(1850, 5, 1), "leap": date(1900, 2, 28), "new": date(2024, 3, 1)}
    write_survivors(all_kept([{"id": 2**60, "text": "Bus", "tags": ["x"], "done": True, **days}]), tmp_path / "s.xlsx")
    cells = [cell.value for cell in load_workbook(tmp_path / "s.xlsx").active[2]]
    assert cells[:7] == [str(2**60), "Bus", '["x"]', True, "1850-05-01", "1900-02-28", datetime(2024, 3, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "a_x0020_b",
        "a_x005F_x0020_b",
        "a_x0041_x0042_b",
        "=_x0041_x0042_x0043_ <&>",
        "a\x07b",
        "<r>a & b</r>",
        "{=A1}",
        "http://a.example",
        "#N/A",
    ],
)
def test_excel_text_reads_back_as_it_was(tmp_path, text):
    write_survivors(all_kept([text]), tmp_path / "s.xlsx")
    assert read_items(tmp_path / "s.xlsx") == [{"text": text}]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("long " * 8000, "32,767 characters"),
        ("bus 🚌 " * 5000, "32,767 characters"),
        ({"text": "Bus"} | {f"c{n}": n for n in range(16_379)}, "16,384 columns, not 16,385"),
    ],
    ids=["letters", "emoji", "columns"],
)
def test_what_excel_cannot_hold_is_refused(tmp_path, item, cause):
    with pytest.raises(InputError, match=cause):
        write_survivors(all_kept([item]), tmp_path / "s.xlsx")
    assert not list(tmp_path.iterdir())


def test_collected_values_are_cut_to_fit_a_cell(tmp_path):
    result = deduplicate([{"text": "Bus", "tag": f"{n}" + "🚌" * 9000} for n in range(2)], text_fields=["text"])
    write_survivors(result, tmp_path / "s.xlsx", collects=["tag"])
    tags = load_workbook(tmp_path / "s.xlsx").active["B2"].value
    assert (tags[-2:], len(tags.encode("utf-16-le")) // 2) == ("🚌…", 32_767)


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
