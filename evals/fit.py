"""Fits the local judge's weights on the real lists and the starter suite."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from twopass.evaluation.cases import Case
from twopass.evaluation.suites import load_cases
from twopass.evidence.weights import FEATURES, Weights
from twopass.evidence.word_scorer import WordScorer
from twopass.evidence.wordllama import WordLlamaEmbeddings

SHIPPED = Path(__file__).parents[1] / "twopass" / "evidence" / "weights.json"

_REGULARISATION = 30
# The real lists decide the fit. The starter suite's short items count just enough to set `brevity`, which is zero on
# the real ones, and there a wrong merge counts several times: the judge keeps an item when in doubt.
_STARTER_DUPLICATE, _STARTER_OTHER = 0.03, 0.15
_BREVITY_SCALE = 30  # frees that one weight from the regularisation, which would swamp its few examples


@dataclass
class Examples:
    features: np.ndarray
    are_duplicates: np.ndarray
    importance: np.ndarray


def fold_of(case: Case) -> str:
    """Lists about one plan are held out together: `levers15-silo`, `levers18-silo` and `pool-silo`."""
    family, _, plan = case.name.partition("-")
    return plan if family.startswith(("levers", "pool")) else case.name


def examples_of(case: Case, *, is_real: bool) -> Examples:
    """Every scored pair, except those that the wording rules decide."""
    space = WordScorer(case.contents, case.labels.preset, WordLlamaEmbeddings())
    a, b = np.triu_indices(len(case.contents), 1)
    pairs = [frozenset((space.ids[one], space.ids[other])) for one, other in zip(a, b, strict=True)]
    wanted = np.array([pair not in case.unscored_pairs for pair in pairs])
    wanted &= space.ruled_scores(a, b) == space.scores(a, b)
    features = space.features(a, b)
    matrix = np.column_stack([np.broadcast_to(features[name], a.shape) for name in FEATURES])
    truth = np.array([pair in case.true_pairs for pair in pairs])[wanted]
    importance = np.ones(len(truth)) if is_real else np.where(truth, _STARTER_DUPLICATE, _STARTER_OTHER)
    return Examples(matrix[wanted], truth, importance)


def fit(examples: Sequence[Examples]) -> Weights:
    scale = np.array([_BREVITY_SCALE if name == "brevity" else 1 for name in FEATURES])
    model = LogisticRegression(C=_REGULARISATION, solver="newton-cholesky", tol=1e-8).fit(
        np.vstack([each.features for each in examples]) * scale,
        np.hstack([each.are_duplicates for each in examples]),
        np.hstack([each.importance for each in examples]),
    )
    features = dict(zip(FEATURES, (model.coef_[0] * scale).round(2).tolist(), strict=True))
    return Weights(bias=round(float(model.intercept_[0]), 2), features=features)


def fit_all(real: Sequence[Case]) -> Weights:
    return fit([examples for _, examples in _training_set(real)])


def held_out_weights(real: Sequence[Case]) -> dict[str, Weights]:
    """For each real or starter list, weights that were fitted without any list about its plan."""
    training = _training_set(real)
    folds = {fold_of(case) for case, _ in training}
    by_fold = {fold: fit([examples for case, examples in training if fold_of(case) != fold]) for fold in folds}
    return {case.name: by_fold[fold_of(case)] for case, _ in training}


def _training_set(real: Sequence[Case]) -> list[tuple[Case, Examples]]:
    sources = ((real, True), (load_cases(), False))
    return [(case, examples_of(case, is_real=is_real)) for cases, is_real in sources for case in cases]


@click.command(help=__doc__)
@click.argument("lists", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(lists: Path) -> None:
    SHIPPED.write_text(fit_all(load_cases([lists])).model_dump_json(indent=2) + "\n")
    click.echo(SHIPPED.read_text())


if __name__ == "__main__":
    main()
