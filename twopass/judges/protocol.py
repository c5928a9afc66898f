"""What the graph needs of a judge."""

from typing import Protocol

from twopass.models.questions import Answer, Question


class Judge(Protocol):
    """Report a failure in the `Answer`. An exception ends the run, and cancels the batches in flight.

    Three members are optional. `capacity`, a `Capacity`, says how much one question may hold; without it, questions are
    sized for a chat model. `find_conflicts(question)` answers `find_contradictions`, and `order(question)` serves
    `rank_by`.
    """

    name: str

    async def resolve(self, question: Question) -> Answer:
        """A verdict for each item asked about: pass 1, or its repair."""

    async def rank(self, question: Question) -> Answer:
        """A priority for each item asked about: pass 2, or its repair."""
