"""Fits the pair score's weights for each encoder. The starter suite and the one-liners are never fitted on."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from twopass.evaluation.cases import Case
from twopass.evaluation.suites import load_cases
from twopass.evidence.documents import documents_of
from twopass.evidence.encoded import Encoded
from twopass.evidence.entailment_scorer import EntailmentScorer
from twopass.evidence.neural.catalogue import ENGLISH, ENTAILMENT, MULTILINGUAL
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.similarity import Similarity
from twopass.evidence.toolkit import Toolkit, toolkit_of
from twopass.evidence.weights import FittedFor, Regression, Weights

SHIPPED = Path(__file__).parents[1] / "twopass" / "evidence" / "weights"

SUITES = {"lists": 3.0, "people/uses": 1.0, "people/uses-whole": 0.1, "people/reviews": 4.0, "people/arguments": 1.0}
"""With what each of its pairs weighs, so that no suite drowns the others."""

_MODELS = {"table": [], "english": [ENGLISH, ENTAILMENT], "multilingual": [MULTILINGUAL, ENTAILMENT]}
_LONG = ("similarity", "heading_words", "heading_meaning")
_SHORT = ("meaning", "words", "plain_meaning", "sentence", "length", "claims", "claim_similarity")
_ENTAILED = (
    *("quick", "meaning", "words", "root_of_words", "plain_meaning", "length", "claims", "denial", "stronger_denial"),
    *("stronger_implication", "weaker_implication", "implication", "equivalence"),
)
_REGULARISATION, _NEIGHBOURS_READ, _WORTH_READING, _FAR_PAIRS_KEPT, _FAR = 10, 6, 0.03, 0.1, 0.1
_MANY_PAIRS = 10_000
_ENTAILED_SHIFT = -0.25
_UNCHECKED_SHIFT = {"table": -0.45, "english": -0.15, "multilingual": -0.7}
"""Where no entailment model will check a short pair, the quick score must be surer to lose as little."""


@dataclass
class Examples:
    features: dict[str, np.ndarray]
    are_duplicates: np.ndarray
    importance: np.ndarray


class FittedList:
    """One labelled list, encoded once for all folds."""

    def __init__(self, suite: str, case: Case, toolkit: Toolkit) -> None:
        self.fold, self._case, self._importance = fold_of(case), case, SUITES[suite]
        self._encoded = Encoded(documents_of(case.contents), toolkit)
        self._similarity = Similarity(self._encoded, case.labels.preset)
        self._scorer = toolkit.entailment and EntailmentScorer(self._encoded, case.labels.preset, toolkit.entailment)
        a, b = np.triu_indices(len(self._encoded.documents), 1)
        are_short = self._similarity.are_short(a, b)
        self.short, self.long = (
            self._quick(a[are_short], b[are_short], True),
            self._quick(a[~are_short], b[~are_short], False),
        )

    def entailed(self, weights: Weights) -> Examples | None:
        """The pairs that a run would have the model read: each item with its closest few."""
        self._encoded.toolkit = replace(self._encoded.toolkit, weights=weights)
        rows = np.flatnonzero(self._encoded.is_short)
        if not self._scorer or len(rows) < 2:
            return None
        scores = self._similarity.scores(rows[:, None], rows[None, :]) - np.eye(len(rows))
        closest = np.argsort(-scores, axis=1)[:, : _NEIGHBOURS_READ if self._importance >= 1 else 1]
        near = {(min(a, b), max(a, b)) for a, row in enumerate(closest) for b in row if scores[a, b] >= _WORTH_READING}
        a, b = rows[np.array(sorted(near), np.intp).reshape(-1, 2).T]
        features = self._scorer.features(list(zip(a.tolist(), b.tolist(), strict=True)), self._similarity)
        return self._labelled(a, b, features, np.full(len(a), max(self._importance, 1)))

    def _quick(self, a: np.ndarray, b: np.ndarray, short: bool) -> Examples:
        """A sample stands for the many pairs that are nothing alike."""
        is_far = self._similarity.features(a, b, short=short)["meaning"] < (_FAR if len(a) > _MANY_PAIRS else -1)
        is_kept = ~is_far | (np.random.default_rng(0).random(len(a)) < _FAR_PAIRS_KEPT)
        a, b, importance = a[is_kept], b[is_kept], np.where(is_far[is_kept], 1 / _FAR_PAIRS_KEPT, 1) * self._importance
        return self._labelled(a, b, self._similarity.features(a, b, short=short), importance)

    def _labelled(self, a: np.ndarray, b: np.ndarray, features: dict[str, Any], importance: np.ndarray) -> Examples:
        ids = [document.ids[0] for document in self._encoded.documents]
        pairs = [frozenset((ids[one], ids[other])) for one, other in zip(a, b, strict=True)]
        scored = np.array([pair not in self._case.unscored_pairs for pair in pairs], bool)
        truth = np.array([pair in self._case.true_pairs for pair in pairs], bool)
        columns = {name: np.broadcast_to(values, a.shape)[scored] for name, values in features.items()}
        return Examples(columns, truth[scored], importance[scored])


def fold_of(case: Case) -> str:
    """Lists that are held out together: all about one plan, one object or one kind of product, or a third of claims."""
    family, _, rest = case.name.partition("-")
    if family.startswith(("levers", "pool")):
        return rest
    if family == "claim":
        return f"arguments {zlib.crc32(rest.encode()) % 3}"
    return case.name if family == "beliefs" else family.rstrip("0123456789")


def fitted_lists(data: Path, encoder: FittedFor) -> list[FittedList]:
    toolkit = toolkit_of({model: folder_of(model, None, patience=60) for model in _MODELS[encoder]})
    return [FittedList(suite, case, toolkit) for suite in SUITES for case in load_cases([data / suite])]


def fit(lists: Sequence[FittedList], encoder: FittedFor) -> Weights:
    names = [name for name in _SHORT if name != "sentence" or encoder == "english"]
    weights = Weights(
        long=_regression([each.long for each in lists], _LONG),
        short=_regression([each.short for each in lists], names, _UNCHECKED_SHIFT[encoder]),
    )
    if read := [examples for each in lists if (examples := each.entailed(weights))]:
        weights.entailed = _regression(read, _ENTAILED, _ENTAILED_SHIFT)
    return weights


def held_out_weights(data: Path, encoder: FittedFor) -> Mapping[str, Weights]:
    """For each fold, weights that were fitted without it."""
    lists = fitted_lists(data, encoder)
    return {fold: fit([each for each in lists if each.fold != fold], encoder) for fold in {each.fold for each in lists}}


def _regression(examples: Sequence[Examples], names: Sequence[str], shift: float = 0) -> Regression:
    model = LogisticRegression(C=_REGULARISATION, solver="newton-cholesky", tol=1e-8).fit(
        np.vstack([np.column_stack([each.features[name] for name in names]) for each in examples]).astype(float),
        np.hstack([each.are_duplicates for each in examples]),
        np.hstack([each.importance for each in examples]),
    )
    features = dict(zip(names, model.coef_[0].round(2).tolist(), strict=True))
    if "claims" in features:  # they have stricter rules of their own
        features["claims"] = round(features["claims"] - shift, 2)
    return Regression(bias=round(float(model.intercept_[0]) + shift, 2), features=features)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("encoders", nargs=-1, type=click.Choice(get_args(FittedFor)))
def main(data: Path, encoders: tuple[FittedFor, ...]) -> None:
    for encoder in encoders or get_args(FittedFor):
        text = fit(fitted_lists(data, encoder), encoder).model_dump_json(indent=2, exclude_none=True)
        (SHIPPED / f"{encoder}.json").write_text(text + "\n")
        click.echo(text)


if __name__ == "__main__":
    main()
