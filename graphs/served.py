"""The graphs that langgraph.json serves. The server's `TWOPASS_` variables choose their model and settings."""

import langsmith

from twopass import Settings, build_graph

settings = Settings.of()
if not settings.trace:
    # The server turns tracing on when it sees a LangSmith key, and a key is not consent to send the items away.
    langsmith.configure(enabled=False)

graph = build_graph(settings)
graph_with_review = build_graph(settings, review=True)
