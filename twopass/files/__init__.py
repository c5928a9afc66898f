"""Reads and writes files. Every refusal is an `InputError` that names the file."""

from twopass.files.decoding import read_json, read_text
from twopass.files.items import read_items
from twopass.files.layout import Layout
from twopass.files.results import load_result, save_result
from twopass.files.survivors import write_survivors
from twopass.files.writing import check_outputs, write_atomically

__all__ = [
    "Layout",
    "check_outputs",
    "load_result",
    "read_items",
    "read_json",
    "read_text",
    "save_result",
    "write_atomically",
    "write_survivors",
]
