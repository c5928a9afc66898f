"""Recognises stubs: a reviewer's note on a proposal, saved where the belief's text should be."""

from collections.abc import Container

import regex

_COVERED = r"(?:covered|captured|subsumed|superseded|stated) \s (?:by|in|as)"
_POINTS = rf"""
    (?: duplicates | dup(?:licate|e)? \s of | restates | same \s as | redundant \s with | see
      | merged \s into | already \s exists (?:\s as)? | {_COVERED} )
"""
_LEAD_IN = r"(?: (?:this|it|belief|claim|is|an?|already|fully|exact|near) [\s-] )*"
_FILLER = r"(?P<filler> :? \s (?:the|an?|existing|accepted|beliefs?|nodes?|including) \b )*"
_NAME = r"""(?: (?P<quote>[`'"‘“]) (?P<name>[^\s`'"’”]+) [`'"’”] | (?P<name>\w+(?:[-:.]\w+)*) )"""
_NAMES = rf"{_NAME} (?: (?:\s\([^)]*\))? (?: ,?\s(?:and|or)\s | ,\s ) {_NAME} )*"

_FLAGS = regex.VERBOSE | regex.IGNORECASE
_POINTER = regex.compile(
    # The pointer opens the text, or follows a short remark that quotes no code.
    rf"(?: \W* {_LEAD_IN} {_POINTS} | [^`]{{1,120}}? \b already \s {_COVERED} (?=\s(?:the\s|an\s)?existing) )"
    rf"{_FILLER} :? \s {_NAMES} (?P<rest>.*)",
    _FLAGS,
)
_NAMES_NOTHING = regex.compile(
    rf"""
      \W* {_LEAD_IN} {_POINTS} (?:\s (?:the|an?))? \s (?:existing|accepted) (?:\s beliefs?)? (?: \W*$ | \s with \b )
    | too \s (?:granular|trivial|vague|specific) \s? [—–:;,.-]
    | [^`.]{{0,40}} \b (?:claim|detail|inventory) \b [^.]{{0,80}}?
      [,;—] \s? (?: not \s an? \s [\w\s]{{0,40}}? \b (?:claim|invariant) | too \s trivial ) \b
    """,
    _FLAGS,
)
_GOES_ON = regex.compile(r"\s(?!which\b|that\b|with\b)\w")


def names_in_stub(text: str, known: Container[str]) -> list[str] | None:
    """The IDs that a stub points at, which may be none. None for a real belief, even one about duplicates."""
    text = " ".join(text.split())
    if (pointer := _POINTER.match(text)) and _points_at_a_belief(pointer, known):
        return pointer.captures("name")
    return [] if _NAMES_NOTHING.match(text) else None


def _points_at_a_belief(pointer: regex.Match[str], known: Container[str]) -> bool:
    name = pointer.captures("name")[0]
    is_introduced = bool(pointer.captures("filler"))
    stands_alone = not _GOES_ON.match(pointer["rest"])
    if name in known:
        return is_introduced or stands_alone  # not: Duplicates `x` and `y` are dropped
    looks_like_an_id = "-" in name or bool(pointer["quote"])
    return looks_like_an_id and stands_alone  # not: Covered by existing tests
