"""Checks a caller's input and turns it into the graph's plain data. Every refusal is an `InputError`."""
