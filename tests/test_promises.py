"""For any answers at all, the run ends and promises 1 to 3 hold."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.data import DISTINCT
from tests.support.promises import assert_promises
from tests.support.scripted import Scripted
from twopass import deduplicate
from twopass.models.questions import Answer
from twopass.models.verdicts import Rank, absorb, keep, remove, unresolved

TEXTS = [*DISTINCT, *(f"{text} soon" for text in DISTINCT[:4])]
lists = st.lists(st.sampled_from(TEXTS), max_size=16)


class Erratic:
    """Answers at random: about any item or none, any number of times."""

    name = "erratic"

    def __init__(self, seed):
        self.seed = seed
        self.dropped = set()

    async def resolve(self, question):
        chance = random.Random(f"{self.seed} {question.asks}")
        anyone = [*question.shown, "nobody"]
        weights = [chance.random() ** 2 for _ in range(5)]

        def verdict():
            into = chance.choice([*anyone, None])
            options = [keep(), absorb(into), absorb(into, "subset"), remove(), unresolved()]
            return chance.choices(options, weights)[0]

        rows = [(item, verdict()) for item in anyone for _ in range(chance.choice([0, 1, 1, 1, 1, 1, 2]))]
        self.dropped |= {item for item, row in rows if row["decision"] in ("absorb", "remove")}
        return Answer(verdicts=rows, too_long=chance.random() < 0.05)

    async def rank(self, question):
        chance = random.Random(f"{self.seed} {question.asks}")
        rank = Rank(priority=chance.choice(["primary", "secondary"]), justification="", source="judge")
        return Answer(ranks=[(item, rank) for item in question.shown if chance.random() < 0.9])


def numbered(texts):
    return [str(position) for position in range(len(texts))]


@settings(max_examples=150)
@given(lists, st.integers(), st.sampled_from([4, 60]), st.integers(0, 3), st.booleans())
def test_any_verdicts(texts, seed, batch_size, repair_rounds, similarity_checks):
    judge = Erratic(seed)
    result = deduplicate(
        texts, judge=judge, batch_size=batch_size, repair_rounds=repair_rounds, similarity_checks=similarity_checks
    )
    assert_promises(result, numbered(texts))
    assert result.items == texts
    assert result.route.count("repair") <= 2 * repair_rounds
    for position, decision in enumerate(result.decisions):
        if not decision.survives:
            assert decision.id in judge.dropped or texts[position] in texts[:position]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(TEXTS), min_size=6, max_size=14), st.integers(), st.data())
def test_no_judge_overrides_the_callers_rules(texts, seed, data):
    ids = numbered(texts)
    pinned, one, other, absorbed, kept, *_ = data.draw(st.permutations(ids))
    result = deduplicate(
        texts,
        judge=Erratic(seed),
        against=data.draw(st.lists(st.sampled_from(TEXTS), max_size=3)),
        pinned=[pinned],
        prefer=data.draw(st.permutations(ids)),
        survivor=data.draw(st.sampled_from(["general", "first"])),
        corrections={"keep_apart": [(one, other)], "must_merge": [(absorbed, kept)]},
        batch_size=data.draw(st.sampled_from([4, 60])),
    )
    assert_promises(result, ids, accepted=["accepted:0", "accepted:1", "accepted:2"])
    home = {d.id: d.absorbed_into or d.id for d in result.decisions}
    assert result.decisions[int(pinned)].decision == "keep"
    assert home[one] != home[other]
    assert home[absorbed] == home[kept]


rows = st.fixed_dictionaries(
    {"id": st.integers(0, 9), "decision": st.sampled_from(["keep", "absorb", "absorb", "remove", "?"])},
    optional={"absorbed_into": st.none() | st.integers(0, 9), "reason": st.sampled_from(["duplicate", "subset", 3])},
)


@settings(max_examples=100)
@given(lists, st.lists(rows, max_size=12))
def test_any_given_decisions(texts, decisions):
    result = deduplicate(texts, decisions=decisions)
    assert_promises(result, numbered(texts))
    assert all(decision.decision != "unresolved" for decision in result.decisions)


fragments = st.sampled_from(
    ['{"item":', "1", "2", ',"verdict":', '"subset"', '"keep"', ',"into":', "}", "[", '"\\ud800"', "<think>"]
)


@settings(max_examples=40)
@given(st.lists(st.lists(fragments | st.text(max_size=3), max_size=20).map("".join), max_size=6))
def test_any_reply_text(replies):
    result = deduplicate(DISTINCT[:3], model=Scripted(*replies))
    assert_promises(result, "012")
    assert result.model_dump_json()
