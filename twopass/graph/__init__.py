"""The LangGraph state machine. Start with `build.py` and `state.py`; each node has a file of its name."""
