"""Sorts the survivors into themes, a level above the duplicates."""

from collections.abc import Mapping, Sequence

import numpy as np

from twopass.chat.salvage import read_list
from twopass.chat.threads import in_thread
from twopass.describing.asking import Asker
from twopass.describing.names import groups_in, plain_name, shortened
from twopass.evidence.topics import closest_names, closest_topics, topic_vectors, topics_of
from twopass.grouping import grouped
from twopass.intake.items import contents_of
from twopass.judges.lines import as_json
from twopass.judges.llm.schemas import rows, schema_of
from twopass.models.content import Content, text_of
from twopass.models.decisions import OTHER_THEME
from twopass.result import Result
from twopass.runtime import Run
from twopass.standings import Changes

_PROPOSED, _SORTED = schema_of(themes=list[str]), schema_of(rows=rows(item=int, theme=int))
_ITEMS_A_CALL, _ITEMS_FOR_PROPOSING = 200, 600
_ITEM_CHARS, _NAME_CHARS = 300, 60


async def sort_into_themes(result: Result, run: Run, asker: Asker | None) -> Changes:
    """Give each survivor a theme. A pool's survivors keep theirs, as long as the same themes are asked for."""
    contents, wanted = contents_of(result), run.settings.themes or 0
    best_first = sorted((d for d in result.decisions if d.survives), key=lambda decision: decision.rank or 0)
    known = {decision.id: decision.theme for decision in best_first if decision.theme}
    held = [name for name in dict.fromkeys(known.values()) if name != OTHER_THEME]
    if isinstance(wanted, int):
        names = held if len(held) == wanted else []
    else:
        names = [name for name in wanted if name.casefold() != OTHER_THEME]
    known = {item: theme for item, theme in known.items() if theme in names} if set(held) <= set(names) else {}

    survivors, count = [contents[decision.id] for decision in best_first], wanted if isinstance(wanted, int) else 0
    if asker:
        themes = await _by_model(survivors, known, names or await _proposed(survivors, count, asker), asker)
    else:
        themes = await in_thread(lambda: _by_vectors(survivors, known, names, count, result, run))
    return {item: {"theme": theme} for item, theme in (themes | known).items()}


async def _proposed(survivors: Sequence[Content], count: int, asker: Asker) -> list[str]:
    """Have the model name the themes, from as many of the best survivors as one prompt holds."""
    size, names = _ITEMS_FOR_PROPOSING, list[str]()
    while survivors and count and not names and size >= _ITEMS_FOR_PROPOSING // 8:
        sample = next(asker.batches(_lines(survivors), size))
        asked = {"count": str(min(count, len(sample))), "language": asker.language}
        said = read_list((await asker.ask("themes", sample, _PROPOSED, **asked)).text, "themes")
        names = [*dict.fromkeys(name for each in said if (name := shortened(str(each), _NAME_CHARS)))]
        size //= 2
    return [name for name in names if name.casefold() != OTHER_THEME][:count]


async def _by_model(
    survivors: Sequence[Content], known: Mapping[str, str], names: Sequence[str], asker: Asker
) -> dict[str, str]:
    lines = _lines([content for content in survivors if content["id"] not in known])
    if not names:
        asker.note_missing("themes", list(lines))
        return {}
    choices = {str(number): name for number, name in enumerate([OTHER_THEME, *names])}
    listed = as_json({number: name for number, name in choices.items() if name != OTHER_THEME})
    said = await asker.rows(
        "sorting", lines, _SORTED, _ITEMS_A_CALL, lambda r: str(r.get("theme")) in choices, themes=listed
    )
    return {item: choices[str(row["theme"])] for item, row in said.items()}


def _by_vectors(
    survivors: Sequence[Content], known: Mapping[str, str], names: Sequence[str], count: int, result: Result, run: Run
) -> dict[str, str]:
    """Sort by the closest of the given names, or of the themes that a pool has. With neither, cluster."""
    if not survivors:
        return {}
    ids, toolkit = [content["id"] for content in survivors], run.evidence_for(survivors).toolkit
    if not count:
        return _named(ids, closest_names(survivors, names, toolkit) if names else [None] * len(ids), names)
    vectors = topic_vectors(survivors, toolkit)
    if names:
        members = grouped((known[item], row) for row, item in enumerate(ids) if item in known)
        return _named(ids, closest_topics(vectors, np.array([vectors[members[n]].sum(axis=0) for n in names])), names)

    themes, groups, contents = dict.fromkeys(ids, OTHER_THEME), groups_in(result), contents_of(result)
    for central, *others in topics_of(vectors, count):
        name = plain_name(groups[ids[central]], contents, run.settings.language)
        themes |= {ids[row]: name for row in (central, *others)}
    return themes


def _named(ids: Sequence[str], places: Sequence[int | None], names: Sequence[str]) -> dict[str, str]:
    return {item: OTHER_THEME if place is None else names[place] for item, place in zip(ids, places, strict=True)}


def _lines(survivors: Sequence[Content]) -> dict[str, str]:
    return {content["id"]: shortened(text_of(content), _ITEM_CHARS) for content in survivors}
