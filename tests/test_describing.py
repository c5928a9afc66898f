"""Names, summaries, splits and themes, and the sheet that shows them."""

import csv
import json
import re

import openpyxl
import pytest
from langgraph.checkpoint.memory import InMemorySaver

from tests.support.data import DISTINCT, ROOT
from tests.support.lists import WORDS
from tests.support.promises import kinds
from tests.support.scripted import Scripted, by_key, shown
from twopass import InputError, Pool, Result, adeduplicate, deduplicate, estimate
from twopass.chat import Abort, ChatError, Reply
from twopass.files import write_survivors
from twopass.report import report_of
from twopass.review import apply_plan, plan_of

SURVEY = (ROOT / "examples" / "survey.txt").read_text().splitlines()
REQUESTS = [
    {"id": "gantt", "text": "Gantt view", "votes": 3},
    {"id": "pdf", "text": "Export reports to PDF", "votes": 4},
    {"id": "both", "text": "Gantt view and the ability to export reports to PDF", "votes": 10},
    {"id": "salt", "text": "Search and replace in comments", "votes": 5},
]


def writer(prompt):
    """Names a group by its first word, parts items at "and", and sorts them by the length of their text."""
    lines = shown(prompt)
    if 'a "name"' in prompt:
        rows = [{"item": n, "name": line[0].split()[0], "summary": " / ".join(line)} for n, line in lines.items()]
    elif "separate things" in prompt:
        rows = [{"item": n, "parts": text.split(" and ")} for n, text in lines.items() if "view and" in text]
    elif "do both ask for" in prompt:
        rows = [{"item": n, "same": one.split()[-1] == other.split()[-1]} for n, (one, other) in lines.items()]
    elif "Propose" in prompt:
        return json.dumps({"themes": ["Even", "Odd", "Other"]})
    elif "\nThemes: " in prompt:
        rows = [{"item": n, "theme": 0 if "Ban" in text else 1 + len(text) % 2} for n, text in lines.items()]
    else:
        return by_key(lambda text: text.lower().removeprefix("please "))(prompt)
    return json.dumps({"rows": rows})


def field(result, name):
    return {decision.id: getattr(decision, name) for decision in result.decisions}


def test_with_no_key_a_name_is_the_plainest_wording_and_no_text_changes(standard):
    items = ["Could you please add a dark mode to the app?", "Dark mode", "Add a dark mode.", "word " * 40]
    result = deduplicate(items, name_groups=True)
    group, lone = (decision for decision in result.decisions if decision.survives)
    assert (group.group_name, lone.summary, result.items) == ("Dark mode", None, items)
    assert "dark mode" in group.summary.lower()
    assert (len(lone.group_name) <= 61, lone.group_name[-5:]) == (True, "word…")


@pytest.mark.parametrize("german", ["Dunkelmodus bitte", "Dunkelmodus für die App"])
def test_with_no_key_a_summary_keeps_what_members_add_and_english_can_be_preferred(german):
    items = [german, "A dark mode for the app", "Dark mode that follows the system"]
    rows = [{"id": 0, "decision": "keep"}, {"id": 1, "decision": "absorb", "absorbed_into": 0, "reason": "duplicate"}]
    rows.append({"id": 2, "decision": "absorb", "absorbed_into": 0, "reason": "subset"})
    head = deduplicate(items, decisions=rows, similarity_checks=False, name_groups=True, language="English").decisions[
        0
    ]
    assert (head.group_name, head.summary) == (items[1], f"{items[1]}; {items[2]}")
    with pytest.raises(InputError, match="language needs a model"):
        deduplicate(items, name_groups=True, language="French")


async def test_a_model_names_fifty_groups_in_a_call_in_the_language_asked_for():
    items = [*(" ".join(WORDS[n::3001][:5]) for n in range(0, 3000, 25)), "Plant trees", "Please plant trees"]
    result = await adeduplicate(items, model=Scripted(then=writer), name_groups=True, language="Welsh")
    prompts = [call.messages[1].content for call in result.calls if call.node == "describe"]
    assert (result.status, len(prompts), all("Write in Welsh." in prompt for prompt in prompts)) == ("ok", 3, True)
    assert all(decision.group_name for decision in result.decisions if decision.survives)
    assert [d.summary for d in result.decisions if d.summary] == ["Plant trees / Please plant trees"]
    assert result.route[-2:] == ["finalize", "describe"]


