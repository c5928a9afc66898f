"""All that twopass knows of the formats of earlier releases. Each function is applied on opening, to plain data.

| Stored | Changes so far |
|---|---|
| Result | Format 1 gained `rank` and `support`. |
| Corrections | Version 0.1 knew an item with no ID by all its fields that hold words; today's, by its compared text. |
| Pool | 2 numbers the batches and keeps superseded facts. A pool keeps its encoder, so all-MiniLM-L6-v2 is offered. |
| Checkpoint | 1 called the contents `cards`; 2 had a state key for each kind of answer; 3, today's, has `position`. |
| Recording | Its version goes up whenever the prompts or the batches change. |
| Reply cache | None. A reply to a prompt that is no longer sent is never found. |

Some changes break stored files without touching a format. A `FindingKind` that is removed stops old results from
loading. A setting that is removed or renamed changes the digest of a checkpoint that had set it. An encoder that is
renamed hides the vectors that pools hold under its name. Each needs a migration here.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

Data = dict[str, Any]

POOL_MIGRATIONS = (
    (
        "ALTER TABLE items ADD COLUMN batch INTEGER NOT NULL DEFAULT 0",
        "UPDATE items SET batch = (SELECT count(*) FROM batches WHERE first_position < items.position)",
        "CREATE INDEX items_by_batch ON items (batch)",
        """UPDATE header SET value = json_set(
            value, '$.batches', (SELECT count(*) FROM batches), '$.arrived', (SELECT count(*) FROM items))""",
        "DROP TABLE batches",
        "ALTER TABLE earlier_versions RENAME TO old_versions",
        """CREATE TABLE earlier_versions (position INTEGER PRIMARY KEY, id TEXT NOT NULL, former_id TEXT NOT NULL,
            record TEXT NOT NULL, state TEXT NOT NULL)""",
        "INSERT INTO earlier_versions SELECT rowid, id, id, record, 'edited' FROM old_versions",
        "DROP TABLE old_versions",
    ),
)
"""The SQL that takes a pool from each format to the next, from format 1 on."""
RECORDING_VERSION = 4


def may_hold_old_prompts(recording_version: int) -> bool:
    """Say whether a replay that misses a prompt should score the recorded decisions, instead of failing."""
    return recording_version < RECORDING_VERSION


def migrate_result(stored: Any) -> Any:
    """Give each survivor a support and a rank, if the result was saved without. Damage is left for validation."""
    rows = stored.get("decisions") if isinstance(stored, dict) else None
    if not isinstance(rows, list) or not all(isinstance(row, dict) and "rank" not in row for row in rows):
        return stored
    members = Counter(str(row.get("absorbed_into")) for row in rows if row.get("decision") == "absorb")
    rows = [dict(row) for row in rows]
    survivors = [row for row in rows if row.get("decision") in ("keep", "unresolved")]
    for row in survivors:
        row["support"] = 1 + members[str(row.get("id"))]
    survivors.sort(key=lambda row: (row.get("priority") != "primary", not row.get("priority"), -row["support"]))
    for rank, row in enumerate(survivors, 1):
        row["rank"] = rank
    return stored | {"decisions": rows}


def texts_in_old_corrections(records: Mapping[str, Any], id_field: str | None) -> dict[str, str]:
    """Return, by ID, the text under which corrections of version 0.1 stored each record.

    That version's way of reading a record is written out here, so that a change to today's cannot alter it.
    """
    rows = {item: {"text": record} if isinstance(record, str) else record for item, record in records.items()}
    keys = {name: "_".join(name.casefold().split()) for row in rows.values() for name in row}
    worded = [
        name
        for name, key in keys.items()
        if name != id_field and key != "id" and not key.endswith("_id")
        if any(_has_words(_old_text(row.get(name), with_numbers=False)) for row in rows.values())
    ]
    heading = next((name for wanted in ("name", "title") for name in worded if keys[name] == wanted), None)
    worded.sort(key=lambda name: name != heading)
    return {item: _old_text([row.get(name) for name in worded], with_numbers=True) for item, row in rows.items()}


_NOT_WORDS = re.compile(
    r"""(?ix) true | false | null | none | nan | \#?n/?a
    | [-+]?[\d.,]+ e[-+]?\d+                        # 5E-01
    | [\d./-]+ [T\s] [\d:.+-]+ \s? (?:Z|UTC|[AP]M)?   # a date with a time
    """
)


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _NOT_WORDS.fullmatch(text)


def _old_text(value: Any, *, with_numbers: bool) -> str:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return "\n".join(filter(None, (_old_text(part, with_numbers=with_numbers) for part in parts)))
    if with_numbers and (type(value) is int or (type(value) is float and math.isfinite(value))):
        return str(value).removesuffix(".0")
    return value.strip() if isinstance(value, str) else ""


def is_old_checkpoint(values: Mapping[str, Any]) -> bool:
    return "job" in values and "position" not in values


def migrate_job(stored: Any, current: Any) -> Any:
    """Fill in what format 1 did not record: it knew only fast effort, and is trusted on its prompts and encoder."""
    return {"effort": "fast", "prompts": current["prompts"], "encoder": current["encoder"]} | stored


def migrate_intake(stored: Any) -> Any:
    return {"contents" if key == "cards" else key: value for key, value in stored.items()}


def migrate_checkpoint(
    values: Mapping[str, Any], pending_writes: Iterable[tuple[str, str, Any]], job: Any, *, is_retry: bool = False
) -> tuple[Data, str] | None:
    """Return today's state for a run that an earlier release left unfinished, and the worker that it goes on after.

    Every stored answer is kept, and the questions that were still out are dropped: the node that had sent them asks
    for what is missing. A run with a result needs no migration, unless it was halted and this `is_retry`.
    """
    is_starting = "__start__" in values or "branch:to:prepare" in values
    if not is_old_checkpoint(values) or is_starting or (values.get("result") and not is_retry):
        return None
    old, is_halted = _with_writes(values, pending_writes), bool(values.get("result"))
    stage, worker = _where_to_go_on(old, is_halted)
    # What a halted run left open is to be asked again, and so is what any run left open in the pass that it is in.
    is_closed = worker != "judge_overlaps"
    left_open = [each for each in old["left_open"] if is_closed and each["kind"] not in _AFTER_PASS_1]
    findings = {"resolved": old["findings"], "note": old.get("notes", []), "open": left_open}
    # A round of ordering counts only once all of it is answered.
    order_rounds = max(old["route"].count("order") - bool(old.get("__pregel_tasks")), 0)
    state = {
        "job": migrate_job(old["job"], job),
        "intake": migrate_intake(old["intake"]),
        "position": {
            "stage": stage,
            "round": 0,
            "splits": 0,
            "stage_rounds": {"priority": int(bool(old["ranks"])), "order": order_rounds}.get(stage, 0),
            "repair_rounds": 0,
            "is_calibrated": bool(old.get("second_look")),
        },
        "attempts": _attempts(old),
        "calls": [call | {"cached": True} for call in old["calls"]] if is_halted else old["calls"],
        "findings": [each | {"state": state} for state, found in findings.items() for each in found],
        "route": old["route"],
        "verdicts": _with_pair_answers(old),
        "outcome": old["outcome"] if is_closed else {},
        "result": None,
    }
    return state, worker


_AFTER_PASS_1 = ("missing_priority", "uniform_priority", "missing_place")
_SUMMED_LISTS = ("attempts", "calls", "faults", "findings", "left_open", "met", "notes", "orders", "settled")
_SUMMED_DICTS = ("verdicts", "ranks", "profiles", "group_names", "rank_reasons")


def _with_writes(values: Mapping[str, Any], pending_writes: Iterable[tuple[str, str, Any]]) -> Data:
    """Add the answers of the workers that had finished when the run stopped. Only workers wrote `calls`."""
    old: Data = {key: [] for key in _SUMMED_LISTS} | {key: {} for key in _SUMMED_DICTS} | dict(values)
    writes = list(pending_writes)
    workers = {task for task, key, value in writes if key == "calls" and isinstance(value, list)}
    for task, key, value in writes:
        if task in workers and key in _SUMMED_LISTS:
            old[key] = [*old[key], *value]
        elif task in workers and key in _SUMMED_DICTS:
            old[key] = old[key] | value
    return old


def _where_to_go_on(old: Data, is_halted: bool) -> tuple[str, str]:
    """Return the stage, and the worker whose edge leads to its node."""
    if not is_halted:
        if "order" in old["route"]:
            return "order", "judge_orders"
        if "prioritize" in old["route"] or any(f"branch:to:{n}" in old for n in ("prioritize", "order", "finalize")):
            return "priority", "judge_priorities"
    if old["intake"]["given"] is not None and "resolve_overlaps" in old["route"]:
        return "across", "judge_overlaps"
    return "start", "judge_overlaps"


def _with_pair_answers(old: Data) -> Data:
    """Turn each stored yes or no on a pair into the verdict that it is today."""
    verdicts = dict(old["verdicts"])
    for each in (each for each in old["attempts"] if "is_same" in each):
        item, other = each["pair"]
        kept = {"decision": "keep", "absorbed_into": None, "reason": None, "justification": "", "source": "judge"}
        if each["is_same"]:
            merge = {"decision": "absorb", "absorbed_into": other, "reason": "duplicate"}
            verdicts[item] = kept | merge | {"justification": "The model found them the same."}
        elif item not in verdicts or verdicts[item]["absorbed_into"] == other:
            verdicts[item] = kept
    return verdicts


def _attempts(old: Data) -> list[Data]:
    """Keep what each question settled, but not what it failed to get, which is to be asked again."""
    overlap = {"phase": "overlap", "node": "resolve_overlaps", "round": 0, "splits": 0}
    attempts = [overlap | {"answered": together} for together in old["met"] if together]
    for each in (each for each in old["attempts"] if each["phase"] == "overlap" and each.get("answered")):
        kept = {key: each[key] for key in ("answered", "settled") if key in each}
        kept |= {"settled": [each["pair"]], "is_alone": True} if "pair" in each else {}
        attempts.append(overlap | kept | ({"node": "repair"} if each["is_repair"] or "pair" in each else {}))
    return [
        *attempts,
        overlap | {key: old[key] for key in ("faults", "settled", "profiles", "group_names")},
        overlap | {"phase": "priority", "node": "prioritize", "ranks": old["ranks"]},
        *(overlap | {"phase": "order", "node": "order", "order": order} for order in old["orders"]),
        overlap | {"phase": "order", "node": "order", "reasons": old["rank_reasons"]},
    ]
