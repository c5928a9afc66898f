"""The diagram and the entry points in graphs/."""

import json
import runpy

import langsmith
import pytest

from tests.support.data import ROOT


def test_the_diagram_is_current():
    draw = runpy.run_path(str(ROOT / "graphs" / "draw.py"))
    assert draw["PAGE"].read_text(encoding="utf-8") == draw["page"](), "run: python graphs/draw.py"


@pytest.mark.parametrize(("trace", "changes"), [("false", [{"enabled": False}]), ("true", [])])
def test_a_server_traces_only_if_asked(monkeypatch, trace, changes):
    seen = []
    monkeypatch.setattr(langsmith, "configure", lambda **change: seen.append(change))
    monkeypatch.setenv("TWOPASS_TRACE", trace)
    runpy.run_path(str(ROOT / "graphs" / "served.py"))
    assert seen == changes


def test_langgraph_json_names_graphs_that_exist(monkeypatch):
    monkeypatch.setattr(langsmith, "configure", lambda **_: None)
    entries = json.loads((ROOT / "langgraph.json").read_text())["graphs"]
    places = {name: entry.split(":") for name, entry in entries.items()}
    graphs = {name: runpy.run_path(str(ROOT / path))[variable] for name, (path, variable) in places.items()}
    assert {name: "review" in graph.nodes for name, graph in graphs.items()} == {
        "twopass": False,
        "twopass_review": True,
    }
