"""The harness's readers: a file as people save it gives the same result, or one line that names the cause."""

import json

import pytest

from tests.support.suites import ITEMS, LABELS, town, write_list, write_runs
from twopass.errors import InputError
from twopass.evaluation.recordings import read_runs
from twopass.evaluation.suites import load_cases

ARGUMENTS = """arg_id,argument,topic,stance
a0,"cars are loud, and dirty",Ban cars,1
a1,exhaust harms children,Ban cars,1
a2,people must get to work,Ban cars,-1
a3,this one matches two key points,Ban cars,-1
a4,this one matches none,Ban cars,-1
"""
MATCHES = "arg_id,key_point_id,label\na0,k0,1\na1,k0,1\na1,k1,0\na2,k2,1\na3,k2,1\na3,k3,1\na4,k2,0\n"


def argkp(folder, arguments=ARGUMENTS, matches=MATCHES):
    (folder / "arguments_dev.csv").write_bytes(arguments.encode())
    (folder / "labels_dev.csv").write_bytes(matches.encode())
    return load_cases([folder])


def test_the_starter_suite_has_what_the_real_lists_lack():
    cases = load_cases()
    assert all(any(getattr(case.labels, kind) for case in cases) for kind in ("narrow_into_broad", "irrelevant"))
    assert any(case.categories for case in cases)


def test_a_list_saved_another_way_is_the_same_list(tmp_path):
    items = [{key.title(): value.title() if key == "category" else value for key, value in i.items()} for i in ITEMS]
    labels = {key.replace("_", "-").title(): value for key, value in LABELS.items()} | {"either_way": None, "by": "me"}
    folder = write_list(tmp_path / "town", items, labels)
    (folder / "items.json").write_text(json.dumps(items, indent=1), "utf-8-sig", newline="\r\n")
    (case,) = load_cases([tmp_path])
    assert (case.labels, case.categories, case.ids) == (town().labels, town().categories, list("abcd"))
    assert "ransport" not in json.dumps(case.inputs)


def test_plain_strings_are_labelled_by_position(tmp_path):
    write_list(tmp_path, ["Night bus", "Harbour wall", "Late bus"], {"groups": [[0, 2]]})
    (tmp_path / "context.txt").unlink()
    assert load_cases([tmp_path])[0].true_pairs == {frozenset("02")}


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"groups": [["a", "z"]]}, "names 'z'"),
        ({"groups": [["a", "b"], ["b", "c"]]}, "'b' twice in 'groups'"),
        ({"groups": [], "primary": ["a"], "secondary": ["a"]}, "both primary and secondary"),
        ({"groups": [], "ids": ["a", "b", "c"]}, "'d' is not among the 'ids'"),
        ({"groups": [], "irelevant": ["a"]}, "did you mean 'irrelevant'"),
        ({"groups": ["a", "b"]}, "groups.0: Input should be a valid list"),
        ({}, "groups: Field required"),
        ([["a", "b"]], "must be a JSON object"),
    ],
)
def test_faulty_labels_are_refused(tmp_path, labels, message):
    with pytest.raises(InputError, match=f"town: .*{message}"):
        load_cases([write_list(tmp_path / "town", labels=labels)])


def test_a_list_without_labels_is_not_skipped(tmp_path):
    write_list(tmp_path / "one")
    (write_list(tmp_path / "two") / "labels.json").unlink()
    with pytest.raises(InputError, match=r"cannot read .*two.labels\.json"):
        load_cases([tmp_path])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace("; ", ", "),
        lambda text: text.replace(",", "\t").replace("\t ", ", "),
        lambda text: "Exported on Monday\n\n" + text.replace("arg_id", "Arg ID") + "\n,,\n",
        lambda text: text.replace("1\n", "1.00\n").replace("-", "−"),
    ],
)
def test_argkp_is_one_list_for_each_topic_and_stance(tmp_path, save):
    pro, con = argkp(tmp_path, save(ARGUMENTS), save(MATCHES))
    assert (pro.name, pro.labels.groups, pro.labels.coarse) == ("Ban cars (for)", [["a0", "a1"]], True)
    assert pro.contents[0]["fields"] == {"text": "cars are loud, and dirty"}
    assert (con.name, con.ids) == ("Ban cars (against)", ["a2"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cars,-1", "cars,(1)", r"row 4: the stance is '\(1\)'"),
        ("k1,0", "k1,no", "row 4: the label is 'no'"),
        ("a1,k1", "a9,k1", "has no argument 'a9'"),
        ("exhaust harms", "exhaust, sadly, harms", "row 3: 6 cells"),
        ("topic,", "motion,", "no header with the columns"),
    ],
)
def test_faulty_argkp_is_refused(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        argkp(tmp_path, ARGUMENTS.replace(old, new), MATCHES.replace(old, new))


def test_recorded_runs_may_be_one_list_in_any_case_style(tmp_path):
    path = write_runs(tmp_path / "runs.jsonl", "a>b b c! d-")
    clean = read_runs(path)
    text = path.read_text().replace("absorbed_into", "absorbedInto").replace('"absorb"', '" Absorb"')
    path.write_text(json.dumps([json.loads(text)], indent=2))
    assert read_runs(path) == clean


def test_an_unknown_decision_is_not_scored_as_kept(tmp_path):
    path = write_runs(tmp_path / "runs.jsonl", "a b", "a>b b")
    path.write_text(path.read_text().replace('"absorb"', '"merge"'))
    with pytest.raises(InputError, match=r"line 2 decisions\.0\.decision: Input should be 'keep', 'absorb'"):
        read_runs(path)
