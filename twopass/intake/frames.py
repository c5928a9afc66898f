"""The rows of a pandas or Polars DataFrame as items. Neither library is imported."""

from collections.abc import Sequence
from typing import Any

from twopass.errors import InputError
from twopass.intake.textless import with_text
from twopass.models.rows import ItemList


def library_of(value: object) -> str | None:
    """Return "pandas" or "polars" for a DataFrame, and None for anything else."""
    homes = (kind.__module__.partition(".")[0] for kind in type(value).__mro__ if kind.__name__ == "DataFrame")
    return next((home for home in homes if home in ("pandas", "polars")), None)


def items_of(frame: Any, text_fields: Sequence[str] = ()) -> ItemList:
    records = _pandas_records(frame) if library_of(frame) == "pandas" else frame.fill_nan(None).to_dicts()
    kept, notes = with_text(records, text_fields)
    return ItemList((records[place] for place in kept), notes, rows_of(frame, kept))


def rows_of(frame: Any, places: list[int]) -> Any:
    return frame.iloc[places] if library_of(frame) == "pandas" else frame[places] if places else frame.clear()


def _pandas_records(frame: Any) -> list[dict[str, Any]]:
    """Convert the rows to dicts, with None for missing cells. An index with a name becomes a field."""
    if not frame.columns.is_unique:
        raise InputError(f"the DataFrame has two columns named {frame.columns[frame.columns.duplicated()][0]!r}")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [
        {str(name): cell.tolist() if hasattr(cell, "tolist") else cell for name, cell in row.items()} for row in rows
    ]
