"""Exports from forms, trackers and pandas, and DataFrames themselves."""

import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from tests.support.data import DISTINCT
from tests.support.promises import kinds
from tests.support.workbooks import workbook
from twopass import InputError, Pool, deduplicate
from twopass.files import decoding, read_items
from twopass.review import apply_plan, plan_of

ANSWERS = [f"{text} before the winter comes." for text in DISTINCT[:5]]
ROWS = "".join(f"{n},2026-03-0{n} 09:00,{text}\n" for n, text in enumerate(ANSWERS, 1))
TABLE = pd.DataFrame({"title": DISTINCT[:3], "votes": [3, 1, 2]})


@pytest.mark.parametrize(
    ("top", "note"),
    [
        ("No,When,Name one thing that the town should do.\n", None),
        ('Nr,EndDate,Q1\nNumber,End Date,Your idea?\n"{""ImportId"":""n""}","{""ImportId"":""e""}",x\n', "rows 2–3"),
        ("Respondent,Date,Your idea?\n,,Open-Ended Response\n", "row 2"),
        ("", "no header"),
    ],
)
def test_only_answers_are_items(read, top, note):
    items = read("a.csv", top + ROWS)
    assert [list(item.values())[2] for item in items] == ANSWERS
    assert [note in each for each in items.notes] == [True] * bool(note)


def test_a_repeated_header_and_a_footer_are_no_items(read):
    items = read("a.csv", f"No,When,Idea\n{ROWS}No,When,Idea\n{ROWS}\nConfidential\nMade by Ann\n")
    assert ([item["Idea"] for item in items], "rows 7, 14–15" in items.notes[0]) == (ANSWERS * 2, True)


def test_a_column_that_is_the_same_in_every_row_is_no_text(read):
    rows = "".join(f"Winter Services,{text}\n" for text in (*ANSWERS, ""))
    assert len(read("a.csv", f"Department,Idea\n{rows}")) == 5


def test_a_list_inside_each_record_can_be_named(read):
    text = json.dumps({"kinds": [{"name": "a", "ideas": ANSWERS[:2]}, {"name": "b", "ideas": ANSWERS[2:]}]})
    assert "--list-key 'kinds[].ideas'" in read("a.json", text).notes[0]
    assert read("a.json", text, list_key="kinds[].ideas") == read("a.json", json.dumps([{"ideas": ANSWERS}])) == ANSWERS


def test_a_fence_in_a_cell_is_part_of_the_cell(read):
    assert len(read("a.csv", 'text\n"Crash:\n```\n' + "a long trace\n" * 9 + '```\n"\nSlow\n')) == 2


def test_a_first_row_with_gaps_is_an_item(read):
    assert len(read("a.csv", f"No,When,Idea\nTBD,,Dredge the canal\n{ROWS}")) == 6


def test_rows_with_no_text_are_left_out_with_a_note(read):
    rows = [["id", "Name", "Idea", "Cost"], [1, "Ann Okoro", ANSWERS[0], 5], [2, "Bo Lindqvist", None, 1]]
    items = read("a.xlsx", workbook(ideas=[*rows, [3, "Cy Adeyemi", ANSWERS[1], 2], [None, None, "Total", 8]]))
    result = deduplicate(items)
    assert [decision.id for decision in result.decisions] == ["1", "3"]
    assert [f.message.partition(": ")[2] for f in result.findings if f.kind == "reading"] == [
        "Left out, for having no text: rows 3, 5."
    ]


def test_excels_line_break_is_not_text(read):
    assert read("a.xlsx", workbook(ideas=[["text"], ["A bus_x000D_\nat night_x000D_"]])) == [
        {"text": "A bus\nat night"}
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in ("café", "Größe ändern", "niño", "Don’t “quote” – €5", "20°C")),
        ("Posadzić więcej drzew wzdłuż głównej ulicy", "cp1250"),
        ("Otevřít knihovnu v neděli", "cp1250"),
        ("Kütüphaneyi pazar günü açın, ışıkları değiştirin", "cp1254"),
        ("Νυχτερινό λεωφορείο", "cp1253"),
        ("병원까지 야간 버스", "cp949"),
        ("Ночной автобус до больницы", "cp1251"),
        ("病院まで夜行バスを走らせる", "cp932"),
        ("开通夜间巴士到医院", "gbk"),
        ("café", "utf-16"),
    ],
)
def test_an_encoding_is_recognised_and_named(read, text, encoding):
    items = read("a.csv", f"text\n{text}\nRun a bus\n".encode(encoding))
    assert (items[0], "Read as " in items.notes[0]) == ({"text": text}, True)


def test_a_text_too_short_to_tell_names_the_flag_that_settles_it(read):
    data = "text\nnaïve £5 fee\nRun a bus\n".encode("cp1252")
    assert "name another with --encoding" in read("a.csv", data).notes[0]
    assert read("a.csv", data, encoding="cp1252")[0] == {"text": "naïve £5 fee"}


def test_a_named_encoding_is_obeyed_and_utf_8_needs_no_word(read):
    assert read("a.txt", "Łódź".encode("cp1250"), encoding="cp1250") == ["Łódź"]
    with pytest.raises(InputError, match="not valid utf-8"):
        read("a.txt", "café".encode("cp1252"), encoding="utf-8")
    for text in ("plain", "a \x1b[0m +AGE-", "x\n" * 150_000 + "café"):
        items = read("a.txt", text)
        assert (items[-1], items.notes) == (text.splitlines()[-1], [])


