"""The LangGraph state machine: its state, one file for each node, and the wiring."""