@pytest.mark.parametrize("failure", ["What?", ChatError("fatal", "no key")])
@pytest.mark.parametrize("wish", [{"name_groups": True}, {"themes": 2}, {"split": True}])
def test_a_model_that_fails_to_describe_degrades_the_run_and_loses_nothing(wish, failure):
    result = deduplicate(DISTINCT[:3], model=Scripted(writer, writer, then=failure), **wish)
    assert (result.status, "undescribed" in kinds(result, "open"), result.survivors) == ("degraded", True, DISTINCT[:3])


def test_a_run_that_stopped_while_describing_resumes_there():
    saved = {"checkpointer": InMemorySaver(), "name_groups": True}
    with pytest.raises(Abort):
        deduplicate(DISTINCT[:3], model=Scripted(writer, writer, Abort()), **saved)
    result = deduplicate(DISTINCT[:3], model=(model := Scripted(then=writer)), **saved)
    assert (list(field(result, "group_name").values()), len(model.prompts)) == (["Repair", "Train", "Digitise"], 1)


@pytest.mark.parametrize("model", [None, Scripted(then=writer)], ids=["reader", "model"])
def test_an_item_that_asks_for_two_things_counts_towards_both_with_its_votes(standard, model):
    result = deduplicate(REQUESTS, model=model, split=True, weight_field="votes")
    assert field(result, "also_supports") == {"gantt": [], "pdf": [], "both": ["gantt", "pdf"], "salt": []}
    assert field(result, "support") == {"gantt": 13, "pdf": 14, "both": 10, "salt": 5}
    assert Result.model_validate_json(result.model_dump_json()).decisions == result.decisions


@pytest.mark.parametrize(
    ("answer", "supports"),
    [
        ("Please add a Gantt view and dark mode", ["0"]),
        ("Remove ads and add dark mode", ["0"]),
        ("Remove the Gantt view and dark mode", []),
        ("Please stop working on Gantt view and dark mode", []),
        ("I don't need a Gantt view and dark mode", []),
    ],
)
def test_with_no_key_a_part_is_read_with_the_words_that_govern_it(standard, answer, supports):
    assert deduplicate(["Dark mode", "Slack integration", answer], split=True).decisions[2].also_supports == supports


def test_a_part_counts_towards_an_accepted_item():
    held = [*REQUESTS[:2], REQUESTS[3]]
    result = deduplicate(REQUESTS[2:3], against=held, model=Scripted(then=writer), split=True)
    assert (result.decisions[0].also_supports, list(result.accepted)) == (["gantt", "pdf"],) * 2


@pytest.mark.parametrize(
    ("rows", "support"),
    [
        ([{"id": "copy", "text": "Gantt view", "votes": 1}], {"copy": 11}),
        ([{"id": "gantt", "text": "Offline mode on phones", "votes": 1}], {"gantt": 1}),
    ],
    ids=["its survivor leaves", "its ID gets another text"],
)
def test_the_votes_for_a_part_stay_with_the_idea(standard, rows, support):
    with Pool(split=True, weight_field="votes") as pool:
        pool.add([*REQUESTS, *(row for row in rows if row["id"] == "copy")])
        pool.add([*rows, *REQUESTS[1:]], sync=True)
        assert field(pool.result(), "support") == support | {"pdf": 14, "both": 10, "salt": 5}


def test_a_pool_goes_on_with_its_splits_and_themes_and_renames_for_another_language(tmp_path):
    with Pool(
        path := tmp_path / "pool.db", model=Scripted(then=writer), split=True, themes=2, name_groups=True
    ) as pool:
        pool.add(REQUESTS[2:])
    with Pool(path, model=Scripted(then=writer)) as pool:
        pool.add(REQUESTS[:1])
        assert (field(pool.result(), "support")["gantt"], all(field(pool.result(), "theme").values())) == (2, True)

    def in_welsh(prompt):
        return writer(prompt).replace('"name": "', '"name": "Y ').replace("Even", "Eilrif")

    with Pool(path, model=Scripted(then=in_welsh), language="Welsh") as pool:
        pool.add(REQUESTS[:1])
        assert {name[:2] for name in field(pool.result(), "group_name").values()} == {"Y "}
        assert "Eilrif" in field(pool.result(), "theme").values()


