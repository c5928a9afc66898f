"""Fills the template. The overview is rendered here; the items are drawn by the page, a screenful at a time."""

import base64
import hashlib
import json
from collections import Counter
from pathlib import Path

from twopass.models.result import Result
from twopass.report.data import page_data
from twopass.report.route import steps_of

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("edits.js", "cards.js", "page.js")


def report_of(result: Result) -> str:
    from jinja2 import Environment, StrictUndefined

    script, style = "\n".join(map(_asset, _SCRIPTS)), _asset("page.css")
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters |= {"number": "{:,}".format, "percent": "{:.0%}".format}
    return jinja.from_string(_asset("page.html")).render(
        result=result,
        counts=Counter(decision.decision for decision in result.decisions),
        steps=steps_of(result),
        is_heuristic=any(decision.priority_source == "heuristic" for decision in result.decisions),
        # With no "<" in it, no item can close the script element that holds the data.
        data=json.dumps(page_data(result), ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
        policy=f"default-src 'none'; base-uri 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'",
        script=script,
        style=style,
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
