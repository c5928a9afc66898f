"""Which pairs are worth a look, and how two items relate. It knows nothing of judges or the graph."""
