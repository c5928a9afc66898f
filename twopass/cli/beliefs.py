"""`twopass beliefs`."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from twopass.cli.options import setting_options, settings_from
from twopass.cli.outputs import FILE
from twopass.compat.belief_settings import AS_CLAIMS, MIN_SCORE
from twopass.files import check_outputs, write_atomically
from twopass.models.settings import Settings

_EMBEDDING = ("effort", "models_dir", "embedding_model", "cache_dir", "cache_embeddings")

_network = click.argument("network_file", metavar="NETWORK", type=FILE)
_as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
_min_score = click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    default=MIN_SCORE,
    show_default=True,
    help="With no model, the pair score that a merge needs.",
)


@click.group()
def beliefs() -> None:
    """Work on a belief network, as `reasons export` writes it."""


@beliefs.command()
@_network
@click.option("-o", "--output", type=FILE, help="Save the plan here, and do not print it.")
@_min_score
@setting_options(leave_out=(*AS_CLAIMS, "min_score"))
def plan(network_file: Path, output: Path | None, min_score: float, **flags: Any) -> int:
    """Write the KEEP/RETRACT plan that `reasons deduplicate --accept` applies."""
    from twopass.compat import beliefs

    check_outputs([output], [network_file])
    planned = beliefs.plan(beliefs.Network.read(network_file), min_score=min_score, settings=settings_from(flags))
    if output:
        write_atomically(output, beliefs.render_plan(planned))
        click.echo(
            f"{len(planned.merges)} beliefs to retract, {len(planned.refusals)} merges refused, "
            f"{len(planned.contradictions.pairs)} contradictions. Review {output}."
        )
    else:
        click.echo(beliefs.render_plan(planned), nl=False)
    return _exit_code(planned.problem)


@beliefs.command()
@_network
@click.argument("plan_file", metavar="PLAN", type=FILE)
@click.option("-o", "--output", type=FILE, help="Save the new network here, and do not print it.")
def apply(network_file: Path, plan_file: Path, output: Path | None) -> int:
    """Check PLAN again, and write the network with its safe merges made."""
    from twopass.compat import beliefs

    check_outputs([output], [network_file, plan_file])
    network, merges = beliefs.Network.read(network_file), beliefs.read_plan(plan_file)
    merged, refusals = beliefs.apply(network, merges)
    text = json.dumps(merged.export, indent=2) + "\n"
    if output:
        write_atomically(output, text)
        click.echo(f"{len(merges) - len(refusals)} beliefs retracted, {len(refusals)} merges refused. Wrote {output}.")
    else:
        click.echo(text, nl=False)
    _print((f"twopass: refused to merge {refusal}" for refusal in refusals), err=True)
    return int(bool(refusals))


@beliefs.command()
@_network
@click.option("-o", "--output", type=FILE, required=True, help="Save the new network here.")
@click.option("--plan", "plan_file", type=FILE, help="Also save the plan, as a record of what was merged.")
@_min_score
@setting_options(leave_out=(*AS_CLAIMS, "min_score"))
def auto(network_file: Path, output: Path, plan_file: Path | None, min_score: float, **flags: Any) -> int:
    """Plan and apply in one step, as `reasons deduplicate --auto` does."""
    from twopass.compat import beliefs

    check_outputs([output, plan_file], [network_file])
    planned = beliefs.plan(beliefs.Network.read(network_file), min_score=min_score, settings=settings_from(flags))
    if plan_file:
        write_atomically(plan_file, beliefs.render_plan(planned))
    write_atomically(output, json.dumps(planned.applied().export, indent=2) + "\n")
    _print(f"{merge.loser} went into {merge.survivor}" for merge in planned.merges)
    click.echo(f"{len(planned.merges)} beliefs retracted, {len(planned.refusals)} merges refused. Wrote {output}.")
    return _exit_code(planned.problem)


@beliefs.command()
@_network
@click.argument("proposals_file", metavar="PROPOSALS", type=FILE)
@_as_json
@setting_options(leave_out=AS_CLAIMS)
def screen(network_file: Path, proposals_file: Path, as_json: bool, **flags: Any) -> int:
    """Name the retracted beliefs that PROPOSALS would bring back.

    PROPOSALS is a JSON list of {id, text}, or the .md file that `reasons derive` writes.
    """
    from twopass.compat import beliefs

    network, proposals = beliefs.Network.read(network_file), beliefs.read_proposals(proposals_file)
    screening = beliefs.screen(network, proposals, settings=settings_from(flags))
    if as_json:
        click.echo(json.dumps(asdict(screening), indent=2))
    else:
        _print(f"{m.proposal} matches the retracted {m.retracted} by {m.by} ({m.score:.2f})" for m in screening.matches)
        click.echo(f"{len(screening.passed)} of {len(proposals)} proposals match no retracted belief.")
    return _exit_code(screening.problem)


@beliefs.command()
@_network
@click.option("--budget", type=click.IntRange(min=0), required=True, help="How many beliefs to choose.")
@click.option("--seed", default=0, help="Another seed gives another sample.")
@click.option("--show-clusters", is_flag=True, help="Give the clusters behind the choice, with their sizes.")
@_as_json
@setting_options(leave_out=Settings.model_fields.keys() - _EMBEDDING)
def select(network_file: Path, budget: int, seed: int, show_clusters: bool, as_json: bool, **flags: Any) -> None:
    """Choose IN beliefs that are spread over the network's topics."""
    from twopass import diverse_clusters, select_diverse
    from twopass.compat.beliefs import Network

    claims = Network.read(network_file).claims()
    arguments = {"seed": seed, "settings": settings_from(flags), **AS_CLAIMS}
    found: list[Any]
    if show_clusters:
        clusters = diverse_clusters(claims, budget, **arguments)
        found = [{"size": each.size, "chosen": each.chosen, "ids": [c["id"] for c in each.items]} for each in clusters]
        lines = [line for each in clusters for line in (f"Cluster of {each.size}:", *map(_named, each.chosen))]
    else:
        found = select_diverse(claims, budget, **arguments)
        lines = list(map(_named, found))
    if as_json:
        click.echo(json.dumps(found, indent=2))
    else:
        _print(lines)


@beliefs.command()
@_network
@_as_json
@setting_options(leave_out=AS_CLAIMS)
def contradictions(network_file: Path, as_json: bool, **flags: Any) -> int:
    """Report IN beliefs that contradict each other."""
    from twopass import find_contradictions
    from twopass.compat.beliefs import Network

    settings = settings_from(flags)
    found = find_contradictions(Network.read(network_file).claims(), settings=settings, **AS_CLAIMS)
    if as_json:
        click.echo(found.model_dump_json(indent=2))
    else:
        _print(f"{' and '.join(pair.ids)}: {pair.justification}" for pair in found.pairs)
        limit = "" if settings.model else " It sees only direct ones; --model finds more."
        click.echo(f"{len(found.pairs)} contradictions. Judge: {found.judge}.{limit}")
    return _exit_code(found.problem)


def _named(claim: dict[str, str]) -> str:
    return f"{claim['id']}: {claim['text']}"


def _print(lines: Iterable[str], err: bool = False) -> None:
    from twopass.compat.beliefs.plan_file import one_line

    for line in lines:
        click.echo(one_line(line), err=err)


def _exit_code(problem: str | None) -> int:
    if problem:
        _print([f"twopass: incomplete: {problem}"], err=True)
    return int(bool(problem))
