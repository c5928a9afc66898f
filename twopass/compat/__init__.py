"""Drop-in replacements for other programs' deduplicators. None imports its host."""
