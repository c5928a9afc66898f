"""Whatever commit cedf19a stored still opens whole, and does its job."""

import json
import sqlite3
from contextlib import closing

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver

from tests.fixtures.cedf19a import (
    BATCH_SIZE,
    EDITED,
    INPUT,
    STORED,
    THREAD,
    UNNUMBERED,
    WEEK_1,
    WEEK_2,
    Model,
    row,
)
from tests.fixtures.release import read, unpacked
from tests.support.promises import assert_promises, fates
from tests.support.scripted import is_pass_2
from tests.support.surface import losses
from twopass import Pool, build_graph, deduplicate, load_result
from twopass.review import apply_plan, plan_of

IDS = [item["id"] for item in WEEK_1]


@pytest.fixture
def folder(effort):
    return STORED / effort


@pytest.fixture
def copy_of(folder, tmp_path):
    return lambda name: unpacked(folder / f"{name}.gz", tmp_path)


@pytest.fixture
def pool(copy_of):
    with Pool(copy_of("pool.db")) as opened:
        yield opened


def data(result):
    return result.model_dump(mode="json")


def assert_edits_hold(result):
    fate, decisions = fates(result), {decision.id: decision for decision in result.decisions}
    assert (fate["seeds-copy"], fate["pond"], decisions["compost"].priority) == ("keep", "bees", "primary")


@pytest.mark.parametrize("name", ["result.json", "reviewed.json", "finished-result.json", "pool-result.json"])
def test_a_result_keeps_every_value(copy_of, name):
    path = copy_of(name)
    assert losses(read(path), data(load_result(path))) == []


def test_the_plan_applies_to_its_result(folder, copy_of):
    reviewed = apply_plan(load_result(copy_of("result.json")), (folder / "plan.txt").read_text(encoding="utf-8"))
    stored = read(folder / "reviewed.json.gz")
    assert losses({key: stored[key] for key in ("status", "decisions", "corrections")}, data(reviewed)) == []
    assert_edits_hold(reviewed)
    assert fates(reviewed)["football"] == "remove"


def test_a_reviewed_result_corrects_a_new_run(copy_of):
    assert_edits_hold(deduplicate(**INPUT, corrections=load_result(copy_of("reviewed.json"))))


@pytest.mark.parametrize("name", ["pool", "unnumbered"])
def test_a_pool_keeps_every_value(folder, copy_of, name):
    with Pool(copy_of(f"{name}.db")) as pool:
        assert losses(read(folder / f"{name}-result.json.gz"), data(pool.result())) == []


def test_a_pool_keeps_its_approvals(pool):
    plan = plan_of(pool.result(), new_only=True)
    listed = {line.split()[1] for line in plan.splitlines() if line.startswith(("KEEP", "RETRACT"))}
    assert listed == {"shed", "fence", "fence-copy", "toilet"}


def test_a_pool_takes_the_plan_that_was_written_from_it(folder, pool):
    result = pool.apply((folder / "pool-plan.txt").read_text(encoding="utf-8"))
    assert fates(result)["toilet"] == "compost"
    assert_edits_hold(result)


def test_a_pool_knows_the_rows_that_it_holds(pool):
    before = pool.result()
    added = pool.add([item for item in WEEK_1 if item["id"] != EDITED["id"]] + WEEK_2)
    assert (added.status, added.survivors) == ("ok", [])
    assert "changed" not in {finding.kind for finding in added.findings}
    assert [d.model_copy(update={"change": None}) for d in pool.result().decisions] == before.decisions


def test_a_pool_grows_and_keeps_its_edits_and_earlier_versions(copy_of):
    by_id = {item["id"]: item for item in WEEK_1}
    new = row("lights", "Solar lights", "Light the main track with solar lamps.", 5)
    copies = [by_id[item] | {"id": f"{item}-again"} for item in ("pond", "football")]
    with Pool(path := copy_of("pool.db")) as pool:
        assert pool.add([new, *copies]).raise_for_status().survivors == [new]
        result = pool.result()
    assert (fates(result)["pond-again"], fates(result)["football-again"]) == ("bees", "remove")
    assert_edits_hold(result)
    with closing(sqlite3.connect(path)) as database:
        versions = database.execute("SELECT id, record FROM earlier_versions").fetchall()
    assert [(item, json.loads(record)) for item, record in versions] == [("shed", by_id["shed"])]


def test_a_pool_of_plain_texts_goes_on_numbering(copy_of):
    with Pool(copy_of("unnumbered.db")) as pool:
        assert pool.add([UNNUMBERED[1], "Net the fruit bushes"]).survivors == ["Net the fruit bushes"]
        assert fates(pool.result()) == {"0": "keep", "1": "keep", "2": "0", "3": "keep", "4": "1", "5": "keep"}


def test_a_finished_checkpoint_returns_its_result_with_no_call(folder, copy_of):
    model = Model()
    with SqliteSaver.from_conn_string(str(copy_of("finished.sqlite"))) as saver:
        result = deduplicate(**INPUT, model=model, checkpointer=saver)
    assert (losses(read(folder / "finished-result.json.gz"), data(result)), model.prompts) == ([], [])


@pytest.mark.parametrize("with_input", [True, False])
@pytest.mark.parametrize("stop", ["local", "pass1", "repair", "pass2"])
def test_an_unfinished_checkpoint_is_finished(copy_of, stop, with_input):
    model = Model()
    settings = {} if stop == "local" else {"model": model}
    settings |= {"batch_size": BATCH_SIZE} if stop.startswith("pass") else {}
    with SqliteSaver.from_conn_string(str(copy_of(f"{stop}.sqlite"))) as saver:
        if with_input:
            result = deduplicate(**INPUT, **settings, checkpointer=saver)
        else:
            result = build_graph(**settings, checkpointer=saver).invoke(None, THREAD)["result"]
    assert (result.status, result.items) == ("ok", WEEK_1)
    assert_promises(result, IDS)
    assert all(decision.priority for decision in result.decisions if decision.survives)
    merged = {item: fate for item, fate in fates(result).items() if fate != "keep"}
    assert (result.rewrite(["taps-copy"]), merged["seeds-copy"]) == (result.rewrite(["taps"]), "seeds")
    if stop != "local":
        assert merged == {"taps-copy": "taps", "seeds-copy": "seeds", "standpipes": "taps"}
        assert 0 < len(model.prompts) < len(result.calls), "the stored answers are used, and the rest is asked"
    if stop == "pass2":
        assert all(map(is_pass_2, model.prompts))


def test_an_old_reply_cache_opens_and_takes_new_replies(folder, copy_of, tmp_path):
    copy_of("replies.sqlite")
    model = Model()
    result = deduplicate(**INPUT, model=model, cache_replies=True, cache_dir=tmp_path)
    again = deduplicate(**INPUT, model=model, cache_replies=True, cache_dir=tmp_path)
    assert (result.status, {call.cached for call in again.calls}) == ("ok", {True})
    assert fates(result) == fates(load_result(copy_of("finished-result.json")))


def test_a_recording_replays_and_meets_its_report_as_a_baseline(copy_of, cli):
    recording, report = copy_of("recording.jsonl"), copy_of("report.json")
    code, out, _ = cli("eval", "--only", "bakery", "--replay", recording, "--baseline", report, "--json")
    assert code == 0
    for then, now in zip(read(report)["systems"], json.loads(out)["systems"], strict=True):
        assert (now["name"], now["failed"], losses(then["scores"], now["scores"])) == (then["name"], 0, [])
