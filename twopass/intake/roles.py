"""Decides for each column whether it is compared as text, must be equal for rows to merge, or is left out.

A column that is left out cannot keep two rows apart, so that takes a reason. The form of its values gives most
reasons. A word in a header can give one where form cannot, and a header that we do not know loses nothing.
"""

from collections.abc import Sequence
from typing import Literal

from twopass.intake.columns import Column
from twopass.models.fields import Role
from twopass.models.settings import Preset

Use = Role | Literal["text", "within", "text_within"]
"""A role says why the column is left out."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_HEADINGS = ("name", "title")
_TEXTS = _set("title summary text description desc idea claim fact content body statement")
_CONTRIBUTIONS = _set("idea suggestion comment feedback request answer response")
_ROLES: dict[Role, frozenset[str]] = {
    "key": _set("id key uuid guid hash slug link url row index # no nr number"),
    "date": _set("created updated modified submitted timestamp"),
    "weight": _set("weight confidence importance relevance votes upvotes likes"),
    "person": _set("author owner assignee assignees reporter creator respondent user username customer by"),
    "status": _set("status priority severity category tag tags labels source"),
}
_RECORD_KEEPING = _ROLES["key"] | _ROLES["date"] | _ROLES["weight"] | {"source"}
_RECORDS = _TEXTS | _set("item record entry node belief memory metadata at on")
_UNNAMED = _set("column unnamed")


def uses_of(columns: Sequence[Column], preset: Preset) -> dict[str, Use]:
    """Choose each column's use by comparing it with the main one, which says most and is always compared."""
    worded = [column for column in columns if any(isinstance(v, str | dict | list) for v in column.values.values())]
    if not worded:
        return {column.name: column.form or "quantity" for column in columns}
    main = max(worded, key=lambda c: (not c.form, not _role_by_header(c), _stands_alone(c), c.variety, c.name))
    uses: dict[str, Use] = {}
    for column in columns:
        role = None if column is main else _role_of(column, main, columns)
        if role and _may_be_left_out(column, role, main, preset):
            uses[column.name] = role
        elif role:
            uses[column.name] = "within" if _stands_alone(main) else "text_within"
        else:
            uses[column.name] = _use_of_content(column, main)
    if uses[main.name] == "text_within" and sum(use in ("text", "text_within") for use in uses.values()) == 1:
        uses[main.name] = "text"  # a list of names, whose spelling may vary
    return uses


def is_about_the_record(column: Column, text_header: Sequence[str]) -> bool:
    """Whether its header says that it is about the row, as `claim_id` does, and not its subject, as `patient_id`."""
    words = set(column.header)
    return bool(words & _RECORD_KEEPING) and words <= _RECORD_KEEPING.union(_RECORDS, text_header)


def names_a_person(column: Column) -> bool:
    """Whether its header says that it holds who a row is from or about, as `user_id` does."""
    return not _ROLES["person"].isdisjoint(column.header)


def heading_among(columns: Sequence[Column]) -> str | None:
    """Choose the heading: `name` or `title`, or else the first of two columns if it is short and echoes the second."""
    if named := [column.name for word in _HEADINGS for column in columns if column.header == [word]]:
        return named[0]
    if len(columns) != 2 or not all(column.texts for column in columns):
        return None
    first, second = columns
    return first.name if 2 * first.length <= second.length and first.echoes(second) else None


def labelled_among(columns: Sequence[Column], heading: str | None) -> list[str]:
    """List the columns whose names carry meaning, the fullest first. A lone body's name, or `text`, carries none."""
    bodies = sorted((c for c in columns if c.name != heading), key=lambda c: (-len(c.texts), c.name))
    return [c.name for c in bodies if c.holds_objects or (len(bodies) > 1 and not _is_named_as_text(c))]


def _role_of(column: Column, main: Column, columns: Sequence[Column]) -> Role | None:
    """Return the role of a column that only describes the main one, or None if it has content of its own."""
    named = _role_by_header(column)
    if column.numbers_the_rows and not _is_named_as_text(column):
        return "key"
    if column.form == "quantity":
        return named if named and column.holds_numbers else "quantity"
    if column.form not in (None, "key"):
        return column.form
    if named or _is_named_as_text(column):
        return named
    if _names_the_sender(column, main, columns):
        return "person"
    if column.header == ["name"] or not column.repeats_beside(main):
        return None
    if "." in column.name and column.header[:1] and column.header[0] in _ROLES["person"]:
        return "person"
    is_choice = column.is_question or (column.is_brief and (column.distinct == 1 or not column.echoes(main)))
    is_narrow = 3 * column.distinct <= 2 * main.distinct
    says_more = column.has_remarks or column.holds_paths or column.holds_objects
    return "label" if is_choice and is_narrow and not says_more else None


def _role_by_header(column: Column) -> Role | None:
    """Guess a role from the header, if the values fit it. `user comment` is no person, but `author.login` is."""
    words = column.header[-1:]
    if "." in column.name and not _is_named_as_text(column):
        words += _ROLES["person"].intersection(column.header[:1])
    role = next((role for word in words for role, known in _ROLES.items() if word in known), None)
    if role is None or column.is_question:
        return None
    if role in ("date", "weight"):
        return role if column.form else None
    is_label = role != "key" and (column.holds_objects or (column.is_brief and not column.has_remarks))
    return role if column.form or column.holds_names or is_label else None


def _names_the_sender(column: Column, main: Column, columns: Sequence[Column]) -> bool:
    """Whether it names who sent the main column in, as on a form. Elsewhere a name may be what the row is about."""
    is_name = column.holds_full_names or (column.header[-1:] == ["name"] and column.holds_names)
    if not is_name or column.is_question or column.echoes(main):
        return False
    has_email = any(other.form == "email" for other in columns) and "description" not in main.header
    is_own_name = column.header in (["name"], ["your", "name"], ["full", "name"])
    return has_email or (_is_contribution(main) and (is_own_name or main.is_question))


def _may_be_left_out(column: Column, role: Role, main: Column, preset: Preset) -> bool:
    """Whether rows that differ only here are the same. Ideas are, but a claim or a name may rest on any column."""
    if preset == "ideas" and _stands_alone(main):
        return True
    if column.numbers_the_rows and (preset == "ideas" or _UNNAMED.issuperset(column.header)):
        return True
    is_plain = role not in ("quantity", "flag", "label") and (role != "key" or column.is_unique)
    return is_plain and is_about_the_record(column, main.header) and bool(column.form or _stands_alone(main))


def _use_of_content(column: Column, main: Column) -> Use:
    """Choose how to compare a column: wordings by meaning, and names and fixed choices for equality."""
    if _is_named_as_text(column) or column.header == ["name"]:
        return "text"
    if column is main:
        return "text" if column.holds_statements or not column.holds_names else "text_within"
    if not _stands_alone(main):
        return "text_within"
    if column.holds_paths or column.form:
        return "within"
    if column.repeats_beside(main):
        is_boilerplate = column.is_question or (column.distinct == 1 and not column.holds_objects)
        return "within" if is_boilerplate else "text_within"
    return "text_within" if column.holds_names and not column.echoes(main) else "text"


def _stands_alone(column: Column) -> bool:
    return column.holds_statements or _is_named_as_text(column) or _is_contribution(column)


def _is_contribution(column: Column) -> bool:
    is_answer = not _CONTRIBUTIONS.isdisjoint(column.header[-1:]) or column.is_question
    return is_answer and not column.holds_names


def _is_named_as_text(column: Column) -> bool:
    return not _TEXTS.isdisjoint(column.header[-1:]) and not column.is_question