@pytest.mark.parametrize(
    ("wish", "reply"),
    [
        ({"name_groups": True}, {"rows": [{"item": n, "name": " "} for n in (1, 2, 3)]}),
        ({"name_groups": True}, {"rows": [{"item": n, "name": ["a", "b"]} for n in (1, 2, 3)]}),
        ({"name_groups": True}, {"rows": [{"item": n, "name": "Counted from 0"} for n in (0, 1, 2)]}),
        ({"themes": 2}, {"themes": [{"name": "Views"}, None]}),
        ({"split": True}, {"rows": [{"item": 1, "parts": [{"text": "One"}, {"text": "Two"}]}]}),
    ],
)
def test_a_description_of_the_wrong_form_is_not_used(wish, reply):
    result = deduplicate(DISTINCT[:3], model=Scripted(writer, writer, then=json.dumps(reply)), **wish)
    assert (result.status, "undescribed" in kinds(result, "open")) == ("degraded", True)
    assert not any(d.group_name or d.theme or d.parts for d in result.decisions)


def test_half_an_emoji_in_a_part_does_no_harm():
    def cuts_one(prompt):
        return writer(prompt).replace('"Gantt view"', '"\\ud83d Gantt view"')

    assert field(deduplicate(REQUESTS, model=Scripted(then=cuts_one), split=True), "support")["gantt"] == 2


def test_answers_with_no_words_fit_none_of_the_users_themes(standard):
    result = deduplicate(["Too expensive", "The app is slow", "-", "👍"], themes=["Price", "Speed"])
    assert list(field(result, "theme").values()) == ["Price", "Speed", "other", "other"]


def test_after_a_review_every_row_of_the_sheet_has_a_name_and_its_change(cli, tmp_path):
    with Pool(path := tmp_path / "pool.db", model=Scripted(then=writer), name_groups=True) as pool:
        pool.add(["Plant trees", DISTINCT[0]])
        pool.add(["Please plant trees"])
        (plan := tmp_path / "plan.txt").write_text(re.sub(r"(?m)^RETRACT\b", "KEEP", plan_of(pool.result())))
    flags = ["apply", path, plan, "--survivors", sheet := tmp_path / "sheet.csv", "--columns"]
    assert "needs --themes" in cli(*flags, "name,theme")[2]
    assert cli(*flags, "name,support,change")[0] == 0
    assert sorted(sheet.read_text().splitlines()[1:]) == ["Plant,1,0", "Please plant trees,1,1", "Repair,1,0"]


def test_an_item_that_a_person_moves_takes_only_its_own_gain_along():
    rows = [{"id": name, "text": "Plant trees", "votes": votes} for name, votes in (("a", 3), ("b", 40), ("c", 2))]
    with Pool(weight_field="votes") as pool:
        pool.add(rows[:2])
        pool.add([rows[0] | {"votes": 4}, *rows[1:]])
        assert field(pool.result(), "change")["a"] == 3
        reviewed = pool.apply(re.sub(r"(?m)^RETRACT\b", "KEEP", plan_of(pool.result())))
    assert field(reviewed, "change") == {"a": 1, "b": 0, "c": 2}


def test_a_part_has_one_vote_however_many_groups_come_later():
    with Pool(model=Scripted(then=writer), split=True) as pool:
        pool.add(["Gantt view", "Dark mode", "Gantt view and dark mode"])
        pool.add(["Night mode"])
        assert field(pool.result(), "also_supports")["2"] == ["0", "1"]


def test_a_part_stays_within_its_scope(standard):
    rows = [row | {"team": "b" if row["id"] == "pdf" else "a"} for row in REQUESTS]
    assert field(deduplicate(rows, split=True, within=["team"]), "also_supports")["both"] == ["gantt"]


