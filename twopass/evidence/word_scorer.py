"""The pair scorer of fast effort, and of long items: the quick score, within the bounds that the words set."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import chain

import numpy as np

from twopass.evidence.compute import on_executor
from twopass.evidence.documents import LONG
from twopass.evidence.encoded import Encoded
from twopass.evidence.index import Indices
from twopass.evidence.linkage import downstream
from twopass.evidence.pairs import UNCONFIRMED, Evidence, Pair, sides_of
from twopass.evidence.similarity import Similarity
from twopass.evidence.vectors import Vectors
from twopass.evidence.word_reading import CLAUSE, Bounds, Side, TextPair, extends, final, read_pairs
from twopass.grouping import slices
from twopass.models.settings import Preset

_SHARED_BY_NEAR_COPIES, _MOST_CHANGED, _OWN_STEMS = 0.6, 12, 3
_ESSAY, _SHARED_BY_ESSAYS = 200, 0.35
"""Any two texts of this many words have vectors alike, so they must also share this much of their vocabulary."""
_PAIRS_A_TASK = 5_000
_UNLIKE = Bounds(Evidence(UNCONFIRMED, seen="most of their words differ"))
_PLAIN = Bounds(Evidence(1, 1, 1))
_APART = final(Evidence(0, seen="they differ in a field that keeps items apart"))


class WordScorer:
    def __init__(self, encoded: Encoded, preset: Preset) -> None:
        self._encoded, self._preset = encoded, preset
        self._read: dict[int, Bounds] = {}

    def score(self, pairs: Sequence[Pair], similarity: Similarity, *, exploring: bool = False) -> list[Evidence]:
        a, b = sides_of(pairs)
        scores, word_cosines = similarity.scores_and_word_cosines(a, b)
        return list(map(Bounds.around, self.bounds(a, b, word_cosines), scores.tolist()))

    def bounds(self, a: Indices, b: Indices, word_cosines: Vectors) -> list[Bounds]:
        """Each pair's words are read once. A plain pair's were not, and in another list they may have to be."""
        keys = a * len(self._encoded.documents) + b  # a number takes a quarter of a pair's memory
        known = list(map(self._read.get, keys.tolist()))
        unread = np.flatnonzero([bounds is None for bounds in known])
        found = self._read_now(a[unread], b[unread], word_cosines[unread]) if len(unread) else []
        self._read.update(entry for entry in zip(keys[unread].tolist(), found, strict=True) if entry[1] is not _PLAIN)
        in_turn = iter(found)
        return [bounds or next(in_turn) for bounds in known]

    def side(self, row: int) -> Side:
        document = self._encoded.documents[row]
        return Side(document.text, document.whole, int(self._encoded.terms.sizes[row]))

    def _read_now(self, a: Indices, b: Indices, word_cosines: Vectors) -> list[Bounds]:
        encoded = self._encoded
        are_long, are_essays = self._are_long(a, b), encoded.lengths[[a, b]].min(axis=0) >= _ESSAY
        # Most long texts are too far apart to be near-copies, and their words need no reading.
        are_plain = are_long & ~are_essays & (word_cosines < _SHARED_BY_NEAR_COPIES)
        shared, are_apart = np.zeros(len(a), int), encoded.scopes[a] != encoded.scopes[b]
        shared[~are_plain] = encoded.terms.count_shared(a[~are_plain], b[~are_plain])
        are_plain |= are_long & self._differ_in_many_stems(a, b, shared)  # those not counted are plain already
        are_unlike = are_essays & (shared < _SHARED_BY_ESSAYS * encoded.terms.sizes[[a, b]].min(axis=0))
        found = [(_PLAIN, _APART, _UNLIKE)[kind] for kind in np.select([are_apart, are_unlike], [1, 2]).tolist()]

        wanted = np.flatnonzero(~(are_apart | are_unlike | are_plain))
        places = wanted[np.argsort(downstream(a[wanted], b[wanted]), kind="stable")]  # so that a task meets texts again
        batches = map(places.__getitem__, slices(len(places), _PAIRS_A_TASK))
        tasks = (self._text_pairs(a[batch], b[batch], shared[batch]) for batch in batches)
        executor, read = encoded.toolkit.executor, partial(read_pairs, self._preset)
        done = on_executor(executor, read, tasks) if executor else map(read, tasks)
        for place, bounds in zip(places.tolist(), chain.from_iterable(done), strict=True):
            found[place] = bounds
        return found

    def _text_pairs(self, a: Indices, b: Indices, shared: Indices) -> list[TextPair]:
        side = cache(self.side)
        return list(map(TextPair, map(side, a.tolist()), map(side, b.tolist()), shared.tolist()))

    def _are_long(self, a: Indices, b: Indices) -> np.ndarray:
        """A claim of any length has its words read."""
        shorter, longer = np.sort(self._encoded.lengths[[a, b]], axis=0)
        return np.asarray((longer >= LONG) & (shorter > CLAUSE) & (self._preset == "ideas"))

    def _differ_in_many_stems(self, a: Indices, b: Indices, shared: Indices) -> np.ndarray:
        shorter, longer = np.sort(self._encoded.lengths[[a, b]], axis=0)
        fewer, more = np.sort(self._encoded.terms.sizes[[a, b]], axis=0)
        # Without spaces, one character makes several stems, so only texts with fewer stems than words are counted.
        are_far = (fewer + more - 2 * shared > _MOST_CHANGED) & (fewer - shared >= _OWN_STEMS) & (more <= longer)
        return np.asarray(are_far & (shorter >= LONG) & ~extends(more, fewer, shared))
