"""The two jobs: generate until there are enough, and keep a weekly sheet."""

import csv
import json
import runpy
from itertools import count

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.prompts import ChatPromptTemplate, PromptTemplate
from langchain_core.runnables import RunnableLambda
from openpyxl import load_workbook

from tests.support.data import DISTINCT, ROOT
from tests.support.scripted import Scripted
from twopass import Pool, load_result
from twopass.chat import ChatError
from twopass.review import plan_of

WEEKS = [ROOT / "examples" / f"requests-week-{week}.csv" for week in (1, 2)]


def two_more(held):
    return DISTINCT[max(len(held) - 1, 0) : len(held) + 2]


async def two_more_later(held):
    return two_more(held)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize("generate", [two_more, two_more_later])
@pytest.mark.parametrize(
    ("limits", "stopped", "held", "rounds"),
    [
        ({"until": 5}, "enough", 6, 3),
        ({"until": 9, "max_rounds": 2}, "max_rounds", 4, 2),
        ({"until": 50, "patience": 2}, "nothing_new", 10, 7),
    ],
)
async def test_fill_says_why_it_stopped(generate, limits, stopped, held, rounds):
    with Pool() as blocking, Pool() as awaited:
        for filling in (blocking.fill(generate, **limits), await awaited.afill(generate, **limits)):
            assert (filling.stopped, filling.held, len(filling.rounds)) == (stopped, held, rounds)


def test_fill_does_not_count_undecided_items_as_enough():
    with Pool(model=Scripted(then=ChatError("fatal", "no key"))) as pool:
        assert [pool.fill(two_more, until=2).stopped for _ in range(2)] == ["undecided"] * 2


def test_a_generator_cannot_overwrite_ideas_by_numbering_each_round_from_one():
    rounds = count()
    with Pool() as pool:
        pool.fill(lambda _: [{"id": 1, "text": DISTINCT[next(rounds)]}], until=3)
        assert pool.survivors == [{"id": 1, "text": text} for text in DISTINCT[:3]]


REPLY = "Sure! Here are some ideas:\n\n1. {}\n2. {}\n3. {}\n\nLet me know if you want more!".format(*DISTINCT)


@pytest.mark.parametrize(
    "generate",
    [
        lambda _: REPLY,
        lambda _: AIMessage(f"```json\n{json.dumps(DISTINCT[:3])}\n```"),
        RunnableLambda(lambda _: {"ideas": DISTINCT[:3]}),
        FakeListChatModel(responses=["", REPLY]),
        ChatPromptTemplate.from_template("More than {ideas}") | FakeListChatModel(responses=[REPLY]),
    ],
    ids=["text", "message", "structured", "model", "chain"],
)
async def test_fill_reads_a_reply_as_the_command_line_does(generate):
    with Pool() as blocking, Pool() as awaited:
        blocking.fill(generate, until=3)
        await awaited.afill(generate, until=3)
        assert blocking.survivors == awaited.survivors == DISTINCT[:3]


def test_a_prompt_is_given_the_context_and_the_ideas_held():
    prompts = []
    with Pool(context="A town") as pool:
        pool.add(DISTINCT[:2])
        model = RunnableLambda(lambda prompt: prompts.append(prompt.text) or REPLY)
        pool.fill(PromptTemplate.from_template("{context}: {held}") | model, until=3)
    assert prompts == [f"A town: - {DISTINCT[0]}\n- {DISTINCT[1]}"]


def test_fill_and_novelty_count_likely_repeats_until_a_person_has_parted_them(standard):
    ideas = ["Plant oak trees along the high street", "Plant trees along the street", *DISTINCT[:2]]
    with Pool() as pool:
        filling = pool.fill(lambda held: [ideas[len(held)]], until=3)
        assert (filling.stopped, filling.held, filling.distinct, pool.novelty) == ("enough", 4, 3, 0.5)
        pool.apply(plan_of(pool.result()), approve_all=True)
        assert pool.novelty == 1


def test_the_brainstorm_example():
    writer = FakeListChatModel(responses=["\n".join(DISTINCT[:3]), "\n".join(DISTINCT[2:6])])
    with Pool() as pool:
        loop = runpy.run_path(str(ROOT / "examples" / "brainstorm.py"))["brainstorm_graph"](writer, pool)
        state = loop.invoke({"question": "What should the town do?", "wanted": 5})
    assert (state["rounds"], len(state["best"]), state["best"][0]) == (2, 6, DISTINCT[2])


