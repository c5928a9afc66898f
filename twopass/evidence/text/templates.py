"""Takes forms, footers and quoted sources out of texts, since they would make unrelated items look alike."""

from collections import Counter
from collections.abc import Sequence

from twopass.evidence.text.passages import passages_in

_SHARED_BY = 3


def without_templates(bodies: Sequence[str]) -> list[str]:
    """Each body without the passages that several others hold word for word. One that has no other stays whole.

    The first passage stays too, if no other is shared: alone, it is a point that several people make.
    """
    passages = {body: passages_in(body) for body in bodies}
    holders = Counter(passage for found in passages.values() for passage in set(found))

    def own(body: str) -> str:
        is_template = [holders[passage] >= _SHARED_BY for passage in passages[body]]
        if not any(is_template[1:]):
            return body
        return "\n".join(each for each, drop in zip(passages[body], is_template, strict=True) if not drop) or body

    return list(map(own, bodies))
