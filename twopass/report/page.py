"""Fills the template. The overview is rendered here; the items are drawn by the page, a screenful at a time."""

import base64
import hashlib
import json
import shlex
from collections import Counter
from pathlib import Path

from twopass.report.data import page_data, titles_in
from twopass.report.route import steps_of
from twopass.result import Result

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("edits", "text", "plan", "cards", "chooser", "queue", "place", "saving", "page")


def report_of(result: Result, *, source: str = "RESULT", new_only: bool = False) -> str:
    """Render the page. `source` names the result's file in its commands, and `new_only` omits what was reviewed."""
    from jinja2 import Environment, StrictUndefined

    script, style = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS), _asset("page.css")
    command = shlex.join(["twopass", "apply", source])
    data = page_data(result, new_only=new_only)
    data["command"] = command
    reviewed = {decision.id for decision in result.decisions if new_only and decision.is_reviewed}
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters |= {"number": "{:,}".format, "percent": "{:.0%}".format, "titled": titles_in(data["items"])}
    return jinja.from_string(_asset("page.html")).render(
        result=result,
        command=command,
        new_only=new_only,
        counts=Counter(decision.decision for decision in result.decisions),
        findings=[each for each in result.findings if not (each.ids and reviewed.issuperset(each.ids))],
        steps=steps_of(result),
        is_heuristic=any(decision.priority_source == "heuristic" for decision in result.decisions),
        # With no "<" in it, no item can close the script element that holds the data.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
        policy=f"default-src 'none'; base-uri 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'",
        script=script,
        style=style,
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
