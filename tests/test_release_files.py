"""Whatever release 0.1.0 stored still opens whole, and does its job."""

import json

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

from tests.fixtures.release import (
    BATCH_SIZE,
    MARKUP,
    RELEASE,
    THREAD,
    TOWN,
    UNREPAIRED,
    Cacheable,
    HashEmbeddings,
    judged_by,
    parent_of,
    read,
    sensible,
    unpacked,
)
from tests.support.data import DISTINCT
from tests.support.promises import assert_promises, fates
from tests.support.scripted import is_pass_2
from tests.support.surface import losses
from twopass import Corrections, InputError, Result, adeduplicate, build_graph, deduplicate, load_result
from twopass.files import save_result
from twopass.report import report_of
from twopass.review import apply_plan, labels_of, plan_of

RESULTS = {"local": "result.json", "scripted": "scripted-result.json.gz"}
each_judge = pytest.mark.parametrize("judge", RESULTS)


@pytest.fixture(params=[TOWN, MARKUP], ids=lambda sample: sample.name)
def sample(request):
    return request.param


@pytest.fixture
def checkpoint(sample, tmp_path):
    return lambda name: unpacked(sample.folder / f"{name}.sqlite.gz", tmp_path)


def opened(path):
    return SqliteSaver.from_conn_string(str(path))


def data(result):
    return result.model_dump(mode="json")


def plan_for(sample):
    return (sample.folder / "plan.txt").read_text(encoding="utf-8")


def assert_is_reviewed(result, sample):
    stored = read(sample.folder / "reviewed.json")
    assert losses({key: stored[key] for key in ("status", "decisions", "survivors")}, data(result)) == []
    assert fates(result)[sample.removed] == "remove"
    assert_corrected(result, sample)


def assert_corrected(result, sample, renamed=str):
    (copy, original), (item, into) = map(renamed, sample.copy), map(renamed, sample.merged)
    fate = fates(result)
    assert (result.status, fate[copy], fate[item]) == ("ok", "keep", into)
    assert fate[original] != copy
    assert {decision.id: decision.priority for decision in result.decisions}[renamed(sample.promoted)] == "primary"
    assert "stale_correction" not in {finding.kind for finding in result.findings}


def assert_finished(result, sample, name):
    judge, _, stop = name.partition("-")
    assert (result.status, result.judge, result.context, result.items) == ("ok", judge, sample.context, sample.items)
    assert all(decision.priority for decision in result.decisions if decision.survives)
    assert_promises(result, sample.ids, result.accepted)
    if stop == "rulings":
        assert_corrected(result, sample)
        assert fates(result)[sample.pinned] == "keep"
        assert list(result.accepted.values()) == sample.rulings["against"]
        assert fates(result)[sample.accepted] in result.accepted
    else:
        copy, original = sample.copy
        assert result.rewrite([copy]) == result.rewrite([original]) != [copy]
    if name == "scripted-finalize":
        assert fates(result) == fates(load_result(sample.folder / RESULTS[judge]))


@pytest.mark.parametrize("name", [*RESULTS.values(), "reviewed.json"])
def test_a_result_keeps_every_value(sample, name, tmp_path):
    stored, result = read(sample.folder / name), load_result(sample.folder / name)
    assert losses(stored, data(result)) == []
    assert result.items == sample.items
    save_result(result, tmp_path / "again.json")
    assert losses(stored, read(tmp_path / "again.json")) == []


def test_a_result_still_makes_a_report(sample):
    assert {"town": "Boatyard apprenticeships", "markup": "Office llama"}[sample.name] in report_of(
        load_result(sample.folder / "reviewed.json")
    )


def test_a_new_plan_of_an_old_result_changes_nothing(sample):
    result = load_result(sample.folder / "reviewed.json")
    assert apply_plan(result, plan_of(result)).decisions == result.decisions


def test_the_plan_applies_to_its_result(sample, cli, tmp_path):
    output = tmp_path / "reviewed.json"
    code, _, err = cli("apply", sample.folder / "result.json", sample.folder / "plan.txt", "-o", output)
    assert (code, err) == (0, "")
    assert_is_reviewed(load_result(output), sample)
    stored = read(sample.folder / "corrections.json")
    rescue = stored["keep_apart"][:1]  # the release also ruled on the members that nobody had touched
    assert losses(stored | {"texts": {}, "keep_apart": rescue}, read(output)["corrections"]) == []


