"""Tells a column that holds what an item says from one that holds facts about it. It reads values and names."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice
from statistics import median
from typing import Any

import regex

from twopass.dictionary import times_seen
from twopass.grouping import are_at_least
from twopass.intake.values import as_number, text_in
from twopass.models.result import Role

_EVERYDAY = 3_000
"""The count in the dictionary from which a word is an everyday one. Most people's names have a word that is not."""
_MOST, _PROSE_WORDS, _NAME_WORDS, _FEWEST_ROWS, _SAMPLED = 0.7, 6, 5, 4, 500

_words = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|\p{L}[\p{L}\p{M}]*").findall
_name_words = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{L}\p{Ll}*|#").findall
_is_link = regex.compile(r"(?i)(?:(?:[a-z][a-z+]*://|www\.)\S+\s*)+|[\w.-]+\.[a-z]{2,}/\S*").fullmatch
_is_email = regex.compile(r"(?:[^<>@]{0,60}<)?[^\s@]*@[\w.-]+>?").fullmatch
_is_key = regex.compile(r"(?=.*\d)[\p{ASCII}--\s]+|\+?[\d ()./-]{7,}|[0-9a-fA-F]{6,}", regex.V1).fullmatch
_is_flag = regex.compile(
    r"(?i)true|false|yes|no|y|n|wahr|falsch|ja|nein|s[ií]|oui|non|verdadero|falso|vrai|faux"
).fullmatch
_is_blank = regex.compile(r"(?i)|null|none|nan|#?n/?a|-").fullmatch
_is_amount = regex.compile(r"\p{Sc}?\s?[-+−]?\d[\d.,' ]*\s?(?:\p{Sc}|%|°?\p{L}{1,7}[23²³]?(?:/\p{L}{1,3})?)?").fullmatch
_is_written_date = regex.compile(
    r"""(?ix) (?: \p{L}+\.?, \s )?                                        # a weekday
    (?: \d{1,4} ([-/.]) \w{1,3} \1 \d{2,4} | \d{4} \s?年 [\d\s月日]*
      | \d\d? (?:st|nd|rd|th|er|\.)? \s (?:(?:de|of)\s)? \p{L}+\.?,? \s (?:de\s)? \d{4}
      | (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) \p{L}*\.? \s \d\d? (?:st|nd|rd|th)? (?:,? \s \d{4})?
      | (?= \d\d?:\d\d ) )
    (?: [T,\s]* (?:(?:at|um|à|a\ las)\s)? \d\d?:\d\d [\d:.]* (?: \s? (?:[\p{L}.]{1,4} | [-+][\d:]+) ){0,3} )?
    """
).fullmatch
_MONTHS = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
_is_spoken_date = regex.compile(
    rf"(?i)(?:(?:\d+(?:st|nd|rd|th)?|{_MONTHS}|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|today|yesterday|last|an?|of|q[1-4]|(?:minute|hour|day|week|month|year)s?(?= ago)|ago)\b[\s,.'-]*)+"
).fullmatch
_is_sentence = regex.compile(r"\S+ \S+ .*\p{Ll}[.?!]").fullmatch
_NAME = r"\p{Lu}[\p{L}\p{M}'’.-]*"
_is_proper_name = regex.compile(
    rf"{_NAME}(?:,? (?:(?:van|von|de|der|den|del|di|da|dos|la|le|al|bin|y) )*{_NAME}){{0,3}}"
).fullmatch


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_CONTENT_NAMES = _set("title summary text description idea claim fact content body statement")
_DESCRIPTIONS = _set("description desc details definition summary about consequences")
_HINTS: dict[Role, frozenset[str]] = {
    "date": _set(
        """date time timestamp created updated modified closed submitted due at ts epoch when datum zeit zeitstempel
        erstellt fecha hora"""
    ),
    "key": _set("id ids key uuid guid hash sha slug ref row index idx line # no nr seq rank zeile fila clave"),
    "weight": _set(
        "weight confidence importance salience relevance probability votes upvotes likes gewicht konfidenz confianza"
    ),
    "person": _set(
        """author owner assignee reporter creator submitter requester respondent user username login patient customer
        client employee student member person who by firstname lastname surname autor verfasser kunde vorname nachname
        paciente cliente apellido"""
    ),
    "status": _set(
        """status stage priority severity resolution category categories tag tags label labels source
        kategorie priorität estado categoría prioridad"""
    ),
    "label": _set("state type kind"),
}
_VAGUE = _set("name number code utc on am score level value")
_NAMES = _set("name nombre nom nome naam")


