"""A file as people save it gives the same items as a clean one, or a message that names the way out."""

import csv
import gzip
import json
from datetime import date, datetime

import pytest

from tests.support.workbooks import workbook
from twopass import InputError
from twopass.files import decoding, workbooks

ITEMS = [
    {"id": "a", "text": "Run a night bus, hourly"},
    {"id": "b", "text": 'Say "café"; mean it'},
    {"id": "c", "text": "Mend the wall"},
]
TEXTS = [item["text"] for item in ITEMS]
CSV = 'id,text\na,"Run a night bus, hourly"\nb,"Say ""café""; mean it"\nc,Mend the wall\n'
TSV = "id\ttext\n" + "".join(f"{item['id']}\t{item['text']}\n" for item in ITEMS)
JSON = json.dumps(ITEMS, indent=1)
JSONL = "".join(json.dumps(item) + "\n" for item in ITEMS)
ROWS = [["id", "text"], *(list(item.values()) for item in ITEMS)]


RECORDS = {
    "clean.csv": CSV,
    "bom-crlf.CSV": "\ufeff" + CSV.replace("\n", "\r\n"),
    "windows.csv": CSV.encode("cp1252"),
    "unicode.txt": TSV.encode("utf-16"),
    "no-mark.csv": CSV.encode("utf-16-le"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": 'id;text\na;Run a night bus, hourly\nb;"Say ""café""; mean it"\nc;Mend the wall\n',
    "hint.csv": "sep=|\n" + TSV.replace("\t", "|"),
    "empty-rows.csv": "\n" + CSV.replace("\nc,", "\n,\n  \nc,") + ",\n,\n",
    "title.csv": "Ideas for the town\n" + CSV,
    "title-with-comma.csv": "Ideas, second draft\n" + CSV,
    "export-details.csv": "Name,Town ideas\nExported,2024-03-01\n\n" + CSV,
    "spaces.csv": CSV.replace("id,text", " id , text ").replace('a,"', 'a, "'),
    "last-column-empty.csv": CSV.replace("\n", ",\n"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "tabs.csv": TSV,
    "clean.tsv": TSV,
    "commas.tsv": CSV,
    "from-excel.txt": TSV,
    "clean.json": JSON,
    "held.json": json.dumps({"count": 3, "errors": [], "data": {"ideas": ITEMS}}),
    "fenced.json": f"```json\n{JSON}\n```",
    "lines.json": JSONL,
    "clean.jsonl": JSONL.replace("\n", "\n \n"),
    "array.jsonl": JSON,
    "packed.json.gz": gzip.compress(JSON.encode()),
    "packed.jsonl.gz": gzip.compress(JSONL.encode()),
    "clean.xlsx": workbook(ideas=ROWS),
    "offset.xlsx": workbook(notes=[["Read me first"]], ideas=[["Town ideas"], [], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("name", RECORDS)
def test_records_are_the_same_however_they_were_saved(read, name):
    assert read(name, RECORDS[name]) == ITEMS


@pytest.mark.parametrize("name", ["semicolons.csv", "title.csv", "held.json", "packed.jsonl.gz", "clean.xlsx"])
def test_standard_input_needs_no_format(read, name):
    assert read("-", RECORDS[name]) == ITEMS


@pytest.mark.parametrize("top", ["Town report,\n\n", "# Exported: 2024-03-01\n", "sep=,\n"])
def test_a_piped_table_may_have_lines_above_a_header_with_one_known_name(read, top):
    assert [item["wish"] for item in read("-", top + CSV.replace("text", "wish"))] == TEXTS


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.txt", "\ufeff{}\r\n\r\n {} \r\n{}"),
        ("a.md", "# Ideas\n\nSome prose.\n\n- {}\n- [x] {}\n\n## More\n\n1. {}\n"),
        ("pasted.md", "- {}\n-\xa0{}\n• {}\n"),
        ("-", "* {}\n* {}\n* {}\n"),
        ("-", "{}\n{}\n{}\n"),
    ],
)
def test_lines_and_bullets(read, name, template):
    assert read(name, template.format(*TEXTS)) == TEXTS


def test_a_heading_whose_bullets_describe_it_is_an_item(read):
    text = "# Ideas\n## 1. Bus\nAt night.\n- **Cost:** low\n- Risk: none\n## 2. Wall\n- **Cost:** high\n"
    assert read("a.md", text) == ["Bus\nAt night.\n**Cost:** low\nRisk: none", "Wall\n**Cost:** high"]


@pytest.mark.parametrize("label", ["", "Idea: "])
def test_a_heading_over_a_list_of_items_is_skipped(read, label):
    items = [label + text for text in ("Bus", "Tram", "Wall", "Pier")]
    assert read("a.md", "## Transport\n- {}\n- {}\n## Upkeep\n- {}\n- {}\n".format(*items)) == items


def test_nested_bullets_belong_to_their_parent(read):
    assert read("a.md", "- Buses\n  at night\n  - hourly\n- Walls") == ["Buses at night\nhourly", "Walls"]


@pytest.mark.parametrize("first", ["[urgent] Mend the wall", "Title, subtitle and blurb all need work", "a\u2028b"])
def test_prose_is_not_taken_for_another_format(read, first):
    assert read("-", f"{first}\nRun a bus\n") == [first, "Run a bus"]


@pytest.mark.parametrize("later", [["Title, in bold", "A wall, soon"], ["text,image", "Mend the wall"]])
def test_a_later_line_with_a_known_name_and_a_comma_is_no_header(read, later):
    assert read("-", "\n".join(["Run a bus", *later])) == ["Run a bus", *later]


def test_a_single_column_may_hold_unquoted_commas(read):
    assert read("a.csv", "Idea\nA bus, hourly\nA wall, soon\n") == [{"Idea": "A bus, hourly"}, {"Idea": "A wall, soon"}]


def test_utf_16_needs_no_byte_order_mark(read):
    assert read("a.txt", "Bus\nWall".encode("utf-16-le")) == ["Bus", "Wall"]


@pytest.mark.parametrize(
    "texts", [["A bus, hourly", "A wall, soon", "A pier, too"], ["A bus; or a van", "Mend the wall"]]
)
def test_punctuation_is_no_delimiter_under_an_unfamiliar_name(read, texts):
    assert read("a.csv", "\n".join(["Wunsch", *texts])) == [{"Wunsch": text} for text in texts]


def test_a_long_cell_is_read_without_raising_the_limit_of_the_process(read):
    text, limit = "long " * 40_000 + "cell", csv.field_size_limit(1000)
    try:
        assert read("a.csv", f"id,text\na,{text}\n") == [{"id": "a", "text": text}]
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(limit)


def test_a_single_column_may_have_a_title(read):
    assert read("a.csv", "Town ideas\nText\nA bus\nA wall\n") == [{"Text": "A bus"}, {"Text": "A wall"}]


def test_an_item_that_reads_like_a_column_name_is_no_header(read):
    assert len(read("a.csv", "Wish,Kind\nA logo,image\nA slogan,text\nA song,sound\n")) == 3


def test_a_header_needs_no_familiar_name(read):
    assert read("a.csv", "Ideen\nVorschlag;Autor\nEin Bus;Anna\nEine Mauer;Ben\n")[0] == {
        "Vorschlag": "Ein Bus",
        "Autor": "Anna",
    }


def test_columns_with_no_name_or_the_same_name_are_kept(read):
    assert read("a.csv", ",text,text\n0,Bus,Late\n") == [{"column_1": "0", "text": "Bus", "text_3": "Late"}]


def test_tabs_need_no_quoting(read):
    assert read("a.tsv", 'id\ttext\na\t"Smart" meters\n') == [{"id": "a", "text": '"Smart" meters'}]


def test_excel_keeps_numbers_and_dates(read):
    rows = [["id", "text", "day", "time"], [1, "Bus", date(2024, 3, 1), datetime(2024, 3, 1, 9, 30)]]
    expected = {"id": 1, "text": "Bus", "day": date(2024, 3, 1), "time": "2024-03-01 09:30:00"}
    assert read("a.xlsx", workbook(ideas=rows)) == [expected]


@pytest.mark.parametrize(
    ("name", "content", "flag", "layout", "count"),
    [
        ("a.csv", "Night bus\nHarbour wall\n", "--header-row", {"header_row": 0}, 2),
        ("a.csv", "b1,Night bus\nb2,Harbour wall\n", "--header-row", {"header_row": 0}, 2),
        ("a.csv", "Our best ideas\nHarbour wall\n", "--header-row", {"header_row": 1}, 1),
        ("a.csv", "id,text\na,Bus\nb,Wall, soon\nc,Van\n", "row 3: 3 cells.*--delimiter", {"format": "lines"}, 4),
        ("a.json", '{"old": ["Bus"], "new": ["Wall", "Van"]}', "'old', 'new'.*--list-key", {"list_key": "new"}, 2),
        ("a.xlsx", workbook(old=ROWS[:2], new=ROWS), "'old', 'new'.*--sheet", {"sheet": "NEW"}, 3),
        ("a.md", "Bus\nWall\n", "--format lines", {"format": "lines"}, 2),
        ("-", "x\tBus\ny\tWall\n", "--format tsv", {"format": "tsv", "header_row": 0}, 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubtful_file_names_the_flag_that_settles_it(read, name, content, flag, layout, count):
    with pytest.raises(InputError, match=flag):
        read(name, content)
    assert len(read(name, content, **layout)) == count


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '[\n"Bus",\n]', "line 3, column 1: not valid JSON"),
        ("a.jsonl", '"Bus"\n\n{"text": }', "line 3, column 10: not valid JSON"),
        ("-", f"// exported today\n{JSON}", "line 1, column 1: not valid JSON"),
        ("a.json", '{"text": "Bus"}', "neither a JSON list nor"),
        ("a.json", "[" * 100_000, "nested deeper"),
        ("a.json", f"[{'9' * 5000}]", "too many digits"),
        ("a.csv", 'id,text\na,"Bus\nb,Wall\n', "row 2: a quote is not closed"),
        ("a.csv", " \n", "is empty"),
        ("a.xlsx", b"", "is empty"),
        ("a.xlsx", workbook(ideas=[]), "is empty"),
        ("a.json.gz", gzip.compress(JSON.encode())[:-12], "damaged gzip"),
        ("a.xlsx", workbook(ideas=ROWS)[:-99], "not a readable .xlsx"),
        ("a.xls", b"\xd0\xcf\x11\xe0 and so on", "save it as plain .xlsx"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_broken_file_names_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


@pytest.mark.parametrize("name", ["packed.json.gz", "clean.xlsx", "clean.json"])
def test_size_is_limited_before_and_after_unpacking(read, monkeypatch, name):
    module = workbooks if name == "clean.xlsx" else decoding
    monkeypatch.setattr(module, "MAX_BYTES" if name == "clean.json" else "MAX_UNPACKED_BYTES", 50)
    with pytest.raises(InputError, match="the limit of 50 bytes"):
        read(name, RECORDS[name])
