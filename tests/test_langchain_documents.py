"""LangChain documents as items, and dotted paths into them and into nested dicts."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from langchain_core.documents import Document
from langgraph.checkpoint.memory import InMemorySaver

from twopass import InputError, Pool, Result, deduplicate
from twopass.files import write_survivors

TEXTS = ["Plant trees", "Reopen the library", "Plant trees"]
NO_IDS, SOME_IDS, OWN_IDS = [None] * 3, ["1", None, None], ["a", "b", "c"]


def documents(ids=NO_IDS, texts=TEXTS):
    return [Document(text, id=item) for text, item in zip(texts, ids, strict=True)]


def nested(text, metadata):
    return {"text": text, "metadata": metadata}


@pytest.fixture(params=[lambda text, metadata: Document(text, metadata=metadata), nested], ids=["document", "dict"])
def wishes(request):
    rows = [("Plant trees", "north", 2), ("Plant trees", "north", 3), ("Plant trees", "south", 4)]
    return [
        request.param(text, {"key": f"k{n}", "og.source": source, "votes": votes})
        for n, (text, source, votes) in enumerate(rows)
    ]


@pytest.mark.parametrize(
    ("ids", "redirects"),
    [(NO_IDS, {"2": "0"}), (SOME_IDS, {"#2": "1"}), (["a", "b", "a"], {"#2": "a"}), (OWN_IDS, {"c": "a"})],
)
def test_the_callers_own_documents_come_out(ids, redirects):
    given = documents(ids)
    result = deduplicate(given)
    assert result.redirects() == redirects
    assert list(map(id, result.survivors)) == list(map(id, given[:2]))


@pytest.mark.parametrize("preset", ["ideas", "claims"])
def test_metadata_neither_causes_nor_blocks_a_merge(preset):
    long = "The minutes of the town meeting on what to do about the square and the streets around it."
    given = [
        Document("Plant trees", metadata={"source": "a/b.pdf", "summary": long, "score": np.float32(0.5)}),
        Document("Reopen the library", metadata={"source": "a/b.pdf", "summary": long, "file": Path("x")}),
        Document("Plant trees", metadata={"source": "c/d.pdf", "summary": "Another meeting", 3: object()}),
    ]
    result = deduplicate(given, preset=preset)
    assert (result.redirects(), result.fields.text) == ({"2": "0"}, ["page_content"])


def test_a_blank_page_survives():
    given = [Document(text, metadata={"source": "a.pdf"}) for text in ("", "Plant trees", "")]
    assert deduplicate(given).survivors == given


def test_a_path_names_any_field(wishes):
    named = {"id_field": "metadata.key", "within": ["metadata.og.source"], "weight_field": "metadata.votes"}
    result = deduplicate(wishes, category_field="metadata.og.source", **named)
    assert {d.id: d.support for d in result.decisions if d.survives} == {"k0": 5, "k2": 4}
    assert deduplicate(wishes, text_fields=["metadata.og.source"]).redirects() == {"1": "0"}
    with pytest.raises(InputError, match=r"'metadata\.sauce'.*'metadata\.og\.source'"):
        deduplicate(wishes, within=["metadata.sauce"])


def test_a_path_reaches_into_metadata_of_any_shape():
    rows = [nested("Plant trees", {"source": "a", **dict.fromkeys(map(str, range(300)), 1)}), nested("Plant trees", "")]
    assert deduplicate(rows, text_fields=["text"], within=["metadata.source"]).survivors == rows


@pytest.mark.parametrize("new", [NO_IDS, SOME_IDS, OWN_IDS])
@pytest.mark.parametrize("old", [[None, None], ["x", None], ["x", "y"]])
def test_against_documents(new, old):
    given, accepted = documents(new), documents(old, ["Plant trees", "Repair the harbour wall"])
    saved = Result.model_validate_json(deduplicate(accepted).model_dump_json())
    assert deduplicate(given, against=accepted).survivors == [given[1]]
    assert deduplicate(given, against=saved).survivors == [given[1]]


def test_paths_hold_against_an_accepted_set(wishes):
    result = deduplicate(wishes[1:], against=wishes[:1], id_field="metadata.key", within=["metadata.og.source"])
    assert result.redirects() == {"k1": "k0"}


def test_a_checkpointed_run_gives_the_documents_back(wishes):
    saver = InMemorySaver()
    for _ in range(2):
        result = deduplicate(wishes, within=["metadata.og.source"], checkpointer=saver)
        assert list(map(id, result.survivors)) == [id(wishes[0]), id(wishes[2])]


@pytest.mark.parametrize("first", [[None, None], ["x", None], ["x", "y"]])
@pytest.mark.parametrize("second", [NO_IDS, SOME_IDS, OWN_IDS, ["a", "b", "a"]])
def test_a_pool_takes_documents(tmp_path, first, second):
    pool, given = Pool(tmp_path / "pool"), documents(second)
    pool.add(documents(first, ["Plant trees", "Repair the harbour wall"]))
    assert pool.add(given).survivors == [given[1]]


def test_paths_hold_in_a_pool(tmp_path, wishes):
    pool = Pool(
        tmp_path / "pool", id_field="metadata.key", within=["metadata.og.source"], weight_field="metadata.votes"
    )
    pool.add(wishes[:1])
    result = pool.add(wishes[1:])
    assert result.redirects() == {"k1": "k0"}
    assert "unread_fields" not in [finding.kind for finding in result.findings]


def test_the_survivors_file_sums_and_collects_by_path(tmp_path, wishes):
    saved = Result.model_validate_json(deduplicate(wishes).model_dump_json())
    for name in ("out.csv", "out.json"):
        write_survivors(saved, tmp_path / name, sums=["metadata.votes"], collects=["metadata.og.source"])
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (row["metadata.votes"], row["metadata.og.source"]) == ("9", "north; south")
    (record,) = json.loads((tmp_path / "out.json").read_text())
    assert (record["metadata.votes"], record["metadata.og.source"]) == (9, ["north", "south"])


@pytest.mark.parametrize("first", [["1", None, None], [None, None, None], ["1", "b", "1"]])
def test_a_document_keeps_its_id_in_a_pool_whatever_the_others_have(first):
    with Pool() as pool:
        pool.add(documents(first))
        pool.add(documents(["2", None], ["Repair the harbour wall", "Train more midwives"]))
        assert pool.remove(["1", "2"]) == 1 + ("1" in first)
        left = {item["page_content"] for item in pool.survivors}
        assert left == {"Plant trees", "Reopen the library", "Train more midwives"}


def test_one_persons_document_does_not_retire_anothers():
    with Pool(preset="claims") as pool:
        for user, text in (("ann", "Lives in Munich"), ("bob", "Does not live in Munich")):
            pool.add([Document(text, metadata={"user_id": user})], supersede=True)
        assert len(pool) == 2
        pool.add([Document("Does not live in Munich", metadata={"user_id": "ann"})], supersede=True)
        assert "Lives in Munich" not in [item["page_content"] for item in pool.survivors]


@pytest.mark.parametrize("sync", [False, True])
def test_documents_that_are_sent_again_count_once_though_only_some_have_an_id(sync):
    given = documents(["a", None, None], ["Plant trees", "Reopen the library", "Repair the harbour wall"])
    with Pool() as pool:
        pool.add(given)
        pool.add(given, sync=sync)
        assert [decision.support for decision in pool.result().decisions] == [1, 1, 1]
