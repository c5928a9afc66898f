"""The JSON Schemas of replies. They are fixed: some providers reject per-batch enums and bounds."""

from typing import Any

from twopass.models.settings import Strategy

Schema = dict[str, Any]

INTEGER: Schema = {"type": "integer"}
TEXT: Schema = {"type": "string"}


def one_of(*labels: str) -> Schema:
    return {"type": "string", "enum": list(labels)}


def record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def rows(**properties: Schema) -> Schema:
    return {"type": "array", "items": record(**properties)}


_VERDICT = one_of("keep", "duplicate", "subset", "irrelevant", "too_narrow", "unsure")
_VERDICTS = rows(item=INTEGER, verdict=_VERDICT, into={"type": ["integer", "null"]}, why=TEXT)
_GROUPS = rows(members={"type": "array", "items": INTEGER}, representative=INTEGER, verdict=_VERDICT, why=TEXT)
_PROFILES = rows(item=INTEGER, actor=TEXT, mechanism=TEXT, effect=TEXT, horizon=TEXT, domain=TEXT)

OVERLAPS: dict[Strategy, Schema] = {
    "coverage": record(rows=_VERDICTS),
    "clusters": record(rows=_GROUPS),
    "mechanism": record(profiles=_PROFILES, rows=_VERDICTS),
}
PRIORITIES = record(rows=rows(item=INTEGER, why=TEXT, priority=one_of("primary", "secondary", "unsure")))
