"""The MCP server: a tool that deduplicates a list, and four more for one pool. No argument names a file or a model."""

from importlib.metadata import version
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field, StrictInt

from twopass.api import adeduplicate
from twopass.errors import InputError
from twopass.intake.fields import limits_present
from twopass.models.settings import Settings
from twopass.pool import Match, Pool
from twopass.runtime import set_up
from twopass.tool import DESCRIPTION, Context, Item, Items, ToolResult

Where = Annotated[dict[str, Any] | None, Field(description='Values that an item must have, such as {"user": "ann"}.')]

_POOL_FIELDS: dict[str, Any] = {"id_field": None, "text_fields": (), "weight_field": None, "category_field": None}
"""With a pool, these flags describe its items, and not those of any list."""
_READS = ToolAnnotations(read_only_hint=True)


class _Server(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **keywords: Any) -> Any:
        """Tell the caller of its bad input. The SDK would ignore a misspelt `where`, and hide an `InputError`."""
        for tool in await self.list_tools():
            if tool.name == name and (unknown := arguments.keys() - (known := tool.input_schema["properties"])):
                raise ToolError(f"{name} has no argument {min(unknown)!r}; it takes {', '.join(known)}")
        try:
            return await super().call_tool(name, arguments, *rest, **keywords)
        except ToolError as error:
            if isinstance(error.__cause__, InputError):
                raise ToolError(str(error.__cause__)) from None
            raise


def build_server(settings: Settings, pool: Pool | None = None) -> MCPServer:
    """Make the server, or raise `InputError` for settings that every call would fail on."""
    set_up(settings)
    server = _Server("twopass", version=version("twopass"), log_level="WARNING")

    @server.tool(description=DESCRIPTION, annotations=_READS)
    async def deduplicate(items: Items, context: Context = "") -> ToolResult:
        fields = {} if pool is None else _POOL_FIELDS | limits_present(settings, items)
        return ToolResult.of(await adeduplicate(items, context, settings=settings, **fields))

    if pool is not None:
        _add_pool_tools(server, pool)
    return server


def _add_pool_tools(server: MCPServer, pool: Pool) -> None:
    """Add the pool's tools. Their docstrings are what an agent reads."""

    @server.tool(annotations=_READS)
    def check(item: Item) -> Match:
        """Say whether an item is new to the pool, known, or conflicts with a stored item, and which. Stores nothing."""
        return pool.check(item)

    @server.tool()
    def add(
        items: Items,
        supersede: Annotated[bool, Field(description="Let a fact retire the older ones that it contradicts.")] = False,
    ) -> ToolResult:
        """Store items in the pool, a lasting set of distinct ideas or facts.

        Returns the new ones as survivors, and as dropped those that joined another, with the IDs that `remove` takes.
        Unless status is "ok", duplicates may remain, and problem says why.
        """
        return ToolResult.of(pool.add(items, supersede=supersede))

    @server.tool(annotations=_READS)
    def search(text: str, k: Annotated[int, Field(ge=1)] = 5, where: Where = None) -> list[Match]:
        """Find the k items of the pool that are nearest in meaning to a text, the nearest first.

        Read each one's `absorbed` too: the items that joined it, by ID, which may add a detail.
        """
        return pool.search(text, k, where=where)

    @server.tool(annotations=ToolAnnotations(destructive_hint=True))
    def remove(ids: list[str | StrictInt] | None = None, where: Where = None) -> dict[str, int]:
        """Erase items from the pool for good, either by their IDs or by the values of their fields.

        The items that one absorbed stay unless you name them too, and the next of them takes its place.
        """
        return {"removed": pool.remove(ids, where=where)}