@pytest.mark.parametrize(
    ("columns", "index"),
    [
        ({"Q1": ["staff", "guest", "staff", "guest", "staff"], "Q2": ANSWERS}, range(5)),
        ({"Q1": ["staff", "guest", "staff", "guest", "staff"], "Q2": ANSWERS}, [3, 8, 9, 12, 20]),
        ({"Q1": [4, 2, 5, 5, 1], "Q2": ANSWERS}, [3, 8, 9, 12, 20]),
        ({"Name one thing that the town should do.": ANSWERS}, range(5)),
        ({"0": ANSWERS}, range(5)),
    ],
)
def test_a_table_of_pandas_with_its_unnamed_index(read, columns, index):
    items = read("a.csv", pd.DataFrame(columns, index).to_csv())
    assert (list(items[0]), [item[list(columns)[-1]] for item in items]) == (["column_1", *columns], ANSWERS)


def test_an_unnamed_index_may_be_the_last_column(read):
    rows = "".join(f"{text},staff,{n}\n" for n, text in enumerate(ANSWERS))
    assert [item["Q2"] for item in read("a.csv", f"Q2,Q1,\n{rows}")] == ANSWERS


@pytest.mark.parametrize("orient", ["columns", "index", "split", "records", "table"])
def test_every_json_of_pandas(read, orient):
    items = read("a.json", TABLE.to_json(orient=orient))
    assert [(item["title"], item["votes"]) for item in items] == list(TABLE.itertuples(index=False))


@pytest.mark.parametrize(
    ("value", "first"),
    [
        (
            {"data": {"x": {"text": "Bus", "tags": ["a"]}, "y": {"text": "Wall"}}},
            {"id": "x", "text": "Bus", "tags": ["a"]},
        ),
        ({"x": {"text": "Bus"}, "y": {"text": None}, "z": {"text": "Wall"}}, {"id": "x", "text": "Bus"}),
        (
            {"wish": {"R0": "Bus", "R1": "Wall"}, "team": {"R0": "A", "R1": "B"}},
            {"id": "R0", "wish": "Bus", "team": "A"},
        ),
        ({"version": 1, "x": {"text": "Bus"}, "y": {"text": "Wall"}}, {"id": "x", "text": "Bus"}),
        ([["text", "votes"], ["Bus", 1], ["Wall", 2]], {"text": "Bus", "votes": 1}),
        ({"data": {"items": ["A night bus", "A wall"], "next": "abc"}}, "A night bus"),
        ({"data": {"name": "x", "items": ["A night bus", "A wall"]}, "meta": {"name": "y"}}, "A night bus"),
        ({"columns": 2, "data": ["A night bus", "A wall"]}, "A night bus"),
        ({"T-1": "Bus", "T-2": "Wall"}, {"id": "T-1", "text": "Bus"}),
        ({"title": {"x": "Bus", "y": "Wall"}}, {"id": "x", "title": "Bus"}),
        ({"title": ["Bus", "Wall"], "votes": [1, 2]}, {"title": "Bus", "votes": 1}),
    ],
)
def test_an_object_may_stand_for_a_list(read, value, first):
    items = read("a.json", json.dumps(value))
    assert (len(items), items[0]) == (2, first)


def test_a_file_over_the_limit_is_not_read(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(decoding.MAX_BYTES + 1)
    monkeypatch.setattr(Path, "open", lambda *_: memoryview(b""))  # it has no `read`
    with pytest.raises(InputError, match="larger than the limit"):
        read_items(tmp_path / "huge.csv")


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_comes_back_as_its_kind(library):
    texts = [DISTINCT[0], None, DISTINCT[1], DISTINCT[1]]
    frame = library.DataFrame({"text": texts, "votes": [1.0, 9.0, float("nan"), 4.0], "tag": ["x1", "x2", "x3", "x4"]})
    result = deduplicate(frame, weight_field="votes")
    decisions, best = result.decisions_frame(), result.survivors_frame(top=5, sums=["votes"], collects=["tag"])
    assert (type(decisions), type(best), "reading" in kinds(result)) == (type(frame), type(frame), True)
    assert decisions["decision"].to_list() == ["keep", "keep", "absorb"]
    assert [best[name].to_list() for name in ("text", "votes", "tag")] == [
        DISTINCT[1::-1],
        [4, 1],
        [["x3", "x4"], ["x1"]],
    ]
    assert len(apply_plan(result, plan_of(result).replace("RETRACT  2", "KEEP 2")).survivors_frame()) == 3
    with Pool() as pool:
        assert len(pool.add(frame).survivors_frame()) == 2


def test_a_pandas_index_is_kept_and_a_named_one_is_a_field():
    frame = TABLE.assign(id=["a", "b", "c"], when=pd.to_datetime(["2026-03-01", None, "2026-03-03"])).set_index("id")
    result = deduplicate(frame, against=TABLE[:1])
    assert frame.join(result.decisions_frame())["id"].to_list() == ["a", "b", "c"]
    assert result.survivors_frame().index.to_list() == ["b", "c"]
    with pytest.raises(InputError, match="did not come in a DataFrame"):
        deduplicate(DISTINCT).decisions_frame()