@dataclass(frozen=True)
class _Column:
    name: str
    words: list[str]
    """Of its name."""
    values: dict[int, Any]
    """By row, without the blank ones."""
    texts: dict[int, str]

    def mostly(self, test: Callable[[str], object]) -> bool:
        """It stops at the first failure too many."""
        allowed = len(self.texts) - math.ceil(_MOST * len(self.texts))
        return not are_at_least(allowed + 1, filterfalse(test, self.texts.values()))

    @cached_property
    def length(self) -> float:
        return median(len(_words(text[:300])) for text in self.texts.values())

    @cached_property
    def variety(self) -> int:
        """How many different words it has to say."""
        chunks = {chunk for text in self.texts.values() for chunk in text[:300].casefold().split()}
        return len(set(_words(" ".join(chunks))))

    @property
    def hint(self) -> Role | None:
        """From the last word of its name that says anything: "row number" is a key, "user comment" no person."""
        last = self.words[-2:] if _VAGUE.intersection(self.words[-1:]) else self.words[-1:]
        hints = (role for word in reversed(last) for role, words in _HINTS.items() if word in words)
        return None if self.is_named_as_content or len(self.words) > 4 else next(hints, None)

    @property
    def is_named_as_content(self) -> bool:
        return not _CONTENT_NAMES.isdisjoint(self.words[-1:])


def metadata_in(rows: Sequence[Mapping[str, Any]], names: Sequence[str]) -> dict[str, Role]:
    """The role of each column that is not content. Of those that hold any words, one at least is content."""
    read = [_column(name, rows) for name in names]
    columns = [column for column in read if column.texts]
    roles = {column.name: role for column in columns if (role := _by_form(column))}
    # Such as "n/a" or "NONE" in every row.
    placeholders = [c.name for c in read if not c.texts and any(text_in(row.get(c.name)) for row in rows)]
    roles |= dict.fromkeys(placeholders if columns else (), "status")
    worded = [column for column in columns if column.name not in roles]
    nested = [column for column in columns if roles.get(column.name) == "nested" and _is_own_prose(column)]
    if not any(_is_a_body(column) for column in worded):
        worded += nested
    if not worded:
        worded = [column for column in columns if any(isinstance(v, str | dict | list) for v in column.values.values())]
        worded = sorted(worded, key=lambda column: (column.is_named_as_content, column.variety))[-1:]
    if not worded:
        return roles
    main = max(
        worded, key=lambda c: (not (c.hint and c.length < _PROSE_WORDS), not c.mostly(_is_proper_name), c.variety)
    )
    has_email = "email" in roles.values()
    roles = {name: role for name, role in roles.items() if name not in {column.name for column in worded}}
    for column in worded:
        if column is not main and (role := _beside(column, main, has_email)):
            roles[column.name] = role
    return {name: roles[name] for name in names if name in roles}


def _column(name: str, rows: Sequence[Mapping[str, Any]]) -> _Column:
    """Its sample is spread over all rows. Where blanks leave that short, it goes on with the rows in between."""
    step = len(rows) // _SAMPLED + 1
    cells = ((n, rows[n].get(name)) for start in range(step) for n in range(start, len(rows), step))
    shown = ((n, str(cell) if isinstance(cell, bool) else text_in(cell, with_numbers=True)) for n, cell in cells)
    texts = dict(islice(((n, text) for n, text in shown if text and not _is_blank(text)), _SAMPLED))
    return _Column(name, [word.casefold() for word in _name_words(name)], {n: rows[n][name] for n in texts}, texts)