def test_a_weekly_sheet(standard, cli, tmp_path):
    flags = ["--pool", tmp_path / "p.db", "--weight-field", "votes", "--survivors", tmp_path / "s.csv"]
    flags += ["--sum", "votes", "--collect", "customer"]
    assert cli("dedup", WEEKS[0], *flags)[0] == 0
    dark = table(tmp_path / "s.csv")["R1"]
    assert (dark["votes"], dark["twopass_absorbed"], dark["twopass_rank"]) == ("55", "R3, R7", "2")
    assert dark["customer"] == "Alder Ltd; Cedar Inc; Elm Street Clinic"

    code, out, _ = cli("dedup", WEEKS[1], *flags)
    assert (code, "1 new of 9 sent; 1 went into known ideas, 7 held already, 0 changed" in out) == (0, True)
    assert ("[R8]" in out, "[R9]" in out, "[R3]" in out) == (True, True, False)
    assert [row["votes"] for row in table(tmp_path / "s.csv").values()] == ["59", "9", "1250", "9", "9"]
    assert "count its groups' sums twice" in cli("dedup", tmp_path / "s.csv", *flags[:2])[2]


def test_a_pool_is_reported_planned_and_overruled(cli, tmp_path):
    pool, plan = tmp_path / "p.db", tmp_path / "plan.txt"
    cli("dedup", WEEKS[0], "--pool", pool)
    assert "Google account" in cli("report", pool)[1]
    plan.write_text(cli("plan", pool)[1].replace("RETRACT  R3", "KEEP R3"))
    assert cli("apply", pool, plan)[1].splitlines()[-1] == f"1 decision(s) changed; the new result is in {pool}."
    cli("dedup", WEEKS[1], "--pool", pool, "--survivors", tmp_path / "s.csv", "-o", tmp_path / "added.json")
    assert "R3" in table(tmp_path / "s.csv")
    assert cli("report", tmp_path / "added.json")[0] == 0
    assert cli("dedup", WEEKS[1], "--pool", pool, "-o", pool)[0] == 2


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".json", ".jsonl"])
def test_the_top_is_rolled_up_in_every_format_with_columns(cli, tmp_path, suffix):
    (tmp_path / "in.csv").write_text(
        'text,votes,tag\nBan leaf blowers,2,a\nAudit the fund,"1,200",b\nAudit the fund,,c\n'
    )
    path, flags = tmp_path / f"out{suffix}", ["--text-field", "text", "--sum", "Votes", "--collect", "tag", "--top", 1]
    code, out, _ = cli("dedup", tmp_path / "in.csv", "--survivors", path, *flags)
    assert (code, "Ban leaf" in out) == (0, False)
    if suffix == ".xlsx":
        (record,) = [dict(zip(*load_workbook(path).active.values, strict=True))]
    elif "json" in suffix:
        (record,) = (
            json.loads(path.read_text()) if suffix == ".json" else map(json.loads, path.read_text().splitlines())
        )
    else:
        (record,) = csv.DictReader(path.read_text().splitlines(), delimiter="\t" if suffix == ".tsv" else ",")
    assert [str(record[name]) for name in ("votes", "twopass_rank", "twopass_support")] == ["1200", "1", "2"]
    assert record["tag"] in ("b; c", ["b", "c"])


@pytest.mark.parametrize("flag", ["--sum", "--weight-field"])
def test_a_cell_that_is_no_number_is_named_with_its_row(cli, tmp_path, flag):
    (tmp_path / "in.csv").write_text("text,votes\nBan leaf blowers,2\n\nAudit the fund,lots\n")
    code, _, errors = cli("dedup", tmp_path / "in.csv", "--survivors", tmp_path / "out.csv", flag, "votes")
    assert (code, errors) == (2, "twopass: row 4: 'lots' under 'votes' is not a number\n")


def test_against_may_be_repeated(cli, tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.txt").write_text(
            "\n".join(DISTINCT[: 3 * number + 3] if number == 2 else DISTINCT[3 * number :][:3])
        )
    cli("dedup", tmp_path / "0.txt", "-o", tmp_path / "0.json")
    cli(
        "dedup",
        tmp_path / "2.txt",
        "--against",
        tmp_path / "0.json",
        "--against",
        tmp_path / "1.txt",
        "-o",
        tmp_path / "r.json",
    )
    assert load_result(tmp_path / "r.json").survivors == DISTINCT[6:9]