def test_the_plan_is_refused_for_another_result(sample):
    with pytest.raises(InputError):
        apply_plan(load_result(sample.folder / "reviewed.json"), plan_for(sample))


def test_corrections_keep_every_value(sample):
    stored = read(sample.folder / "corrections.json")
    assert losses(stored, data(Corrections.model_validate(stored))) == []


@pytest.mark.parametrize("name", ["corrections.json", "reviewed.json"])
def test_corrections_hold_in_a_new_run(sample, name, cli):
    code, out, err = cli("dedup", *sample.arguments, "--corrections", sample.folder / name, "--json")
    assert (code, err) == (0, "")
    assert_corrected(Result.model_validate_json(out), sample)


def test_corrections_find_items_without_ids_at_other_positions():
    added = {"title": "0. **Lifts**", "text": "Service the <b>lifts</b>.", "email": "hal@example.org", "status": "Open"}
    result = deduplicate([added, *MARKUP.items], corrections=read(MARKUP.folder / "corrections.json"))
    assert_corrected(result, MARKUP, renamed=lambda position: str(int(position) + 1))


def test_labels_score(sample, cli, tmp_path):
    """The reviewed result is what the labels were made of, so as a recorded run it is perfect."""
    reviewed, runs = load_result(sample.folder / "reviewed.json"), tmp_path / "runs.jsonl"
    runs.write_text(json.dumps({"list": "labels", "decisions": data(reviewed)["decisions"]}))
    folder = sample.folder / "labels"
    code, out, _ = cli("eval", folder, "--recorded", runs, "--system", "twopass", "--repeats", 1, "--json")
    systems = {system["evidence"]: system for system in json.loads(out)["systems"]}
    scores = {name: figure["value"] for name, figure in systems["replayed"]["scores"].items()}
    assert (code, systems["measured"]["runs"], systems["measured"]["failed"]) == (0, 1, 0)
    assert [scores[name] for name in ("f1", "lost", "priority_accuracy", "irrelevant_removed")] == [1, 0, 1, 1]
    assert labels_of(reviewed)["groups"] == read(folder / "labels.json")["groups"]


def replay(cli, folder, tmp_path, *flags):
    """The exit code, and each system as it was reported then and as it is now."""
    recording, report = unpacked(folder / "recording.jsonl.gz", tmp_path), folder / "report.json"
    code, out, _ = cli("eval", "--only", "bakery", *flags, "--replay", recording, "--baseline", report, "--json")
    then, now = read(report)["systems"], json.loads(out)["systems"]
    assert [(each["name"], each["runs"]) for each in now] == [
        ("twopass / simulated", 2),
        ("single-call / simulated", 2),
    ]
    return code, list(zip(then, now, strict=True))


def assert_as_reported(then, now):
    assert (now["failed"], now["calls"], losses(then["scores"], now["scores"])) == (0, then["calls"], [])


def test_a_recording_replays_and_meets_its_report_as_a_baseline(cli, tmp_path):
    code, systems = replay(cli, RELEASE / "bakery-unrepaired", tmp_path, *UNREPAIRED)
    assert code == 0
    for then, now in systems:
        assert_as_reported(then, now)


def test_a_recording_replays_from_its_decisions_once_the_prompts_have_changed(cli, tmp_path):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "preset_ideas.txt").write_text("Reworded.")
    flags = ["--prompts-dir", tmp_path / "prompts", "-o", tmp_path / "report"]
    code, systems = replay(cli, RELEASE / "bakery", tmp_path, *flags)
    assert code == 0
    for then, now in systems:
        assert_as_reported(then, now)
    assert "2 run(s) were recorded by an earlier release" in (tmp_path / "report" / "report.md").read_text()