def _by_form(column: _Column) -> Role | None:
    """What a column is whatever stands beside it."""
    firsts = [value[0] if isinstance(value, list) else value for value in column.values.values()]
    if sum(isinstance(first, dict) for first in firsts) > len(firsts) / 2:
        return "nested"
    if column.mostly(_is_flag):
        return "flag"
    if column.mostly(_is_link):
        return "link"
    if column.mostly(_is_email):
        return "email"
    if column.mostly(_is_date) and not column.is_named_as_content:
        return "date"
    if column.mostly(lambda text: as_number(text) is not None or _is_amount(text)):
        return _number_role(column)
    is_key = column.mostly(lambda text: _is_key(text) or _is_flag(text) or _is_date(text))
    return "key" if is_key and column.hint != "person" and not column.is_named_as_content else None


def _is_date(text: str) -> bool:
    return len(text) <= 60 and as_number(text) is None and bool(_is_written_date(text) or _is_spoken_date(text))


def _number_role(column: _Column) -> Role:
    numbers = sorted(number for text in column.texts.values() if (number := as_number(text)) is not None)
    has_unit = len(numbers) < len(column.texts) or not {"kg", "g", "lb", "lbs", "grams"}.isdisjoint(column.words)
    if column.hint in ("date", "key") and not (has_unit or {"of", "count"}.intersection(column.words)):
        return column.hint
    if has_unit:
        return "quantity"
    if column.hint == "weight" or (column.words[-1:] == ["score"] and all(0 <= number <= 1 for number in numbers)):
        return "weight"
    counts_rows = len(numbers) >= _FEWEST_ROWS and numbers == [numbers[0] + n for n in range(len(numbers))]
    return (
        "key"
        if (counts_rows and numbers[0] <= 2) or column.words in (["number"], ["n"], [], ["unnamed"])
        else "quantity"
    )


def _is_a_body(column: _Column) -> bool:
    """More than a heading, and not one text that many rows share."""
    is_prose = column.length >= _PROSE_WORDS or (column.is_named_as_content and column.words[-1] != "title")
    return is_prose and 2 * len(set(column.texts.values())) >= len(column.texts)


def _is_own_prose(column: _Column) -> bool:
    lines = {line for text in column.texts.values() for line in text.splitlines() if len(line.split()) >= 3}
    return len(lines) > len(column.texts) / 2


def _beside(column: _Column, main: _Column, has_email: bool) -> Role | None:
    """What a column of words is, given the one that says most."""
    is_brief = column.length <= _NAME_WORDS
    if column.hint and column.length <= _PROSE_WORDS and not column.mostly(_is_sentence):
        return column.hint
    if column.is_named_as_content or not is_brief:
        return None
    if len(column.texts) >= _FEWEST_ROWS and len(set(column.texts.values())) == 1 < len(set(main.texts.values())):
        return "person" if column.mostly(_is_proper_name) and _NAMES.intersection(column.words) else "label"
    rows = column.texts.keys() & main.texts.keys()
    echoes = (row for row in rows if not _roots(column.texts[row]).isdisjoint(_roots(main.texts[row])))
    if are_at_least(math.ceil(len(rows) / 3), echoes):  # a heading shares words with what it heads
        return None
    subjects = {(column.texts[row], main.texts[row]) for row in rows}
    repeats = len(subjects) >= _FEWEST_ROWS and 3 * len({value for value, _ in subjects}) <= 2 * len(subjects)
    is_a_name = not _NAMES.isdisjoint(column.words)
    if column.mostly(_is_proper_name):
        may_be_people = not (is_a_name and _DESCRIPTIONS.intersection(main.words))
        if has_email or repeats or (may_be_people and column.mostly(_has_a_rare_word)):
            return "person" if is_a_name else "label"
    return "label" if repeats else None


def _has_a_rare_word(text: str) -> bool:
    return any(times_seen(word) < _EVERYDAY for word in _words(text.casefold()))


def _roots(text: str) -> set[str]:
    return {word[:4] for word in _words(text[:600].casefold()) if len(word) > 3 or not word.isascii()}
