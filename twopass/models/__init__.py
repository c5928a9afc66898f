"""The data that twopass works on. Nothing here does I/O."""
