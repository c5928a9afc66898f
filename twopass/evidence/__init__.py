"""How alike items are: embeddings, word statistics, pair scores, clusters and batches."""
