"""Sorts the survivors into themes, a level above the duplicates."""

from collections.abc import Sequence

import numpy as np

from twopass.chat.salvage import read_list
from twopass.chat.threads import in_thread
from twopass.describing.asking import LINES_A_CALL, Asker, Lines, is_text
from twopass.describing.names import groups_in, plain_name, shortened
from twopass.evidence.topics import closest_names, closest_topics, topic_centres, topic_vectors
from twopass.evidence.vectors import unit
from twopass.grouping import grouped
from twopass.judges.lines import as_json
from twopass.judges.llm.schemas import rows, schema_of
from twopass.models.content import Content, text_of
from twopass.models.decisions import OTHER_THEME
from twopass.result import Result
from twopass.runtime import Run
from twopass.standings import Changes

_PROPOSED, _SORTED = schema_of(themes=list[str]), schema_of(rows=rows(item=int, theme=int))
_ITEMS_FOR_PROPOSING, _TRIES = 600, 4
_ITEM_CHARS, _NAME_CHARS = 300, 60


async def sort_into_themes(result: Result, contents: dict[str, Content], run: Run, asker: Asker | None) -> Changes:
    """Give a theme to each survivor that has none. If some have one, as in a pool, no new themes are sought."""
    wanted = run.settings.themes or 0
    best_first = sorted((d for d in result.decisions if d.survives), key=lambda decision: decision.rank or 0)
    known = {decision.id: decision.theme for decision in best_first if decision.theme}
    offered = dict.fromkeys(known.values()) if isinstance(wanted, int) else wanted
    names = [name for name in offered if name.casefold() != OTHER_THEME]

    ids, count = [decision.id for decision in best_first], wanted if isinstance(wanted, int) else 0
    if asker and (names or count):
        names = names or await _proposed(_lines(ids, contents), count, asker)
        themes = await _by_model(_lines([item for item in ids if item not in known], contents), names, asker)
    else:
        worded = [item for item in ids if any(map(str.isalpha, text_of(contents[item])))]  # "-" is like anything
        themes = dict.fromkeys(ids, OTHER_THEME)
        themes |= await in_thread(lambda: _by_vectors(result, contents, worded, known, names, run))
    return {item: {"theme": theme} for item, theme in (themes | known).items()}


async def _proposed(lines: Lines, count: int, asker: Asker) -> list[str]:
    """Have the model name the themes, from as many of the best survivors as one prompt holds."""
    sample = next(iter(asker.batches(lines, _ITEMS_FOR_PROPOSING)), {})
    names: list[str] = []
    for _ in range(_TRIES if sample else 0):
        asked = {"count": str(min(count, len(sample))), "language": asker.language}
        said = read_list((await asker.ask("themes", sample, _PROPOSED, **asked)).text, "themes")
        spellings = grouped((each.strip().casefold(), each) for each in filter(is_text, said))
        if names := [shortened(first, _NAME_CHARS) for first, *_ in spellings.values()]:
            break
        sample = dict(list(sample.items())[: (len(sample) + 1) // 2])
    return [name for name in names if name.casefold() != OTHER_THEME][:count]


async def _by_model(lines: Lines, names: Sequence[str], asker: Asker) -> dict[str, str]:
    if not names:
        asker.note_missing("themes", list(lines))
        return {}
    choices = {str(number): name for number, name in enumerate([OTHER_THEME, *names])}
    listed = as_json({number: name for number, name in choices.items() if name != OTHER_THEME})
    said = await asker.rows(
        "sorting", lines, _SORTED, LINES_A_CALL, lambda r: str(r.get("theme")) in choices, themes=listed
    )
    return {item: choices[str(row["theme"])] for item, row in said.items()}


def _by_vectors(
    result: Result, contents: dict[str, Content], ids: list[str], known: dict[str, str], names: list[str], run: Run
) -> dict[str, str]:
    """Sort by the closest of the given names, or of the themes that a pool has. With neither, cluster."""
    if not ids:
        return {}
    survivors, groups, count = [contents[item] for item in ids], groups_in(result), run.settings.themes
    toolkit = run.evidence_for(survivors).toolkit
    if not isinstance(count, int):
        return _named(ids, closest_names(survivors, names, toolkit) if names else [None] * len(ids), names)

    # The duplicates take part, since what many say shows where a topic lies.
    vectors = topic_vectors([contents[decision.id] for item in ids for decision in groups[item]], toolkit)
    sums = np.add.reduceat(vectors, np.cumsum([0, *(len(groups[item]) for item in ids[:-1])]))
    if names:
        members = grouped((known[item], row) for row, item in enumerate(ids) if item in known)
        centres = np.array([sums[members.get(name, [])].sum(axis=0) for name in names])
    else:
        centres = topic_centres(vectors, count)
        central = (unit(sums) @ centres.T).argmax(axis=0)
        names = [plain_name(groups[ids[row]], contents, run.settings.language) for row in central]
    return _named(ids, closest_topics(unit(sums), centres), names)


def _lines(ids: Sequence[str], contents: dict[str, Content]) -> Lines:
    return {item: shortened(text_of(contents[item]), _ITEM_CHARS) for item in ids}


def _named(ids: Sequence[str], places: Sequence[int | None], names: Sequence[str]) -> dict[str, str]:
    return {item: OTHER_THEME if place is None else names[place] for item, place in zip(ids, places, strict=True)}
