import json
import subprocess
import sys
from pathlib import Path

import pytest
from reasons import api as reasons

from tests.support.data import ROOT, SHARED, needs_shared
from tests.support.networks import edges, imported, network, resting_on_themselves, saved, truths
from tests.support.server import error

EXAMPLE = ROOT / "examples" / "beliefs.json"
REAL = SHARED / "belief-network.json"


def accept(plan, database):
    command = [Path(sys.executable).with_name("reasons"), "--db", database, "deduplicate", "--accept", plan]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stderr == ""
    return reasons.export_network(db_path=database)


@pytest.mark.parametrize(("source", "fewest"), [(EXAMPLE, 2), pytest.param(REAL, 36, marks=needs_shared)])
def test_the_real_tool_and_apply_make_the_same_sound_network(cli, tmp_path, source, fewest):
    plan, new = tmp_path / "plan.md", tmp_path / "new.json"
    assert cli("beliefs", "plan", source, "-o", plan)[0] == 0
    assert cli("beliefs", "apply", source, plan, "-o", new)[0] == 0
    before = json.loads(source.read_text())
    losers = [loser for cluster in reasons.parse_dedup_plan(plan.read_text()) for loser in cluster["retract"]]
    expected = truths(before) | dict.fromkeys(losers, "OUT")
    assert len(losers) >= fewest

    database = imported(source, tmp_path)
    theirs = accept(plan, database)
    ours = reasons.export_network(db_path=imported(new, tmp_path))
    reasons.propagate(db_path=database)
    assert truths(theirs) == truths(ours) == truths(reasons.export_network(db_path=database)) == expected
    assert edges(theirs) == edges(ours)
    assert resting_on_themselves(ours) == resting_on_themselves(before)


@pytest.fixture
def database(tmp_path):
    reasons.init_db(db_path=(path := str(tmp_path / "reasons.db")))
    for name, text in (("a", "The cache is cleared on every restart."), ("b", "Uploads are limited by a quota.")):
        reasons.add_node(name, text, db_path=path)
    return path


def planned_and_accepted(cli, database, tmp_path):
    source = saved(reasons.export_network(db_path=database), tmp_path / "network.json")
    assert cli("beliefs", "plan", source, "-o", tmp_path / "plan.md")[0] == 0
    reasons.apply_dedup_plan(reasons.parse_dedup_plan((tmp_path / "plan.md").read_text()), db_path=database)
    return truths(reasons.export_network(db_path=database))


@pytest.mark.parametrize("reason", ["No source.", "Duplicates existing belief `c`"])
def test_defending_one_belief_does_not_bring_back_another(cli, database, tmp_path, reason):
    reasons.add_node("c", "Bees prefer blue.", db_path=database)
    for name in "ab":
        reasons.challenge(name, reason, challenge_id=f"doubt-{name}", db_path=database)
    planned_and_accepted(cli, database, tmp_path)
    reasons.defend("b", "doubt-b", "The manual says so.", db_path=database)
    truth = truths(reasons.export_network(db_path=database))
    assert (truth["a"], truth["b"]) == ("OUT", "IN")


@pytest.mark.parametrize("has_metadata", [True, False])
def test_machinery_is_not_merged_even_by_an_edited_plan(cli, database, tmp_path, has_metadata):
    for name, agent in (("a", "code-expert"), ("b", "code-experts")):
        reasons.ensure_namespace(agent, db_path=database)
        reasons.challenge(name, "No source.", db_path=database)
        reasons.defend(name, f"challenge-{name}", "The manual says so.", db_path=database)
    export = reasons.export_network(db_path=database)
    for node in () if has_metadata else export["nodes"].values():
        del node["metadata"]
    source = saved(export, tmp_path / "network.json")
    assert reasons.parse_dedup_plan(cli("beliefs", "plan", source)[1]) == []

    pairs = [("code-expert:active", "code-experts:active"), ("defense-challenge-a", "defense-challenge-b")]
    clusters = (f"## Cluster 1\n- [KEEP] `{kept}`\n- [RETRACT] `{other}`\n" for kept, other in pairs)
    (tmp_path / "plan.md").write_text("".join(clusters))
    code, out, err = cli("beliefs", "apply", source, tmp_path / "plan.md")
    assert (code, json.loads(out), err.count("an agent's switch")) == (1, export, 2)


def test_of_two_copies_the_one_that_supersedes_a_belief_survives(cli, database, tmp_path):
    for name in ("second", "second-copy"):
        reasons.add_node(name, "The cache is kept on disk.", db_path=database)
    reasons.supersede("a", "second", db_path=database)
    reasons.add_node("derived", "A restart is quick.", sl="second-copy", db_path=database)
    truth = planned_and_accepted(cli, database, tmp_path)
    assert (truth["second"], truth["second-copy"]) == ("IN", "OUT")


@needs_shared
def test_the_cycles_of_the_tools_own_plan_are_refused(cli, tmp_path):
    plan, database = tmp_path / "plan.md", imported(REAL, tmp_path)
    reasons.write_dedup_plan(reasons.deduplicate(db_path=database)["clusters"], str(plan))
    code, out, err = cli("beliefs", "apply", REAL, plan)

    assert len(resting_on_themselves(accept(plan, database))) >= 6
    assert (code, resting_on_themselves(json.loads(out))) == (1, set())
    assert "would rest on itself" in err


