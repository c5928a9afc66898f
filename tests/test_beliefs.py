import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reasons import Justification
from reasons.network import Network as RealNetwork

from tests.support.data import DISTINCT
from tests.support.networks import belief, edges, network, resting_on_themselves, truths
from tests.support.scripted import Scripted, says, shown
from twopass import InputError
from twopass.compat.beliefs import Merge, Network, apply, plan, screen
from twopass.compat.beliefs.stubs import names_in_stub

SAME = "The cache is cleared on every restart."
OTHER = "Uploads are limited by a quota."


def merges(planned):
    return {merge.loser: merge.survivor for merge in planned.merges}


def model(verdicts, rivals=()):
    """Gives these verdicts, and says that the texts in `rivals` contradict each other."""

    def reply(prompt):
        if '"contradicts"' not in prompt:
            return says(verdicts)(prompt)
        numbers = [n for n, text in shown(prompt).items() if text in rivals]
        return json.dumps([{"item": n, "contradicts": numbers if n in numbers else []} for n in shown(prompt)])

    return Scripted(then=reply)


def test_ties_go_to_the_greatest_id_and_out_beliefs_are_left_alone():
    planned = plan(network(b=SAME, c=SAME, a=SAME, z=belief(SAME, truth_value="OUT"), blank=" ", other=OTHER))
    assert merges(planned) == {"a": "c", "b": "c"}


def test_the_survivor_has_the_most_dependents_outlists_included():
    beliefs = network(
        a=SAME,
        b=SAME,
        x=belief(DISTINCT[0], on=["a"]),
        y=belief(DISTINCT[1], unless=["a"], truth_value="OUT"),
        z=belief(DISTINCT[2], on=["b", "b"]),
    )
    assert merges(plan(beliefs)) == {"b": "a"}


@pytest.mark.parametrize("judge", [None, model({SAME: ("subset", SAME[:-1] + " and")})])
def test_a_narrower_belief_never_replaces_a_broader_one(judge):
    broad = SAME[:-1] + " and rebuilt."
    beliefs = network(broad=broad, narrow=SAME, x=belief(OTHER, on=["narrow"]))
    assert merges(plan(beliefs, model=judge)) == {"narrow": "broad"}


REWORDED = [
    "Retracting a premise cascades OUT to all its dependents.",
    "When a premise is retracted, every dependent node goes OUT in a cascade.",
]


def test_a_weak_merge_of_the_local_judge_is_only_noted(standard):
    beliefs = network(a=REWORDED[0], b=REWORDED[1], c=SAME, d=SAME)
    assert len(plan(beliefs, min_score=0).merges) == 2

    planned = plan(beliefs, min_score=1)
    assert merges(planned) == {"c": "d"}
    assert "pair score" in planned.refusals[0].reason


def test_only_a_model_or_the_same_words_merge_a_conclusion_into_its_grounds(standard):
    reworded = network(a=REWORDED[1], b=belief(REWORDED[0], on=["a"]))
    assert "conclusion" in plan(reworded, min_score=0).refusals[0].reason
    assert merges(plan(reworded, model=model({REWORDED[0]: ("duplicate", REWORDED[1])}))) == {"b": "a"}
    assert merges(plan(network(a=SAME, b=belief(SAME, on=["a"])))) == {"b": "a"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Duplicates existing belief `a-b`.", ["a-b"]),
        ("duplicate of a-b", ["a-b"]),
        ("This is a near-duplicate of the existing belief: 'a-b'", ["a-b"]),
        ("Already exists as `a-b`", ["a-b"]),
        ("Same as `c`", ["c"]),
        ("Covered by existing `a-b` (the rule), `gone`, and `c` which differ from `d`", ["a-b", "gone", "c"]),
        ("Notes a fix — already covered by existing beliefs including `c`.", ["c"]),
        ("Duplicates existing belief `no-longer-here`.", ["no-longer-here"]),
        ("Duplicates existing belief `gone`.", ["gone"]),
        ("Already exists as an accepted belief with this ID.", []),
        ("Test setup detail, not a claim about the product", []),
        ("Duplicate `c` values raise ValueError.", None),
        ("Duplicates of existing beliefs are rejected by `c`.", None),
        ("Duplicates `c` and `d` are dropped on import.", None),
        ("Covered by existing tests.", None),
        ("`import` skips a node that already exists as `c`.", None),
        ("Retries are capped, extending what `a-b` states.", None),
    ],
)
def test_what_is_a_stub(text, names):
    assert names_in_stub(text, {"a-b", "c", "d"}) == names


def stub(*names):
    return "Duplicates existing belief " + " and ".join(f"`{name}`" for name in names) + "."


def test_a_stub_goes_to_the_real_in_belief_behind_it():
    beliefs = network(
        real=SAME,
        twin=SAME,
        out=belief(OTHER, truth_value="OUT"),
        direct=stub("twin"),
        via_loser=stub("real"),
        via_stub=stub("direct"),
        second_name=stub("out", "twin"),
        popular=belief(DISTINCT[0], on=["direct"]),
    )
    assert merges(plan(beliefs)) == dict.fromkeys(["real", "direct", "via_loser", "via_stub", "second_name"], "twin")


