"""A workbook is read or refused, however much work or memory it asks for."""

import io
import sys
import zipfile

import pytest

from tests.support.workbooks import workbook
from twopass import InputError
from twopass.files import workbooks

ROWS = [["id", "text"], [1, "Run a night bus"], [2, "Mend the wall"]]
ITEMS = [{"id": 1, "text": "Run a night bus"}, {"id": 2, "text": "Mend the wall"}]


def with_xml(before, xml, **sheets):
    """A workbook with more XML in front of the tag `before`. A second sheet is left as it is."""
    source = zipfile.ZipFile(io.BytesIO(workbook(**sheets or {"ideas": ROWS})))
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            part = source.read(name).decode()
            target.writestr(name, part if name.endswith("sheet2.xml") else part.replace(before, xml + before))
    return file.getvalue()


def with_cell(column, row, **sheets):
    return with_xml("</sheetData>", f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row>', **sheets)


@pytest.mark.parametrize(("column", "row"), [("A", 2_000_000_000), ("XFD", 1_048_576), ("CU", 1_000_000), ("ZZZ", 4)])
def test_a_cell_too_far_out_is_refused(read, column, row):
    with pytest.raises(InputError, match=r"not a readable \.xlsx workbook: .+; save the list as \.csv"):
        read("a.xlsx", with_cell(column, row))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize(
    ("before", "xml"), [("</cellXfs>", '<xf numFmtId="0"/>'), ("</row></sheetData>", "<c><v>1</v></c>")]
)
def test_very_many_styles_or_cells_stop_at_the_memory_limit(read, monkeypatch, before, xml):
    monkeypatch.setattr(workbooks, "BASE_MEMORY", 100_000_000)
    assert read("a.xlsx", workbook(ideas=ROWS)) == ITEMS
    with pytest.raises(InputError, match=r"more than the limit of 10\d MB of memory"):
        read("a.xlsx", with_xml(before, xml * 2_000_000))


def test_a_stray_cell_loses_nothing(read):
    assert [item["text"] for item in read("a.xlsx", with_cell("B", 100_000))][:2] == [row[1] for row in ROWS[1:]]


def test_a_named_sheet_is_read_whatever_the_others_hold(read):
    data = with_cell("XFD", 1_048_576, huge=ROWS, ideas=ROWS)
    items = read("a.xlsx", data, sheet="Ideas")
    assert (items, items.notes[0].endswith("Left out: 'huge'.")) == (ITEMS, True)
    with pytest.raises(InputError, match="no --sheet 'other'; its sheets are 'huge', 'ideas'"):
        read("a.xlsx", data, sheet="other")


def test_an_empty_sheet_needs_no_note(read):
    items = read("a.xlsx", workbook(empty=[], ideas=ROWS))
    assert (items, items.notes) == (ITEMS, [])


def test_errors_and_fractions_keep_their_values(read):
    items = read("a.xlsx", workbook(ideas=[["text", "cost"], ["A bus", "#N/A"], ["A wall", 1.5], ["A pier", 2.0]]))
    assert [repr(item["cost"]) for item in items] == ["'#N/A'", "1.5", "2"]
