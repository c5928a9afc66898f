"""Gathers a run's suggestions. In a pool they may name what it already held."""

from twopass.checks.suggestions import bridges, suggestions_among, withheld_merges
from twopass.graph.state import State
from twopass.graph.survivors import accepted_wordings, stand_ins
from twopass.grouping import grouped
from twopass.models.decisions import Suggestion
from twopass.models.reach import are_near
from twopass.review.suggestions import still_open
from twopass.runtime import Run


def suggestions_in(state: State, run: Run) -> list[Suggestion]:
    """List the pairs of survivors that nearly merged, the likeliest first, and each once."""
    intake, outcome, heads = state["intake"], state["outcome"], accepted_wordings(state["intake"])
    survivors = {own: item for item, own in stand_ins(state).items()}
    pooled = {item: heads.get(item, item) for item in intake["fixed"] if intake.get("is_pool")}
    names = pooled | survivors
    if len(names) < 2 or not run.settings.similarity_checks:
        return []
    matcher = run.matcher(intake["contents"])
    joined = {item: pooled[into] for item in intake["free"] if (into := outcome[item]["absorbed_into"]) in pooled}
    found = [
        *withheld_merges(state["findings"], names, matcher),
        *suggestions_among(list(survivors), list(names), intake["keep_apart"], matcher),
        *bridges(joined, pooled, matcher),
    ]
    in_order = {names[own]: names[own] for own in sorted(names, key=matcher.row.__getitem__)}
    homes = {item: outcome[item]["absorbed_into"] or item for item in intake["free"]} | names
    refused = ([heads.get(home := homes.get(item, item), home) for item in pair] for pair in intake["keep_apart"])
    reaches = grouped((homes.get(own := c["id"], heads.get(own, own)), c.get("reach", {})) for c in intake["contents"])
    near = (each for each in found if are_near(reach for item in each.ids for reach in reaches.get(names[item], ())))
    named = (each.about(names[item] for item in each.ids) for each in near)
    return still_open(named, in_order, refused)
