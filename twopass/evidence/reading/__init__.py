"""The readers, which see all of two items and say how they relate."""
