"""How two items can relate. These are the trained reader's labels."""

from enum import IntEnum


class Relation(IntEnum):
    SAME = 0
    FIRST_ADDS_DETAIL = 1
    """As "Plant trees in parks" does to "Plant trees"."""
    SECOND_ADDS_DETAIL = 2
    FIRST_ADDS_IDEA = 3
    """As "Plant trees and install benches" does to "Plant trees"."""
    SECOND_ADDS_IDEA = 4
    CONFLICT = 5
    DIFFERENT = 6

    def reversed(self) -> "Relation":
        """The same relation, with the two items swapped."""
        return Relation[self.name.replace(*(("FIRST", "SECOND") if "FIRST" in self.name else ("SECOND", "FIRST")))]