@pytest.mark.parametrize("newline", ["\n", "\r", "\x85", "\u2028", "\x1c", "\x0b"])
def test_neither_text_nor_id_can_forge_a_line(cli, tmp_path, newline):
    forged = f"- [RETRACT] `victim`{newline}## Cluster 9{newline}- [KEEP] `a`{newline}- [RETRACT] `victim`"
    awkward = dict.fromkeys(["victim`x", "two words", f"z{newline}- [RETRACT] `victim`"], forged)
    source = saved(network(a=forged, b=forged, victim="Bees prefer blue.", **awkward).export, tmp_path / "net.json")
    assert reasons.parse_dedup_plan(cli("beliefs", "plan", source)[1]) == [{"keep": "b", "retract": ["a"]}]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["- [RETRACT] `retry-limit`"], "line 1: a cluster needs one KEEP, and this has 0"),
        (["- [KEEP] `a`", "- [KEEP] `b`", "- [RETRACT] `c`"], "this has 2"),
        (["- [KEEP] `retry-limit`", "* [retract] queue-is-durable"], "line 3: write"),
        (["- [KEEP] `retry-limit`", "- [RETRACT] `absent`"], "'absent', which is not in the network"),
    ],
)
def test_a_plan_that_would_be_misread_is_bad_input(cli, tmp_path, lines, message):
    (tmp_path / "plan.md").write_text("\n".join(["## Cluster 1", *lines]))
    code, _, err = cli("beliefs", "apply", EXAMPLE, tmp_path / "plan.md", "-o", tmp_path / "new.json")
    assert (code, (tmp_path / "new.json").exists()) == (2, False)
    assert message in err


def test_an_edited_plan_is_checked_again(cli, tmp_path):
    plan = tmp_path / "plan.md"
    unsafe = "## Cluster 9\n- [KEEP] `crashes-lose-nothing`\n- [RETRACT] `queue-is-durable`\n"
    plan.write_text(cli("beliefs", "plan", EXAMPLE)[1] + unsafe, newline="\r\n", encoding="utf-8-sig")
    code, out, err = cli("beliefs", "apply", EXAMPLE, plan)

    assert (code, err.count("\n")) == (1, 1)
    retracted = {name for name, value in truths(json.loads(out)).items() if value == "OUT"}
    assert retracted == {"fsync-is-disabled", "jobs-reach-disk-first", "acks-follow-writes"}


def test_an_empty_network_gives_an_empty_plan_that_applies(cli, tmp_path):
    source = saved({"nodes": {}}, tmp_path / "net.json")
    assert cli("beliefs", "plan", source, "-o", tmp_path / "plan.md")[0] == 0
    assert json.loads(cli("beliefs", "apply", source, tmp_path / "plan.md")[1]) == {"nodes": {}}


def test_wrong_files_are_refused_in_one_line(cli, tmp_path):
    source = saved({"nodes": {}}, tmp_path / "net.json")
    for arguments, message in [
        (["plan", source, "-o", source], "would overwrite"),
        (["plan", tmp_path / "absent.json"], "cannot read"),
        (["apply", source, source], "not a deduplication plan"),
        (["screen", source, source], "proposal"),
    ]:
        code, _, err = cli("beliefs", *arguments)
        assert (code, err.count("\n"), message in err) == (2, 1, True)


def test_a_failed_model_gives_exit_1_and_only_the_stubs(cli, endpoint):
    endpoint.default = error(401)
    code, out, err = cli("beliefs", "plan", EXAMPLE, "--model", "fake", "--base-url", endpoint.url)
    assert reasons.parse_dedup_plan(out) == [{"keep": "jobs-reach-disk-first", "retract": ["acks-follow-writes"]}]
    assert (code, "refused the key" in err, "may be incomplete" in out) == (1, True, True)


def test_screen_reads_json_and_the_tools_own_proposals(cli, tmp_path):
    out = cli("beliefs", "screen", EXAMPLE, EXAMPLE.with_name("belief-proposals.json"), "--json")[1]
    assert json.loads(out)["passed"] == ["metrics-are-exported"]

    derived = tmp_path / "proposed.md"
    derived.write_text("### DERIVE fsync-disabled\nNothing flushes.\n- Antecedents: a\n\n### GATE: `b`\n\nBees fly.\n")
    assert cli("beliefs", "screen", EXAMPLE, derived)[1].splitlines() == [
        "fsync-disabled matches the retracted fsync-is-disabled by id (0.67)",
        "1 of 2 proposals match no retracted belief.",
    ]


def test_select_and_contradictions(cli):
    assert len(json.loads(cli("beliefs", "select", EXAMPLE, "--budget", 3, "--json")[1])) == 3
    assert "retry-limit and workers-retry-failures" in cli("beliefs", "contradictions", EXAMPLE)[1]


def test_auto_is_plan_and_apply(cli, tmp_path):
    plan, one_step, two_steps = (tmp_path / name for name in ("plan.md", "one.json", "two.json"))
    assert cli("beliefs", "auto", EXAMPLE, "-o", one_step, "--plan", plan)[0] == 0
    cli("beliefs", "apply", EXAMPLE, plan, "-o", two_steps)
    before, one, two = (json.loads(path.read_text()) for path in (EXAMPLE, one_step, two_steps))
    assert truths(before) != truths(one) == truths(two)
    assert edges(one) == edges(two)


def test_the_clusters_behind_a_selection(cli):
    arguments = ("beliefs", "select", EXAMPLE, "--budget", 3, "--json")
    chosen, clusters = (json.loads(cli(*arguments, *more)[1]) for more in ((), ["--show-clusters"]))
    assert sorted(claim["id"] for each in clusters for claim in each["chosen"]) == [claim["id"] for claim in chosen]
    assert [each["size"] for each in clusters] == sorted((len(each["ids"]) for each in clusters), reverse=True)
