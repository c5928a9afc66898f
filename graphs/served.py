"""The graphs that langgraph.json serves. The server's `TWOPASS_` variables choose their model and settings."""

import langsmith

from graphs.ledger import Ledger
from graphs.metered import metered
from twopass import Settings, build_graph

settings = Settings.of()
if not settings.trace:
    # The server turns tracing on when it sees a LangSmith key, and a key is not consent to send the items away.
    langsmith.configure(enabled=False)

ledger = Ledger(settings)
graph = metered(build_graph(settings), ledger)
graph_with_review = metered(build_graph(settings, review=True), ledger)