def test_with_no_key_a_number_of_themes_is_found(standard):
    result = deduplicate(SURVEY, themes=6)
    theme = dict(zip(SURVEY, field(result, "theme").values(), strict=True))
    assert len([each for each in result.themes if each.name != "other"]) == 6
    assert sum(each.support for each in result.themes) == len(SURVEY)
    assert sorted(item for each in result.themes for item in each.survivors) == sorted(
        decision.id for decision in result.decisions if decision.survives
    )
    assert theme[SURVEY[0]] == theme[SURVEY[1]] != theme[SURVEY[5]] == theme[SURVEY[9]]


def test_with_no_key_answers_go_into_the_users_own_themes_or_other(standard):
    result = deduplicate(SURVEY, themes=["Price", "Customer support", "Integrations", "Other"])
    theme = dict(zip(SURVEY, field(result, "theme").values(), strict=True))
    assert [theme[SURVEY[n]] for n in (1, 9, 23, 13)] == ["Price", "Customer support", "Integrations", "other"]
    assert result.themes[-1].name == "other"


@pytest.mark.parametrize("themes", [2, ["Even", "Odd"]])
def test_a_model_sorts_into_themes_and_may_leave_one_out(themes):
    result = deduplicate(DISTINCT[:4], model=Scripted(then=writer), themes=themes)
    assert {theme.name: theme.survivors for theme in result.themes} == {
        "Odd": ["0", "1"],
        "Even": ["2"],
        "other": ["3"],
    }
    assert sum(call.node == "describe" for call in result.calls) == (2 if themes == 2 else 1)


@pytest.mark.parametrize("items", [[], ["One"], ["Same", "Same"], DISTINCT[:2]])
@pytest.mark.parametrize("themes", [1, 5, ["Sport"], ["other"]])
def test_a_list_may_be_shorter_than_its_themes(items, themes):
    result = deduplicate(items, themes=themes, split=True, name_groups=True)
    assert (result.status, sum(theme.support for theme in result.themes)) == ("ok", len(items))


@pytest.mark.parametrize("items", [["...", "!!!", "?"], ["...", "👍"]])
def test_answers_with_no_words_get_a_theme_and_a_name(items):
    result = deduplicate(items, themes=2, name_groups=True, effort="fast")
    assert (list(field(result, "group_name").values()), all(field(result, "theme").values())) == (items, True)


@pytest.mark.parametrize("themes", [0, -1, 2.5, {"a": 1}])
def test_a_bad_number_of_themes_is_refused(themes):
    with pytest.raises(InputError, match="themes"):
        deduplicate(DISTINCT, themes=themes)


def test_a_review_recounts_the_themes_and_drops_a_summary_that_no_longer_holds():
    result = deduplicate(["Plant trees", "Please plant trees"], model=Scripted(then=writer), themes=2, name_groups=True)
    reviewed = apply_plan(result, re.sub(r"(?m)^RETRACT\b", "KEEP", plan_of(result)))
    assert (len(reviewed.survivors), set(field(reviewed, "summary").values())) == (2, {None})
    assert [(len(theme.survivors), theme.support) for theme in reviewed.themes] == [(2, 2)]


def test_the_report_shows_themes_as_text():
    page = report_of(deduplicate(DISTINCT[:2], model=Scripted(then=writer), themes=["<b>One</b>", "<b>Two</b>"]))
    assert ("&lt;b&gt;Two&lt;/b&gt;" in page, "<b>Two" in page) == (True, False)


def test_a_pool_keeps_its_names_and_themes_and_asks_only_about_what_is_new(tmp_path):
    wishes = {"name_groups": True, "themes": 2}
    with Pool(tmp_path / "pool.db", model=Scripted(then=writer), **wishes) as pool:
        pool.add(DISTINCT[:3])
        before = pool.result()

    def renames(prompt):
        return writer(prompt).replace('"name": "', '"name": "New ')

    with Pool(tmp_path / "pool.db", model=Scripted(then=renames), **wishes) as pool:
        added = pool.add([f"Please {DISTINCT[0].lower()}", DISTINCT[4]])
        after = pool.result()
    assert [d.group_name for d in after.decisions if d.survives] == ["Repair", "Train", "Digitise", "New Subsidise"]
    assert [d.theme for d in after.decisions[:3]] == [d.theme for d in before.decisions]
    assert ("Please repair" in after.decisions[0].summary, added.decisions[1].group_name) == (True, "New Subsidise")
    assert [len(shown(call.messages[1].content)) for call in added.calls if call.node == "describe"] == [2, 1]
    assert [d.change for d in after.decisions if d.survives] == [1, 0, 0, 1]