def test_stubs_that_lead_nowhere_stay_and_never_merge_with_each_other():
    beliefs = network(
        out=belief(OTHER, truth_value="OUT"),
        a=stub("out"),
        b=stub("out"),
        c=stub("missing"),
        d=stub("missing"),
        itself=stub("itself"),
        ping=stub("pong"),
        pong=stub("ping"),
    )
    assert not plan(beliefs).merges


@pytest.mark.parametrize(
    "nodes",
    [
        {"b": belief(SAME, on=["a"]), "x": belief(OTHER, on=["b"])},
        {"b": belief(SAME, on=["x"]), "x": belief(OTHER, on=["a"]), "y": belief(DISTINCT[0], on=["b"])},
        {
            "b": belief(SAME, unless=["x"]),
            "x": belief(OTHER, unless=["a"], truth_value="OUT"),
            "y": belief(DISTINCT[0], on=["b"]),
        },
    ],
)
def test_no_belief_comes_to_rest_on_itself(nodes):
    beliefs = network(a=SAME, **nodes)
    assert merges(plan(beliefs)) == {"b": "a"}
    assert list(map(str, apply(beliefs, [Merge("a", "b")])[1])) == ["a into b: b would rest on itself"]


def tagged(node, *tags):
    return node | {"metadata": {"access_tags": list(tags)}}


@pytest.mark.parametrize(
    ("a", "z", "expected", "refusal"),
    [
        (belief(SAME), tagged(belief(SAME), "finance"), {"z": "a"}, "may not see"),
        (tagged(belief(SAME), "hr"), tagged(belief(SAME), "finance"), {}, "may not see"),
        (belief(SAME), belief(SAME, on=["ground"]), {"z": "a"}, "could go OUT"),
        (belief(SAME, on=["other"]), belief(SAME, on=["ground"]), {}, "could go OUT"),
        (belief(SAME, on=["ground"]), tagged(belief(SAME), "finance"), {}, "may not see"),
    ],
)
def test_no_merge_narrows_who_sees_a_fact_or_weakens_its_support(a, z, expected, refusal):
    beliefs = network(a=a, z=z, ground=OTHER, other=DISTINCT[0], user=belief(DISTINCT[1], on=["z"]))
    assert merges(plan(beliefs)) == expected
    assert refusal in apply(beliefs, [Merge("a", "z")])[1][0].reason


def test_a_conclusion_may_go_into_one_that_needs_less():
    more, less = belief(SAME, on=["x", "y"]), belief(SAME, on=["x"])
    assert merges(plan(network(a=more, z=less, x=OTHER, y=DISTINCT[0]))) == {"a": "z"}
    assert merges(plan(network(a=less, z=more, x=OTHER, y=DISTINCT[0]))) == {"z": "a"}


def test_copies_that_the_survivor_cannot_take_merge_with_each_other():
    planned = plan(network(a=tagged(belief(SAME), "hr"), b=tagged(belief(SAME), "hr"), z=tagged(belief(SAME), "law")))
    assert merges(planned) == {"a": "b"}


def test_two_merges_that_are_safe_alone_but_not_together():
    beliefs = network(nogoods=[["a", "b"]], a=SAME, b=SAME, c=SAME)
    _, refusals = apply(beliefs, [Merge("a", "c"), Merge("b", "c")])
    assert [refusal.merge.loser for refusal in refusals] == ["b"]


@pytest.mark.parametrize(
    ("merge", "reason"),
    [
        (Merge("a", "a"), "itself"),
        (Merge("a", "out"), "out is not IN"),
        (Merge("out", "a"), "out is not IN"),
        (Merge("a", "first"), "already gone"),
        (Merge("a", "stale"), "stale"),
        (Merge("on_stale", "a"), "stale"),
        (Merge("a", "note"), "stub"),
        (Merge("b", "rival"), "nogood"),
    ],
)
def test_apply_refuses(merge, reason):
    beliefs = network(
        nogoods=[["first", "rival"]],
        **dict.fromkeys(["a", "b", "first", "rival"], SAME),
        note=stub("a"),
        out=belief(SAME, truth_value="OUT"),
        stale=belief(SAME, on=["out"]),
        on_stale=belief(SAME, on=["stale"]),
    )
    merged, (refusal,) = apply(beliefs, [Merge("first", "b"), merge])
    assert reason in refusal.reason
    assert truths(merged.export) == truths(beliefs.export) | {"first": "OUT"}


def test_apply_rewrites_references_and_keeps_all_else():
    dependent = {**belief(OTHER, on=["a", "b", "absent"], unless=["a"], truth_value="OUT"), "source": "notes.md"}
    beliefs = network(a=SAME, b=SAME, c=SAME, x=dependent)
    before = copy.deepcopy(beliefs.export)
    nodes = apply(beliefs, [Merge("a", "b"), Merge("b", "c")])[0].export["nodes"]

    assert nodes["x"] == {**belief(OTHER, on=["c", "absent"], unless=["c"], truth_value="OUT"), "source": "notes.md"}
    assert (nodes["a"]["truth_value"], nodes["a"]["metadata"]) == ("OUT", {"retract_reason": "Merged into c"})
    assert beliefs.export == before


