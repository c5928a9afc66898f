"""How the first question is put, and how its groups and bare lists are read."""

import json

import pytest

from tests.support.data import DISTINCT, lettered
from tests.support.lists import WORDS, groups_of, homes, invented
from tests.support.promises import fates, kinds
from tests.support.scripted import Scripted, by_key, says, shown
from twopass import deduplicate
from twopass.chat import Reply
from twopass.chat.salvage import read_list

ITEMS = lettered(DISTINCT[:5])


def reply(*groups, **more):
    return json.dumps({"groups": [["one idea", *group] for group in groups], **more})


def run(*replies, items=ITEMS, **settings):
    chat = Scripted(*replies)
    return deduplicate(items, model=chat, **{"similarity_checks": False, "prioritize": False, **settings}), chat


def test_each_member_gets_its_link_its_kind_and_the_groups_point():
    result, chat = run(reply([2, 1, 3], narrower=[3]))
    assert [(d.absorbed_into, d.reason, d.justification) for d in result.decisions if not d.survives] == [
        ("b", "duplicate", "Same point: one idea."),
        ("b", "subset", "Same point: one idea."),
    ]
    assert (result.status, result.findings, len(chat.prompts)) == ("ok", [], 1)


def test_groups_may_be_spelled_out():
    groups = [{"keep": 2, "same": [1], "subset": [3], "why": "One idea."}]
    result, _ = run(json.dumps({"groups": groups, "alone": [4, 5]}))
    assert (result.redirects(), result.decisions[2].reason, result.findings) == ({"a": "b", "c": "b"}, "subset", [])


@pytest.mark.parametrize("group", [["911", 1, 2], ["a point", "1", "2"], [1, 2], [1, 1, 2, "a point"]])
def test_a_group_may_be_written_in_several_ways(group):
    result, _ = run(json.dumps({"groups": [group, ["nothing"], 3, [4]]}))
    assert (result.redirects(), result.findings) == ({"b": "a"}, [])


@pytest.mark.parametrize(
    ("first", "kind", "findings"),
    [
        (reply([1, 2], [3, 45])[:-4], "missing", 3),
        (reply([1, 2, 5], [3, 5]), "repeated_id", 1),
        (reply([1, 2], [77, 5]), "unknown_id", 2),
    ],
)
def test_an_item_that_is_not_accounted_for_once_goes_to_repair(first, kind, findings):
    result, chat = run(first)
    assert (result.status, result.redirects(), kinds(result)) == ("ok", {"b": "a"}, {kind})
    assert (len(result.findings), len(chat.prompts), DISTINCT[4] in chat.prompts[1]) == (findings, 2, True)


def test_an_accepted_item_stays_whichever_equal_the_model_names_first():
    result, _ = run(reply([1, 3, 2], narrower=[2]), items=ITEMS[:2], against=[{"id": "old", "text": "Mend it"}])
    assert fates(result) == {"a": "old", "b": "old"}


@pytest.mark.parametrize("secondary", [[1, {"item": 3}], [1, 2, 3]], ids=["the others", "the primary one too"])
def test_secondary_items_need_no_reason(secondary):
    ranks = json.dumps({"primary": [{"item": 2, "why": "Lives depend on it."}], "secondary": secondary})
    result, _ = run(reply(), ranks, items=ITEMS[:3], prioritize=True)
    assert [d.priority for d in result.decisions] == ["secondary", "primary", "secondary"]
    assert result.decisions[1].priority_justification == "Lives depend on it."
    assert all(decision.priority_justification for decision in result.decisions)


@pytest.mark.parametrize(
    ("text", "elements"),
    [
        ('{"alone": [ 1, 2 ],"other":[3]}', [1, 2]),
        ('{"alone":[],"other":[3]}', []),
        ('{"alone":[1,17', [1]),
        ('{"alone":[{"item":1}', [{"item": 1}]),
        ('{"why":"\\"alone\\":[9]","alone":[1]}', [1]),
        ('<think>{"alone":[9]}</think>```json\n{"alone":["1"]}```', ["1"]),
        ('{"alone":' + "[" * 5000, []),
    ],
)
def test_a_bare_list_is_salvaged(text, elements):
    assert read_list(text, "alone") == elements


def test_short_items_share_one_batch_and_rows_do_not():
    items = [f"{one} {other}" for one, other in zip(WORDS[::41], WORDS[::-37], strict=False)][:100]
    sizes = {
        strategy: [len(shown(p)) for p in run(items=items, strategy=strategy, band="off", cross_rounds=0)[1].prompts]
        for strategy in ("coverage", "mechanism")
    }
    assert (sizes["coverage"], sum(sizes["mechanism"])) == ([100], 100)
    assert max(sizes["mechanism"]) <= 60


class Recording(Scripted):
    def __init__(self, *replies):
        super().__init__(*replies)
        self.keys = []

    async def complete(self, request):
        self.keys.append(next(iter(request.schema["properties"])))
        return await super().complete(request)


