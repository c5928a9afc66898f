"""Pure functions from verdicts to findings. No judge is asked here."""
