"""`near`: items share a group only if every two of them are close in a numeric field."""

from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document
from langgraph.checkpoint.memory import InMemorySaver

from evals.near import LISTS, by_twopass, problems_in
from tests.support.lists import WORDS
from tests.support.scripted import Scripted, by_key
from twopass import InputError, Pool, Result, deduplicate
from twopass.cli import main
from twopass.evidence.text.places import without_place
from twopass.files import read_json
from twopass.models.questions import Answer
from twopass.models.verdicts import absorb, keep

NEAR = {"near": {"line": 5}, "prioritize": False}
TEXT = "The request has no timeout."


def findings(*lines, text=TEXT):
    return [{"id": f"n{n}", "line": line, "text": text} for n, line in enumerate(lines)]


def at(*lines):
    return [{"id": str(line), "line": line, "text": TEXT} for line in lines]


class MergesAll:
    name = "merges-all"

    async def resolve(self, question):
        asked = [ask["id"] for ask in question.asks]
        first = min(question.shown, key=lambda item: (item in asked, item))
        return Answer(verdicts=[(item, keep() if item == first else absorb(first)) for item in asked])

    async def rank(self, question):
        return Answer()


@pytest.mark.parametrize(
    ("one", "other", "merges"),
    [
        (130, 130, True),
        (130, 135, True),
        (130, 136, False),
        (130, 240, False),
        ("1,130", 1133.0, True),
        ("L130", "line 132", True),
        ("130-134", 139, True),
        ("130–134", 140, False),
        ([130, 150], "L140-L141", True),
        (-3, 2, True),
        (None, "", True),
        (None, 0, False),
        (float("nan"), 130, False),
        ("top", "Top", True),
        ("top", "end", False),
        ("top", None, False),
        ("2031-04", "2031-05", False),
    ],
)
def test_copies_merge_only_if_near(one, other, merges):
    assert deduplicate(findings(one, other), **NEAR).redirects() == ({"n1": "n0"} if merges else {})


def test_decimal_distances_are_exact():
    assert deduplicate(findings(0.7, 0.8, 0.91), near={"line": 0.1}).redirects() == {"n1": "n0"}


def test_every_field_must_be_near():
    rows = [{"x": x, "y": y, "text": TEXT} for x, y in [(0, 0), (1, 9), (1, 1)]]
    assert deduplicate(rows, near={"x": 2, "y": 2}).redirects() == {"2": "0"}


def test_a_field_that_no_item_has_is_refused():
    with pytest.raises(InputError, match="near field 'lime'"):
        deduplicate(findings(1, 2), near={"lime": 5})
    with pytest.raises(InputError, match="'line'"):
        deduplicate(findings(1, 2), against=[TEXT], **NEAR)


@settings(max_examples=25)
@given(st.lists(st.integers(0, 18), min_size=2, max_size=7), st.sampled_from(["local", "own", "chain", "model"]))
def test_no_judge_makes_a_group_that_spans_more(lines, judge):
    rows = findings(*lines)
    chain = [{"id": b["id"], "decision": "absorb", "absorbed_into": a["id"]} for a, b in pairwise(rows)]
    how = {
        "local": {},
        "own": {"judge": MergesAll(), "similarity_checks": False},
        "chain": {"decisions": [{"id": "n0", "decision": "keep"}, *(row | {"reason": "duplicate"} for row in chain)]},
        "model": {"model": Scripted(then=by_key(lambda item: "one"))},
    }
    result = deduplicate(rows, **NEAR, **how[judge])
    homes = [decision.home for decision in result.decisions]
    suggested = {frozenset(each.ids) for each in result.suggestions}
    for (a, one), (b, other) in combinations(zip(homes, lines, strict=True), 2):
        assert abs(one - other) <= 5 or (a != b and {a, b} not in suggested)


@pytest.mark.parametrize("how", [{}, {"judge": MergesAll()}])
def test_a_member_bars_what_is_near_the_survivor_only(how):
    result = deduplicate(at(130, 126, 134), **NEAR, **how)
    assert (len(result.survivors), result.suggestions) == (2, [])
    earlier = Result.model_validate_json(deduplicate(at(130, 126), **NEAR).model_dump_json())
    assert deduplicate(at(134, 131), against=earlier, **NEAR, **how).decisions[0].home != "130"
    assert deduplicate(at(131), against=earlier, **NEAR, **how).redirects() == {"131": "130"}


def test_a_person_may_merge_what_is_far():
    result = deduplicate(at(130, 240), corrections={"must_merge": [("240", "130")]}, **NEAR)
    assert result.redirects() == {"240": "130"}


def test_near_pairs_are_found_among_many_copies(tmp_path):
    firsts, seconds = at(*range(0, 6000, 20)), at(*range(2, 6002, 20))
    expected = {b["id"]: a["id"] for a, b in zip(firsts, seconds, strict=True)}
    assert deduplicate([*firsts, *seconds], **NEAR).redirects() == expected
    pool = Pool(tmp_path / "pool", **NEAR)
    pool.add(firsts)
    assert [pool.check(each).id for each in at(2, 3002, 5982, 3010)] == ["0", "3000", "5980", None]
    assert pool.add(at(3002)).redirects() == {"3002": "3000"}


