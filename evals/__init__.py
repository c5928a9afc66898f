"""Scripts that fit the local judge and produce the published figures. Run them with `python -m evals.NAME`."""
