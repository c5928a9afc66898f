"""Makes a result fit to send: names for its groups, the other groups that an item supports, and themes.

None of this changes an item, or which items survive.
"""

from collections.abc import Collection

from twopass.chat.threads import in_thread
from twopass.describing.asking import Asker
from twopass.describing.names import name_groups
from twopass.describing.splits import split_items
from twopass.describing.themes import sort_into_themes
from twopass.intake.items import contents_of
from twopass.result import Result, with_findings
from twopass.runtime import Run
from twopass.standings import with_changes

__all__ = ["describe"]


async def describe(result: Result, run: Run, fresh: Collection[str] | None = None) -> Result:
    """Add what the run's settings ask for.

    In a pool, `fresh` holds the IDs of the items that have just come. What is known of the others stays as it is.
    Whatever touches a file runs in a thread, since a server bars that from its loop.
    """
    settings, contents = run.settings, contents_of(result)
    asker = await in_thread(lambda: Asker(run, result.context)) if run.setup.chat else None
    fresh = {decision.id for decision in result.decisions} if fresh is None else set(fresh)
    try:
        if settings.split:
            result = with_changes(result, await split_items(result, contents, run, asker, fresh))
        if settings.name_groups:
            result = with_changes(result, await name_groups(result, contents, asker, fresh, settings.language))
        if settings.themes:
            result = with_changes(result, await sort_into_themes(result, contents, run, asker))
    finally:
        await in_thread(run.finish)
    return with_findings(result, asker.findings, asker.calls) if asker else result
