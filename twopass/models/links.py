"""Follows links, such as those from absorbed items to the items that absorbed them."""

from collections.abc import Mapping


def end_of(item: str, links: Mapping[str, str]) -> str:
    """Follow the links from an item, and return where they end. An item with no link is its own end.

    Links that run in a cycle end at the first item that is met twice. That is the only end which is a key of `links`.
    """
    seen = set()
    while item in links and item not in seen:
        seen.add(item)
        item = links[item]
    return item


def ends_of(links: Mapping[str, str]) -> dict[str, str]:
    """Map every linked item to the end of its links, in linear time. All that lead into one cycle get the same end."""
    ends: dict[str, str] = {}
    for item in links:
        path = set()
        while item in links and item not in ends and item not in path:
            path.add(item)
            item = links[item]
        ends.update(dict.fromkeys(path, ends.get(item, item)))
    return {item: ends[item] for item in links}