def test_a_pool_keeps_its_distance(tmp_path):
    Pool(path := tmp_path / "pool", **NEAR).add(at(130, 126))
    assert Pool(path).check(at(134)[0]).status == "new"
    assert Pool(path).add(at(134, 240)).redirects() == {}
    assert Pool(path, **NEAR).add(at(242)).redirects() == {"242": "240"}
    with pytest.raises(InputError, match="near was fixed when the pool was made, as line=5"):
        Pool(path, near={"line": 50}).add(at(1))


def test_a_path_a_checkpoint_and_a_weight():
    rows = [Document(TEXT, metadata={"loc": {"line": line}, "votes": 2}) for line in (130, 132, 240)]
    named, saver = {"near": {"metadata.loc.line": 5}, "weight_field": "metadata.votes"}, InMemorySaver()
    for _ in range(2):
        assert deduplicate(rows, checkpointer=saver, **named).redirects() == {"1": "0"}


@pytest.mark.parametrize("named", [{"preset": "claims"}, {"text_fields": ["line", "text"]}, {}])
def test_the_number_itself_blocks_nothing(named):
    rows = [{"line": line, "text": f"Line {line}: the request has no timeout."} for line in (130, 132)]
    assert deduplicate(rows, **NEAR, **named).redirects() == {"1": "0"}


def test_other_numbers_still_differ():
    rows = [{"line": line, "text": f"Retry the request {line} times."} for line in (3, 5)]
    assert deduplicate(rows, **NEAR).redirects() == {}


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("Line 130: no timeout", "no timeout"),
        ("No timeout on lines 128-134.", "No timeout."),
        ("No timeout (line 130).", "No timeout."),
        ("L130: no timeout", "no timeout"),
        ("130: no timeout", "no timeout"),
        ("sync.py:130 has no timeout", "sync.py has no timeout"),
        ("Wait 130 ms on localhost:8080 for the L2 cache", "Wait 130 ms on localhost:8080 for the L2 cache"),
        ("The deadline 130 is wrong", "The deadline 130 is wrong"),
        ("Line 130", "Line 130"),
    ],
)
def test_only_a_place_is_taken_out_of_the_text(text, bare):
    assert without_place(text, {"line": [130, 135]}) == bare


def test_from_the_command_line(tmp_path, capsys):
    (path := tmp_path / "findings.csv").write_text(f"line,text\n130,{TEXT}\n132,{TEXT}\n240,{TEXT}\n")
    with pytest.raises(SystemExit, match="0"):
        main(["dedup", str(path), "--near", "line=5", "--json"])
    assert Result.model_validate_json(capsys.readouterr().out).redirects() == {"1": "0"}


def test_nearness_merges_other_wordings_and_no_other_problems(standard):
    listed, problems = read_json(LISTS[0]), problems_in(LISTS[0])
    homes = by_twopass(listed, within=["file"], near={"line": 5})
    assert all(problems[item] == problems[home] for item, home in homes.items())
    assert len(set(homes.values())) <= 30


@pytest.mark.parametrize(("line", "status", "left"), [(132, "conflicts", 1), (240, "new", 2)])
def test_only_a_near_fact_is_superseded(standard, tmp_path, line, status, left):
    pool = Pool(tmp_path / "pool", preset="claims", **NEAR)
    pool.add([{"id": "old", "line": 130, "text": "The request has a timeout."}])
    (newer,) = at(line)
    assert pool.check(newer).status == status
    pool.add([newer], supersede=True)
    assert len(pool.search(TEXT)) == left


@pytest.mark.parametrize("repair_rounds", [0, 2])
@pytest.mark.parametrize("copies", [[("b", 135)], [("a", 240), ("b", 241)]], ids=["one spot", "another spot"])
def test_what_a_model_keeps_apart_is_not_merged_on_evidence_on_other_lines(standard, copies, repair_rounds):
    """The crowd at line 122 makes the pair beside it a close call, while the evidence is firm on its copy."""
    texts = {"a": "Cache the result", "b": "Cache the compiled result of the query"}
    rows = [{"id": f"{n}{line}", "line": line, "text": texts[n]} for n, line in [("a", 130), ("b", 126), *copies]]
    rows += [{"id": f"x{n}", "line": 122, "text": " ".join(WORDS[n::3001][:5])} for n in range(0, 600, 25)]
    how = {"cascade": True, "repair_rounds": repair_rounds, **NEAR}
    refused = deduplicate(rows, model=Scripted(then=by_key(str)), **how)
    assert (refused.status, refused.redirects()) == ("ok", {})
    agreed = deduplicate(rows, model=Scripted(then=by_key(lambda text: text.split()[0])), **how)
    assert len(agreed.redirects()) == len(copies)  # lines 126 and 135 are too far apart for one group


def test_a_value_that_is_no_number_is_named():
    rows = [{"line": line, "text": "The request has no timeout."} for line in (130, "130:5", None)]
    (note,) = (each for each in deduplicate(rows, near={"line": 5}).findings if each.kind == "unread_fields")
    assert note.message.startswith("1 item(s) have no number or range in 'line', such as '130:5'.")
