"""Files in and out. Every refusal is an `InputError` that names the file."""

from twopass.files.reading import read_json, read_text
from twopass.files.writing import check_outputs, write_atomically

__all__ = ["check_outputs", "read_json", "read_text", "write_atomically"]
