"""Converts a result to DataFrames of the kind that its items came in."""

import sys
from collections.abc import Mapping
from typing import Any

from twopass.errors import InputError
from twopass.intake.frames import library_of, rows_of
from twopass.models.decisions import Decision
from twopass.models.result import ResultData
from twopass.models.rows import ItemList
from twopass.rollups import ADDED, USUAL, RollUp


def decisions_frame(result: ResultData) -> Any:
    frame = _frame_of(result)
    columns = {name: [getattr(decision, name) for decision in result.decisions] for name in Decision.model_fields}
    if library_of(frame) == "pandas":
        return _with_columns(frame[[]], columns).convert_dtypes()
    return sys.modules["polars"].DataFrame(columns, strict=False)


def survivors_frame(result: ResultData, roll_up: RollUp) -> Any:
    frame, records = _frame_of(result), roll_up.records(result)
    place = {decision.id: number for number, decision in enumerate(result.decisions)}
    sums, collects = roll_up.fields_in(result.items)
    added = [name for name in ADDED if name in USUAL or any(name in record for record in records.values())]
    columns = {name: [record[name] for record in records.values()] for name in (*sums, *collects, *added)}
    return _with_columns(rows_of(frame, [place[item] for item in records]), columns)


def _frame_of(result: ResultData) -> Any:
    if not isinstance(result.items, ItemList) or result.items.frame is None:
        raise InputError("these items did not come in a DataFrame; make one from result.model_dump()['decisions']")
    return result.items.frame


def _with_columns(frame: Any, columns: Mapping[str, list[Any]]) -> Any:
    if library_of(frame) == "pandas":
        return frame.assign(**columns)
    return frame.with_columns(
        sys.modules["polars"].Series(name, cells, strict=False) for name, cells in columns.items()
    )
