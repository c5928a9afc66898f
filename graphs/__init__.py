"""What `langgraph.json` serves. It is no part of the wheel."""
