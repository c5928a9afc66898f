"""Carries a plan's edits over to a result that has changed since the plan was written.

A plan says only where everything should end up. Its WAS lines say where everything was, which tells its edits from
what happened to the result meanwhile.
"""

from collections.abc import Iterator, Mapping, Set

from twopass.errors import InputError
from twopass.intake.items import contents_of
from twopass.log import logger
from twopass.models.decisions import Decision
from twopass.result import Result
from twopass.review.groups import fingerprint
from twopass.review.parse import Edits, Past, Ruling, home_of, past_in, read_plan
from twopass.review.plan import stamp_of
from twopass.review.touched import touched_in

_NAMED = 5


def edits_for(plan: str, result: Result, name: str) -> Edits:
    """Read a plan as rulings on this result. An edit that no longer fits is left out, with a warning."""
    past = past_in(plan, name)
    if not past or (f"\nRESULT {fingerprint(result)}" in plan and not _has_forerunner(past)):
        return read_plan(plan, result, name)
    stamps = {item: stamp_of(content) for item, content in contents_of(result).items()}
    here = {item for item, stamp in stamps.items() if item not in past or past[item].stamp == stamp}
    same = here & past.keys()
    if not same or len(same) < len(stamps) - len(here):
        raise InputError(f"{name} was made from another list: {len(same):,} of its {len(past):,} items are in this one")

    then = _as_it_was(result, past)
    edits = read_plan(plan, then, name, unseen=stamps.keys() - past.keys())
    touched = touched_in(edits, then)
    moves = _that_fit(_moves(edits, touched, past, result, here), result)
    rulings = _with_moves(moves, result)
    wanted = {item: ruling.priority for item, ruling in edits.rulings.items() if _sets_priority(ruling, past.get(item))}
    for d in result.decisions:
        if d.id in wanted and d.id in here and not _has_later_priority(d, wanted[d.id], past.get(d.id)):
            rulings[d.id] = rulings[d.id]._replace(priority=wanted.pop(d.id))
    apart = [pair for pair in edits.apart if here.issuperset(pair) and len(_homes(pair, rulings)) == 2]

    unparted = (item for item, _ in set(edits.apart) - set(apart))
    if left := sorted({*(touched - moves.keys()), *_not_taken_back(edits, past, rulings), *wanted, *unparted}):
        message = (
            f"{name}: the edits to {len(left):,} item(s) were left out, since those or their groups have gone or were "
            f"changed after the plan was written: {', '.join(map(repr, left[:_NAMED]))}{', …' * (len(left) > _NAMED)}"
        )
        logger().warning("edits_left_out", message=message)
    return Edits(rulings, edits.merged & moves.keys(), apart, edits.approved & same, same)


def _has_forerunner(past: Mapping[str, Past]) -> bool:
    return any(len(each.rulings) > 1 for each in past.values())


def _as_it_was(result: Result, past: Mapping[str, Past]) -> Result:
    """Rebuild the groups that the plan began with. An item that it never saw stands alone."""
    first = {decision.id: [Ruling("keep")] for decision in result.decisions} | {i: p.rulings for i, p in past.items()}
    decisions = [
        Decision(id=item, decision=rulings[0].decision, absorbed_into=rulings[0].into, approved=True)
        for item, rulings in first.items()
        if rulings
    ]
    accepted = [item for item in (*result.accepted, *past) if not first.get(item)]
    return result.model_copy(update={"decisions": decisions, "accepted": dict.fromkeys(accepted)})


def _moves(
    edits: Edits, touched: Set[str], past: Mapping[str, Past], result: Result, here: set[str]
) -> dict[str, Ruling]:
    """Pick the changes of place that undo nothing which a person has ruled since."""
    now, moves = _with_moves({}, result), {}
    rejoined = [pair for pair in result.corrections.keep_apart if len(_homes(pair, edits.rulings)) == 1]
    parted = {item for pair in rejoined for item in (*pair, *_homes(pair, now))}
    is_later_download = _has_forerunner(past)
    for decision in sorted(result.decisions, key=lambda d: d.id not in touched):
        item = decision.id
        if item not in edits.rulings or not here.issuperset({item, edits.rulings[item].into or item}):
            continue
        ruling, was = edits.rulings[item].place, [each.place for each in past[item].rulings] if item in past else []
        first, *sent = was or [Ruling("keep")]
        if item in touched:
            is_overruled = decision.source == "person" and now[item] not in (first, *sent, ruling)
            is_second_thought = is_later_download and set(sent) != {ruling}
            rejoins = ruling.into and ruling != now[item] and item in parted
            fits = not is_overruled and (is_second_thought or not rejoins)
        else:  # it follows its group, or an edit of an earlier download was taken back
            fits = now[item] in {first, *sent} - {ruling} and (first.into not in touched or first.into in moves)
        if fits and ruling.decision != "unresolved":
            moves[item] = ruling
    return moves


def _not_taken_back(edits: Edits, past: Mapping[str, Past], rulings: Mapping[str, Ruling]) -> Iterator[str]:
    """Yield the items that stay where an earlier download put them, though this one has them elsewhere."""
    for item in past.keys() & rulings.keys() & edits.rulings.keys():
        if rulings[item].place in {each.place for each in past[item].rulings[1:]} - {edits.rulings[item].place}:
            yield item


def _that_fit(moves: Mapping[str, Ruling], result: Result) -> dict[str, Ruling]:
    """Drop each merge into an item that no longer survives, and each removal of one that has got members."""
    rulings = {d.id: Ruling(d.decision) for d in result.decisions} | dict(moves)
    gone = {item for item, ruling in rulings.items() if ruling.decision in ("absorb", "remove")}
    sound = {item: ruling for item, ruling in moves.items() if ruling.into not in gone}
    heads = {into for item, into in result.redirects().items() if item not in sound}
    return {item: ruling for item, ruling in sound.items() if ruling.decision != "remove" or item not in heads}


def _with_moves(moves: Mapping[str, Ruling], result: Result) -> dict[str, Ruling]:
    """Rule on every item. A member with no move of its own goes where its survivor goes."""
    followed = {item: ruling.into for item, ruling in moves.items() if ruling.into}
    return {
        d.id: moves.get(d.id) or Ruling(d.decision, d.absorbed_into and followed.get(d.absorbed_into, d.absorbed_into))
        for d in result.decisions
    }


def _sets_priority(ruling: Ruling, past: Past | None) -> bool:
    before = {past.rulings[0].priority, *(each.priority for each in past.rulings if not each.into)} if past else set()
    return bool(ruling.priority) and before != {ruling.priority}


def _has_later_priority(decision: Decision, wanted: str | None, past: Past | None) -> bool:
    known = {wanted, *(each.priority for each in (past.rulings if past else ()))}
    return decision.priority_source == "person" and decision.priority not in known


def _homes(pair: tuple[str, str], rulings: Mapping[str, Ruling]) -> frozenset[str]:
    return frozenset(home_of(item, rulings) for item in pair)
