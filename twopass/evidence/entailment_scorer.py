"""The pair scorer of standard effort. A model reads short English pairs both ways: does one imply or deny the other?"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from twopass.evidence.documents import LONG
from twopass.evidence.encoded import Encoded
from twopass.evidence.neural.networks import Entailment
from twopass.evidence.pairs import SURE, UNCONFIRMED, Evidence, Pair, sides_of
from twopass.evidence.similarity import Similarity
from twopass.evidence.text.passages import differing_passages
from twopass.evidence.text.spelling import is_english, is_latin
from twopass.evidence.text.word_rules import appended, fools_the_model, more_words_cover_more
from twopass.evidence.vectors import Vectors, sigmoid
from twopass.evidence.word_reading import NEAR_COPY, WordReader, is_inside, is_one_clause
from twopass.evidence.word_scorer import WordScorer
from twopass.models.settings import Preset

LIKELY = 0.5
_ON_ONE_SUBJECT = 0.6
"""The cosine below which the model calls any two statements contradictory."""

# The model's work is counted in tokens and not in seconds, so that a list gets the same answer on every machine.
_ITEMS, _TOKENS = (0, 1_000, 10_000, 1_000_000), (20_000, 90_000, 90_000, 9_000_000)
_EXPLORED, _EXPLORED_AN_ITEM = 5_000, 25
_RATIONED_FROM = 2_000
"""A longer list has more likely merges than the model may read, so it reads only those, and the best value first."""
_WEIGHT_OF_ODDS, _WORDS_OF_OVERHEAD = 4, 5


class EntailmentScorer:
    def __init__(self, encoded: Encoded, preset: Preset, model: Entailment) -> None:
        self._encoded, self._preset, self._model = encoded, preset, model
        self._words, self._reader = WordScorer(encoded, preset), WordReader(preset)
        short = int(encoded.is_short.sum())
        self._tokens_left, self._is_rationed = int(np.interp(short, _ITEMS, _TOKENS)), short >= _RATIONED_FROM
        self._read: dict[tuple[str, str], Vectors] = {}
        can_read = is_english if encoded.toolkit.is_multilingual else is_latin
        self._can_read = cache(lambda row: bool(encoded.is_short[row]) and can_read(encoded.documents[row].text))

    def score(self, pairs: Sequence[Pair], similarity: Similarity, *, exploring: bool = False) -> list[Evidence]:
        readable = [(a, b) for a, b in pairs if self._can_read(a) and self._can_read(b)]
        firsts, seconds = sides_of(pairs)
        word_cosines = similarity.word_cosines(firsts, seconds)
        bounds = dict(zip(pairs, self._words.bounds(firsts, seconds, word_cosines), strict=True))
        found = {pair: each.at_most for pair, each in bounds.items() if each.is_final}
        allowance = _EXPLORED + _EXPLORED_AN_ITEM * len(similarity.rows) if exploring else None
        wanted = [pair for pair in readable if pair not in found]
        if self._is_rationed:
            wanted = [] if exploring else self._by_value(wanted, similarity)
        read = self._affordable(wanted, allowance)
        if read and (fitted := self._encoded.toolkit.weights.entailed):
            features = self.features(read, similarity)
            rows = np.column_stack(
                [sigmoid(fitted.logit(features)), sigmoid(features["quick"]), features["plain_meaning"]]
            )
            found |= {pair: self._evidence(*pair, *row) for pair, row in zip(read, rows.tolist(), strict=True)}
        rest, skipped = [pair for pair in pairs if pair not in found], set(readable)
        for pair, evidence in zip(rest, self._words.score(rest, similarity), strict=True):
            found[pair] = evidence._replace(is_checked=pair not in skipped)
        edited = [pair for pair in rest if pair not in skipped and found[pair].splits and self._is_edited(*pair)]
        found |= dict(self._reworded(self._affordable(edited, allowance)))
        return [found[pair] for pair in pairs]

    def features(self, pairs: Sequence[Pair], similarity: Similarity) -> dict[str, Any]:
        """None of them depends on which of the two comes first."""
        denies, implies = self._both_ways(pairs)
        a, b = sides_of(pairs)
        quick = np.maximum(similarity.scores(a, b), 1e-6)
        unread = similarity.features(a, b, short=True)
        return unread | {
            "root_of_words": np.sqrt(unread["words"]),  # the odds do not grow evenly with the words shared
            "quick": np.log(quick / (1 - quick)),
            "denial": np.log(denies + 1e-3).mean(axis=0),
            "stronger_denial": denies.max(axis=0),
            "stronger_implication": np.log(implies.max(axis=0) + 1e-3),
            "weaker_implication": np.log(implies.min(axis=0) + 1e-3),
            "implication": implies.max(axis=0),
            "equivalence": implies.min(axis=0),
        }

    def _texts(self, a: int, b: int) -> tuple[str, str]:
        """Of long texts, the model reads only the passages that differ."""
        texts = self._reader.texts(self._words.side(a), self._words.side(b))
        return texts if self._can_read(a) and self._can_read(b) else differing_passages(*texts)

    def _both_ways(self, pairs: Sequence[Pair]) -> Any:
        """The chances of denial and of implication, each with a row for either direction."""
        texts = [self._texts(*pair) for pair in pairs]
        if unread := sorted({each for pair in texts for each in (pair, pair[::-1])} - self._read.keys()):
            self._read.update(zip(unread, self._model.read(unread), strict=True))
        return np.array([(self._read[pair], self._read[pair[::-1]]) for pair in texts]).reshape(-1, 2, 2).T

    def _is_edited(self, a: int, b: int) -> bool:
        """Whether near-identical texts differ in other words, and only in short English passages."""
        one, other, change = self._reader.compare(self._words.side(a), self._words.side(b))
        if not change or fools_the_model(change, one, other):
            return False
        return all(0 < len(text.split()) < LONG and is_english(text) for text in self._texts(a, b))

    def _reworded(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Evidence]]:
        same = Evidence(NEAR_COPY, 1, 1, seen="where they differ, each implies the other")
        return (
            (pair, same) for pair, both in zip(pairs, self._both_ways(pairs)[1].T, strict=True) if min(both) >= SURE
        )

    def _by_value(self, pairs: list[Pair], similarity: Similarity) -> list[Pair]:
        """The likeliest merges for the fewest tokens come first."""
        a, b = sides_of(pairs)
        chances, lengths = similarity.discounted(similarity.scores(a, b), a, b), self._encoded.lengths
        values = chances**_WEIGHT_OF_ODDS / (_WORDS_OF_OVERHEAD + lengths[a] + lengths[b])
        return [pairs[place] for place in np.argsort(-values, kind="stable").tolist()]

    def _affordable(self, pairs: list[Pair], allowance: float | None) -> list[Pair]:
        """Exploring leaves half of what is left for the merges. Its allowance counts pairs that were read before."""
        reserve, read = 0 if allowance is None else self._tokens_left / 2, []
        for pair in pairs:
            texts = self._texts(*pair)
            tokens = 6 + sum(map(len, texts)) // 2
            is_new = texts not in self._read
            if allowance is not None and (allowance := allowance - tokens) < 0:
                break
            if not is_new or self._tokens_left - tokens >= reserve:
                self._tokens_left -= tokens * is_new
                read.append(pair)
        return read

    def _evidence(self, a: int, b: int, score: float, quick: float, cosine: float) -> Evidence:
        one, other, change = self._reader.compare(self._words.side(a), self._words.side(b))
        texts = self._texts(a, b)
        (denies, implies), (is_denied, is_implied) = self._read[texts].tolist(), self._read[texts[::-1]].tolist()
        # The text with more words implies the other, whether they narrow it or add to it.
        covers = (implies, is_implied) if more_words_cover_more(one, other, self._preset) else (is_implied, implies)
        weaker, stronger = sorted(covers)
        conflict = min(denies, is_denied) if change or cosine >= _ON_ONE_SUBJECT else 0
        if conflict >= SURE:
            detail = f": {change.described(one, other)}" if change else ""
            return Evidence(
                0 if change else min(score, UNCONFIRMED),
                *covers,
                conflict,
                f"each denies the other{detail}",
                splits=bool(change),
            )
        if change and fools_the_model(change, one, other):
            return Evidence(min(score, UNCONFIRMED), seen=change.described(one, other))
        if weaker >= SURE:
            return Evidence(NEAR_COPY if change else min(score, NEAR_COPY), *covers, conflict, "each implies the other")
        if (change and change.kind == "order") or (max(denies, is_denied) >= SURE and is_inside(one, other)):
            is_confirmed = weaker >= LIKELY
        elif self._preset == "ideas":
            is_confirmed = stronger >= LIKELY or not change
        elif is_one_clause(one, other):
            is_question = "?" in "".join(texts)  # which implies nothing, whatever the model says
            is_confirmed = stronger >= SURE and bool(appended(one, other) or not change) and not is_question
        else:  # the model misses many implications between longer statements, so here it only has a veto
            is_confirmed = stronger >= LIKELY or not change
            score = max(score, quick) if max(denies, is_denied) < LIKELY else score
        if not is_confirmed:
            seen = change.described(one, other) if change else "neither states all that the other does"
            return Evidence(min(score, UNCONFIRMED), *covers, conflict, seen)
        return Evidence(min(score, NEAR_COPY), *covers, conflict, "one implies the other" if stronger >= LIKELY else "")
