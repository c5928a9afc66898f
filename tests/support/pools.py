"""Helpers for the tests of pools."""

import json

from tests.support.promises import assert_promises
from twopass.files.results import result_from
from twopass.review import plan_of


def rows(**texts):
    return [{"id": item, "text": text} for item, text in texts.items()]


def sound(result):
    """It keeps the promises, and can be saved and loaded."""
    assert_promises(result, [decision.id for decision in result.decisions], result.accepted)
    assert sorted(d.rank for d in result.decisions if d.survives) == list(range(1, len(result.survivors) + 1))
    result_from(json.loads(result.model_dump_json()), "result")
    return result


def reviewed(pool, *, merge=(), remove=()):
    """Moves lines of the plan, as a person would."""
    moved = {*dict(merge), *remove}
    lines = []
    for line in plan_of(pool.result()).splitlines():
        item = line.split()[1] if line.startswith(("KEEP", "RETRACT")) else None
        lines += [] if item in moved else [line, *(f"RETRACT {one}" for one, into in merge if into == item)]
    return pool.apply("\n".join([*lines, *(f"RETRACT {item}" for item in remove)]))


def noted(result, kind):
    return [finding.ids for finding in result.findings if finding.kind == kind]
