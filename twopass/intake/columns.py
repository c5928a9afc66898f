"""A column of a table, and the form of its values. Nothing here depends on a language, except for yes and no."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import median
from typing import Any, Self

import regex

from twopass.intake.values import as_number, spelled_out, text_in, value_at
from twopass.models.fields import Role

_SAMPLED, _FEWEST_ROWS = 500, 4
_MOST, _MIN_SHARING_WORDS, _MAX_USED_ONCE, _MAX_OF_OTHER_FORM = 0.7, 1 / 3, 1 / 4, 0.1
"""Shares of a column's cells."""
_NAME_WORDS, _LABEL_WORDS = 3, 5

_words = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|\p{L}[\p{L}\p{M}]*").findall
_header_words = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{L}[\p{Ll}\p{Lo}\p{M}]*|#").findall
_choices = regex.compile(r"\s*[,;|\n、，；]\s*").split
_is_blank = regex.compile(r"(?i)|null|none|nan|#?n/?a|-").fullmatch
_is_token = regex.compile(r"[\p{ASCII}--\s]+", regex.V1).fullmatch
_is_path = regex.compile(r"(?=.*\p{L})\S*[/\\]\S*|\S*\w\.[a-z]{1,4}(?::\d+)*").fullmatch
_is_code = regex.compile(r"(?=.*\d)[\p{ASCII}--\s]+|\+?[\d ()./-]{7,}|[0-9a-fA-F]{6,}", regex.V1).fullmatch
_is_hash = regex.compile(r"(?=.*\d\D.*\d|.*\p{Ll}\p{Lu})[\w=+-]{7,}|\+?[\d ()./-]{7,}").fullmatch
_is_amount = regex.compile(r"\p{Sc}?\s?[-+−]?\d[\d.,' ]*\s?(?:\p{Sc}|%|°?\p{L}{1,7}[23²³]?(?:/\p{L}{1,3})?)?").fullmatch
_is_date = regex.compile(
    r"""(?ix) \d+ \s \p{L}+ \s ago
    | (?: \p{L}+\.?, \s | \p{L}{2,3}\.? \s )?                                      # a weekday
      (?: \d{1,4} ([-/.]) \s? \w{1,4} \1 \s? \d{2,4} \.?                            # 11/Mar/31
        | \d{4} \s?[年년] [\d\s月日월일]*
        | \d\d? \p{L}{0,2}\.? \s (?:\p{L}{2}\s)? \p{L}+\.?,? \s (?:\p{L}{2}\s)? \d{4}  # 11 de marzo de 2031
          (?: \s?\p{L}\. )?
        | \p{L}+\.? \s+ \d\d? \p{L}{0,2} (?: ,? \s \d{4} | (?= ,? \s \d\d?: ) )     # March 11th, 2031
        | (?= \d\d?:\d\d ) )
      (?: [T,\s]* (?:\p{L}{1,3}\s){0,2} \d\d?:\d\d [\d:.]*                          # at 10:12:16
          (?: \s? (?:[\p{L}.]{1,4} | [-+][\d:]+) ){0,3} (?: \s\d{4} )? (?: \s\(.*\) )? )?  # CET 2031
    """
).fullmatch
_NAME = r"\p{Lu}[\p{L}\p{M}'’.-]*"
_is_proper_name = regex.compile(rf"{_NAME}(?:,? (?:(?:van|von|de[rnl]?|d[ia]|dos|bin|y|&) )*{_NAME}){{0,3}}").fullmatch
_FORMS: dict[Role, Callable[[str], object]] = {
    "flag": regex.compile(r"(?i)true|false|yes|no|y|n").fullmatch,
    "link": regex.compile(r"(?i)(?:(?:[a-z][a-z+]*://|www\.)\S+\s*)+|[\w.-]+\.[a-z]{2,}/\S*").fullmatch,
    "email": regex.compile(r"(?:[^<>@]{0,60}<)?[^\s@]*@[\w.-]+>?").fullmatch,
    "date": lambda text: len(text) <= 80 and _is_date(text),
    "quantity": lambda text: as_number(text) is not None or _is_amount(text),
    "key": lambda text: _is_code(text) and not _is_path(text),
}


