"""Themes.

Each list holds the arguments of one side of one motion in ArgKP's development set that people matched to exactly one
key point. Each system is told how many key points there are, and is scored by the adjusted Rand index against them,
where 0 is chance and 1 is perfect. "Other" counts as one more theme. The method with no key was chosen on the first
four lists, and changed once after a first run on all eight. The rows with no model are **measured**. K-means has ten
starts. The rows with a model score **model-written** blind replies from `evals/recordings/themes`, one run each, in
which twopass themes the items as they are, with no pass 1.
"""

import asyncio
import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from evals.publish import RECORDINGS, publish
from evals.record import FileExchange
from twopass import deduplicate
from twopass.chat.protocol import Request
from twopass.chat.salvage import read_list
from twopass.effort import Models
from twopass.evaluation.argkp import read_argkp
from twopass.evaluation.baselines import messages
from twopass.evaluation.cases import Case
from twopass.evaluation.tables import table
from twopass.evidence.topics import topic_vectors
from twopass.models.calls import Message
from twopass.models.content import text_of
from twopass.models.settings import Settings

_TUNED_ON = 4
_PLAIN = (
    'Sort the numbered items into {count} themes, each item into one. Reply with JSON only: {{"themes":[[1,5],[2,3]]}}'
)
_MODEL = FileExchange(RECORDINGS / "themes")


def sections(data: Path) -> Iterator[str]:
    cases, toolkit = list(read_argkp(data / "argkp" / "arguments_dev.csv")), Models(Settings()).toolkit("standard")
    encoder = toolkit.encoder
    assert encoder
    systems: dict[str, Callable[[Case], Sequence[Any]]] = {
        "twopass, no key": _twopass,
        "K-means on the sentence encoder's vectors": lambda c: _k_means(encoder.encode([*map(text_of, c.contents)]), c),
        "K-means on twopass's centred vectors and words": lambda c: _k_means(topic_vectors(c.contents, toolkit), c),
        "twopass, no key, given the key points": lambda case: _twopass(case, themes=_key_points(case, data)),
        "twopass, a large model": _by_model,
        "One plain call to that model": _plain_call,
    }
    rows = []
    for name, system in systems.items():
        scores = [adjusted_rand_score(_true_themes(case), system(case)) for case in cases]
        rows.append([name, *(f"{fmean(part):.2f}" for part in (scores[:_TUNED_ON], scores[_TUNED_ON:]))])
    yield table(["System", "The first four lists", "The other four"], rows)


def _true_themes(case: Case) -> list[int]:
    theme_of = {item: number for number, group in enumerate(case.labels.groups) for item in group}
    return [theme_of[item] for item in case.ids]


def _twopass(case: Case, **settings: Any) -> list[str | None]:
    result = deduplicate(**case.inputs, **{"themes": len(case.labels.groups), "prioritize": False, **settings})
    return [decision.theme for decision in result.raise_for_status().decisions]


def _by_model(case: Case) -> list[str | None]:
    kept = [{"id": item, "decision": "keep"} for item in case.ids]
    return _twopass(case, model=_MODEL, decisions=kept, similarity_checks=False, band="off", effort="fast")


def _plain_call(case: Case) -> list[int]:
    system = Message(role="system", content=_PLAIN.format(count=len(case.labels.groups)))
    reply = asyncio.run(_MODEL.complete(Request([system, messages("groups", case)[1]])))
    theme_of = {number: place for place, numbers in enumerate(read_list(reply.text, "themes")) for number in numbers}
    return [theme_of.get(number, -1) for number in range(1, len(case.ids) + 1)]


def _k_means(vectors: Any, case: Case) -> list[int]:
    return list(KMeans(len(case.labels.groups), n_init=10, random_state=0).fit_predict(vectors))


def _key_points(case: Case, data: Path) -> list[str]:
    with (data / "argkp" / "key_points_dev.csv").open(encoding="utf-8") as file:
        sides = {"1": "for", "-1": "against"}
        return [
            row["key_point"] for row in csv.DictReader(file) if f"{row['topic']} ({sides[row['stance']]})" == case.name
        ]


if __name__ == "__main__":
    publish("themes", __doc__, sections)
