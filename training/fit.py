"""Fits the regressions that turn a pair's resemblance and its reading into its score. It needs no PyTorch."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations
from pathlib import Path
from typing import NamedTuple, get_args

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from training.splits import cases_of
from training.written import blocks
from twopass.effort import Models
from twopass.evaluation.cases import Case, Labels
from twopass.evidence.documents import documents_of
from twopass.evidence.pairs import RowPair, Scorer, lower_first, sides_of
from twopass.evidence.resemblance import Resemblance
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.weights import Features, FittedFor, Regression, Weights
from twopass.models.settings import Effort, Settings

SHIPPED = Path(__file__).parents[1] / "twopass" / "evidence" / "weights"

_RESEMBLING = {
    "lists": 6.0,
    "people/uses": 1.0,
    "people/uses-whole": 0.1,
    "people/reviews": 4.0,
    "people/arguments": 1.0,
    "people/requests-ko": 0.5,
}
"""What a pair of each suite weighs, so that none drowns the others. Bug reports are left to the reader, as they look
alike whether or not they are duplicates."""
_READ = {
    "lists": 4.0,
    "people/uses": 1.0,
    "people/reviews": 3.0,
    "people/arguments": 1.0,
    "people/bugs": 0.5,
}
_WRITTEN, _PAIRS_A_LIST, _NEIGHBOURS_READ, _REGULARISATION = 0.3, 20_000, 4, 10
_COST_OF_A_WRONG_MERGE = 2
"""Against that of a missed one. It divides the odds of a pair that has been read."""


class Sample(NamedTuple):
    """The labelled pairs of one list."""

    features: Features
    are_duplicates: np.ndarray
    weights: np.ndarray


def fit(data: Path, fitted_for: FittedFor) -> Weights:
    """The second regression is fitted only on English lists that the reader has not trained on.

    With the others it would make up for the multilingual reader's deliberate caution.
    """
    effort: Effort = "standard" if fitted_for == "encoder" else "fast"

    def toolkit(case: Case) -> Toolkit:
        return Models(Settings.of(effort=effort, preset=case.labels.preset)).toolkit(effort)

    lists = [(case, weight) for suite, weight in _RESEMBLING.items() for case in cases_of(data, suite, "train", "tune")]
    lists += [(case, _RESEMBLING["lists"]) for case in _mixed_plans(data)]
    weights = Weights(resemblance=_regression([_resembling(case, toolkit(case), weight) for case, weight in lists]))
    if fitted_for == "encoder":
        lists = [(case, weight) for suite, weight in _READ.items() for case in cases_of(data, suite, "tune")]
        lists += [(case, _WRITTEN) for case in held_out_blocks() if case.name.startswith("# en:")]
        lists += [(case, _READ["lists"]) for case in _mixed_plans(data)]
        weights.read = _regression([_read(case, replace(toolkit(case), weights=weights), w) for case, w in lists])
        weights.read.bias = round(weights.read.bias - math.log(_COST_OF_A_WRONG_MERGE), 2)
    return weights


def held_out_blocks() -> Iterator[Case]:
    """The written blocks that the reader has not seen, each as a list. A line that adds a detail is left out."""
    for block in (block for block in blocks() if block.is_held_out):
        lines = [line for family in block.families for line in family if line.mark != ">"]
        groups = [[f"{number}.{place}" for place in range(len(line.wordings))] for number, line in enumerate(lines)]
        items = [
            {"id": i, "text": text}
            for ids, line in zip(groups, lines, strict=True)
            for i, text in zip(ids, line.wordings, strict=True)
        ]
        yield Case.of(block.heading, items, "", Labels(groups=groups, id_field="id", text_fields=["text"]))


def _mixed_plans(data: Path) -> Iterator[Case]:
    """Lists that join the levers of several plans. Only pairs from two plans are scored, and none is a duplicate.

    Within one plan, two levers under one heading are nearly always the same, and the reader has learnt to say so. From
    such lists alone the score would learn to trust it, and a film's funding would absorb a laboratory's.
    """
    named = {tuple(case.name.split("-", 1)): case for case in cases_of(data, "lists", "train", "tune")}
    plans = [plan for kind, plan in named if kind == "levers18"]
    for kind in ("levers15", "levers18", "pool"):
        cases = [named.get((kind, plan), named["levers18", plan]) for plan in plans]
        parts = [[each | {"id": f"{case.name}:{each['id']}"} for each in case.contents] for case in cases]
        unscored = [(one["id"], other["id"]) for part in parts for one, other in combinations(part, 2)]
        yield replace(cases[0], contents=list(chain(*parts)), labels=Labels(groups=[], either_way=unscored))


def _resembling(case: Case, toolkit: Toolkit, weight: float) -> Sample:
    """All pairs of a list, or a sample that stands for them."""
    documents = documents_of(case.contents)
    everything = list(combinations(range(len(documents)), 2))
    pairs = random.Random(0).sample(everything, min(len(everything), _PAIRS_A_LIST))
    features = Resemblance(documents, toolkit, case.labels.preset).features(*sides_of(pairs))
    return _labelled(case, pairs, features, weight * len(everything) / len(pairs))


def _read(case: Case, toolkit: Toolkit, weight: float) -> Sample:
    """The pairs that a run would read: each item with its closest few."""
    documents = documents_of(case.contents)
    resemblance = Resemblance(documents, toolkit, case.labels.preset)
    scorer, near = Scorer(documents, resemblance, toolkit, case.labels.preset), resemblance.near.best(_NEIGHBOURS_READ)
    pairs = sorted({lower_first(*pair) for pair in near.pairs() if not scorer.plain_difference(*pair)})
    return _labelled(case, pairs, scorer.features(pairs, [each.reading for each in scorer.evidence(pairs)]), weight)


def _labelled(case: Case, pairs: Sequence[RowPair], features: Features, weight: float) -> Sample:
    ids = [document.ids[0] for document in documents_of(case.contents)]
    named = [frozenset((ids[a], ids[b])) for a, b in pairs]
    return Sample(
        {name: np.broadcast_to(values, len(pairs)) for name, values in features.items()},
        np.array([pair in case.true_pairs for pair in named], bool),
        np.array([weight * (pair not in case.unscored_pairs) for pair in named]),
    )


def _regression(samples: Sequence[Sample]) -> Regression:
    names = list(samples[0].features)
    model = LogisticRegression(C=_REGULARISATION, solver="newton-cholesky").fit(
        np.vstack([np.column_stack([each.features[name] for name in names]) for each in samples]).astype(float),
        np.hstack([each.are_duplicates for each in samples]),
        np.hstack([each.weights for each in samples]),
    )
    features = dict(zip(names, model.coef_[0].round(2).tolist(), strict=True))
    return Regression(bias=round(float(model.intercept_[0]), 2), features=features)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    for fitted_for in get_args(FittedFor):
        text = fit(data, fitted_for).model_dump_json(indent=2, exclude_none=True)
        (SHIPPED / f"{fitted_for}.json").write_text(text + "\n")
        click.echo(text)


if __name__ == "__main__":
    main()