def test_the_reply_format_does_not_depend_on_the_wording_of_a_prompt(tmp_path):
    for name in ("coverage", "pair", "prioritize"):
        (tmp_path / f"{name}.txt").write_text("Mine.\n" + "primary: what matters\n" * (name == "prioritize") + "$items")
    chat = Recording(says({"Train": None, "Ban": ("subset", "Repair")}))
    result = deduplicate(ITEMS, model=chat, prompts_dir=tmp_path, similarity_checks=False)
    assert (result.status, list(result.redirects().values())) == ("ok", ["a"])
    assert chat.keys == ["groups", "same", "primary"]
    assert all("Mine." in prompt for prompt in chat.prompts)


def test_repair_does_not_say_what_was_answered_and_pass_2_gets_no_definition():
    chat = Scripted(says({"Ban": ("duplicate", "Repair")}))
    deduplicate(ITEMS, model=chat)
    assert not any(word in chat.prompts[1] for word in ("merged", "earlier", "again", "first"))
    assert "covers" not in chat.prompts[2]


def test_a_merge_that_the_reply_takes_back_is_not_applied():
    result, _ = run(reply([1, 2]) + " Wait: " + reply())
    assert result.redirects() == {}


@pytest.mark.parametrize(("actor", "calls"), [("the town council", 1), ("parents", 2)])
def test_profiles_are_kept_and_a_merge_that_they_deny_is_asked_again(actor, calls):
    profiles = [
        {"item": n, "actor": who, "mechanism": "pays", "effect": "safety"} for n, who in ((1, "Council"), (2, actor))
    ]
    rows = [{"item": 1, "verdict": "keep"}, {"item": 2, "verdict": "duplicate", "into": 1}]
    result, _ = run(json.dumps({"profiles": profiles, "rows": rows}), items=ITEMS[:2], strategy="mechanism")
    assert result.decisions[1].profile == {"actor": actor, "mechanism": "pays", "effect": "safety"}
    assert (len(result.calls), len(result.survivors), "other_profile" in kinds(result)) == (calls, calls, calls == 2)


def test_a_cluster_keeps_its_name_whichever_member_survives():
    rows = [{"members": [1, 2], "representative": 2, "verdict": "duplicate", "name": "Public works", "why": "One."}]
    result, _ = run(json.dumps({"rows": rows}), items=ITEMS[:2], strategy="clusters", survivor="first")
    assert [decision.group_name for decision in result.decisions] == ["Public works", None]


LONGER = invented(12)
TEXT = {item["id"]: item["text"] for item in LONGER.inputs["items"]}
KNOWS = says({TEXT[f"{group}-1"]: ("duplicate", TEXT[f"{group}-0"]) for group in range(12)})


def test_a_longer_list_is_shown_with_likely_duplicates_side_by_side():
    result, chat = run(KNOWS, items=LONGER.inputs["items"], similarity_checks=True)
    group_of = {text: item.partition("-")[0] for item, text in TEXT.items()}
    groups = [group_of[text] for text in shown(chat.prompts[0]).values()]
    assert groups[::2] == groups[1::2]
    assert (homes(result), [decision.id for decision in result.decisions]) == (list(range(12)), LONGER.ids)


LONG = invented(250, words=21)
LONG_GROUP = groups_of(LONG)
KNOWS_LONG = by_key(LONG_GROUP.get)


def test_a_long_list_of_short_items_is_one_question():
    result = deduplicate(**LONG.inputs, model=(chat := Scripted(then=KNOWS_LONG)), prioritize=False)
    assert (result.status, len(shown(chat.prompts[0])), homes(result)) == ("ok", 500, list(range(250)))


def stops_early(prompt):
    return json.dumps({"groups": json.loads(KNOWS_LONG(prompt))["groups"][:100]})


def is_cut(prompt):
    return Reply(KNOWS_LONG(prompt)[:2000], "length")


def repeats_itself(prompt):
    return json.dumps({"groups": [["all", number, *range(1, 200)] for number in range(200, 203)]})


@pytest.mark.parametrize("first", [stops_early, is_cut, repeats_itself, Reply("", "length")])
def test_a_cut_or_careless_reply_halves_the_question(first):
    result = deduplicate(**LONG.inputs, model=(chat := Scripted(first, then=KNOWS_LONG)), prioritize=False)
    assert (len(shown(chat.prompts[1])) <= 250, "Go through every item" in chat.prompts[1]) == (True, True)
    assert (result.status, homes(result), "missing" in kinds(result)) == ("ok", list(range(250)), False)


@pytest.mark.parametrize("is_mixed", [False, True])
def test_sure_duplicates_share_a_line_that_the_model_may_part(standard, is_mixed):
    twins = [DISTINCT[0], f"{DISTINCT[0]}!"]
    items = [*twins, *DISTINCT[1:], *(f"Sell the {thing}" for thing in WORDS[::997][:12])]
    model = Scripted(then=by_key(lambda text: text if is_mixed else text.rstrip("!")))
    result = deduplicate(items, model=model, prioritize=False)
    assert twins in shown(model.prompts[0]).values()
    assert (result.status, result.redirects()) == ("ok", {} if is_mixed else {"1": "0"})
