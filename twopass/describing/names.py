"""A short name for each survivor, and a summary for each group."""

from collections import Counter
from collections.abc import Sequence, Set
from statistics import fmean

from twopass.chat.threads import in_thread
from twopass.describing.asking import Asker, is_text
from twopass.evidence.text.markup import plain_text
from twopass.evidence.text.spelling import foreign_share
from twopass.evidence.text.words import stems, words_in
from twopass.grouping import grouped
from twopass.judges.llm.schemas import rows, schema_of
from twopass.models.content import Content, text_of, title_of
from twopass.models.decisions import Decision
from twopass.result import Result
from twopass.standings import Changes

_SCHEMA = schema_of(rows=rows(item=int, name=str, summary=str))
GROUPS_A_CALL = 50
_WORDINGS_SHOWN, _DETAILS_KEPT = 12, 4
_NAME_CHARS, _WORDING_CHARS, _SUMMARY_CHARS = 60, 500, 1_000
_FOREIGN = 0.5


async def name_groups(
    result: Result, contents: dict[str, Content], asker: Asker | None, fresh: Set[str], language: str
) -> Changes:
    """Name the survivors that have no name, and sum up the groups that hold a fresh item."""
    survivors = {d.id: d for d in result.decisions if d.survives}
    grown = {decision.home for decision in result.decisions if decision.id in fresh}
    groups = {
        home: group
        for home, group in groups_in(result).items()
        if not survivors[home].group_name or (len(group) > 1 and (home in grown or not survivors[home].summary))
    }
    if asker:
        lines = {home: _wordings(group, contents)[:_WORDINGS_SHOWN] for home, group in groups.items()}
        said = await asker.rows(
            "names", lines, _SCHEMA, GROUPS_A_CALL, lambda row: is_text(row.get("name")), language=asker.language
        )
        written = {
            home: (row["name"], row["summary"] if is_text(row.get("summary")) else lines[home][0])
            for home, row in said.items()
        }
    else:
        written = await in_thread(
            lambda: {
                home: (plain_name(group, contents, language), _plain_summary(group, contents, language))
                for home, group in groups.items()
            }
        )
    return {
        home: {
            "group_name": (home not in fresh and survivors[home].group_name) or shortened(name, _NAME_CHARS),
            "summary": shortened(summary, _SUMMARY_CHARS) if len(groups[home]) > 1 else None,
        }
        for home, (name, summary) in written.items()
    }


def groups_in(result: Result) -> dict[str, list[Decision]]:
    """Map each survivor to its group: itself, then the members that add a detail, then the rest."""
    ordered = sorted(result.decisions, key=lambda decision: (not decision.survives, decision.reason != "subset"))
    return grouped((d.home, d) for d in ordered if d.home is not None and not d.into_accepted)


def plain_name(group: Sequence[Decision], contents: dict[str, Content], language: str = "") -> str:
    """Choose the short wording whose words the group uses most. One that is narrower cannot name the group."""
    wordings = [contents[decision.id] for decision in group if decision.reason != "subset"]
    lines = (" ".join(plain_text(title_of(each)).split()) for each in wordings)
    names = [line.rstrip(".") or line for line in lines]
    words = {name: set(stems(words_in(name))) for name in names}
    uses = Counter(word for name in names for word in words[name])

    def oddness(name: str) -> tuple[bool, bool, float, int]:
        usage = fmean([uses[word] for word in words[name]] or [0])
        return _is_foreign(name, language), len(name) > _NAME_CHARS, -usage, len(name)

    return shortened(min(words, key=oddness), _NAME_CHARS)


def shortened(text: str, limit: int) -> str:
    """Put a text on one line, and cut it at a space if it is longer than the limit."""
    text = " ".join(text.encode(errors="replace").decode().split())
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"


def _wordings(group: Sequence[Decision], contents: dict[str, Content]) -> list[str]:
    return list(dict.fromkeys(shortened(text_of(contents[decision.id]), _WORDING_CHARS) for decision in group))


def _plain_summary(group: Sequence[Decision], contents: dict[str, Content], language: str) -> str:
    """Join the survivor's wording, or a duplicate's in the language, with those of the members that add a detail."""
    same = _wordings([decision for decision in group if decision.reason != "subset"], contents)
    details = _wordings([decision for decision in group if decision.reason == "subset"], contents)
    first = min(same, key=lambda wording: _is_foreign(wording, language))
    return "; ".join(wording.rstrip(".") for wording in dict.fromkeys([first, *details[:_DETAILS_KEPT]]))


def _is_foreign(text: str, language: str) -> bool:
    """With no model, the only language that can be asked for is English."""
    return bool(language) and foreign_share(text) >= _FOREIGN
