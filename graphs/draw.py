"""Draws the compiled graph. After a change to the wiring, run `python graphs/draw.py`."""

from pathlib import Path

from twopass import build_graph

PAGE = Path(__file__).with_name("README.md")

_TEXT = """\
# The graph

`python graphs/draw.py` writes this page from the compiled graph. Dotted edges are conditional. Each `judge_` node
runs once for each batch, concurrently. `build_graph(review=True)` adds a node `review` after `finalize`.

```mermaid
{diagram}
```

`served.py` holds the entry points that `langgraph.json` names. `auth.py` and `tokens.py` decide who may call them,
and `metered.py` and `ledger.py` count what each run spends: see [serving](../docs/integrations.md#serve-the-graph).
"""


def page() -> str:
    return _TEXT.format(diagram=build_graph().get_graph().draw_mermaid(with_styles=False).strip().expandtabs(4))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
