"""The eval harness: labelled lists, systems to run on them, and scores to compare."""