def test_the_report_fails_a_worse_run(cli, tmp_path):
    runs, folder = tmp_path / "runs.jsonl", RELEASE / "bakery"
    recorded = json.loads(unpacked(folder / "recording.jsonl.gz", tmp_path).read_bytes().splitlines()[0])
    rows = [{"id": row["id"], "decision": "keep", "priority": "primary"} for row in recorded["output"]["rows"]]
    runs.write_text(json.dumps({"list": "bakery", "architecture": "twopass", "model": "simulated", "decisions": rows}))
    code, _, err = cli(
        "eval", "--only", "bakery", "--recorded", runs, "--by-model", "--baseline", folder / "report.json"
    )
    assert code == 1
    assert "twopass / simulated: caught is 0.0000, against 1.0000" in err


def test_the_reply_cache_opens_and_takes_the_replies_to_todays_prompts(tmp_path, caplog):
    unpacked(RELEASE / "replies.sqlite.gz", tmp_path)
    run = {**TOWN.input, "cache_replies": True, "cache_dir": tmp_path}
    first, again = (deduplicate(**run, model=Cacheable(then=sensible)) for _ in range(2))
    assert (first.status, fates(first)["late-buses"]) == ("ok", "night-bus")
    assert ({call.cached for call in again.calls}, fates(again)) == ({True}, fates(first))
    assert "cache_un" not in caplog.text


def test_the_embeddings_cache_is_used(tmp_path):
    unpacked(RELEASE / "embeddings.sqlite.gz", tmp_path)
    embeddings, added = HashEmbeddings(), "Light the towpath"
    result = deduplicate([*DISTINCT, added], embeddings=embeddings, cache_dir=tmp_path)
    assert result.status == "ok"
    assert [text for text in [*DISTINCT, added] if text in embeddings.texts] == [added]


@each_judge
def test_a_finished_checkpoint_returns_its_result_with_no_call(sample, checkpoint, judge):
    chosen, progress, stored = judged_by(judge), [], read(sample.folder / RESULTS[judge])
    with opened(checkpoint(f"{judge}-finished")) as saver:
        result = deduplicate(**sample.input, **chosen, checkpointer=saver, on_progress=progress.append)
        from_graph = build_graph(**chosen, checkpointer=saver).invoke(None, THREAD)["result"]
    assert (losses(stored, data(result)), losses(stored, data(from_graph)), progress) == ([], [], [])
    assert [prompt for model in chosen.values() for prompt in model.prompts] == []


def test_a_finished_checkpoint_returns_its_result_on_the_command_line(sample, checkpoint, cli):
    code, out, err = cli("dedup", *sample.arguments, "--checkpoint", checkpoint("local-finished"), "--json")
    assert (code, err, losses(read(sample.folder / "result.json"), json.loads(out))) == (0, "", [])


@pytest.mark.parametrize("name", ["local-finished", "scripted-finalize"])
def test_a_checkpoint_is_refused_for_another_run(sample, checkpoint, name):
    reworded = [sample.items[0] | {"title": "Another title"}, *sample.items[1:]]
    changes = [
        ({"items": sample.items[1:]}, "input"),
        ({"items": reworded}, "input"),
        ({"context": "Another plan"}, "input"),
        ({"pinned": [sample.pinned]}, "input"),
        ({"survivor": "first"}, "settings"),
    ]
    with opened(checkpoint(name)) as saver:
        for change, what in changes:
            with pytest.raises(InputError, match=f"different {what}"):
                deduplicate(**sample.input | change, **judged_by(name.partition("-")[0]), checkpointer=saver)


STOPS = ["pass1", "pass2", "finalize", "rulings"]
UNFINISHED = [f"{judge}-{stop}" for judge in RESULTS for stop in STOPS]


def settings_of(name):
    judge, _, stop = name.partition("-")
    return judged_by(judge) | ({"batch_size": BATCH_SIZE} if stop in ("pass1", "pass2", "budget", "subgraph") else {})


@pytest.mark.parametrize("name", [*UNFINISHED, "scripted-budget"])
def test_deduplicate_finishes_a_checkpoint(sample, checkpoint, name):
    given = sample.input | (sample.rulings if name.endswith("rulings") else {})
    with opened(checkpoint(name)) as saver:
        result = deduplicate(**given, **settings_of(name), checkpointer=saver)
        if name.endswith("pass1"):
            again = deduplicate(**given, **settings_of(name), checkpointer=saver, on_progress=pytest.fail)
            assert data(again) == data(result)
    assert_finished(result, sample, name)


