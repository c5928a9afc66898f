"""Trains the reader. It needs the `train` extra, and nothing in the product imports it."""
