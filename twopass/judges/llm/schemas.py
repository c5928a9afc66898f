"""The JSON Schemas of replies. They are fixed: some providers reject per-batch enums and bounds."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, WithJsonSchema, create_model
from pydantic.json_schema import GenerateJsonSchema

Schema = dict[str, Any]


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def rows(**fields: Any) -> Any:
    """The type of a list of objects with these fields."""
    return list[Annotated[Any, WithJsonSchema(schema_of(**fields))]]


def schema_of(**fields: Any) -> Schema:
    """With no titles or references, and closed to other keys, as strict endpoints want it."""
    model = create_model("Reply", __config__=ConfigDict(extra="forbid"), **fields)
    schema = model.model_json_schema(schema_generator=_Untitled, union_format="primitive_type_array")
    return {key: value for key, value in schema.items() if key != "title"}


@cache
def groups(*lists: str) -> Schema:
    """The schema of pass 1's groups, and of these further lists of items. A group starts with its point, in words."""
    return schema_of(groups=list[list[str | int]], **dict.fromkeys(("narrower", *lists), list[int]))


_Verdict = Literal["keep", "duplicate", "subset", "irrelevant", "too_narrow", "unsure"]
_VERDICTS = rows(item=int, verdict=_Verdict, into=int | None, why=str)
_PROFILES = rows(item=int, actor=str, mechanism=str, effect=str, horizon=str, domain=str)

SAME = schema_of(same=bool)
PAIRS = schema_of(yes=list[int], no=list[int])
REMOVAL = schema_of(item=int, verdict=Literal["keep", "irrelevant", "too_narrow"], why=str)
TIERS = schema_of(primary=rows(item=int, why=str), secondary=list[int])
ORDER = {False: schema_of(order=list[int]), True: schema_of(reasons=rows(item=int, why=str), order=list[int])}
"""By whether reasons are wanted."""

ROWS = {
    "clusters": schema_of(rows=rows(members=list[int], representative=int, verdict=_Verdict, name=str, why=str)),
    "mechanism": schema_of(profiles=_PROFILES, rows=_VERDICTS),
}
"""By strategy, for those that ask more of each item than its group."""
CONFLICTS = schema_of(rows=rows(item=int, contradicts=list[int], why=str))
