"""Small belief networks, and the real `reasons` tool to check them with."""

import json

import networkx as nx
from reasons import api as reasons

from twopass.compat.beliefs import Network


def belief(text, on=(), unless=(), truth_value="IN"):
    justifications = [{"type": "SL", "antecedents": list(on), "outlist": list(unless)}] if on or unless else []
    return {"text": text, "truth_value": truth_value, "justifications": justifications}


def network(nogoods=(), **nodes):
    """A node given as a string is a premise with that text."""
    nodes = {name: belief(node) if isinstance(node, str) else node for name, node in nodes.items()}
    return Network({"nodes": nodes, "nogoods": [{"id": f"n{n}", "nodes": ids} for n, ids in enumerate(nogoods)]})


def imported(path, folder):
    """A new `reasons` database that holds the export at `path`."""
    database = str(folder / f"{path.stem}.db")
    reasons.init_db(db_path=database)
    reasons.import_json(str(path), db_path=database)
    return database


def saved(export, path):
    path.write_text(json.dumps(export))
    return path


def truths(export):
    return {name: node["truth_value"] for name, node in export["nodes"].items()}


def edges(export):
    return {
        (name, other, side)
        for name, node in export["nodes"].items()
        for justification in node["justifications"]
        for side in ("antecedents", "outlist")
        for other in justification[side]
    }


def resting_on_themselves(export):
    graph = nx.DiGraph([edge[:2] for edge in edges(export)])
    cycles = [group for group in nx.strongly_connected_components(graph) if len(group) > 1]
    return set(nx.nodes_with_selfloops(graph)).union(*cycles)
