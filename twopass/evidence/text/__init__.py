"""What can be told from the words alone, with no model."""
