"""Reads weights without copying them."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FLOATS = {"F32": np.float32, "F16": np.float16}


def mapped(path: Path) -> dict[str, NDArray[Any]]:
    """The float tensors of a safetensors file, left on disk. Its own library would copy them all into memory."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    return {
        name: np.asarray(data[start:][slice(*entry["data_offsets"])]).view(kind).reshape(entry["shape"])
        for name, entry in json.loads(bytes(data[8:start])).items()
        if (kind := _FLOATS.get(entry.get("dtype")))
    }