@dataclass(frozen=True)
class Column:
    name: str
    values: dict[int, Any]
    """A sample by row, without the blank cells."""
    texts: dict[int, str]
    """The start of each of those."""

    @classmethod
    def of(cls, name: str, rows: Sequence[Mapping[str, Any]]) -> Self:
        """Sample a column evenly. The longest text is always taken, so that one remark among many a "No" is seen."""
        cells = [value_at(row, name) for row in rows]
        lengths = [len(cell) if isinstance(cell, str) else 0 for cell in cells]
        step = len(rows) // _SAMPLED + 1
        order = (n for start in range(step) for n in range(start, len(rows), step))
        texts = dict(islice(((n, text) for n in order if (text := _text(cells[n]))), _SAMPLED))
        if text := _text(cells[longest := lengths.index(max(lengths))]):
            texts[longest] = text
        return cls(name, {n: cells[n] for n in texts}, texts)

    @cached_property
    def header(self) -> list[str]:
        """The words of its name."""
        return [word.casefold() for word in _header_words(self.name)]

    @cached_property
    def form(self) -> Role | None:
        """What its values are, unless they are words. A few stray words change nothing, but one phrase does."""
        forms: list[Role] = []
        strays = 0
        for text in self.texts.values():
            if form := next((role for role, test in _FORMS.items() if test(text)), None):
                forms.append(form)
            elif _is_phrase(text) or (strays := strays + 1) > _MAX_OF_OTHER_FORM * len(self.texts):
                return None
        return max(_FORMS, key=forms.count)

    @cached_property
    def length(self) -> float:
        """The median number of words in a cell."""
        return median(len(_words(text)) for text in self.texts.values())

    @cached_property
    def variety(self) -> int:
        """How many different words it holds."""
        return len(set(_words(" ".join(set(self.texts.values())).casefold())))

    @property
    def is_brief(self) -> bool:
        return self.length <= _LABEL_WORDS

    @property
    def is_question(self) -> bool:
        return self.name.rstrip().endswith(("?", "？", "؟")) or len(_words(self.name.rpartition(".")[2])) > 4

    @property
    def holds_objects(self) -> bool:
        parts = (part for value in self.values.values() for part in (value if isinstance(value, list) else [value]))
        return any(isinstance(part, dict) for part in parts)

    @cached_property
    def holds_names(self) -> bool:
        """Whether each value, or each line of it, only names something: `Larch Labs`, `works_at`, `web/nav.tsx`."""
        return self._mostly(lambda text: all(map(_is_name, text.splitlines())))

    @property
    def holds_paths(self) -> bool:
        return self._mostly(lambda text: _is_token(text) and _is_path(text))

    @property
    def holds_full_names(self) -> bool:
        return self._mostly(lambda text: " " in text and _is_proper_name(text))

    @cached_property
    def holds_statements(self) -> bool:
        """Whether a value says something by itself, unlike the object of a triple."""
        return not self.form and 2 * sum(map(_is_statement, self.texts.values())) > len(self.texts)

    @property
    def holds_numbers(self) -> bool:
        """Whether they are bare numbers, with no unit."""
        return self._mostly(lambda text: as_number(text) is not None)

    @cached_property
    def distinct(self) -> int:
        """How many different values it holds."""
        return len(set(self.texts.values()))

    @property
    def is_unique(self) -> bool:
        return self.distinct == len(self.texts)

    @property
    def numbers_the_rows(self) -> bool:
        """Whether each row has a value of its own, and that is a serial number or a hash."""
        if self.distinct < _FEWEST_ROWS or not self.is_unique:
            return False
        if self.form == "quantity":
            return any(all(text == str(row + first) for row, text in self.texts.items()) for first in (0, 1, 2))
        prefixes = {text.rstrip("0123456789") for text in self.texts.values()}
        return self.form == "key" and (len(prefixes) == 1 or self._mostly(_is_hash))

    def echoes(self, other: "Column") -> bool:
        """Whether it shares words with the other, row by row, as a heading does with what it heads."""
        rows = self.texts.keys() & other.texts.keys()
        shared = sum(not _roots(self.texts[row]).isdisjoint(_roots(other.texts[row])) for row in rows)
        return shared >= max(1, _MIN_SHARING_WORDS * len(rows))

    def repeats_beside(self, other: "Column") -> bool:
        """Whether its values come from a fixed set. Rows that are copies of each other are no sign of that."""
        cells = [text for text, _ in {(text, other.texts.get(row, row)) for row, text in self.texts.items()}]
        once = _used_once(cells)
        unrepeated = sum(not once.isdisjoint(_choices(text)) for text in cells)
        return len(cells) >= _FEWEST_ROWS and unrepeated <= _MAX_USED_ONCE * len(cells)

    @property
    def has_remarks(self) -> bool:
        """Whether single rows hold words of their own, as under "Other": a phrase, or several answers to a question."""
        once = _used_once(list(self.texts.values()))
        return any(map(_is_phrase, once)) or (self.is_question and len(once) > 1)

    def _mostly(self, test: Callable[[str], object]) -> bool:
        return sum(bool(test(text)) for text in self.texts.values()) >= _MOST * len(self.texts)


def _text(cell: Any) -> str:
    text = text_in(cell, with_numbers=True) or spelled_out(cell)
    return "" if _is_blank(text) else text if len(text) <= 600 else text[:600].rpartition(" ")[0] or text[:600]


def _is_name(text: str) -> bool:
    if _is_token(text) or _is_proper_name(text):
        return True
    if text.lower() == text.upper():  # a script with no capitals to go by
        return len(_words(text)) <= 2
    return len(_words(text)) == 1 and not (" " in text and text[0].islower())


def _is_statement(text: str) -> bool:
    return not all(map(_is_name, text.splitlines())) and (not text[0].islower() or len(_words(text)) > _LABEL_WORDS)


def _is_phrase(text: str) -> bool:
    return len(_words(text)) >= _NAME_WORDS and not _is_name(text)


def _used_once(cells: Sequence[str]) -> set[str]:
    """Return the choices that only one cell holds. A cell may hold several."""
    return {choice for choice, count in Counter(c for text in cells for c in set(_choices(text))).items() if count == 1}


def _roots(text: str) -> set[str]:
    return {word[:4] for word in _words(text.casefold()) if len(word) > 3 or not word.isascii()}
