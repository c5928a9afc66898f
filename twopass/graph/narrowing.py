"""The stages of pass 1 that ask about single pairs: "are these two the same?"."""

from twopass.checks.agreement import Agreement, changes_its_mind, disputes
from twopass.checks.pairing import Pairing
from twopass.graph.history import faults_in, halt_in, pair_answers_in, pairs_asked_in, refused_in, resolution_of
from twopass.graph.state import Position, State, next_round
from twopass.models.findings import diagnostic, marked
from twopass.models.questions import Ask
from twopass.models.verdicts import Pair
from twopass.runtime import Run

_NARROWED = (
    "The model's groups disagreed widely with the evidence, and it did not stand by them. They were set aside: the "
    "evidence formed the groups, and the model was asked about their near misses, one pair at a time."
)


def ask_pairs(state: State, run: Run) -> State:
    """Ask about the doubtful pairs that have no answer. When none is left, turn the answers into verdicts."""
    intake, answers, asked, refused = state["intake"], pair_answers_in(state), pairs_asked_in(state), refused_in(state)
    matcher = run.matcher(intake["contents"])
    # A model that went back on its own groups says no to true and false weak links alike.
    pairing = Pairing.of(intake["free"], set(intake["fixed"]), matcher, trusts_a_no=run.settings.strategy == "pairs")
    worth_asking = [
        pair
        for pair in pairing.unanswered(answers)
        if asked[pair] <= run.settings.repair_rounds and refused.isdisjoint(pair)
    ]
    if worth_asking and not halt_in(state):
        return next_round(state, "resolve_overlaps", _one_each(worth_asking), stage="pairs")
    return State(verdicts=pairing.verdicts(answers, matcher), position=Position(stage="pairs"))


def ask_disputes(state: State, run: Run) -> State | None:
    """If the model's groups disagree widely with the evidence, ask about a few of the pairs: either may be wrong."""
    if halt_in(state) or not run.weighs_evidence:
        return None
    matcher, resolution = run.matcher(state["intake"]["contents"]), resolution_of(state)
    batches = [[*each["answered"], *each.get("unanswered", ())] for each in state["attempts"] if each.get("answered")]
    is_suspect = Agreement.of(resolution, matcher, batches, faults_in(state)).is_widely_off
    pairs = disputes(resolution, matcher, batches) if is_suspect else []
    return next_round(state, "resolve_overlaps", _one_each(pairs), stage="switch") if pairs else None


def switch_to_pairs(state: State, run: Run) -> State | None:
    """If the model took back its groups when it was asked about those pairs, set them aside and go on by pairs."""
    if halt_in(state) or not changes_its_mind(pair_answers_in(state), resolution_of(state)):
        return None
    return ask_pairs(state, run) | State(findings=marked("note", [diagnostic("narrow_question", [], _NARROWED)]))


def _one_each(pairs: list[Pair]) -> list[list[Ask]]:
    """Make a question of each pair, since a small model loses its way in a question that holds several."""
    return [[Ask(id=item, compare_with=[other], concern="pair")] for item, other in pairs]
