"""Takes an item's own place, such as "on line 130", out of its text, where it would read as a differing value."""

import regex

from twopass.models.reach import Reach

_NUMBERS = r"(?P<number>\d+(?:\.\d+)?) (?: \ ?(?:[-–—:]|to)\ ?L?\d+ )? \b"


def without_place(text: str, reach: Reach) -> str:
    """Drop a number after the name of a field of `near`, and the item's own in `L130`, `app.py:130` or `130: …`."""
    bare = text
    for name, (start, end) in reach.items():
        words = regex.findall(r"\p{L}+", name.rpartition(".")[2])
        lead = r"(?: (?P<named> \b(?:(?:on|at|in)\ )? \L<words>s? [\ :#]* ) | \bL | (?<=\p{L}): | ^(?=[\d–-]+:) )"
        places = regex.finditer(
            rf"(?ix) \ ? (?P<open>\()? {lead} {_NUMBERS} (?(open)\)) :?", bare, words=words or [name]
        )
        for place in reversed(list(places)):
            if place["named"] or start <= float(place["number"]) <= end:
                bare = bare[: place.start()] + bare[place.end() :]
    return text if bare == text or not any(map(str.isalpha, bare)) else bare.lstrip(" ,")
