"""The earlier names of `twopass.evidence`, which users' judges import."""
