"""Groups are safe as a whole, whatever the reader says. The readers here are scripted."""

import random
from dataclasses import replace

import pytest

from tests.support.data import DISTINCT
from twopass import Pool, Settings, deduplicate
from twopass.effort import Models
from twopass.evidence.candidates import NEIGHBOURS
from twopass.evidence.documents import documents_of
from twopass.evidence.matcher import Matcher
from twopass.evidence.merge_rule import MergeRule
from twopass.evidence.reading.protocol import Reading

SAME, COVERS, CONFLICT = Reading(1, 1, 1), Reading(1, 1, 0), Reading(conflict=1)
FEE = "{} the parking fee in the old town centre {}"
ENDINGS = ["", "now", "soon", "this year", "please", "at last", "for all", "again", "in spring", "quickly", "today"]


class ScriptedReader:
    models = ()

    def __init__(self, script):
        self.script, self.seen = script, []

    def read(self, pairs):
        self.seen += pairs
        return [self.script(*pair) for pair in pairs]


def groups_by(reader, texts, preset="ideas", settled=None):
    """`settled` holds accepted texts, each with its survivor."""
    contents = [{"id": text, "fields": {"text": text}} for text in texts]
    for text, survivor in (settled or {}).items():
        contents.append({"id": text, "fields": {"text": text}, "is_fixed": True, "wording_of": survivor})
    toolkit = replace(Models(Settings()).toolkit("fast"), reader=reader)
    matcher = Matcher([each["id"] for each in contents], documents_of(contents), toolkit, MergeRule(preset, 0.3))
    return [group for group in matcher.groups() if len(group) > 1]


def by_verb(one, other):
    """ "Change" covers "Raise" and "Lower", which conflict."""
    verbs = one.split()[0], other.split()[0]
    if not set(verbs) <= {"Change", "Raise", "Lower"}:
        return Reading()
    if len(set(verbs)) == 1:
        return SAME
    return CONFLICT if "Change" not in verbs else COVERS if verbs[0] == "Change" else COVERS.reversed()


def test_what_the_reader_refuses_is_never_merged():
    texts = [FEE.format("Raise", ending) for ending in ENDINGS]
    assert groups_by(ScriptedReader(lambda *_: Reading()), texts) == []
    assert list(map(len, groups_by(ScriptedReader(lambda *_: SAME), texts))) == [len(texts)]


@pytest.mark.parametrize("seed", range(10))
def test_every_member_was_confirmed_against_its_own_survivor(seed):
    def at_random(one, other):
        return SAME if random.Random(f"{seed} {sorted((one, other))}").random() < 0.6 else Reading()

    reader = ScriptedReader(at_random)
    groups = groups_by(reader, [FEE.format(verb, ending) for verb in ("Raise", "Lift") for ending in ENDINGS])
    pairs = [(survivor, member) for survivor, *members in groups for member in members]
    assert pairs
    assert all(at_random(*pair) == SAME and set(pair) in map(set, reader.seen) for pair in pairs)
    assert len(reader.seen) == len(set(map(frozenset, reader.seen)))


@pytest.mark.parametrize(("changes", "raises", "lowers"), [(1, 1, 1), (11, 1, 1), (1, 11, 11), (11, 11, 1), (6, 6, 6)])
def test_opposites_never_share_a_broader_survivor(changes, raises, lowers):
    counts = {"Change": changes, "Raise": raises, "Lower": lowers}
    texts = [FEE.format(verb, ending) for verb, count in counts.items() for ending in ENDINGS[:count]]
    groups = groups_by(ScriptedReader(by_verb), [*texts, *DISTINCT])
    assert groups
    assert not any({"Raise", "Lower"} <= {text.split()[0] for text in group} for group in groups)


def test_a_new_item_does_not_join_a_settled_group_that_holds_its_opposite():
    change, raise_, lower = (FEE.format(verb, "") for verb in ("Change", "Raise", "Lower"))
    settled, again = {change: change, raise_: change}, FEE.format("Raise", "now")
    assert groups_by(ScriptedReader(by_verb), [lower, again], settled=settled) == [[change, raise_, again]]


def test_a_look_alike_that_is_refused_does_not_keep_the_others_from_meeting():
    texts = [FEE.format("Raise", ending) for ending in ("", ".", "!", "!!")]
    reader = ScriptedReader(lambda one, other: Reading() if texts[0] in (one, other) else SAME)
    assert list(map(sorted, groups_by(reader, texts))) == [sorted(texts[1:])]


def test_no_number_of_variants_brings_two_figures_together():
    texts = [FEE.format("Change", ""), *(FEE.format("Change", f"by {number}%") for number in range(1, 80))]
    assert list(map(len, groups_by(ScriptedReader(lambda *_: SAME), texts))) == [2]


def test_look_alikes_that_are_all_refused_cost_a_few_readings_each():
    reader = ScriptedReader(lambda *_: Reading())
    places = [f"{a}{b}{c}ton" for a in "BCDFG" for b in "aeiou" for c in "lmnrstvw"]
    assert groups_by(reader, [FEE.format("Raise", f"of {place}") for place in places]) == []
    assert len(reader.seen) <= NEIGHBOURS * len(places)


def test_a_claim_goes_only_into_one_that_covers_it():
    def longer_covers(one, other):
        return COVERS if len(one) > len(other) else COVERS.reversed()

    less, more = "The cache is flushed when the server stops", "The cache is flushed and closed when the server stops"
    assert groups_by(ScriptedReader(longer_covers), [less, more], "claims") == [[more, less]]
    assert groups_by(ScriptedReader(longer_covers), [more], "claims", settled={less: less}) == []


def test_opposites_meet_though_other_members_add_more():
    def script(one, other):
        verbs = {one.split()[0], other.split()[0]}
        if verbs == {"Raise", "Lower"}:
            return CONFLICT
        reading = Reading(1, 1, 0.3 if verbs & {"Raise", "Lower"} else 0) if "Change" in verbs else SAME
        return reading if one.startswith("Change") else reading.reversed()

    texts = [FEE.format(verb, "") for verb in ("Change", "Raise", "Lower", "Review", "Revisit")]
    (group,) = groups_by(ScriptedReader(script), texts)
    assert (len(group), {"Raise", "Lower"} <= {text.split()[0] for text in group}) == (4, False)


@pytest.mark.parametrize("choice", [{"prefer": ["0"]}, {"survivor": "first"}])
def test_a_chosen_survivor_takes_only_what_the_reader_confirms(monkeypatch, choice):
    first, central, last = texts = [FEE.format("Raise", ending) for ending in ("now", "now or soon", "soon")]
    reader = ScriptedReader(lambda *pair: SAME if central in pair else Reading())
    monkeypatch.setattr(Models, "_reader", lambda *_: reader)
    assert deduplicate(texts).survivors == [central]
    assert deduplicate(texts, **choice).survivors == [first, last]


def test_a_wording_that_is_also_pinned_takes_in_its_own_duplicates():
    with Pool() as pool:
        pool.add(
            [{"id": "a", "text": "Plant trees in the city parks"}, {"id": "b", "text": "Plant trees in city parks"}]
        )
        pool.add([{"id": "p", "text": "Plant trees in city parks"}], pinned=["p"])
        pool.add([{"id": "c", "text": DISTINCT[0]}], corrections={"must_merge": [["c", "p"]]})
        assert pool.add([{"id": "d", "text": "Please plant trees in city parks"}]).survivors == []
