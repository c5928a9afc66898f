"""Folders that live at the top of the repository and are shipped inside the wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

PROMPTS = _ROOT / "prompts"
SUITES = _ROOT / "evals" / "suites"