@pytest.mark.parametrize("stop", ["pass1", "budget", "pass2", "finalize"])
def test_no_stored_answer_is_paid_for_again(sample, checkpoint, stop):
    name, afresh = f"scripted-{stop}", settings_of(f"scripted-{stop}")
    deduplicate(**sample.input, **afresh)
    with opened(checkpoint(name)) as saver:
        result = deduplicate(**sample.input, **(resumed := settings_of(name)), checkpointer=saver)
    prompts = resumed["model"].prompts
    assert len(prompts) < len(result.calls)
    assert len(prompts) <= len(afresh["model"].prompts)
    assert stop in ("pass1", "budget") or all(map(is_pass_2, prompts))
    assert stop != "finalize" or prompts == []


@pytest.mark.parametrize("name", ["scripted-pass1", "scripted-pass2", "scripted-subgraph"])
async def test_a_checkpoint_is_finished_from_async_code(sample, checkpoint, name):
    async with AsyncSqliteSaver.from_conn_string(str(checkpoint(name))) as saver:
        if name.endswith("subgraph"):
            result = (await parent_of(build_graph(**settings_of(name)), saver).ainvoke(None, THREAD))["result"]
        else:
            result = await adeduplicate(**sample.input, **settings_of(name), checkpointer=saver)
    assert_finished(result, sample, name)


def test_a_checkpoint_that_is_named_by_its_id_is_migrated_too(sample, checkpoint):
    with opened(checkpoint("local-pass2")) as saver:
        graph = build_graph(**settings_of("local-pass2"), checkpointer=saver)
        result = graph.invoke(None, saver.get_tuple(THREAD).config)["result"]
    assert_finished(result, sample, "local-pass2")


@pytest.mark.parametrize("name", UNFINISHED)
def test_the_graph_finishes_a_checkpoint_with_no_input(sample, checkpoint, name):
    with opened(checkpoint(name)) as saver:
        result = build_graph(**settings_of(name), checkpointer=saver).invoke(None, THREAD)["result"]
    assert_finished(result, sample, name)


@pytest.mark.parametrize("stop", STOPS)
def test_the_command_line_finishes_a_checkpoint(sample, checkpoint, cli, stop):
    name, folder = f"local-{stop}", sample.folder
    rulings = [
        "--pin",
        sample.pinned,
        "--against",
        folder / "against.json",
        "--corrections",
        folder / "corrections.json",
    ]
    flags = {"finalize": [], "rulings": rulings}.get(stop, ["--batch-size", BATCH_SIZE])
    code, out, err = cli("dedup", *sample.arguments, *flags, "--checkpoint", checkpoint(name), "--json")
    assert (code, err) == (0, "")
    assert_finished(Result.model_validate_json(out), sample, name)


@each_judge
def test_a_parent_graph_finishes_its_checkpoint(sample, checkpoint, judge):
    name = f"{judge}-subgraph"
    with opened(checkpoint(name)) as saver:
        result = parent_of(build_graph(**settings_of(name)), saver).invoke(None, THREAD)["result"]
    assert_finished(result, sample, name)


def test_a_paused_review_takes_the_plan_that_was_edited_meanwhile(sample, checkpoint):
    with opened(checkpoint("local-review")) as saver:
        output = build_graph(review=True, checkpointer=saver).invoke(Command(resume=plan_for(sample)), THREAD)
    assert "__interrupt__" not in output
    assert_is_reviewed(output["result"], sample)


def test_a_paused_review_asks_again_and_can_be_accepted(sample, checkpoint):
    chosen, stored = judged_by("scripted"), load_result(sample.folder / RESULTS["scripted"])
    with opened(checkpoint("scripted-review")) as saver:
        graph = build_graph(**chosen, review=True, checkpointer=saver)
        plan = graph.invoke(None, THREAD)["__interrupt__"][0].value["plan"]
        result = graph.invoke(Command(resume=True), THREAD)["result"]
    assert apply_plan(stored, plan).decisions == result.decisions == stored.decisions
    assert (result.status, result.route[-1], chosen["model"].prompts) == ("ok", "review", [])