def propagated(export, retracted):
    """The truth values after the real tool has recomputed them."""
    real = RealNetwork()
    for name, node in export["nodes"].items():
        justifications = [Justification(**each) for each in node["justifications"]]
        real.add_node(name, name, justifications, metadata={"_retracted": name in retracted})
    for name, value in truths(export).items():
        real.nodes[name].truth_value = value
    real.recompute_all()
    return {name: node.truth_value for name, node in real.nodes.items()}


NAMES = st.sampled_from("abcdef")
NODES = st.builds(
    belief,
    st.just(SAME),
    st.lists(NAMES, max_size=2),
    st.lists(NAMES, max_size=1),
    st.sampled_from(["IN"] * 4 + ["OUT"]),
)


@settings(max_examples=100)
@given(
    st.fixed_dictionaries(dict.fromkeys("abcdef", NODES | st.just(SAME))),
    st.lists(st.builds(Merge, NAMES, NAMES), min_size=3, max_size=8),
)
def test_any_merges_on_any_network_leave_it_sound(nodes, wanted):
    beliefs = network(**nodes)
    before, after = beliefs.export, apply(beliefs, wanted)[0].export
    losers = {name for name, value in truths(after).items() if value != truths(before)[name]}
    out = {name for name, value in truths(before).items() if value == "OUT"}

    assert losers <= {merge.loser for merge in wanted}
    assert propagated(after, out | losers) == propagated(before, out) | dict.fromkeys(losers, "OUT")
    assert not losers & {other for _, other, _ in edges(after)}
    assert resting_on_themselves(before) or not resting_on_themselves(after)


RIVALS = ["Sessions expire after an hour of silence.", "Sessions never expire, however long the silence."]


def test_contradicting_beliefs_are_reported_and_not_merged_whatever_the_judge_says():
    beliefs, verdicts = network(a=RIVALS[0], b=RIVALS[1], c=OTHER), {RIVALS[0]: ("duplicate", RIVALS[1])}
    assert merges(plan(beliefs, model=model(verdicts))) == {"a": "b"}

    planned = plan(beliefs, model=model(verdicts, RIVALS))
    assert (planned.merges, [pair.ids for pair in planned.contradictions.pairs]) == ([], [("a", "b")])


def test_a_recorded_nogood_keeps_even_copies_apart():
    assert not plan(network(nogoods=[["a", "b", "absent"]], a=SAME, b=SAME)).merges


def test_a_merge_waits_for_the_contradiction_check():
    judge = Scripted(then=says({RIVALS[0]: ("duplicate", RIVALS[1])}))
    planned = plan(network(a=RIVALS[0], b=RIVALS[1]), model=judge)
    assert not planned.merges
    assert "contradiction" in planned.problem
    assert "not checked" in planned.refusals[0].reason


def test_one_budget_covers_the_whole_plan():
    judge = model({})
    assert "budget" in plan(network(a=RIVALS[0], b=RIVALS[1]), model=judge, max_calls=1).problem
    assert len(judge.prompts) == 1


def test_screening_by_id_and_by_meaning():
    beliefs = network(**{"ops:cache-is-cleared": belief(SAME, truth_value="OUT"), "upload-quota": OTHER})
    screening = screen(
        beliefs,
        {
            "Cache-Cleared": DISTINCT[0],
            "cache-cleared-daily": DISTINCT[1],
            "reworded": "On every restart, the cache is cleared",
            "negated": "The cache is not cleared on every restart.",
            "ops:cache-is-cleared": SAME,
            "upload-quota": OTHER,
        },
    )
    assert [(match.proposal, match.by, match.score) for match in screening.matches] == [
        ("Cache-Cleared", "id", 0.5),
        ("reworded", "meaning", pytest.approx(0.99, abs=0.01)),
        ("ops:cache-is-cleared", "id", 1),
        ("ops:cache-is-cleared", "meaning", 1),
    ]
    assert {match.retracted for match in screening.matches} == {"ops:cache-is-cleared"}
    assert screening.passed == ["cache-cleared-daily", "negated", "upload-quota"]


def test_screening_with_nothing_retracted_asks_no_model():
    judge = Scripted()
    assert screen(network(a=SAME), [{"id": "b", "text": SAME}, {"id": "c", "text": OTHER}], model=judge).passed == [
        "b",
        "c",
    ]
    assert not judge.prompts


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ([], "must be an object"),
        ({"beliefs": {}}, "nodes: Field required"),
        ({"nodes": {"a-b": {"truth_value": "MAYBE"}}}, "nodes.a-b.truth_value"),
        ({"nodes": {"a-b": {"justifications": [{"antecedents": "c"}]}}}, "a-b.justifications.0.antecedents"),
    ],
)
def test_a_faulty_export_names_the_place(export, message):
    with pytest.raises(InputError, match=message):
        Network(export)
