"""The SemHash package as a baseline, with the same WordLlama table as the local judge."""

from copy import copy
from importlib.util import find_spec
from typing import Any

from twopass.errors import InputError
from twopass.evaluation.cases import Case
from twopass.evaluation.trials import GivenDecision, SystemOutput
from twopass.evidence.wordllama import load_table
from twopass.models.content import text_of

DEFAULT_THRESHOLD = 0.9


def check_installed() -> None:
    if not find_spec("semhash"):
        raise InputError("the semhash system needs twopass's 'semhash' extra")


def semhash(case: Case, threshold: float = DEFAULT_THRESHOLD) -> SystemOutput:
    from model2vec import StaticModel
    from semhash import SemHash

    records = [{"id": content["id"], "text": text_of(content)} for content in case.contents]
    table, tokenizer = load_table()
    model: Any = StaticModel(vectors=table.astype("float32"), tokenizer=copy(tokenizer))  # it changes its tokenizer
    result = SemHash.from_records(records, columns=["text"], model=model).self_deduplicate(threshold)
    rows = [GivenDecision(id=record["id"], decision="keep") for record in result.selected]
    rows += [
        GivenDecision(id=gone.record["id"], decision="absorb", absorbed_into=gone.duplicate_of["id"])
        for gone in result.filtered
    ]
    return SystemOutput(rows=rows)