def test_a_pool_counts_an_earlier_item_towards_a_later_group(standard):
    with Pool(split=True) as pool:
        pool.add(REQUESTS[2:])
        pool.add(REQUESTS[:1])
        assert field(pool.result(), "support")["gantt"] == 2
        pool.remove(["gantt"])
        assert field(pool.result(), "also_supports")["both"] == []


def test_what_a_pool_forgets_is_not_left_in_a_name_a_summary_or_a_theme(tmp_path):
    with Pool(path := tmp_path / "pool.db", name_groups=True, themes=1) as pool:
        pool.add([{"id": "a", "text": "Plant trees"}, {"id": "b", "text": "Plant trees in Zanzibar"}])
        pool.add([{"id": "c", "text": "Zanzibar"}])
        assert b"Zanzibar" in path.read_bytes()
        pool.remove(["b", "c"])
    assert b"zanzibar" not in path.read_bytes().lower()


def test_one_command_a_week_makes_the_workbook(cli, tmp_path, standard):
    columns = ["rank", "name", "summary", "theme", "support", "change", "customer"]
    flags = ["--pool", tmp_path / "pool.db", "--weight-field", "votes", "--themes", 2, "--collect", "customer"]
    flags += ["--survivors", tmp_path / "sheet.xlsx", "--columns", ", ".join(columns)]
    for week in (1, 2):
        code, out, _ = cli("dedup", ROOT / "examples" / f"requests-week-{week}.csv", *flags)
    header, *rows = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active.values
    assert (code, list(header), "Support Groups  Theme" in out) == (0, columns, True)
    assert [(row[0], row[4], row[5]) for row in rows[:2]] == [(1, 1250, 50), (2, 59, 4)]
    assert (rows[1][1], rows[1][6].count(";")) == ("Add dark mode", 2)


def test_the_sheet_is_refused_as_a_batch_of_its_pool(cli, tmp_path):
    pool, sheet = ["--pool", tmp_path / "pool.db"], tmp_path / "sheet.csv"
    columns = ["--survivors", sheet, "--columns", "rank,name,support,customer"]
    assert cli("dedup", ROOT / "examples" / "requests-week-1.csv", *pool, *columns)[0] == 0
    code, _, err = cli("dedup", sheet, *pool)
    assert (code, "no text in 'request'" in err) == (2, True)


