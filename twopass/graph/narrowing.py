"""Turns pass 1 to the narrow question, "are these two the same?", and sees it through."""

from twopass.checks.agreement import Agreement, changes_its_mind, disputes
from twopass.checks.pairing import Pairing
from twopass.graph.state import State, halts_in, pair_answers_in, pairs_asked_in, refused_in, resolution_of
from twopass.models.findings import diagnostic
from twopass.models.questions import Ask
from twopass.models.verdicts import Pair
from twopass.runtime import Run

_NARROWED = (
    "The model's groups disagreed widely with the evidence, and it did not stand by them. They were set aside: the "
    "evidence formed the groups, and the model was asked about their near misses, one pair at a time."
)


def narrow_if_needed(state: State, run: Run) -> State | None:
    """Either side of a wide disagreement may be the wrong one, so the model is first asked a few of the pairs."""
    matcher, resolution = run.matcher(state["intake"]["contents"]), resolution_of(state)
    if not pairs_asked_in(state):
        batches = [
            [*each["answered"], *each.get("unanswered", ())] for each in state["attempts"] if each.get("answered")
        ]
        is_suspect = Agreement.of(resolution, matcher, batches, state["faults"]).is_widely_off
        pairs = disputes(resolution, matcher, batches) if is_suspect else []
        return State(batches=_one_each(pairs)) if pairs else None
    if not changes_its_mind(pair_answers_in(state), resolution):
        return None
    return narrow_round(state, run) | State(notes=[diagnostic("narrow_question", [], _NARROWED)])


def narrow_round(state: State, run: Run) -> State:
    intake, answers, asked, refused = state["intake"], pair_answers_in(state), pairs_asked_in(state), refused_in(state)
    matcher, job = run.matcher(intake["contents"]), state["job"] | {"is_narrow": True}
    # A model that went back on its own groups says no to true and false weak links alike.
    pairing = Pairing.of(intake["free"], set(intake["fixed"]), matcher, trusts_a_no=run.settings.strategy == "pairs")
    worth_asking = [
        pair
        for pair in pairing.unanswered(answers)
        if asked[pair] <= run.settings.repair_rounds and refused.isdisjoint(pair)
    ]
    if worth_asking and not halts_in(state):
        return State(job=job, batches=_one_each(worth_asking))
    return State(job=job, verdicts=pairing.verdicts(answers, matcher), batches=[])


def _one_each(pairs: list[Pair]) -> list[list[Ask]]:
    """A small model loses its way in a question that holds several."""
    return [[Ask(id=item, compare_with=[other], concern="pair")] for item, other in pairs]