def test_a_column_of_the_users_own_comes_before_one_of_ours(cli, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps([{"name": "Plant trees", "meta": {"by": "=ann"}}]))
    columns = "name,twopass_name,Rank,meta.by"
    assert cli("dedup", tmp_path / "in.json", "--survivors", tmp_path / "out.csv", "--columns", columns)[0] == 0
    written = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert written == [columns.split(","), ["Plant trees", "Plant trees", "1", "'=ann"]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--survivors", "out.csv", "--columns", "rank,vots"], "vots"),
        (["--survivors", "out.csv", "--columns", "theme"], "needs --themes"),
        (["--survivors", "out.csv", "--columns", "change"], "needs --pool"),
        (["--survivors", "out.md", "--columns", "rank"], "has no columns"),
        (["--columns", "rank"], "need --survivors"),
        (["--themes", "3", "--theme", "Price"], "not both"),
    ],
)
def test_a_sheet_that_cannot_be_made_is_refused_before_the_run(cli, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    code, _, err = cli("dedup", ROOT / "examples" / "requests-week-1.csv", *flags)
    assert (code, message in err, list(tmp_path.iterdir())) == (2, True, [])


def test_one_refused_item_costs_only_its_own_name_and_theme():
    def prudish(prompt):
        return Reply("", refusal="No.") if "poison" in prompt else writer(prompt)

    items = [*(" ".join(WORDS[n::3001][:5]) for n in range(0, 900, 25)), "Brew poison"]
    result = deduplicate(items, model=Scripted(then=prudish), name_groups=True, themes=2, max_calls=200, batch_size=20)
    assert [d.id for d in result.decisions if not (d.group_name and d.theme)] == ["36"]


def test_a_run_whose_budget_ended_while_describing_goes_on():
    saved = {"checkpointer": InMemorySaver(), "name_groups": True, "model": (model := Scripted(then=writer))}
    assert deduplicate(DISTINCT[:3], max_calls=2, **saved).status == "degraded"
    assert (deduplicate(DISTINCT[:3], **saved).status, len(model.prompts)) == ("ok", 3)


def test_a_dry_run_counts_the_describing():
    wishes = {"name_groups": True, "split": True, "themes": 2, "language": "French"}
    calls = deduplicate(DISTINCT, model=Scripted(then=writer), **wishes).calls
    assert estimate(DISTINCT, **wishes).calls_by_node["describe"] == sum(c.node == "describe" for c in calls) == 4


def test_a_pool_keeps_the_supports_that_it_has_found_without_asking_again(tmp_path):
    with Pool(tmp_path / "pool.db", model=(model := Scripted(then=writer)), split=True) as pool:
        pool.add(REQUESTS)
        pool.add([{"id": "new", "text": DISTINCT[0], "votes": 1}])
        assert field(pool.result(), "also_supports")["both"] == ["gantt", "pdf"]
    assert sum("do both ask for" in prompt for prompt in model.prompts) == 1


def test_a_pool_keeps_themes_that_are_fewer_than_asked_for_and_sorts_again_for_other_names(tmp_path):
    with Pool(path := tmp_path / "pool.db", model=(model := Scripted(then=writer)), themes=3) as pool:
        pool.add(DISTINCT[:6])
        pool.add(DISTINCT[6:8])
    assert sum("Propose" in prompt for prompt in model.prompts) == 1
    with Pool(path, model=model, themes=["Even", "Odd numbers"]) as pool:
        pool.add(DISTINCT[8:])
        pool.add(["Odd jobs"])
        pool.remove(where={"text": "Odd jobs"})
        assert {d.theme for d in pool.result().decisions} == {"Even", "Odd numbers", "other"}


@pytest.mark.parametrize("leaves_by", ["remove", "edit"])
def test_a_summary_goes_when_a_member_leaves_whatever_its_words(tmp_path, leaves_by):
    def translates(prompt):
        return writer(prompt).replace('"summary": "', '"summary": "Arbres ')

    rows = [{"id": "a", "text": "Plant trees"}, {"id": "b", "text": "Please plant trees"}]
    with Pool(path := tmp_path / "pool.db", model=Scripted(then=translates), name_groups=True) as pool:
        pool.add(rows)
        assert b"Arbres" in path.read_bytes()
        if leaves_by == "remove":
            pool.remove(["b"])
        else:
            pool.add([rows[0], {"id": "b", "text": "Please plant no trees"}], sync=True)
            assert field(pool.result(), "change") == {"a": -1, "b": 1}
    assert b"Arbres" not in path.read_bytes()


def test_a_theme_holds_together_when_the_item_that_named_it_leaves():
    rows = [{"id": str(number), "text": text} for number, text in enumerate(SURVEY)]
    with Pool(themes=4) as pool:
        pool.add(rows)
        before = pool.result().themes[0]
        (namesake,) = (row["id"] for row in rows if row["text"] == before.name)
        pool.remove([namesake])
        after = field(pool.result(), "theme")
    (name,) = {after[item] for item in before.survivors if item != namesake}
    assert name in set(SURVEY) - {before.name}


def test_a_review_adds_up_the_change_of_the_groups_that_it_merges():
    with Pool(weight_field="votes") as pool:
        pool.add(REQUESTS[:2])
        assert field(pool.apply(plan_of(pool.result()) + "MERGE gantt pdf\n"), "change") == {"gantt": 3, "pdf": 7}


def test_a_split_item_brings_its_collected_values_too(standard, tmp_path):
    write_survivors(deduplicate(REQUESTS, split=True), path := tmp_path / "out.json", collects=["votes"])
    assert json.loads(path.read_text())[0]["votes"] == [3, 10]
